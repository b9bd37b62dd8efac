// Checks whatever files and keys a person has given, and says what was wrong with any of them.

import { checkExport } from "./check.js";
import { decoded } from "../eonlog/crypto.js";
import { fits, PROOF_FORMAT, readProof, readWitness } from "./ledger.js";
import { exportOf, receiptsOf } from "./reading.js";
import { savedText, savedValues, Unreadable } from "./saved-json.js";

const MATCH_ID = /m_[0-9a-z]{12}/;
const KEY_ID = /^(\w+=)?[0-9a-f]{16}$/;

/** Its message is a whole sentence. */
export class BadInput extends Error {}

/** One of `{log}`, `{proof, proofOf}` and `{receipts}`, by what the file holds. */
export async function readDropped(file) {
  try {
    const text = await savedText(file);
    if (text.trimStart().startsWith(PROOF_FORMAT)) return { proof: readProof(text), proofOf: MATCH_ID.exec(file.name)?.[0] };
    const values = savedValues(text);
    return values[0]?.format || values[0]?.event ? { log: exportOf(values) } : { receipts: receiptsOf(values) };
  } catch (error) {
    if (error instanceof DOMException) throw new BadInput(`${file.name} cannot be read. Is it a folder?`);
    throw error instanceof Unreadable ? new BadInput(`${file.name} ${error.message}.`) : error;
  }
}

/** One a line: a key of the service's, `PLAYER=KEY`, or a line of a witnesses' file. */
export function readTrusted(text) {
  const [keys, players, witnesses] = [[], [], []];
  for (const [index, line] of text.split("\n").entries()) {
    const [word] = line.trim().split(/\s/);
    const [, player, playerKey] = /^(\w+)=(.{44})$/.exec(word) ?? [];
    if (decoded(word, 32)) keys.push(word);
    else if (decoded(playerKey, 32)) players.push([player, playerKey]);
    else if (readWitness(word)) witnesses.push(readWitness(word));
    else if (KEY_ID.test(word)) {
      throw new BadInput(`Line ${index + 1} is only a key's id. Paste the key itself: 44 characters, the last of them "=".`);
    } else if (word && !word.startsWith("#")) {
      throw new BadInput(`Line ${index + 1} is not a public key in base64, PLAYER=KEY, or a witness's verifier key.`);
    }
  }
  const known = witnesses.filter(({ publicKey }) => publicKey);
  if (witnesses.length && !known.length) throw new BadInput("No witness's key is of a kind that this checker knows.");
  return {
    keys: keys.length ? keys : undefined,
    playerKeys: Object.fromEntries(players),
    witnesses: known,
    passedOver: witnesses.filter(({ publicKey }) => !publicKey).map(({ name }) => name),
  };
}

/**
 * A proof does not name its match, so that is known only from its file's name, or from an export that it has fitted.
 * Any other proof is taken as this log's: passing over one that does not fit would hide a rewritten log.
 */
async function isOfAnotherMatch(file, log) {
  if (await fits(log, file.proof)) file.proofOf = log.match;
  return (file.proofOf ?? log.match) !== log.match;
}

/** `files` are as `readDropped` gives them. Receipts and a proof for other matches are passed over, and told of. */
export async function checkDropped(files, options) {
  const { log } = Object.assign({}, ...files);
  if (!log) return null;
  if (log.match.startsWith("t_")) {
    throw new BadInput("This is a tournament's log. Drop one of its matches, or give its folder to eonlog verify.");
  }
  const given = files.findLast((file) => file.proof);
  const strayProof = given && (await isOfAnotherMatch(given, log)) ? given.proofOf : null;
  const proof = strayProof ? null : given?.proof;
  if (!proof && options.witnesses.length) throw new BadInput(`The witnesses' keys need the proof of ${log.match}. Add it.`);
  const held = files.flatMap((file) => file.receipts ?? []);
  const receipts = held.filter(({ match }) => match === log.match);
  try {
    const found = await checkExport(log, { ...options, proof, receipts });
    return { ...found, strays: held.length - receipts.length, strayProof };
  } catch (error) {
    throw error instanceof Unreadable ? new BadInput(`The match ${error.message}.`) : error;
  }
}
