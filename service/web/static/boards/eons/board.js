import { h } from "../../kit/dom.js";
import { noted } from "../../kit/keywords.js";
import { PAINTS } from "./art.js";
import { moveConsole } from "./console.js";
import { cosmos, openPile } from "./cosmos.js";
import { sign } from "./figures.js";
import { hand, ways } from "./hand.js";
import { system } from "./systems.js";

export { caution } from "./cautions.js";
export { describe, reword } from "./wording.js";

const SIGNS = { points: "Points", essence: "Essence", orbits: "Orbits for planets", focus: "Focus" };

export const offers = () => ["play", "focus", "orbit", "return", "discard", "fuse", "narrow", "burn-out", "harvest", "buy"];

export function draw(table) {
  const { view, you, seats, choice } = table;
  return h(
    "div.space",
    { class: { aiming: choice.action && choice.field("target") } },
    PAINTS,
    cosmos(table),
    openPile(table),
    you !== null && [system(table, you), moveConsole(table), view.seats[you].hand && hand(table), ways(table)],
    seats.filter(({ seat }) => seat !== you).map(({ seat }) => system(table, seat)),
    h("p.legend", Object.entries(SIGNS).map(([name, words]) => h("span", noted(name), sign(name), " ", words))),
  );
}
