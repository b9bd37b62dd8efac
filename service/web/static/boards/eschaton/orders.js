// The row of commands, and of what a chosen one still needs: a target, a victim or a number.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about } from "../../kit/keywords.js";
import { seatMark } from "../../kit/pieces.js";
import { plural, titled } from "../../kit/words.js";
import { symbol } from "./art.js";
import { harmOf } from "./cautions.js";

/** Each verb's part of the board, which a phone shows first, and its advice. The first that is offered starts in hand. */
export const VERBS = {
  keep: { stage: "cards", advice: "Pick what to keep." },
  purge: { stage: "cards", advice: "Pick a card of your discard pile to burn." },
  play: { stage: "cards", advice: "Pick an Edict or Aura to play it." },
  draw: { stage: "cards", advice: "Pick your deck to draw." },
  divine: { stage: "cards", advice: "Pick the Arcana deck to look into it." },
  recruit: { stage: "conclave", advice: "Pick a cultist in the Conclave." },
  march: { stage: "map", advice: "Pick a lit territory, then a neighbour." },
  bolster: { stage: "map", advice: "Pick a territory once for each cube." },
  advance: { stage: "map", advice: "Pick a lit territory, then a neighbour." },
  slaughter: { stage: "map", advice: "Pick a territory once for each cube to destroy." },
  plague: { stage: "map", advice: "Pick a territory to infect." },
  summon: { stage: "map", advice: "Pick where your cubes appear." },
  smite: { stage: "map", advice: "Pick the cubes to destroy." },
  convert: { stage: "map", advice: "Pick the cubes to convert." },
  curse: { stage: "cults", advice: "Pick a cult to Curse." },
  dispel: { stage: "cults", advice: "Pick what to dispel." },
  sacrifice: { stage: "cards", advice: "A card's flame sends it to your Pyre." },
};
const AIMED_AT_CUBES = ["slaughter", "smite", "convert"];

const verbOf = (action) => action?.id.split(":")[0];
const offeredVerbs = (choice) => Object.keys(VERBS).filter((verb) => choice.matching(verb).length);
const momentOf = ({ view }) => `${view.round} ${view.turn?.step}`;

/** One verb is in hand at a time, since a territory can be the target of several. */
export function verbInHand(table) {
  const { choice, local } = table;
  const offered = offeredVerbs(choice);
  const wanted = [verbOf(choice.action), local.moment === momentOf(table) && local.verb];
  return wanted.find((verb) => offered.includes(verb)) ?? offered[0] ?? null;
}

/** The map is lit for the verb in hand, or else for the first that it takes. */
export const verbOnMap = (table) => [verbInHand(table), ...offeredVerbs(table.choice)].find((verb) => VERBS[verb]?.stage === "map");

/** Props that make a thing a control only while the prompt offers this action. One that only harms is not gold. */
export function whenOffered(table, id) {
  return table.choice.offered(id) && { ...table.choice.actionProps(id), class: { harmful: harmOf(table, id) } };
}

/** The actions that begin like this, with those that only harm last. */
export function harmfulLast(table, within) {
  const harms = ({ id }) => Boolean(harmOf(table, id));
  return table.choice.matching(within).toSorted((one, other) => harms(one) - harms(other));
}

/** Each further click adds a cube, and one past the most starts again. */
export function addCube(choice) {
  const cubes = choice.field("cubes");
  if (cubes && choice.value("cubes") < cubes.max) choice.set("cubes", choice.value("cubes") + 1);
  else choice.clear();
}

export function orders(table) {
  const { choice } = table;
  const [verbs, inHand] = [offeredVerbs(choice), verbInHand(table)];
  if (!inHand) return table.canAct && h("div.orders");
  const hasTools = verbs.length > 1 && verbs.some((verb) => VERBS[verb].stage !== "cards");
  const amount = choice.action?.fields.find(({ kind, min, max }) => kind === "integer" && min < max);
  const details = [AIMED_AT_CUBES.includes(verbOf(choice.action)) && victims(table), amount && stepper(choice, amount)];
  const target = ({ id, label }) => h("button.tool", { key: id }, whenOffered(table, id), label);
  return h(
    "div.orders.asking",
    hasTools && h("div.tools.commands", { role: "group", "aria-label": "Commands" }, verbs.map((verb) => tool(table, verb))),
    h("p.guidance", table.explain(advice(table, inHand))),
    details.some(Boolean) && h("div.tools.details", details),
    VERBS[inHand].stage === "cults" && h("div.tools.targets", harmfulLast(table, inHand).map(target)),
  );
}

function tool(table, verb) {
  const { choice, local } = table;
  const take = () => {
    Object.assign(local, { verb, moment: momentOf(table) });
    choice.clear();
    choice.goOn(); // The move has begun, so a hint makes way.
  };
  const props = { key: verb, "data-verb": verb, "data-shows": VERBS[verb].stage };
  return h("button.tool", props, about(verb), choice.props(true, verbInHand(table) === verb, take), symbol(verb), titled(verb));
}

function advice(table, inHand) {
  if (inHand === "recruit" && verbOnMap(table) === "march") return "Recruit in the Conclave, or March from a lit territory.";
  const isAlone = inHand === "slaughter" && table.choice.matching(inHand).every(({ id }) => harmOf(table, id));
  return isAlone ? "No rival shares a territory with you." : VERBS[inHand].advice;
}

/** A territory stands for the first rival in it. These say whose cubes are meant instead. */
function victims(table) {
  const { choice, seats } = table;
  const victim = ({ id }) => {
    const { seat, name } = seats[id.split(":")[2]];
    return h("button.tool.victim", { key: id, "aria-label": name }, whenOffered(table, id), seatMark(seat), h("bdi", name));
  };
  const here = harmfulLast(table, choice.action.id.replace(/:\d+$/, ""));
  return here.length > 1 && h("div.tools.victims", { role: "group", "aria-label": "Whose cubes" }, here.map(victim));
}

function stepper(choice, { name, min, max }) {
  const [value, noun] = [choice.value(name), name === "cubes" ? "cube" : "card"];
  const button = (way, words, to) => {
    const props = { "aria-label": `${words} ${noun}s`, "aria-disabled": to < min || to > max, onclick: () => choice.set(name, to) };
    return h("button.step", props, icon(way));
  };
  return h("span.stepper", button("minus", "Fewer", value - 1), h("output", plural(value, noun)), button("plus", "More", value + 1));
}
