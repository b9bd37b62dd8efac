// Checks whatever files and keys a person has given, and says what was wrong with any of them.

import { checkExport } from "./check.js";
import { decoded } from "../eonlog/crypto.js";
import { PROOF_FORMAT, readProof, readWitness } from "./ledger.js";
import { exportOf, receiptsOf } from "./reading.js";
import { savedText, savedValues, Unreadable } from "./saved-json.js";

/** Its message is a whole sentence. */
export class BadInput extends Error {}

/** One of `{log}`, `{proof}` and `{receipts}`, by what the file holds. */
export async function readDropped(file) {
  try {
    const text = await savedText(file);
    if (text.trimStart().startsWith(PROOF_FORMAT)) return { proof: readProof(text) };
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
    else if (word && !word.startsWith("#")) {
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

/** `files` are as `readDropped` gives them. Receipts for other matches are passed over, and counted. */
export async function checkDropped(files, options) {
  const { log, proof } = Object.assign({}, ...files);
  if (!log) return null;
  if (log.match.startsWith("t_")) {
    throw new BadInput("This is a tournament's log. Drop one of its matches, or give its folder to eonlog verify.");
  }
  const held = files.flatMap((file) => file.receipts ?? []);
  const receipts = held.filter(({ match }) => match === log.match);
  try {
    return { ...(await checkExport(log, { ...options, proof, receipts })), strays: held.length - receipts.length };
  } catch (error) {
    throw error instanceof Unreadable ? new BadInput(`The match ${error.message}.`) : error;
  }
}
