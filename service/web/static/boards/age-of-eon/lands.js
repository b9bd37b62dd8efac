// The three Lands, with each side's spaces above and below.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about, noted } from "../../kit/keywords.js";
import { seatMark, spoken } from "../../kit/pieces.js";
import { range } from "../../kit/words.js";
import { scenery, sign, tinted } from "./art.js";
import { placedCard, symbol } from "./cards.js";

export const PLAYS = ["play", "play-face-down", "cast-seal"];

/** Whether the player has reached for their Force, which lights up its targets. */
export const isAiming = ({ choice, local }) =>
  choice.action
    ? choice.matching("force").includes(choice.action)
    : choice.begun && !choice.value("card") && local.aimingAt === choice.prompt?.id;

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
      noted(owner ? "homeland" : "land"),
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
  const forces = choice.matching("force");
  const name = fieldAmong(forces, space);
  if (!name) return null;
  return forces.length > 1 && forces[0].fields.length > 1 ? pairProps(choice, forces, space) : choice.optionProps(name, space, "force");
}

const fieldFor = ({ fields }, space) => fields.find(({ options }) => options.includes(space))?.name;
const fieldAmong = (actions, space) => actions.map((action) => fieldFor(action, space)).find(Boolean);

/** A Force on two cards has an action for each Land or pair of Lands. The first card is held, and the second decides. */
function pairProps(choice, forces, space) {
  const picked = Object.values(choice.args).filter(Boolean);
  const pairWith = (other) => (action) => ({ action, args: { [fieldFor(action, other)]: other, [fieldFor(action, space)]: space } });
  const pair = picked.flatMap((other) => forces.map(pairWith(other))).find(({ action, args }) => action.fields.every(({ name }) => args[name]));
  const pressed = picked.includes(space);
  const onclick = () => {
    if (pair && !pressed) return choice.choose(pair.action.id, pair.args);
    const held = pressed ? picked.find((each) => each !== space) : space;
    choice.clear();
    return held ? choice.set(fieldAmong(forces, held), held) : choice.goOn();
  };
  return { ...choice.props(true, pressed, onclick), "data-option": space };
}

/** The ways to put the picked card on a Land. Each is unlit until a card is picked. */
function waysOnto({ choice }, land) {
  const way = (id, args) => (choice.value("card") && choice.suits(id) ? choice.actionProps(id, args) : choice.props(false));
  return { up: way(`play:${land.id}`), down: way("play-face-down", { land: land.id }), seal: way("cast-seal", { land: land.id }) };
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
  const ways = waysOnto(table, land);
  const way = ["up", "down"].find((each) => ways[each]["data-lit"]);
  if (!way) return h("div.slot");
  const { power } = table.card(table.choice.value("card"));
  const chosen = Object.keys(ways).find((each) => ways[each]["aria-pressed"]);
  const words = `Face ${way}`;
  return h(
    "div.slot.next",
    ways[way],
    sign(chosen ?? way),
    chosen ? [h("b", power), spoken(` ${words}`)] : h("span", words),
    spoken(` on the ${table.name(land.id)}`),
  );
}

/** The ways that the empty space does not offer. */
function ways(table, land) {
  if (!table.seats[table.you]?.you || table.phase !== "battle") return null;
  const { up, down, seal } = waysOnto(table, land);
  const way = (name, words, props) =>
    h("button.way", props, sign(name), h("span", words), spoken(` on the ${table.name(land.id)}`));
  return h("div.ways", way("down", "Face down", up["data-lit"] ? down : table.choice.props(false)), way("seal", "Seal", seal));
}

export function describe(table, action, args) {
  const [verb, land = args.land] = action.id.split(":");
  if (!PLAYS.includes(verb) || !args.card || !land) return null;
  const move = `Play your ${table.card(args.card).power} face ${verb === "play" ? "up" : "down"} on the ${table.name(land)}`;
  return verb === "cast-seal" ? `${move}, and cast a Seal` : move;
}
