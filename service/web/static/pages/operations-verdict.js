// One verdict on the whole service, and each fault behind it in words.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { clockTime, duration, joined, moment, plural } from "../kit/words.js";

/** The server says which lanes there are. This only adds what the loss of a known one means. */
const WITHOUT = {
  clock: "No clock runs out, and no phase resolves.",
  bots: "Bots do not move.",
  experts: "Expert bots do not move.",
  "read-models": "The ledger, ratings, notices, pairings and tournaments stand still.",
  webhooks: "No webhook is sent, and no witness is asked.",
  archive: "Nothing is archived.",
};

export const silenceOf = (lane, { at }) => Math.max(0, (Date.parse(at) - Date.parse(lane.seen_at)) / 1000);
const takesMatches = (lane) => lane.lag_seconds !== null;

function laneFaults(lane, status) {
  const since = lane.seen_at ? `It was last seen ${duration(Math.round(silenceOf(lane, status)))} ago.` : "";
  return [
    !lane.workers && `The ${lane.lane} lane has no worker. ${WITHOUT[lane.lane] ?? "Its work waits."} ${since}`,
    lane.late && `The ${lane.lane} lane is behind: its oldest match has waited ${clockTime(lane.lag_seconds)}.`,
  ];
}

function faultsOfPlay(status) {
  return [
    status.unwritable && `No move can be stored. ${status.unwritable}`,
    ...status.lanes.filter(takesMatches).flatMap((lane) => laneFaults(lane, status)),
  ];
}

function otherFaults(status) {
  const { lanes, stuck, damaged, witnesses } = status;
  const late = status.read_models.filter((each) => each.late && !each.error);
  const behind = (each) => `${each.name} by ${clockTime(each.lag_seconds)}`;
  const damagedLogs = (kind, ...words) => {
    const count = damaged.filter((each) => each.kind === kind).length;
    return count > 0 && `${plural(count, ...words)} a damaged log.`;
  };
  return [
    ...lanes.filter((lane) => !takesMatches(lane)).flatMap((lane) => laneFaults(lane, status)),
    late.length > 0 && `Read models are behind: ${joined(late.map(behind))}.`,
    ...status.read_models.map((each) => each.error && `${each.name} is not kept up. ${each.error}`),
    damagedLogs("match", "match has", "matches have"),
    damagedLogs("tournament", "tournament has", "tournaments have"),
    stuck.length > 0 && `${plural(stuck.length, "match is", "matches are")} stuck.`,
    ...Object.entries(status.broken_games).map(([game, cause]) => `${game} cannot be loaded: ${cause}`),
    ...status.rehearsals.map(({ problem }) => problem),
    ...witnesses.filter(({ ok }) => !ok).map(({ name, detail }) => `The witness ${name} has not cosigned. ${detail}`),
    ...status.backup.problems,
  ];
}

/** From the polls of `/v1/status` and of the check of the operators' log. */
export function judge(status, logCheck) {
  if (status.problem) return { level: "bad", words: "The service does not answer", faults: [status.problem.message] };
  const ofPlay = faultsOfPlay(status.value).filter(Boolean);
  const isLogDamaged =
    logCheck.value?.closed === false || status.value.damaged.some(({ kind }) => kind === "operators");
  const others = [
    ...otherFaults(status.value),
    isLogDamaged && "The operators' log fails its check.",
    logCheck.problem && `The operators' log could not be checked. ${logCheck.problem.message}`,
  ].filter(Boolean);
  if (ofPlay.length) return { level: "bad", words: "Play is held up", faults: [...ofPlay, ...others] };
  if (others.length) return { level: "warning", words: "Play goes on, but needs attention", faults: others };
  if (status.staleSince) return { level: "warning", words: "No recent word from the service", faults: [] };
  return { level: "good", words: "All is well", faults: [] };
}

export function verdictBanner({ level, words, faults }, { value, problem, staleSince }) {
  const lacksWorkers = !problem && value.lanes.some(({ workers }) => !workers);
  return h(
    "section.service-verdict",
    { class: level, "aria-label": "Verdict" },
    h("h2", { "aria-live": "polite" }, icon(level === "good" ? "check" : "warning"), words),
    value && h("p.hint", problem || staleSince ? "The figures below are from " : "As of ", moment(value.at)),
    faults.length > 0 &&
      h(
        "ul",
        faults.map((fault) => h("li", fault)),
      ),
    lacksWorkers && h("p.remedy", "Start ", h("code", "eonlog worker"), ". If it runs, its log has the cause."),
  );
}
