// For operators: reports, players, their matches, and invitations. An auditor may look at the players.

import { h, render } from "../kit/dom.js";
import { spoken, zone } from "../kit/pieces.js";
import { ago, moment, nameOf, plural } from "../kit/words.js";
import { Problem } from "../shell/api.js";
import { attempt, notify, page, setTitle, showOnce } from "../shell/frame.js";
import { nameInput, staff } from "../shell/identity.js";
import { ask, asked, findPlayers, gistOf, kindOf, MOST_ROWS } from "../shell/lookup.js";
import { matchRow } from "../shell/match-list.js";
import { outdated, Poll } from "../shell/poll.js";
import { correctResult, voidResult } from "../shell/ruling.js";
import { callAsStaff as call, drawDoor, grid, isOperator, withReason, staffHead } from "../shell/staff.js";
import { stageChip, titleOf } from "../shell/tournaments.js";
import { loadGames } from "../table/boards.js";

const REFRESH_MILLISECONDS = 10_000;
const ROWS = 12;

/** `chosen` is the account that is being looked at. Each list has its `path`, its `query`, and what was last read. */
const state = { games: [], linked: null, found: [], foundShown: ROWS, chosen: null };
const lists = {
  reports: { path: "/v1/reports", query: { status: "open" }, forOperators: true },
  invitations: { path: "/v1/invitations", query: {}, forOperators: true },
  created: { path: "/v1/matches" },
  played: { path: "/v1/matches" },
  tournaments: { path: "/v1/tournaments" },
};
const poll = new Poll(() => Promise.all(Object.values(lists).map(read)), draw, REFRESH_MILLISECONDS);

export async function open() {
  if (!staff()) return drawDoor();
  setTitle("Moderation");
  state.games = await loadGames();
  addEventListener("popstate", () => attempt(refresh)());
  await refresh();
  return document.getElementById("chosen")?.focus();
}

async function read(list) {
  if (!list.query || (list.forOperators && !isOperator())) return;
  Object.assign(list, await call("GET", list.path, { query: { ...list.query, limit: list.rows ?? ROWS } }));
}

const search = (list, query) => read(Object.assign(list, { query, rows: ROWS }));

/** A link or an id may name a match or a tournament. It is then `linked`, and its players and creator are `found`. */
async function lookUp(gist) {
  const kind = { match: "matches", tournament: "tournaments" }[kindOf(gist)];
  // With nothing to look for, there is no exact name to put first. One more than is shown tells that there are more.
  if (!gist) return { linked: null, found: await findPlayers(gist, Math.min(MOST_ROWS, state.foundShown + 1)) };
  if (!kind) return { linked: null, found: await findPlayers(gist) };
  const linked = await call("GET", `/v1/${kind}/${gist}`).catch((problem) => {
    if (!(problem instanceof Problem) || problem.code === "unauthenticated") throw problem;
    const href = `/${kind}/${gist}${kind === "matches" ? "/audit" : ""}`;
    return problem.code === "not_found" && !problem.closed ? {} : { unread: problem.message, href };
  });
  const ids = new Set([...(linked.seats ?? []).map(({ player }) => player?.id), linked.creator].filter(Boolean));
  return { linked: { ...linked, kind }, found: (await Promise.all([...ids].map((id) => findPlayers(id)))).flat() };
}

/** Reads all that the address asks for: the search `q`, and the account `player`. */
async function refresh() {
  const { q, player } = asked();
  const [{ linked, found }, accounts] = await Promise.all([lookUp(q), player ? findPlayers(player) : []]);
  const chosen = accounts.find(({ id }) => id === player);
  if (player && !chosen) notify("There is no such account. It may have been erased.", "bad");
  if (chosen?.id !== state.chosen?.id) {
    await search(lists.created, chosen && { creator: player, status: "open" });
    await search(lists.played, chosen && { player });
    await search(lists.tournaments, chosen && { player });
  }
  Object.assign(state, { linked, found, chosen });
  await poll.refresh();
}

async function choose(player) {
  ask({ player });
  await refresh();
  document.getElementById("chosen")?.focus();
}

