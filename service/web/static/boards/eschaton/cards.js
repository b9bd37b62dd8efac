// Cards at three sizes, and the figures printed on them.

import { h } from "../../kit/dom.js";
import { noted } from "../../kit/keywords.js";
import { seatColour, seatMark, spoken } from "../../kit/pieces.js";
import { titled } from "../../kit/words.js";
import { sigil, symbol } from "./art.js";

const STATS = ["zeal", "divination", "influence", "aggression", "scour", "inspire"];

export const statsOf = (card) => STATS.filter((stat) => card[stat] > 0);
export const signed = (amount) => (amount < 0 ? `−${-amount}` : `+${amount}`);

/** `[id, copies]` for a list of ids, or for counts by id. */
export function tally(cards) {
  if (!Array.isArray(cards)) return Object.entries(cards);
  return [...new Set(cards)].map((id) => [id, cards.filter((each) => each === id).length]);
}

const highestOf = (card) => statsOf(card).sort((a, b) => card[b] - card[a])[0];
export const portrait = (card) => sigil(card, highestOf(card));

/** A cultist takes the colour of its highest figure, and any other card that of its kind. */
export const tint = (card) => ({ class: `tint-${(card.kind === "cultist" && highestOf(card)) || card.kind}` });

export const figure = (stat, amount) => h("span.points", symbol(stat), h("b", amount), spoken(` ${titled(stat)} `));
export const namedFigure = (stat, amount, ...props) => h("span.points", ...props, symbol(stat), h("b", amount), ` ${titled(stat)} `);
/** One that stands alone, and so has a note of its own. */
export const keywordFigure = (stat, amount) => namedFigure(stat, amount, noted(stat));

/** A seat's number of something, on a cube of its colour and with its shape. */
export function seatCube({ seat, name }, amount, words, ...props) {
  const look = { key: seat, title: name, style: { "--seat": seatColour(seat) } };
  return h("span.cube", look, ...props, seatMark(seat), spoken(`${name}: `), h("b", amount), spoken(` ${words} `));
}

export function fullCard(table, id, copies, props, stamp) {
  const card = table.card(id);
  const stats = statsOf(card);
  return h(
    "div.card",
    { key: id, "data-card": id, class: { wordy: !stats.length && card.text.length > 45, several: copies > 1 } },
    tint(card),
    props,
    h("span.card-head", card.name),
    h(
      "span.card-art",
      portrait(card),
      h("span.kind", titled(card.kind)),
      card.favor > 0 && figure("favor", card.favor),
      copies > 1 && h("b.copies", `×${copies}`),
      stamp,
    ),
    h("span.card-text", stats.length ? stats.map((stat) => namedFigure(stat, card[stat])) : card.text),
  );
}

/** A card's name alone. Its text shows on hover, focus or a tap, and is read out with it. */
export function cardChip(table, id, copies = 1, ...props) {
  const card = table.card(id);
  const name = [h("span", card.name), copies > 1 && h("b", `×${copies}`), spoken(` (${card.text}) `)];
  return h("span.slip", { key: id, "data-card": id }, tint(card), ...props, name);
}

export const cardChips = (table, cards, props = null) => tally(cards).map(([id, copies]) => cardChip(table, id, copies, props));
