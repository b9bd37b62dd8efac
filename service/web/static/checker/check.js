// Every check of a log that needs no rules. Names and events are those of `eonlog verify`, and `shuffles` is a part of
// its `rules`. It uses no network and no page, so the web table, the saved checker and the tests all run this code.

import { plural } from "../kit/words.js";
import { keyId } from "../eonlog/crypto.js";
import { trustedKeys } from "./crypto.js";
import { checkPlace, cosignersOf } from "./ledger.js";
import { checkPlayers } from "./players.js";
import {
  checkChain,
  checkEnding,
  checkPack,
  checkParent,
  checkReceipts,
  checkSeed,
  checkSignatures,
  Fault,
} from "./seals.js";
import { Unreadable } from "./saved-json.js";
import { checkShuffles } from "./shuffles.js";

/** The newest referee and rules whose logs this code knows. */
export const KNOWN = { referee: 3, rules: 2 };

const FIRST_MARKING_REFEREE = 3;
const NEED_A_TRUSTED_KEY = ["signatures", "parents", "receipts", "ledger"];

/** A check that does not apply, or that an earlier fault kept from finishing, has neither passed nor failed. */
class Verdict {
  checks = [];
  authors = [];

  constructor(records) {
    this.records = records;
  }

  get fault() {
    return this.checks.filter(({ ok }) => !ok).sort((a, b) => a.seq - b.seq)[0];
  }

  /** The records before the first bad one. */
  get sound() {
    return this.fault ? this.records.slice(0, this.fault.seq - 1) : this.records;
  }

  passed = (name) => this.checks.some((each) => each.name === name && each.ok);

  /** `check` may give a sentence about what it saw, or false if there was nothing to check. */
  async run(name, check, seen = this.records) {
    try {
      const found = await check();
      const isWhole = seen.length === this.records.length;
      if (found !== false && isWhole) this.checks.push({ name, ok: true, ...(found?.length && { detail: found }) });
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      this.checks.push({ name, ok: false, seq: fault.seq, detail: fault.message });
    }
  }
}

/**
 * `keys` are the service's public keys. Without them the export's own can show that it is forged, but never that it
 * is true, so `ok` is then false or null. `playerKeys` are those with which these players must have signed every
 * command, or with `allowUnsigned` only their join.
 * `witnesses` have `name` and `publicKey`, and need a `proof`. In the result, `looks` are the events that mark
 * an operator's looks, or null if the log fails or is too old to have any.
 */
export async function checkExport(log, options = {}) {
  const { receipts = [], playerKeys = {}, allowUnsigned, proof, witnesses = [], allowUnfinished } = options;
  const { match, records, parents } = log;
  const keys = await (options.keys ? trustedKeys(options.keys, log.endorsements) : trustedKeys(log.keys));
  const verdict = await checkLog(log, parents, log.pack, keys, new Map(Object.entries(playerKeys)), allowUnsigned);
  if (verdict.passed("chain")) await verdict.run("ending", () => checkEnding(records, allowUnfinished));
  if (receipts.length) {
    const held = `The log agrees with ${plural(receipts.length, "receipt")}.`;
    await verdict.run("receipts", () => checkReceipts(log, receipts, keys).then(() => held));
  }
  if (proof) {
    const place = `It is entry ${proof.index + 1} of ${proof.size} in the ledger that the server signed.`;
    await verdict.run("ledger", () => checkPlace(log, proof, keys).then(() => place));
  }
  if (witnesses.length) {
    await verdict.run("witnesses", async () => {
      if (!verdict.passed("ledger")) throw new Fault(records.length, "No proof shows a checkpoint that holds this log.");
      const needed = options.quorum ?? new Set(witnesses.map(({ publicKey }) => publicKey)).size;
      const names = await cosignersOf(log, proof, witnesses);
      if (names.length >= needed) return `That ledger is cosigned by ${names.join(", ")}.`;
      throw new Fault(records.length, `${names.length} of the ${needed} witnesses needed have cosigned.`);
    });
  }
  const { fault } = verdict;
  const checks = options.keys ? verdict.checks : verdict.checks.map(withoutTrust);
  const authors = [];
  for (const author of fault ? [] : verdict.authors) {
    authors.push({ ...author, fingerprint: author.publicKey && (await keyId(author.publicKey)) });
  }
  const signedBy = fault ? [] : [...new Set(records.map(({ key }) => key))].map((id) => ({ id, key: keys.get(id) }));
  const events = fault ? [] : records.map(({ event }) => event);
  const holds = events.filter(({ type, data }) => type === "match_paused" && data?.held).map(({ seq }) => seq);
  const rewinds = events.filter(({ type }) => type === "match_rewound").map(({ seq, data }) => ({ ...data, seq }));
  const ok = fault ? false : options.keys ? true : null;
  const looks = fault ? [] : records.filter(({ event }) => event.type === "secrets_read").map(({ event }) => event.seq);
  const marksLooks = !fault && records[0].event.data?.referee >= FIRST_MARKING_REFEREE;
  return { match, events: records.length, ok, checks, authors, holds, rewinds, signedBy, looks: marksLooks ? looks : null };
}

function withoutTrust(check) {
  if (!check.ok || !NEED_A_TRUSTED_KEY.includes(check.name)) return check;
  return { name: check.name, ok: null, detail: "It holds under the file's own key, which proves nothing." };
}

/** No check looks past an event that another has found bad. */
async function checkLog({ match, records }, ancestors, pack, keys, playerKeys, allowUnsigned) {
  const verdict = new Verdict(records);
  await verdict.run("chain", () => checkChain(match, records));
  const chained = verdict.sound;
  await verdict.run("signatures", () => checkSignatures(match, chained, keys), chained);
  if (!chained.length) return verdict;
  const created = chained[0].event;
  await verdict.run("pack", () => checkPack(created, pack));
  if (ancestors.length || (created.data?.parent ?? null) !== null) {
    await verdict.run("parents", () => checkAncestors(created, ancestors, pack, keys));
  }
  await verdict.run("seed", () => checkSeed(chained), chained);
  if (!verdict.sound.length) return verdict;
  if (!verdict.fault && created.data.referee > KNOWN.referee) {
    throw new Unreadable("was played under a newer referee than this checker knows, so it cannot be checked here");
  }
  const sealed = verdict.sound;
  const checkAuthors = async () => {
    verdict.authors = await checkPlayers(sealed, playerKeys, sealed.length === records.length, allowUnsigned);
    return verdict.authors.some(({ signedAt }) => signedAt);
  };
  await verdict.run("players", checkAuthors, sealed);
  const played = verdict.sound;
  const checkChance = async () => {
    const found = played.length && !(created.data.rules > KNOWN.rules) && (await checkShuffles(match, played));
    if (!found?.shuffles) return false;
    const others = found.uses - found.shuffles;
    const rest = others ? ` Checking ${plural(others, "other use")} of chance takes the rules.` : "";
    return `The seed and the players' entropy give ${plural(found.shuffles, "shuffle")} exactly as logged.${rest}`;
  };
  await verdict.run("shuffles", checkChance, played);
  return verdict;
}

async function checkAncestors(created, ancestors, pack, keys) {
  const parent = ancestors.at(-1);
  checkParent(created, parent);
  const { fault } = await checkLog(parent, ancestors.slice(0, -1), pack, keys, new Map());
  if (fault) {
    throw new Fault(1, `The ancestor ${parent.match} fails \`${fault.name}\` at its event ${fault.seq}. ${fault.detail}`);
  }
}
