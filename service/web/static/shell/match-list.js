// A match as a row of a list, in the lobby and for operators.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatTag, spoken } from "../kit/pieces.js";
import { ago, plural, titled } from "../kit/words.js";
import { nameOfSeat } from "../table/telling.js";
import { freeSeats, seatKeptForMe } from "../table/waiting-room.js";
import { request } from "./api.js";
import { clockWords } from "./new-match.js";
import { withNoShows } from "./no-shows.js";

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
  if (match.outcome) return result(match);
  const seat = match.seats[match.you];
  if (seat?.bot) return h("span.chip.bad", seat.resigned ? "You resigned" : "A bot stands in for you");
  return statusChip(match);
}

function result(match) {
  const { outcome, winners, rulings } = match;
  const seat = match.seats[match.you];
  if (match.voided) return h("span.chip", "Voided");
  if (match.noShow?.winners.length && !rulings.length) {
    if (match.noShow.winners.includes(match.you)) return h("span.chip.good", "You won by no-show");
    return seatKeptForMe(match) ? h("span.chip.bad", "You did not come") : h("span.chip", "Won by no-show");
  }
  if (["cancelled", "abandoned"].includes(outcome.reason) && !rulings.length)
    return h("span.chip", titled(outcome.reason));
  if (!seat) return statusChip(match);
  if (winners.includes(seat.seat)) return h("span.chip.good", winners.length > 1 ? "You shared the win" : "You won");
  if (seat.resigned && !rulings.length) return h("span.chip.bad", "You resigned");
  return winners.length ? h("span.chip.bad", "You lost") : h("span.chip", "A draw");
}

/** As a search, it gives finished matches alone, the last to end first. */
export const BY_END = { ended_since: new Date(0).toISOString() };

/** A player's matches, up to `limit` of each status, the finished ones last. `next` says whether there are more. */
export async function matchesOf(player, limit) {
  const search = (query) => request("GET", "/v1/matches", { query: { player, limit, ...query } });
  const pages = await Promise.all([{ status: "running" }, { status: "paused" }, { status: "open" }, BY_END].map(search));
  // One that changed its status between two searches is in both.
  const byId = new Map(pages.flatMap(({ items }) => items).map((match) => [match.id, match]));
  return { items: await withNoShows([...byId.values()]), next: pages.some(({ next }) => next) };
}

export function matchRow(
  match,
  game,
  { href = `/matches/${match.id}`, waitsForMe = false, detail = clockWords(match.clock) } = {},
) {
  const seat = (each) =>
    h(
      "span.row-seat",
      seatTag({ seat: each.seat, name: nameOfSeat(each, match) }),
      match.winners?.includes(each.seat) && [icon("crown"), spoken("won")],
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
          match.rulings.at(-1)?.kind === "result" && h("span.chip", "By a ruling"),
        ),
        match.title && h("bdi.match-title", match.title),
        h("span.row-seats", match.seats.filter(isTaken).map(seat)),
        h("span.hint", match.ended_at ? `Ended ${ago(match.ended_at)}` : ago(match.created_at), " · ", detail),
      ),
      icon("forward"),
    ),
  );
}
