// Each cult's Favor, supplies, Auras and Pyre.

import { h } from "../../kit/dom.js";
import { about, noted } from "../../kit/keywords.js";
import { seatColour, seatTag, spoken, stat } from "../../kit/pieces.js";
import { plural, titled } from "../../kit/words.js";
import { symbol } from "./art.js";
import { cardChip, cardChips, keywordFigure, signed } from "./cards.js";

export const cults = (table) => h("div.cults", table.seats.map((seat) => cult(table, seat)));

function cult(table, player) {
  const { view, you } = table;
  const { seat } = player;
  const own = view.cults[seat];
  const discards = Object.values(own.discard).reduce((sum, count) => sum + count, 0);
  const holding = (title, items) => items.length > 0 && h("div.holding", { key: title }, h("h3", table.explain(title)), h("div.slips", items));
  const nonZero = (amounts) => Object.entries(amounts).filter(([, amount]) => amount);
  const deck = view.decks ? view.decks.cults[seat].map((id) => cardChip(table, id)) : cardChips(table, own.unseen);
  return h(
    "section.cult",
    { key: seat, class: { acting: view.turn?.seat === seat }, style: { "--seat": seatColour(seat) } },
    h(
      "header",
      h("h2", seatTag(player)),
      view.marker === seat && h("span.chip", noted("round-marker"), "First"),
      h("span.favor", about("favor"), symbol("favor"), h("b", own.favor), spoken(" Favor")),
    ),
    h("p.hint", nonZero(own.breakdown).map(([part, amount]) => `${titled(part)} ${amount}`).join(" · ") || "No Favor yet"),
    h("div.supplies", stat("Pool", own.pool, noted("pool")), stat("Hand", own.hand_size), stat("Deck", own.deck_size), stat("Discard", discards), stat("Kills", own.kills)),
    holding("Bonuses", nonZero(own.bonuses).map(([name, amount]) => keywordFigure(name, signed(amount)))),
    holding("Curses", own.curses ? [h("span.slip.tint-curse", { "data-card": "curse" }, symbol("curse"), plural(own.curses, "Curse"))] : []),
    holding("Auras", cardChips(table, own.auras, { tabindex: 0 })),
    holding("Omens", cardChips(table, own.omens)),
    holding("Pyre", cardChips(table, own.pyre)),
    seat !== you && holding("Hand", cardChips(table, own.hand ?? [])),
    h("details", h("summary", "Deck and discard pile"), holding(own.hand ? "Deck" : "Deck and hand", deck), holding("Discard", cardChips(table, own.discard))),
  );
}
