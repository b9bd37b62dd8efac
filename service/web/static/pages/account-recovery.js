// The account page's recovery code: making one, and coming back with it.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { request } from "../shell/api.js";
import { attempt, confirmed, dialog, showOnce } from "../shell/frame.js";
import { player, remember } from "../shell/identity.js";

export function recoveryCode() {
  const make = attempt(async () => {
    const { has_recovery_code: hasOne } = await request("GET", "/v1/me");
    if (hasOne && !(await confirmed("Replace your recovery code?", "The one that you have stops working.", "Replace")))
      return;
    const { code } = await request("POST", "/v1/me/recovery-code", { body: {} });
    await showOnce(
      "Your recovery code",
      "Write it down, and keep it away from this device. It is shown this once.",
      code,
    );
  });
  return zone(
    "If I lose my key",
    { key: "recovery" },
    h("p.muted", "A recovery code gets you a new key, once. Whoever has it can take your account."),
    h("div.buttons", h("button.button", { onclick: make }, icon("shield"), "Make a recovery code")),
  );
}

/** `loss` says what it costs to stop being the present player. */
export function recovering(loss) {
  const recover = async (code) => {
    const account = await request("POST", "/v1/recover", { body: { code }, token: null });
    if (player() && player().id !== account.id && !(await confirmed("Change player?", loss, "Change player"))) return;
    remember(account);
    await request("GET", "/v1/me"); // Only now that the new token is kept: its first use spends the code.
    await dialog("You are back", ({ close }) => [
      h("p", "That code is spent, and your old key no longer works. Make a new code on this page."),
      h("div.buttons", h("button.button.primary", { onclick: () => close() }, "Go on")),
    ]);
    location.reload();
  };
  const onsubmit = attempt(({ target }) => recover(target.elements.code.value));
  const input = h("input", { name: "code", required: true, maxlength: 200, autocomplete: "off", spellcheck: "false" });
  return zone(
    "I have lost my key",
    { key: "recovering" },
    h("form.inline-form", { onsubmit }, h("label.labelled", "Recovery code", input), h("button.button", "Recover")),
  );
}
