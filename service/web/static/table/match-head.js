// What stands above the board: the game's name, the seats and the tools. On a phone, in play, most is behind a menu.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled, titleRemoval } from "../kit/words.js";
import { hold } from "../shell/click-guard.js";
import { attempt, confirmed } from "../shell/frame.js";
import { showGuide } from "../shell/guide.js";
import { showFairPlay } from "./fair-play.js";
import { looksChip } from "./looks.js";
import { confirmSwitch } from "./panel.js";
import { possibleProposals } from "./proposals.js";
import { seatStrip } from "./surround.js";

export const isInPlay = (match) => match.status !== "open" && !match.outcome;

export function matchHead(table, live, game, hintButton) {
  const { match } = table;
  const inPlay = isInPlay(match);
  const menu = { id: "match-menu", popover: inPlay, onclick: closeMenu, onbeforetoggle: () => hold() };
  const menuSwitch = { popovertarget: "match-menu", "aria-label": "Match menu" };
  return h(
    "div.match-head",
    h("h1", game.title),
    looksChip(match),
    h("div.match-menu", menu, facts(match), h("div.match-tools", tools(table, live, game))),
    hintButton,
    inPlay && h("button.button.quiet.menu-switch", menuSwitch, icon("more")),
    inPlay && seatStrip(table, { clocks: true, events: live.events }),
  );
}

function closeMenu({ currentTarget: menu, target }) {
  if (target.closest("button:not([role=switch])") && menu.matches(":popover-open")) menu.hidePopover();
}

function facts(match) {
  const { title, phase, tournament, parent } = match;
  return [
    title && h("bdi.match-title", title),
    match.title_removed && h("span.hint.own-words", titleRemoval(match)),
    phase && !match.outcome && h("span.chip", titled(phase)),
    tournament && h("a.chip", { href: `/tournaments/${tournament}` }, icon("crown"), "Tournament"),
    parent && h("a.chip", { href: `/matches/${parent.match}/replay?at=${parent.seq}` }, icon("fork"), "Played on"),
  ];
}

function tools(table, live, game) {
  const { match, coach } = table;
  const tool = (name, words, work) =>
    h("button.button.quiet.small", { key: name, onclick: attempt(work) }, icon(name), h("span", words));
  const mayResign = live.seat && !live.seat.resigned && isInPlay(match);
  return [
    live.canAct && confirmSwitch(table),
    coach.switch(),
    tool("book", "How to play", () => showGuide(game)),
    tool("proof", "Fair play", () => showFairPlay(match)),
    possibleProposals(live).map((proposal) => tool(...proposal)),
    mayResign && tool("flag", "Resign", () => resign(live)),
  ];
}

async function resign(live) {
  const warning = "You cannot win this match or return to it. If others play on, a bot takes your seat.";
  if (await confirmed("Resign?", warning, "Resign")) await live.command("resign");
}
