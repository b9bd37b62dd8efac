// What a dispute turns on: when the event was stored, what its seat was asked and answered, and how the clocks stood.

import { h } from "../kit/dom.js";
import { seatTag } from "../kit/pieces.js";
import { clockTime, moment, plural, titled } from "../kit/words.js";
import { optionsOf } from "../table/fields.js";

const secondsBetween = (earlier, later) => (Date.parse(later) - Date.parse(earlier)) / 1000;
const exactly = (seconds) => (seconds < 60 ? `${seconds.toFixed(3)} s` : clockTime(seconds));
const deadlineOf = (match, seat) => match.waiting_for.find((each) => each.seat === seat)?.deadline;

export function thisEvent(playback, table, advice) {
  const [event, previous] = playback.events.slice(-2).reverse();
  const { prompt } = table.match;
  const gap = previous && secondsBetween(previous.at, event.at);
  return h(
    "section.this-event",
    { tabindex: 0, "aria-label": "This event" },
    h("h2.zone-title", titled(event.type)),
    h(
      "p",
      h("time", { datetime: event.at, title: moment(event.at) }, event.at.replace("T", " ").replace("Z", " UTC")),
      previous && gap >= 0 && h("span.hint", `${exactly(gap)} after the event before`),
    ),
    playback.before && answered(playback, table, event, advice),
    clocks(table, event),
    prompt && nextPrompt(table, advice),
    !prompt && !playback.before?.prompt && advice.idle(),
  );
}

function nextPrompt(table, advice) {
  const { match } = table;
  const prompt = table.withNames(match.prompt);
  return h(
    "div.next-prompt",
    question(table, match.you, "is now asked", prompt),
    advice.draw(match, (advised) => inWords(table, advised, prompt)),
  );
}

function answered(playback, table, event, advice) {
  const { seat, data, timeout } = event;
  const prompt = playback.before.prompt && table.withNames(playback.before.prompt);
  const deadline = deadlineOf(playback.before, seat);
  const left = deadline && secondsBetween(event.at, deadline);
  const inTime = deadline && `${exactly(Math.abs(left))} ${left < 0 ? "after" : "before"} the deadline.`;
  return h(
    "div.answered",
    prompt && question(table, seat, "was asked", prompt),
    data ? answer(table, event, prompt) : secret(playback, table, seat),
    prompt && advice.draw(playback.before, (advised) => inWords(table, advised, prompt), data),
    (timeout || inTime) && h("p.hint", timeout?.text ?? `The answer was stored ${inTime}`),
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
  return h("p.answer", h("span.hint", whose, data.signed && ", signed by the player"), inWords(table, data, prompt));
}

/** A seat has no prompt while a bot stands in for it. The answer is then shown by its ids. */
function inWords(table, data, prompt) {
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
      h("td.figure", { title: deadline }, deadline ? clockTime(secondsBetween(event.at, deadline)) : "stopped"),
      match.banks && h("td.figure", clockTime(match.banks[seat.seat])),
    );
  };
  return h(
    "table.ledger.clocks",
    h("thead", h("tr", h("th", "Clocks"), h("th.figure", "Time left"), match.banks && h("th.figure", "Bank"))),
    h("tbody", seats.map(row)),
  );
}
