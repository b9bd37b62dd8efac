// The front page: the games, the matches, and who is best.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, stat, zone } from "../kit/pieces.js";
import { duration, nameOf, placeOf, plural, PROVISIONAL, range, ratingOf, titled } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, page, setTitle } from "../shell/frame.js";
import { showGuide } from "../shell/guide.js";
import { nameInput, onRename, player, signUp } from "../shell/identity.js";
import { BY_END, matchesOf, matchRow } from "../shell/match-list.js";
import { newMatch } from "../shell/new-match.js";
import { withNoShows } from "../shell/no-shows.js";
import { onNotices } from "../shell/notices.js";
import { keepFresh, outdatedPage } from "../shell/poll.js";
import { signInButton, waysIn } from "../shell/provider.js";
import { botSettings, botTerms } from "../shell/practice.js";
import { createAndGo } from "../shell/seating.js";
import { playNow } from "../shell/seeking.js";
import { loadGames } from "../table/boards.js";

const REFRESH_MILLISECONDS = 8000;
const ROWS = 6;
/** Each comes with its whole position, so a player with very many is not sent them all. */
const WAITING_ROWS = 12;
const MOST_ROWS = 1000;
const SEATS_WITH_BOTS = 3;
const LISTS = {
  open: ["Looking for players", "Nobody is waiting. Start a match, and it shows here."],
  running: ["In play", "No match is in play."],
  finished: ["Lately finished", "No match has finished yet."],
};

const state = { games: [], lists: {}, waiting: [], moreWait: false, limits: {}, wanted: null, ranked: null, poll: null };
const rowsOf = (list) => state.limits[list] ?? ROWS;

export async function open() {
  [state.games] = await Promise.all([loadGames(), refresh(), player() || waysIn()]);
  draw();
  onRename(draw);
  state.poll = keepFresh(() => Promise.all([refresh(), rank()]), draw, REFRESH_MILLISECONDS);
  onNotices(() => state.poll.refresh());
  await attempt(() => rank())();
}

async function refresh() {
  const me = player();
  const searches = Object.keys(LISTS).map((status) => [
    status,
    { status, limit: rowsOf(status), ...(status === "finished" && BY_END) },
  ]);
  if (me) searches.push(["challenges", { reserved_for: me.id, status: "open", limit: ROWS }]);
  const search = async ([name, query]) => {
    const { items, next } = await request("GET", "/v1/matches", { query });
    return [name, { items: await withNoShows(items), next }];
  };
  const prompts = () => request("GET", "/v1/me/prompts", { query: { limit: Math.max(WAITING_ROWS, rowsOf("mine")) } });
  const own = me ? [prompts(), matchesOf(me.id, rowsOf("mine"))] : [{ items: [] }, null];
  const [waiting, mine, ...lists] = await Promise.all([...own, ...searches.map(search)]);
  Object.assign(state, { waiting: waiting.items, moreWait: Boolean(waiting.next), lists: { mine, ...Object.fromEntries(lists) } });
}

async function rank(game = state.wanted ?? state.games[0]) {
  if (!game) return;
  state.wanted = game;
  const path = `/v1/games/${game.id}`;
  const board = (provisional) => request("GET", `${path}/leaderboard`, { query: { limit: 10, provisional } });
  const [leaders, newcomers, statistics] = await Promise.all([
    board(false),
    board(true),
    request("GET", `${path}/statistics`),
  ]);
  if (game !== state.wanted) return; // Another tab was pressed meanwhile.
  Object.assign(state, { ranked: game, leaders: leaders.items, newcomers: newcomers.items, statistics });
  draw();
}

const typedName = () => document.getElementById("name")?.value ?? "";

async function playBot(game) {
  if (!player()) await signUp(typedName());
  const { level, rated } = botTerms(game);
  const count = Math.max(game.seats.min, Math.min(game.seats.max, SEATS_WITH_BOTS));
  const seats = range(count).map((seat) => (seat ? `bot:${level}` : "open"));
  await createAndGo("/v1/matches", { game: game.id, seats, rated, clock: null }, { seat: 0 });
}

async function findOpponents(game) {
  if (!player()) await signUp(typedName()).then(draw);
  await playNow(game, () => playBot(game));
}

async function setUp(game) {
  if (!player() && typedName().trim()) await signUp(typedName()).then(draw);
  newMatch(game);
}

function draw() {
  const waits = `${state.moreWait ? "Over " : ""}${plural(state.waiting.length, "match waits", "matches wait")} for you`;
  setTitle(state.waiting.length > 0 && waits);
  const lists = Object.entries(LISTS).map(([name, [title, none]]) =>
    matchList(name, title, state.lists[name].items, none),
  );
  render(
    page,
    h(
      "div.sheet.lobby",
      hero(),
      mine(),
      h("section.games", h("h2.spoken", "Games"), state.games.map(gameTile)),
      botSettings(draw),
      h("div.columns", lists),
      rankings(),
      outdatedPage(state.poll),
    ),
  );
}

