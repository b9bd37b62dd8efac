// Cards, full size for the hand and as small tiles for everywhere else.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { spoken } from "../../kit/pieces.js";
import { plural } from "../../kit/words.js";
import { aspectSign, dye, emblem, landscape } from "./art.js";

/** The keys of an offer's `want_any`, which are also the fields of its `accept`. */
export const SORTS = {
  advances: { noun: "Advance", sign: () => icon("cards") },
  positive_ages: { noun: "positive Age", sign: () => aspectSign("positive") },
  negative_ages: { noun: "negative Age", sign: () => aspectSign("negative") },
};

export const ofKind = (table, kind) => table.catalogue.filter((entry) => entry.kind === kind);
const setIndex = (table, set) => ofKind(table, "set").findIndex(({ id }) => id === set);
export const dyeOf = (table, set) => ({ style: { "--accent": dye(setIndex(table, set)) } });

/** Ages first, by aspect and level, then Advances by set. */
export function inOrder(table, ids) {
  const place = (id) => {
    const { kind, aspect, level, set } = table.card(id);
    return kind === "age" ? level - (aspect === "positive" ? 200 : 100) : setIndex(table, set);
  };
  return [...ids].sort((one, other) => place(one) - place(other));
}

function looks(table, card) {
  return [{ key: card.id, "data-card": card.id, class: card.aspect }, card.set ? dyeOf(table, card.set) : {}];
}

function ageFace(card) {
  return [
    h("span.picture", landscape(card), h("b.level", { "aria-hidden": true }, card.level)),
    h("span.card-text", h("span.kind", aspectSign(card.aspect), card.aspect === "positive" ? "Positive" : "Negative"), `+ ${plural(card.level, "Advance")}`),
  ];
}

function advanceFace(table, card, { levels }) {
  const set = table.card(card.set);
  const level = levelIn(levels, card.id);
  const pip = (id) => h("i", { class: { held: levelIn(levels, id) > 0, own: id === card.id } });
  return [
    h("span.picture", emblem(card.id), h("span.pips", set.advances.map(pip))),
    h("span.card-text", h("span.kind", set.name.replace(/^Great /, "")), level ? `Your level: ${level}` : h("b", "New to you")),
  ];
}

export const levelIn = (levels, advance) => (Object.hasOwn(levels, advance) ? levels[advance] : 0);

/** A card that was only named in an offer has not moved. */
function justArrived({ changes, you }, id) {
  const gained = ({ seat, to, cards, given, received }) => (seat === you ? (cards ?? received) : to === you ? given : null);
  return changes.some((change) => gained(change)?.includes(id));
}

/** The length of the longest word in these cards' names, from which the styles find room for it. */
export const lettersIn = (table, ids) => Math.max(...ids.flatMap((id) => table.name(id).split(" ")).map(({ length }) => length));

export function fullCard(table, id, holder, ...props) {
  const card = table.card(id);
  const face = card.kind === "age" ? ageFace(card) : advanceFace(table, card, holder);
  return h("button.card", ...looks(table, card), { class: { fresh: justArrived(table, id) } }, ...props, h("span.card-head", { style: { "--letters": lettersIn(table, [id]) } }, card.name), face);
}

/** A button if it is given props, and otherwise only a label. */
export function tile(table, id, props, ...more) {
  const card = table.card(id);
  const isAge = card.kind === "age";
  return h(
    props ? "button.tile" : "span.tile",
    ...looks(table, card),
    props,
    h("span.sign", isAge ? [aspectSign(card.aspect), spoken(`${card.aspect} level `), card.level] : emblem(id)),
    h("span.words", card.name),
    more,
  );
}

/** Marks an Advance in which the viewer has no level, with a crown if it is the last of its set. */
export function novelty({ card, view, you }, id) {
  const [own, set] = [view.seats[you], card(card(id).set)];
  if (!own || !set || levelIn(own.levels, id)) return null;
  const isLast = levelIn(own.progress, set.id) === set.advances.length - 1;
  return isLast ? h("span.novel", { title: "Completes a set" }, icon("crown"), spoken(" completes a set")) : h("span.novel", "new");
}

export const tiles = (table, ids) => inOrder(table, ids).map((id) => tile(table, id));

export function ageTile(level, aspect) {
  return h("span.tile.any", aspect && h("span.sign", aspectSign(aspect)), h("span.words", `Any ${aspect ?? ""} Age of level ${level}`));
}

export function anyTile(sort, count, props) {
  const { noun, sign } = SORTS[sort];
  const words = count === 1 ? `Any ${noun}` : `Any ${plural(count, noun)}`;
  return h(props ? "button.tile.any" : "span.tile.any", { key: sort }, props, h("span.sign", sign()), h("span.words", words));
}
