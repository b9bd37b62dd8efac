// Age of EON's cards: Attacks in a hand and on a Land, and characters.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { spoken } from "../../kit/pieces.js";
import { joined } from "../../kit/words.js";
import { emblem, portrait, sign, tinted } from "./art.js";

const EFFECT_WORDS = {
  flip: () => "Flip a card on its Land",
  "flip-power": (amount) => `Flips a rival ${amount} on its Land`,
  "homeland-boost": (amount) => `+${amount} on your Homeland`,
};

export const symbol = (name) => h("span.symbol", { class: name }, sign(name));

const unspoken = { "aria-hidden": true };

const face = (table, card) => [
  h("span.corner", unspoken, h("b", card.power), h("span.symbols", card.symbols.map(symbol))),
  h("span.crest", emblem(table.card(card.empire))),
];

const described = (card) => `${card.name}, ${joined(card.symbols)}`;

export function attackCard(table, id, props) {
  const card = table.card(id);
  const words = card.effect && (EFFECT_WORDS[card.effect]?.(card.amount) ?? card.text);
  return h(
    "div.card.attack",
    { key: id, "data-card": id },
    tinted(table.card(card.empire)),
    props,
    face(table, card),
    spoken(`${described(card)}. ${card.text}`),
    h(
      "span.effect",
      unspoken,
      words ? [sign(card.effect), h("span", words)] : h("span.plain-name", table.name(card.empire)),
    ),
  );
}

/** A card on a Land. Its owner, and anyone who has seen it face up, still knows a face-down one. */
export function placedCard(table, placed, empire, props) {
  const card = placed.card && table.card(placed.card);
  const scores = placed.power !== (placed.face_up ? card.power : 0);
  const label = [
    placed.face_up ? "Face up" : "Face down",
    card && described(card),
    placed.protected && "protected",
    `scores ${placed.power}`,
  ];
  return h(
    "div.card.attack.placed",
    { key: placed.space, "data-card": placed.card },
    spoken(label.filter(Boolean).join(", ")),
    { class: { "card-back": !placed.face_up, fresh: table.fresh(placed.space) } },
    tinted(card ? table.card(card.empire) : empire),
    props,
    placed.face_up
      ? face(table, card)
      : [card && h("span.known", unspoken, icon("eye"), card.power), h("span.crest", emblem(empire))],
    placed.face_up && card.effect && !scores && h("span.effect", sign(card.effect)),
    scores && h("span.boost", unspoken, placed.protected && icon("shield"), `=${placed.power}`),
  );
}

export function characterCard(table, id, ...rest) {
  const character = table.card(id);
  const empire = table.card(character.empire);
  return h(
    "div.card.character",
    { key: id },
    tinted(empire),
    portrait(empire, id),
    h(
      "span.character-words",
      h("b", character.name, spoken(". ")),
      h("span.threshold", `Force at ${character.threshold} power`, spoken(". ")),
      h("span", character.text),
    ),
    ...rest,
  );
}
