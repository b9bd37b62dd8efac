// One tournament: what I should do now, its standings and its pairings.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, zone } from "../kit/pieces.js";
import { clockTime, duration, joined, placeOf, plural, titled, titleRemoval } from "../kit/words.js";
import { alertSettings } from "../shell/alerts.js";
import { request, serverNow } from "../shell/api.js";
import { attempt, confirmed, copy, deadEnd, page, setTitle } from "../shell/frame.js";
import { ensurePlayer, player, staff } from "../shell/identity.js";
import { clockWords } from "../shell/new-match.js";
import { keepFresh, outdatedPage } from "../shell/poll.js";
import { joinAndGo } from "../shell/seating.js";
import { mayRemove, mayRule, removePlayer, ruleOnTable, rulingsOf } from "../shell/tournament-rulings.js";
import { enter, formatOf, labelOf, stageChip, titleOf } from "../shell/tournaments.js";
import { loadGame } from "../table/boards.js";

const REFRESH_MILLISECONDS = 2000;
/** Only rulings can still change a finished tournament. */
const FINISHED_REFRESH_MILLISECONDS = 6000;
const PLAYERS_SHOWN = 64;
const TABLES_SHOWN = 32;
const FIGURE = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 2 });

/** `round` is the one that the visitor chose to see. `match` is that of their own table. */
const state = { path: null, tournament: null, game: null, round: null, match: null, poll: null, showsAll: false };

export async function open(id) {
  state.path = `/v1/tournaments/${id}`;
  try {
    await refresh();
  } catch (problem) {
    if (problem.code !== "not_found" || state.tournament) throw problem;
    if (problem.message.includes("has closed")) return deadEnd("This tournament is closed", problem.message);
    return deadEnd("There is no such tournament", "The address may be mistyped.");
  }
  state.poll = keepFresh(refresh, draw, REFRESH_MILLISECONDS);
  return draw();
}

function accept(tournament) {
  if (tournament.seq >= (state.tournament?.seq ?? 0)) state.tournament = tournament;
}

async function refresh() {
  accept(await request("GET", state.path));
  const table = myTable();
  const hasBegun = state.match?.id === table?.match && state.match?.status !== "open";
  [state.game, state.match] = await Promise.all([
    state.game ?? loadGame(state.tournament.game),
    table && !hasBegun ? request("GET", `/v1/matches/${table.match}`) : state.match,
  ]);
}

async function command(name, token, body = {}) {
  accept(await request("POST", `${state.path}/${name}`, { body, token }));
  draw();
}

const sendRuling = (route, body) => command(route, staff()?.role === "operator" ? staff().token : undefined, body);

const isMe = (id) => id === player()?.id;
const myStanding = () => state.tournament.standings.find((each) => isMe(each.player.id));

function myTable() {
  const { status, rounds } = state.tournament;
  return status === "running"
    ? rounds.at(-1)?.tables.find((table) => !table.winners && table.players.some(isMe))
    : null;
}

const absentFrom = (table) => [table, ...(table.replaced ?? [])].flatMap(({ absent }) => absent);
const mustSitDown = () => Boolean(myTable()) && state.match?.id === myTable().match && state.match.you === null;

function draw() {
  const { tournament, game } = state;
  if (tournament.status === "finished") state.poll.milliseconds = FINISHED_REFRESH_MILLISECONDS;
  setTitle(titleOf(tournament));
  const option = ([name, value]) => {
    const title = game.options.properties[name]?.title ?? titled(name);
    return Boolean(value) && h("span.chip", value === true ? title : `${title}: ${value}`);
  };
  const head = h(
    "div.cup-head",
    h("img", { src: game.cover, alt: "" }),
    h(
      "div.stack",
      h("h1.own-words", h("bdi", titleOf(tournament))),
      h("p.muted", `${game.title} · ${formatOf(tournament)}`),
      tournament.title_removed && h("p.muted.own-words", titleRemoval(tournament)),
      h(
        "div.row",
        stageChip(tournament),
        h("span.chip", icon("clock"), clockWords(tournament.clock)),
        h("span.chip", `${duration(tournament.check_in_seconds)} to sit down`),
        (tournament.pack ?? "standard") !== "standard" &&
          h("span.chip.own-words", tournament.private_pack ? "Private pack: " : "Pack: ", h("bdi", tournament.pack)),
        tournament.strict && h("span.chip", "Strict: every move is signed"),
        Object.entries(tournament.options).map(option),
      ),
    ),
  );
  const [headline, detail] = situation();
  const now = h(
    "section.zone.cup-now",
    { class: { urgent: mustSitDown() } },
    h("div", h("h2", { "aria-live": "polite" }, headline), h("p.muted", detail)),
    h("div.buttons", offers()),
    isStillIn() && calling(),
  );
  const facts = { "data-status": tournament.status, "data-round": tournament.round };
  const lists = h("div.columns", standings(), pairings());
  render(page, h("div.sheet.cup", facts, head, now, lists, rulingsOf(tournament), outdatedPage(state.poll)));
}

