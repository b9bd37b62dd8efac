// Hashes and Ed25519, from WebCrypto. events/signing/signatures.py accepts the same signatures.

/** @import { Bytes } from "./bytes.js" */
import { fromBase64, toBase64, toHex, utf8 } from "./bytes.js";

export const ED25519 = { name: "Ed25519" };
const BASE_POINT = "WGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY=";

/** @type {Map<string, Promise<CryptoKey>>} */
const importedKeys = new Map();
/** @param {Bytes} raw */
const importKey = (raw) => crypto.subtle.importKey("raw", raw, ED25519, false, ["verify"]);

/** Why this browser can sign and check nothing, or null if it can. */
export async function obstacle() {
  if (!globalThis.crypto?.subtle) return "This browser gives no cryptography to a page that came over plain HTTP.";
  return importKey(fromBase64(BASE_POINT)).then(
    () => null,
    () => "This browser's WebCrypto has no Ed25519. A newer version will.",
  );
}

/** @param {Bytes} bytes */
export const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));

/** @param {string} publicKey */
export const keyId = async (publicKey) => toHex(await sha256(fromBase64(publicKey))).slice(0, 16);

/**
 * The bytes, if the value is padded base64 of this many. Otherwise null.
 * @param {unknown} text @param {number} [length]
 */
export function decoded(text, length) {
  const isBase64 = typeof text === "string" && /^[A-Za-z0-9+/]+={0,2}$/.test(text) && text.length % 4 === 0;
  const bytes = isBase64 ? fromBase64(text) : null;
  return bytes && bytes.length === (length ?? bytes.length) ? bytes : null;
}

/**
 * The last letter of base64 has spare bits, which would let one value be spelled in several ways.
 * @param {unknown} text @param {number} length
 */
export function decodedExactly(text, length) {
  const bytes = decoded(text, length);
  return bytes && toBase64(bytes) === text ? bytes : null;
}

/** @param {string} publicKey @param {string | Bytes} text @param {unknown} sig */
export async function isSigned(publicKey, text, sig) {
  const [raw, signature] = [decoded(publicKey, 32), decodedExactly(sig, 64)];
  if (!raw || !signature) return false;
  const imported = importedKeys.get(publicKey) ?? importKey(raw);
  importedKeys.set(publicKey, imported);
  const bytes = typeof text === "string" ? utf8(text) : text;
  // Some browsers refuse to import bytes that are no point of the curve.
  return imported.then(
    (key) => crypto.subtle.verify(ED25519, key, signature, bytes),
    () => false,
  );
}
