// An emblem for each Advance, and a landscape for each Age.

import { h } from "../../kit/dom.js";
import { glyph } from "../../kit/icons.js";
import { range } from "../../kit/words.js";

const ring = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

const AMPHORA = "M8 3h8M10 3v4c-5 2-4 9 0 12v2h4v-2c4-3 5-10 0-12V3M10 5C4 4 4 9 7 11M14 5c6-1 6 4 3 6M7.5 13h9";
const EMBLEMS = new Map(Object.entries({
  metallurgy: "M2 9h19v3l-5 2v3l3 3H7l3-3v-3C6 14 3 12 2 9zM12 6V3M8 6L6 4M16 6l2-2",
  "military-doctrine": "M20 4v4L10 17l-3-3 9-10zM5 12l7 7M8 16l-4 4",
  equestrian: "M7 21c0-4 4-6 5-10l-5 2-3-2 6-6V2l3 2c6 1 8 9 6 17zM11 7.5v.1",
  "siege-craft": "M6 21l1-11-2-2V3h3v2h2.5V3h3v2H16V3h3v5l-2 2 1 11zM10 21v-4a2 2 0 0 1 4 0v4M12 9v2",
  cartography: "M3 6l6-2 6 2 6-2v14l-6 2-6-2-6 2zM9 4v14M15 6v14",
  "ship-building": "M2 15l3 1.5h14l3-1.5c-1 4-3 6-6 6H8c-3 0-5-2-6-6zM12 2v2M12 13v3.5M6 4h11c2 3 2 6 0 9H6c2-3 2-6 0-9z",
  navigation: `${ring(12, 12, 9)}M16.5 7.5L14 14l-6.5 2.5L10 10zM10 10l4 4`,
  engineering: "M2 5h20M2 8h20v12h-2v-5a3 3 0 0 0-6 0v5h-4v-5a3 3 0 0 0-6 0v5H2zM7 5v3M12 5v3M17 5v3",
  architecture: "M3 9l9-6 9 6zM6 12v6M10 12v6M14 12v6M18 12v6M3 21h18",
  tools: "M13 3l8 8-3 3-8-8zM13 9L3 19l2 2 10-10",
  invention: `${ring(12, 12, 9)}${ring(12, 12, 2)}M12 3v7M12 14v7M4.2 7.5l6 3.5M13.8 13l6 3.5M4.2 16.5l6-3.5M13.8 11l6-3.5`,
  science: "M9 3h6M10 3v6l-6 10c0 1 1 2 2 2h12c1 0 2-1 2-2L14 9V3M7 15h10",
  mathematics: "M4 20V3l17 17zM8 16v-3.5l3.5 3.5z",
  philosophy: `M5 3l4 2h6l4-2v11a7 7 0 0 1-14 0z${ring(9, 10, 1.8)}${ring(15, 10, 1.8)}M11 14l1 2 1-2`,
  law: "M12 3v18M8 21h8M5 6h14M5 6l-3 8a3 2.5 0 0 0 6 0zM19 6l-3 8a3 2.5 0 0 0 6 0z",
  ethics: "M12 21C-2 12 4 0 12 7c8-7 14 5 0 14z",
  government: "M4 20h16M4 17L3 7l5 4 4-7 4 7 5-4-1 10z",
  politics: "M3 4h12v8H9l-3 3v-3H3zM18 9h3v9h-3v3l-3-3h-5v-3",
  painting: "M21 3c-4 1-9 6-11 9l2 2c3-2 8-7 9-11zM8 14c-4 0-2 5-5 6 4 2 8 0 7-4z",
  sculpture: `${ring(12, 6, 3.5)}M5 13c2-2 12-2 14 0l-3 4H8zM10 17v4M14 17v4M7 21h10`,
  fashion: "M8 3c1 3 7 3 8 0l5 4-2 3-3-1 2 12H6L8 9l-3 1-2-3zM8 13h8",
  coinage: `${ring(12, 12, 9)}M9.5 9.5h5v5h-5zM12 6v.1M12 18v.1M6 12h.1M18 12h.1`,
  economics: "M9 8L7 3h10l-2 5zM9 8c-7 6-7 13 3 13s10-7 3-13M10 15h4M12 13v4",
  industry: "M3 21V11l5 3v-3l5 3V3h5l2 18zM7 17.5h1M11 17.5h1",
  religion: "M12 2c1 3 4 4 4 7a4 3.5 0 0 1-8 0c0-2 3-3 4-7zM4 15h16M7 15v6M17 15v6M5 21h14",
  theology: "M12 3l10 17H2zM7.5 15c3-3.5 6-3.5 9 0-3 3-6 3-9 0zM12 14.8v.1",
  mythology: "M14 2L5 14h6l-1 8 9-12h-6z",
  astronomy: "M11 3a9 9 0 1 0 10 11A8 8 0 0 1 11 3zM17 4v6M14 7h6",
  literature: "M12 6c-2-2-6-2-9-1v13c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1zM12 6v13",
  poetry: "M21 3C11 3 6 9 7 17c8 1 13-5 14-14zM3 21L15 9M12 12h5",
  writing: "M5 3h14v18H5zM8 7h3M14 7h2M8 11h1M12 11h4M8 15h5M16 15v2",
  music: "M4 3c5 2 0 7 1 12s13 5 14 0-4-10 1-12M6.5 7h11M10 7v11.5M14 7v11.5M8 21.5h8",
  dance: `${ring(13, 4, 2)}M5 5c2 5 10 3 15 6M12 9l-1 5 1 8M11 14l5 2 3-1M11 14l-5 4`,
  theatre: "M4 3c5 2 11 2 16 0v9c0 12-16 12-16 0zM7.5 10h2.5M14 10h2.5M8.5 14.5c2 3 5 3 7 0",
  sports: "M7 3h10v6a5 5 0 0 1-10 0zM7 5H3c0 4 2 6 4.5 6M17 5h4c0 4-2 6-4.5 6M12 14v6M8 21h8",
  "martial-arts": "M2 8h8M14 8h8M2 12h8M14 12h8M10 7h4v6h-4zM10 13l-5 6 3 2 4-7 4 7 3-2-5-6",
  medicine: "M3 11h18c0 4-2 6-5 7v3H8v-3c-3-1-5-3-5-7zM12 11l6-8 2 2-4 6",
  agriculture: "M12 22V3M12 9C9 9 7 7 7 4c3 0 5 2 5 5 0-3 2-5 5-5 0 3-2 5-5 5M12 17c-4 0-6-2-6-6 4 0 6 2 6 6 0-4 2-6 6-6 0 4-2 6-6 6",
  "food-preservation": AMPHORA,
  "animal-husbandry": "M3 3c0 4 2 5 5 5h8c3 0 5-1 5-5M7 8l2 11c1 3 5 3 6 0l2-11M7 9l-4 2M17 9l4 2M10 12v.1M14 12v.1M10 18h4",
}));

