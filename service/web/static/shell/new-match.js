// The dialogs that set up a new match and a fork.

import { canonical } from "../eonlog/canonical.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatMark } from "../kit/pieces.js";
import { duration, nameOf, placeOf, range, titled } from "../kit/words.js";
import { MOST_STRIKES } from "../table/rulings.js";
import { attempt, dialog } from "./frame.js";
import { ensurePlayer, player } from "./identity.js";
import { createAndGo } from "./seating.js";

const ME = "me";
const MOST_TITLE_LETTERS = 100;
const MOST_CLOCK_SECONDS = 14 * 24 * 3600;

export function clockWords(clock) {
  if (!clock) return "No clock";
  return `${duration(clock.seconds)} a ${clock.per}${clock.bank ? `, ${duration(clock.bank)} in the bank` : ""}`;
}

export function select(label, choices, value, changed) {
  const options = choices.map(([each, words]) => h("option", { value: each }, words));
  return h(
    "label.labelled",
    h("span", label),
    h("select", { value, onchange: ({ target }) => changed(target.value) }, options),
  );
}

export function number(label, value, { min, max }, changed) {
  const oninput = ({ target }) => changed(target.valueAsNumber);
  return h(
    "label.labelled",
    h("span", label),
    h("input", { type: "number", required: true, step: 1, min, max, value, oninput }),
  );
}

export function checkbox(label, about, checked, changed, disabled = false) {
  const box = h("input", { type: "checkbox", checked, disabled, onchange: ({ target }) => changed(target.checked) });
  return h("label.ticked", box, h("span", label, h("span.hint", about)));
}

const hasCompany = ({ seats }) => seats.filter((kind) => !kind.startsWith("bot:")).length > 1;

/** Until its player picks a clock, a new match has one only if someone else would be kept waiting. */
function suitClock(game, form) {
  if (form.isClockChosen) return;
  Object.assign(form, hasCompany(form) ? { pace: "usual", clock: game.clock } : { pace: "none", clock: null });
}

function strikesHint(form) {
  const then = hasCompany(form) ? "a bot stands in for you until you return" : "the match is abandoned";
  const words = `When time runs out, a move is made for you. After ${MOST_STRIKES} such turns in a row, ${then}.`;
  return form.clock && form.seats.includes(ME) && h("p.hint", words);
}

function seatsFields(game, form, redraw, labelOf = (seat) => `${placeOf(seat)} seat`) {
  const bots = game.bots.map((level) => [`bot:${level}`, `${titled(level)} bot`]);
  const rival = form.rival ? [[`player:${form.rival.id}`, `Reserved for ${nameOf(form.rival)}`]] : [];
  const choices = [[ME, "Me"], ...rival, ["open", "Another player"], ...bots];
  const changed = (seat) => (kind) => {
    const isPerson = kind === ME || kind.startsWith("player:");
    form.seats = form.seats.map((each, index) => (index === seat ? kind : each === kind && isPerson ? "open" : each));
    redraw();
  };
  return h(
    "div.form-grid",
    form.seats.map((kind, seat) => select([seatMark(seat), " ", labelOf(seat)], choices, kind, changed(seat))),
  );
}

const pacesOf = (game, needed = false) => ({
  ...(needed ? {} : { none: null }),
  quick: { seconds: 30, bank: 180, per: "decision" },
  usual: game.clock,
  daily: { seconds: 86400, bank: 0, per: "turn" },
});

export function clockFields(game, form, redraw, { needed = false } = {}) {
  const clocks = pacesOf(game, needed);
  const choices = [
    ...Object.entries(clocks).map(([pace, clock]) => [pace, clockWords(clock)]),
    ["own", "My own settings"],
  ];
  const changed = (pace) => {
    const clock = pace === "own" ? { ...(form.clock ?? game.clock) } : clocks[pace];
    Object.assign(form, { pace, clock, isClockChosen: true });
    redraw();
  };
  const set = (name) => (value) => Object.assign(form.clock, { [name]: value });
  return [
    select("Clock", choices, form.pace, changed),
    form.pace === "own" &&
      h(
        "div.form-grid",
        number("Seconds", form.clock.seconds, { min: 1, max: MOST_CLOCK_SECONDS }, set("seconds")),
        select(
          "For each",
          [
            ["decision", "Decision"],
            ["turn", "Turn"],
          ],
          form.clock.per,
          set("per"),
        ),
        number("Bank, in seconds", form.clock.bank, { min: 0, max: MOST_CLOCK_SECONDS }, set("bank")),
      ),
  ];
}

export function optionFields(game, form) {
  return Object.entries(game.options.properties).map(([name, schema]) => {
    const [label, value] = [schema.title ?? titled(name), form.options[name] ?? schema.default];
    const set = (chosen) => Object.assign(form.options, { [name]: chosen });
    if (schema.type === "boolean") return checkbox(label, schema.description, value, set);
    const described = [label, " ", h("span.hint", schema.description)];
    return schema.type === "integer" && number(described, value, { min: schema.minimum, max: schema.maximum }, set);
  });
}

