// A seat's corner of the universe: its figures, its pool and its bodies.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { about, noted } from "../../kit/keywords.js";
import { seatColour, seatTag, spoken } from "../../kit/pieces.js";
import { plural } from "../../kit/words.js";
import { portrait } from "./art.js";
import { cardChip } from "./cosmos.js";
import { cubes, income, orbits, points, sign, sizeOf } from "./figures.js";

const KIND_ORDER = ["star", "neutron-star", "black-hole", "nebula", "planet"];
const PLACES = ["1st", "2nd", "3rd", "4th", "5th"];

export const bodyName = (table, body) => [table.name(body.card), " ", h("span.number", `#${body.id.split("-").at(-1)}`)];

/** What a click on a body is for. While a card looks for its target, nothing else is lit. */
function bodyProps({ choice }, { id }) {
  if (choice.action && choice.field("target")) return choice.optionProps("target", id);
  if (choice.offered("orbit")) return choice.optionProps("planets", id);
  return { ...choice.actionProps(`focus:${id}`), class: { faint: choice.matching("play").length > 0 } };
}

function bodyTile(table, own, body) {
  const card = table.card(body.card);
  const focused = own.focus === body.id;
  const attached = (id) => h("span.attached", { title: table.name(id) }, portrait(table.card(id)), spoken(` with ${table.name(id)} `));
  const rogue = table.choice.takers("planets", body.id).length ? !table.choice.count("planets", body.id) : body.rogue;
  const tag = rogue ? "Rogue" : body.must_fuse ? "To fuse" : card.habitable && !body.attachments.length && "Habitable";
  return h(
    "button.body",
    { key: body.id, "data-card": card.id, class: { rogue, focused, fresh: table.fresh(body.id) } },
    bodyProps(table, body),
    h("span.sky", portrait(card), focused && h("span.focus", sign("focus"), spoken("Focus: ")), h("span.attachments", body.attachments.map(attached))),
    h("span.name", bodyName(table, body)),
    h("span.yield", points(body.points), income(body.income), card.orbits > 0 && orbits(card.orbits)),
    card.kind === "star" && h("span.fuel", spoken("Fuel: "), sizeOf(body.fuel) ? cubes(table, body.fuel) : h("span.dry", "No fuel")),
    sizeOf(body.fresh) > 0 && h("span.fuel.new", "New", cubes(table, body.fresh)),
    tag && h("span.tag", rogue && about("rogue"), { class: { warning: rogue } }, tag),
  );
}

function holdings(table, seat, own) {
  const { view } = table;
  const entry = (name, value, label, props) => h("span.entry", about(name), props, h("b", sign(name), value), h("span", label));
  const excess = view.threshold !== null && sizeOf(own.pool) > view.threshold;
  return h(
    "div.holdings",
    h("h2", seatTag(table.seats[seat]), h("span.hint", PLACES[view.order.indexOf(seat)], spoken(" in order"))),
    h(
      "div.entries",
      entry("points", own.points, own.projected_points === own.points ? "points" : `${own.projected_points} at Account`),
      entry("essence", own.essence, `+${own.income} an eon`),
      entry("orbits", `${own.planets}/${own.orbits}`, "orbits", { class: { warning: own.planets > own.orbits } }),
    ),
    h("p.pool", (seat === table.you ? noted : about)("pool"), spoken("Pool: "), sizeOf(own.pool) ? cubes(table, own.pool) : h("span.hint", "No cubes")),
    h(
      "p.notes",
      h("span", icon("cards"), " ", plural(own.hand_size, "card")),
      own.passed && h("b", "Passed"),
      excess && h("span.warning", `${sizeOf(own.pool)} cubes, keeps ${view.threshold}`),
    ),
  );
}

export function system(table, seat) {
  const own = table.view.seats[seat];
  const rank = (body) => KIND_ORDER.indexOf(table.card(body.card).kind);
  const bodies = [...own.bodies].sort((one, other) => rank(one) - rank(other));
  return h(
    "section.system",
    { key: seat, class: { active: table.seats[seat].waiting, own: seat === table.you }, style: { "--seat": seatColour(seat) } },
    holdings(table, seat, own),
    bodies.length ? h("div.bodies", bodies.map((body) => bodyTile(table, own, body))) : h("p.void", "No bodies in play"),
    own.hand && seat !== table.you && h("div.row.held", h("span.hint", "Hand"), own.hand.map((id) => cardChip(table, id))),
  );
}