const DYES = ["#9c2f2a", "#17657f", "#8a5220", "#3f4c9c", "#6d3486", "#a23463", "#7a6212", "#4f5867", "#1d6b62", "#a8431a", "#7d4747", "#47691f"];

export const dye = (index) => DYES[index % DYES.length];

/** A custom pack's Advances get the amphora. */
export const emblem = (advance) => glyph(EMBLEMS.get(advance) ?? AMPHORA);

const SUN = `${ring(12, 12, 4)}M12 2v3M12 19v3M2 12h3M19 12h3M5 5l2 2M17 17l2 2M5 19l2-2M17 7l2-2`;
const MOON = "M11 3a9 9 0 1 0 10 11A8 8 0 0 1 11 3z";

export const aspectSign = (aspect) => glyph(aspect === "positive" ? SUN : MOON);
export const swapSign = () => glyph("M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4");

/** A temple by day or a ruin by night, with a column for each Advance that the Age takes. */
export function landscape({ aspect, level }) {
  const stands = aspect === "positive";
  const pitch = Math.min(9, 60 / level);
  const [left, right] = [40 - (pitch * level) / 2, 40 + (pitch * level) / 2];
  const column = (index) => {
    const top = stands ? 27 : 24 + ((index * 7 + level * 3) % 13);
    return `M${left + pitch * (index + 0.22)} 44V${top}l${pitch * 0.56} ${stands ? 0 : 3 - (index % 2) * 5}V44z`;
  };
  const roof = stands ? `M${left - 2} 26v-3L40 15L${right + 2} 23v3z` : "";
  return h(
    "svg.landscape",
    { viewBox: "0 0 80 52", preserveAspectRatio: "xMidYMax slice", "aria-hidden": true },
    h("path.orb", { d: stands ? ring(40, 25, 19) : "M65 5a8 8 0 1 0 9 10 7 7 0 0 1-9-10z" }),
    h("path.hills", { d: "M-80 36q40-8 80 4 12-11 26-2t28-2 26 1 80-4v19H-80z" }),
    h("path.stone", { d: `${range(level).map(column).join("")}${roof}M${left - 3} 44H${right + 3}v3H160v5H-80v-5H${left - 3}z` }),
  );
}
