// What Influence buys.

import { h } from "../../kit/dom.js";
import { keyword, noted } from "../../kit/keywords.js";
import { spoken, zone } from "../../kit/pieces.js";
import { symbol } from "./art.js";
import { figure, portrait, statsOf, tint } from "./cards.js";
import { whenOffered } from "./orders.js";

const price = (cost) => h("span.price", spoken(" costs "), cost, spoken(" Influence. "));

export function conclave(table) {
  const ofKind = (kind) => table.catalogue.filter((card) => card.kind === kind).sort((a, b) => a.cost - b.cost);
  return zone(
    [keyword("conclave", "The Conclave"), h("span.hint", noted("influence"), "Prices in ", symbol("influence"), " Influence")],
    { class: "conclave" },
    h("div.recruits", ofKind("cultist").map((card) => cultist(table, card))),
    h("div.powers", ofKind("power").map(power)),
  );
}

function cultist(table, card) {
  const left = table.view.conclave[card.id];
  const fresh = table.changes.some((change) => change.card === card.id && "cost" in change);
  return h(
    "div.recruit",
    { key: card.id, "data-card": card.id, class: { fresh, gone: !left } },
    tint(card),
    whenOffered(table, `recruit:${card.id}`),
    h("span.portrait", portrait(card)),
    h("span.recruit-name", card.name),
    price(card.cost),
    h("span.recruit-figures", [...statsOf(card), ...(card.favor ? ["favor"] : [])].map((stat) => figure(stat, card[stat]))),
    h("span.stock", `${left} left`),
  );
}

function power({ id, name, cost, text }) {
  return h("div.power", { key: id, "data-card": id, tabindex: 0 }, symbol(id), h("span", name), price(cost), spoken(text));
}
