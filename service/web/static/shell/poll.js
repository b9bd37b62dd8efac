// Something that a page reads again and again, for as long as it is looked at.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { Problem } from "./api.js";

/** Reads that keep taking long are repeated less often, so that a page never keeps the server busy. */
const REST_PER_WORK = 10;
const LONGEST_REST_MILLISECONDS = 60_000;
/** How overdue a value may be, before it counts as stale. */
const GRACE_MILLISECONDS = 5000;

/** Says so while a poll's reads fail, or are overdue. */
export function outdated({ problem, value, staleSince }) {
  if (problem) return h("p.offline", icon("warning"), value && "This is out of date. ", problem.message);
  return staleSince && h("p.key-note.stale", `This may be out of date. It was read at ${staleSince.toLocaleTimeString()}.`);
}

/** The same for a whole page. It floats, so that no control moves as it comes and goes. */
export const outdatedPage = (poll) => h("div.outdated-page", { role: "status" }, poll && outdated(poll));

/**
 * Keeps a page up to date, whose first `read` has just been drawn. A fault that will not pass, such as a replaced key,
 * is explained when the page loads.
 */
export function keepFresh(read, draw, milliseconds) {
  const changed = () => (poll.problem instanceof Problem && !poll.problem.passing ? location.reload() : draw());
  const poll = new Poll(() => read().then(() => true), changed, milliseconds);
  poll.goOnFrom(true);
  return poll;
}

export class Poll {
  /** What was last read. It stays when a read fails, and `problem` then says why it is old. */
  value = null;
  problem = null;
  /** When the value was read, once a newer one is overdue: a read hangs, or reads are slow, or the tab is hidden. */
  staleSince = null;
  #staleTimer;
  #lastTook = 0;
  #reading = Promise.resolve();
  #timer;
  #stopped = false;

  constructor(read, changed, milliseconds = 3000, { evenHidden = false } = {}) {
    Object.assign(this, { read, changed, milliseconds, evenHidden });
    document.addEventListener("visibilitychange", () => this.#timer && this.#whenSeen());
  }

  /** Reads now, and goes on doing so. One read follows another, so that an older answer never replaces a newer. */
  refresh() {
    this.#reading = this.#reading.then(() => this.#readOnce());
    return this.#reading;
  }

  /** Takes a value that has just been read, and reads the next when it is due. */
  goOnFrom(value) {
    this.#keep(value);
    this.#timer = setTimeout(() => this.#whenSeen(), this.milliseconds);
  }

  stop() {
    this.#stopped = true;
  }

  #whenSeen() {
    if ((this.evenHidden || !document.hidden) && !this.#stopped) this.refresh();
  }

  #keep(value) {
    Object.assign(this, { value, problem: null, staleSince: null });
    const readAt = new Date();
    clearTimeout(this.#staleTimer);
    this.#staleTimer = setTimeout(() => {
      if (this.#stopped) return;
      this.staleSince = readAt;
      this.changed();
    }, this.milliseconds + GRACE_MILLISECONDS);
  }

  async #readOnce() {
    clearTimeout(this.#timer);
    const began = performance.now();
    try {
      this.#keep(await this.read());
    } catch (problem) {
      if (!(problem instanceof Problem)) reportError(problem);
      // The page explains a revoked token as it opens.
      if (problem.code === "unauthenticated" && this.value) location.reload();
      this.problem = problem;
    }
    const took = this.problem ? 0 : performance.now() - began;
    const rest = Math.min(LONGEST_REST_MILLISECONDS, REST_PER_WORK * Math.min(took, this.#lastTook));
    this.#lastTook = took;
    this.#timer = setTimeout(() => this.#whenSeen(), Math.max(this.milliseconds, rest));
    this.changed();
  }
}
