// Runs the checker on a finished match of this service, with what this browser alone knows: its receipts and its key.

import { checkExport } from "../checker/check.js";
import { obstacle } from "../eonlog/crypto.js";
import { readProof } from "../checker/ledger.js";
import { readExport } from "../checker/reading.js";
import { Unreadable } from "../checker/saved-json.js";
import { digest } from "../checker/seals.js";
import { plural } from "../kit/words.js";
import { everyItem, Problem, send } from "./api.js";
import { hasHadOtherDevices } from "./devices.js";
import { player } from "./identity.js";
import { receiptsOf } from "./receipts.js";
import { keyThatJoined } from "./seating.js";
import { ownKey } from "./signing.js";

const TIMEOUT_MILLISECONDS = 120_000;
const RULED = "The scores are those in the log. Who won is an operator's ruling, which only an audit can check.";

/** Gives what `checkExport` does, with the texts `exported` and `proof`; or `{cause}` if nothing could be checked. */
export async function checkMatch(match, access, { inLedger = false } = {}) {
  const cause = await obstacle();
  if (cause) return { cause };
  try {
    const [exported, listed, proof] = await Promise.all([
      exportText(match.id, access),
      everyItem("/v1/keys", access),
      inLedger && !match.imported && textAt(`/v1/ledger/proof/${match.id}`, access).catch(unlessMissing),
    ]);
    const log = readExport(exported);
    // An imported match, or the ancestor of a fork, may have been signed elsewhere.
    const keys = [...listed.map((key) => key.public_key), ...(match.imported || match.parent ? log.keys : [])];
    const key = await keyOfMySeat(match);
    const playerKeys = key ? { [player().id]: key } : {};
    const receipts = receiptsOf(match.id);
    const allowUnsigned = key && (await hasHadOtherDevices());
    const options = { keys, playerKeys, allowUnsigned, receipts, proof: proof && readProof(proof) };
    const found = await checkExport(log, options);
    const checks = [...found.checks, await resultCheck(match, log)];
    const unsigned = allowUnsigned && found.authors?.find((each) => each.player === player().id)?.unsigned;
    if (unsigned) {
      const detail = `You have ${plural(unsigned, "unsigned move")}, as from a device without your signing key. Only you can tell whether you made them.`;
      checks.push({ name: "devices", ok: null, detail });
    }
    if (proof === null) checks.push({ name: "ledger", ok: null, detail: "The ledger does not hold this match yet." });
    return { ...found, ok: !checks.some(({ ok }) => ok === false), checks, exported, proof };
  } catch (error) {
    if (error instanceof Unreadable) return { cause: `What the server sent ${error.message}.` };
    if (error instanceof Problem) return { cause: error.message };
    throw error;
  }
}

/** Today's key counts only if the seat shows it, since the player may have had another when they joined. */
async function keyOfMySeat({ id, seats }) {
  const today = (await ownKey())?.publicKey;
  const isShown = today && seats.some((seat) => seat.player?.id === player().id && seat.public_key === today);
  return keyThatJoined(id) ?? (isShown ? today : null);
}

export const exportText = (id, access) => textAt(`/v1/matches/${id}/export`, access);

async function textAt(path, access) {
  const response = await send("GET", path, { ...access, signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
  return response.text();
}

const unlessMissing = (problem) => (problem.code === "not_found" ? null : Promise.reject(problem));

/** A sound log is worth nothing if the page shows another match, or another score. */
async function resultCheck(match, { match: id, records }) {
  const facts = (outcome) => ["reason", "winners", "scores", "breakdown"].map((name) => outcome?.[name] ?? null);
  const [shown, logged] = await Promise.all([
    digest([match.id, match.hash, match.commitment, facts(match.outcome)]),
    digest([id, records.at(-1).hash, records[0].event.data?.commitment, facts(records.at(-1).event.data?.outcome)]),
  ]);
  if (shown && shown === logged) {
    if (match.rulings.length) return { name: "result", ok: null, detail: RULED };
    if (String(match.winners) === String(match.outcome.winners)) return { name: "result", ok: true };
  }
  return { name: "result", ok: false, seq: records.length, detail: "The log does not end as this page shows." };
}
