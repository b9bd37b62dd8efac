// Where a replay stands, whose eyes it has, and the requests that move it.

import { everyItem, insist, request } from "../shell/api.js";
import { attempt } from "../shell/frame.js";
import { linkTo } from "../shell/identity.js";
import { asWonByNoShow, noShowAt } from "../shell/no-shows.js";
import { Poll } from "../shell/poll.js";
import { isOperator } from "../shell/staff.js";
import { nameOfSeat, retold } from "../table/telling.js";

export const SPEEDS = { Slow: 2000, Steady: 900, Fast: 250 };
const ADDRESS_MILLISECONDS = 350;

export const isAnswer = ({ type }) => type === "action_taken" || type === "timed_out";

export class Playback {
  /** The `at` and `as` that were last asked for. What is shown catches up with them. */
  wanted;
  /** If the event shown answers a prompt: the match just before, through its seat's eyes if ours include them. */
  before = null;
  speed = "Steady";
  playing = false;
  #table;
  #shown = {};
  #loading = false;
  #events = new Map();
  #nextStep;
  #addressTimer;

  /** `head` is the match at its newest event. */
  constructor(head, access, changed) {
    Object.assign(this, { head, access, changed });
    this.following = new Poll(() => this.#readHead(), changed);
  }

  /** Every view that the match has, and whether it is open to this visitor. */
  get views() {
    const { outcome, seats, you } = this.head;
    const seesAll = Boolean(outcome) || isOperator();
    return [
      { eyes: "public", name: "A spectator", isOpen: true },
      ...seats.map((each) => ({
        eyes: String(each.seat),
        name: nameOfSeat(each, this.head),
        isOpen: seesAll || each.seat === you,
      })),
      { eyes: "all", name: "Everything", isOpen: seesAll },
    ];
  }

  get eyes() {
    return this.#shown.as;
  }

  /** Up to the position shown. */
  get events() {
    const events = this.#events.get(this.eyes).slice(0, this.#shown.at);
    return this.#table.match.noShow?.winners.length ? events.map(asWonByNoShow) : events;
  }

  get query() {
    return `?${new URLSearchParams(this.#shown)}`;
  }

  /** With the invitation, if the match is private. */
  get link() {
    return linkTo(this.head, `/replay${this.query}`);
  }

  async start(table, seq, eyes = String(this.head.you ?? (this.head.outcome ? "all" : "public"))) {
    this.#table = table;
    const begun = (await this.#eventsFor(eyes)).find(({ type }) => type === "match_started")?.seq ?? 1;
    await this.#go(seq || begun, eyes);
    if (!this.head.outcome) this.following.refresh();
  }

  async #readHead() {
    const head = await request("GET", `/v1/matches/${this.head.id}`, this.access);
    // After a restore, the events that were read may be gone.
    if (head.seq <= this.head.seq && head.hash !== this.head.hash) location.reload();
    if (head.outcome) this.following.stop();
    this.head = head;
    return head;
  }

  visit(seq, eyes = this.wanted.as) {
    return attempt(() => this.#go(seq, eyes))();
  }

  togglePlaying() {
    this.playing = !this.playing;
    clearTimeout(this.#nextStep);
    if (this.playing) this.visit(this.wanted.at < this.head.seq ? this.wanted.at + 1 : 1);
    this.changed();
  }

  /** One position at a time: a dragged slider asks for the newest only. */
  async #go(seq, eyes) {
    this.wanted = { at: Math.min(this.head.seq, Math.max(1, seq)), as: eyes };
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.#shown !== this.wanted) await this.#show(this.wanted);
    } finally {
      this.#loading = false;
    }
    clearTimeout(this.#nextStep);
    if (this.playing) this.#nextStep = setTimeout(() => this.visit(this.wanted.at + 1), SPEEDS[this.speed]);
    // Browsers limit how often the address may change.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", this.link), ADDRESS_MILLISECONDS);
  }

  async #show(query) {
    const event = (await this.#eventsFor(query.as, query.at))[query.at - 1];
    const [match, before] = await Promise.all([
      this.#position(query),
      isAnswer(event) ? this.#position({ at: query.at - 1, as: event.data ? event.seat : "public" }) : null,
    ]);
    const noShow = await noShowAt(match);
    this.#shown = query;
    this.before = before;
    this.#table.show({ ...match, noShow }, [event], { canAct: false, isOwnSeat: match.you === this.head.you });
    this.playing &&= query.at < this.head.seq;
    this.changed();
  }

  #position(query) {
    return insist("GET", `/v1/matches/${this.head.id}`, { ...this.access, query });
  }

  /** Newer events are read only when one is to be shown, since an operator's reading of secrets is logged. */
  async #eventsFor(eyes, upTo = 1) {
    const known = this.#events.get(eyes) ?? [];
    if (known.length < upTo) {
      const options = { ...this.access, query: { as: eyes, after: known.length } };
      const more = await everyItem(`/v1/matches/${this.head.id}/events`, options);
      this.#events.set(eyes, [...known, ...more.map((event) => retold(event, this.head))]);
    }
    return this.#events.get(eyes);
  }
}
