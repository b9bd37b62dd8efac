// Hashes and Ed25519, from WebCrypto. events/signing/signatures.py accepts the same signatures.

import { fromBase64, toBase64, toHex, utf8 } from "../kit/bytes.js";

const ED25519 = { name: "Ed25519" };
const FIELD = 2n ** 255n - 19n;
const ORDER_8 = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
/** The y coordinates of the eight points of small order. */
const SMALL_ORDER = [0n, 1n, FIELD - 1n, ORDER_8, FIELD - ORDER_8];
const BASE_POINT = "WGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY=";

const importedKeys = new Map();
const importKey = (raw) => crypto.subtle.importKey("raw", raw, ED25519, false, ["verify"]);

/** Why this browser can check nothing, or null if it can. */
export async function obstacle() {
  if (!globalThis.crypto?.subtle) return "This browser gives no cryptography to a page that came over plain HTTP.";
  return importKey(fromBase64(BASE_POINT)).then(
    () => null,
    () => "This browser's WebCrypto has no Ed25519. A newer version will.",
  );
}

export const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));

/** Gives HMAC-SHA256 under this key. */
export async function keyedHash(key) {
  const imported = await crypto.subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return async (bytes) => new Uint8Array(await crypto.subtle.sign("HMAC", imported, bytes));
}

/** The bytes, if the value is padded base64 of this many. Otherwise null. */
export function decoded(text, length) {
  const isBase64 = typeof text === "string" && /^[A-Za-z0-9+/]+={0,2}$/.test(text) && text.length % 4 === 0;
  const bytes = isBase64 ? fromBase64(text) : null;
  return bytes && bytes.length === (length ?? bytes.length) ? bytes : null;
}

/** The last letter of base64 has spare bits, which would let one value be spelled in several ways. */
function decodedExactly(text, length) {
  const bytes = decoded(text, length);
  return bytes && toBase64(bytes) === text ? bytes : null;
}

export async function isSigned(publicKey, text, sig) {
  const [raw, signature] = [decoded(publicKey, 32), decodedExactly(sig, 64)];
  if (!raw || !signature) return false;
  if (!importedKeys.has(publicKey)) importedKeys.set(publicKey, importKey(raw));
  const bytes = typeof text === "string" ? utf8(text) : text;
  // Some browsers refuse to import bytes that are no point of the curve.
  return importedKeys.get(publicKey).then(
    (key) => crypto.subtle.verify(ED25519, key, signature, bytes),
    () => false,
  );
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

export const keyId = async (publicKey) => toHex(await sha256(fromBase64(publicKey))).slice(0, 16);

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
