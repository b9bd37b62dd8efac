// A portrait of each card, on a grid from -30 to 30. A custom pack's cards get the portrait of their kind.

import { h } from "../../kit/dom.js";
import { range } from "../../kit/words.js";

const disc = (r, fill, more) => h("circle", { r, fill }, more);
const at = (cx, cy, ...parts) => h("g", { transform: `translate(${cx} ${cy})` }, parts);
const tilted = (degrees, ...parts) => h("g", { transform: `rotate(${degrees})` }, parts);
const patch = (d, fill, opacity = 1) => h("path", { d, fill, opacity });
const line = (d, stroke, width = 1.5, opacity = 1) => h("path", { d, stroke, opacity, fill: "none", "stroke-width": width, "stroke-linecap": "round" });
const sparks = (colour, ...places) => places.map(([x, y, size]) => patch(`M${x} ${y - size}Q${x} ${y} ${x + size} ${y}Q${x} ${y} ${x} ${y + size}Q${x} ${y} ${x - size} ${y}Q${x} ${y} ${x} ${y - size}`, colour));

const glows = new Map();

function glow(r, colour) {
  glows.set(colour, `eons-glow-${colour.slice(1)}`);
  return disc(r, `url(#${glows.get(colour)})`);
}

const star = (r, colour) => [glow(r + 13, colour), disc(r, colour), glow(r, "#fff")];
const planet = (colour, ...surface) => [disc(18, colour), surface, disc(18.2, "url(#eons-shade)")];
const craters = (colour) => [at(-7, -6, disc(4, colour)), at(6, 3, disc(3, colour)), at(-4, 9, disc(2.2, colour)), at(6, -10, disc(1.8, colour))];
const bands = (colour) => line("M-13-10q13 3 26 0M-16.5-2q16 4 33 0M-15 7q15 4 30 0", colour, 3);
const lands = (colour) => patch("M-12-11q7-6 12-2t-3 7-2 7-8-1 1-11zM5 0q6-5 10 0t-4 11-6-3 0-8z", colour);
const cracks = (colour) => line("M-14-8l8 3 4-8M-6-5l3 9-8 6M-3 4l10-2 6-9M7 2l2 11", colour);
const rings = (colour) => tilted(-18, line("M-17-5C-38 0-28 8 0 8S38 0 17-5", colour, 2.2, 0.9));
const cloud = (one, other) => [at(-9, 5, glow(21, one)), at(9, -5, glow(21, other)), at(0, -8, glow(15, one)), at(10, 10, glow(14, one)), sparks("#fff", [-4, 0, 4], [12, -9, 2.5], [8, 11, 2])];
const rays = (count, colour, reach) => range(count).map((index) => tilted((360 * index) / count, patch(`M-2.5 0L0 ${-reach + (index % 2) * 9}L2.5 0z`, colour)));
const beams = (colour) => tilted(38, patch("M0 0L-5-33H5zM0 0L-5 33H5z", colour, 0.75));
const fieldLines = (colour) => tilted(38, line("M0 0C26-26 26 26 0 0C-26-26-26 26 0 0", colour, 1, 0.8));

const KINDS = {
  star: () => star(13, "#ffd76a"),
  planet: () => planet("#9a8f85", craters("#6f655d")),
  nebula: () => cloud("#e0559a", "#7c6bff"),
  "black-hole": () => [glow(30, "#ff8a3c"), disc(14, "#ffd9a0"), disc(12.5, "#000"), tilted(-14, line("M-14-3C-40 1-24 6 0 6S40 1 14-3", "#ffc477", 2.5))],
  "neutron-star": () => [fieldLines("#8fd0ff"), star(5, "#bfe6ff")],
  life: () => [glow(28, "#2fae6a"), line("M0 20V-2", "#b9f5b0", 2.5), patch("M0 6C-14 6-19-3-19-12-7-12 0-6 0 6zM0-1C0-14 8-20 19-20 19-8 12-1 0-1z", "#8ce68a")],
  civilization: () => [glow(30, "#d6a23c"), patch("M-20 16V2h7v-9h7v13h3v-20l3-9 3 9V0h4v-8h7V5h6v11q-20-5-40 0z", "#ffe3a0"), line("M-25 22q25-8 50 0", "#6fc7ff", 2.5)],
  event: () => [glow(28, "#b07cff"), rays(8, "#ecdcff", 24)],
};

