// What the panel says against a move before it is sent.

import { plural } from "../../kit/words.js";
import { sizeOf } from "./figures.js";

const LOSSES = { destroy: "destroys", sterilize: "wipes the Life from", siphon: "takes all the fuel from" };

function orbiting({ fields: [{ max }] }, { planets }) {
  if (!planets.length) return { harms: true, text: "Pick a planet, or none will score or earn." };
  return planets.length < max && { text: `This leaves ${plural(max - planets.length, "orbit")} empty.` };
}

/** Some ways to play a card are paid for with one's own body. Only a free aim at it is a slip. */
function aiming({ catalogue, view, you, name }, action, { target }) {
  const play = catalogue.flatMap(({ plays }) => plays ?? []).find((each) => each.action === action.id);
  if (play?.every && LOSSES[play.effect]) return { text: `This ${LOSSES[play.effect]} every body that it reaches.` };
  const own = view.seats[you].bodies.find(({ id }) => id === target);
  if (!own || !LOSSES[play.effect]) return null;
  const gains = play.effect === "siphon" || play.gain_essence > 0 || Object.keys(play.gain).length > 0;
  const isEvent = catalogue.find(({ plays }) => plays?.includes(play)).kind === "event";
  return { harms: play.whose === "any" && isEvent && !gains, text: `This ${LOSSES[play.effect]} your own ${name(own.card)}.` };
}

export function caution(table, action, args) {
  if (action.id === "orbit") return orbiting(action, args);
  if (action.id === "harvest") return !Object.values(args).some(sizeOf) && { harms: true, text: "Pick a cube, or you will take none." };
  if (action.id.startsWith("burn-out:")) return { text: "This star dies." };
  return action.id.startsWith("play:") && aiming(table, action, args);
}
