// The strip above the hand, for the moves that are made of cubes and reactions.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { spoken } from "../../kit/pieces.js";
import { plural } from "../../kit/words.js";
import { portrait } from "./art.js";
import { amounts, cube, cubes, elements, essence, heapOf, sizeOf } from "./figures.js";
import { bodyName } from "./systems.js";

const ownBodies = ({ view, you }) => view.seats[you].bodies;
const heading = (table, body, note) => h("div.subject", portrait(table.card(body.card)), h("span", bodyName(table, body)), note);

/** A few words, and a button that enters the prompt's default. */
function shortcut({ choice, explain }, words, label) {
  const { action, args } = choice.prompt.default;
  return h("div.order", h("p", explain(words)), h("button.button.small", { "data-all": true, onclick: () => choice.choose(action, args) }, label));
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
  const option = (recipe) => h("button.pick", { key: recipe, "data-field": "recipe", "data-option": recipe }, choice.actionProps(narrow.id, { recipe }), labels[recipe]);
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
    return (fuse || burnOut) && h("div.job", { key: star.id, role: "group", "aria-label": (fuse ?? burnOut).label }, heading(table, star, h("span.hint", "Fuel ", cubes(table, star.fuel))), picks, narrowing(table, star));
  };
  return ownBodies(table).map(row);
}

/** Two trays. A click on a cube moves it to the other. Every click counts, even a doubled one, so none of them sends. */
function trays(table, action, name, source, titles) {
  const { choice } = table;
  const { limits, costs } = choice.offered(action).fields.find((field) => field.name === name);
  const picked = choice.value(name) ?? {};
  const handful = (element, by) => {
    const count = by > 0 ? source[element] - (picked[element] ?? 0) : (picked[element] ?? 0);
    const lit = by > 0 ? choice.canAdd(name, element) : count > 0;
    const onclick = () => choice.draft(action, { [name]: heapOf([picked], [{ [element]: by }]) });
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
    return choice.field(star.id) && h("div.job", { key: star.id, role: "group", "aria-label": table.name(star.card) }, heading(table, star, note), trays(table, "harvest", star.id, star.fresh, ["Leave", "Take"]));
  };
  return [shortcut(table, "Pick the new cubes that you want.", "Take all"), ownBodies(table).map(row)];
}

function work(table) {
  const { choice, view, you } = table;
  if (choice.offered("buy")) return trays(table, "buy", "cubes", view.stockpile, ["For sale", "Buy"]);
  if (choice.offered("return")) return trays(table, "return", "cubes", view.seats[you].pool, ["Keep", `Return ${choice.field("cubes").min}`]);
  if (choice.offered("harvest")) return harvest(table);
  if (choice.offered("orbit")) return shortcut(table, `Planets in orbit: ${choice.value("planets").length} of ${choice.field("planets").max}.`, "Pick the best");
  return choice.matching("fuse", "burn-out").length > 0 && fusion(table);
}

export function moveConsole(table) {
  const parts = work(table);
  return parts && h("section.console", { key: "console" }, parts);
}
