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
    const level = choice.prompt && adviserOf(match, game);
    const ask = attempt(() => this.#ask(table));
    return (
      level &&
      h(
        "div.hint-button",
        h("button.button.small", { disabled: choice.locked, onclick: ask }, icon("bot"), "Hint"),
        h("span.hint", { role: "status" }, this.#words(table, level)),
      )
    );
  }

  #words({ choice }, level) {
    const given = this.#given?.prompt === choice.prompt.id ? this.#given : null;
    if (given && !given.action) return `The ${level} bot would do nothing now.`;
    const isEntered = given && choice.action && isSameAnswer(given, choice.answer);
    return isEntered ? `The ${level} bot's move. Confirm to play it.` : `Ask the ${level} bot.`;
  }

  async #ask(table) {
    const { match, choice } = table;
    const prompt = choice.prompt.id;
    const advice = await adviceAt(match.id, this.#access, { at: match.seq });
    if (choice.prompt?.id !== prompt) return;
    this.#given = { ...advice, prompt };
    choice.clear();
    choice.choose(advice.action, advice.args);
  }
}
