// The text that a player signs for a command. docs/reference/proof.md defines it.

/** @import { Action } from "./shapes.js" */
import { utf8 } from "./bytes.js";
import { canonical } from "./canonical.js";

/**
 * For each type of event that records a player's command: the command, and the fields of `data` that are signed.
 * @type {Record<string, [string, string[]]>}
 */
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

/** The referee's effects that seat a bot in a player's place, or end that. @type {Record<string, boolean>} */
export const GIVES_SEAT_TO_BOT = {
  "referee.stand_in_seated": true,
  "referee.player_resigned": true,
  "referee.player_returned": false,
};

const LEFT_OUT = { entropy: "", signed_only: false };

/**
 * @param {string} match @param {string} player @param {{seq: number, hash: string}} seen
 * @param {string} command @param {object} fields
 */
export function moveText(match, player, { seq, hash }, command, fields) {
  return utf8(`eonlog-move/1\n${canonical({ match, player, seq, hash, command, ...fields })}`);
}

/**
 * What the player must have signed for this event, which has `data.signed`.
 * @param {string} match @param {string} player @param {{type: string, data: any}} event
 */
export function recordedMoveText(match, player, { type, data }) {
  const [command, names] = SIGNED_AS[type];
  const stored = { ...LEFT_OUT, ...data };
  const fields = Object.fromEntries(names.map((name) => [name, stored[name] ?? null]));
  return moveText(match, player, data.signed, command, fields);
}

/** JavaScript's own order is by UTF-16 unit, which differs past U+FFFF. @param {string} one @param {string} other */
export function byCodePoint(one, other) {
  const [a, b] = [one, other].map((text) => Array.from(text, (letter) => letter.codePointAt(0) ?? 0));
  const place = a.findIndex((point, index) => point !== b[index]);
  return place < 0 ? a.length - b.length : a[place] - (b[place] ?? -1);
}

/**
 * An answer's `args` as the log will have them. What does not fit is left for the service to refuse.
 * @param {Action | undefined} action @param {Record<string, any>} args
 */
export function asStored(action, args) {
  const stored = (/** @type {string} */ name, /** @type {any} */ value) => {
    const field = action?.fields.find((each) => each.name === name);
    if (Array.isArray(value)) return field?.kind === "many" && !field.ordered ? [...value].sort(byCodePoint) : value;
    if (!value || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).filter(([, count]) => count !== 0));
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, stored(name, value)]));
}
