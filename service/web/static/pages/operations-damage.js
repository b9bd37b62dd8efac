// Damaged logs of every kind: the list of them, each as it is stored, and closing one.

import { h } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { send } from "../shell/api.js";
import { attempt, download } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { auditLink, callAsStaff, grid, isOperator, withReason } from "../shell/staff.js";

const KEPT = "Its log is not touched, and can still be downloaded. Its players see your reason.";
const CLOSINGS = {
  match: ["Close the match", `It leaves play and the lists, for good. ${KEPT}`],
  tournament: ["Close the tournament", `It leaves the lists for good, and tables that wait are cancelled. ${KEPT}`],
  operators: ["Close this damage", "The log goes on, and is not touched. Only further damage will be reported."],
};

export function logLink(name) {
  if (name === "operators") return h("a", { href: "#log" }, "The operators' log");
  return name.startsWith("t_") ? h("a.match-id", { href: `/tournaments/${name}` }, name) : auditLink(name);
}

export async function saveAsStored(name) {
  const blob = await (await send("GET", `/v1/logs/${name}/stored`, { token: staff().token })).blob();
  download(`${name}.stored.jsonl${blob.type === "application/gzip" ? ".gz" : ""}`, blob);
}

/** Asks for the reason. Gives the reply, or null. */
export const closeLog = (name, kind) =>
  withReason(...CLOSINGS[kind], "Close it for good", (body) => callAsStaff("POST", `/v1/logs/${name}/close`, { body }));

export function damagedLogs(damaged, changed) {
  const button = (words, work) => h("button.button.small", { onclick: attempt(work) }, words);
  // A match's own page has these, and says first that its log may hold secrets.
  const tools = (name, kind) =>
    kind !== "match" &&
    h(
      "div.buttons",
      button("Download it as stored", () => saveAsStored(name)),
      isOperator() && button(CLOSINGS[kind][0], async () => (await closeLog(name, kind)) && changed()),
    );
  const row = ({ match: name, kind, cause, since }) => [logLink(name), [cause, tools(name, kind)], moment(since)];
  const keys = damaged.map(({ match }) => ({ key: match }));
  const list = grid(["Log", "Damage", "Found"], damaged.map(row), keys);
  return zone("Damaged logs", { key: "damaged", id: "damaged" }, list);
}
