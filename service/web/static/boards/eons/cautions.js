// What a move destroys or forfeits. Such a move always asks.

import { plural } from "../../kit/words.js";
import { sizeOf } from "./figures.js";
import { cardOf, ownerOf, playOf } from "./wording.js";

const LOSSES = { destroy: "destroys", sterilize: "wipes the Life from", siphon: "takes all the fuel from" };

function orbiting({ fields: [{ max }] }, { planets }) {
  if (!planets.length) return { harms: true, text: "Pick a planet, or none will score or earn." };
  return planets.length < max && { text: `This leaves ${plural(max - planets.length, "orbit")} empty.` };
}

/** Some ways to play a card are paid for with one's own body. Only a free aim at it is a slip. */
function playing(table, play, { target }) {
  const loss = LOSSES[play.effect];
  if (!loss) return null;
  if (play.every) return { text: `This ${loss} every body that it reaches.` };
  const owner = ownerOf(table, target);
  const name = table.name(table.view.seats[owner.seat].bodies.find(({ id }) => id === target).card);
  if (owner.seat !== table.you) return { text: `This ${loss} their ${name}.` };
  const gains = play.effect === "siphon" || play.gain_essence > 0 || Object.keys(play.gain).length > 0;
  return { harms: play.whose === "any" && cardOf(table, play).kind === "event" && !gains, text: `This ${loss} your own ${name}.` };
}

function harvesting({ view, you, name }, args) {
  if (!Object.values(args).some(sizeOf)) return { harms: true, text: "Pick a cube, or you will take none." };
  const dry = view.seats[you].bodies.filter(({ id, fuel, fresh }) => args[id] && sizeOf(args[id]) === sizeOf(fuel) + sizeOf(fresh));
  return dry.length > 0 && { text: `${dry.length > 1 ? plural(dry.length, "star") : name(dry[0].card)} will burn out, with no fuel left.` };
}

function passing({ choice, view, you }) {
  if (choice.matching("play").length) return { text: "You could still play a card in this eon." };
  return choice.matching("focus").length > 0 && !view.seats[you].focus && { text: "Your Focus will guard nothing in this eon." };
}

const CAUTIONS = {
  play: (table, action, args) => playing(table, playOf(table, action.id), args),
  pass: passing,
  withhold: () => ({ text: "Your Focus will guard nothing." }),
  orbit: (table, action, args) => orbiting(action, args),
  return: () => ({ text: "You get nothing for these cubes." }),
  discard: () => ({ text: "You lose these cards, and draw others." }),
  "burn-out": () => ({ text: "This star dies." }),
  harvest: (table, action, args) => harvesting(table, args),
};

export const caution = (table, action, args) => CAUTIONS[action.id.split(":")[0]]?.(table, action, args);
