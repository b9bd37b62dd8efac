// What the strongest bot would have played. It is asked only while the visitor wants it and the replay stands still.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { Problem } from "../shell/api.js";
import { adviceAt, adviserOf, isSameAnswer } from "../table/advice.js";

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

  /** For the prompt that `match` shows. `inWords` tells an answer, and `played` is the one that was given. */
  draw(match, inWords, played) {
    const { head, playing, changed } = this.#playback;
    if (!this.#isOn || playing || !(head.outcome || match.you === head.you)) return null;
    const key = `${match.seq} ${match.you}`;
    if (!this.#known.has(key)) this.#ask(key, { at: match.seq, as: match.you });
    const found = this.#known.get(key);
    if (found instanceof Problem) {
      const again = () => this.#known.delete(key) && changed();
      return [h("p.muted", found.message), h("button.button.small", { onclick: again }, "Ask again")];
    }
    const heading = h("span.hint", `The ${this.#level} bot would have played`);
    if (!found) return h("p.advice", { "aria-busy": true }, heading, h("span.muted", "Thinking…"));
    if (!found.action) return h("p.advice", heading, h("b", "Nothing"));
    return h("p.advice", heading, played && isSameAnswer(found, played) ? h("b", "The same") : inWords(found));
  }

  /** Where nobody is asked, or the question is hidden. */
  idle() {
    return this.#isOn && h("p.hint", "Step to a move, seen by its player or with everything shown.");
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