async function moderate(title, about, verb, send, fields) {
  const reply = await withReason(title, about, verb, send, { fields });
  if (reply) await refresh();
  return reply;
}

const button = (words, work, about) =>
  h("button.button.small", { key: words, onclick: attempt(work) }, words, about && spoken(` ${about}`));

function removeTitle(kind, { id, title }) {
  const work = () =>
    moderate("Remove the title", "It is gone for good. The reason is shown in its place.", "Remove it", (body) =>
      call("DELETE", `/v1/${kind}/${id}/title`, { body }),
    );
  return isOperator() && title && button("Remove the title", work, `of ${id}`);
}

function more(list) {
  const work = () => read(Object.assign(list, { rows: Math.min(MOST_ROWS, list.items.length + 3 * ROWS) })).then(draw);
  return list.next && h("button.button.quiet.small", { onclick: attempt(work) }, "Show more");
}

function draw() {
  if (!poll.value) return render(page, h("div.sheet", staffHead(), outdated(poll)));
  const sections = [
    isOperator() && reports(),
    state.chosen && account(state.chosen),
    players(),
    isOperator() && invitations(),
  ];
  return render(page, h("div.sheet.moderation", staffHead(), outdated(poll), sections));
}

function reports() {
  const list = lists.reports;
  const who = (person) => h("bdi", nameOf(person) ?? "an erased player");
  const close = (report) =>
    moderate("Close the report", "It moves to the closed ones.", "Close it", (body) =>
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
      h("h3.hint", "What the reporter wrote"),
      h("blockquote.own-words", { dir: "auto" }, report.text),
      evidence(report),
      report.status === "closed" && closing(report),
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

/** A report that release 1.1 closed has these in the operators' log alone. */
function closing({ id, closed_at: at, closed_by: by, closed_reason: reason }) {
  if (!by) return h("p", h("a", { href: `/operations?text=${id}#log` }, "Who closed it, and why"));
  const who = [h("bdi", by.name ?? "a revoked token"), " (", h("code", by.id), ")"];
  return h("p.own-words", h("b", "Closed by ", who), `, ${moment(at)}: `, h("bdi", reason));
}

/** The server's copy of the talk. Messages are numbered, so a gap shows where some are left out. */
function evidence({ talk, player }) {
  if (!talk) return h("p.hint", "The server has no copy of any talk for this report.");
  if (!talk.length) return h("p.hint", "The server had no message of this player's in that match.");
  const line = (said, index) => [
    said.seq > (talk[index - 1]?.seq ?? 0) + 1 && h("li.hint", "(Messages are left out here.)"),
    h(
      "li.own-words",
      { class: { reported: said.player.id === player.id } },
      h("time.hint", moment(said.at)),
      " ",
      h("b", h("bdi", nameOf(said.player) ?? `Erased player ${said.seat}`), ": "),
      h("bdi", said.text),
    ),
  ];
  const title = "What was said, as the server copied it";
  return [h("h3.hint", title), h("ol.evidence", { tabindex: 0, "aria-label": title }, talk.map(line))];
}

function players() {
  const { linked, found, foundShown } = state;
  const onsubmit = attempt(({ target }) => {
    ask({ q: gistOf(target.elements.q.value) });
    state.foundShown = ROWS;
    return refresh();
  });
  const showMore = attempt(() => {
    state.foundShown += 3 * ROWS;
    return refresh();
  });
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
      h("label.labelled", "Part of a name, a link, or an id", h("input", { name: "q", value: asked().q })),
      h("button.button.primary", "Find"),
    ),
    linked?.title &&
      h("div.row", h("p.own-words", "Its title: ", h("bdi", linked.title)), removeTitle(linked.kind, linked)),
    linked?.unread && h("p.own-words.unread", h("bdi", linked.unread), " ", h("a", { href: linked.href }, "Look into it")),
    found.length
      ? grid(["Name", "Id", "Signed up", "Account"], found.slice(0, foundShown).map(row))
      : !linked?.unread && h("p.empty", "No player fits."),
    foundShown < found.length && h("button.button.quiet.small", { onclick: showMore }, "Show more"),
  );
}