const CARDS = new Map(Object.entries({
  "red-dwarf": () => star(8, "#ff5f4a"),
  "orange-dwarf": () => star(10, "#ff9d3f"),
  "white-dwarf": () => star(6, "#e4edff"),
  "red-giant": () => star(17, "#f4603a"),
  "blue-giant": () => star(17, "#5aa6ff"),
  "binary-star": () => [at(-9, 4, star(10, "#ffd76a")), at(13, -8, star(6, "#8cc4ff"))],
  "red-supergiant": () => star(22, "#e03a30"),
  "iron-planet": () => planet("#8e9bb0", cracks("#5a6478")),
  "carbon-planet": () => planet("#4c4a5a", sparks("#dfe6ff", [-7, -6, 5], [5, 5, 3.5], [-6, 8, 2.5])),
  "gas-giant": () => [planet("#e5b97f", bands("#b5743f")), rings("#f2dfba")],
  "ice-giant": () => planet("#8fdcec", bands("#5fb3d6")),
  "desert-planet": () => planet("#e0a458", line("M-13-7q5-5 10 0t12-2M-15 3q6-5 12 0t16-1M-8 11q5-4 12 0", "#a96a2c")),
  "ocean-planet": () => planet("#2f7fe0", line("M-11-9q7-4 13-1M-4-1q9-4 17 0M-13 6q6 4 14 3", "#dff2ff", 2, 0.85)),
  "garden-planet": () => planet("#3a8fd8", lands("#62c462")),
  "molten-planet": () => [glow(27, "#ff5a1f"), planet("#4a2420", cracks("#ffa03a"))],
  "dark-nebula": () => [cloud("#4a4f9c", "#7a4f8c"), at(3, 3, glow(15, "#05050f"))],
  "planetary-nebula": () => [glow(30, "#ff8a5c"), glow(22, "#35e0d0"), disc(16, "none", { stroke: "#ffb98a", "stroke-width": 3, opacity: 0.55 }), disc(2, "#fff")],
  pulsar: () => [beams("#9be8ff"), fieldLines("#c9a8ff"), star(5, "#dff4ff")],
  supernova: () => [glow(30, "#ff6a3c"), rays(14, "#ffd98a", 29), star(6, "#fff3cf")],
  "cosmic-collision": () => [h("g", { transform: "translate(-11 6) scale(.8)" }, KINDS.planet()), h("g", { transform: "translate(13 -9) scale(.55)" }, planet("#c9764a")), at(3, -3, glow(17, "#ff9d3f"), sparks("#fff3cf", [0, 0, 13]))],
  "comet-strike": () => [patch("M-17 8L26-24-8 18z", "#8fdcec", 0.45), line("M-12 13L22-12M-12 13L12-20", "#dff7ff", 1, 0.7), at(-12, 13, star(6, "#c8f3ff"))],
  "gamma-ray-burst": () => [glow(26, "#9a5cff"), beams("#d9ff7a"), star(4, "#f3ffd0")],
  "tidal-stripping": () => [line("M-8-8C8-18 28-10 22 4S6 8 14 0", "#ffbf70", 3, 0.8), at(-12, 2, star(12, "#ff9d3f")), at(17, 1, disc(3, "#fff"))],
  stardust: () => [glow(26, "#7a63d6"), sparks("#ffeab0", [-3, -2, 11], [15, -13, 5], [13, 12, 6], [-18, 12, 4], [-17, -15, 3])],
}));

const framed = ([key, draw]) => [key, h("svg.portrait", { key, viewBox: "-30 -30 60 60", "aria-hidden": true }, draw())];
const BY_CARD = new Map([...CARDS].map(framed));
const BY_KIND = new Map(Object.entries(KINDS).map(framed));

export const portrait = ({ id, kind }) => BY_CARD.get(id) ?? BY_KIND.get(kind);

const stop = (offset, colour, opacity) => h("stop", { offset, "stop-color": colour, "stop-opacity": opacity });

/** The gradients that the portraits refer to. */
export const PAINTS = h(
  "svg.paints",
  { "aria-hidden": true },
  h("radialGradient", { id: "eons-shade", cx: 0.32, cy: 0.28, r: 0.85 }, stop(0, "#fff", 0.3), stop(0.45, "#000", 0), stop(1, "#03030f", 0.85)),
  [...glows].map(([colour, id]) => h("radialGradient", { id }, stop(0, colour, 1), stop(0.5, colour, 0.6), stop(1, colour, 0))),
);