/** A long list shows its first rows and the visitor's own, until all are asked for. Gives the rows, and the button. */
function shortened(items, most, noun, isMine, row) {
  const rows = items.flatMap((item, at) => (state.showsAll || at < most || isMine(item) ? [row(item, at)] : []));
  const onclick = () => {
    state.showsAll = true;
    draw();
  };
  return [rows, rows.length < items.length && h("button.button.quiet.small", { onclick }, `Show all ${items.length} ${noun}`)];
}

const playerRows = (all, row) => shortened(all, PLAYERS_SHOWN, "players", (each) => isMe(each.player.id), row);

const isStillIn = () => state.tournament.status !== "finished" && myStanding()?.withdrawn === false;

function calling() {
  const time = duration(state.tournament.check_in_seconds);
  const about = `Each round you have ${time} to sit down, or you are out. Keep any page of this site open: it calls you.`;
  return h("div.cup-calling", h("p.muted", about), alertSettings(draw));
}

function situation() {
  const { status, cancelled, expired, damaged, standings: all, rounds } = state.tournament;
  const [mine, round] = [myStanding(), rounds.at(-1)];
  if (damaged) return ["Its log is damaged", "This is how it last stood. An operator can mend the log, or close it."];
  if (expired) return ["It has expired", "Nobody started it for 30 days."];
  if (cancelled) return ["It was cancelled", "Matches that had begun go on by themselves."];
  const removal = state.tournament.rulings?.findLast((ruling) => ruling.player && isMe(ruling.player.id));
  if (removal) return [`You are ${removal.kind === "removal" ? "removed" : "disqualified"}`, h("bdi", removal.reason)];
  if (status === "finished") {
    const winners = all
      .filter(({ rank, points }) => rank === 1 && points > 0)
      .map((each) => `\u2068${labelOf(each.player)}\u2069`);
    const verdict = winners.length
      ? `${joined(winners)} ${winners.length > 1 ? "share first place" : "wins"}`
      : "Nobody scored";
    return [
      [icon("crown"), " ", verdict],
      mine ? `You came ${placeOf(mine.rank - 1)} of ${all.length}.` : "Every round has been played.",
    ];
  }
  if (status === "open") {
    const who = isMe(state.tournament.creator) ? "you start" : "its creator starts";
    return [mine ? "You have entered" : "Entries are open", `The first round is paired when ${who} it.`];
  }
  if (mustSitDown()) {
    const left = clockTime((Date.parse(round.check_in_until) - serverNow()) / 1000);
    const news = myTable().replaced ? "is dealt again, for those who came" : "is ready";
    return [`Round ${round.number}: your table ${news}`, `Sit down within ${left}, or you are out of the tournament.`];
  }
  if (myTable())
    return [`Round ${round.number}: you are at your table`, "The next round starts when every table has finished."];
  const waiting = round?.tables.filter((table) => !table.winners).length;
  const detail = waiting
    ? `${plural(waiting, "table is", "tables are")} still in play.`
    : "The next round is about to start.";
  const missed = rounds.find(({ tables }) => tables.some((table) => absentFrom(table).some(isMe)));
  if (mine?.withdrawn) return [missed ? `You are out: you did not sit down in round ${missed.number}` : "You have withdrawn", detail];
  if (round?.tables.some(({ absent, winners }) => absent.length && winners?.some(isMe)))
    return [`Round ${round.number}: you win, since not everyone came`, detail];
  if (round?.byes.some(isMe)) return [`Round ${round.number}: you have a bye, and its point`, detail];
  return [mine ? "Waiting for the next round" : "In play", detail];
}

function offers() {
  const { status, creator } = state.tournament;
  const [mine, table] = [myStanding(), myTable()];
  const button = (words, work, primary) =>
    h("button.button", { key: words, class: { primary }, onclick: attempt(work) }, words);
  const signUp = async () => {
    if (await ensurePlayer()) accept(await enter(state.tournament));
    draw();
  };
  // It always asks, in words that hold either way: the tournament may have started since the page last read it.
  const withdraw = async () => {
    const warning =
      "Once the tournament has started, you cannot come back. Your results stand, and a match that has begun is still to be played.";
    if (await confirmed("Withdraw?", warning, "Withdraw")) await command("withdraw");
  };
  const start = async () => {
    const warning = "Entries close, and the first round is paired at once. This cannot be undone.";
    if (await confirmed("Start the tournament?", warning, "Start it")) await command("start");
  };
  const cancel = async () => {
    if (await confirmed("Cancel the tournament?", "No further round is played. This cannot be undone.", "Cancel it"))
      await command("cancel", isMe(creator) ? undefined : staff().token);
  };
  if (state.tournament.damaged) return null;
  if (status === "finished")
    return h("a.button", { href: `${state.path}/export`, download: true }, icon("download"), "Download its record");
  return [
    table && button("Go to my table", () => joinAndGo(table.match), true),
    status === "open" && [
      !mine && button("Enter", signUp, true),
      isMe(creator) && button("Start", start, Boolean(mine)),
      button("Copy the link", () => copy(location.href, "The tournament's link")),
    ],
    mine && !mine.withdrawn && button("Withdraw", withdraw),
    (isMe(creator) || staff()?.role === "operator") && button("Cancel the tournament", cancel),
  ];
}

