// How near the end is, this round's Event, the open Omen, and who leads.

import { h } from "../../kit/dom.js";
import { noted } from "../../kit/keywords.js";
import { seatMark, spoken } from "../../kit/pieces.js";
import { joined, plural, range, titled } from "../../kit/words.js";
import { eclipse, symbol } from "./art.js";
import { cardChip, seatCube } from "./cards.js";

export function portents(table) {
  return h("section.portents", { "aria-label": "The round" }, doom(table), events(table), omen(table));
}

function doom({ view, phase, seats, card }) {
  const shown = view.revealed.map((id) => h("i", { "data-card": id, class: `shown-${card(id).kind}` }));
  const ended = phase === "armageddon";
  return h(
    "div.portent.doom",
    eclipse(),
    h("h2", noted("armageddon"), ended ? "Armageddon" : [`Round ${view.round} `, h("span.hint", `${plural(view.event_deck_size, "card")} to come`)]),
    h("span.track", { "aria-hidden": true }, shown, range(view.event_deck_size).map(() => h("i"))),
    h("div.standings", h("span.hint", noted("favor"), "Favor"), seats.map((seat) => seatCube(seat, view.cults[seat.seat].favor, "Favor"))),
  );
}

function events({ view, seats, card, fresh, explain }) {
  const event = ({ card: id, seats: touched }) => {
    const names = touched.length ? joined(touched.map((seat) => seats[seat].name)) : "nobody";
    const whom = h("span.hint", { title: names }, "Touches ", touched.length ? [touched.map(seatMark), spoken(names)] : names);
    return h("div", { key: id }, heading("event", card(id).name, fresh(id), touched.length < seats.length && whom), h("p", explain(card(id).text)));
  };
  return h("div.portent.tint-event", view.events.length ? view.events.map(event) : [heading("event", "No Event"), h("p", "Nothing stirs this round.")]);
}

function omen({ view, seats, card, fresh, explain }) {
  if (!view.omen) return h("div.portent.tint-omen", heading("omen", "No Omen"), h("p", "No race is open."));
  const { card: id, progress, claimant } = view.omen;
  return h(
    "div.portent.tint-omen",
    heading("omen", card(id).name, fresh(id)),
    h("p", explain(card(id).text)),
    h(
      "div.standings",
      seats.map((seat) => seatCube(seat, progress[seat.seat], "toward the Omen")),
      h("span.hint.claim", claimant === null ? "Unclaimed" : [h("bdi", seats[claimant].name), " leads"]),
    ),
  );
}

const heading = (kind, name, isNew, note) => h("h2", noted(kind), symbol(kind), h("span", name), isNew && h("span.news", "New"), note);

/** The variants, what the Event deck has shown and, for a viewer who sees all, the order of the shared decks. */
export function chronicle(table) {
  const { variants, revealed, decks } = table.view;
  const line = (title, items) => items.length > 0 && h("div.holding", { key: title }, h("h3", title), h("div.slips", items));
  const inOrder = (ids) => ids.map((id) => cardChip(table, id));
  const lines = [
    line("Variants", variants.map((variant) => h("span.slip", noted(variant), titled(variant)))),
    line("Revealed", inOrder(revealed)),
    decks && line("To come", inOrder(decks.events)),
    decks && line("Top Arcana", inOrder(decks.arcana.slice(0, 10))),
  ];
  return lines.some(Boolean) && h("section.zone.chronicle", { "aria-label": "The Event deck" }, lines);
}
