// Requests and streams that outlast a restart of the service. Tokens and invitations travel in headers alone.

import { randomText } from "./bytes.js";
import { EonlogError } from "./errors.js";

/**
 * @typedef {object} Patience
 * @property {number} [retryFor] Seconds for which a spell of failures is waited out.
 * @property {(error: EonlogError) => void} [onRetry] Is told before each pause.
 * @property {AbortSignal} [signal]
 *
 * @typedef {Record<string, string | number | boolean | null | undefined>} Query What is null or empty is left out.
 *
 * @typedef {object} Sending
 * @property {Query} [query]
 * @property {unknown} [body] Is sent as JSON.
 * @property {Query} [headers]
 * @property {string | null} [token]
 * @property {string | null} [invite]
 * @property {number} [timeout] Seconds to wait for one whole reply.
 *
 * @typedef {Sending & Patience} RequestOptions
 * @typedef {{name: string, data: any}} StreamFrame
 */

/** The service sends a comment at least every 15 s, so a stream that is silent for this long is dead. */
const SILENT_STREAM_SECONDS = 35;
const RECONNECT_SECONDS = 300;
/** While nothing has ever answered at a URL, a typo is likelier than a restart. */
const FIRST_CONTACT_SECONDS = 2;
const FIRST_PAUSE_SECONDS = 0.1;
const LONGEST_PAUSE_SECONDS = 3;
const GATEWAY_STATUSES = [502, 503, 504];

export class Connection {
  #fetch;
  #defaults;
  #hasAnswered = false;

  /**
   * @param {string | URL} url @param {Omit<Patience, "signal"> & {timeout?: number, fetch?: typeof fetch}} [options]
   */
  constructor(url, { retryFor = 120, timeout = 30, onRetry, fetch = (...sent) => globalThis.fetch(...sent) } = {}) {
    this.url = serviceUrl(url);
    this.timeout = timeout;
    this.#fetch = fetch;
    this.#defaults = { retryFor, onRetry };
  }

