// The moves that destroy or forfeit something, and so always wait for Confirm.

import { titled } from "../../kit/words.js";

const PAID_WITH = {
  zeal: ["draw"],
  divination: ["divine"],
  influence: ["recruit", "plague", "curse", "dispel"],
  aggression: ["bolster", "advance", "slaughter"],
};
const LOSSES = {
  sacrifice: "This burns the card for good.",
  purge: "This burns the card for good.",
  slaughter: "This destroys a rival's cubes.",
  smite: "This destroys a rival's cubes.",
  convert: "This takes cubes from a rival.",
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

const sizeOf = (cards) => Object.values(cards).reduce((sum, count) => sum + count, 0);

function totalsSpent({ left }, verb, args) {
  if (verb === "march") return [left.inspire > 0 && "inspire", args.cubes > left.inspire && "influence"];
  if (verb === "keep") return [sizeOf(args.cards) > 1 && "scour"];
  return Object.keys(PAID_WITH).filter((stat) => PAID_WITH[stat].includes(verb));
}

/** The unused cards that this answer would use, and so bar from sacrifice. A deed costs nothing. */
export function cardsUsedBy({ view: { turn, deed } }, action, args) {
  if (!turn || deed) return [];
  const stats = totalsSpent(turn, action.id.split(":")[0], args);
  return turn.unused.filter((id) => stats.some((stat) => turn.backing[stat]?.includes(id)));
}

/** What the answer gives up that could still be had. */
function forfeitOf({ choice, view: { turn, deed } }, { id, fields }, args) {
  if (deed) return id === "pass" && "This gives up what the card offers you.";
  if (id === "keep") return sizeOf(args.cards) < fields[0].max && "You could keep more of these.";
  if (id === "divine") return args.count < fields[0].max && "You cannot look at the rest afterwards.";
  const endsBolstering = id.startsWith("advance:") && choice.matching("bolster").length > 0;
  if (endsBolstering) return args.cubes < turn.left.aggression && "You cannot Bolster after this.";
  const leavesPoints = ["pass", "end-turn"].includes(id) && choice.actions.some((each) => each.id !== id && !each.id.startsWith("sacrifice:"));
  return leavesPoints && `This gives up your unspent ${turn.left[turn.step] ? titled(turn.step) : "Inspire"}.`;
}

export function caution(table, action, args) {
  const harm = harmOf(table, action.id);
  if (harm) return { harms: true, text: harm };
  if (action.id === "keep" && !sizeOf(args.cards)) return { harms: true, text: "Pick a card, or you will keep none." };
  const text = LOSSES[action.id.split(":")[0]] ?? forfeitOf(table, action, args);
  return text && { text };
}
