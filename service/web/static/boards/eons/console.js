// The strip between a seat's bodies and its hand, where the move is put together and sent.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { seatMark, spoken } from "../../kit/pieces.js";
import { joined, plural } from "../../kit/words.js";
import { portrait } from "./art.js";
import { amounts, cube, elements, essence, heapOf, sizeOf } from "./figures.js";
import { costOf } from "./hand.js";
import { bodyName } from "./systems.js";

/** Actions with nothing to fill in, which one click sends unless they have a caution. */
const AT_ONCE = { pass: "Pass", "end-turn": "End your turn", withhold: "Leave it off", keep: "Keep your hand" };

function strip(table, advice, verb, ...work) {
  const { choice } = table;
  const atOnce = ([id, label]) => {
    const onclick = () => table.playNow(id);
    return choice.offered(id) && id !== choice.action?.id && h("button.button.small", { key: id, "data-lit": true, "data-action": id, onclick }, label);
  };
  const send = verb && h("button.button.small.primary", { "data-send": choice.complete, disabled: !choice.complete, onclick: () => table.send() }, icon("check"), AT_ONCE[choice.action?.id] ?? verb);
  return [h("div.order", h("p", [advice].flat().map((part) => (typeof part === "string" ? table.explain(part) : part))), h("div.buttons", Object.entries(AT_ONCE).map(atOnce), send)), work];
}

const ownBodies = ({ view, you }) => view.seats[you].bodies;
const heading = (table, body) => h("span.subject", portrait(table.card(body.card)), h("span", bodyName(table, body)));

function targets(table) {
  const { choice, view, seats } = table;
  const target = (seat) => (body) =>
    choice.takers("target", body.id).length > 0 &&
    h("button.pick", { key: body.id }, choice.optionProps("target", body.id), seatMark(seat), spoken(`${seats[seat].name}: `), heading(table, body));
  return h("div.picks", h("span.label", "Target"), view.seats.map((own, seat) => own.bodies.map(target(seat))));
}

const chosenCard = ({ catalogue, choice }) => catalogue.find(({ plays }) => plays?.some((play) => play.action === choice.action?.id));

/** The ways and targets of the chosen card. They open under the hand, so that the cards stay where they are. */
export function aiming(table) {
  const { choice } = table;
  const card = chosenCard(table);
  if (!card) return null;
  const way = (play) => h("button.pick", { key: play.action }, choice.actionProps(play.action), play.way ? `Or ${play.way}` : "The usual way", costOf(table, play));
  const rows = [card.plays.length > 1 && h("div.picks", h("span.label", "Way"), card.plays.map(way)), choice.field("target") && targets(table)];
  return rows.some(Boolean) && h("section.console.live", { key: "aiming" }, rows);
}

function create(table) {
  const { choice } = table;
  const { action } = choice;
  const card = chosenCard(table);
  if (card) {
    const { text } = card.plays.find((play) => play.action === action.id);
    return strip(table, [h("b", `${card.name}: `), text, !choice.complete && h("b", " Click a lit target.")], "Play");
  }
  if (action?.id.startsWith("focus:")) return strip(table, `${action.label}. It is then safe from rivals' cards.`, "Move the Focus");
  const steps = [choice.matching("play").length > 0 && "a lit card to play it", choice.matching("focus").length > 0 && "one of your bodies to put your Focus on it"].filter(Boolean);
  return strip(table, steps.length ? `Click ${steps.join(", or ")}.` : "None of your cards can be played now.", choice.offered("pass") ? "Play" : "Move the Focus");
}

/** A reaction's id lists its recipes and how often each runs, as in `carbon-fusion:2,fission:1`. */
function reactionFace(table, reaction) {
  const runs = reaction.split(",").map((run) => run.split(":")).map(([recipe, times]) => [table.card(recipe), Number(times)]);
  const total = (side) => heapOf(...runs.map(([recipe, times]) => [recipe[side], times]));
  const price = runs.reduce((sum, [recipe, times]) => sum + recipe.essence * times, 0);
  return [amounts(table, total("takes"), price), icon("forward"), spoken("into"), amounts(table, total("gives"))];
}

/** A star with too many reactions to list offers to show those that run one recipe so many times. */
function narrowing({ choice }, star) {
  const narrow = choice.offered(`narrow:${star.id}`);
  if (!narrow) return null;
  const { options, labels } = narrow.fields[0];
  const option = (recipe) => h("button.pick", { key: recipe }, choice.actionProps(narrow.id, { recipe }), labels[recipe]);
  return h("div.picks.narrowing", h("span.hint", "Only some are listed. List those with"), options.map(option));
}

