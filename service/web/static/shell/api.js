// The public API. Tokens and invitations travel in headers alone.

import { inPlainWords } from "./refusals.js";
import { kept } from "./storage.js";

const TIMEOUT_MILLISECONDS = 20_000;
const SILENCE_MILLISECONDS = 35_000;
const MOST_PAUSE_MILLISECONDS = 5000;

let clockLead = 0;

/** The server's time. Deadlines are the server's, and this machine's clock may be wrong. */
export const serverNow = () => Date.now() + clockLead;

export class Problem extends Error {
  constructor(status, { code, detail, errors, closed }, retryAfter = 0) {
    super(closed ? detail : inPlainWords({ code, detail, errors })); // An operator's words are shown as they are.
    Object.assign(this, { status, code, errors, closed, retryAfter });
  }

  get passing() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

const unreachable = () => new Problem(0, { code: "unreachable", detail: "The server cannot be reached." });
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

function pauseAfter(failures, problem) {
  const backoff = Math.min(MOST_PAUSE_MILLISECONDS, 250 * 2 ** failures) * (0.75 + Math.random() / 2);
  return pause(Math.max(backoff, 1000 * (problem?.retryAfter ?? 0)));
}

/** `token` is the player's unless another is given; null sends none. */
export async function send(
  method,
  path,
  { body, query = {}, token = kept.get("player")?.token, invite, once, signal } = {},
) {
  const given = (entries) => Object.entries(entries).filter(([, value]) => (value ?? "") !== "");
  const search = new URLSearchParams(given(query)).toString();
  const headers = given({
    Authorization: token && `Bearer ${token}`,
    "Content-Type": body && "application/json",
    "Eonlog-Invite": invite,
    "Idempotency-Key": once,
  });
  const options = {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal: signal ?? AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  };
  const response = await fetch(search ? `${path}?${search}` : path, options).catch(() => Promise.reject(unreachable()));
  // The header is in whole seconds, so a small difference means nothing.
  const lead = Date.parse(response.headers.get("Date")) + 500 - Date.now();
  clockLead = Math.abs(lead) > 2000 ? lead : 0;
  if (response.ok) return response;
  const problem = await response
    .json()
    .catch(() => ({ detail: `The server answered with status ${response.status}.` }));
  throw new Problem(response.status, problem, Number(response.headers.get("Retry-After")) || 0);
}

export async function request(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json().catch(() => Promise.reject(unreachable()));
}

/** For a request that is safe to repeat: sends it until the server gives a lasting answer. */
export async function insist(method, path, options, delayed = () => {}) {
  for (let failures = 0; ; failures += 1) {
    try {
      return await request(method, path, options);
    } catch (problem) {
      if (!problem.passing || options?.signal?.aborted) throw problem;
      delayed(problem);
      await pauseAfter(failures, problem);
    }
  }
}

export async function everyItem(path, options = {}) {
  const items = [];
  let cursor = null;
  do {
    const page = await request("GET", path, { ...options, query: { ...options.query, cursor } });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** Follows a match to its end, and resumes after any break. `EventSource` cannot send a token, so this uses `fetch`. */
export async function followMatch(id, access, { received, connected }) {
  let after = 0;
  for (let failures = 0; ; failures += 1) {
    let problem;
    try {
      for await (const frames of streamed(`/v1/matches/${id}/stream`, { ...access, query: { after } })) {
        failures = 0;
        connected(true);
        const events = frames.filter((frame) => frame.event === "event").map((frame) => JSON.parse(frame.data));
        after = events.at(-1)?.event.seq ?? after;
        if (events.length) received(events);
        if (frames.some((frame) => frame.event === "end")) return;
      }
    } catch (error) {
      if (!error.passing) throw error;
      problem = error;
    }
    connected(false);
    await pauseAfter(failures, problem);
  }
}

/** The whole frames of each chunk of a stream of Server-Sent Events. */
async function* streamed(path, options) {
  const stop = new AbortController();
  const watch = () => setTimeout(() => stop.abort(), SILENCE_MILLISECONDS);
  let watchdog = watch();
  try {
    const response = await send("GET", path, { ...options, signal: stop.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unfinished = ""; ;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) return;
      clearTimeout(watchdog);
      watchdog = watch();
      const blocks = (unfinished + value).split("\n\n");
      unfinished = blocks.pop();
      yield blocks.map((block) => Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2))));
    }
  } finally {
    clearTimeout(watchdog);
  }
}

export function randomText() {
  return Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
