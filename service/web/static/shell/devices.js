// A player's other devices, and taking the key that one of them has copied.

import { h } from "../kit/dom.js";
import { everyItem, Problem, request } from "./api.js";
import { confirmed, dialog, tokenForm } from "./frame.js";
import { joinNotes, player, remember } from "./identity.js";
import { isSigningKey, signingKey } from "./signing.js";
import { kept } from "./storage.js";

export const LOSS = "Without a copy of your key, you cannot get back to this player or its matches.";

/** None if they cannot be listed. A key that is refused is explained by the first thing that the player tries. */
export async function myDevices() {
  const devices = await everyItem("/v1/me/tokens").catch(() => []);
  if (devices.length > 1) kept.set(severalDevices(), true);
  return devices;
}

/** Once seen it is remembered, so that ending a device does not make its earlier moves look forged. */
export const hasHadOtherDevices = async () => Boolean(kept.get(severalDevices())) || (await myDevices()).length > 1;

function severalDevices() {
  return `devices.${kept.get("player")?.id}`;
}

/** Signs this browser in with a token of its own, and keeps the signing key. Says whether it did. */
export async function takeKey(token, carried) {
  if (carried !== undefined && !isSigningKey(carried))
    throw new Problem(422, { detail: "That key is not whole. Copy it again." });
  const account = await request("GET", "/v1/me", { token });
  if (account.role !== "player")
    throw new Problem(403, { detail: `That is an ${account.role}'s token. Use it under Operations.` });
  const isSame = player()?.id === account.id;
  if (player() && !isSame && !(await confirmed("Change player?", LOSS, "Change player"))) return false;
  const changesKey = isSame && carried && carried !== signingKey() && joinNotes().length > 0;
  const warning = "This browser can then no longer sign in the matches that it joined with its present one.";
  if (changesKey && !(await confirmed("Change your signing key?", warning, "Change it"))) return false;
  const isSignedIn = isSame && (await myDevices()).length > 0;
  const own = isSignedIn ? player().token : await tokenOfItsOwn(account, token);
  remember({ ...account, token: own, signingKey: carried });
  return true;
}

/** A suspended account gets no more tokens, but may still read. */
async function tokenOfItsOwn({ suspended }, token) {
  return suspended ? token : (await request("POST", "/v1/me/tokens", { body: {}, token })).token;
}

export const bringKeyOver = () =>
  dialog("Bring your signing key over", () => [
    h("p", "On the device that has it, open your account page and press “Copy my key”. Then paste that here."),
    h("p.hint", "The signing key stays on your devices. The server never sees it."),
    tokenForm("Key", "Use this key", async (...parts) => (await takeKey(...parts)) && location.reload()),
  ]);
