// The list of tournaments.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, zone } from "../kit/pieces.js";
import { ago, titled } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, page, setTitle } from "../shell/frame.js";
import { player } from "../shell/identity.js";
import { keepFresh, outdatedPage } from "../shell/poll.js";
import { formatOf, newTournament, stageChip, titleOf } from "../shell/tournaments.js";
import { loadGames } from "../table/boards.js";

const REFRESH_MILLISECONDS = 8000;
const ROWS = 12;
const MOST_ROWS = 1000;

const state = { games: [], lists: [], poll: null };

export async function open() {
  setTitle("Tournaments");
  state.lists = [
    player() && { title: "My tournaments", query: { player: player().id } },
    { title: "Open for entries", query: { status: "open" }, none: "None is open. Create one, and it shows here." },
    { title: "In play", query: { status: "running" }, none: "None is in play." },
    { title: "Finished", query: { status: "finished" }, none: "None has finished yet." },
  ].filter(Boolean);
  [state.games] = await Promise.all([loadGames(), refresh()]);
  draw();
  state.poll = keepFresh(refresh, draw, REFRESH_MILLISECONDS);
}

const read = async (list) =>
  Object.assign(list, await request("GET", "/v1/tournaments", { query: { ...list.query, limit: list.rows ?? ROWS } }));
const refresh = () => Promise.all(state.lists.map(read));

function draw() {
  const create = h(
    "button.button.primary",
    { onclick: attempt(() => newTournament(state.games)) },
    icon("plus"),
    "New tournament",
  );
  const head = h("div.sheet-head", h("h1", "Tournaments"), create);
  render(page, h("div.sheet", head, state.lists.map(section), outdatedPage(state.poll)));
}

function section(list) {
  const { title, items, next, none } = list;
  const more = attempt(() =>
    read(Object.assign(list, { rows: Math.min(MOST_ROWS, items.length + 3 * ROWS) })).then(draw),
  );
  return (
    Boolean(items.length || none) &&
    zone(
      title,
      { key: title },
      items.length ? h("ul.match-rows", items.map(row)) : h("p.empty", none),
      next && h("button.button.quiet.small", { onclick: more }, "Show more", spoken(`: ${title}`)),
    )
  );
}

function row(tournament) {
  const game = state.games.find(({ id }) => id === tournament.game);
  return h(
    "li",
    { key: tournament.id },
    h(
      "a.match-row",
      { href: `/tournaments/${tournament.id}` },
      h("img", { src: game?.cover ?? "/static/cover.svg", alt: "" }),
      h(
        "span.row-body",
        h("span.row-title", h("b.own-words", h("bdi", titleOf(tournament))), stageChip(tournament)),
        h("span.row-seats", game?.title ?? titled(tournament.game)),
        h("span.hint", formatOf(tournament), " · ", ago(tournament.created_at)),
      ),
    ),
  );
}
