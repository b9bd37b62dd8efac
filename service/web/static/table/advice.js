// What the strongest bot would play, and the button that enters it as a hint.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { request } from "../shell/api.js";
import { attempt } from "../shell/frame.js";

/** The level that advises on this match, or null. `match` is at its newest event. The server has the same rule. */
export function adviserOf(match, { bots }) {
  const isAlone = match.seats.every(({ seat, player }) => seat === match.you || !player);
  const isOpen = match.outcome || (match.you !== null && !match.rated && isAlone);
  if (!isOpen || bots.length < 2) return null;
  return bots.includes("expert") ? "expert" : bots.at(-1);
}

export const adviceAt = (id, access, query) => request("GET", `/v1/matches/${id}/advice`, { ...access, query });

const inOrder = (name, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

export const isSameAnswer = (one, other) =>
  one.action === other.action && JSON.stringify(one.args ?? {}, inOrder) === JSON.stringify(other.args ?? {}, inOrder);

/** It only fills the choice in. Sending it is the player's own move. */
export class HintButton {
  #access;
  #given = null;

  constructor(access) {
    this.#access = access;
  }

  draw(table, game) {
    const { match, choice } = table;
    const props = { disabled: !choice.prompt || choice.locked, onclick: attempt(() => this.#ask(table)) };
    const isOffered = table.canAct && adviserOf(match, game);
    return isOffered && h("button.button.quiet.small.hint-button", props, icon("bot"), h("span", "Hint"));
  }

  /** What the bar says of the hint that was given. */
  words({ match, choice }, game) {
    const given = choice.prompt && this.#given?.prompt === choice.prompt.id && this.#given;
    const say = (words) => h("p.hint.hint-words", { role: "status" }, `The ${adviserOf(match, game)} bot${words}`);
    if (!given) return null;
    if (!given.action) return say(" would do nothing now.");
    return choice.action && isSameAnswer(given, choice.answer) && say("'s move. Confirm to play it.");
  }

  async #ask(table) {
    const { match, choice } = table;
    const prompt = choice.prompt.id;
    const advice = await adviceAt(match.id, this.#access, { at: match.seq });
    if (choice.prompt?.id !== prompt) return;
    this.#given = { ...advice, prompt };
    choice.clear();
    choice.draft(advice.action, advice.args);
  }
}
