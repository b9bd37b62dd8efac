// Battles that are over: the table as the last one left it, and the list of them all on the score sheet.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { seatMark, spoken } from "../../kit/pieces.js";
import { joined, plural } from "../../kit/words.js";
import { isAiming } from "./lands.js";

/** The view soon drops the old Lands, so the board keeps them for as long as the next battle lasts. */
function remembered({ view, local, phase }) {
  const number = view.battles.length;
  if (local.ended?.number !== number) local.ended = { number };
  if (view.last_lands.length) local.ended.lands = view.last_lands;
  return phase === "battle" && local.ended.lands ? local.ended : null;
}

/** The last battle's Lands, while they lie over the new ones: until the player moves on, or begins a move. */
export function endedLands(table) {
  const { view, you, choice } = table;
  const ended = remembered(table);
  if (!ended) return null;
  if (choice.actions.length > 1 && (choice.action || choice.value("card") || isAiming(table))) ended.isWanted = false;
  const isNews = table.canAct && view.last_lands.length > 0 && view.lands.every(({ sides }) => !sides[you].cards.length);
  return (ended.isWanted ?? isNews) ? ended.lands : null;
}

function show({ local, choice }, isWanted) {
  local.ended.isWanted = isWanted;
  choice.clear();
}

function fallenIn({ view }, index) {
  const fell = (id, seat) => view.seats[seat].defeated.includes(id) && view.battles[index + 1]?.characters[seat] !== id;
  return view.battles[index].characters.filter(fell);
}

function landScores({ seats }, { power, land_winners: winners }, [near, far]) {
  const score = (totals, land) =>
    h(
      "span.chip",
      winners[land] !== null && [seatMark(winners[land]), spoken(`${seats[winners[land]].name} won `)],
      `${totals[near]}–${totals[far]}`,
    );
  return h("span.land-scores", power.map(score));
}

function resultOf(table, index) {
  const { winner, land_winners: winners } = table.view.battles[index];
  const taken = (seat) => winners.filter((each) => each === seat).length;
  const victor = table.seats[winner];
  const fallen = fallenIn(table, index).map(table.name);
  return [
    victor ? [victor.you ? "You" : h("bdi", victor.name), ` won, by ${plural(taken(winner), "Land")} to ${taken(1 - winner)}.`] : "A tie.",
    fallen.length > 0 && ` ${joined(fallen)} fell.`,
  ];
}

export function verdict(table) {
  const { battles, battle } = table.view;
  return h(
    "div.aftermath",
    h("p", h("b", `Battle ${battles.length}: `), resultOf(table, battles.length - 1)),
    h("button.button.small.primary", { onclick: () => show(table, false) }, `On to battle ${battle}`, icon("forward")),
  );
}

export function lastBattle(table, seats) {
  const { battles } = table.view;
  if (!battles.length) return null;
  const line = [h("span.which", `Battle ${battles.length}`), landScores(table, battles.at(-1), seats)];
  if (!remembered(table)) return h("p.last-battle", line);
  const isShown = Boolean(endedLands(table));
  return h("button.last-battle", { "aria-pressed": isShown, onclick: () => show(table, !isShown) }, icon("eye"), line);
}

export function summary(table) {
  const near = table.you ?? 0;
  const seats = [near, 1 - near];
  const row = (battle, index) =>
    h(
      "li",
      h("b", `Battle ${index + 1}`),
      h("span", seats.map((seat, place) => [place > 0 && " against ", seatMark(seat), " ", table.name(battle.characters[seat])])),
      landScores(table, battle, seats),
      h("span.result", resultOf(table, index)),
    );
  return table.view.battles.length > 0 && h("ol.battles", { "aria-label": "The battles" }, table.view.battles.map(row));
}
