// What everyone can see: each civilization's Ages, and its levels in the sets of Advances.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { noted } from "../../kit/keywords.js";
import { seatColour, seatMark, seatTag, spoken, zone } from "../../kit/pieces.js";
import { plural, range } from "../../kit/words.js";
import { aspectSign, emblem } from "./art.js";
import { dyeOf, levelIn, ofKind, tiles } from "./cards.js";

export const SEATS_IN_A_ROW = 4;

const SOURCES = { greatness: ["crown", "Greatness"], exemplary: ["star", "Exemplary melds"], leads: ["flag", "leads"], going_out: ["check", "going out"] };
const DONE = { trade: "Done", age: "Chosen" };

function timeline({ view, card, changes }, own, seat) {
  const justMelded = changes.some((change) => change.meld && change.seat === seat && change.meld.age === own.ages.at(-1));
  const place = (index) => {
    const age = card(own.ages[index]);
    const isNext = index === own.ages.length && own.next_aspect && !view.over;
    if (!age) return isNext ? h("li.due", aspectSign(own.next_aspect), spoken(`Next: a ${own.next_aspect} Age`)) : h("li", { "aria-hidden": true });
    const props = { class: [age.aspect, { fresh: justMelded && index === own.ages.length - 1 }], "data-card": age.id };
    return h("li", props, aspectSign(age.aspect), spoken(`${age.name}, level `), h("b", age.level));
  };
  return h("ol.timeline", { "aria-label": `Ages: ${own.ages.length} of ${view.melds_to_go_out}` }, range(view.melds_to_go_out).map(place));
}

function civilization(table, seat) {
  const { view, you } = table;
  const own = view.seats[seat.seat];
  const source = ([key, [sign, words]]) =>
    own.breakdown[key] > 0 && h("span", noted(key), icon(sign), own.breakdown[key], spoken(` for ${words}`));
  return h(
    "li.civilization",
    { key: seat.seat, style: { "--seat": seatColour(seat.seat) } },
    h("div.banner", seatTag(seat), h("span.points", h("b", own.score), spoken(" points"))),
    timeline(table, own, seat.seat),
    h(
      "p.standing",
      h("span", plural(own.hand_size, "card")),
      h("span.earned", Object.entries(SOURCES).map(source)),
      own.ready && !view.over && DONE[view.phase] && h("span.done", icon("check"), DONE[view.phase]),
    ),
    own.hand && seat.seat !== you && h("div.tiles", tiles(table, own.hand)),
  );
}

export function civilizations(table) {
  const props = { "aria-label": "Civilizations", style: { "--across": table.seats.length > SEATS_IN_A_ROW ? Math.ceil(table.seats.length / 2) : table.seats.length } };
  return h("ul.civilizations", props, table.seats.map((seat) => civilization(table, seat)));
}

function setTable(table, set) {
  const { view, seats, you, changes } = table;
  const cell = (seat, ...rest) => h("td", { class: { own: seat === you }, style: { "--seat": seatColour(seat) } }, ...rest);
  const level = (advance) => (own, seat) => {
    const [value, leads] = [levelIn(own.levels, advance), own.leads.includes(advance)];
    const raised = changes.some((change) => change.seat === seat && change.meld?.advances.includes(advance));
    return cell(seat, value > 0 && h("span.rank", { class: { leads, raised } }, value, leads && spoken(", leads")));
  };
  const row = (advance) => {
    const held = view.seats[you]?.hand?.includes(advance);
    const label = h("span.advance", emblem(advance), h("span", table.name(advance)), held && [h("i.in-hand"), spoken(", in your hand")]);
    return h("tr", h("th", { scope: "row", "data-card": advance }, label), view.seats.map(level(advance)));
  };
  const bonus = (own, seat) => {
    if (own.exemplary.includes(set.id)) return cell(seat, h("span.won", icon("star"), spoken("Greatness and Exemplary")));
    if (own.greatness.includes(set.id)) return cell(seat, h("span.won", icon("crown"), spoken("Greatness")));
    const count = levelIn(own.progress, set.id);
    return cell(seat, count > 0 && `${count}/${set.advances.length}`);
  };
  return h(
    "div.set",
    { key: set.id },
    dyeOf(table, set.id),
    h("h3", { "data-card": set.id }, h("span", set.name), h("span.worth", plural(set.points, "pt"))),
    h(
      "table",
      { "aria-label": set.name },
      h("thead", h("tr", h("th", { scope: "col" }, spoken("Advance")), seats.map(({ seat, name }) => h("th", { scope: "col", title: name }, seatMark(seat), spoken(name))))),
      h("tbody", set.advances.map(row)),
      h("tfoot", h("tr", h("th", { scope: "row" }, "Bonus"), view.seats.map(bonus))),
    ),
  );
}

export function chronicle(table) {
  const sets = ofKind(table, "set").sort((one, other) => other.advances.length - one.advances.length);
  const key = (sign, words) => h("span", h("span", { "aria-hidden": true }, sign), h("span", table.explain(words)));
  return zone(
    "The chronicle of Advances",
    { class: ["chronicle", { crowded: table.seats.length > 3 }], key: "chronicle" },
    h(
      "p.legend",
      key(h("span.rank.leads", 2), "Leads alone"),
      key(h("span.won", icon("crown")), "Greatness: a level in the whole set"),
      key(h("span.won", icon("star")), "Exemplary too: all in one meld"),
      table.you !== null && key(h("i.in-hand"), "In your hand"),
    ),
    h("div.sets", sets.map((set) => setTable(table, set))),
  );
}
