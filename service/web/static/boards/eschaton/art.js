// Symbols, the cards' sigils and the map's scenery.

import { h } from "../../kit/dom.js";
import { glyph } from "../../kit/icons.js";
import { range } from "../../kit/words.js";

const SYMBOLS = {
  zeal: "M13.5 2L5 13.5h6L9.5 22 19 10h-6.5z",
  divination: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 8.5c2 2 2 5 0 7-2-2-2-5 0-7z",
  influence: "M5 3h14c0 7-3 10-7 10S5 10 5 3zM12 13v8M7 21h10",
  aggression: "M21 3l-1 5-9 8-3-3 8-9zM5 11l8 8M9 15l-6 6",
  scour: "M15 3a9.3 9.3 0 1 0 6 13A8.5 8.5 0 0 1 15 3z",
  inspire: "M5 22V2M5 4h15l-4 4.5 4 4.5H5",
  ward: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z",
  discount: "M5 19L19 5M7 5a2 2 0 1 0 .1 0M17 15a2 2 0 1 0 .1 0",
  favor: "M12 2l2.6 7.4L22 12l-7.4 2.6L12 22l-2.6-7.4L2 12l7.4-2.6z",
  recruit: "M10 3C6 6 5 9 6 12c-2 2-3 5-3 9h14c0-4-1-7-3-9 1-3 0-6-4-9zM19 4v6M16 7h6",
  sacrifice: "M12 2c1 5 7 7 7 13a7 7 0 0 1-14 0c0-3 2-4 3-6 1 2 1 2 2 3 2-3 2-6 2-10z",
  plague: "M12 2.5c-5 0-8 3-8 8 0 3 1.5 4.5 3.5 5.5v5h9v-5c2-1 3.5-2.5 3.5-5.5 0-5-3-8-8-8zM8.5 10v2M15.5 10v2M12 17.5V21",
  curse: "M12 22L6 3.5 21.5 15h-19L18 3.5z",
  dispel: "M8 4a9 9 0 0 0-4 12M16 20a9 9 0 0 0 4-12M14 2l-4 8 4 4-4 8",
  march: "M4 5l7 7-7 7M13 5l7 7-7 7",
  advance: "M3 12h17M13 5l7 7-7 7",
  bolster: "M12 4v16M4 12h16",
  slaughter: "M4 4l16 16M20 4L4 20M3 15l6 6M21 15l-6 6",
  cube: "M12 2.5l8.5 4.5v10L12 21.5 3.5 17V7zM3.5 7l8.5 5 8.5-5M12 12v9.5",
  citadel: "M5 21V4h3v3h2.5V4h3v3H16V4h3v17zM12 21v-6",
  omen: "M8 11a5 5 0 1 0 .1 0M5 11L15 2M11 12l11-10M13 19l9-9",
  event: "M12 3v2M6 17V11a6 6 0 0 1 12 0v6l2 1H4zM10 21h4",
};

export const symbol = (name) => Object.hasOwn(SYMBOLS, name) && glyph(SYMBOLS[name], { class: `sign-${name}` });

/** A silhouette, and the parts of it that glow. */
const FIGURES = {
  cultist: ["M0-19C-9-13-12-4-10 4-16 8-19 15-20 24h40C19 15 16 8 10 4 12-4 9-13 0-19z", "M0-10C-5-6-6 0-4 4L0 8l4-4C6 0 5-6 0-10z"],
  fiend: ["M-8-7C-14-10-15-16-13-21-22-14-20-3-12 2-11 10-5 14 0 22 5 14 11 10 12 2 20-3 22-14 13-21 15-16 14-10 8-7 3-9-3-9-8-7z", "M-9 0l7 4-5 2zM9 0L2 4l5 2zM-3 11h6l-3 5z"],
  relic: ["M-13-9h26C13 2 8 7 2 8v8l8 5h-20l8-5V8C-8 7-13 2-13-9z", "M0-22l4 6-4 5-4-5zM0-5l3 4-3 4-3-4z"],
  edict: ["M-10-17h24c-4 1-4 4-4 7v23c0 3-2 5-5 5h-20c4-1 4-4 4-7v-24z", "M-7-11H6v2H-7zM-7-5H6v2H-7zM0 3a5 5 0 1 0 .1 0z"],
  aura: ["M-9 21L-15 5l3-1 4 6V-7h3V4h1v-15h3V4h1V-9h3V5h1V-4h3v17l-3 8z", "M-5 12q4-5 8 0-4 5-8 0zM-1-22l3 4-3 4-3-4z"],
};

const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 99991, 7);

function starPath(points, skip, radius) {
  const corner = (index) => [Math.sin, Math.cos].map((wave) => (-radius * wave((2 * Math.PI * index) / points)).toFixed(1)).join(" ");
  return range(points).map((index) => `M${corner(index)}L${corner(index + skip)}`).join("");
}

const emblem = (name, transform) => h("path.emblem", { d: SYMBOLS[name], transform });

/** Each card has a star of its own, worked out from its id, behind the figure of its kind. A cultist wears its stat. */
export function sigil({ id, kind }, stat) {
  const hash = hashOf(id);
  const points = 5 + (hash % 7);
  const [body, glow] = FIGURES[kind] ?? [];
  return h(
    "svg.sigil",
    { viewBox: "-24 -24 48 48", "aria-hidden": true },
    h("circle.runes", { r: 34, "stroke-dasharray": `1 ${2 + (hash % 3)} ${2 + (hash % 5)} 2` }),
    h("circle", { r: 29 }),
    h("path", { d: starPath(points, 2 + ((hash >> 3) % Math.floor((points - 3) / 2)), 29) }),
    body && [h("path.silhouette", { d: body }), h("path.glow", { d: glow })],
    kind === "cultist" && stat && emblem(stat, "translate(-6.6 9.5) scale(0.55)"),
  );
}

export function eclipse() {
  return h("svg.eclipse", { viewBox: "-30 -30 60 60", "aria-hidden": true }, h("path", { d: starPath(13, 4, 29) }), h("circle", { r: 18 }), emblem("divination", "translate(-12 -12)"));
}

/** Words in a territory's name, the colour of its ground, and what stands on it. */
const TERRAINS = [
  [/citadel|throne|keep|castle/i, "#43222f", "M-6 7V-5h3v2h2v-2h2v2h2v-2h3V7zM0 7V2"],
  [/peak|mount|crag|hill/i, "#343a4c", "M-11 6l7-13 5 9 3-5 7 9M-4-7l-1 6 2 3"],
  [/wood|forest|grove/i, "#24342b", "M0 8V-2L-5-7M0 1l6-6M0-2l1-7M-3-5h-4M3-2h4"],
  [/mire|moor|marsh|fen/i, "#303423", "M-8 6H8M0 6V-5M-3 6l-3-8M3 6l3-8"],
  [/port|coast|isle|bay|sea/i, "#22363f", "M-9-1q3-5 6 0t6 0 6 0M-7 5q3-5 6 0t6 0"],
  [/abbey|temple|grave|shrine/i, "#33283f", "M-5 7V-2l5-8 5 8v9zM0 7V1"],
  [/city|town|road|gate/i, "#40312a", "M-9 6V0l4-4 4 4v6zM-1 6h9v-9L4-7 0-3"],
  [/field|waste|plain/i, "#383131", "M-8 6H8M-4 6V-2a4 4 0 0 1 8 0v8M0-2v5M-2 0h4"],
];

export function terrainOf({ id, name }) {
  const [, ground, scenery] = TERRAINS.find(([words]) => words.test(name)) ?? TERRAINS[hashOf(id) % TERRAINS.length];
  return { ground, scenery };
}
