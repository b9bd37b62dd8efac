// A game's own words: found in any text, and explained by a note like a card's.

import { h } from "./dom.js";
import { titled } from "./words.js";

const PREFIX = "keyword:";

/** Props that give any element the note on this keyword. An id such as `black-hole` will do for the word. */
export const about = (word) => ({ "data-card": PREFIX + titled(word) });

/** The same, and Tab reaches the element, so it does not belong inside a control. */
export const noted = (word) => ({ ...about(word), tabindex: 0 });

/** These words, underlined, with the keyword's note. */
export const keyword = (word, words = word) => h("span.keyword", noted(word), words);

const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export class Glossary {
  #byForm;
  #pattern;

  /** `keywords` is what a board's keywords.js exports. */
  constructor(keywords) {
    const forms = ({ name, also = [] }) => [name, `${name}s`, ...also];
    this.#byForm = new Map(keywords.flatMap((each) => forms(each).map((form) => [form.toLowerCase(), each])));
    const longestFirst = [...this.#byForm.keys()].sort((one, other) => other.length - one.length);
    this.#pattern = new RegExp(`\\b(${longestFirst.map(literal).join("|") || "(?!)"})\\b`, "gi");
  }

  find(word) {
    return this.#byForm.get(word.toLowerCase());
  }

  /** The keywords in a text, each once. */
  within(text) {
    return [...new Set((text.match(this.#pattern) ?? []).map((word) => this.find(word)))];
  }

  /** The text, with the first mention of each keyword underlined and given its note. */
  mark(text) {
    const unmarked = new Set(this.within(text));
    const part = (words, index) =>
      index % 2 && unmarked.delete(this.find(words)) ? keyword(words) : words;
    return text.split(this.#pattern).map(part);
  }

  /** What the note on a `data-card` says: the card with the keywords that it uses, or else one keyword. */
  note(id, card) {
    if (card) return { ...card, keywords: this.within(`${titled(card.kind)}. ${card.text ?? ""}`) };
    const found = id.startsWith(PREFIX) && this.find(id.slice(PREFIX.length));
    return found && { ...found, kind: "keyword", keywords: [] };
  }
}

export const definitions = (keywords) =>
  keywords.length > 0 &&
  h(
    "dl.definitions",
    keywords.map(({ name, text }) => h("div", h("dt", name), " ", h("dd", text))),
  );
