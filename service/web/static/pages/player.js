// One player: their ratings and matches, and the way to challenge them.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, zone } from "../kit/pieces.js";
import { nameOf, PROVISIONAL, ratingOf } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, copy, deadEnd, page, setTitle } from "../shell/frame.js";
import { player } from "../shell/identity.js";
import { matchesOf, matchRow } from "../shell/match-list.js";
import { newMatch } from "../shell/new-match.js";
import { reportPlayer } from "../shell/report.js";
import { loadGames } from "../table/boards.js";

const ROWS = 12;

export async function open(id) {
  const rest = Promise.all([loadGames(), matchesOf(id, ROWS)]);
  rest.catch(() => {}); // What the server says of the player comes first.
  const person = await request("GET", `/v1/players/${id}`).catch((problem) =>
    problem.code === "not_found" ? null : Promise.reject(problem),
  );
  if (!person) return deadEnd("There is no such player", "The address may be mistyped, or the account erased.");
  const [games, matches] = await rest;
  const isMe = player()?.id === id;
  const gameOf = (game) => games.find((each) => each.id === game);
  const name = h("h1", h("bdi", nameOf(person)));
  const rows = games.map((game) => gameRow(person, game, isMe));
  setTitle(nameOf(person));
  render(
    page,
    h(
      "div.sheet",
      h("div.sheet-head.person", name, isMe ? shareButton(person) : reportButton(person)),
      zone(
        "Ratings",
        h("table.ledger", headings(), h("tbody", rows)),
        person.ratings.some((each) => each.provisional) && h("p.hint", PROVISIONAL),
      ),
      zone(
        "Matches",
        matches.items.length
          ? h("ul.match-rows", matches.items.map((match) => matchRow(match, gameOf(match.game))))
          : h("p.empty", "None yet."),
      ),
    ),
  );
  const wanted = gameOf(new URLSearchParams(location.search).get("challenge"));
  if (wanted && !isMe) await newMatch(wanted, person);
}

const linkTo = (person, game) => `${location.origin}/players/${person.id}${game ? `?challenge=${game.id}` : ""}`;

function shareButton(person) {
  const onclick = attempt(() => copy(linkTo(person), "Challenge link"));
  return h("button.button", { onclick }, icon("link"), "Copy my challenge link");
}

function headings() {
  const figures = ["Rating", "Played", "Won"].map((words) => h("th.figure", words));
  return h("thead", h("tr", h("th", "Game"), figures, h("th", spoken("Challenge"))));
}

function gameRow(person, game, isMe) {
  const standing = person.ratings.find((each) => each.game === game.id);
  const rating = standing ? ratingOf(standing) : "–";
  const [words, work] = isMe
    ? ["Copy link", () => copy(linkTo(person, game), "Challenge link")]
    : ["Challenge", () => newMatch(game, person)];
  const props = { "aria-label": `${words}: ${game.title}`, class: { primary: !isMe }, onclick: attempt(work) };
  return h(
    "tr",
    h("th", { scope: "row" }, game.title),
    [rating, standing?.matches ?? 0, standing?.wins ?? 0].map((figure) => h("td.figure", figure)),
    h("td.figure", game.seats.max > 1 && h("button.button.small", props, words)),
  );
}

function reportButton(person) {
  return h("button.button.quiet.small", { onclick: attempt(() => reportPlayer([person])) }, icon("flag"), "Report");
}
