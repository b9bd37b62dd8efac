// The text that a player signs for a command. docs/log-format.md defines it.

import { canonical } from "./canonical.js";

/** For each type of event that records a player's command: the command, and the fields of `data` that are signed. */
export const SIGNED_AS = {
  player_joined: ["join", ["entropy", "public_key", "signed_only"]],
  player_left: ["leave", []],
  action_taken: ["act", ["prompt", "action", "args"]],
  player_resigned: ["resign", []],
  player_returned: ["return", []],
  proposal_made: ["propose", ["kind"]],
  proposal_answered: ["reply", ["proposal", "accept"]],
  match_resumed: ["resume", []],
};

/** The referee's effects that seat a bot in a player's place, or end that. */
export const GIVES_SEAT_TO_BOT = {
  "referee.stand_in_seated": true,
  "referee.player_resigned": true,
  "referee.player_returned": false,
};

const LEFT_OUT = { entropy: "", signed_only: false };

export function moveText(match, player, { seq, hash }, command, fields) {
  return new TextEncoder().encode(`eonlog-move/1\n${canonical({ match, player, seq, hash, command, ...fields })}`);
}

/** What the player must have signed for this event, which has `data.signed`. */
export function recordedMoveText(match, player, { type, data }) {
  const [command, names] = SIGNED_AS[type];
  const stored = { ...LEFT_OUT, ...data };
  const fields = Object.fromEntries(names.map((name) => [name, stored[name] ?? null]));
  return moveText(match, player, data.signed, command, fields);
}

/** JavaScript's own order is by UTF-16 unit, which differs past U+FFFF. */
export function byCodePoint(one, other) {
  const [a, b] = [one, other].map((text) => Array.from(text, (letter) => letter.codePointAt(0)));
  const place = a.findIndex((point, index) => point !== b[index]);
  return place < 0 ? a.length - b.length : a[place] - (b[place] ?? -1);
}

/** An answer's `args` as the log will have them. */
export function asStored(action, args) {
  const stored = ({ kind, ordered }, value) => {
    if (kind === "counts") return Object.fromEntries(Object.entries(value).filter(([, count]) => count));
    return kind === "many" && !ordered ? [...value].sort(byCodePoint) : value;
  };
  return Object.fromEntries(action.fields.map((field) => [field.name, stored(field, args[field.name])]));
}
