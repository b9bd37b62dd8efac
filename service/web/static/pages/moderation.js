// For operators: reports, players, their matches, and invitations. An auditor may look at the players.

import { h, render } from "../kit/dom.js";
import { spoken, zone } from "../kit/pieces.js";
import { ago, moment, nameOf, plural } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, dialog, notify, page, setTitle, showOnce } from "../shell/frame.js";
import { nameInput, staff } from "../shell/identity.js";
import { matchRow } from "../shell/match-list.js";
import { drawDoor, grid, staffHead } from "../shell/staff.js";
import { loadGames } from "../table/boards.js";

const REFRESH_MILLISECONDS = 10_000;
const ROWS = 12;
const MOST_ROWS = 1000;

/** `chosen` is the account that is being looked at. Each list has its `path`, its `query`, and what was last read. */
const state = { games: [], chosen: null };
const lists = {
  reports: { path: "/v1/reports", query: { status: "open" }, forOperators: true },
  players: { path: "/v1/players", query: {} },
  invitations: { path: "/v1/invitations", query: {}, forOperators: true },
  created: { path: "/v1/matches" },
  played: { path: "/v1/matches" },
};

const isOperator = () => staff().role === "operator";
const call = (method, path, options) => request(method, path, { ...options, token: staff().token });

export async function open() {
  setTitle("Moderation");
  if (!staff()) return drawDoor();
  state.games = await loadGames();
  await refresh();
  const update = () => read(lists.reports).then(draw, (problem) => problem.passing || location.reload());
  return setInterval(() => document.hidden || update(), REFRESH_MILLISECONDS);
}

async function read(list) {
  if (!list.query || (list.forOperators && !isOperator())) return;
  Object.assign(list, await call("GET", list.path, { query: { ...list.query, limit: list.rows ?? ROWS } }));
}

const refresh = () => Promise.all(Object.values(lists).map(read)).then(draw);
const search = (list, query) => read(Object.assign(list, { query, rows: ROWS }));

async function choose(id) {
  const [{ items }] = await Promise.all([
    call("GET", "/v1/players", { query: { name: id, limit: MOST_ROWS } }),
    search(lists.created, { creator: id, status: "open" }),
    search(lists.played, { player: id }),
  ]);
  state.chosen = items.find((each) => each.id === id);
  draw();
  if (state.chosen) document.getElementById("chosen").focus();
  else notify("That account has been erased.", "bad");
}

/** Asks for the reason, and any other `fields`, and sends them. Gives the reply, or null. */
async function justified(title, about, verb, send, fields) {
  const reply = await dialog(title, ({ close }) => {
    const onsubmit = attempt(async ({ target }) => close(await send(Object.fromEntries(new FormData(target)))));
    const reason = h("input", { name: "reason", required: true, maxlength: 500 });
    return h(
      "form.stack",
      { onsubmit },
      h("p", about),
      fields,
      h("label.labelled", "Reason", reason),
      h("p.hint", "The reason is kept for good, in the operators' log."),
      h("button.button.primary", verb),
    );
  });
  if (reply) await refresh();
  return reply;
}

const button = (words, work, about) =>
  h("button.button.small", { key: words, onclick: attempt(work) }, words, about && spoken(` ${about}`));

function more(list) {
  const work = () => read(Object.assign(list, { rows: Math.min(MOST_ROWS, list.items.length + 3 * ROWS) })).then(draw);
  return list.next && h("button.button.quiet.small", { onclick: attempt(work) }, "Show more");
}

function draw() {
  const sections = [
    isOperator() && reports(),
    state.chosen && account(state.chosen),
    players(),
    isOperator() && invitations(),
  ];
  render(page, h("div.sheet.moderation", staffHead(), sections));
}

function reports() {
  const list = lists.reports;
  const who = (person) => h("bdi", nameOf(person) ?? "an erased player");
  const close = (report) =>
    justified("Close the report", "It moves to the closed ones.", "Close it", (body) =>
      call("POST", `/v1/reports/${report.id}/close`, { body }),
    );
  const row = (report) =>
    h(
      "li.report",
      { key: report.id },
      h(
        "p",
        h("b", "About ", who(report.player)),
        " ",
        h("span.hint", "from ", who(report.reporter), `, ${ago(report.created_at)}`),
      ),
      h("blockquote.own-words", { dir: "auto" }, report.text),
      h(
        "div.buttons",
        report.player.name && button("Look at the player", () => choose(report.player.id)),
        report.match && h("a.button.small", { href: `/matches/${report.match}/replay` }, "The match"),
        report.status === "open" && button("Close the report", () => close(report)),
      ),
    );
  const tab = ([status, words]) =>
    h(
      "button.option",
      { "aria-pressed": list.query.status === status, onclick: attempt(() => search(list, { status }).then(draw)) },
      words,
    );
  return zone(
    "Reports",
    { key: "reports" },
    h("div.row", Object.entries({ open: "Open", closed: "Closed" }).map(tab)),
    list.items.length ? h("ul", list.items.map(row)) : h("p.empty", `There is no ${list.query.status} report.`),
    more(list),
  );
}

