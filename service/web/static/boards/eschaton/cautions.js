// What the panel says against a move before it is sent.

import { joined } from "../../kit/words.js";
import { tally } from "./cards.js";

const PAID_WITH = {
  zeal: ["draw"],
  divination: ["divine"],
  influence: ["recruit", "plague", "curse", "dispel"],
  aggression: ["bolster", "advance", "slaughter"],
};
const LOSSES = {
  sacrifice: "This burns the card for good.",
  purge: "This burns the card for good.",
  smite: "This destroys a rival's cube.",
  convert: "This takes a cube from a rival.",
  plague: "A Plague destroys cubes there.",
  dispel: "What is dispelled leaves play.",
};

/** Why the action with this id can only hurt its player, if it can. */
export function harmOf({ view, you, card }, id) {
  const [verb, target, detail] = id.split(":");
  const isOwn = (seat) => seat === String(you);
  if (verb === "curse" && isOwn(target)) return "This Curses your own cult.";
  if (verb === "slaughter" && isOwn(detail)) return "These are your own cubes.";
  if (verb === "dispel" && detail === "curse") return !isOwn(target) && "This lifts a Curse from a rival.";
  if (verb === "dispel" && isOwn(target)) return card(detail).bonus.every(({ amount }) => amount > 0) && "This is your own Aura.";
  const isAlone = verb === "plague" && view.territories[target].cubes.every((cubes, seat) => !cubes || seat === you);
  return isAlone && "Only your own cubes are there.";
}

function totalsSpent({ left }, verb, args) {
  if (verb === "march") return [left.inspire > 0 && "inspire", args.cubes > left.inspire && "influence"];
  if (verb === "keep") return [Object.values(args.cards).reduce((sum, count) => sum + count, 0) > 1 && "scour"];
  return Object.keys(PAID_WITH).filter((stat) => PAID_WITH[stat].includes(verb));
}

/** The unused cards that this answer would use, and so bar from sacrifice. A deed costs nothing. */
export function cardsUsedBy({ view: { turn, deed } }, action, args) {
  if (!turn || deed) return [];
  const stats = totalsSpent(turn, action.id.split(":")[0], args);
  return turn.unused.filter((id) => stats.some((stat) => turn.backing[stat]?.includes(id)));
}

export function caution(table, action, args) {
  const harm = harmOf(table, action.id);
  if (harm) return { harms: true, text: harm };
  if (action.id === "keep" && !Object.keys(args.cards).length) return { harms: true, text: "Pick a card, or you will keep none." };
  const used = tally(cardsUsedBy(table, action, args)).map(([id, copies]) => table.name(id) + (copies > 1 ? ` ×${copies}` : ""));
  const text = used.length ? `After this, ${joined(used)} cannot be sacrificed this turn.` : LOSSES[action.id.split(":")[0]];
  return text && { text };
}
