// What the bar calls a move.

import { joined } from "../../kit/words.js";
import { elements, heapOf, sizeOf } from "./figures.js";

export const playOf = ({ catalogue }, id) => catalogue.flatMap(({ plays }) => plays ?? []).find(({ action }) => action === id);
export const cardOf = ({ catalogue }, play) => catalogue.find(({ plays }) => plays?.includes(play));
export const ownerOf = ({ view, seats }, id) => seats.find(({ seat }) => view.seats[seat].bodies.some((body) => body.id === id));

/** A prompt says only that a target is a rival's. */
export function reword(table, id, label) {
  if (id === "pass" && table.phase === "create") return "Pass";
  if (id === "withhold") return "Leave it off";
  const owner = ownerOf(table, id);
  return owner && label.replace(/^A rival's/, () => `${owner.name}'s`);
}

const inWords = (table, heap) => joined(elements(table).filter((element) => heap[element]).map((element) => `${heap[element]} ${element}`));

export function describe(table, action, args) {
  const play = playOf(table, action.id);
  if (play && action.fields.length) {
    const card = `${cardOf(table, play).name}${play.way ? ` (${play.way})` : ""}`;
    const target = action.fields[0].labels[args.target]?.replace(/^Your/, "your");
    return target ? `Play ${card} on ${target}` : `${card}: pick a lit target`;
  }
  const verb = { buy: "Buy", harvest: "Take", return: "Return" }[action.id];
  const heap = verb && heapOf(...Object.values(args).map((each) => [each]));
  if (!heap || !sizeOf(heap)) return null;
  const { costs, budget } = action.fields[0];
  const price = costs && Object.entries(heap).reduce((sum, [element, count]) => sum + count * costs[element], 0);
  return `${verb} ${inWords(table, heap)}${costs ? `, for ${price} of your ${budget} Essence` : ""}`;
}
