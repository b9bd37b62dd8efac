// RFC 8785 text, for the subset of JSON that logs may hold. events/canonical.py gives the same bytes.

export class NotCanonical extends Error {}

const LONE_SURROGATE = /\p{Surrogate}/u;
const ASCII = /^\p{ASCII}*$/u;

/**
 * Objects with ASCII keys, arrays, whole Unicode, booleans, null, and integers below 2^53. Anything else throws.
 * @param {any} value @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${Array.from(value, canonical).join(",")}]`;
  if (value !== null && typeof value === "object") {
    const names = Object.keys(value).sort();
    if (!ASCII.test(names.join(""))) throw new NotCanonical("a key is not ASCII");
    return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join(",")}}`;
  }
  const isText = typeof value === "string" && !LONE_SURROGATE.test(value);
  if (isText || value === null || typeof value === "boolean" || Number.isSafeInteger(value)) {
    return JSON.stringify(value);
  }
  throw new NotCanonical(`this ${typeof value} is not allowed`);
}
