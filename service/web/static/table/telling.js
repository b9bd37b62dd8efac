// What the pages call each seat, and the log in those words. The API numbers seats and events, and gives times in UTC.

import { duration, moment, nameOf, titled } from "../kit/words.js";
import { MOST_STRIKES } from "./rulings.js";

/** An imported match's players never had names here. */
function kindOf({ player, bot }, { imported }) {
  if (player) return nameOf(player) ?? (imported ? "Player" : "Erased player");
  return bot ? `${titled(bot)} bot` : null;
}

/** Seats that would share a name are numbered from 1. */
export function nameOfSeat(seat, match) {
  const kind = kindOf(seat, match);
  if (!kind) return "Open seat";
  const alike = match.seats.filter((each) => kindOf(each, match) === kind).map((each) => each.seat);
  return alike.length > 1 ? `${kind} ${alike.indexOf(seat.seat) + 1}` : kind;
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Players' names are matched too, so that one such as "Bot 1 #k3x9qd" is passed over. */
function withNames(text, match) {
  const names = match.seats.map((seat) => nameOf(seat.player) ?? seat.reserved_name).filter(Boolean);
  const own = names.toSorted((one, other) => other.length - one.length).map(escaped);
  const pattern = new RegExp([...own, "\\b(?:Bot|Seat|Erased player) (\\d+)\\b"].join("|"), "g");
  return text.replace(pattern, (words, number) => {
    const seat = match.seats[number];
    if (!seat) return words;
    return seat.player || seat.bot ? nameOfSeat(seat, match) : (seat.reserved_name ?? "A player");
  });
}

/** Whoever came or went may have left the seat to another since. */
const comingOrGoing = ({ text }) => text.replace(/^(?:Seat|Erased player) \d+(?= \w+\.$)/, "A player");
const asItIs = ({ text }) => text;
const lost = (effect) => duration(Math.floor(effect.public.milliseconds / 1000));

/** The referee's effects that are told in other words, or hold words that somebody typed. */
const RETOLD = {
  "referee.seed_committed": () => "The match is created.",
  "referee.seat_taken": comingOrGoing,
  "referee.seat_left": comingOrGoing,
  "referee.bot_seated": (effect, match) => `${nameOfSeat(match.seats[effect.public.seat], match)} joins.`,
  "referee.outage_credited": (effect) => `The server was away for ${lost(effect)}, which no clock counts.`,
  "referee.clock_set_back": (effect) => `The server's clock was set back by ${lost(effect)}. Nobody loses time by it.`,
  "referee.move_taken_back": (effect, match) => `${nameOfSeat(match.seats[effect.public.seat], match)} takes a move back.`,
  "referee.table_rewound": (effect) => `An operator puts the table back to an earlier position: ${effect.public.reason}`,
  "referee.clocks_stopped": asItIs,
  "referee.clocks_restarted": asItIs,
  "referee.play_called_off": asItIs,
};

function timeoutWords({ deadline, bank, strike, strikes }) {
  const spent = bank ? `, after the last ${duration(bank)} of the bank` : "";
  const cost = strike ? `It is strike ${strikes} of ${MOST_STRIKES}.` : "It costs no strike.";
  return `The deadline was ${moment(deadline)}${spent}. ${cost}`;
}

/** The event with its texts in a player's words. `match` is at that event, or any later one. */
export function retold(event, match) {
  const tell = (effect) => RETOLD[effect.type]?.(effect, match) ?? withNames(effect.text, match);
  return {
    ...event,
    effects: event.effects.map((effect) => (effect.text ? { ...effect, text: tell(effect) } : effect)),
    ...(event.timeout && { timeout: { ...event.timeout, text: timeoutWords(event.timeout) } }),
  };
}
