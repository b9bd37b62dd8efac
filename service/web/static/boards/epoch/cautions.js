// The moves that give something up, and so always wait for Confirm.

import { allOffers } from "./offers.js";

const LOSSES = {
  discard: "These cards leave your hand for good.",
  explore: "This discards both Ages.",
  gift: "You get nothing in return.",
};

export function caution({ choice, view }, { id, label }, { want, want_any: unnamed }) {
  if (id === "pass") return choice.matching("meld").length > 0 && { text: "This gives up your meld for this turn." };
  // Only its label tells the last call from Done trading, which gives up nothing.
  if (id === "ready") return label === "Let the offers go" && { text: "This gives up the offers that you have not answered." };
  const asksNothing = ["offer", "offer_to_table"].includes(id) && !want.length && !Object.keys(unnamed).length;
  if (asksNothing) return { harms: true, text: "This offer asks for nothing in return." };
  const grantsRequest = allOffers(view).some((offer) => id === `accept:${offer.id}` && !offer.terms.give.length);
  const text = LOSSES[grantsRequest ? "gift" : id];
  return text && { text };
}
