// The board of a game that has none of its own: any view, set out as lists and tiles.

import { h } from "../kit/dom.js";
import { seatTag, zone } from "../kit/pieces.js";
import { titled } from "../kit/words.js";

const isRecord = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const isSimple = (value) => value === null || typeof value !== "object";

export function draw(table) {
  const entries = Object.entries(table.view);
  const simple = entries.filter(([, value]) => isSimple(value));
  const section = ([key, value]) => {
    const bySeat = ["seats", "players"].includes(key) && value.length === table.seats.length;
    const tile = (each, seat) => h("div.plain-tile", h("h3", seatTag(table.seats[seat])), shown(table, each));
    return zone(titled(key), { key }, bySeat ? h("div.plain-tiles", value.map(tile)) : shown(table, value));
  };
  return h(
    "div.plain",
    simple.length > 0 && zone("The table", facts(table, simple)),
    entries.filter(([, value]) => !isSimple(value)).map(section),
  );
}

function facts(table, entries) {
  const fact = ([key, value]) =>
    h(
      "div",
      { class: { wide: !isSimple(value) && Object.keys(value).length } },
      h("dt", table.name(key)),
      h("dd", shown(table, value)),
    );
  return h("dl.plain-facts", entries.map(fact));
}

function shown(table, value) {
  if (value === null) return h("span.muted", "–");
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return value;
  if (typeof value === "string")
    return h("span", { "data-card": value }, /^[a-z0-9_:-]+$/.test(value) ? table.name(value) : value);
  if (!Object.keys(value).length) return h("span.muted", "None");
  if (isRecord(value)) return facts(table, Object.entries(value));
  if (value.every(isSimple))
    return h(
      "div.row",
      value.map((each) => h("span.chip", shown(table, each))),
    );
  return h(
    "div.plain-tiles",
    value.map((each) => h("div.plain-tile", shown(table, each))),
  );
}
