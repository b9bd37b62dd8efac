// What the pages of operators and auditors share.

import { h, render } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { titled } from "../kit/words.js";
import { Problem, request } from "./api.js";
import { page, tokenForm } from "./frame.js";
import { staff } from "./identity.js";
import { keptInTab } from "./storage.js";

const PAGES = { "/operations": "Operations", "/moderation": "Moderation" };

export function drawDoor(open) {
  const enter = async (token) => {
    const { role, id } = await request("GET", "/v1/me", { token });
    if (role === "player")
      throw new Problem(403, { detail: "That is a player's key. This page needs an operator's or auditor's token." });
    keptInTab.set("staff", { token, role, id });
    await open();
  };
  const about = h(
    "p.muted",
    "Make a token on the server with ",
    h("code", "eonlog token create --role operator"),
    " or ",
    h("code", "--role auditor"),
    ". It is kept until this tab is closed.",
  );
  render(
    page,
    h(
      "div.sheet.narrow",
      h("h1", PAGES[location.pathname]),
      zone("For operators and auditors", about, tokenForm("Token", "Open", enter)),
    ),
  );
}

export function staffHead() {
  const signOut = () => {
    keptInTab.set("staff", null);
    location.reload();
  };
  const others = Object.entries(PAGES).filter(([path]) => path !== location.pathname);
  return h(
    "div.sheet-head",
    h("h1", PAGES[location.pathname]),
    h("span.chip.gold", titled(staff().role)),
    h(
      "div.buttons",
      others.map(([href, words]) => h("a.button.small", { href }, words)),
      h("button.button.small", { onclick: signOut }, "Forget the token"),
    ),
  );
}

export function grid(headings, rows) {
  const cell = (content, index) => h("td", { "data-part": headings[index] }, content);
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((words) => h("th", words)),
    ),
  );
  return h(
    "table.ledger.folding",
    head,
    h(
      "tbody",
      rows.map((row) => h("tr", row.map(cell))),
    ),
  );
}
