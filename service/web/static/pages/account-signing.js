// The part of the account page about the key that signs a player's moves.

import { h } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { bringKeyOver } from "../shell/devices.js";
import { attempt, confirmed, copy } from "../shell/frame.js";
import { player } from "../shell/identity.js";
import { kept } from "../shell/storage.js";

const LOCKED_OUT =
  "If you lose this browser's data and have no copy of your key, you cannot move or resign in those matches, and your clock runs out. Nobody can restore a signing key: not a recovery code, and not an operator.";

/** `key` is what `ownKey` gives. */
export function signing(key, hasOtherDevices, redraw) {
  const title = "Signed moves";
  if (!key) {
    const cause = "This browser cannot sign moves here. It needs HTTPS or localhost, and a release that knows Ed25519.";
    return zone(title, { key: "signing" }, h("p.muted", cause));
  }
  const { signedOnly } = player();
  const toggle = attempt(async () => {
    if (!signedOnly && !(await confirmed("Allow signed moves only?", LOCKED_OUT, "Signed moves only"))) return;
    kept.set("player", { ...player(), signedOnly: !signedOnly });
    await redraw();
  });
  return zone(
    title,
    { key: "signing" },
    h(
      "p.muted",
      "This browser signs each of your moves with a signing key that the server never sees, so anyone can check that they are yours.",
    ),
    h(
      "div.line",
      h("span", "Fingerprint ", h("code", { id: "fingerprint" }, key.fingerprint)),
      h("button.button.small", { onclick: attempt(() => copy(key.publicKey, "Your public key")) }, "Copy public key"),
    ),
    hasOtherDevices &&
      h(
        "div.line",
        h("span", "Does another of your devices show a different fingerprint? In its matches, moves from here are unsigned."),
        h("button.button.small", { onclick: bringKeyOver }, "Bring my key over"),
      ),
    h(
      "div.line",
      h("span", "In matches that you join next, unsigned moves are ", h("b", signedOnly ? "refused" : "allowed"), "."),
      h("button.button.small", { onclick: toggle }, signedOnly ? "Allow unsigned moves" : "Refuse unsigned moves"),
    ),
    h("p.hint", `With them refused, a move that someone makes in your name fails every audit. ${LOCKED_OUT}`),
  );
}
