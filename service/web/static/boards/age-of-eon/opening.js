// Before the first battle: empires, the order of characters, and the Eternal Stone.

import { h } from "../../kit/dom.js";
import { seatTag, zone } from "../../kit/pieces.js";
import { emblem, portrait, scenery, sign, tinted } from "./art.js";
import { attackCard, characterCard } from "./cards.js";

const ORDINALS = ["First", "Second", "Third"];

export function empires(table) {
  const tile = (empire) => {
    const holder = table.view.seats.findIndex((seat) => seat.empire === empire.id);
    const leader = (id) => {
      const { name, threshold, text } = table.card(id);
      return h(
        "span.leader",
        portrait(empire, id),
        h("span", h("b", name), " ", h("span.threshold", `at ${threshold} power`), h("span.does", text)),
      );
    };
    return h(
      "div.card.empire",
      { key: empire.id },
      tinted(empire),
      table.choice.actionProps(`empire:${empire.id}`),
      scenery(empire),
      h(
        "span.empire-name",
        emblem(empire),
        h("b", empire.name),
        holder >= 0 && h("span.chip", seatTag(table.seats[holder])),
      ),
      empire.characters.map(leader),
    );
  };
  return zone(
    h("span", table.explain("The empires, and their demigods' Mighty Forces")),
    h("div.empires", table.catalogue.filter(({ kind }) => kind === "empire").map(tile)),
  );
}

export function ordering(table) {
  const { choice } = table;
  const field = choice.field("characters");
  const card = (id) => {
    const place = choice.value("characters")?.indexOf(id) ?? -1;
    return characterCard(
      table,
      id,
      choice.optionProps("characters", id),
      place >= 0 && h("span.chip.gold.turn", ORDINALS[place]),
    );
  };
  return (
    field &&
    zone(
      "Pick your demigods in the order that they will fight",
      { key: "ordering" },
      h("div.characters", field.options.map(card)),
    )
  );
}

export function stoneContest(table) {
  const { view, choice, seats } = table;
  const shown = (id, seat) => h("div.contender", attackCard(table, id), seatTag(seats[seat]));
  const way = (id) => choice.offered(id) && h("button.button", choice.actionProps(id), choice.offered(id).label);
  const [first, second] = view.stone_cards.map(shown);
  const stone = h(
    "div.stone",
    sign("stone"),
    h("p", h("bdi", seats[view.stone]?.name), " holds the Stone"),
    h("div.buttons", way("go:first"), way("go:second")),
  );
  return first && zone(h("span", table.explain("The Eternal Stone")), { key: "stone" }, h("div.contest", first, stone, second));
}