  /**
   * The reply, read whole. Every route is safe to repeat: those that create something by a key, the rest by nature.
   * @param {string} method @param {string} path @param {RequestOptions} [options]
   */
  async request(method, path, options = {}) {
    // An answer is known by its prompt, and most of a move's bytes are headers.
    const needsKey = method.toUpperCase() === "POST" && !path.endsWith("/actions");
    const headers = { "Idempotency-Key": needsKey ? randomText() : null, ...options.headers };
    for (const pause = this.#pauses(options); ;) {
      const line = new Line(options.signal);
      try {
        return await line.within(options.timeout ?? this.timeout, async () => {
          const response = await this.#open(method, path, { ...options, headers }, line);
          const content = await response.arrayBuffer().catch((fault) => this.#broken(fault));
          return new Response(content.byteLength ? content : null, response);
        });
      } catch (error) {
        await pause(error);
      } finally {
        line.release();
      }
    }
  }

  /** Null for a reply with no content. @param {string} method @param {string} path @param {RequestOptions} [options] */
  async json(method, path, options) {
    const response = await this.request(method, path, options);
    return response.status === 204 ? null : this.#decode(await response.text());
  }

  /** Every item of a list, page after page. @param {string} path @param {RequestOptions} [options] */
  async *items(path, options = {}) {
    let { query } = options;
    do {
      const page = await this.json("GET", path, { ...options, query });
      if (!Array.isArray(page?.items)) throw this.stranger();
      yield* /** @type {any[]} */ (page.items);
      query = { ...query, cursor: page.next };
    } while (query.cursor);
  }

  /** @param {string} path @param {RequestOptions} [options] */
  async everyItem(path, options) {
    const items = [];
    for await (const item of this.items(path, options)) items.push(item);
    return items;
  }

  /**
   * The whole frames of each chunk of Server-Sent Events, over one connection after another. `query` is read afresh for
   * each. `EventSource` cannot send a token, so this uses `fetch`.
   * @param {string} path @param {RequestOptions} options @param {() => Promise<void>} [onOpen] Runs for each connection.
   * @returns {AsyncGenerator<StreamFrame[], void>}
   */
  async *frames(path, options, onOpen) {
    const patience = { ...options, retryFor: options.retryFor ?? RECONNECT_SECONDS };
    for (let pause = this.#pauses(patience); ;) {
      const line = new Line(options.signal);
      try {
        const { headers, body } = await line.within(SILENT_STREAM_SECONDS, () =>
          this.#open("GET", path, options, line),
        );
        if (!body || !headers.get("Content-Type")?.startsWith("text/event-stream")) throw this.stranger();
        await onOpen?.();
        const [reader, parse] = [body.getReader(), frameParser()];
        for (;;) {
          const read = () => reader.read().catch((fault) => this.#broken(fault));
          const { value, done } = await line.within(SILENT_STREAM_SECONDS, read);
          if (done) throw new EonlogError("unavailable", `${this.url} closed the stream.`);
          const frames = parse(value);
          if (!frames) continue;
          pause = this.#pauses(patience);
          yield frames.map(({ name, data }) => ({ name, data: this.#decode(data) }));
        }
      } catch (error) {
        await pause(error);
      } finally {
        line.close();
      }
    }
  }

  /**
   * A match's events, each once and in order, as many at a time as have come, until it ends.
   * @param {string} path The match's. @param {RequestOptions} options
   * @returns {AsyncGenerator<import("./shapes.js").Frame[], void>}
   */
  async *events(path, options) {
    const query = { after: 0, ...options.query };
    /** @type {import("./shapes.js").MatchEvent | undefined} */
    let last;
    // A service that was restored during the outage would skip the events that have taken the place of lost ones.
    const requireLast = async () => {
      if (!last) return;
      const page = await this.json("GET", `${path}/events`, { ...options, query: { after: last.seq - 1, limit: 1 } });
      if (page?.items?.[0]?.hash === last.hash) return;
      const detail = `The service no longer has event ${last.seq} as it sent it. Was it restored from a backup?`;
      throw new EonlogError("bad_receipt", detail);
    };
    for await (const frames of this.frames(`${path}/stream`, { ...options, query }, requireLast)) {
      const events = frames.filter(({ name }) => name === "event").map(({ data }) => data);
      last = events.at(-1)?.event ?? last;
      query.after = last?.seq ?? query.after;
      yield events;
      if (frames.some(({ name }) => name === "end")) return;
    }
  }

  stranger(sign = "its reply has another form", status = 0) {
    return new EonlogError("not_eonlog", `${this.url} is not an Eonlog service: ${sign}. Check the URL.`, { status });
  }

  /** @param {string} method @param {string} path @param {Sending} options @param {Line} line */
  async #open(method, path, { query = {}, body, headers, token, invite }, line) {
    const search = new URLSearchParams(given(query)).toString();
    const named = given({
      Authorization: token && `Bearer ${token}`,
      "Content-Type": body === undefined ? null : "application/json",
      "Eonlog-Invite": invite,
      ...headers,
    });
    if (!path.startsWith("/")) throw new EonlogError("bad_setting", `A path begins with a slash, unlike "${path}".`);
    for (const [name, value] of named) {
      if (/[^ -~]/.test(value)) throw new EonlogError("bad_setting", `${name} holds a wrong character. Copy it again.`);
    }
    const send = this.#fetch;
    const response = await send(`${this.url}${path}${search && `?${search}`}`, {
      method: method.toUpperCase(),
      headers: named,
      body: JSON.stringify(body),
      redirect: "manual",
      signal: line.signal,
    }).catch((fault) => this.#broken(fault));
    this.#hasAnswered = true;
    if (response.ok) return response;
    throw this.#refusal(response, await response.text().catch((fault) => this.#broken(fault)));
  }

  /** @param {Response} response @param {string} text */
  #refusal({ status, headers, type }, text) {
    const more = { status, retryAfter: Number(headers.get("Retry-After")) || 0 };
    const { code, detail, errors, closed } = parsed(text) ?? {};
    if (typeof code === "string" && typeof detail === "string") {
      return new EonlogError(/** @type {any} */ (code), detail, { ...more, errors, closed });
    }
    // From a proxy in front of the service.
    if (status === 429 || GATEWAY_STATUSES.includes(status)) {
      const kind = status === 429 ? "rate_limited" : "unavailable";
      return new EonlogError(kind, `${this.url} answered with status ${status}.`, more);
    }
    const redirects = type === "opaqueredirect" || headers.has("Location");
    const sign = redirects ? `it redirects to ${headers.get("Location") ?? "another address"}` : "";
    return this.stranger(sign || `it answered with status ${status}`, status);
  }

  /** @param {any} fault @returns {never} */
  #broken(fault) {
    const cause = fault?.cause?.message || fault?.cause?.code || fault?.message || "the connection broke";
    const advice =
      " Check the URL, that `eonlog serve` is running and, for a page, that its `--cors-origins` allows it.";
    const detail = `${this.url} cannot be reached: ${cause.replace(/\.$/, "")}.${this.#hasAnswered ? "" : advice}`;
    throw new EonlogError("unavailable", detail);
  }

  /** @param {string} text */
  #decode(text) {
    const value = parsed(text);
    if (value === undefined) throw this.stranger();
    return value;
  }

  /** For one spell of failures, a function that waits after each, or throws it. @param {Patience} patience */
  #pauses({ retryFor = this.#defaults.retryFor, onRetry = this.#defaults.onRetry, signal }) {
    let [began, seconds] = [0, FIRST_PAUSE_SECONDS];
    return async (/** @type {unknown} */ error) => {
      signal?.throwIfAborted();
      if (!(error instanceof EonlogError && error.passing)) throw error;
      began ||= performance.now();
      // Jitter keeps the clients of a restarted service from all coming back at once.
      const pause = error.retryAfter + seconds * (0.5 + Math.random() / 2);
      const limit = this.#hasAnswered || retryFor === Infinity ? retryFor : Math.min(retryFor, FIRST_CONTACT_SECONDS);
      if ((performance.now() - began) / 1000 + pause > limit) throw error;
      onRetry?.(error);
      await sleep(pause, signal);
      signal?.throwIfAborted();
      seconds = Math.min(2 * seconds, LONGEST_PAUSE_SECONDS);
    };
  }
}

/** One attempt, which the caller's signal or a time limit can cut. */
class Line {
  #controller = new AbortController();
  #outer;
  signal = this.#controller.signal;

