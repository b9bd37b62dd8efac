// The service's signed word for each event that it stored for this player.

/** @import { Receipt } from "./shapes.js" */
import { decoded, isSigned, keyId, obstacle } from "./crypto.js";
import { EonlogError } from "./errors.js";

/**
 * @typedef {{get(match: string): Receipt[] | null | undefined, set(match: string, receipts: Receipt[]): unknown}}
 * ReceiptStore
 */

/** @param {string} detail */
const bad = (detail) => new EonlogError("bad_receipt", detail);

export class Receipts {
  #fetchKeys;
  #store;
  #isPinned;
  /** @type {Map<string, string>} */
  #keys = new Map();

  /** @param {() => Promise<string[]>} fetchKeys @param {string[]} [trusted] @param {ReceiptStore} [store] */
  constructor(fetchKeys, trusted, store = new Map()) {
    if (trusted && !(Array.isArray(trusted) && trusted.every((key) => decoded(key, 32)))) {
      throw new EonlogError(
        "bad_setting",
        "`keys` lists public keys, each 32 bytes in base64, as GET /v1/keys gives them.",
      );
    }
    this.#fetchKeys = trusted ? async () => trusted : fetchKeys;
    this.#isPinned = Boolean(trusted);
    this.#store = store;
  }

  /** Oldest first. @param {string} match */
  of(match) {
    return this.#store.get(match) ?? [];
  }

  /** As the file that `eonlog verify --receipt` reads. @param {string} match */
  text(match) {
    return this.of(match)
      .map((receipt) => `${JSON.stringify(receipt)}\n`)
      .join("");
  }

  /** @param {string} match @param {any} given */
  async keep(match, given) {
    const { seq, hash, key, sig } = given ?? {};
    if (!Number.isInteger(seq) || ![given.match, hash, key, sig].every((each) => typeof each === "string")) {
      throw bad(`The service gave no readable receipt for an event of ${match}.`);
    }
    if (given.match !== match) throw bad(`The service gave a receipt for ${given.match}, not for ${match}.`);
    const receipt = { match, seq, hash, key, sig };
    await this.#checkSignature(receipt);
    const held = this.of(match);
    // Two that disagree are proof, so both are kept.
    if (!held.some((each) => each.seq === seq && each.hash === hash)) this.#store.set(match, [...held, receipt]);
    this.compare(match, [receipt]);
  }

  /**
   * Throws if a receipt names another event at the place of one of these.
   * @param {string} match @param {{seq: number, hash: string}[]} events
   */
  compare(match, events) {
    const hashes = new Map(events.map(({ seq, hash }) => [seq, hash]));
    const broken = this.of(match).find(({ seq, hash }) => (hashes.get(seq) ?? hash) !== hash);
    if (broken) throw bad(`Event ${broken.seq} of ${match} is no longer the one for which the service gave a receipt.`);
  }

  /** @param {Receipt} receipt */
  async #checkSignature({ match, seq, hash, key, sig }) {
    const about = `The receipt for event ${seq} of ${match}`;
    // The first receipt, or the key has been rotated.
    if (!this.#keys.has(key)) {
      const cause = await obstacle();
      if (cause && this.#isPinned) throw new EonlogError("bad_setting", `${about} cannot be checked. ${cause}`);
      if (cause) return; // It is still worth keeping: `eonlog verify` can check it.
      for (const each of await this.#fetchKeys()) if (decoded(each, 32)) this.#keys.set(await keyId(each), each);
    }
    const publicKey = this.#keys.get(key);
    if (!publicKey) throw bad(`${about} is signed with the unknown key ${key}.`);
    const text = `eonlog/1\n${match}\n${seq}\n${hash}\n`;
    if (!(await isSigned(publicKey, text, sig))) throw bad(`${about} has a wrong signature.`);
  }
}
