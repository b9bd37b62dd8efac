// The cryptography that only a checker needs. events/signing/signatures.py accepts the same keys.

import { fromBase64, toHex } from "../eonlog/bytes.js";
import { decoded, decodedExactly, isSigned, keyId } from "../eonlog/crypto.js";

const FIELD = 2n ** 255n - 19n;
const ORDER_8 = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
/** The y coordinates of the eight points of small order. */
const SMALL_ORDER = [0n, 1n, FIELD - 1n, ORDER_8, FIELD - ORDER_8];

/** Gives HMAC-SHA256 under this key. */
export async function keyedHash(key) {
  const imported = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return async (bytes) => new Uint8Array(await crypto.subtle.sign("HMAC", imported, bytes));
}

function isWeakPoint(encoded) {
  const y = BigInt(`0x${toHex(encoded.slice(0, 32).reverse())}`) % 2n ** 255n;
  return y >= FIELD || SMALL_ORDER.includes(y);
}

/** Under a point of small order, anyone can sign. */
export function isStrongKey(publicKey) {
  const raw = decodedExactly(publicKey, 32);
  return Boolean(raw) && !isWeakPoint(raw);
}

/** Libraries differ on such a signature. */
export const startsWithWeakPoint = (sig) => isWeakPoint(fromBase64(sig));

/** These keys, and those to which they have passed trust, by id. Ids are worked out, never taken on trust. */
export async function trustedKeys(publicKeys, endorsements = []) {
  const trusted = new Map();
  const trust = async (publicKey) => decoded(publicKey, 32) && trusted.set(await keyId(publicKey), publicKey);
  for (const publicKey of publicKeys) await trust(publicKey);
  for (const { key, public_key: endorsed, sig } of endorsements) {
    if (await isSigned(trusted.get(key), `eonlog-key/1\n${key}\n${endorsed}\n`, sig)) await trust(endorsed);
  }
  return trusted;
}
