// Age of EON's drawings. A pack gives an empire only a colour, so each colour has a look of its own.

import { h } from "../../kit/dom.js";
import { glyph } from "../../kit/icons.js";

const EMBLEMS = {
  flame: "M12 1c1 5 7 8 7 14a7 7 0 0 1-14 0c0-3 1.5-5 3-6.5.3 2 1 3 2 3.5-1-4 0-8 2-11z",
  temple: "M10 3h4v4h2v4h2.5v4H21v3h2v3H13.5v-6h-3v6H1v-3h2v-3h2.5v-4H8V7h2z",
  sun: "M12 7a5 5 0 1 0 0 10 5 5 0 0 0 0-10zM12 0l2 5h-4zM12 24l-2-5h4zM0 12l5-2v4zM24 12l-5 2v-4zM3.5 3.5l5 2-3 3zM20.5 20.5l-5-2 3-3zM20.5 3.5l-2 5-3-3zM3.5 20.5l2-5 3 3z",
  wave: "M1 21C2 10 7 3 14 3c4 0 7 2.5 7 6-2-2-7-2-7 3 0 4 4 6 9 6v3z",
  moon: "M15 2a10 10 0 1 0 7 14A9 9 0 0 1 15 2z",
  peak: "M1 21L9 4l5 9 3-4 6 12z",
  star: "M12 1l3 8 8 3-8 3-3 8-3-8-8-3 8-3z",
};

/** Far to near, on a 300 by 90 grid. */
const SCENERY = {
  volcano: [
    "M0 62l30-16 26 10 34-20 40 22 50-12 40 10 40-24 40 26v32H0z",
    "M70 90l56-50 12-18 7 4 7-5 9 4 12 18 60 47zM146 18c-8-6 2-10-3-18h14c4 7-7 11-4 18z",
    "M0 74l40-6 34 10 60-4 50 6 56-10 60 8v12H0z",
  ],
  jungle: [
    "M0 52q14-20 30-4 16-22 36-2 18-12 30 6h110q12-22 32-6 18-22 36-2 14-10 26 4v42H0z",
    "M140 14h20v12h9v12h11v13h12v14h13v25H95V65h13V51h12V38h11V26h9z",
    "M0 72q16-16 32 0 18-14 34 2 20-10 36 6h96q16-18 34-6 16-16 34-2 18-14 34 0v18H0z",
  ],
  desert: [
    "M0 62q50-22 110-2t190-8v38H0zM62 60l28-30 30 32z",
    "M96 82l62-66 66 66zM232 80l3-44 4-6 4 6 3 44z",
    "M0 78q70-18 150 0t150-6v18H0z",
  ],
  sea: [
    "M0 66l40-10 42-34h16l44 36 60-4 40-14 58 22v28H0z",
    "M116 26q36 7 72 0l-3 8h-9v8h8v5h-8v43h-6V47h-36v43h-6V47h-8v-5h8v-8h-9zM134 35v7h36v-7z",
    "M0 76q12-10 25 0t25 0 25 0 25 0 25 0 25 0 25 0 25 0 25 0 25 0 25 0 25 0v14H0z",
  ],
};

/** `tones` run from the sky to the nearest ground. */
const LOOKS = {
  red: { emblem: "flame", scenery: "volcano", tones: ["#f08a4b", "#c4472c", "#8f2419", "#45100f"] },
  green: { emblem: "temple", scenery: "jungle", tones: ["#b5dc8a", "#4f9f5b", "#1f6340", "#0e3024"] },
  yellow: { emblem: "sun", scenery: "desert", tones: ["#fbe29a", "#dba63f", "#85580f", "#432c0b"] },
  blue: { emblem: "wave", scenery: "sea", tones: ["#a9dcf2", "#4d94cf", "#1f528f", "#10264a"] },
  purple: { emblem: "moon", scenery: "sea", tones: ["#dcb8f5", "#9a68cf", "#5f3599", "#2a174d"] },
  orange: { emblem: "peak", scenery: "desert", tones: ["#fdc98c", "#e7853a", "#9c470f", "#4a210a"] },
  black: { emblem: "star", scenery: "volcano", tones: ["#a4a9b8", "#656b7d", "#383c4a", "#16181f"] },
  white: { emblem: "star", scenery: "jungle", tones: ["#ffffff", "#c2cad3", "#5a6573", "#2b323b"] },
};

