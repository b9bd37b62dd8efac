// The hand, and under it the place where this phase's move is put together.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about, noted } from "../../kit/keywords.js";
import { zone } from "../../kit/pieces.js";
import { plural, range } from "../../kit/words.js";
import { aspectSign } from "./art.js";
import { fullCard, inOrder, lettersIn, tile, tiles } from "./cards.js";
import { allOffers, openOffers, pastOffers } from "./offers.js";
import { canPropose, stall, termProps } from "./trading.js";

/** What a click on a card in the hand is for. */
function handProps({ choice, card }, id) {
  const verb = choice.action?.id.split(":")[0];
  if (verb === "explore") return choice.optionProps("ages", id);
  if (verb === "accept") return choice.optionProps(choice.action.fields.find(({ options }) => options.includes(id))?.name, id);
  if (choice.offered("discard")) return choice.optionProps("cards", id, "discard");
  if (canPropose(choice)) return termProps(choice, "give", id);
  return card(id).kind === "age" ? choice.actionProps(`meld:${id}`) : choice.optionProps("advances", id, "meld");
}

export function hand(table) {
  const { view, you, choice } = table;
  const own = view.seats[you];
  const isLaidDown = (id) => own.chosen && (own.chosen.age === id || own.chosen.advances.includes(id));
  const next = own.next_aspect;
  return zone(
    [h("span.caption", "Your hand"), h("span.chip", `${own.hand_size} held, keep ${view.hand_limit}`), !view.over && h("span.chip", noted("aspect"), next && aspectSign(next), `Next: ${next ?? "any Age"}`)],
    { class: "hand", key: "hand" },
    own.hand.length
      ? h("div.cards", { style: { "--held": own.hand_size, "--letters": lettersIn(table, own.hand) } }, inOrder(table, own.hand).map((id) => fullCard(table, id, own, handProps(table, id), { class: { "laid-down": isLaidDown(id) } })))
      : h("p.nothing", "Your hand is empty."),
    choice.offered("explore") && h("button.button.small.explore", about("explore"), choice.actionProps("explore"), icon("cards"), "Explore"),
  );
}

/** The picked cards of a field, and an empty place for each that is still wanted. */
function places(table, name, noun) {
  const { choice } = table;
  const picked = choice.value(name) ?? [];
  const empty = range(choice.field(name).min - picked.length).map(() => h("span.place", noun));
  return [inOrder(table, picked).map((id) => tile(table, id, { onclick: () => choice.toggle(name, id) }, icon("cross"))), empty];
}

const layout = (title, pieces, hint) => desk(title, h("div.pan", h("div.tiles", pieces)), h("p.hint", hint));

const desk = (title, ...rest) => zone(title, { class: "desk", key: "desk" }, ...rest);

function meld(table) {
  const { choice, view, you } = table;
  const chosen = view.seats[you]?.chosen;
  if (chosen) return layout("Your meld", tiles(table, [chosen.age, ...chosen.advances]), "It stays secret until everyone has chosen.");
  if (choice.matching("meld").includes(choice.action)) {
    const pieces = [tile(table, choice.action.id.slice("meld:".length)), icon("plus"), places(table, "advances", "Advance")];
    return layout("Your meld", pieces, "Each Advance in it gains you a level.");
  }
  const advice = choice.matching("meld").length ? "Pick a lit Age, then the Advances to meld with it." : "A meld needs an Age of the kind that is due, and as many Advances as its level.";
  return choice.prompt && desk("Your meld", h("p.nothing", table.explain(advice)));
}

export function workplace(table) {
  const { choice, view } = table;
  if (view.over) return null;
  if (choice.action?.id === "explore") return layout("Explore", places(table, "ages", "Age"), "Give up two Ages, and draw one card.");
  if (choice.offered("discard")) {
    const count = plural(choice.offered("discard").fields[0].min, "card");
    const pieces = choice.action?.id === "discard" ? places(table, "cards", "Card") : h("span.nothing", `Pick ${count} in your hand`);
    return layout("Discard", pieces, `You may keep ${view.hand_limit}.`);
  }
  if (view.phase === "age") return meld(table);
  const trading = canPropose(choice);
  return (trading || allOffers(view).length > 0) && desk(h("span.caption", "The market"), openOffers(table), trading && stall(table), pastOffers(table));
}
