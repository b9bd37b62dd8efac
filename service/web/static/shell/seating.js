// Making matches and sitting down at them.

import { insist, randomText, request } from "./api.js";
import { player } from "./identity.js";
import { notify } from "./frame.js";
import { ownKey, sendCommand } from "./signing.js";
import { kept } from "./storage.js";

const delayed = (problem) => notify(`${problem.message} Trying again.`, "bad");

/** The entropy is drawn here, after the server has committed to its seed, so that neither side fixes the deal. */
export async function join(id, { seat, invite } = {}) {
  const [before, key] = await Promise.all([insist("GET", `/v1/matches/${id}`, { invite }, delayed), ownKey()]);
  const bringsKey = key && before.referee >= 2 && before.you === null;
  const keyFields = bringsKey ? { public_key: key.publicKey, signed_only: Boolean(player().signedOnly) } : {};
  const fields = { entropy: randomText(), ...keyFields };
  const match = await sendCommand(before, "join", { fields, body: { ...fields, seat }, invite, delayed });
  if (bringsKey) kept.set(`keyed.${id}`, player().id);
  return match;
}

export const joinedWithKey = (id) => kept.get(`keyed.${id}`) === player().id;

/** `path` is where matches or forks are made. Without `seat`, the player only watches. */
export async function createAndGo(path, body, { seat, invite }) {
  const match = await request("POST", path, { body, invite, once: randomText() });
  if (seat !== undefined) await join(match.id, { seat });
  location.assign(`/matches/${match.id}`);
}

/** Whoever asks first creates the rematch, and the others get the same one. */
export async function rematch(match) {
  const again = await insist("POST", `/v1/matches/${match.id}/rematch`, { body: {} }, delayed);
  if (again.status === "open") await join(again.id);
  location.assign(`/matches/${again.id}`);
}
