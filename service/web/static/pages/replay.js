// Stepping through a match's events, through any eyes that the server allows.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled } from "../kit/words.js";
import { everyItem, insist, request } from "../shell/api.js";
import { attempt, copy, page, setTitle } from "../shell/frame.js";
import { accessTo, linkTo, staff } from "../shell/identity.js";
import { newFork } from "../shell/new-match.js";
import { loadGame } from "../table/boards.js";
import { scoreSheet } from "../table/score-sheet.js";
import { narration, seatStrip, storyLog } from "../table/surround.js";
import { nameOfSeat, Table } from "../table/table.js";

const SPEEDS = { Slow: 2000, Steady: 900, Fast: 250 };
const ADDRESS_MILLISECONDS = 350;

export async function open(id) {
  const access = accessTo(id, { asStaff: true });
  const head = await request("GET", `/v1/matches/${id}`, access);
  const replay = new Replay(head, access);
  const game = loadGame(head.game);
  [replay.table, replay.game] = await Promise.all([Table.open(head, () => replay.draw(), access), game]);
  await replay.start(new URLSearchParams(location.search));
}

class Replay {
  table;
  game;
  #head;
  #access;
  /** The position that was last asked for. What is shown catches up with it. */
  #wanted;
  #shown = {};
  #loading = false;
  #events = new Map();
  #speed = "Steady";
  #playing = false;
  #nextStep;
  #addressTimer;

  constructor(head, access) {
    this.#head = head;
    this.#access = access;
  }

