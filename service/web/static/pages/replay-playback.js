// Where a replay stands, whose eyes it has, and the requests that move it.

import { insist, request } from "../shell/api.js";
import { attempt } from "../shell/frame.js";
import { linkTo } from "../shell/identity.js";
import { asWonByNoShow, noShowAt } from "../shell/no-shows.js";
import { Poll } from "../shell/poll.js";
import { isOperator } from "../shell/staff.js";
import { nameOfSeat, retold } from "../table/telling.js";

export const SPEEDS = { Slow: 2000, Steady: 900, Fast: 250 };
const ADDRESS_MILLISECONDS = 350;
const SPARE_EVENTS = 50;
const MOST_EVENTS = 1000;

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
  /** The step that is likely to be next, which is read while the visitor looks at this one. */
  #ahead = {};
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

  /** Gives the first position to show, and begins to read it. */
  async prepare(seq, eyes = String(this.head.you ?? (this.head.outcome ? "all" : "public"))) {
    const startWithin = async (upTo) => (await this.#eventsFor(eyes, upTo)).find(({ type }) => type === "match_started")?.seq;
    const first = this.#queryFor(seq || (await startWithin(1)) || (await startWithin(this.head.seq)) || 1, eyes);
    this.#readAhead(first);
    return first;
  }

  #queryFor(seq, eyes) {
    return { at: Math.min(this.head.seq, Math.max(1, seq)), as: eyes };
  }

  async start(table, { at, as }) {
    this.#table = table;
    await this.#go(at, as);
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
    this.wanted = this.#queryFor(seq, eyes);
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
    const { at, as, reading } = this.#ahead;
    this.#ahead = {};
    const { event, match, before } = (at === query.at && as === query.as && (await reading)) || (await this.#read(query));
    const next = { ...query, at: query.at + (query.at < this.#shown.at ? -1 : 1) };
    // Only once the match has finished, since an operator's reading of secrets is logged until then.
    if (this.head.outcome && next.at >= 1 && next.at <= this.head.seq) this.#readAhead(next);
    this.#shown = query;
    this.before = before;
    this.#table.show(match, [event], { canAct: false, isOwnSeat: match.you === this.head.you });
    this.playing &&= query.at < this.head.seq;
    this.changed();
  }

  /** If it fails, the step reads it again, and says why. */
  #readAhead(query) {
    this.#ahead = { ...query, reading: this.#read(query).catch(() => null) };
  }

  async #read(query) {
    const event = (await this.#eventsFor(query.as, query.at))[query.at - 1];
    const [match, before] = await Promise.all([
      this.#position(query),
      isAnswer(event) ? this.#position({ at: query.at - 1, as: event.data ? event.seat : "public" }) : null,
    ]);
    return { event, match: { ...match, noShow: await noShowAt(match) }, before };
  }

  #position(query) {
    return insist("GET", `/v1/matches/${this.head.id}`, { ...this.access, query });
  }

  /** At least up to this one. Later ones wait until they are needed: a match may be long, and a look may be logged. */
  async #eventsFor(eyes, upTo) {
    const known = () => this.#events.get(eyes) ?? [];
    while (known().length < upTo) {
      const after = known().length;
      const query = { as: eyes, after, limit: Math.min(upTo - after + SPARE_EVENTS, MOST_EVENTS) };
      const { items } = await request("GET", `/v1/matches/${this.head.id}/events`, { ...this.access, query });
      if (!items.length) break;
      this.#events.set(eyes, known().toSpliced(after, items.length, ...items.map((event) => retold(event, this.head))));
    }
    return known();
  }
}