function hero() {
  const me = player();
  const onsubmit = attempt(() => signUp(typedName()).then(draw));
  return h(
    "section.hero",
    h(
      "div",
      me
        ? h("h1", "Your table is ready, ", h("bdi", me.name))
        : h("h1", "Play through the ages. ", h("em", "Prove every deal.")),
      h(
        "p",
        "Tabletop games with friends or bots. Every move is signed, so any match can be replayed, played on, and checked.",
      ),
    ),
    !me &&
      h(
        "form.inline-form",
        { onsubmit },
        h("label.labelled", "Your name", nameInput({ id: "name" })),
        h("button.button", "Save"),
        signInButton(),
      ),
  );
}

function gameTile(game) {
  const { min, max } = game.seats;
  const of = spoken(` of ${game.title}`);
  return h(
    "article.game",
    { "data-game": game.id },
    h("img", { src: game.cover, alt: "", width: 320, height: 200 }),
    h(
      "div.game-words",
      h("h3", game.title),
      h("p.hint", `${min === max ? min : `${min} to ${max}`} players`),
      h("p", game.summary),
    ),
    h(
      "div.game-buttons",
      h(
        "button.button.primary",
        { onclick: attempt(() => playBot(game)) },
        icon("play"),
        "Play a bot",
        spoken(` at ${game.title}`),
      ),
      h(
        "button.button.play-now",
        { onclick: attempt(() => findOpponents(game)) },
        icon("person"),
        "Play now",
        spoken(` at ${game.title}`),
      ),
      h("button.button.small", { onclick: attempt(() => setUp(game)) }, "New match", of),
      h("button.button.small", { onclick: attempt(() => showGuide(game)) }, "How to play", spoken(` ${game.title}`)),
    ),
  );
}

const waitsForMe = (match) => state.waiting.some(({ id }) => id === match.id);

function mine() {
  const rest = (state.lists.mine?.items ?? []).filter((match) => !waitsForMe(match));
  const matches = [...state.waiting, ...(state.lists.challenges?.items ?? []), ...rest];
  return matches.length > 0 && matchList("mine", "My matches", matches);
}

function matchList(name, title, matches, none) {
  const row = (match) =>
    matchRow(
      match,
      state.games.find(({ id }) => id === match.game),
      { waitsForMe: waitsForMe(match) },
    );
  const more = attempt(() => {
    state.limits[name] = Math.min(MOST_ROWS, rowsOf(name) + 3 * ROWS);
    return refresh().then(draw);
  });
  const shown = matches.slice(0, Math.max(rowsOf(name), matches.filter(waitsForMe).length));
  return zone(
    title,
    { key: name, "data-list": name },
    matches.length ? h("ul.match-rows", shown.map(row)) : h("p.empty", none),
    (state.lists[name].next || (name === "mine" && state.moreWait) || shown.length < matches.length) &&
      h("button.button.quiet.small", { onclick: more }, "Show more", spoken(`: ${title}`)),
  );
}

function rankings() {
  const { ranked, leaders, newcomers, statistics } = state;
  if (!ranked) return null;
  const tab = (game) =>
    h("button.option", { "aria-pressed": game === ranked, onclick: attempt(() => rank(game)) }, game.title);
  const leader = ({ rank: place, player: person, bot, rating, provisional, matches, wins }) =>
    h(
      "tr",
      { class: { winner: person && person.id === player()?.id } },
      h("td.place-number", place),
      h(
        "th.leader",
        { scope: "row" },
        person
          ? h("a.seat-link.seat-tag", { href: `/players/${person.id}` }, icon("person"), h("bdi", nameOf(person)))
          : h("span.seat-tag", icon("bot"), `${titled(bot)} bot`),
      ),
      [ratingOf({ rating, provisional }), matches, wins].map((figure) => h("td.figure", figure)),
    );
  const headings = h(
    "tr",
    h("th", "Rank"),
    h("th", "Player"),
    ["Rating", "Played", "Won"].map((words) => h("th.figure", words)),
  );
  const board = (rows) => rows.length > 0 && h("table.ledger", h("thead", headings), h("tbody", rows.map(leader)));
  const unsettled = newcomers.length > 0 && [
    h("h3", "Provisional"),
    h("p.hint", PROVISIONAL),
    board(newcomers),
  ];
  return zone(
    "Leaderboard",
    h("div.row", state.games.map(tab)),
    statistics.matches || leaders.length || newcomers.length
      ? h("div.rankings", h("div.stack", board(leaders), unsettled), h("div.stack", statistics.by_seats.map(figures)))
      : h("p.empty", `No match of ${ranked.title} has been rated yet.`),
  );
}

function figures({ seats, matches, mean_events: events, mean_seconds: seconds, wins_by_seat: wins }) {
  const bar = (count, seat) =>
    h(
      "li",
      h("b", count),
      h("span.bar", {
        style: { height: `${(36 * count) / Math.max(1, ...wins)}px`, background: `var(--seat-${seat % 8})` },
      }),
      h("span.hint", spoken("for the seat that is "), placeOf(seat)),
    );
  return h(
    "div.figures",
    stat(`${matches === 1 ? "match" : "matches"} of ${plural(seats, "player")}`, matches),
    stat("steps a match", Math.round(events)),
    stat("on average", duration(Math.round(seconds))),
    h("div.stat", h("ul.bars", wins.map(bar)), h("span", "wins by seat")),
  );
}
