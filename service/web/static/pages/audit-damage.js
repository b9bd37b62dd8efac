// A match whose stored log is damaged: what is wrong, the log as it is, and closing the match.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { attempt } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { facts, isOperator } from "../shell/staff.js";
import { closeLog, saveAsStored } from "./operations-damage.js";

export function damageZone({ id, damage, closing, poll }) {
  const save = () => saveAsStored(id);
  const close = async () => (await closeLog(id, "match")) && poll.refresh();
  const mayClose = isOperator() && !closing;
  return zone(
    "The stored log",
    { class: "damage" },
    h("p.offline", icon("warning"), damage),
    closing &&
      facts([
        ["Closed", moment(closing.at)],
        ["By", [h("bdi", closing.names[closing.data.account]), " ", h("code.muted", closing.data.account)]],
        ["Reason", closing.data.reason && h("bdi.own-words", closing.data.reason)],
      ]),
    mayClose && h("p", "Put a sound copy of the log back, and the match goes on by itself. Or close it."),
    staff() && [
      h(
        "div.buttons",
        h("button.button.small", { onclick: attempt(save) }, icon("download"), "Download it as stored"),
        mayClose && h("button.button.small.danger", { onclick: attempt(close) }, icon("cross"), "Close the match"),
      ),
      !closing &&
        h("p.hint", "An unfinished match's log holds its secrets: only an operator gets it, and that is logged."),
    ],
  );
}
