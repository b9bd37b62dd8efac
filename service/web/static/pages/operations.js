// For operators and auditors: the service's health, a search of all matches, the ledger and the operators' log.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { stat, zone } from "../kit/pieces.js";
import { ago, moment, plural, titled } from "../kit/words.js";
import { request, send } from "../shell/api.js";
import { attempt, download, page, setTitle } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { matchRow } from "../shell/match-list.js";
import { drawDoor, grid, staffHead } from "../shell/staff.js";
import { loadGames } from "../table/boards.js";

const REFRESH_MILLISECONDS = 5000;
const FOUND_A_PAGE = 12;

const state = { games: [], status: null, statusFault: null, query: {}, found: null, log: null, checkpoint: "" };
const ask = (path, query) => request("GET", path, { token: staff().token, query });
const auditLink = (match) => h("a", { href: `/matches/${match}/audit` }, match);

export async function open() {
  setTitle("Operations");
  if (!staff()) return drawDoor();
  const checkpoint = send("GET", "/v1/ledger/checkpoint", { token: null }).then((response) => response.text());
  [state.games, state.checkpoint] = await Promise.all([loadGames(), checkpoint, readStatus(), search(), readLog()]);
  draw();
  return setInterval(() => document.hidden || readStatus().then(draw), REFRESH_MILLISECONDS);
}

async function readStatus() {
  try {
    Object.assign(state, { status: await ask("/v1/status"), statusFault: null });
  } catch (problem) {
    if (!state.status) throw problem;
    state.statusFault = problem.message;
  }
}

const extended = (earlier, { items, next }) => ({ items: [...earlier, ...items], next });

async function search(cursor) {
  state.found = extended(
    cursor ? state.found.items : [],
    await ask("/v1/matches", { ...state.query, limit: FOUND_A_PAGE, cursor }),
  );
}

async function readLog(cursor) {
  state.log = extended(cursor ? state.log.items : [], await ask("/v1/operators-log", { cursor }));
}

function draw() {
  render(
    page,
    h("div.sheet", staffHead(), health(), h("div.columns", workers(), ledger()), stuck(), matches(), operatorsLog()),
  );
}

function health() {
  const { status, statusFault } = state;
  const backlog = Object.entries(status.backlog).map(([lane, count]) => stat(`${titled(lane)} backlog`, count));
  const faults = [
    statusFault && `These figures are from ${moment(status.at)}. ${statusFault}`,
    ...Object.entries(status.broken_games).map(([game, cause]) => `${game} cannot be loaded: ${cause}`),
  ];
  return [
    faults.filter(Boolean).map((fault) => h("p.offline", icon("warning"), fault)),
    h(
      "div.gauges",
      stat("Matches", status.matches),
      stat("Workers alive", status.workers.length, { class: { alarm: !status.workers.length } }),
      backlog,
      stat("Stuck matches", status.stuck.length, { class: { alarm: status.stuck.length } }),
    ),
  ];
}

function workers() {
  const rows = state.status.workers.map(({ lane, name, seen_at: seenAt }) => [
    titled(lane),
    h("code", name),
    ago(seenAt),
  ]);
  return zone(
    "Workers",
    rows.length
      ? grid(["Lane", "Name", "Seen"], rows)
      : h("p.empty", "No worker is alive, so no clock runs and no bot moves."),
  );
}

function stuck() {
  const row = (each) => [
    auditLink(each.match),
    titled(each.lane),
    each.error,
    each.failures,
    moment(each.since),
    moment(each.retry_at),
  ];
  const rows = state.status.stuck.map(row);
  return (
    rows.length > 0 &&
    zone("Stuck matches", { key: "stuck" }, grid(["Match", "Lane", "Error", "Failures", "Since", "Next try"], rows))
  );
}

function ledger() {
  const [origin, size, root] = state.checkpoint.split("\n");
  const save = () => download("checkpoint.txt", new Blob([state.checkpoint], { type: "text/plain" }));
  return zone(
    "The ledger's signed head",
    h(
      "dl.facts",
      h("dt", "Holds"),
      h("dd", plural(Number(size), "finished match", "finished matches")),
      h("dt", "Origin"),
      h("dd", h("code", origin)),
      h("dt", "Root"),
      h("dd", h("code", root)),
    ),
    h("div.buttons", h("button.button.small", { onclick: save }, icon("download"), "Save the checkpoint")),
  );
}

function matches() {
  const onsubmit = attempt(async ({ target }) => {
    const { id, since, until, ...rest } = Object.fromEntries(new FormData(target));
    if (id.trim().startsWith("m_")) return location.assign(`/matches/${encodeURIComponent(id.trim())}/audit`);
    const midnight = (day) => day && new Date(`${day}T00:00`).toISOString();
    state.query = { ...rest, player: id.trim(), since: midnight(since), until: midnight(until) };
    return search().then(draw);
  });
  const select = (words, name, choices) =>
    h(
      "label.labelled",
      h("span", words),
      h(
        "select",
        { name },
        [["", "Any"], ...choices].map(([value, label]) => h("option", { value }, label)),
      ),
    );
  const input = (words, props) => h("label.labelled", words, h("input", props));
  const row = (match) =>
    matchRow(
      match,
      state.games.find(({ id }) => id === match.game),
      { href: `/matches/${match.id}/audit`, detail: match.id },
    );
  const { items, next } = state.found;
  return zone(
    "Matches",
    { key: "matches" },
    h(
      "form.form-grid.search",
      { onsubmit },
      input("Match or player id", { name: "id", placeholder: "m_… or p_…" }),
      select(
        "Game",
        "game",
        state.games.map(({ id, title }) => [id, title]),
      ),
      select(
        "Status",
        "status",
        ["open", "running", "paused", "finished"].map((status) => [status, titled(status)]),
      ),
      input("Created from", { name: "since", type: "date" }),
      input("Created before", { name: "until", type: "date" }),
      h("button.button.primary", "Search"),
    ),
    items.length ? h("ul.match-rows", items.map(row)) : h("p.empty", "No match fits."),
    next && h("button.button.quiet.small", { onclick: attempt(() => search(next).then(draw)) }, "More matches"),
  );
}

function operatorsLog() {
  const detail = ([name, value]) =>
    h(
      "span.chip",
      `${titled(name)}: `,
      name === "match"
        ? auditLink(value)
        : h("code", typeof value === "object" ? JSON.stringify(value) : String(value)),
    );
  const row = ({ event, hash }) => [
    event.seq,
    moment(event.at),
    titled(event.type),
    h("div.row", Object.entries(event.data).map(detail)),
    h("code", { title: hash }, hash.slice(0, 12)),
  ];
  const { items, next } = state.log;
  return zone(
    "The operators' log, oldest first",
    { key: "log" },
    grid(["No.", "When", "What", "Details", "Hash"], items.map(row)),
    next && h("button.button.quiet.small", { onclick: attempt(() => readLog(next).then(draw)) }, "Later entries"),
  );
}
