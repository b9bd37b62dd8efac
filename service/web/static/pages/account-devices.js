// The account page's list of devices, each of which has a token of its own.

import { h } from "../kit/dom.js";
import { spoken, zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, confirmed, copy, notify, showOnce } from "../shell/frame.js";

const PATH = "/v1/me/tokens";
const STOLEN = "If someone else may have used it, replace your key instead. That also ends whatever they have set up.";

export const endToken = ({ id }) => request("DELETE", `${PATH}/${id}`);

/** `devices` is what `myDevices` gives. */
export function deviceList(devices, redraw) {
  const row = (each) => {
    const name = each.device ?? "Unknown device";
    const end = attempt(async () => {
      if (!(await confirmed(`Sign out ${name}?`, `It is signed out at once. ${STOLEN}`, "Sign it out"))) return;
      await endToken(each).finally(redraw);
      notify("That device is signed out.");
    });
    const lastUse = each.last_used_at ? `Last used ${moment(each.last_used_at)}` : "No use is on record";
    return h(
      "li.line",
      { key: each.id },
      h("span", h("b", name), h("br"), h("span.hint", lastUse)),
      each.current
        ? h("span.chip", "This device")
        : h("button.button.small", { onclick: end }, "Sign it out", spoken(name)),
    );
  };
  return zone(
    "My devices",
    { key: "devices" },
    h("p.muted", "The 20 that were used last stay signed in."),
    h("ul", { id: "devices" }, devices.map(row)),
  );
}

export function programs(me, redraw) {
  const add = attempt(async () => {
    const { token } = await request("POST", PATH, { body: {} });
    await showOnce("A new token", "It plays as you, but signs no moves. It is shown this once.", token);
    await redraw();
  });
  return zone(
    "Programs",
    { key: "programs" },
    h("p.muted", "Each device or program has a token of its own. Your key is this device's token and your signing key."),
    h(
      "div.buttons",
      h("button.button", { onclick: add }, "Make a token for a program"),
      h("button.button", { onclick: attempt(() => copy(me.token, "Your token")) }, "Copy the token alone"),
    ),
  );
}
