// A tournament's table that closed because somebody did not come. Its match is cancelled, and names no winner:
// only the tournament says who has the point.

import { Problem, request } from "./api.js";

/** By match. Null where it was cancelled for some other cause. */
const known = new Map();
/** By tournament, so that a list with many of its tables reads it once. */
const reading = new Map();

export const mayBeNoShow = ({ tournament, outcome, seats }) =>
  Boolean(tournament) && outcome?.reason === "cancelled" && seats.some((seat) => !seat.player);

function read(id) {
  if (!reading.has(id)) reading.set(id, request("GET", `/v1/tournaments/${id}`).finally(() => reading.delete(id)));
  return reading.get(id);
}

async function lookUp({ id, tournament, seats }) {
  const { rounds, status } = await read(tournament);
  const tables = rounds.flatMap((round) => round.tables);
  const table = tables.find(({ match }) => match === id);
  if (tables.some(({ replaced }) => replaced?.some(({ match }) => match === id))) {
    known.set(id, { winners: [], isDealtAgain: true });
  } else if (table?.winners && table.absent.length && !table.ruling) {
    const winners = seats.filter(({ player }) => table.winners.includes(player?.id)).map(({ seat }) => seat);
    known.set(id, { winners });
  } else if (table?.winners || status === "finished") known.set(id, null);
}

/** Gives `{winners, isDealtAgain}` or null; or nothing, until the tournament has taken the result down. */
export async function noShowAt(match) {
  if (!mayBeNoShow(match)) return null;
  try {
    if (!known.has(match.id)) await lookUp(match);
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    if (!problem.passing) known.set(match.id, null);
  }
  return known.get(match.id);
}

export const withNoShows = (matches) =>
  Promise.all(matches.map(async (match) => ({ ...match, noShow: await noShowAt(match) })));

/** The match's own last words are that it has no winner. */
export function asWonByNoShow(event) {
  if (event.type !== "match_ended") return event;
  return { ...event, effects: [{ ...event.effects[0], text: "The point goes to whoever came." }] };
}
