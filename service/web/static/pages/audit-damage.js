// A match whose stored log is damaged: what is wrong, the log as it is, and closing the match.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { send } from "../shell/api.js";
import { attempt, download } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { callAsStaff, facts, isOperator, withReason } from "../shell/staff.js";

const CLOSING = "It leaves play and the lists, for good. Its log is not touched, and can still be downloaded.";

export function damageZone({ id, path, access, damage, closing, poll }) {
  const save = async () => {
    const blob = await (await send("GET", `${path}/stored`, access)).blob();
    download(`${id}.stored.jsonl${blob.type === "application/gzip" ? ".gz" : ""}`, blob);
  };
  const post = (body) => callAsStaff("POST", `${path}/close`, { body });
  const close = async () => (await withReason("Close the match", CLOSING, "Close it for good", post)) && poll.refresh();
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
