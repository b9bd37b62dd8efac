// The middle of the table: the phase wheel, the entropy track, the stockpile and the fusion chart.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { keyword, noted } from "../../kit/keywords.js";
import { spoken, zone } from "../../kit/pieces.js";
import { plural, range, titled } from "../../kit/words.js";
import { portrait } from "./art.js";
import { amounts, cube, cubes, elements, essence, sizeOf } from "./figures.js";

const PHASES = ["create", "account", "plan", "fusion", "harvest", "purchase"];
const [RIM, HUB, LABEL] = [79, 29, 55];

function wheel({ view }) {
  const point = (sixths, radius) => [Math.sin((sixths * Math.PI) / 3) * radius, -Math.cos((sixths * Math.PI) / 3) * radius];
  const sector = (phase, index) => {
    const [from, to] = [index - 0.5, index + 0.5];
    const d = `M${point(from, RIM)}A${RIM} ${RIM} 0 0 1 ${point(to, RIM)}L${point(to, HUB)}A${HUB} ${HUB} 0 0 0 ${point(from, HUB)}z`;
    const [x, y] = point(index, index % 3 ? LABEL + 1 : LABEL);
    return h("g", noted(phase), { class: { now: phase === view.phase } }, h("path", { d }), h("text", { x, y: y + 3.5 }, titled(phase)));
  };
  const props = { viewBox: "-80 -80 160 160", role: "group", "aria-label": `Eon ${view.eon}, ${titled(view.phase)} phase` };
  return h("svg.wheel", props, PHASES.map(sector), h("text.hub-label", { y: -8 }, "EON"), h("text.hub", { y: 15 }, view.eon));
}

function entropy({ view, changes }) {
  const { entropy: left, starting_entropy: start, threshold } = view;
  const mark = (index) => h("i", { class: { left: index < left }, style: { "--heat": index / Math.max(1, start - 1) } });
  const note = left === 0 ? "The next Account is the last" : threshold === null ? "No limit on pools" : `Pools keep ${threshold} cubes`;
  return zone(
    [keyword("entropy", "Entropy"), h("b.countdown", { class: { fresh: changes.some((change) => "entropy" in change) } }, left), h("span.hint", { class: { ending: left === 0 } }, note)],
    { class: "entropy" },
    h("div.track", { role: "img", "aria-label": `${left} of ${start} left` }, range(start).map(mark)),
  );
}

function stockpile(table) {
  const { view } = table;
  const pile = (element) =>
    h(
      "div.pile",
      { key: element },
      h("span.heap", cube(table, element), h("b", view.stockpile[element])),
      h("span", table.name(element)),
      element in view.prices ? h("span", spoken("costs "), essence(view.prices[element])) : h("span.unsold", "Not sold"),
    );
  const lost = sizeOf(view.destroyed) > 0 && h("span.hint", "Out of the game ", cubes(table, view.destroyed));
  return zone([keyword("stockpile", "Stockpile"), lost], { class: "stockpile" }, h("div.piles", elements(table).map(pile)));
}

function chart(table) {
  const row = ({ id, name, takes, gives, essence: price }) =>
    h("li", { key: id, "data-card": id }, h("span.recipe", name), amounts(table, takes, price), icon("forward"), spoken("gives"), amounts(table, gives));
  return zone(keyword("fusion", "Fusion chart"), { class: "chart" }, h("ul", table.catalogue.filter(({ kind }) => kind === "recipe").map(row)), pileTabs(table));
}

function pileTabs({ view, local, redraw }) {
  const tab = (name, label) => {
    const onclick = () => {
      local.pile = local.pile === name ? null : name;
      redraw();
    };
    return h("button", { "aria-expanded": local.pile === name, onclick }, label);
  };
  const deck = `Deck ${view.deck_size}`;
  return h("p.decks", icon("cards"), view.deck ? tab("deck", deck) : h("span", deck), tab("discards", `Discards ${sizeOf(view.discards)}`));
}

export function cardChip(table, id, copies = 1) {
  return h("span.chip", { "data-card": id }, portrait(table.card(id)), table.name(id), copies > 1 && ` ×${copies}`);
}

export function openPile(table) {
  const { view, local } = table;
  if (local.pile === "deck" && view.deck) return zone("The deck, from the top", { key: "pile", class: "open-pile" }, h("div.row", view.deck.map((id) => cardChip(table, id))));
  const chips = () => Object.entries(view.discards).sort().map(([id, copies]) => cardChip(table, id, copies));
  return local.pile === "discards" && zone(`Discards: ${plural(sizeOf(view.discards), "card")}`, { key: "pile", class: "open-pile" }, h("div.row", chips()));
}

export const cosmos = (table) => h("div.cosmos", wheel(table), entropy(table), stockpile(table), chart(table));
