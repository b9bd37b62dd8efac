// The three Lands, with each side's spaces above and below.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about } from "../../kit/keywords.js";
import { seatMark, spoken } from "../../kit/pieces.js";
import { range } from "../../kit/words.js";
import { scenery, sign, tinted } from "./art.js";
import { placedCard, symbol } from "./cards.js";

export const PLAYS = ["play", "play-face-down", "cast-seal"];

/** Whether the player has reached for their Force, which lights up its targets. */
export const isAiming = ({ choice, local }) =>
  choice.action
    ? choice.matching("force").includes(choice.action)
    : Boolean(choice.prompt) && local.aimingAt === choice.prompt.id;

/** `ended` is the Lands of a battle that is over, to be shown in place of the present ones. */
export function lands(table, [far, near], ended) {
  const land = (each) =>
    h(
      "section.land",
      { key: each.id, "aria-label": table.name(each.id) },
      side(table, each, far, !ended),
      banner(table, each, [far, near]),
      side(table, each, near, !ended),
      !ended && ways(table, each),
    );
  return h("div.lands", { class: { ended } }, (ended ?? table.view.lands).map(land));
}

function banner(table, land, seats) {
  const empire = table.card(land.empire);
  const total = (seat, index) => {
    const leads = land.leader === seat;
    return h(
      "span.total",
      { class: [index ? "near" : "far", { leads }] },
      seatMark(seat),
      spoken(`${table.seats[seat].name} has `),
      h("b", land.sides[seat].power),
      leads && [icon("crown"), spoken(" and leads")],
    );
  };
  const label = (words) => h("span.label", words);
  const owner = table.seats[land.homeland_of];
  return h(
    "div.banner",
    tinted(empire),
    scenery(empire),
    seats.map(total),
    h("span.command", { "data-card": land.command }, symbol(land.command), label(table.name(land.command))),
    h(
      "span.homeland",
      about(owner ? "homeland" : "land"),
      owner
        ? [seatMark(owner.seat), label(owner.you ? "Your Homeland" : "Homeland"), spoken(` of ${owner.name}`)]
        : label(empire.name),
    ),
  );
}

function side(table, land, seat, isLive) {
  const { cards, seals, free } = land.sides[seat];
  const empire = table.card(table.view.seats[seat].empire);
  const mine = isLive && seat === table.you;
  return h(
    "div.spaces",
    { role: "group", "aria-label": `${table.seats[seat].name}'s side` },
    cards.map((placed) => placedCard(table, placed, empire, isLive ? targetProps(table, placed.space) : null)),
    range(free).map((index) => (mine && index === 0 ? (destination(table, land) ?? nextSpace(table, land)) : h("div.slot"))),
    range(seals).map(() =>
      h("div.sealed", about("seal"), { class: { fresh: table.fresh(land.id) } }, sign("seal"), h("span", "Sealed")),
    ),
  );
}

function targetProps(table, space) {
  const { choice } = table;
  if (choice.offered(`flip:${space}`)) return choice.actionProps(`flip:${space}`);
  if (!isAiming(table)) return null;
  // A Force has an action for each Land or pair of Lands. Those that fit what is picked already come first.
  const forces = choice.matching("force");
  const takes = (action) => action.fields.find((field) => field.options.includes(space));
  const fitting = forces.filter((action) => takes(action) && choice.suits(action.id));
  const actions = fitting.length ? fitting : forces.filter(takes);
  const names = actions.map((action) => takes(action).name);
  const name = names.find((each) => choice.count(each, space)) ?? names.find((each) => !choice.value(each)) ?? names[0];
  return name
    ? choice.optionProps(
        name,
        space,
        actions.map(({ id }) => id),
      )
    : null;
}

function waysOnto({ choice }, land) {
  const faceUp = `play:${land.id}`;
  return {
    up: choice.suits(faceUp) ? choice.actionProps(faceUp) : choice.props(false),
    down: choice.actionProps("play-face-down", { land: land.id }),
    seal: choice.actionProps("cast-seal", { land: land.id }),
  };
}

/** A Force that moves a card has an action for each Land that it could go to. */
function destination(table, land) {
  const { choice } = table;
  const movesHere = ({ id, fields }) => id.endsWith(`:${land.id}`) && fields[0]?.name === "space";
  const move = isAiming(table) && choice.matching("force").find(movesHere);
  if (!move || (choice.value("space") && !move.fields[0].options.includes(choice.value("space")))) return null;
  return h("div.slot.next", choice.actionProps(move.id), icon("forward"), spoken(move.label));
}

/** Once a card is picked, the first empty space takes it: face up where it can, and else face down. */
function nextSpace(table, land) {
  const card = table.card(table.choice.value("card"));
  const open = Object.entries(waysOnto(table, land)).filter(([, props]) => props["data-lit"]);
  if (!card || !open.length) return h("div.slot");
  const [way, props] = open.find(([, each]) => each["aria-pressed"]) ?? open[0];
  const label = `Play ${card.name} face ${way === "up" ? "up" : "down"} on the ${table.name(land.id)}`;
  // The buttons below do the same, so Tab need not stop here.
  return h(
    "div.slot.next",
    props,
    { tabindex: -1 },
    sign(way),
    spoken(label),
    props["aria-pressed"] && h("b", card.power),
  );
}

function ways(table, land) {
  if (!table.seats[table.you]?.you || table.phase !== "battle") return null;
  const { up, down, seal } = waysOnto(table, land);
  const way = (name, words, props) =>
    h("button.way", props, sign(name), h("span", words), spoken(` on the ${table.name(land.id)}`));
  return h("div.ways", way("up", "Face up", up), way("down", "Face down", down), way("seal", "Seal", seal));
}