  /** @param {AbortSignal} [outer] */
  constructor(outer) {
    outer?.throwIfAborted();
    outer?.addEventListener("abort", this.close);
    this.#outer = outer;
  }

  /** @template T @param {number} seconds @param {() => Promise<T>} work */
  async within(seconds, work) {
    const cut = () => this.#controller.abort(new Error("it did not answer in time"));
    const timer = seconds < Infinity ? setTimeout(cut, 1000 * seconds) : undefined;
    return work().finally(() => clearTimeout(timer));
  }

  release() {
    this.#outer?.removeEventListener("abort", this.close);
  }

  close = () => {
    this.release();
    this.#controller.abort();
  };
}

/** A function from a stream's next bytes to the frames that they complete, or null if not even a comment is whole. */
function frameParser() {
  const decoder = new TextDecoder();
  let [rest, name, data] = ["", "", /** @type {string[]} */ ([])];
  return (/** @type {Uint8Array} */ chunk) => {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    const frames = [];
    let isAlive = false;
    for (const line of lines) {
      const [field, value] = line.replace(/\r$/, "").split(/: ?(.*)/s, 2);
      if (field === "event") name = value;
      else if (field === "data") data.push(value);
      else if (!field && value === undefined) {
        if (data.length) frames.push({ name, data: data.join("\n") });
        [name, data] = ["", []];
      }
      isAlive ||= !field;
    }
    return isAlive ? frames : null;
  };
}

/**
 * It ends early if the signal is given.
 * @param {number} seconds @param {AbortSignal} [signal] @returns {Promise<void>}
 */
export function sleep(seconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : 1000 * seconds);
    signal?.addEventListener("abort", wake);
  });
}

/** @param {Query} values @returns {[string, string][]} */
function given(values) {
  return Object.entries(values).flatMap(([name, value]) => ((value ?? "") === "" ? [] : [[name, String(value)]]));
}

/** @param {string} text @returns {any} */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @param {string | URL} url */
function serviceUrl(url) {
  try {
    const { protocol, origin, pathname } = new URL(url);
    if (/^https?:$/.test(protocol)) return origin + pathname.replace(/\/+$/, "");
  } catch {
    // It gets the error below.
  }
  throw new EonlogError("bad_setting", `"${url}" is not a service's URL. Give one such as http://127.0.0.1:8000.`);
}
