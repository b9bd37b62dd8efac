// The bar that says what a click will do, and sends it. Everything in it comes from the prompt.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { plural, titled } from "../../kit/words.js";
import { symbol } from "./art.js";

/** The verbs that need a target. One is in hand at a time, since a territory can be the target of several. */
const AIMED = {
  march: "March from a lit territory.",
  bolster: "Click a territory once for each cube.",
  advance: "Advance from a lit territory.",
  slaughter: "Click lit cubes once for each to destroy.",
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

/** Props that make a thing a control only while the prompt offers this action. */
export const whenOffered = ({ choice }, id) => (choice.offered(id) ? choice.actionProps(id) : null);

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
  const tool = (verb) => h("button.tool", { key: verb }, verbProps(table, verb), symbol(verb), titled(verb));
  const target = ({ id, label }) => h("button.tool", { key: id }, choice.actionProps(id), label);
  return h(
    "div.orders.asking",
    verbs.length > 1 && h("div.tools", { role: "group", "aria-label": "Commands" }, verbs.map(tool)),
    h("p.advice", { "aria-live": "polite" }, advice(table, inHand)),
    choice.action ? sending(table) : closing(table),
    ["curse", "dispel"].includes(inHand) && h("div.tools.targets", choice.matching(inHand).map(target)),
  );
}

function advice({ choice, name }, inHand) {
  const { action } = choice;
  if (action?.id === "keep") return `${choice.prompt.text}.`;
  if (action && choice.field("to")) return choice.value("to") ? `${action.label} to ${name(choice.value("to"))}` : `${action.label}: where to?`;
  if (action) return action.label;
  const [other] = offeredOf(choice, HINTS);
  if (other === "recruit" && inHand === "march") return "Recruit in the Conclave, or March from a lit territory.";
  return AIMED[inHand] ?? HINTS[other];
}

function sending({ choice, send }) {
  const amount = choice.action.fields.find((field) => field.kind === "integer");
  const kept = Object.values(choice.value("cards") ?? {}).reduce((sum, count) => sum + count, 0);
  const verb = verbOf(choice.action);
  const words = verb === "keep" ? `Keep ${kept ? plural(kept, "card") : "nothing"}` : titled(verb);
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

function closing({ choice, send }) {
  const [action] = choice.matching("pass", "end-turn");
  const onclick = () => {
    choice.choose(action.id);
    send();
  };
  return action && h("button.button.small", { "data-action": action.id, "data-close": true, onclick }, action.label, icon("forward"));
}
