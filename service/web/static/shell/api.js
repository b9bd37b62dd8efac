// The public API, through the npm package, with this browser's token and with refusals in plain words.

import { Connection } from "../eonlog/connection.js";
import { EonlogError } from "../eonlog/errors.js";
import { inPlainWords } from "./refusals.js";
import { kept } from "./storage.js";

const TIMEOUT_SECONDS = 20;

let clockLead = 0;

/** The server's time. Deadlines are the server's, and this machine's clock may be wrong. */
export const serverNow = () => Date.now() + clockLead;

export class Problem extends EonlogError {
  constructor(status, { code, detail, errors, closed }) {
    // An operator's words are shown as they are.
    super(code, closed ? detail : inPlainWords({ code, detail, errors }), { status, errors, closed });
  }
}

const unreachable = () => new Problem(0, { code: "unavailable", detail: "The server cannot be reached." });

function asProblem(error) {
  if (!(error instanceof EonlogError)) return error;
  const { code, status, detail } = error;
  if (code === "bad_receipt") {
    const cause = detail
      .replace(/^m_\w+/, "This match")
      .replace(/\bm_\w+/g, "this match")
      .replace(/^Event\b/, "Step")
      .replace(/\b(?:an )?event\b/, (words) => (words === "event" ? "step" : "a step"));
    return new Problem(status, { code, detail: `${cause} Keep your receipts, which are under “Fair play”.` });
  }
  // The package names the URL where the trouble is in reaching it, which is no help on that URL's own page.
  if (!detail.startsWith(connection.url)) return new Problem(status, error);
  return status ? new Problem(status, { code, detail: `The server answered with status ${status}.` }) : unreachable();
}

/** For `catch`, after any call of the package. A call that its signal has stopped counts as one that did not arrive. */
export function refuse(error) {
  throw ["AbortError", "TimeoutError"].includes(error.name) ? unreachable() : asProblem(error);
}

async function fetchAndReadClock(url, options) {
  const response = await fetch(url, options);
  // The header is in whole seconds, so a small difference means nothing.
  const lead = Date.parse(response.headers.get("Date")) + 500 - Date.now();
  clockLead = Math.abs(lead) > 2000 ? lead : 0;
  return response;
}

export const connection = new Connection(location.origin, { retryFor: 0, fetch: fetchAndReadClock });

/**
 * The package's options for a request. `token` is the player's unless another is given; null sends none. With
 * `delayed`, which is told of each failure, it is sent until the server gives a lasting answer.
 */
export function sending({ token = kept.get("player")?.token, once, delayed, ...options } = {}) {
  return {
    ...options,
    ...(delayed && { retryFor: Infinity, onRetry: (error) => delayed(asProblem(error)) }),
    token,
    headers: once && { "Idempotency-Key": once },
    timeout: options.signal ? Infinity : TIMEOUT_SECONDS,
  };
}

export const send = (method, path, options) => connection.request(method, path, sending(options)).catch(refuse);
export const request = (method, path, options) => connection.json(method, path, sending(options)).catch(refuse);
export const insist = (method, path, options, delayed = () => {}) => request(method, path, { ...options, delayed });
export const everyItem = (path, options) => connection.everyItem(path, sending(options)).catch(refuse);
