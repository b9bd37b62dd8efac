// Being told of turns and challenges in a chat service, or at an address of one's own.

import { h } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, dialog, notify } from "../shell/frame.js";

const PATH = "/v1/me/webhook";
const FORMS = { discord: "Discord", slack: "Slack", ntfy: "ntfy", standard: "My own receiver" };
const EVENTS = {
  "match.your_turn": "My turn",
  "match.ended": "Endings",
  "match.challenge": "Challenges",
  "match.paired": "Pairings",
  "match.offer": "Offers",
  "match.proposal": "Proposals",
  "match.message": "Talk",
  "tournament.round_started": "Rounds",
};

/** Null if there is none. A key that is refused is explained by the first thing that the player tries. */
export const myWebhook = () =>
  request("GET", "/v1/me")
    .then((me) => (me.has_webhook ? request("GET", PATH) : null))
    .catch(() => null);

function troubleWith({ why_off: whyOff, held_until: heldUntil, last_attempt: last }) {
  if (whyOff) return `Nothing is sent any more. ${whyOff} Save an address to switch it on again.`;
  if (heldUntil) return ["The receiver has asked for a pause. Messages wait until ", moment(heldUntil), "."];
  return last?.error && `The last message failed. ${last.error}`;
}

export function beingTold(webhook, redraw) {
  const thenDraw = (work) => attempt((event) => work(event).then(redraw));
  const onsubmit = thenDraw(async ({ target }) => {
    const form = new FormData(target);
    const body = { url: form.get("url").trim(), format: form.get("format"), events: form.getAll("events") };
    const { secret } = await request("PUT", PATH, { body: { ...body, site: location.origin } });
    notify("Your webhook is saved.");
    if (body.format === "standard")
      await dialog("Your webhook's secret", () => [
        h("p", "Your receiver checks signatures with it. It is shown only now."),
        h("input", { readonly: true, value: secret, "aria-label": "Secret" }),
      ]);
  });
  const test = thenDraw(() =>
    request("POST", `${PATH}/test`, { body: {} }).then(() => notify("A test is on its way.")),
  );
  const event = ([value, words]) =>
    h(
      "label.tick",
      h("input", { type: "checkbox", name: "events", value, checked: webhook?.events.includes(value) ?? true }),
      words,
    );
  const trouble = webhook && troubleWith(webhook);
  return zone(
    "Tell me elsewhere",
    { key: "webhook" },
    h("p.muted", "Paste a channel's webhook address from Discord or Slack, or the address of an ntfy topic."),
    h(
      "form.stack",
      { onsubmit },
      h(
        "div.inline-form",
        h(
          "label.labelled",
          "Service",
          h(
            "select",
            { name: "format", value: webhook?.format ?? "discord" },
            Object.entries(FORMS).map(([value, words]) => h("option", { value }, words)),
          ),
        ),
        h("label.labelled", "Address", h("input", { name: "url", type: "url", required: true, value: webhook?.url })),
      ),
      h("div.row", { role: "group", "aria-label": "Tell me of" }, Object.entries(EVENTS).map(event)),
      trouble && h("p.refusal", trouble),
      h(
        "div.buttons",
        h("button.button", "Use this address"),
        webhook && h("button.button", { type: "button", onclick: test }, "Send a test"),
        webhook &&
          h(
            "button.button.quiet",
            { type: "button", onclick: thenDraw(() => request("DELETE", PATH)) },
            "Stop telling me",
          ),
      ),
    ),
  );
}
