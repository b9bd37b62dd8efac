// One match under a lens: this browser's verdict and the server's, every event, the export, and an operator's controls.

import { checkList, headline, ownVerdict } from "../checker/report.js";
import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatTag, zone } from "../kit/pieces.js";
import { moment, nameOf, titled } from "../kit/words.js";
import { everyItem, Problem, request, send } from "../shell/api.js";
import { attempt, dialog, download, page, setTitle } from "../shell/frame.js";
import { accessTo, staff } from "../shell/identity.js";
import { statusChip } from "../shell/match-list.js";
import { clockWords } from "../shell/new-match.js";
import { checkMatch } from "../shell/own-check.js";
import { loadGame } from "../table/boards.js";
import { narration } from "../table/surround.js";
import { nameOfSeat } from "../table/table.js";

const EVENTS_A_PAGE = 50;

const state = { events: [], shown: EVENTS_A_PAGE, opened: new Set(), secrets: false };
const isOperator = () => staff()?.role === "operator";
const ask = (path, query) => request("GET", state.path + path, { ...state.access, query });

export async function open(id) {
  Object.assign(state, { id, path: `/v1/matches/${id}`, access: accessTo(id, { asStaff: true }) });
  setTitle("Audit", id);
  await load();
}

async function load() {
  try {
    state.match = await ask("");
  } catch (problem) {
    if (problem.code !== "corrupt_log") throw problem;
    return drawDamaged(problem);
  }
  const { outcome, game } = state.match;
  const query = { as: outcome || state.secrets ? "all" : null };
  [state.game, state.events] = await Promise.all([
    loadGame(game),
    everyItem(`${state.path}/events`, { ...state.access, query }),
  ]);
  draw();
  return outcome && Promise.all([audit().then(draw), checkHere()]);
}

async function checkHere() {
  state.own = await checkMatch(state.match, state.access, { inLedger: true });
  draw();
}

async function audit() {
  state.verdict = await ask("/audit").catch((problem) =>
    problem instanceof Problem ? problem : Promise.reject(problem),
  );
}

/** A damaged log cannot be shown, but the audit can still say where it breaks. */
async function drawDamaged(problem) {
  await audit();
  render(
    page,
    h(
      "div.sheet",
      h("h1", "Audit of ", h("code", state.id)),
      h("p.offline", icon("warning"), problem.message),
      serverZone(),
    ),
  );
}

function draw() {
  const { match, game } = state;
  const pending = zone("Verdict", h("p.empty", "A match is audited once it has finished, when its seed is revealed."));
  render(
    page,
    h(
      "div.sheet",
      h("div.sheet-head", h("h1", `Audit of ${game.title}`), statusChip(match), h("div.buttons", tools())),
      h("div.columns", match.outcome ? [ownZone(), h("div.stack", serverZone(), terms())] : [pending, terms()]),
      inspector(),
    ),
  );
}

function tools() {
  const { match } = state;
  const button = (name, words, work, danger) =>
    h("button.button.small", { key: words, class: { danger }, onclick: attempt(work) }, icon(name), words);
  const saveExport = async () =>
    download(`${match.id}.jsonl`, await (await send("GET", `${state.path}/export`, state.access)).blob());
  return [
    h("a.button.small", { href: `/matches/${match.id}/replay` }, icon("play"), "Replay"),
    (match.outcome || isOperator()) && button("download", "Export", saveExport),
    isOperator() && [
      match.status === "running" &&
        button("pause", "Pause", () => intervene("pause", "The match and its clocks stop until it is resumed.")),
      match.status === "paused" &&
        button("play", "Resume", () => intervene("resume", "The clocks go on from where they stopped.")),
      !match.outcome &&
        button(
          "cross",
          "Cancel",
          () => intervene("cancel", "The match ends with no winner. This cannot be undone."),
          true,
        ),
    ],
  ];
}

async function intervene(command, warning) {
  const title = `${titled(command)} the match`;
  const done = await dialog(title, ({ close }) => {
    const post = ({ target }) =>
      request("POST", `${state.path}/${command}`, { ...state.access, body: { reason: target.elements.reason.value } });
    const reason = h("label.labelled", "Reason, which the players see", h("input", { name: "reason", maxlength: 500 }));
    return h(
      "form.stack",
      { onsubmit: attempt((event) => post(event).then(close)) },
      h("p", warning),
      reason,
      h("button.button.primary", title),
    );
  });
  if (done) await load();
}

