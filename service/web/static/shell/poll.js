// Something that a page reads again and again, for as long as it is looked at.

import { Problem } from "./api.js";

/** A read that takes long is repeated less often, so that a page never keeps the server busy. */
const REST_PER_WORK = 10;
const LONGEST_REST_MILLISECONDS = 60_000;

export class Poll {
  /** What was last read. It stays when a read fails, and `problem` then says why it is old. */
  value = null;
  problem = null;
  #reading = Promise.resolve();
  #timer;
  #stopped = false;

  constructor(read, changed, milliseconds = 3000) {
    Object.assign(this, { read, changed, milliseconds });
    document.addEventListener("visibilitychange", () => this.#timer && this.#whenSeen());
  }

  /** Reads now, and goes on doing so. One read follows another, so that an older answer never replaces a newer. */
  refresh() {
    this.#reading = this.#reading.then(() => this.#readOnce());
    return this.#reading;
  }

  stop() {
    this.#stopped = true;
  }

  #whenSeen() {
    if (!document.hidden && !this.#stopped) this.refresh();
  }

  async #readOnce() {
    clearTimeout(this.#timer);
    const began = performance.now();
    try {
      Object.assign(this, { value: await this.read(), problem: null });
    } catch (problem) {
      if (!(problem instanceof Problem)) reportError(problem);
      // The page explains a revoked token as it opens.
      if (problem.code === "unauthenticated" && this.value) location.reload();
      this.problem = problem;
    }
    const rest = this.problem ? 0 : Math.min(LONGEST_REST_MILLISECONDS, REST_PER_WORK * (performance.now() - began));
    this.#timer = setTimeout(() => this.#whenSeen(), Math.max(this.milliseconds, rest));
    this.changed();
  }
}
