// Cubes, Essence, points and orbits, each with a shape of its own and words for screen readers.

import { h } from "../../kit/dom.js";
import { glyph } from "../../kit/icons.js";
import { spoken } from "../../kit/pieces.js";
import { plural } from "../../kit/words.js";

const SIGNS = {
  essence: "M12 2c3 5 7 8 7 13a7 7 0 0 1-14 0c0-5 4-8 7-13z",
  points: "M12 2l3 6.6 7 .7-5.3 4.8 1.6 7.1-6.3-3.8-6.3 3.8 1.6-7.1L2 9.3l7-.7z",
  orbits: "M19 7a8.5 8.5 0 1 1-3-2.6M18 3.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM12 11v2",
  focus: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM12 1v7M12 16v7M1 12h7M16 12h7",
};

export const sign = (name) => glyph(SIGNS[name], { class: `sign-${name}` });
const figure = (name, value, words) => h("span.figure", { title: words }, sign(name), h("span", { "aria-hidden": true }, value), spoken(words));
/** An amount of Essence reads like an amount of cubes, with the number first. */
export const essence = (count) => h("span.cubes", count, sign("essence"), spoken(" Essence "));
export const points = (count) => figure("points", count, plural(count, "point"));
export const income = (count) => figure("essence", `+${count}`, `${count} Essence an eon`);
export const orbits = (count) => figure("orbits", count, `Holds ${plural(count, "planet")}`);

export const elements = (table) => table.catalogue.filter(({ kind }) => kind === "element").map(({ id }) => id);
export const cube = (table, element) => h("span.cube", { class: element, "data-symbol": table.card(element).symbol, "aria-hidden": true });

/** Each element that is there, lightest first. */
export function cubes(table, heap) {
  const some = (element) => h("span.cubes", { key: element }, heap[element], cube(table, element), spoken(` ${element} `));
  return elements(table).filter((element) => heap[element]).map(some);
}

/** Cubes and Essence side by side. */
export function amounts(table, heap, count = 0) {
  return h("span.amounts", count > 0 && essence(count), cubes(table, heap));
}

/** The sum of several `[heap, times]`. */
export function heapOf(...parts) {
  const sum = {};
  for (const [heap, times = 1] of parts) {
    for (const [element, count] of Object.entries(heap)) sum[element] = (sum[element] ?? 0) + count * times;
  }
  return sum;
}

export const sizeOf = (heap) => Object.values(heap).reduce((sum, count) => sum + count, 0);
