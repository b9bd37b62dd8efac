// Stepping through a match's events, through any eyes that the server allows.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled } from "../kit/words.js";
import { request } from "../shell/api.js";
import { notify, page, setTitle } from "../shell/frame.js";
import { accessTo, linkTo, staff } from "../shell/identity.js";
import { drawDoor, drawDoorOfPrivateMatch } from "../shell/staff.js";
import { loadGame } from "../table/boards.js";
import { rewindNotes } from "../table/rewinds.js";
import { rulingList } from "../table/results.js";
import { scoreSheet } from "../table/score-sheet.js";
import { narration, seatStrip, storyLog } from "../table/surround.js";
import { Table } from "../table/table.js";
import { nameOfSeat } from "../table/telling.js";
import { ReplayAdvice } from "./replay-advice.js";
import { controls, steerByKeys } from "./replay-controls.js";
import { thisEvent } from "./replay-event.js";
import { Playback } from "./replay-playback.js";

export async function open(id) {
  const access = accessTo(id, { asStaff: true });
  const head = await request("GET", `/v1/matches/${id}`, access).catch((problem) =>
    problem.code === "not_found" && !problem.closed && !staff() ? null : Promise.reject(problem),
  );
  if (!head) return drawDoorOfPrivateMatch();

  const asked = new URLSearchParams(location.search);
  const playback = new Playback(head, access, () => draw(playback, table, game, advice));
  const view = playback.views.find(({ eyes }) => eyes === asked.get("as"));
  if (view && !view.isOpen) return drawDoorOfSecrets(head, view.eyes, asked);
  if (!view && asked.has("as")) notify("The link names a seat that this match does not have.", "bad");

  const [first, table, game] = await Promise.all([
    playback.prepare(Number.parseInt(asked.get("at"), 10), view?.eyes),
    Table.open(head, playback.changed, access),
    loadGame(head.game),
  ]);
  const advice = new ReplayAdvice(playback, game);
  setTitle("Replay", game.title);
  await playback.start(table, first);
  return steerByKeys(playback);
}

function drawDoorOfSecrets(head, eyes, asked) {
  const whose = eyes === "all" ? "every seat's" : [h("bdi", nameOfSeat(head.seats[eyes], head)), "'s"];
  const inPublic = new URLSearchParams({ ...Object.fromEntries(asked), as: "public" });
  drawDoor({
    title: "This link shows secrets",
    why: ["It shows ", whose, " secrets in a match that has not finished. An operator may look, and that is logged."],
    forOperators: true,
    otherwise: h("a.button", { href: `?${inPublic}` }, icon("eye"), "See it as a spectator"),
  });
}

function draw(playback, table, game, advice) {
  const { match } = table;
  const { events, eyes, playing } = playback;
  const link = (path, name, words) =>
    h("a.button.quiet.small", { href: linkTo(playback.head, path) }, icon(name), h("span", words));
  const head = h(
    "div.match-head",
    h("h1", game.title),
    h("span.chip.gold", "Replay"),
    match.phase && h("span.chip", titled(match.phase)),
    h("div.match-tools", link("", "cards", "The match"), link("/audit", "proof", "Audit")),
  );
  const felt = h(
    "div.felt",
    match.outcome ? scoreSheet(table) : [rulingList(playback.head), seatStrip(table, { clocks: false })],
    rewindNotes(playback.head),
    match.view ? table.drawBoard() : h("p.zone.empty", "Nothing has been dealt yet."),
  );
  const side = h(
    "div.side",
    controls(playback, table, game, advice),
    thisEvent(playback, table),
    storyLog(table, events, match.seq, (seq) => playback.visit(seq)),
  );
  const news = h("p.spoken", { role: "status" }, playing ? "" : narration(events.at(-1)).join(" "));
  render(page, h("div.match.replay", { "data-seq": match.seq, "data-eyes": eyes }, head, felt, side, news));
}