function account({ id, name, suspended, suspension, created_at: createdAt }) {
  const path = `/v1/players/${id}`;
  const patch = (changes) => (body) => call("PATCH", path, { body: { ...body, ...changes } });
  const post = (to) => (body) => call("POST", to, { body });
  const rename = () =>
    moderate(
      "Rename the player",
      "The new name shows in all their matches.",
      "Rename",
      patch({}),
      h("label.labelled", "New name", nameInput({ required: true, placeholder: null })),
    );
  const suspend = () =>
    moderate(
      "Suspend the player",
      "They can then only read, leave, resign and erase their account. They see the reason, and their open tournaments close.",
      "Suspend",
      patch({ suspended: true }),
    );
  const reinstate = () =>
    moderate("Reinstate the player", "They can play again.", "Reinstate", patch({ suspended: false }));
  const erase = () =>
    moderate(
      "Erase the player",
      "Their account, name, titles and talk are deleted, and they resign their matches. They see the reason. This cannot be undone.",
      "Erase",
      (body) => call("DELETE", path, { body }).then(() => (ask({ player: "" }), true)),
    );
  const tournament = (each) => [
    h("a.own-words", { href: `/tournaments/${each.id}` }, h("bdi", titleOf(each))),
    stageChip(each),
    removeTitle("tournaments", each),
  ];
  const giveToken = async () => {
    const given = await moderate(
      "Give a new key",
      "Their old key and recovery code stop working. Be sure that it is they who ask.",
      "Make the key",
      post(`${path}/token`),
    );
    if (given)
      await showOnce("The new key", "It is shown this once. The player pastes it on the page Sign in.", given.token);
  };
  const cancelOpen = async () => {
    const done = await moderate(
      "Cancel their open matches",
      "Those that they created, and that have not started. Each shows the reason.",
      "Cancel them",
      post(`${path}/cancel-open-matches`),
    );
    if (done) notify(`Cancelled: ${plural(done.cancelled.length, "match", "matches")}.`);
  };
  const rule = (words, ask, match, done) =>
    button(words, async () => (await ask(match)) && (notify(done), refresh()), `of ${match.id}`);
  const row = (match) => {
    const game = state.games.find((each) => each.id === match.game);
    const hasResult = match.outcome && match.outcome.reason !== "cancelled";
    return h(
      "li.stack.moderated",
      { key: match.id },
      h("ul", matchRow(match, game, { href: `/matches/${match.id}/audit`, detail: match.id })),
      isOperator() && hasResult && h("div.buttons",
        rule("Correct the result", correctResult, match, "The result is corrected."),
        !match.voided && rule("Void the result", voidResult, match, "The result is void."),
      ),
      removeTitle("matches", match),
    );
  };
  const matches = (title, list) =>
    list.items.length > 0 && [h("h3", title), h("ul.match-rows", list.items.map(row)), more(list)];
  return zone(
    "Account",
    { key: "account", id: "chosen", tabindex: -1 },
    h("div.row", h("h3.own-words", h("bdi", name)), suspended && h("span.chip.bad", "Suspended")),
    h("p.muted", h("code", id), `, signed up ${moment(createdAt)}`),
    suspension?.at && h("p.own-words", `Suspended ${moment(suspension.at)}: `, h("bdi", suspension.reason)),
    isOperator() &&
      h(
        "div.buttons",
        button("Rename", rename),
        suspended ? button("Reinstate", reinstate) : button("Suspend", suspend),
        button("Give a new key", giveToken),
        lists.created.items.length > 0 && button("Cancel their open matches", cancelOpen),
        button("Erase", erase),
      ),
    matches("Open matches that they created", lists.created),
    matches("Matches that they sit in", lists.played),
    lists.tournaments.items.length > 0 && [
      h("h3", "Tournaments that they created or entered"),
      grid(["Tournament", "Stage", "Title"], lists.tournaments.items.map(tournament)),
      more(lists.tournaments),
    ],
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