  get #eyesOpen() {
    const head = this.#head;
    const seesAll = head.outcome || staff()?.role === "operator";
    const seats = head.seats.filter(({ seat }) => seesAll || seat === head.you);
    return [
      ["public", "A spectator"],
      ...seats.map((seat) => [String(seat.seat), nameOfSeat(seat)]),
      ...(seesAll ? [["all", "Everything"]] : []),
    ];
  }

  async start(asked) {
    const usual = String(this.#head.you ?? (this.#head.outcome ? "all" : "public"));
    const eyes = this.#eyesOpen.some(([each]) => each === asked.get("as")) ? asked.get("as") : usual;
    const begun = (await this.#eventsFor(eyes)).find(({ type }) => type === "match_started")?.seq ?? 1;
    setTitle("Replay", this.game.title);
    await this.#go(Number.parseInt(asked.get("at"), 10) || begun, eyes);
    document.addEventListener("keydown", (event) => this.#pressed(event));
  }

  async #eventsFor(eyes) {
    if (!this.#events.has(eyes)) {
      this.#events.set(
        eyes,
        await everyItem(`/v1/matches/${this.#head.id}/events`, { ...this.#access, query: { as: eyes } }),
      );
    }
    return this.#events.get(eyes);
  }

  /** One request at a time: a dragged slider asks for the newest position only. */
  async #go(seq, eyes = this.#wanted.as) {
    this.#wanted = { at: Math.min(this.#head.seq, Math.max(1, seq)), as: eyes };
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.#shown !== this.#wanted) {
        const query = this.#wanted;
        const position = insist("GET", `/v1/matches/${this.#head.id}`, { ...this.#access, query });
        const [match, events] = await Promise.all([position, this.#eventsFor(query.as)]);
        this.#shown = query;
        this.table.show(match, [events[query.at - 1]], { canAct: false, isOwnSeat: match.you === this.#head.you });
        this.#playing &&= query.at < this.#head.seq;
        this.draw();
      }
    } finally {
      this.#loading = false;
    }
    clearTimeout(this.#nextStep);
    if (this.#playing)
      this.#nextStep = setTimeout(
        attempt(() => this.#go(this.#wanted.at + 1)),
        SPEEDS[this.#speed],
      );
    // Browsers limit how often the address may change.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", this.#query), ADDRESS_MILLISECONDS);
  }

  get #query() {
    return `?${new URLSearchParams(this.#shown)}`;
  }

  #visit(seq, eyes) {
    return attempt(() => this.#go(seq, eyes))();
  }

  #togglePlaying() {
    this.#playing = !this.#playing;
    clearTimeout(this.#nextStep);
    if (this.#playing) this.#visit(this.#wanted.at < this.#head.seq ? this.#wanted.at + 1 : 1);
    this.draw();
  }

  #pressed(event) {
    if (event.target.closest("select, input, dialog") || event.altKey || event.ctrlKey || event.metaKey) return;
    const step = event.shiftKey ? 10 : 1;
    const seq = { ArrowLeft: this.#wanted.at - step, ArrowRight: this.#wanted.at + step, Home: 1, End: this.#head.seq }[
      event.key
    ];
    if (seq !== undefined) this.#visit(seq);
    else if (event.key === " " && !event.target.closest("button, a, summary")) this.#togglePlaying();
    else return;
    event.preventDefault();
  }

  draw() {
    const { table } = this;
    const { match } = table;
    const events = this.#events.get(this.#shown.as).slice(0, match.seq);
    const link = (path, name, words) =>
      h("a.button.quiet.small", { href: `/matches/${match.id}${path}` }, icon(name), h("span", words));
    const head = h(
      "div.match-head",
      h("h1", this.game.title),
      h("span.chip.gold", "Replay"),
      match.phase && h("span.chip", titled(match.phase)),
      h("div.match-tools", link("", "cards", "The match"), link("/audit", "proof", "Audit")),
    );
    const felt = h(
      "div.felt",
      match.outcome ? scoreSheet(table) : seatStrip(table, { clocks: false }),
      match.view ? table.drawBoard() : h("p.zone.empty", "Nothing has been dealt yet."),
    );
    const side = h(
      "div.side",
      this.#controls(),
      storyLog(table, events, match.seq, (seq) => this.#visit(seq)),
    );
    const news = h("p.spoken", { role: "status" }, this.#playing ? "" : narration(events.at(-1)).join(" "));
    render(page, h("div.match.replay", { "data-seq": match.seq, "data-eyes": this.#shown.as }, head, felt, side, news));
  }

  #controls() {
    const { match } = this.table;
    const last = this.#head.seq;
    const step = (name, words, seq, enabled) =>
      h(
        "button.step",
        { "aria-label": words, "aria-disabled": !enabled, onclick: () => this.#visit(seq()) },
        icon(name),
      );
    const select = (words, value, choices, onchange) =>
      h(
        "label.labelled",
        h("span", words),
        h(
          "select",
          { value, onchange },
          choices.map(([each, name]) => h("option", { value: each }, name)),
        ),
      );
    const slider = { type: "range", min: 1, max: last, value: this.#wanted.at, "aria-label": "Event" };
    const mayFork = this.#head.outcome && match.view && match.seq < last - 1;
    const link = () => copy(linkTo(this.#head, `/replay${this.#query}`), "Link to this position");
    return h(
      "section.dock",
      { "aria-label": "Replay controls" },
      h(
        "div.panel-body.transport",
        h("p.eyebrow", `Event ${match.seq} of ${last}`),
        h("input", slider, { oninput: ({ target }) => this.#visit(target.valueAsNumber) }),
        h(
          "div.transport-buttons",
          step("first", "First event", () => 1, match.seq > 1),
          step("back", "Previous event", () => this.#wanted.at - 1, match.seq > 1),
          h(
            "button.step.autoplay",
            { "aria-label": this.#playing ? "Pause" : "Autoplay", onclick: () => this.#togglePlaying() },
            icon(this.#playing ? "pause" : "play"),
          ),
          step("forward", "Next event", () => this.#wanted.at + 1, match.seq < last),
          step("last", "Last event", () => last, match.seq < last),
        ),
        h(
          "div.transport-settings",
          select("Seen by", this.#wanted.as, this.#eyesOpen, ({ target }) =>
            this.#visit(this.#wanted.at, target.value),
          ),
          select(
            "Speed",
            this.#speed,
            Object.keys(SPEEDS).map((name) => [name, name]),
            ({ target }) => (this.#speed = target.value),
          ),
        ),
        !this.#head.outcome &&
          staff()?.role === "operator" &&
          h("p.hint", "Each look at an unfinished match's secrets goes into the operators' log."),
        h(
          "div.buttons.fill",
          h(
            "button.button.small",
            { disabled: !mayFork, onclick: () => newFork(this.game, this.table, this.#access.invite) },
            icon("fork"),
            "Play on from here",
          ),
          h("button.button.small", { onclick: attempt(link) }, icon("link"), "Copy link"),
        ),
      ),
    );
  }
}
