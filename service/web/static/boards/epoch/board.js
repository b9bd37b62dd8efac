import { h } from "../../kit/dom.js";
import { noted } from "../../kit/keywords.js";
import { zone } from "../../kit/pieces.js";
import { aspectSign } from "./art.js";
import { tiles } from "./cards.js";
import { hand, workplace } from "./desk.js";
import { allOffers } from "./offers.js";
import { SEATS_IN_A_ROW, chronicle, civilizations } from "./records.js";
import { PROPOSALS } from "./trading.js";

export { caution } from "./cautions.js";
export { describe } from "./trading.js";

export const offers = () => ["meld", "explore", "discard", "accept", "decline", "withdraw", ...Object.keys(PROPOSALS)];

const PHASES = { trade: "Trade", age: "Age", end: "End" };

function frieze(table) {
  const { view, local } = table;
  const step = ([phase, label]) => h("li", phase !== "end" && noted(phase), { "aria-current": !view.over && phase === view.phase ? "step" : null }, label);
  const pile = (name, label, count, canOpen) => {
    const onclick = () => {
      local.pile = local.pile === name ? null : name;
      table.redraw();
    };
    const face = [h("span.pile-top", { class: name }, name === "deck" && aspectSign("positive")), h("span", h("b", count), label)];
    return canOpen ? h("button.pile", { key: name, "aria-expanded": local.pile === name, onclick }, face) : h("span.pile", { key: name }, face);
  };
  return h(
    "div.frieze",
    h("p.turn", view.over ? "The epoch is over" : [`Turn ${view.turn}`, h("span.hint", ` of ${view.turn_limit} at most`)]),
    h("ol.phases", { "aria-label": "Phases" }, Object.entries(PHASES).map(step)),
    h("div.piles", pile("deck", "Deck", view.deck_size, view.deck), pile("discards", "Discards", view.discards.length, true)),
  );
}

function openPile(table) {
  const { view, local } = table;
  const cards = view[local.pile];
  if (!cards) return null;
  const [title, pieces] = local.pile === "deck" ? ["The deck, from the top", cards.map((id) => tiles(table, [id]))] : ["The discards", tiles(table, cards)];
  return zone(title, { key: "pile" }, h("div.tiles", cards.length ? pieces : h("span.nothing", "Empty")));
}

/** A prompt knows an offer only by its number. */
export function reword({ view, seats }, id, label) {
  const [verb, number] = id.split(":");
  const offer = ["accept", "decline", "withdraw"].includes(verb) && allOffers(view).find((each) => `${each.id}` === number);
  if (!offer) return null;
  const mine = () => `your offer to ${offer.to === null ? "the table" : seats[offer.to].name}`;
  return label.replace(/offer \d+/, () => (verb === "withdraw" ? mine() : `${seats[offer.seat].name}'s offer ${number}`));
}

export function draw(table) {
  const holdsCards = table.view.seats[table.you]?.hand;
  const near = [holdsCards && hand(table), workplace(table)];
  // Two rows of rivals would push the market out of the window.
  const middle = table.seats.length > SEATS_IN_A_ROW ? [near, civilizations(table)] : [civilizations(table), near];
  return h("div.tabletop", frieze(table), openPile(table), middle, chronicle(table));
}
