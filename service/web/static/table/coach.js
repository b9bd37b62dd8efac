// Hints for a first match against bots. Each is shown at the first prompt that it fits, until that is answered.

import { h } from "../kit/dom.js";
import { kept } from "../shell/storage.js";

/** Whether a hint of a board's hints.js belongs to the open prompt. */
export function fits({ on, when }, table) {
  return (!on || table.choice.matching(on).length > 0) && (!when || when(table));
}

export class Coach {
  #table;
  #hints;
  #shown;

  constructor(table, hints) {
    this.#table = table;
    this.#hints = hints;
  }

  /** Hints are for one who plays against bots alone. */
  get #isOffered() {
    const { match } = this.#table;
    const rivals = match.seats.filter(({ seat }) => seat !== match.you);
    const playing = match.you !== null && match.status === "running";
    return this.#hints.length > 0 && playing && rivals.every(({ bot, player }) => bot && !player);
  }

  get #progress() {
    return { off: false, read: [], ...kept.get(`hints.${this.#table.match.game}`) };
  }

  #save(progress) {
    kept.set(`hints.${this.#table.match.game}`, progress);
  }

  #markRead(hint) {
    this.#save({ read: [...new Set([...this.#progress.read, hint.title])] });
  }

  /** Turning them on starts from the first again. */
  #toggle = () => {
    this.#save({ off: !this.#progress.off });
    this.#shown = null;
    this.#table.redraw();
  };

  switch() {
    const isOn = !this.#progress.off;
    const props = { key: "hints", "aria-pressed": isOn, onclick: this.#toggle };
    const face = [h("b", { "aria-hidden": true }, "?"), h("span", "Teach me")];
    return this.#isOffered && h("button.button.quiet.small.hint-switch", props, face);
  }

  draw() {
    const table = this.#table;
    const { off, read } = this.#progress;
    if (off || !this.#isOffered || !table.choice.prompt) return null;
    const due = this.#hints.filter((hint) => !read.includes(hint.title) && fits(hint, table));
    // A rival's move does not take a hint from its reader. Once the answer is on its way, the hint counts as read.
    if (!table.choice.locked) this.#shown = due.includes(this.#shown) ? this.#shown : due[0];
    else if (this.#shown) this.#markRead(this.#shown);
    return this.#shown && this.#card(this.#shown, due.some((hint) => hint !== this.#shown));
  }

  #card(hint, hasNext) {
    const table = this.#table;
    const dismiss = () => {
      this.#markRead(hint);
      table.redraw();
    };
    const text = typeof hint.text === "function" ? hint.text(table) : hint.text;
    const button = (words, onclick) => h("button.coach-button", { onclick }, words);
    return h(
      "div.coach",
      { role: "note", "aria-label": "Tip" },
      h("p", h("b", hint.title), ". ", table.explain(text)),
      h(
        "div.coach-buttons",
        button(hasNext ? "Next tip" : "Got it", dismiss),
        hint.shows && button("Show me", () => pointAt(document.querySelector(".board").querySelector(hint.shows))),
        button("Stop teaching", this.#toggle),
      ),
    );
  }
}

function pointAt(element) {
  if (!element) return;
  element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? "start" : "center" });
  const ring = { outline: "4px solid var(--fresh)", outlineOffset: "2px" };
  element.animate([ring, ring], 2000);
}
