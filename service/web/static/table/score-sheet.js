import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken } from "../kit/pieces.js";
import { joined, titled } from "../kit/words.js";
import { linkedSeatTag } from "./surround.js";
import { checkMark } from "./check-mark.js";
import { rulingList } from "./results.js";

const REASONS = {
  rules: "Played to the end",
  turn_limit: "Ended at the turn limit",
  resignation: "Ended by resignation",
  abandoned: "Abandoned",
  cancelled: "Cancelled",
};

const crown = () => [icon("crown"), spoken("Winner")];

export function verdictOf({ match, seats }) {
  const noShow = match.rulings.length ? null : match.noShow;
  const winners = (noShow ?? match).winners.map((seat) => seats[seat]);
  if (match.voided) return "Voided";
  if (noShow?.isAwaited) return "The table has closed";
  if (noShow?.isDealtAgain) return "The table is dealt again, for those who came";
  if (["cancelled", "abandoned"].includes(match.outcome.reason) && !match.rulings.length && !noShow?.winners.length)
    return "No result";
  if (!winners.length) return "A draw";
  if (winners.length > 1) return `${joined(winners.map(({ name }) => name))} share the win`;
  return winners[0].you ? "You win" : `${winners[0].name} wins`;
}

export function scoreSheet(table, why) {
  const { reason, scores, breakdown } = table.match.outcome;
  const how = table.match.noShow ? "Not everyone came" : (REASONS[reason] ?? titled(reason));
  const parts = [...new Set(breakdown.flatMap(Object.keys))];
  const won = (seat) => table.match.winners.includes(seat);
  const ranked = [...table.seats].sort((a, b) => won(b.seat) - won(a.seat) || scores[b.seat] - scores[a.seat]);
  const row = (seat) =>
    h(
      "tr",
      { class: { winner: won(seat.seat) } },
      h("th", { scope: "row" }, h("span.row-seat", linkedSeatTag(table, seat), won(seat.seat) && crown())),
      h("td.total", scores[seat.seat]),
      parts.map((part) => h("td", { "data-part": titled(part) }, breakdown[seat.seat]?.[part] ?? 0)),
    );
  const heading = (words) => h("th", { scope: "col" }, table.explain(words));
  return h(
    "section.score-sheet",
    { "aria-label": "Score sheet" },
    h("header", h("p.eyebrow", how), h("h2", verdictOf(table))),
    why && !table.match.noShow && h("p.reason", why),
    rulingList(table.match),
    table.view &&
      h(
        "table",
        h("thead", h("tr", ["Player", "Score", ...parts.map(titled)].map(heading))),
        h("tbody", ranked.map(row)),
      ),
    table.view && table.drawSummary(),
    checkMark(table),
  );
}
