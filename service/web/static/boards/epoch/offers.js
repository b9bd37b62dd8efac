// This turn's offers: the open ones in full, with their answers, and the rest in a line each.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { seatColour, seatTag, spoken } from "../../kit/pieces.js";
import { plural, titled } from "../../kit/words.js";
import { swapSign } from "./art.js";
import { ageTile, anyTile, inOrder, novelty, tile, tiles } from "./cards.js";

const orNothing = (pieces) => (pieces.length ? pieces : h("span.nothing", "Nothing"));

export const allOffers = (view) => [...view.offers, ...view.bargains].sort((one, other) => one.id - other.id);

function price(table, { status, terms, choice, received }) {
  // Who paid what for an offer to the table is known only to the two who traded.
  if (status === "accepted" && received > terms.paid.length) return h("span.hint", plural(received, "card"));
  if (status === "accepted") return orNothing(tiles(table, terms.paid));
  if (choice?.level) return ageTile(choice.level, choice.aspect);
  if (choice) return [h("span.hint", "One of"), tiles(table, choice.cards)];
  return orNothing([...tiles(table, terms.want), ...Object.entries(terms.want_any).map(([sort, count]) => anyTile(sort, count))]);
}

function answers({ choice }, offer) {
  const answer = (verb, ...label) => {
    const id = `${verb}:${offer.id}`;
    return choice.offered(id) && h("button.button.small", { key: id }, choice.actionProps(id), label);
  };
  const [accept, decline] = [answer("accept", icon("check"), "Accept"), answer("decline", icon("cross"), "Decline")];
  const to = String(offer.seat);
  const counter = () => choice.interpose("offer", { to, give: offer.terms.want, want: offer.terms.give }, { id: `decline:${offer.id}`, given: { to } });
  const isPaying = choice.action?.id === `accept:${offer.id}` && !choice.filled;
  return h(
    "div.desk-foot",
    answer("withdraw", "Withdraw"),
    decline && choice.offered("offer") && h("button.button.small", { "data-lit": true, "data-counter": offer.id, onclick: counter }, "Counter"),
    decline,
    accept,
    h("span.hint", isPaying ? "Pick what to pay with in your hand." : decline && !accept && "You do not hold what is asked."),
  );
}

function parties({ seats }, { seat, to }) {
  return h("span.parties", seatTag(seats[seat]), icon("forward"), spoken(" to "), to === null ? "the whole table" : seatTag(seats[to]));
}

/** As on the stall, what you give is always on the left. */
function openOffer(table, offer) {
  const { seats, you } = table;
  const goods = orNothing(inOrder(table, offer.terms.give).map((id) => tile(table, id, null, novelty(table, id))));
  const cost = price(table, offer);
  const pan = (title, pieces) => h("div.pan", h("h3", title), h("div.tiles", pieces));
  const incoming = offer.to === you || (offer.to === null && you !== null && offer.seat !== you);
  const [gives, gets] = incoming || offer.seat === you ? ["You give", "You get"] : ["Offered", "Asked"];
  return h(
    "li.offer",
    { key: offer.id, class: { incoming }, style: { "--seat": seatColour(offer.seat) } },
    h("div.offer-head", incoming ? [h("span.label", offer.to === null ? "To the whole table, from" : "Offer from"), seatTag(seats[offer.seat])] : [parties(table, offer), h("span.hint", "awaits an answer")]),
    h("div.scales", pan(gives, incoming ? cost : goods), h("span.swap", swapSign()), pan(gets, incoming ? goods : cost)),
    answers(table, offer),
  );
}

function pastOffer(table, offer) {
  const { status, terms } = offer;
  const counted = status === "accepted" && `${plural(offer.given, "card")} for ${offer.received}`;
  return h(
    "li",
    { key: offer.id },
    h("span.chip", { class: { good: status === "accepted", bad: status === "declined" } }, titled(status === "open" ? "declined" : status)),
    parties(table, offer),
    terms ? [orNothing(tiles(table, terms.give)), h("span.hint", "for"), price(table, offer)] : h("span.hint", counted),
  );
}

const isOpen = ({ you }, offer) => offer.status === "open" && !offer.declined_by?.includes(you);

export function openOffers(table) {
  const open = allOffers(table.view).filter((offer) => isOpen(table, offer));
  return open.length > 0 && h("ul.offers", { "aria-label": "Open offers" }, open.map((offer) => openOffer(table, offer)));
}

export function pastOffers(table) {
  const past = allOffers(table.view).filter((offer) => !isOpen(table, offer)).reverse();
  const own = past.filter(({ terms }) => terms);
  const others = past.filter(({ terms }) => !terms);
  const list = (offers) => offers.length > 0 && h("ul.past-offers", offers.map((offer) => pastOffer(table, offer)));
  return [list(own), others.length > 0 && h("details.hearsay", h("summary", `${plural(others.length, "offer")} between other players`), list(others))];
}
