// All matches, searched by a name, a link or an id. The search is in the address, and its results stay fresh.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { plural, titled } from "../kit/words.js";
import { attempt } from "../shell/frame.js";
import { ask, asked, filterSelect, findPlayers, gistOf, kindOf, MOST_ROWS } from "../shell/lookup.js";
import { matchRow } from "../shell/match-list.js";
import { outdated, Poll } from "../shell/poll.js";
import { callAsStaff } from "../shell/staff.js";

const ROWS = 12;
const MOST_PLAYERS = 8;
const STATUSES = ["open", "running", "paused", "finished"].map((status) => [status, titled(status)]);

function midnight(day) {
  const time = new Date(`${day}T00:00`);
  return Number.isNaN(time.getTime()) ? null : time.toISOString();
}

export class MatchSearch {
  games = [];
  #found;
  /** Finding a name reads every account, so it is done once for each search. */
  #players = null;

  constructor(changed) {
    this.#found = new Poll(() => this.#read(), changed);
  }

  refresh() {
    this.#players = null;
    return this.#found.refresh();
  }

  async #read() {
    const { q, game, status, since, until, rows } = asked();
    const kind = kindOf(q);
    if (kind === "match") return readMatch(q);
    if (kind === "tournament")
      return { matches: [], note: h("a", { href: `/tournaments/${q}` }, "That is a tournament.") };
    if (q && this.#players?.q !== q) this.#players = { q, items: await findPlayers(q) };
    const players = q ? this.#players.items : [];
    // An erased account is found no more, and its matches still are.
    const ids = kind === "player" || !q ? [q] : players.slice(0, MOST_PLAYERS).map(({ id }) => id);
    const limit = Math.min(MOST_ROWS, Number.parseInt(rows, 10) || ROWS);
    const query = { game, status, since: midnight(since), until: midnight(until), limit };
    const pages = await Promise.all(
      ids.map((player) => callAsStaff("GET", "/v1/matches", { query: { ...query, player } })),
    );
    const byId = new Map(pages.flatMap(({ items }) => items).map((match) => [match.id, match]));
    const matches = [...byId.values()].sort((one, other) => other.created_at.localeCompare(one.created_at));
    return {
      players,
      matches: matches.slice(0, limit),
      hasMore: limit < MOST_ROWS && (matches.length > limit || pages.some(({ next }) => next)),
      note: matches.length === 0 && (ids.length ? "No match fits." : "No player has that in their name."),
    };
  }

  draw() {
    const { matches = [], players = [], hasMore, note } = this.#found.value ?? {};
    const { q, position } = asked();
    const row = (match) => {
      const game = this.games.find(({ id }) => id === match.game);
      return matchRow(match, game, { href: `/matches/${match.id}/audit`, detail: match.id });
    };
    const more = () => {
      ask({ rows: matches.length + 3 * ROWS }, { replace: true });
      return this.#found.refresh();
    };
    const replay = { href: `/matches/${q}/replay?${position}` };
    return zone(
      "Matches",
      { key: "matches", id: "matches" },
      this.#form(),
      outdated(this.#found),
      players.length > 0 && playersFound(players),
      note && h("p.empty", note),
      h("ul.match-rows", matches.map(row)),
      position &&
        matches[0]?.id === q &&
        h("div.buttons", h("a.button.small", replay, icon("play"), "The link's position")),
      hasMore && h("button.button.quiet.small", { onclick: attempt(more) }, "More matches"),
    );
  }

  #form() {
    const now = asked();
    const onsubmit = attempt(({ target }) => {
      const { q, ...filters } = Object.fromEntries(new FormData(target));
      const position = q === now.q ? now.position : /\/replay\?([\w=&]+)/.exec(q)?.[1];
      ask({ ...filters, q: gistOf(q), position, rows: null });
      return this.refresh();
    });
    const input = (words, name, props) =>
      h("label.labelled", words, h("input", { name, value: now[name] ?? "" }, props));
    const games = this.games.map(({ id, title }) => [id, title]);
    return h(
      "form.form-grid.search",
      { onsubmit },
      input("A name, a link, or a match or player id", "q", { autocomplete: "off" }),
      filterSelect("Game", "game", games),
      filterSelect("Status", "status", STATUSES),
      input("Created from", "since", { type: "date" }),
      input("Created before", "until", { type: "date" }),
      h("button.button.primary", "Search"),
    );
  }
}

async function readMatch(id) {
  try {
    return { matches: [await callAsStaff("GET", `/v1/matches/${id}`)] };
  } catch (problem) {
    if (!["not_found", "corrupt_log"].includes(problem.code)) throw problem;
    // Only of a match that is damaged, or was closed for it, does the server speak by name.
    const known = [problem.message, " ", h("a", { href: `/matches/${id}/audit` }, "Its audit")];
    return { matches: [], note: problem.message.includes(id) ? known : "There is no such match." };
  }
}

function playersFound(players) {
  const link = ({ id, name, suspended }) =>
    h(
      "a.chip.found-player",
      { key: id, href: `/moderation?player=${id}` },
      icon("person"),
      h("bdi", name),
      h("code.muted", id),
      suspended && h("b", "suspended"),
    );
  const others = players.length - MOST_PLAYERS;
  return h(
    "div.row",
    players.slice(0, MOST_PLAYERS).map(link),
    others > 0 &&
      h("span.hint", `Left out, with their matches: ${plural(others, "more player")}. Give more of the name.`),
  );
}
