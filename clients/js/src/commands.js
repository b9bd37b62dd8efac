// A seat's commands: signed, sent until they are stored, and receipted.

/** @import { Connection, RequestOptions } from "./connection.js" */
/** @import { Receipts } from "./receipts.js" */
/** @import { Match } from "./shapes.js" */
/** @import { Signer } from "./signing.js" */
/** @import { Revealed } from "./strict.js" */
import { randomText } from "./bytes.js";
import { EonlogError } from "./errors.js";
import { strictJoining } from "./strict.js";

/**
 * @typedef {object} Sender
 * @property {Connection} connection
 * @property {Receipts} receipts
 * @property {Revealed} revealed
 * @property {RequestOptions} access What each request is sent with.
 * @property {Signer | null} signer
 * @property {string} player Their id, which only a signer needs.
 *
 * @typedef {object} Command
 * @property {Record<string, unknown>} [fields] What is signed.
 * @property {Record<string, unknown>} [body] Where it differs from the fields.
 * @property {string} [route] Where it differs from the command's name.
 * @property {boolean} [minimal] Asks for a reply of only `seq`, `hash` and `receipt`.
 */

const MOST_SIGNINGS = 4;
const ALWAYS_STORED = ["join", "act"];

/**
 * Not by `you`, since the copy may have been fetched by another player.
 * @param {Pick<Match, "seats">} match @param {string} player
 */
export const seatOf = (match, player) => match.seats.find((seat) => seat.player?.id === player);

/**
 * It is signed if the seat shows the signer's key, or is to.
 * @param {Sender} sender @param {Match} match @param {string} name @param {Command} [command] @returns {Promise<any>}
 */
export async function giveCommand(sender, match, name, { fields = {}, body = fields, route = name, minimal } = {}) {
  const { connection, receipts, access, signer, player } = sender;
  const signs = signer && signer.publicKey === (fields.public_key ?? seatOf(match, player)?.public_key);
  const [path, headers] = [`/v1/matches/${match.id}/${route}`, { Prefer: minimal ? "return=minimal" : null }];
  for (let seen = match, signings = 1; ; signings += 1) {
    const signed = signs ? await signer.sign(seen, player, name, fields) : undefined;
    try {
      const reply = await connection.json("POST", path, { ...access, headers, body: { ...body, signed } });
      if (ALWAYS_STORED.includes(name) || reply.receipt) await receipts.keep(match.id, reply?.receipt);
      return reply;
    } catch (error) {
      // Another tab or program has signed something for this seat since.
      const isBehind = error instanceof EonlogError && error.code === "stale_prompt" && error.errors?.signed;
      if (!isBehind || signings === MOST_SIGNINGS) throw error;
      seen = await seenAnew(sender, seen);
    }
  }
}

/**
 * The entropy is drawn here, after the service has committed to its seed, so that neither side fixes the deal.
 * @param {Sender} sender @param {Match} match @param {{seat?: number, entropy?: string, signedOnly?: boolean}} choices
 * @returns {Promise<Match>}
 */
export async function takeSeat(sender, match, { seat, entropy = randomText(), signedOnly = false }) {
  if (match.strict && !seatOf(match, sender.player) && sender.signer) {
    const body = await strictJoining(sender, match);
    const joined = await sender.connection.json("POST", `/v1/matches/${match.id}/join`, { ...sender.access, body });
    await sender.receipts.keep(match.id, joined?.receipt);
    return joined;
  }
  const publicKey = match.referee >= 2 && sender.signer?.publicKey;
  if (signedOnly && !publicKey) {
    throw new EonlogError("bad_setting", "`signedOnly` needs a `signingKey`, and a match that takes signed moves.");
  }
  const fields = { entropy, ...(publicKey && { public_key: publicKey, signed_only: signedOnly }) };
  return giveCommand(sender, match, "join", { fields, body: { ...fields, seat } });
}

/**
 * To sign again is to endorse this history, and to give its seed the entropy that has been sent.
 * @param {Sender} sender @param {Match} before
 */
export async function seenAnew({ connection, receipts, access }, before) {
  /** @type {(at?: number) => Promise<Match>} */
  const read = (at) => connection.json("GET", `/v1/matches/${before.id}`, { ...access, query: { at } });
  const now = await read();
  const [newest] = [...receipts.of(before.id)].sort((a, b) => b.seq - a.seq);
  const isKept = !newest || (await read(Math.min(newest.seq, now.seq))).hash === newest.hash;
  if (isKept && now.commitment === before.commitment) return now;
  const detail = `The history of ${before.id} contradicts what the service said before. Nothing more is signed.`;
  throw new EonlogError("bad_receipt", detail);
}
