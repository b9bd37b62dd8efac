// This player's signing key, and the commands that it signs. The key never leaves the browser.

import { fromBase64, toBase64, toHex } from "../kit/bytes.js";
import { moveText } from "../kit/moves.js";
import { insist, Problem, request } from "./api.js";
import { player } from "./identity.js";
import { keepReceipt, receiptsOf } from "./receipts.js";
import { kept } from "./storage.js";

const ED25519 = { name: "Ed25519" };
/** WebCrypto takes a private key's 32 bytes only inside this wrapping, from RFC 8410. */
const PKCS8_HEADER = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
const MOST_SIGNINGS = 4;

export const isSigningKey = (text) => /^[A-Za-z0-9+/]{43}=$/.test(text);

/** The private key, in base64. It is made when it is first needed. */
export function signingKey() {
  const me = player();
  if (me && !me.signingKey) {
    kept.set("player", { ...me, signingKey: toBase64(crypto.getRandomValues(new Uint8Array(32))) });
  }
  return player()?.signingKey;
}

/** Null without a player, and where the browser has no WebCrypto (on plain HTTP) or no Ed25519. */
export async function ownKey() {
  const secret = signingKey();
  if (!secret || !crypto.subtle) return null;
  const { subtle } = crypto;
  const wrapped = Uint8Array.from([...PKCS8_HEADER, ...fromBase64(secret)]);
  const privateKey = await subtle.importKey("pkcs8", wrapped, ED25519, true, ["sign"]).catch(() => null);
  if (!privateKey) return null;
  const raw = fromBase64((await subtle.exportKey("jwk", privateKey)).x.replaceAll("-", "+").replaceAll("_", "/"));
  const publicKey = await subtle.importKey("raw", raw, ED25519, false, ["verify"]);
  const digest = new Uint8Array(await subtle.digest("SHA-256", raw));
  return {
    publicKey: toBase64(raw),
    fingerprint: toHex(digest.slice(0, 8)),
    sign: async (text) => toBase64(await subtle.sign(ED25519, privateKey, text)),
    hasSigned: (text, sig) => subtle.verify(ED25519, publicKey, fromBase64(sig), text),
  };
}

/**
 * Gives a command of this player's, and keeps its receipt. It is signed if the seat shows their key, or is to.
 * `fields` are the command's, and `body` and `route` say where the request differs. With `delayed`, it is sent until
 * the server answers.
 */
export async function sendCommand(match, command, options = {}) {
  const { fields = {}, body = fields, route = command, invite, delayed } = options;
  const send = delayed ? insist : request;
  const path = `/v1/matches/${match.id}`;
  const key = await ownKey();
  const signs = key && key.publicKey === (fields.public_key ?? match.seats[match.you]?.public_key);
  for (let seen = match, signings = 1; ; signings += 1) {
    const { id, seq, hash } = seen;
    const sig = signs && (await key.sign(moveText(id, player().id, seen, command, fields)));
    const signed = sig ? { seq, hash, sig } : undefined;
    try {
      const reply = await send("POST", `${path}/${route}`, { body: { ...body, signed }, invite }, delayed);
      keepReceipt(reply);
      return reply;
    } catch (problem) {
      // Another tab has signed something since.
      if (problem.code !== "stale_prompt" || !problem.errors?.signed || signings === MOST_SIGNINGS) throw problem;
      seen = await request("GET", path, { invite });
      if (await contradicts(seen, match, invite)) {
        const detail = "The server now shows a history that contradicts what it told you. Keep your receipts.";
        throw new Problem(409, { code: "rewritten", detail });
      }
    }
  }
}

/** Signing again would endorse the history that is shown now, and would give a new seed the entropy already sent. */
async function contradicts(now, before, invite) {
  if (now.commitment !== before.commitment) return true;
  const newest = receiptsOf(now.id).reduce((a, b) => (a.seq > b.seq ? a : b), { seq: 0 });
  if (!newest.seq) return false;
  const then = await request("GET", `/v1/matches/${now.id}`, { invite, query: { at: Math.min(newest.seq, now.seq) } });
  return then.hash !== newest.hash;
}