function ownZone() {
  const { own, match } = state;
  const called = (id) => nameOf(match.seats.find(({ player }) => player?.id === id)?.player) ?? id;
  const found = own?.checks ? ownVerdict(own, called) : h("p.empty", own?.cause ?? "Checking every event…");
  const limit = h(
    "p.aside",
    "A page is only as honest as the server that sent it. To be sure, check the export with a copy of ",
    h("a", { href: "/static/eonlog-checker.html", download: true }, "the checker"),
    " that you trust. It is one file, and needs no server.",
  );
  return zone("Checked in this browser", { class: "own-checks" }, found, limit);
}

/** Of what the browser has passed for itself, the server's opinion adds nothing. */
function serverZone() {
  const { verdict, own } = state;
  const framed = (...content) => zone("The server's word", { class: "server-checks" }, content);
  if (!verdict || verdict instanceof Problem) return framed(h("p.empty", verdict?.message ?? "Checking every event…"));
  const isNews = ({ name, ok }) => !ok || !own?.checks?.some((each) => each.name === name && each.ok);
  return framed(
    headline(verdict.ok, verdict.ok ? "The server finds no fault" : "This log fails its audit"),
    checkList(verdict.checks.filter(isNews)),
    h(
      "p.aside",
      "A browser does not know the rules. To check them for yourself, export the log and run ",
      h("code", "eonlog verify"),
      ".",
    ),
  );
}

const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

function terms() {
  const { match, own } = state;
  const saveProof = () => download(`${match.id}.tlog-proof`, new Blob([own.proof]));
  const inLedger = own?.proof
    ? h("button.button.small", { onclick: saveProof }, "Save the proof")
    : own && h("button.button.small", { onclick: attempt(checkHere) }, "Find it in the ledger");
  const seat = (each) =>
    h("div.row", seatTag({ seat: each.seat, name: nameOfSeat(each) }), each.player && h("code.muted", each.player.id));
  return zone(
    "The match",
    facts([
      ["Id", h("code", match.id)],
      ["Created", moment(match.created_at)],
      ["Seats", match.seats.map(seat)],
      ["Terms", `${titled(match.visibility)}, rules version ${match.rules}. ${clockWords(match.clock)}.`],
      [
        "Fork of",
        match.parent && [
          h("a", { href: `/matches/${match.parent.match}/audit` }, match.parent.match),
          ` at event ${match.parent.seq}`,
        ],
      ],
      ["Pack", [match.pack, " ", h("code.muted", match.pack_hash)]],
      ["Commitment", h("code", match.commitment)],
      ["Last hash", h("code", state.events.at(-1).hash)],
      ["Ledger", match.outcome && !match.imported && inLedger],
    ]),
  );
}

function inspector() {
  const { events, shown, match } = state;
  const change = (changes, work) => attempt(() => work(Object.assign(state, changes)));
  const secrets = h(
    "button.button.small",
    { onclick: change({ secrets: true }, load) },
    icon("eye"),
    "Show secrets (this is logged)",
  );
  return zone(
    `Events (${events.length})`,
    isOperator() && !match.outcome && !state.secrets && h("div.buttons", secrets),
    h("ol.events", events.slice(0, shown).map(eventRow)),
    shown < events.length &&
      h(
        "button.button.quiet.small",
        { onclick: change({ shown: Infinity }, draw) },
        `Show all ${events.length} events`,
      ),
  );
}

function eventRow(event) {
  const { seq, type, hash, seat } = event;
  const ontoggle = ({ target }) => {
    if (target.open) state.opened.add(seq);
    draw();
  };
  const summary = h(
    "summary",
    h("b", seq),
    h("span", titled(type)),
    h("span.muted.told", narration(event).join(" ")),
    h("code", hash.slice(0, 12)),
  );
  const json = (value) => value && h("pre", JSON.stringify(value, null, 2));
  const body = () =>
    facts([
      ["At", h("a", { href: `/matches/${state.id}/replay?at=${seq}` }, event.at)],
      ["Seat", seat !== null && `${seat}, ${nameOfSeat(state.match.seats[seat])}`],
      ["Hash", h("code", hash)],
      ["Hash before", seq > 1 && h("code", state.events[seq - 2].hash)],
      ["Key", h("code", event.key)],
      ["Signature", h("code", event.sig)],
      ["Data", json(event.data)],
      ["Effects", event.effects.length > 0 && json(event.effects)],
    ]);
  return h("li", { key: seq }, h("details", { ontoggle }, summary, state.opened.has(seq) && body()));
}
