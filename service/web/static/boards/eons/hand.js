// The hand. A card shows what it yields, and the cost of each way to play it.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { spoken, zone } from "../../kit/pieces.js";
import { titled } from "../../kit/words.js";
import { portrait } from "./art.js";
import { amounts, heapOf, income, orbits, points, sizeOf } from "./figures.js";
import { cardOf, playOf } from "./wording.js";

const KIND_ORDER = ["star", "planet", "nebula", "neutron-star", "black-hole", "life", "civilization", "event"];

function costOf(table, play) {
  const heap = heapOf([play.fuel], [play.returns], [play.destroys]);
  return sizeOf(heap) || play.essence ? amounts(table, heap, play.essence) : h("span.amounts", "Free");
}

/** A play's text opens with its cost, which the card shows in figures. */
const deedOf = (play) => play.text.split(". ").slice(1).join(". ");

function playProps({ choice, local }, card, copy, copies) {
  const open = card.plays.map(({ action }) => action).filter(choice.offered, choice);
  const pressed = open.includes(choice.action?.id) && Math.min(local.lifted ?? 0, copies.length - 1) === copy;
  const onclick = () => {
    local.lifted = copy;
    if (pressed) choice.clear();
    else if (open.length > 1) choice.draft(open[0], { target: null });
    else choice.choose(open[0], { target: null });
  };
  return { ...choice.props(open.length > 0, pressed, onclick), "data-action": open[0] };
}

/** The answer only counts copies, so the board remembers which of them were clicked. */
function discardProps({ choice, local }, card, copy, copies) {
  const count = choice.count("cards", card.id);
  const order = [...new Set([...(local.clicked?.get(card.id) ?? []), ...copies])].filter((each) => copies.includes(each));
  const pressed = order.indexOf(copy) < count;
  const onclick = () => {
    const others = order.slice(0, count).filter((each) => each !== copy);
    const picked = pressed ? others : [...others, copy];
    (local.clicked ??= new Map()).set(card.id, picked);
    choice.choose("discard", { cards: { ...choice.value("cards"), [card.id]: picked.length } });
  };
  return { ...choice.props(true, pressed, onclick), "data-field": "cards", "data-option": card.id, class: { discarding: pressed } };
}

function face(table, card) {
  const [usual] = card.plays;
  const way = (play) =>
    h("span.way", { class: { closed: !table.choice.offered(play.action) && table.phase === "create" } }, play.way ? h("span", `or ${play.way}`) : spoken("Costs "), costOf(table, play));
  const isEvent = card.kind === "event";
  const note = card.kind === "star" ? "Its cubes become its fuel." : card.kind === "planet" && (card.habitable ? "Habitable. Needs an orbit." : "Needs an orbit.");
  return [
    h("span.card-head", card.name),
    h("span.sky", portrait(card), h("span.kind", titled(card.kind))),
    !isEvent && h("span.yield", points(card.points), income(card.income), card.orbits > 0 && orbits(card.orbits)),
    h("span.card-text", deedOf(usual) || note),
    h("span.cost", card.plays.map(way)),
    h("span.cross", icon("cross")),
  ];
}

export function hand(table) {
  const { view, you, choice } = table;
  const rank = (id) => KIND_ORDER.indexOf(table.card(id).kind);
  const ids = [...view.seats[you].hand].sort((one, other) => rank(one) - rank(other));
  const drawn = table.changes.filter((change) => change.seat === you && change.count).flatMap((change) => change.cards ?? []);
  const inHand = (id, index) => {
    const card = table.card(id);
    const copies = ids.filter((each) => each === id).map((_, copy) => copy);
    const copy = index - ids.indexOf(id);
    const props = choice.offered("discard") ? discardProps(table, card, copy, copies) : playProps(table, card, copy, copies);
    const fresh = copy < drawn.filter((each) => each === id).length;
    return h("button.card", { key: `${id} ${copy}`, "data-card": id, class: [`is-${card.kind}`, { fresh }] }, props, face(table, card));
  };
  return zone("Your hand", { class: "hand", key: "hand" }, ids.length ? h("div.cards", ids.map(inHand)) : h("p.void", "No cards until Plan"));
}

/** The ways to play the chosen card. They open under the hand, so that the cards stay where they are. */
export function ways(table) {
  const { choice } = table;
  const plays = cardOf(table, playOf(table, choice.action?.id))?.plays ?? [];
  const way = (play) => {
    const props = choice.props(choice.offered(play.action), play.action === choice.action.id, () => choice.choose(play.action));
    return h("button.pick", { key: play.action, "data-action": play.action }, props, play.way ? `Or ${play.way}` : "The usual way", costOf(table, play));
  };
  return plays.length > 1 && h("div.console.picks.ways", { key: "ways", role: "group", "aria-label": "The way to play it" }, plays.map(way));
}
