// The account page's download of all that the service holds on the player.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { request } from "../shell/api.js";
import { attempt, download } from "../shell/frame.js";

async function save() {
  const all = await request("GET", "/v1/me/export");
  while (all.next) {
    const more = await request("GET", "/v1/me/export", { query: { cursor: all.next } });
    for (const [name, rows] of Object.entries(more)) if (Array.isArray(rows)) all[name].push(...rows);
    all.next = more.next;
  }
  download(`${all.account.id}.json`, new Blob([JSON.stringify(all, null, 2)], { type: "application/json" }));
}

export const ownData = () =>
  zone(
    "My data",
    { key: "data" },
    h("p.muted", "One file with what this service holds on you: your account, matches, talk, ratings and more."),
    h("div.buttons", h("button.button", { onclick: attempt(save) }, icon("download"), "Download my data")),
  );
