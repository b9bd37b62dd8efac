// The bar that says what a click will do, and sends it. Everything in it comes from the prompt.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about } from "../../kit/keywords.js";
import { seatTag } from "../../kit/pieces.js";
import { plural, titled } from "../../kit/words.js";
import { symbol } from "./art.js";
import { harmOf } from "./cautions.js";

/** The verbs that need a target. One is in hand at a time, since a territory can be the target of several. */
const AIMED = {
  march: "March from a lit territory.",
  bolster: "Click a territory once for each cube.",
  advance: "Advance from a lit territory.",
  slaughter: "Click a rival's cubes once for each to destroy.",
  plague: "Choose a territory to infect.",
  curse: "Choose a cult to Curse.",
  dispel: "Choose what to dispel.",
  summon: "Choose where your cubes appear.",
  smite: "Choose the cubes to destroy.",
  convert: "Choose the cubes to convert.",
};
const HINTS = {
  play: "Click an Edict or Aura to play it.",
  draw: "Click your deck to draw.",
  divine: "Click the Arcana deck to look into it.",
  recruit: "Recruit from the Conclave.",
  purge: "Choose a card of your discard pile to burn.",
  sacrifice: "A card's flame sends it to your Pyre.",
};

const AIMED_AT_CUBES = ["slaughter", "smite", "convert"];

const verbOf = (action) => action?.id.split(":")[0];
const offeredOf = (choice, verbs) => Object.keys(verbs).filter((verb) => choice.matching(verb).length);
const momentOf = ({ view }) => `${view.round} ${view.turn?.step}`;

export function verbInHand(table) {
  const { choice, local } = table;
  const offered = offeredOf(choice, AIMED);
  const wanted = [verbOf(choice.action), local.moment === momentOf(table) && local.verb];
  return wanted.find((verb) => offered.includes(verb)) ?? offered[0] ?? null;
}

export function verbProps(table, verb) {
  const { choice, local } = table;
  const take = () => {
    Object.assign(local, { verb, moment: momentOf(table) });
    choice.clear();
  };
  return { ...choice.props(choice.matching(verb).length, verbInHand(table) === verb, take), "data-verb": verb };
}

/** Props that make a thing a control only while the prompt offers this action. One that only harms is not gold. */
export function whenOffered(table, id) {
  return table.choice.offered(id) && { ...table.choice.actionProps(id), class: { harmful: harmOf(table, id) } };
}

/** Of the actions that begin like this, those that do not only harm. */
export const sensible = (table, within) => table.choice.matching(within).filter(({ id }) => !harmOf(table, id));

/** Each further click adds a cube, and one past the most starts again. */
export function addCube(choice) {
  const cubes = choice.field("cubes");
  if (cubes && choice.value("cubes") < cubes.max) choice.set("cubes", choice.value("cubes") + 1);
  else choice.clear();
}

export function orders(table) {
  const { choice, seats } = table;
  if (!choice.prompt) {
    const awaited = seats.find((seat) => seat.waiting);
    const words = awaited ? [h("bdi", awaited.name), " is to move."] : "Nobody is to move.";
    return h("div.orders", h("p.advice", words));
  }
  const verbs = offeredOf(choice, AIMED);
  const inHand = verbInHand(table);
  const tool = (verb) => h("button.tool", { key: verb }, about(verb), verbProps(table, verb), symbol(verb), titled(verb));
  const target = ({ id, label }) => h("button.tool", { key: id }, whenOffered(table, id), label);
  const harmfulLast = () => [...new Set([...sensible(table, inHand), ...choice.matching(inHand)])];
  return h(
    "div.orders.asking",
    verbs.length > 1 && h("div.tools", { role: "group", "aria-label": "Commands" }, verbs.map(tool)),
    h("p.advice", { "aria-live": "polite" }, { class: { harms: choice.action && harmOf(table, choice.action.id) } }, table.explain(advice(table, inHand) ?? "")),
    choice.action ? sending(table) : closing(table),
    ["curse", "dispel"].includes(inHand) && h("div.tools.targets", harmfulLast().map(target)),
    AIMED_AT_CUBES.includes(inHand) && seats.length > 2 && victims(table, inHand),
  );
}

/** On a phone a cube is too small to tap, so the territory is tapped, and the victim is chosen here. */
function victims(table, verb) {
  const { choice, seats } = table;
  const victim = ({ id }) => h("button.tool", { key: id }, choice.actionProps(id), seatTag(seats[id.split(":")[2]]));
  const here = verbOf(choice.action) === verb ? sensible(table, choice.action.id.replace(/:\d+$/, "")) : [];
  return h("div.tools.victims", { role: "group", "aria-label": "Whose cubes" }, here.length ? here.map(victim) : h("span.hint", "Tap a territory, then pick the rival here."));
}

function advice(table, inHand) {
  const { choice, name } = table;
  const { action } = choice;
  if (action?.id === "keep") return `${choice.prompt.text}.`;
  if (choice.caution?.harms) return choice.caution.text;
  if (action && choice.field("to")) return choice.value("to") ? `${action.label} to ${name(choice.value("to"))}` : `${action.label}: where to?`;
  if (action) return action.label;
  const [other] = offeredOf(choice, HINTS);
  if (other === "recruit" && inHand === "march") return "Recruit in the Conclave, or March from a lit territory.";
  if (inHand === "slaughter" && !sensible(table, inHand).length) return "No rival shares a territory with you.";
  return AIMED[inHand] ?? HINTS[other];
}

function sending({ choice, send }) {
  const amount = choice.action.fields.find((field) => field.kind === "integer");
  const kept = Object.values(choice.value("cards") ?? {}).reduce((sum, count) => sum + count, 0);
  const verb = verbOf(choice.action);
  const words = kept ? `Keep ${plural(kept, "card")}` : titled(verb);
  return h(
    "div.sending",
    amount && stepper(choice, amount),
    h("button.button.small.primary", { "data-send": true, disabled: !choice.complete, onclick: () => send() }, icon("check"), words),
    verb !== "keep" && h("button.button.small.quiet.undo", { "aria-label": "Start again", onclick: () => choice.clear() }, icon("cross")),
  );
}

function stepper(choice, { name, min, max }) {
  const [value, noun] = [choice.value(name), name === "cubes" ? "cube" : "card"];
  const button = (way, words, to) => {
    const props = { "aria-label": `${words} ${noun}s`, "aria-disabled": to < min || to > max, onclick: () => choice.set(name, to) };
    return h("button.step", props, icon(way));
  };
  return h("span.stepper", button("minus", "Fewer", value - 1), h("output", plural(value, noun)), button("plus", "More", value + 1));
}

function closing({ choice, playNow }) {
  const [action] = choice.matching("pass", "end-turn");
  const onclick = () => playNow(action.id);
  return action && h("button.button.small", { "data-action": action.id, "data-close": true, onclick }, action.label, icon("forward"));
}
