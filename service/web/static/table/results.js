// Operators' rulings on a finished match, as all who may see the match are shown them.

import { h } from "../kit/dom.js";
import { joined, moment } from "../kit/words.js";
import { nameOfSeat } from "./telling.js";

function wordsOf({ kind, winners }, match) {
  if (kind === "void") return "An operator voided this match";
  if (!winners.length) return "An operator ruled this match a draw";
  const names = joined(winners.map((seat) => nameOfSeat(match.seats[seat], match)));
  return ["An operator ruled that ", h("bdi", names), " won"];
}

/** Newest first, since the last one counts. */
export function rulingList(match) {
  const line = (ruling, at) =>
    h(
      "li",
      { class: { muted: at > 0 } },
      h("b", at > 0 && "Earlier: ", wordsOf(ruling, match), "."),
      " The reason given: ",
      h("bdi", ruling.reason),
      " ",
      h("span.hint", moment(ruling.at)),
    );
  return match.rulings.length > 0 && h("ul.rulings", { "aria-label": "Rulings" }, match.rulings.toReversed().map(line));
}
