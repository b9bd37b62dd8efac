// What the workers found when they tried each game's installed code on the stored matches.

import { h } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { moment, titled } from "../kit/words.js";
import { auditLink, grid } from "../shell/staff.js";

export function rehearsals(verdicts) {
  const gameRow = ({ game, state, began_at: beganAt, matches, left, failed }) => [
    h("b", game),
    h("span.chip", { class: { good: state === "passed", bad: state === "failed" } }, titled(state)),
    left ? `${matches - left} of ${matches}` : matches,
    failed,
    moment(beganAt),
  ];
  const failureRow = (each) => [
    auditLink(each.match),
    each.finished ? "Finished" : "Unfinished",
    `${each.playing_on ? "After " : ""}${each.seq}`,
    each.detail,
  ];
  const failures = verdicts.flatMap((each) => each.failures);
  return (
    verdicts.length > 0 &&
    zone(
      "Rehearsals of the installed games",
      { key: "rehearsals", id: "rehearsals" },
      grid(["Game", "State", "Matches", "Failed", "Code first seen"], verdicts.map(gameRow)),
      failures.length > 0 && grid(["Match", "Status", "Event", "What fails"], failures.map(failureRow)),
      failures.length > 0 && h("p.hint", h("code", "eonlog rehearse"), " names them all, with each error's message."),
    )
  );
}
