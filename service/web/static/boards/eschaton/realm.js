// The map: drawn land underneath, and on it each territory's name, tokens and cubes.

import { h } from "../../kit/dom.js";
import { noted } from "../../kit/keywords.js";
import { seatColour, seatMark, spoken } from "../../kit/pieces.js";
import { joined, plural } from "../../kit/words.js";
import { symbol, terrainOf } from "./art.js";
import { figure, seatCube, signed } from "./cards.js";
import { survey } from "./geography.js";
import { addCube, harmfulLast, verbOnMap, whenOffered } from "./orders.js";

export function realm(table) {
  const { height, lands, roads, scenery } = (table.local.chart ??= chartOf(table));
  const verb = verbOnMap(table);
  const sites = lands.map((land) => ({ ...land, ...table.view.territories[land.id], control: controlOf(table, verb, land.id) }));
  const route = [table.choice.action?.id.split(":")[1], table.choice.value("to")];
  const road = ({ ends, path }) => h("path.road", { d: path, class: { taken: ends.every((end) => route.includes(end)) } });
  const stretched = { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": true };
  const outlines = (name, shown) => h(`g.${name}`, shown.map(({ id, outline }) => h("path", { key: id, d: outline })));
  return h(
    "section.realm",
    { "aria-label": "The map", style: { "--tall": height / 100 } },
    h(
      "svg.lands",
      stretched,
      outlines("shallows", sites),
      outlines("surf", sites),
      sites.map((site) => ground(table, site)),
      outlines("plagued", sites.filter(({ plagues }) => plagues > 0)),
      outlines("open", sites.filter(({ control }) => control && !control.class?.harmful)),
      outlines("picked", sites.filter(({ control }) => control?.["aria-pressed"])),
      roads.map(road),
    ),
    scenery,
    h("ul", sites.map((site) => territory(table, verb, site, height))),
  );
}

function chartOf({ catalogue, card }) {
  const chart = survey(catalogue.filter(({ kind }) => kind === "territory"));
  const features = chart.lands.flatMap(({ id, scenery }) =>
    scenery.map(({ x, y }) => h("svg", { x: `${x}%`, y: `${(100 * y) / chart.height}%` }, h("path", { d: terrainOf(card(id)).scenery }))),
  );
  return { ...chart, scenery: h("svg.scenery", { "aria-hidden": true }, features) };
}

/** What a click on this territory does now, if anything. */
function controlOf(table, verb, id) {
  const { choice } = table;
  const to = choice.action && choice.field("to");
  if (!to) {
    // Where several cults could be struck, it stands for the one that is picked, or else the first rival.
    const actions = harmfulLast(table, `${verb}:${id}`);
    return targetProps(table, (actions.includes(choice.action) ? choice.action : actions[0])?.id);
  }
  if (choice.action.id === `${verb}:${id}`) return choice.actionProps(choice.action.id);
  if (!to.options.includes(id)) return null;
  return { ...choice.optionProps("to", id), ...(choice.value("to") === id && counting(choice)) };
}

const counting = (choice) => ({ "data-step": 1, onclick: () => addCube(choice) });

function targetProps(table, id) {
  const props = whenOffered(table, id);
  return props && { ...props, ...(table.choice.action?.id === id && counting(table.choice)) };
}

function ground({ card }, { id, outline, dominated_by: ruler, control }) {
  const style = { "--ground": terrainOf(card(id)).ground, "--seat": ruler === null ? null : seatColour(ruler) };
  return h("path.ground", { key: id, d: outline, style, class: { ruled: ruler !== null, usable: control }, onclick: control?.onclick });
}

function territory(table, verb, { id, x, y, cubes, plagues, dominated_by: ruler, control }, height) {
  const { choice, seats, changes } = table;
  const { name, favor, bonus, citadel, borders, text } = table.card(id);
  const changed = changes.some((change) => [change.territory, change.origin, change.destination].includes(id));
  const garrison = (seat) => {
    // The pointer's short cut to a victim. A key or a finger picks the territory first.
    const aim = targetProps(table, `${verb}:${id}:${seat.seat}`);
    const props = aim && { onclick: aim.onclick, "data-clickable": true, "data-step": aim["data-step"], class: { aimed: aim["aria-pressed"] } };
    return seatCube(seat, cubes[seat.seat], `${cubes[seat.seat] === 1 ? "cube" : "cubes"} in ${name}`, props);
  };
  return h(
    "li.territory",
    { key: id, "data-territory": id, class: { changed }, style: { left: `${x}%`, top: `${(100 * y) / height}%` } },
    h(
      "div.banner",
      { "data-card": id },
      control,
      h("span.toponym", name.startsWith("The ") ? [h("span.article", "The "), name.slice("The ".length)] : name),
      h(
        "span.tokens",
        citadel && symbol("citadel"),
        h(
          "span.worth",
          ruler !== null && { class: "held", style: { "--seat": seatColour(ruler) } },
          figure("favor", favor),
          ruler !== null && [seatMark(ruler), spoken(`dominated by ${seats[ruler].name}. `)],
        ),
        bonus.length > 0 && h("span.boon", figure(bonus[0].stat, signed(bonus[0].amount)), bonus.length > 1 && "…"),
      ),
      (citadel || bonus.length > 0) && spoken(`${text} `),
      spoken(`Borders ${joined(borders.map(table.name))}.`),
    ),
    h(
      "div.garrisons",
      seats.filter(({ seat }) => cubes[seat] > 0).map(garrison),
      plagues > 0 && h("span.pest", { "data-card": "plague" }, symbol("plague"), plagues > 1 && h("b", { "aria-hidden": true }, plagues), spoken(plural(plagues, "Plague"))),
    ),
    pending(choice, id),
  );
}

/** The cubes that the half-built order would add here, or take away. */
function pending(choice, id) {
  const cubes = choice.value("cubes");
  const [verb, origin] = choice.action?.id.split(":") ?? [];
  if (!cubes || !choice.filled || ![origin, choice.value("to")].includes(id)) return null;
  return h("span.pending", { "aria-hidden": true }, signed(id === origin && verb !== "bolster" ? -cubes : cubes));
}

export function legend({ view }) {
  return h(
    "p.legend",
    h("span", noted("dominate"), symbol("favor"), "Favor, in its ruler's colour"),
    h("span", h("i.road-key"), "Border"),
    h("span.changed-key", "Just changed"),
    h("span", noted("plague"), symbol("plague"), `Plague (${view.plague_tokens} left)`),
  );
}
