// What stands round a board, in play and in a replay: the seats with their clocks, and the narrated log.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatColour, seatTag, spoken } from "../kit/pieces.js";
import { clockTime } from "../kit/words.js";
import { serverNow } from "../shell/api.js";
import { goesBack } from "./rewinds.js";
import { MOST_STRIKES, strikesOf } from "./rulings.js";

const HURRY_SECONDS = 15;
const LOG_EVENTS = 60;

/** The time to the deadline, which includes the bank; or the bank alone, for a seat that is not awaited. */
export function clockOf(match, seat) {
  const deadline = match.waiting_for.find((each) => each.seat === seat)?.deadline;
  const bank = match.seats[seat].bot ? 0 : (match.banks?.[seat] ?? 0);
  if (!deadline) return match.status === "running" && bank > 0 && h("span.clock.idle", spoken("Bank"), clockTime(bank));
  const left = (Date.parse(deadline) - serverNow()) / 1000;
  return h("span.clock", { role: "timer", class: { hurry: left < HURRY_SECONDS } }, icon("clock"), clockTime(left));
}

export function seatStrip(table, { clocks, events = [] }) {
  const { match } = table;
  const chip = (seat) => {
    const { player, bot, resigned } = match.seats[seat.seat];
    const strikes = !bot && strikesOf(events, seat.seat);
    return h(
      "li.seat",
      { class: { waiting: seat.waiting }, style: { "--seat": seatColour(seat.seat) } },
      linkedSeatTag(table, seat),
      resigned ? h("span.hint", "resigned") : player && bot && h("span.hint", "bot stands in"),
      strikes > 0 && h("span.hint", `strike ${strikes} of ${MOST_STRIKES}`),
      match.winners?.includes(seat.seat) && [icon("crown"), spoken("Winner")],
      seat.waiting && h("span.to-move", icon("hourglass"), spoken("To move")),
      clocks && clockOf(match, seat.seat),
    );
  };
  return h("ul.seats", { "aria-label": "Seats" }, table.seats.map(chip));
}

export const narration = (event) => event.effects.map((effect) => effect.text).filter(Boolean);

const PLAY = ["action_taken", "timed_out", "phase_resolved"];

/** The `seq` of each of these events whose play has been taken back or rewound. A rewind may bring play back. */
export function undoneIn(events) {
  const undone = new Set();
  let standsUntil = Infinity;
  for (const event of [...events].reverse()) {
    if (event.seq <= standsUntil && goesBack(event)) standsUntil = event.data.to;
    else if (event.seq > standsUntil && PLAY.includes(event.type)) undone.add(event.seq);
  }
  return undone;
}

/** A seat's tag, which leads to its player's page if there is one. */
export function linkedSeatTag({ match }, seat) {
  const { player } = match.seats[seat.seat];
  return player?.name ? h("a.seat-link", { href: `/players/${player.id}` }, seatTag(seat)) : seatTag(seat);
}

/** Newest first. Events from `freshFrom` on are marked as new. `visit` makes each one a way to its position. */
export function storyLog(table, events, freshFrom, visit) {
  const told = events.filter((event) => narration(event).length);
  const shown = table.local.wholeLog ? told : told.slice(-LOG_EVENTS);
  const undone = undoneIn(events);
  const entry = (event) => {
    const style = { "--seat": event.seat === null ? null : seatColour(event.seat) };
    const lines = narration(event).map((line) => h(undone.has(event.seq) ? "del" : "span", line));
    if (event.timeout) lines.splice(1, 0, h("small.timeout", event.timeout.text));
    const body = visit ? h("button", { tabindex: -1, onclick: () => visit(event.seq) }, lines) : lines;
    return h("li", { key: event.seq, style, class: { new: event.seq >= freshFrom } }, body);
  };
  const showAll = () => {
    table.local.wholeLog = true;
    table.redraw();
  };
  return h(
    "section.story",
    h("h2.zone-title", "What happened"),
    h(
      "div.story-lines",
      { tabindex: 0, role: "group", "aria-label": "The log, newest first" },
      h("ol", shown.map(entry).reverse()),
      shown.length < told.length && h("button.button.quiet", { onclick: showAll }, "Show earlier moves"),
    ),
  );
}
