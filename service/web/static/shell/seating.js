// Making matches and sitting down at them.

import { randomText } from "../eonlog/bytes.js";
import { takeSeat } from "../eonlog/commands.js";
import { insist, refuse, request } from "./api.js";
import { linkTo, player } from "./identity.js";
import { notify } from "./frame.js";
import { sender } from "./signing.js";
import { kept } from "./storage.js";

const delayed = (problem) => notify(`${problem.message} Trying again.`, "bad");

export async function join(id, { seat, invite } = {}) {
  const me = await sender({ invite, delayed });
  const before = await insist("GET", `/v1/matches/${id}`, { invite }, delayed);
  const bringsKey = Boolean(me.signer) && before.referee >= 2 && before.you === null;
  const match = await takeSeat(me, before, { seat, signedOnly: bringsKey && Boolean(player().signedOnly) }).catch(
    refuse,
  );
  if (bringsKey) kept.set(`keyed.${id}`, { player: player().id, publicKey: me.signer.publicKey });
  return match;
}

export async function joinAndGo(id) {
  await join(id);
  location.assign(`/matches/${id}`);
}

/** The public key with which this browser's player joined here, whatever key they have today. */
export function keyThatJoined(id) {
  const note = kept.get(`keyed.${id}`);
  return note?.player === player()?.id ? note?.publicKey : undefined;
}

/** `path` is where matches or forks are made. Without `seat`, the player only watches. */
export async function createAndGo(path, body, { seat, invite, token }) {
  const match = await request("POST", path, { body, invite, token, once: randomText() });
  if (seat !== undefined) await join(match.id, { seat, invite: match.invite });
  location.assign(linkTo(match));
}

/** Whoever asks first creates the rematch, and the others get the same one. After a refusal it is offered anew. */
export async function rematch(match) {
  const played = match.view ? match.id : (match.rematch_of ?? match.id);
  const again = await insist("POST", `/v1/matches/${played}/rematch`, { body: { anew: true } }, delayed);
  if (again.status === "open") await join(again.id);
  location.assign(`/matches/${again.id}`);
}
