// What the strongest bot would have played. It is asked only while the visitor wants it and the replay stands still.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { Problem } from "../shell/api.js";
import { adviceAt, adviserOf, isSameAnswer } from "../table/advice.js";
import { inWords } from "./replay-event.js";

/** So that stepping past a position does not ask about it. */
const REST_MILLISECONDS = 250;

export class ReplayAdvice {
  #playback;
  #level;
  #isOn = false;
  /** By position and seat: the advice, a `Problem`, or null while it is on its way. */
  #known = new Map();

  constructor(playback, game) {
    this.#playback = playback;
    this.#level = adviserOf(playback.head, game);
  }

  switch() {
    const toggle = () => {
      this.#isOn = !this.#isOn;
      this.#playback.changed();
    };
    const props = { "aria-pressed": this.#isOn, onclick: toggle };
    const words = `Show ${this.#level}'s moves`;
    return this.#level && h("button.button.small.advice-switch", props, icon(this.#isOn ? "check" : "bot"), words);
  }

  /** For the move that is shown, if this view has it; or else for the one that is now asked. */
  draw(table) {
    if (!this.#isOn) return null;
    const { before, events, head, playing } = this.#playback;
    const mayAsk = (match) => match?.prompt && (head.outcome || match.you === head.you);
    const framed = (...content) => h("div.advice", content);
    if (playing) return framed(h("p.muted", `Pause to see the ${this.#level} bot's move.`));
    if (mayAsk(before)) return framed(this.#about(table, before, events.at(-1).data));
    if (mayAsk(table.match)) return framed(this.#about(table, table.match));
    return framed(h("p.muted", "Step to a move, seen by its player or with everything shown."));
  }

  /** `played` is the answer that was given to the prompt that `match` shows. */
  #about(table, match, played) {
    const key = `${match.seq} ${match.you}`;
    if (!this.#known.has(key)) this.#ask(key, { at: match.seq, as: match.you });
    const found = this.#known.get(key);
    if (found instanceof Problem) {
      const again = () => this.#known.delete(key) && this.#playback.changed();
      return [h("p.muted", found.message), h("button.button.small", { onclick: again }, "Ask again")];
    }
    const prompt = table.withNames(match.prompt);
    const name = h("bdi", table.seats[match.you].name);
    const said = (...words) =>
      h("p", h("span.hint", "For ", name, `, the ${this.#level} bot would ${played ? "have played" : "now play"}`), words);
    if (!found) return said(h("span.muted", "Thinking…"));
    if (!found.action) return said(h("b", "Nothing"));
    if (played && isSameAnswer(found, played)) return said(h("b", "The same"));
    const instead = played && h("p.played", h("span.hint", "In place of"), inWords(table, played, prompt));
    return [said(inWords(table, found, prompt)), instead];
  }

  async #ask(key, query) {
    const playback = this.#playback;
    const position = playback.query;
    this.#known.set(key, null);
    await new Promise((done) => setTimeout(done, REST_MILLISECONDS));
    if (playback.query === position) {
      const kept = (error) => (error instanceof Problem ? error : Promise.reject(error));
      this.#known.set(key, await adviceAt(playback.head.id, playback.access, query).catch(kept));
    } else this.#known.delete(key);
    playback.changed();
  }
}