function fusion(table) {
  const { choice } = table;
  const row = (star) => {
    const [fuse, burnOut] = [choice.offered(`fuse:${star.id}`), choice.offered(`burn-out:${star.id}`)];
    const option = (reaction) => {
      const props = choice.actionProps(fuse.id, { reaction });
      return h("button.pick", { key: reaction, "data-field": "reaction", "data-option": reaction }, props, reactionFace(table, reaction));
    };
    const picks = h("div.picks", fuse?.fields[0].options.map(option), burnOut && h("button.pick", choice.actionProps(burnOut.id), "Let it burn out"));
    return (fuse || burnOut) && h("div.job", { key: star.id, role: "group", "aria-label": (fuse ?? burnOut).label }, heading(table, star), picks, narrowing(table, star));
  };
  const verb = { "burn-out": "Burn out", narrow: "List them" }[choice.action?.id.split(":")[0]] ?? "Fuse";
  return strip(table, "Pick a reaction for one star. Fuel that it does not use stays on it.", verb, ownBodies(table).map(row));
}

/** Two trays. A click on a cube moves it to the other. */
function trays(table, action, name, source, titles) {
  const { choice } = table;
  const { limits, costs } = choice.offered(action).fields.find((field) => field.name === name);
  const picked = choice.value(name) ?? {};
  const handful = (element, by) => {
    const count = by > 0 ? source[element] - (picked[element] ?? 0) : (picked[element] ?? 0);
    const lit = by > 0 ? choice.canAdd(name, element) : count > 0;
    const onclick = () => choice.choose(action, { [name]: heapOf([picked], [{ [element]: by }]) });
    const props = { key: element, "aria-pressed": null, "data-step": by, "data-field": name, "data-option": element, class: { none: !count } };
    return h("button.handful", choice.props(lit, false, onclick), props, h("b", count), cube(table, element), spoken(` ${element}: ${by > 0 ? "move one to" : "take one out of"} ${titles[1]}`), by > 0 && costs && h("span.price", "at ", essence(costs[element])));
  };
  const tray = (title, by) => h("div.tray", h("span.label", title), elements(table).filter((element) => element in limits).map((element) => handful(element, by)));
  return h("div.trays", { class: { long: Object.keys(limits).length > 2 } }, tray(titles[0], 1), icon("forward"), tray(titles[1], -1));
}

function harvest(table) {
  const { choice } = table;
  const row = (star) => {
    const left = sizeOf(star.fuel) + sizeOf(star.fresh) - sizeOf(choice.value(star.id) ?? {});
    const note = h("span.hint", { class: { warning: !left } }, left ? `${plural(left, "cube")} of fuel left` : "No fuel left");
    return choice.field(star.id) && h("div.job", { key: star.id, role: "group", "aria-label": table.name(star.card) }, h("div", heading(table, star), note), trays(table, "harvest", star.id, star.fresh, ["Leave", "Take"]));
  };
  const takeAll = h("button.button.small", { "data-all": true, onclick: () => choice.choose("harvest", choice.prompt.default.args) }, "Take all");
  const count = Object.values(choice.args).reduce((sum, heap) => sum + sizeOf(heap), 0);
  return strip(table, ["Click the new cubes that you want. ", takeAll], count ? `Take ${plural(count, "cube")}` : "Take", ownBodies(table).map(row));
}

function purchase(table) {
  const { costs, budget } = table.choice.offered("buy").fields[0];
  const price = Object.entries(table.choice.value("cubes") ?? {}).reduce((sum, [element, count]) => sum + count * costs[element], 0);
  const advice = price ? ["These cost ", essence(price), ", which leaves you ", essence(budget - price)] : ["Click the cubes that you want. You have ", essence(budget)];
  return strip(table, advice, "Buy", trays(table, "buy", "cubes", table.view.stockpile, ["For sale", "Buy"]));
}

function work(table) {
  const { choice, view, you } = table;
  const count = (name) => sizeOf(choice.value(name) ?? {});
  if (choice.offered("buy")) return purchase(table);
  if (choice.offered("harvest")) return harvest(table);
  if (choice.matching("fuse", "burn-out").length) return fusion(table);
  if (choice.offered("discard")) return strip(table, "Click the cards that you do not want. You then draw a full hand.", count("cards") ? `Discard ${count("cards")}` : "Discard");
  if (choice.offered("return")) {
    const advice = `Your pool may keep ${view.threshold} cubes. Picked to return: ${count("cubes")} of ${choice.field("cubes").min}.`;
    return strip(table, advice, "Return", trays(table, "return", "cubes", view.seats[you].pool, ["Keep", "Return"]));
  }
  if (choice.offered("orbit")) {
    const best = h("button.button.small", { "data-all": true, onclick: () => choice.choose("orbit", choice.prompt.default.args) }, "Pick the best");
    return strip(table, [`Click the planets that stay in orbit: ${choice.value("planets").length} of ${choice.field("planets").max}. `, best], "Put into orbit");
  }
  return create(table);
}

/** It keeps its place between turns, so that the hand does not jump. */
export function moveConsole(table) {
  const { choice, seats } = table;
  const waiting = seats.filter((seat) => seat.waiting).map(({ name }) => name);
  if (!choice.prompt && !waiting.length) return null;
  return h("section.console", { key: "console", class: { live: Boolean(choice.prompt) } }, choice.prompt ? work(table) : h("div.order", h("p.muted", `To move: ${joined(waiting)}`)));
}
