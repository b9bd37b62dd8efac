// One step of a replay: what its seat was asked and answered, how the clocks stood, and when it was stored.

import { h } from "../kit/dom.js";
import { seatTag } from "../kit/pieces.js";
import { clockTime, moment, plural, titled } from "../kit/words.js";
import { optionsOf } from "../table/fields.js";

const secondsBetween = (earlier, later) => (Date.parse(later) - Date.parse(earlier)) / 1000;
const exactly = (seconds) => (seconds < 60 ? `${seconds.toFixed(3)} s` : clockTime(seconds));
const deadlineOf = (match, seat) => match.waiting_for.find((each) => each.seat === seat)?.deadline;

/** Other kinds of event are headed by their type. */
const HEADINGS = {
  action_taken: "A move",
  timed_out: "Out of time",
  phase_resolved: "Play goes on",
  secrets_read: "An operator's look",
  outage_credited: "The server was away",
  consent_presumed: "Agreed by silence",
};

export function thisEvent(playback, table) {
  const event = playback.events.at(-1);
  const { prompt, you } = table.match;
  return h(
    "section.this-event",
    { tabindex: 0, "aria-label": "This step" },
    h("h2.zone-title", HEADINGS[event.type] ?? titled(event.type)),
    playback.before && answered(playback, table, event),
    prompt && h("div.next-prompt", question(table, you, "is now asked", table.withNames(prompt))),
    clocks(table, event),
    when(playback),
  );
}

/** Only a dispute needs the milliseconds, so they are folded away. */
function when({ events, before }) {
  const [event, previous] = events.slice(-2).reverse();
  const gap = previous && secondsBetween(previous.at, event.at);
  const deadline = before && deadlineOf(before, event.seat);
  const left = deadline && secondsBetween(event.at, deadline);
  return h(
    "details.when",
    h("summary", h("time", { datetime: event.at }, moment(event.at))),
    h("p", event.at.replace("T", " ").replace("Z", " UTC")),
    previous && gap >= 0 && h("p", `${exactly(gap)} after the step before`),
    deadline && h("p", `It was stored ${exactly(Math.abs(left))} ${left < 0 ? "after" : "before"} the deadline.`),
    event.data?.signed && h("p", "Its player signed it."),
  );
}

function answered(playback, table, event) {
  const { seat, data, timeout } = event;
  const prompt = playback.before.prompt && table.withNames(playback.before.prompt);
  return h(
    "div.answered",
    prompt && question(table, seat, "was asked", prompt),
    data ? answer(table, event, prompt) : secret(playback, table, seat),
    timeout && h("p.hint", timeout.text),
  );
}

function secret(playback, table, seat) {
  const { eyes, isOpen } = playback.views.find((view) => view.eyes === String(seat));
  const look = () => playback.visit(playback.wanted.at, eyes);
  return [
    h("p.muted", "What ", h("bdi", table.seats[seat].name), " was asked, and answered, is hidden from this view."),
    isOpen && h("button.button.small", { onclick: look }, "See it through their eyes"),
  ];
}

const labelIn = (table, field) => (option) => field?.labels?.[option] ?? table.name(option);

function question(table, seat, verb, prompt) {
  const allowed = (field) => {
    const span = field.min === field.max ? field.min : `${field.min} to ${field.max}`;
    const options = optionsOf(field).map(labelIn(table, field)).join(", ");
    if (field.kind === "integer") return span;
    return `${field.kind === "one" ? "one" : span} of ${options}`;
  };
  const action = ({ label, fields }) =>
    h(
      "li",
      label,
      fields.map((field) => h("span.hint", `${table.name(field.name)}: ${allowed(field)}`)),
    );
  return [
    h("p", h("span.hint", h("bdi", table.seats[seat].name), ` ${verb}`), h("q", prompt.text)),
    h(
      "details",
      h("summary", `${plural(prompt.actions.length, "action")} on offer`),
      h("ul", prompt.actions.map(action)),
    ),
  ];
}

function answer(table, { type, seat, data }, prompt) {
  const bot = table.match.seats[seat].player ? "The stand-in's answer" : "The bot's answer";
  const whose = type === "timed_out" ? "The default, played by the clock" : data.by === "player" ? "The answer" : bot;
  return h("p.answer", h("span.hint", whose), inWords(table, data, prompt));
}

/** A seat has no prompt while a bot stands in for it. The answer is then shown by its ids. */
export function inWords(table, data, prompt) {
  const action = prompt?.actions.find(({ id }) => id === data.action);
  const chosen = ([name, value]) => {
    const label = labelIn(
      table,
      action?.fields.find((field) => field.name === name),
    );
    return h("span", `${table.name(name)}: ${valueWords(value, label) || "none"}`);
  };
  return [h("b", action?.label ?? titled(data.action)), Object.entries(data.args ?? {}).map(chosen)];
}

function valueWords(value, label) {
  if (typeof value === "number") return String(value);
  if (typeof value === "string") return label(value);
  if (Array.isArray(value)) return value.map(label).join(", ");
  return Object.entries(value)
    .map(([option, count]) => `${count} ${label(option)}`)
    .join(", ");
}

/** As they stood once the event was stored. */
function clocks({ match, seats }, event) {
  if (!match.clock) return h("p.hint", "This match has no clock.");
  if (!match.view || match.outcome) return null;
  const row = (seat) => {
    const deadline = deadlineOf(match, seat.seat);
    return h(
      "tr",
      h("th", { scope: "row" }, seatTag(seat)),
      h("td.figure", deadline ? clockTime(secondsBetween(event.at, deadline)) : "stopped"),
      match.banks && h("td.figure", clockTime(match.banks[seat.seat])),
    );
  };
  return h(
    "table.ledger.clocks",
    h("thead", h("tr", h("th", "Clocks"), h("th.figure", "Time left"), match.banks && h("th.figure", "Bank"))),
    h("tbody", seats.map(row)),
  );
}