const person = (who) =>
  who.name ? h("a", { href: `/players/${who.id}` }, h("bdi", labelOf(who))) : h("span", labelOf(who));

function removeButton(standing) {
  const { tournament } = state;
  const onclick = () => removePlayer(tournament, standing.player, sendRuling);
  const words = [tournament.status === "finished" ? "Disqualify" : "Remove", spoken(` ${labelOf(standing.player)}`)];
  return mayRemove(tournament, standing) && [" ", h("button.button.small", { onclick }, words)];
}

function standings() {
  const { standings: all, rounds } = state.tournament;
  if (!rounds.length) {
    const noteOf = (each) => (each.disqualified ? h("span.hint", "disqualified") : removeButton(each));
    const [entrants, more] = playerRows(all, (each) => h("li.line", { key: each.player.id }, person(each.player), noteOf(each)));
    return zone("Players", all.length ? h("ul.cup-players", entrants) : h("p.empty", "Nobody has entered yet."), more);
  }
  const row = ({ rank, player: who, points, tiebreaks, withdrawn, disqualified }) =>
    h(
      "tr",
      { key: who.id, class: { winner: isMe(who.id) } },
      h("td.place-number", rank ?? "–"),
      h(
        "th",
        { scope: "row" },
        person(who),
        (disqualified || withdrawn) && [" ", h("span.hint", disqualified ? "disqualified" : "withdrawn")],
        removeButton({ player: who, disqualified }),
      ),
      h("td.figure", h("b", FIGURE.format(points))),
      [tiebreaks.buchholz, tiebreaks.sonneborn_berger].map((figure) => h("td.figure.muted", FIGURE.format(figure))),
    );
  const headings = h(
    "tr",
    h("th", "Rank"),
    h("th", "Player"),
    ["Points", "Buchholz", "S-B"].map((words) => h("th.figure", words)),
  );
  const [rows, more] = playerRows(all, row);
  return zone(
    "Standings",
    h("table.ledger.cup-players", h("thead", headings), h("tbody", rows)),
    more,
    h(
      "p.aside",
      "A win or a bye is 1 point, and a draw splits it. Ties are broken by Buchholz, the sum of the opponents' points, and then by Sonneborn-Berger (S-B), which weights that by the points taken from them.",
      state.tournament.version > 1 &&
        " A larger table counts with its opponents' mean, and a bye with the player's own points.",
      state.tournament.version > 1 &&
        state.tournament.system === "round_robin" &&
        " Whoever leaves with under half of their rounds played comes last, and counts for nobody else.",
    ),
  );
}

function pairings() {
  const { rounds, standings: all } = state.tournament;
  const shown = rounds.find(({ number }) => number === state.round) ?? rounds.at(-1);
  if (!shown) return null;
  const people = new Map(all.map((each) => [each.player.id, each.player]));
  const choose = (number) => () => {
    state.round = number === rounds.length ? null : number;
    draw();
  };
  const tab = ({ number }) =>
    h("button.option", { "aria-pressed": number === shown.number, onclick: choose(number) }, `Round ${number}`);
  const seat = (id, note, hasScored) =>
    h("li", { class: { scored: hasScored } }, person(people.get(id)), h("span", { class: { hint: !hasScored } }, note));
  const table = (each, index) => {
    const { match, players, winners, replaced = [], absent } = each;
    const onclick = () => ruleOnTable(state.tournament, each, sendRuling);
    const noteOf = (id) =>
      absent.includes(id) ? "absent" : winners && FIGURE.format(winners.includes(id) ? 1 / winners.length : 0);
    return h(
      "li.cup-table",
      { key: match, class: { mine: players.some(isMe) } },
      h("a.hint", { href: `/matches/${match}` }, `Table ${index + 1}`, spoken(` of round ${shown.number}`)),
      h(
        "ul.cup-players",
        players.map((id) => seat(id, noteOf(id), winners?.includes(id))),
        replaced.flatMap((before) => before.absent).map((id) => seat(id, "absent", false)),
      ),
      each.given_up && h("p.hint", "Its log was damaged"),
      each.ruling && h("p.hint", "By a ruling"),
      mayRule(state.tournament, each) &&
        h("button.button.small", { onclick }, "Rule", spoken(` on table ${index + 1}`)),
    );
  };
  const bye = (id) =>
    h(
      "li.cup-table",
      { key: id, class: { mine: isMe(id) } },
      h("span.hint", "Bye"),
      h("ul.cup-players", seat(id, 1, true)),
    );
  const [tables, more] = shortened(shown.tables, TABLES_SHOWN, "tables", ({ players }) => players.some(isMe), table);
  return zone(
    "Pairings",
    h("div.row", rounds.map(tab)),
    h("ul.cup-tables", tables, shown.byes.map(bye)),
    more,
  );
}
