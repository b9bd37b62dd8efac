// What the pages of operators and auditors share.

import { h, render } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { titled } from "../kit/words.js";
import { Problem, request } from "./api.js";
import { attempt, dialog, page, setTitle, tokenForm } from "./frame.js";
import { accessTo, staff } from "./identity.js";
import { keptInTab } from "./storage.js";

const PAGES = { "/operations": "Operations", "/moderation": "Moderation" };

export const isOperator = () => staff()?.role === "operator";
export const callAsStaff = (method, path, options) => request(method, path, { ...options, token: staff().token });
export const auditLink = (match) => h("a.match-id", { href: `/matches/${match}/audit` }, match);

/** Asks for a token, and then loads the same address again. `why` says what it is needed for. */
export function drawDoor({ title = PAGES[location.pathname], why, forOperators = false, otherwise } = {}) {
  const enter = async (token) => {
    const { role, id } = await request("GET", "/v1/me", { token });
    const refusal = {
      player: `That is a player's key. This needs an operator's ${forOperators ? "" : "or auditor's "}token.`,
      auditor: forOperators && "That is an auditor's token. This needs an operator's.",
    }[role];
    if (refusal) throw new Problem(403, { detail: refusal });
    if (!keptInTab.set("staff", { token, role, id })) {
      throw new Problem(0, { detail: "This browser does not let the page keep the token. Allow it to store data." });
    }
    location.reload();
  };
  const about = h(
    "p.muted",
    "Make a token on the server with ",
    h("code", "eonlog token create --role operator"),
    !forOperators && [" or ", h("code", "--role auditor")],
    ". It is kept until this tab is closed.",
  );
  setTitle(title);
  render(
    page,
    h(
      "div.sheet.narrow",
      h("h1", title),
      why && h("p", why),
      zone(forOperators ? "For operators" : "For operators and auditors", about, tokenForm("Token", "Open", enter)),
      otherwise && h("div.buttons", otherwise),
    ),
  );
}

/** The server does not tell a stranger whether a private match exists. */
export function drawDoorOfPrivateMatch() {
  const why = "It is private, or there is no such match. A player needs its whole invitation link, and staff a token.";
  drawDoor({ title: "This match is not open to you", why });
}

/** Staff may watch a private match. Wherever this browser's player may be, it is the player who goes. */
export function asPlayerOrStaff(id) {
  const read = async (access) => ({ access, match: await request("GET", `/v1/matches/${id}`, access) });
  return read(accessTo(id)).catch((problem) =>
    problem.code === "not_found" && staff() ? read(accessTo(id, { asStaff: true })) : Promise.reject(problem),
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

export function grid(headings, rows, propsOfRows = []) {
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
      rows.map((row, index) => h("tr", propsOfRows[index], row.map(cell))),
    ),
  );
}

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** Asks for the reason, and any other `fields`, and sends them. Gives the reply, or null. */
export function withReason(title, about, verb, send, { fields, isPublic = false, hint } = {}) {
  return dialog(title, ({ close }) => {
    const onsubmit = attempt(async ({ target }) => close(await send(Object.fromEntries(new FormData(target)))));
    const reason = h("input", { name: "reason", required: !isPublic, maxlength: 500 });
    return h(
      "form.stack",
      { onsubmit },
      h("p", about),
      fields,
      h("label.labelled", isPublic ? "Reason, which the players see" : "Reason", reason),
      h("p.hint", hint ?? "The reason is kept for good, in the operators' log."),
      h("button.button.primary", verb),
    );
  });
}
