// The figures of `/v1/status`: the lanes, the backup, stuck matches and damaged logs.

import { h } from "../kit/dom.js";
import { stat, zone } from "../kit/pieces.js";
import { clockTime, duration, moment, plural, titled } from "../kit/words.js";
import { auditLink, facts, grid } from "../shell/staff.js";
import { damagedLogs } from "./operations-damage.js";
import { silenceOf } from "./operations-verdict.js";

export function gauges({ matches, workers, lanes, backlog, stuck, damaged }) {
  const gauge = (label, value, alarm) => stat(label, value, { class: { alarm } });
  const waiting = Object.values(backlog).reduce((sum, count) => sum + count, 0);
  const isLate = lanes.some(({ late }) => late);
  return h(
    "div.gauges",
    gauge("Matches", matches),
    gauge("Workers alive", workers.length, !lanes.every((lane) => lane.workers)),
    gauge("Waiting for a worker", waiting, isLate),
    gauge("Stuck matches", stuck.length, stuck.length > 0),
    gauge("Damaged logs", damaged.length, damaged.length > 0),
  );
}

export function lanes(status) {
  const row = (lane) => {
    const workers = status.workers.filter((worker) => worker.lane === lane.lane);
    const state = lane.workers ? (lane.late ? "Behind" : "Running") : lane.seen_at ? "Stopped" : "Not started";
    const silence = `${duration(Math.round(silenceOf(lane, status)))} ago`;
    return [
      h("b", titled(lane.lane)),
      h("span.chip", { class: state === "Running" ? "good" : "bad" }, state),
      lane.seen_at ? h("span", { title: moment(lane.seen_at) }, lane.workers ? "just now" : silence) : "never",
      backlogOf(lane, status.backlog[lane.lane]),
      workers.map(({ name }) => h("code.worker", name)),
    ];
  };
  const rows = status.lanes.map(row);
  return zone("Lanes", { key: "lanes", id: "lanes" }, grid(["Lane", "State", "Last seen", "Backlog", "Workers"], rows));
}

function backlogOf({ late, lag_seconds: seconds }, count) {
  if (!count) return count === 0 && "none";
  const words = `${plural(count, "match", "matches")}, for up to ${clockTime(seconds)}`;
  return late ? h("b.too-old", `Too old: ${words}`) : words;
}

const BACKUP_STATES = { none: "Not set up", first_copy: "First copy", current: "Up to date", late: "Late" };

export function backup({ state, automatic, target, at, age_seconds: age, error }) {
  const tone = { good: state === "current", bad: state === "none" || state === "late" };
  return zone(
    "Backup",
    { key: "backup", id: "backup" },
    facts([
      ["State", h("span.chip", { class: tone }, BACKUP_STATES[state] ?? titled(state))],
      ["Age", at && h("span", { title: moment(at) }, duration(Math.round(age)))],
      ["Made", target && (automatic ? "By the workers" : "By hand")],
      ["Kept at", target && h("code", target)],
      ["Last error", error && h("span.fault", error)],
    ]),
    !automatic && h("p.hint", "The workers keep one up to date if given ", h("code", "--backup-to DIR|URL"), "."),
  );
}

export function troubles({ damaged, stuck }, changed) {
  const stuckRow = (each) => [
    auditLink(each.match),
    each.held ? `Held: ${titled(each.during)}` : titled(each.lane),
    each.error,
    each.failures,
    moment(each.since),
    each.held ? "When an operator resumes it" : moment(each.retry_at),
  ];
  const headings = ["Match", "Where", "Error", "Failures", "Since", "Next try"];
  return [
    damaged.length > 0 && damagedLogs(damaged, changed),
    stuck.length > 0 && zone("Stuck matches", { key: "stuck" }, grid(headings, stuck.map(stuckRow))),
  ];
}
