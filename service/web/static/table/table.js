// What a board is given. docs/reference/boards.md describes it.

import { h } from "../kit/dom.js";
import { Glossary } from "../kit/keywords.js";
import { titled } from "../kit/words.js";
import { request } from "../shell/api.js";
import { kept } from "../shell/storage.js";
import { loadBoard, loadTeaching } from "./boards.js";
import { explainCards } from "./card-notes.js";
import { Choice } from "./choice.js";
import { Coach } from "./coach.js";
import { nameOfSeat } from "./telling.js";

function mentionsOf(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(mentionsOf) : [];
}

export class Table {
  local = {};
  /** Sends the choice, if it is complete. The page that plays sets this; in a replay it does nothing. */
  send = () => {};
  /** The same for a choice that only harms. */
  sendAnyway = () => {};
  #board;
  #failedToDraw = false;
  #cards;
  #mentioned = new Set();

  static async open(match, redraw, access) {
    const pack = request("GET", `/v1/matches/${match.id}/pack`, access);
    const teaching = ["hints", "keywords"].map((name) => loadTeaching(match.game, name));
    const [{ catalogue }, board, hints, keywords] = await Promise.all([pack, loadBoard(match.game), ...teaching]);
    return new Table(catalogue, { ...board, hints, keywords }, redraw);
  }

  constructor(catalogue, board, redraw) {
    this.catalogue = catalogue;
    this.redraw = redraw;
    this.choice = new Choice(() => this.#chose(), (action, args) => this.#ask("caution", action, args));
    this.#board = board;
    this.#cards = new Map(catalogue.map((card) => [card.id, card]));
    this.coach = new Coach(this, board.hints);
    const glossary = new Glossary(board.keywords);
    this.explain = (text) => glossary.mark(text);
    explainCards((id) => glossary.note(id, this.card(id)));
  }

  card = (id) => this.#cards.get(id);
  name = (id) => this.card(id)?.name ?? titled(id);
  fresh = (id) => this.#mentioned.has(id);

  /** Without a board's cautions, nobody knows which moves destroy something, so all of them ask. */
  get mayStopConfirming() {
    return Boolean(this.#board.caution);
  }

  get confirms() {
    return !(this.mayStopConfirming && kept.get("unconfirmed"));
  }

  set confirms(isOn) {
    kept.set("unconfirmed", isOn ? null : true);
    this.redraw();
  }

  #chose() {
    this.redraw();
    // One click may make several changes, and only the last counts.
    if (!this.confirms) queueMicrotask(() => this.choice.certain && this.send());
  }

  /** `events` are those that count as having just happened. Without `canAct`, nothing lights up. */
  show(match, events, { canAct, isOwnSeat = true }) {
    this.match = match;
    this.canAct = canAct;
    this.view = match.view;
    this.phase = match.phase;
    this.you = match.you;
    this.seats = match.seats.map((seat) => ({
      seat: seat.seat,
      name: nameOfSeat(seat, match),
      you: isOwnSeat && seat.seat === match.you,
      bot: Boolean(seat.bot),
      waiting: match.waiting_for.some((each) => each.seat === seat.seat),
    }));
    const effects = events.flatMap((event) => event.effects);
    this.changes = effects.map((effect) => ({
      ...effect.public,
      ...effect.secret,
      type: effect.type,
      text: effect.text,
    }));
    this.#mentioned = new Set(mentionsOf(effects.map((effect) => [effect.public, effect.secret])));
    this.choice.follow(canAct && match.prompt ? this.withNames(match.prompt) : null);
  }

  drawBoard() {
    const props = { class: this.match.game, "aria-label": "The board", onkeydown: clickByKey };
    this.#failedToDraw = false;
    try {
      return h("section.board", props, this.#board.draw(this));
    } catch (error) {
      reportError(error); // The list of moves still works, so the match can go on.
      this.#failedToDraw = true;
      return h(
        "section.board",
        props,
        h("p.empty", "This position cannot be drawn. You can still play from the list of moves."),
      );
    }
  }

  /** The prompt's actions that the board, as last drawn, says it offers. Null if it does not say. */
  get onBoard() {
    const offers = !this.#failedToDraw && this.#ask("offers");
    return offers ? this.choice.matching(offers) : null;
  }

  /** The board's own words for the chosen answer, if it has any. */
  describe() {
    return this.#ask("describe", this.choice.action, this.choice.args);
  }

  drawSummary() {
    const summary = this.#ask("summary");
    return summary && h("div", { class: this.match.game }, summary);
  }

  /** Calls a function that the board may export. If it fails, the panel does without. */
  #ask(name, ...values) {
    try {
      return this.#board[name]?.(this, ...values);
    } catch (error) {
      reportError(error);
      return null;
    }
  }

  /** A prompt cannot know who sits where, and says "Seat 1". */
  withNames(prompt) {
    const named = (text) => text.replace(/\b[Ss]eat (\d+)\b/g, (words, seat) => this.seats[seat]?.name ?? words);
    const worded = (id, label) => this.#ask("reword", id, label) || named(label);
    const field = (each) => {
      const labels = Object.entries(each.labels ?? {}).map(([option, label]) => [option, worded(option, label)]);
      return { ...each, labels: Object.fromEntries(labels) };
    };
    const actions = prompt.actions.map((each) => ({
      ...each,
      label: worded(each.id, each.label),
      fields: each.fields.map(field),
    }));
    return { ...prompt, text: named(prompt.text), actions };
  }
}

/** Places on a drawn map are not buttons, so the browser would not do this for them. */
function clickByKey(event) {
  if (["Enter", " "].includes(event.key) && !event.ctrlKey && event.target.matches("[role=button]:not(button)")) {
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
}
