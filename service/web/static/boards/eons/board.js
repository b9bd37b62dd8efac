import { h } from "../../kit/dom.js";
import { about } from "../../kit/keywords.js";
import { PAINTS } from "./art.js";
import { aiming, moveConsole } from "./console.js";
import { cosmos, openPile } from "./cosmos.js";
import { sign } from "./figures.js";
import { hand } from "./hand.js";
import { system } from "./systems.js";

export { caution } from "./cautions.js";

const SIGNS = { points: "Points", essence: "Essence", orbits: "Orbits for planets", focus: "Focus" };

/** A prompt says only that a target is a rival's. */
export function reword({ view, seats }, id, label) {
  const owner = seats.find(({ seat }) => view.seats[seat].bodies.some((body) => body.id === id));
  return owner && label.replace(/^A rival's/, () => `${owner.name}'s`);
}

export function draw(table) {
  const { view, you, seats } = table;
  return h(
    "div.space",
    PAINTS,
    cosmos(table),
    openPile(table),
    you !== null && [system(table, you), moveConsole(table), view.seats[you].hand && hand(table), aiming(table)],
    seats.filter(({ seat }) => seat !== you).map(({ seat }) => system(table, seat)),
    h("p.legend", Object.entries(SIGNS).map(([name, words]) => h("span", about(name), sign(name), " ", words))),
  );
}
