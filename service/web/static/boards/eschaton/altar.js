// The turn under way: what is left to spend, the decks to draw from, and the cards in play or in hand.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { noted } from "../../kit/keywords.js";
import { seatTag, spoken } from "../../kit/pieces.js";
import { titled } from "../../kit/words.js";
import { sigil, symbol } from "./art.js";
import { cardChips, fullCard, keywordFigure, tally } from "./cards.js";
import { cardsUsedBy } from "./cautions.js";
import { whenOffered } from "./orders.js";

/** Each step, and the lesser stats that are spent in it. */
const STEPS = { zeal: [], divination: ["scour"], influence: ["inspire", "discount"], aggression: [], sacrifice: [] };
const CARDS_IN_A_ROW = 5;

export function altar(table) {
  const { view, you, choice } = table;
  const { turn } = view;
  const hand = (you !== null && view.cults[you].hand) || [];
  const holder = turn && !hand.length ? turn.seat : you;
  const purges = choice.matching("purge").map(({ id }) => id.split(":")[1]);
  const discarded = (id) => fullCard(table, id, view.cults[you].discard[id], choice.actionProps(`purge:${id}`));
  return h(
    "section.altar",
    { "aria-label": "The turn" },
    h("div.rites", celebrant(table), h("ol", Object.keys(STEPS).map((step) => rite(turn, step)))),
    h(
      "div.spread",
      h("div.piles", holder !== null && pile(table, "draw", "Deck", view.cults[holder].deck_size), pile(table, "divine", "Arcana", view.arcana_size)),
      hand.length > 0 && inHand(table, hand),
      turn && (hand.length ? glimpse(table) : inPlay(table)),
      !turn && !hand.length && h("p.empty", "No cards are in play."),
    ),
    turn?.divined?.length > 0 && divined(table),
    purges.length > 0 && h("div.vision", h("h3", "Your discard pile"), cardRow("Your discard pile", purges.map(discarded))),
  );
}

const cardRow = (label, cards) => h("div.card-row", { key: label, role: "group", "aria-label": label }, cards);

function celebrant({ view: { turn }, seats }) {
  if (!turn) return h("h2.celebrant", "Between turns");
  const doing = turn.divined_count ? `looks at ${turn.divined_count} Arcana` : "has the turn";
  return h("h2.celebrant", seatTag(seats[turn.seat]), h("span.hint", ` ${doing}`));
}

function rite(turn, step) {
  const order = Object.keys(STEPS);
  const now = turn?.step === step;
  const over = turn && order.indexOf(step) < order.indexOf(turn.step);
  const amount = turn && step in turn.totals && h("span.left", h("b", turn.left[step]), ` of ${turn.totals[step]}`, spoken(" left"));
  const lesser = STEPS[step].filter((stat) => turn?.left[stat]).map((stat) => keywordFigure(stat, turn.left[stat]));
  return h(
    "li.rite",
    noted(step),
    { key: step, "data-rite": step, "aria-current": now ? "step" : null, class: [`tint-${step}`, { over }] },
    symbol(step),
    h("span.rite-name", titled(step)),
    h("span.amounts", amount, lesser),
  );
}

function pile(table, action, name, size) {
  const face = [sigil({ id: name }), h("b", size), h("span", name)];
  return h("div.pile", { key: action, class: `pile-${action}` }, action === "divine" && noted("arcana"), whenOffered(table, action), face);
}

function inHand(table, hand) {
  const owner = table.seats[table.you];
  const cards = tally(hand).map(([id, copies]) => fullCard(table, id, copies));
  return h("div.in-hand", h("h3", owner.you ? "Your hand" : [h("bdi", owner.name), "'s hand"]), cardRow("Hand", cards));
}

function inPlay(table) {
  const { choice, view } = table;
  const { unused, used } = view.turn;
  const paying = choice.filled ? cardsUsedBy(table, choice.action, choice.args) : [];
  const ready = ([id, copies]) => {
    const burning = whenOffered(table, `sacrifice:${id}`);
    const label = `Sacrifice ${table.name(id)}`;
    return h(
      "div.offering",
      { key: id, class: { doomed: burning?.["aria-pressed"], paying: paying.includes(id) } },
      fullCard(table, id, copies, whenOffered(table, `play:${id}`), paying.includes(id) && h("span.stamp.due", "Pays")),
      burning && h("button.burn", burning, { "aria-label": label, title: label }, symbol("sacrifice")),
    );
  };
  const spent = ([id, copies]) => h("div.offering.used", { key: `used ${id}` }, fullCard(table, id, copies, null, h("span.stamp", noted("used"), "Used")));
  const crowded = unused.length > 0 && tally(unused).length + tally(used).length > CARDS_IN_A_ROW;
  return [
    cardRow("Cards in play", [tally(unused).map(ready), !crowded && tally(used).map(spent)]),
    crowded && used.length > 0 && h("div.glimpse", h("h3", "Used"), h("div.slips", cardChips(table, used))),
  ];
}

/** Another cult's cards, kept small beside a hand that is still to be played. */
function glimpse(table) {
  const { seat, unused, used } = table.view.turn;
  return h("div.glimpse", h("h3", seatTag(table.seats[seat]), " plays"), h("div.slips", cardChips(table, [...unused, ...used])));
}

function divined(table) {
  const { choice, view } = table;
  const seen = ([id, copies]) => {
    const kept = choice.count("cards", id);
    const props = choice.offered("keep") && { ...choice.optionProps("cards", id), onclick: () => keep(choice, id) };
    return fullCard(table, id, copies, props, kept > 0 && h("span.stamp.kept", icon("check"), `Keep ${kept}`));
  };
  return h("div.vision", h("h3", "Seen in the Arcana"), cardRow("Seen in the Arcana", tally(view.turn.divined).map(seen)));
}

/** With no room left, a new card takes the place of one already picked. */
function keep(choice, id) {
  if (!choice.count("cards", id) && !choice.canAdd("cards", id)) choice.add("cards", Object.keys(choice.value("cards"))[0], -1);
  choice.toggle("cards", id);
}