function players() {
  const list = lists.players;
  const onsubmit = attempt(({ target }) => search(list, { name: target.elements.name.value }).then(draw));
  const row = (each) => [
    [h("bdi.own-words", each.name), " ", each.suspended && h("span.chip.bad", "Suspended")],
    h("code", each.id),
    ago(each.created_at),
    button("Look", () => choose(each.id), `at ${each.id}`),
  ];
  return zone(
    "Players",
    { key: "players" },
    h(
      "form.inline-form",
      { onsubmit },
      h("label.labelled", "Part of a name, or an id", h("input", { name: "name" })),
      h("button.button.primary", "Find"),
    ),
    list.items.length
      ? grid(["Name", "Id", "Signed up", "Account"], list.items.map(row))
      : h("p.empty", "No player fits."),
    more(list),
  );
}

function account({ id, name, suspended, created_at: createdAt }) {
  const path = `/v1/players/${id}`;
  const patch = (changes) => async (body) =>
    (state.chosen = await call("PATCH", path, { body: { ...body, ...changes } }));
  const post = (to) => (body) => call("POST", to, { body });
  const rename = () =>
    justified(
      "Rename the player",
      "The new name shows in all their matches.",
      "Rename",
      patch({}),
      h("label.labelled", "New name", nameInput({ required: true, placeholder: null })),
    );
  const suspend = () =>
    justified(
      "Suspend the player",
      "They can then only read, leave, resign and erase their account.",
      "Suspend",
      patch({ suspended: true }),
    );
  const reinstate = () =>
    justified("Reinstate the player", "They can play again.", "Reinstate", patch({ suspended: false }));
  const giveToken = async () => {
    const given = await justified(
      "Give a new key",
      "Their old key and recovery code stop working. Be sure that it is they who ask.",
      "Make the key",
      post(`${path}/token`),
    );
    if (given)
      await showOnce("The new key", "It is shown this once. The player pastes it on the page Sign in.", given.token);
  };
  const cancelOpen = async () => {
    const done = await justified(
      "Cancel their open matches",
      "Those that they created, and that have not started. Each shows the reason.",
      "Cancel them",
      post(`${path}/cancel-open-matches`),
    );
    if (done) notify(`Cancelled: ${plural(done.cancelled.length, "match", "matches")}.`);
  };
  const voidResult = async (match) => {
    if (
      await justified(
        "Void the result",
        "The match stops counting in the ratings. Its log stays.",
        "Void it",
        post(`/v1/matches/${match.id}/void`),
      )
    )
      notify("The result is void.");
  };
  const row = (match) => {
    const game = state.games.find((each) => each.id === match.game);
    const mayVoid = isOperator() && match.outcome && match.rated !== false && match.outcome.reason !== "cancelled";
    return h(
      "li.stack.moderated",
      { key: match.id },
      h("ul", matchRow(match, game, { href: `/matches/${match.id}/audit`, detail: match.id })),
      mayVoid && button("Void the result", () => voidResult(match), `of ${match.id}`),
    );
  };
  const matches = (title, list) =>
    list.items.length > 0 && [h("h3", title), h("ul.match-rows", list.items.map(row)), more(list)];
  return zone(
    "Account",
    { key: "account", id: "chosen", tabindex: -1 },
    h("div.row", h("h3.own-words", h("bdi", name)), suspended && h("span.chip.bad", "Suspended")),
    h("p.muted", h("code", id), `, signed up ${moment(createdAt)}`),
    isOperator() &&
      h(
        "div.buttons",
        button("Rename", rename),
        suspended ? button("Reinstate", reinstate) : button("Suspend", suspend),
        button("Give a new key", giveToken),
        lists.created.items.length > 0 && button("Cancel their open matches", cancelOpen),
      ),
    matches("Open matches that they created", lists.created),
    matches("Matches that they sit in", lists.played),
  );
}

function invitations() {
  const list = lists.invitations;
  const onsubmit = attempt(async ({ target }) => {
    const body = { uses: target.elements.uses.valueAsNumber, days: target.elements.days.valueAsNumber };
    const { code } = await call("POST", "/v1/invitations", { body });
    await refresh();
    await showOnce("Invitation link", "It is shown this once.", `${location.origin}/#invitation=${code}`);
  });
  const count = (words, name, value, max) =>
    h("label.labelled", words, h("input", { name, type: "number", required: true, min: 1, max, value }));
  const row = (each) => [
    h("code", each.id),
    each.uses_left,
    moment(each.expires_at),
    button("Revoke", () => call("DELETE", `/v1/invitations/${each.id}`).then(refresh), each.id),
  ];
  return zone(
    "Invitations",
    { key: "invitations" },
    h("p.muted", "Signing up takes one if the server runs with ", h("code", "--sign-up invite"), "."),
    h(
      "form.form-grid",
      { onsubmit },
      count("People", "uses", 1, 10_000),
      count("Days", "days", 14, 365),
      h("button.button", "Invite"),
    ),
    list.items.length > 0 && grid(["Id", "Uses left", "Expires", "Invitation"], list.items.map(row)),
    more(list),
  );
}
