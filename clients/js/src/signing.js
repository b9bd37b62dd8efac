// A player's own key, with which they sign their moves. The service never sees its private half.

/** @import { Match, MatchEvent } from "./shapes.js" */
import { concat, fromBase64, toBase64, toHex, utf8 } from "./bytes.js";
import { canonical } from "./canonical.js";
import { decoded, ED25519, isSigned, keyId, obstacle, sha256 } from "./crypto.js";
import { EonlogError } from "./errors.js";
import { GIVES_SEAT_TO_BOT, moveText, recordedMoveText, SIGNED_AS } from "./moves.js";

/** WebCrypto takes a private key's 32 bytes only inside this wrapping, from RFC 8410. */
const PKCS8_HEADER = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

/** Of a chain, not counting its end. */
export const LINKS = 1024;

/** For `new Client(url, { signingKey })`. Keep it as you keep the token. */
export const newSigningKey = () => toBase64(crypto.getRandomValues(new Uint8Array(32)));

/** @param {string | Uint8Array} key */
export function secretOf(key) {
  const secret = typeof key === "string" ? decoded(key.trim(), 32) : key;
  if (secret instanceof Uint8Array && secret.length === 32) return secret;
  throw new EonlogError("bad_setting", "A signing key is 32 bytes, or those in base64, as newSigningKey() gives it.");
}

export class Signer {
  #key;
  #secret;

  /** @param {string | Uint8Array} signingKey */
  static async of(signingKey) {
    const cause = await obstacle();
    if (cause) throw new EonlogError("bad_setting", `Moves cannot be signed. ${cause}`);
    const key = await crypto.subtle.importKey("pkcs8", concat(PKCS8_HEADER, secretOf(signingKey)), ED25519, true, [
      "sign",
    ]);
    const { x = "" } = await crypto.subtle.exportKey("jwk", key);
    const publicKey = toBase64(fromBase64(x.replaceAll("-", "+").replaceAll("_", "/")));
    return new Signer(key, secretOf(signingKey), publicKey, await keyId(publicKey));
  }

  /**
   * @private
   * @param {CryptoKey} key @param {Uint8Array} secret @param {string} publicKey @param {string} fingerprint
   */
  constructor(key, secret, publicKey, fingerprint) {
    this.#secret = secret;
    this.#key = key;
    this.publicKey = publicKey;
    this.fingerprint = fingerprint;
  }

  /**
   * The `signed` of a command that is given on seeing this match.
   * @param {Pick<Match, "id" | "seq" | "hash">} match @param {string} player @param {string} command
   * @param {object} fields
   */
  async sign({ id, seq, hash }, player, command, fields) {
    const text = moveText(id, player, { seq, hash }, command, fields);
    return { seq, hash, sig: toBase64(await crypto.subtle.sign(ED25519, this.#key, text)) };
  }

  /**
   * Of this player's chain in a strict tournament. Each is the hash of the next, and link 0 is the end.
   * @param {string} tournament @param {string} player @param {number} number
   */
  async link(tournament, player, number) {
    let link = toHex(await sha256(concat(utf8(`eonlog-chain/1\n${tournament}\n${player}\n`), this.#secret)));
    for (let at = LINKS; at > number; at -= 1) link = toHex(await sha256(utf8(link)));
    return link;
  }

  /** For a strict tournament. @param {string} tournament @param {string} player */
  async entry(tournament, player) {
    const entry = { public_key: this.publicKey, chain: await this.link(tournament, player, 0) };
    const text = utf8(`eonlog-entry/1\n${canonical({ ...entry, tournament, player })}`);
    return { ...entry, sig: toBase64(await crypto.subtle.sign(ED25519, this.#key, text)) };
  }
}

/** Finds commands in a player's name that they did not sign, from their first join with this key on. */
export class SeatWatch {
  #publicKey;
  #match;
  #player;
  /** @type {string[]} */
  #hashes = [];
  /** @type {number | null} */
  #seat = null;
  #hasBot = false;
  #lastSigned = 0;

  /** @param {string} publicKey @param {string} match @param {string} player */
  constructor(publicKey, match, player) {
    this.#publicKey = publicKey;
    this.#match = match;
    this.#player = player;
  }

  /** Give it every event of the match, in order, as the player sees it. @param {MatchEvent} event */
  async isForeign(event) {
    /** @type {{type: string, data?: any}} */
    const { type, data = {} } = event;
    this.#hashes[event.seq] = event.hash;
    if (type === "player_joined" && data.player === this.#player) {
      if (this.#lastSigned || data.public_key === this.#publicKey) this.#seat = event.seat;
    } else if (type === "player_joined" && event.seat === this.#seat) this.#seat = null;
    if (this.#seat === null || event.seat !== this.#seat) return false;
    const byStandIn = this.#hasBot && type === "action_taken" && data.by === "bot";
    for (const effect of event.effects) this.#hasBot = GIVES_SEAT_TO_BOT[effect.type] ?? this.#hasBot;
    if (byStandIn || !Object.hasOwn(SIGNED_AS, type)) return false;
    if (!(await this.#hasSigned(type, data).catch(() => false))) return true;
    const { seq, hash } = data.signed;
    const isInPlace = seq >= this.#lastSigned && this.#hashes[seq] === hash;
    this.#lastSigned = event.seq;
    return !isInPlace;
  }

  /** It rejects if the event has no `signed`, or a misshapen one. @param {string} type @param {any} data */
  async #hasSigned(type, data) {
    return isSigned(this.#publicKey, recordedMoveText(this.#match, this.#player, { type, data }), data.signed.sig);
  }
}
