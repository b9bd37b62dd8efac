import { h } from "../../kit/dom.js";
import { seatTag, spoken, stat, zone } from "../../kit/pieces.js";

export function draw({ view, seats, you, choice, fresh }) {
  const card = (number, spent) => h("span.card", { key: number, class: { spent, fresh: fresh(number) } }, number);
  const playable = (number) => h("button.card", { key: number }, choice.optionProps("card", number), number);
  const place = (each) => {
    const earlier = view.shown.filter((_, index) => index % seats.length === each.seat);
    const [hand, bid] = [view.hands[each.seat], view.bids[each.seat]];
    return zone(
      seatTag(each),
      h(
        "div.row",
        stat("points", view.points[each.seat]),
        earlier.map((number) => card(number, true)),
        view.sealed[each.seat] && (bid ? card(bid) : h("span.card-back", spoken("A sealed bid"))),
      ),
      hand?.length > 0 && h("div.row.hand", hand.map(each.seat === you ? playable : (number) => card(number))),
    );
  };
  return [view.round <= 4 && h("p.prize", `The prize is worth ${view.round}`), h("div.places", seats.map(place))];
}
