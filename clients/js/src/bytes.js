/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** @type {(text: string) => Bytes} */
export const utf8 = (text) => new TextEncoder().encode(text);
/** @type {(...parts: Iterable<number>[]) => Bytes} */
export const concat = (...parts) => Uint8Array.from(parts.flatMap((part) => [...part]));

/** @type {(bytes: Uint8Array) => string} */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
/** @type {(text: string) => Bytes} */
export const fromHex = (text) => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** @type {(bytes: Uint8Array | ArrayBuffer) => string} */
export const toBase64 = (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes)));
/** @type {(text: string) => Bytes} */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** A number as this many bytes, the highest first. @type {(number: number, length: number) => Bytes} */
export const bigEndian = (number, length) => fromHex(number.toString(16).padStart(2 * length, "0"));

export const randomText = () => toHex(crypto.getRandomValues(new Uint8Array(24)));
