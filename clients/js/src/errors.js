/** @import { ErrorCode } from "./shapes.js" */

/** `code` is stable. `errors` gives causes by field, and `status` is the HTTP status, or 0 if there was no reply. */
export class EonlogError extends Error {
  name = "EonlogError";

  /**
   * @param {ErrorCode} code @param {string} detail
   * @param {{status?: number, errors?: Record<string, string[]>, retryAfter?: number, closed?: unknown}} [more]
   */
  constructor(code, detail, { status = 0, errors, retryAfter = 0, closed } = {}) {
    super(detail);
    this.code = code;
    this.detail = detail;
    this.status = status;
    this.errors = errors;
    /** In seconds. */
    this.retryAfter = retryAfter;
    /** Set if an operator has closed the match, whose log was damaged. */
    this.closed = closed;
  }

  /** Whether waiting may cure it. What was sent may be stored, and is safe to send again. */
  get passing() {
    return this.code === "unavailable" || this.code === "rate_limited";
  }
}

/** @type {(error: unknown, ...codes: ErrorCode[]) => boolean} */
export const hasCode = (error, ...codes) => error instanceof EonlogError && codes.includes(error.code);

/** For `catch`: gives null for these errors, and throws any other. @param {ErrorCode[]} codes */
export function ignoring(...codes) {
  return (/** @type {unknown} */ error) => (hasCode(error, ...codes) ? null : Promise.reject(error));
}
