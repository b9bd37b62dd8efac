// The score sheet's small mark. It appears only once this browser has checked the match's whole log.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { accessTo } from "../shell/identity.js";

const verdicts = new WeakMap();

export function checkMark(table) {
  const { match } = table;
  if (!verdicts.has(table)) {
    verdicts.set(table, null);
    import("../shell/own-check.js")
      .then(({ checkMatch }) => checkMatch(match, accessTo(match.id, { asStaff: true })))
      .then((found) => verdicts.set(table, found) && table.redraw());
  }
  const found = verdicts.get(table);
  if (!found) return null;
  const href = `/matches/${match.id}/audit`;
  if (found.cause) return h("a.check-mark.skipped", { href, title: found.cause }, "Fair play cannot be checked here");
  if (!found.ok) {
    const link = h("a.check-mark.failed", { href }, icon("warning"), "This match fails a fair-play check");
    return h("div.check-alert", { role: "alert" }, link);
  }
  const title = "This browser has checked the shuffles, and that the record of the match is unchanged.";
  return h("a.check-mark", { href, title }, icon("proof"), "Fair play checked");
}
