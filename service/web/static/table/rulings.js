// What the referee has done, or is about to do, that a player should not have to find in the log.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";

export const MOST_STRIKES = 3;

const isByPlayer = ({ type, data }) => type === "player_returned" || (type === "action_taken" && data?.by !== "bot");

/** The turns in a row in which this seat's time has run out. It holds for a seat that its player still has. */
export function strikesOf(events, seat) {
  return events.findLast((event) => event.seat === seat && (event.timeout || isByPlayer(event)))?.timeout?.strikes ?? 0;
}

export function strikeWarning(match, events) {
  const seat = match.seats[match.you];
  const strikes = match.status === "running" && seat && !seat.bot && strikesOf(events, match.you);
  if (!strikes) return null;
  const hasCompany = match.seats.some((each) => each !== seat && each.player && !each.bot);
  const when = strikes === MOST_STRIKES - 1 ? "At the next" : "At the last";
  const then = hasCompany ? "a bot takes your seat" : "the match is abandoned";
  const words = `Your time ran out: strike ${strikes} of ${MOST_STRIKES}. ${when}, ${then}. A move clears them.`;
  return h("p.caution.harms.strikes", { role: "alert" }, icon("warning"), h("span", words));
}

/** Why a match is paused, or has ended with no result. Nothing if the log gives no reason. */
export function reasonFor(match, events) {
  const given = (event, reason = event?.data?.reason) => reason && ["The reason given: ", h("bdi", reason)];
  if (match.held) return "No clock runs, and nobody gets a strike. Play goes on from here once an operator resumes it.";
  if (match.paused_by === "operator") return given(events.findLast(({ type }) => type === "match_paused"));
  const cause = events.at(-1)?.type === "match_ended" && events.at(-2);
  if (!cause) return null;
  if (match.outcome?.reason === "abandoned") {
    return cause.timeout && `Time ran out in ${MOST_STRIKES} turns in a row, and no other player was left.`;
  }
  if (match.outcome?.reason !== "cancelled") return null;
  return cause.type === "match_cancelled" ? given(cause, match.cancel_reason) : cause.effects.at(-1)?.text;
}
