// The account page's download of all that the service holds on the player.

import { Client } from "../eonlog/client.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { refuse } from "../shell/api.js";
import { attempt, download } from "../shell/frame.js";
import { player } from "../shell/identity.js";

async function save() {
  const all = await new Client(location.origin, { token: player().token, retryFor: 0 }).exportMe().catch(refuse);
  download(`${all.account.id}.json`, new Blob([JSON.stringify(all, null, 2)], { type: "application/json" }));
}

export const ownData = () =>
  zone(
    "My data",
    { key: "data" },
    h("p.muted", "One file with what this service holds on you: your account, matches, talk, ratings and more."),
    h("div.buttons", h("button.button", { onclick: attempt(save) }, icon("download"), "Download my data")),
  );
