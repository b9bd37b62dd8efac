// The audit page's buttons: the export, and an operator's pause, resume, rewind and cancel.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled } from "../kit/words.js";
import { send } from "../shell/api.js";
import { attempt, confirmed, dialog, download } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { correctResult, voidResult } from "../shell/ruling.js";
import { callAsStaff, isOperator, withReason } from "../shell/staff.js";

const WARNINGS = {
  pause: "The match and its clocks stop until an operator resumes it.",
  resume: "The clocks go on from where they stopped.",
  rewind: "The table is laid as it was, and the match becomes unrated. Players know what they have already seen.",
  cancel: "The match ends with no winner. This cannot be undone.",
};
const EVENT_OF = { rewind: "match_rewound", pause: "match_paused", resume: "match_resumed", cancel: "match_cancelled" };
const EXPORT_WARNING =
  "Its log holds every hand and the seed. The export goes into the operators' log, and its players see that you looked.";

export function tools(audited) {
  const { match, id } = audited;
  const link = (href, name, words) => h("a.button.small", { href }, icon(name), words);
  const button = (name, words, work, danger) =>
    h("button.button.small", { key: words, class: { danger }, onclick: attempt(work) }, icon(name), words);
  const command = (name, picture) => button(picture, titled(name), () => intervene(audited, name), name === "cancel");
  const rule = (ask) => async () => audited.show(await ask(match));
  return [
    match && [link(`/matches/${id}`, "cards", "The match"), link(`/matches/${id}/replay`, "play", "Replay")],
    staff() && link(`/operations?text=${id}`, "book", "Operators' log"),
    match && (match.outcome || isOperator()) && button("download", "Export", () => saveExport(audited)),
    match &&
      isOperator() && [
        (match.status === "running" || match.paused_by === "players") && command("pause", "pause"),
        match.status === "paused" && command("resume", "play"),
        !match.outcome && match.status !== "open" && match.view && command("rewind", "again"),
        !match.outcome && command("cancel", "cross"),
        match.outcome && match.view && button("crown", "Correct the result", rule(correctResult)),
        match.outcome && !match.voided && button("cross", "Void the result", rule(voidResult), true),
      ],
  ];
}

async function saveExport({ match, path, access }) {
  if (!match.outcome && !(await confirmed("Export an unfinished match", EXPORT_WARNING, "Export, and log it"))) return;
  download(`${match.id}.jsonl`, await (await send("GET", `${path}/export`, access)).blob());
}

async function intervene(audited, command) {
  const title = `${titled(command)} the match`;
  let given;
  const to = h("input", { name: "to", type: "number", required: true, min: 1, max: audited.match.seq });
  const fields = command === "rewind" && h("label.labelled", "As it was after event", to);
  const post = (body) => {
    given = body.reason;
    if (fields) body.to = Number(body.to);
    return callAsStaff("POST", `${audited.path}/${command}`, { body });
  };
  const reply = await withReason(title, WARNINGS[command], title, post, { fields, isPublic: true });
  if (!reply) return;
  await audited.poll.refresh();
  if (!reply.unchanged) return;
  const standing = audited.reasonOf(EVENT_OF[command]);
  await dialog("Nothing has changed", () => [
    h("p", reply.unchanged, standing && [" The reason that the players see is ", h("q", { dir: "auto" }, standing)]),
    given && given !== standing && h("p", "Yours is kept in the operators' log: ", h("q", { dir: "auto" }, given)),
  ]);
}