/** On a 64 by 64 grid: one headdress for each of an empire's characters. */
const HEADDRESSES = [
  "M32 2l4 12 9-9-1 13 12-4-7 11 12 2-12 6H15L3 27l12-2-7-11 12 4-1-13 9 9z",
  "M10 5c-4 14 1 23 10 26h24c9-3 14-12 10-26-2 9-6 13-13 14l-9-8-9 8C16 18 12 14 10 5z",
  "M32 6C19 6 12 17 12 31L7 54l15-6h20l15 6-5-23C52 17 45 6 32 6z",
];

const SIGNS = {
  physical: "M20 4l-1 5-9 9-4-4 9-9zM4 12l8 8M8 16l-4 4",
  magical: "M11 3l2.2 6.8L20 12l-6.8 2.2L11 21l-2.2-6.8L2 12l6.8-2.2zM19 3v4M17 5h4",
  flip: "M4 10a8 8 0 0 1 15-2M19 3v5h-5M20 14a8 8 0 0 1-15 2M5 21v-5h5",
  "flip-power": "M13 2L5 14h6l-1 8 9-13h-6z",
  "homeland-boost": "M3 12l9-8 9 8M6 10v10h12V10",
  seal: "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20zM12 6l5.2 9H6.8z",
  stone: "M7 4h10l5 6-10 11L2 10zM2 10h20M9 10l3 11 3-11",
  down: "M6 3h12v18H6zM6 9l6-6M6 16L18 4M8 21l10-10",
  up: "M6 3h12v18H6zM12 8l3 4-3 4-3-4z",
};

const lookOf = (empire) => LOOKS[empire?.colour] ?? LOOKS.black;
const hidden = { "aria-hidden": true };

export const sign = (name) => glyph(SIGNS[name]);

/** Props that colour an element, and all within it, for an empire. */
export function tinted(empire) {
  const [sky, far, accent, deep] = lookOf(empire).tones;
  return { style: { "--sky": sky, "--far": far, "--accent": accent, "--deep": deep } };
}

export const emblem = (empire) =>
  h("svg.emblem", hidden, { viewBox: "0 0 24 24" }, h("path", { d: EMBLEMS[lookOf(empire).emblem] }));

export function scenery(empire) {
  const { scenery: name, tones } = lookOf(empire);
  return h(
    "svg.scenery",
    { ...hidden, viewBox: "0 0 300 90", preserveAspectRatio: "xMidYMax slice" },
    h("rect", { width: 300, height: 90, fill: tones[0] }),
    [44, 30, 17].map((r) => h("circle", { cx: 196, cy: 34, r, fill: "#fff", opacity: r < 20 ? 0.75 : 0.16 })),
    SCENERY[name].map((d, depth) => h("path", { d, fill: tones[depth + 1], "fill-rule": "evenodd" })),
  );
}

export function portrait(empire, character) {
  const { tones, emblem: name } = lookOf(empire);
  const [sky, far, accent, deep] = tones;
  return h(
    "svg.portrait",
    { ...hidden, viewBox: "0 0 64 64" },
    h("rect", { width: 64, height: 64, fill: deep }),
    h("circle", { cx: 32, cy: 30, r: 28, fill: accent }),
    h("path", { d: HEADDRESSES[empire.characters.indexOf(character) % HEADDRESSES.length], fill: "#e9bd68" }),
    h("path", { d: "M6 64q4-12 19-14h14q15 2 19 14z", fill: far }),
    h("path", { d: "M20 22q12-8 24 0v15q-3 13-12 18-9-5-12-18z", fill: sky, stroke: deep, "stroke-width": 1.5 }),
    h("path", {
      d: "M22.5 32l8 3-1.5 2.5-5-1zM41.5 32l-8 3 1.5 2.5 5-1zM28 46h8l-2 2h-4zM32 37l1.6 6h-3.2z",
      fill: deep,
    }),
    h("path", { d: EMBLEMS[name], fill: accent, transform: "translate(27.5 21) scale(.38)" }),
  );
}
