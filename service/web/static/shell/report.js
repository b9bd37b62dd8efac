// Reporting a player to the operators.

import { randomText } from "../eonlog/bytes.js";
import { h } from "../kit/dom.js";
import { nameOf } from "../kit/words.js";
import { request } from "./api.js";
import { attempt, dialog, notify } from "./frame.js";
import { ensurePlayer } from "./identity.js";

const MOST_LETTERS = 2000;

/** `people` are those among whom the reporter chooses. `text` is what the form starts with, such as a quotation. */
export async function reportPlayer(people, { match, invite, text = "" } = {}) {
  if (!(await ensurePlayer())) return;
  const sent = await dialog("Report a player", ({ close }) => {
    const onsubmit = attempt(async ({ target }) => {
      const body = { ...Object.fromEntries(new FormData(target)), match };
      close(await request("POST", "/v1/reports", { body, invite, once: randomText() }));
    });
    const choices = people.map((person) => h("option", { value: person.id }, nameOf(person)));
    const words = h("textarea", { name: "text", required: true, rows: 5, maxlength: MOST_LETTERS, value: text });
    return h(
      "form.stack",
      { onsubmit },
      h("p.muted", "Only the operators read this. The player is not told."),
      h(
        "p.muted",
        match
          ? "If you sit in this match, the server adds its own copy of the talk."
          : "If it is about table talk, report from that match, so that the server adds its own copy.",
      ),
      h("label.labelled", h("span", "Player"), h("select", { name: "player" }, choices)),
      h("label.labelled", "What happened", words),
      h("button.button.primary", "Send the report"),
    );
  });
  if (sent) notify("The operators have your report.");
}