async function submit(path, form, terms, access) {
  if (!(await ensurePlayer())) return;
  // In a challenge one's own seat is reserved too, so that nobody slips into it first.
  const seats = form.seats.map((kind) => (kind !== ME ? kind : form.rival ? `player:${player().id}` : "open"));
  const seat = form.seats.includes(ME) ? form.seats.indexOf(ME) : undefined;
  const title = form.title?.trim() || undefined;
  await createAndGo(path, { ...terms, seats, clock: form.clock, title }, { seat, ...access });
}

function titleField(form) {
  const oninput = ({ target }) => Object.assign(form, { title: target.value });
  return h("label.labelled", h("span", "Title, if you like"), h("input", { maxlength: MOST_TITLE_LETTERS, oninput }));
}

const takeBacksBox = (form, changed) =>
  checkbox("Take-backs", "A move can be taken back if the other players agree.", form.takebacks, changed);

/** With a `rival`, it is a challenge: a seat is reserved for that player. */
export function newMatch(game, rival) {
  const { min, max } = game.seats;
  const people = rival ? [ME, `player:${rival.id}`] : [ME];
  const seats = range(Math.max(min, people.length)).map((seat) => people[seat] ?? "open");
  const form = { seats, rival, options: {}, pack: "standard" };
  Object.assign(form, { isPrivate: false, rated: true, takebacks: false });
  return dialog(rival ? `A challenge to ${game.title}` : `A new match of ${game.title}`, ({ redraw }) => {
    suitClock(game, form);
    const change =
      (name, made = (value) => value) =>
      (value) => {
        form[name] = made(value);
        redraw();
      };
    const resized = (count) => range(Number(count)).map((seat) => form.seats[seat] ?? "open");
    const mustBePrivate = Boolean(game.packs.find(({ name }) => name === form.pack)?.private);
    const isPrivate = form.isPrivate || mustBePrivate;
    const mayBeRated = !isPrivate && !form.takebacks && form.pack === "standard";
    const terms = {
      rated: form.rated,
      takebacks: form.takebacks,
      game: game.id,
      options: form.options,
      pack: form.pack,
      visibility: isPrivate ? "private" : "public",
    };
    const counts = range(max - min + 1).map((more) => [min + more, min + more]);
    return h(
      "form.stack",
      { onsubmit: attempt(() => submit("/v1/matches", form, terms)) },
      min < max && select("Seats", counts, form.seats.length, change("seats", resized)),
      seatsFields(game, form, redraw),
      clockFields(game, form, redraw),
      strikesHint(form),
      game.packs.length > 1 &&
        select(
          "Card pack",
          game.packs.map(({ name }) => [name, name]),
          form.pack,
          change("pack"),
        ),
      optionFields(game, form),
      checkbox(
        "Private",
        "Only those with the invitation link can find it.",
        isPrivate,
        change("isPrivate"),
        mustBePrivate,
      ),
      takeBacksBox(form, change("takebacks")),
      checkbox(
        "Rated",
        "It counts on the leaderboard. Only a public match can, and not one that allows taking moves back.",
        form.rated && mayBeRated,
        change("rated"),
        !mayBeRated,
      ),
      titleField(form),
      h("button.button.primary", rival ? "Send the challenge" : "Create the match"),
    );
  });
}

/** `access` is the replay's. Its token, an operator's or auditor's, is used only if the player may not see the match. */
export function newFork(game, table, access) {
  const { id, seq, clock, seats, imported } = table.match;
  const played = !imported && seats.find((seat) => seat.player && seat.player.id === player()?.id);
  const mine = played ? played.seat : (table.you ?? table.match.waiting_for[0]?.seat ?? 0);
  const bot = `bot:${game.bots.includes("standard") ? "standard" : game.bots[0]}`;
  const [pace] = Object.entries(pacesOf(game)).find(([, each]) => canonical(each) === canonical(clock)) ?? ["own"];
  const form = { seats: table.seats.map(({ seat }) => (seat === mine ? ME : bot)), pace, clock: clock && { ...clock } };
  const sendWith = (given) => submit(`/v1/matches/${id}/forks`, form, { at: seq, takebacks: form.takebacks }, given);
  const asStaff = (problem) => (problem.code === "not_found" && access.token ? sendWith(access) : Promise.reject(problem));
  const send = () => sendWith({ invite: access.invite }).catch(asStaff);
  return dialog("Play on from here", ({ redraw }) =>
    h(
      "form.stack",
      { onsubmit: attempt(send) },
      h("p.muted", `A new, unrated match goes on from step ${seq}, with the hands and decks as they were.`),
      seatsFields(game, form, redraw, (seat) => h("bdi", `In place of ${table.seats[seat].name}`)),
      clockFields(game, form, redraw),
      strikesHint(form),
      table.match.referee >= 2 && takeBacksBox(form, (takebacks) => Object.assign(form, { takebacks })),
      h("button.button.primary", icon("fork"), "Play on"),
    ),
  );
}
