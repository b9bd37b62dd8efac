// A match as a row of a list, in the lobby and for operators.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatTag, spoken } from "../kit/pieces.js";
import { ago, plural } from "../kit/words.js";
import { nameOfSeat } from "../table/table.js";
import { freeSeats, seatKeptForMe } from "../table/waiting-room.js";
import { clockWords } from "./new-match.js";

const STATUSES = { open: "Open", running: "In play", paused: "Paused", finished: "Finished" };
const isTaken = (seat) => seat.player || seat.bot;

export const statusChip = ({ status }) =>
  h("span.chip", { class: { good: status === "running", bad: status === "paused" } }, STATUSES[status]);

function standing(match, waitsForMe) {
  if (waitsForMe) return h("span.chip.gold", "Your move");
  if (match.status === "open") {
    if (match.you === null && seatKeptForMe(match)) return h("span.chip.gold", "Your seat waits");
    const free = freeSeats(match).length;
    return h("span.chip", free ? `${plural(free, "seat")} free` : "Seats reserved");
  }
  if (match.outcome?.winners.includes(match.you)) return h("span.chip.good", "You won");
  return match.outcome?.reason === "cancelled" ? h("span.chip", "Cancelled") : statusChip(match);
}

export function matchRow(
  match,
  game,
  { href = `/matches/${match.id}`, waitsForMe = false, detail = clockWords(match.clock) } = {},
) {
  const seat = (each) =>
    h(
      "span.row-seat",
      seatTag({ seat: each.seat, name: nameOfSeat(each) }),
      match.outcome?.winners.includes(each.seat) && [icon("crown"), spoken("won")],
    );
  return h(
    "li",
    { key: match.id },
    h(
      "a.match-row",
      { href, class: { urgent: waitsForMe } },
      h("img", { src: game?.cover ?? "/static/cover.svg", alt: "" }),
      h(
        "span.row-body",
        h(
          "span.row-title",
          h("b", game?.title ?? match.game),
          match.visibility === "private" && [icon("lock"), spoken("private")],
          standing(match, waitsForMe),
        ),
        match.title && h("bdi.match-title", match.title),
        h("span.row-seats", match.seats.filter(isTaken).map(seat)),
        h("span.hint", ago(match.created_at), " · ", detail),
      ),
      icon("forward"),
    ),
  );
}
