// A match's place in the ledger: a C2SP tlog-proof, its checkpoint, and witnesses' cosignatures on that.

import { concat, fromBase64, toBase64, toHex, utf8 } from "../eonlog/bytes.js";
import { decoded, isSigned, sha256 } from "../eonlog/crypto.js";
import { Unreadable } from "./saved-json.js";
import { Fault } from "./seals.js";

export const PROOF_FORMAT = "c2sp.org/tlog-proof@v1";

const [NUMBER, HASH] = ["0|[1-9]\\d{0,14}", "[A-Za-z0-9+/]{43}="];
const PROOF = new RegExp(
  `^${PROOF_FORMAT}\n(?:extra .*\n)?index (?<index>${NUMBER})\n(?<hashes>(?:${HASH}\n){0,63})\n` +
    `(?<text>(?<origin>.+)\n(?<size>${NUMBER})\n(?<root>${HASH})\n(?:.+\n)*)\n(?<lines>(?:— \\S+ \\S+\n){1,100})$`,
);
const [LOG, WITNESS] = [0x01, 0x04];

export function readProof(saved) {
  const lines = saved.trim().split("\n");
  const parts = PROOF.exec(lines.map((line) => `${line.trimEnd()}\n`).join(""))?.groups;
  if (!parts) throw new Unreadable(`is not a whole proof in the format ${PROOF_FORMAT}`);
  const signatures = parts.lines.match(/.+/g).map((line) => line.split(" "));
  if (signatures.some(([, , encoded]) => !decoded(encoded))) throw new Unreadable("has a signature that is not base64");
  return {
    ...parts,
    index: Number(parts.index),
    size: Number(parts.size),
    hashes: (parts.hashes.match(/.+/g) ?? []).map(fromBase64),
    signatures: signatures.map(([, name, encoded]) => ({ name, bytes: decoded(encoded) })),
  };
}

/** `NAME+ID+BASE64` as a name and a public key, if it is a witness's. One of an unknown kind has only its name. */
export function readWitness(verifierKey) {
  const [, name, material] = /^([^\s+]+)\+[0-9a-f]{8}\+(\S+)$/i.exec(verifierKey) ?? [];
  const bytes = decoded(material);
  if (bytes && ![LOG, WITNESS].includes(bytes[0])) return { name };
  return bytes?.[0] === WITNESS && bytes.length === 33 ? { name, publicKey: toBase64(bytes.slice(1)) } : null;
}

/** What follows the key id, in each signature line that names this key. */
async function signaturesBy({ signatures }, name, kind, publicKey) {
  const id = toHex((await sha256(concat(utf8(`${name}\n`), [kind], fromBase64(publicKey)))).slice(0, 4));
  const named = signatures.filter((each) => each.name === name && toHex(each.bytes.slice(0, 4)) === id);
  return named.map(({ bytes }) => bytes.slice(4, 100));
}

async function rootOf(leaf, { index, size, hashes }) {
  const sides = [];
  for (let [place, width] = [index, size]; width > 1; ) {
    const half = 2 ** ((width - 1).toString(2).length - 1);
    sides.unshift(place < half);
    [place, width] = place < half ? [place, half] : [place - half, width - half];
  }
  if (index >= size || sides.length !== hashes.length) return null;
  let hash = await sha256(concat([0], utf8(leaf)));
  for (const [step, other] of hashes.entries()) {
    hash = await sha256(sides[step] ? concat([1], hash, other) : concat([1], other, hash));
  }
  return toBase64(hash);
}

export async function fits({ match, records }, proof) {
  return (await rootOf(`${match}\n${records.length}\n${records.at(-1).hash}\n`, proof)) === proof.root;
}

export async function checkPlace(log, proof, keys) {
  const seq = log.records.length;
  if (!(await fits(log, proof))) {
    const fault = "The proof does not lead from this log's last event to its checkpoint's root.";
    throw new Fault(seq, `${fault} If it was saved for this match, the log has changed.`);
  }
  const found = [];
  for (const publicKey of keys.values()) {
    for (const sig of await signaturesBy(proof, proof.origin, LOG, publicKey)) {
      found.push(await isSigned(publicKey, proof.text, toBase64(sig)));
    }
  }
  if (found.includes(false)) throw new Fault(seq, "The checkpoint has a false signature in the name of a trusted key.");
  if (found.length) return;
  throw new Fault(seq, "The checkpoint is not signed by a trusted key. After a rotation, give the newer key too.");
}

/** The names of those of these witnesses who have cosigned the proof's checkpoint. Each key counts once. */
export async function cosignersOf({ records }, proof, witnesses) {
  const names = new Map();
  for (const { name, publicKey } of witnesses) {
    for (const bytes of await signaturesBy(proof, name, WITNESS, publicKey)) {
      const text = `cosignature/v1\ntime ${BigInt(`0x0${toHex(bytes.slice(0, 8))}`)}\n${proof.text}`;
      if (!(await isSigned(publicKey, text, toBase64(bytes.slice(8))))) {
        throw new Fault(records.length, `The checkpoint has a false cosignature in the name of ${name}.`);
      }
      names.set(publicKey, name);
    }
  }
  return [...names.values()];
}
