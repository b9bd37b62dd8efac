// What every call needs, and the routes of a player's own account.

/** @import { Patience, Query, RequestOptions } from "./connection.js" */
/** @import { Named, Schemas } from "./shapes.js" */
import { Connection } from "./connection.js";
import { EonlogError } from "./errors.js";

/**
 * @typedef {object} Settings
 * @property {string | null} [token]
 * @property {string} [invite] A private match's, sent with every request.
 * @property {number} [retryFor] Seconds for which a request is tried again: 120.
 * @property {number} [timeout] Seconds to wait for one reply: 30.
 * @property {Patience["onRetry"]} [onRetry]
 * @property {typeof fetch} [fetch]
 */

/** @param {Named} named */
export function idOf(named) {
  const id = typeof named === "string" ? named : named?.id;
  // Anything else might name another route.
  if (typeof id === "string" && /^[\w-]+$/.test(id)) return id;
  throw new EonlogError("not_found", `${JSON.stringify(id)} is not an id.`);
}

/** @param {Named} match */
export const matchPath = (match) => `/v1/matches/${idOf(match)}`;

export class AccountCalls {
  #invite;
  /** @type {Map<string | null, string>} */
  #playerIds = new Map();
  /** By match. @protected @type {Map<string, string>} */
  invites = new Map();

  /** @param {string | URL} url @param {Settings} settings */
  constructor(url, { token, invite, ...settings }) {
    /** @protected */
    this.connection = new Connection(url, settings);
    this.url = this.connection.url;
    // A key that is copied from the account page has the signing key after a dot. That part is never sent.
    this.token = token?.trim().split(".")[0] || null;
    this.#invite = invite?.trim();
  }

  /**
   * Any route. It gives the reply's JSON.
   * @param {string} method @param {string} path @param {RequestOptions} [options]
   */
  request(method, path, options) {
    return this.connection.json(method, path, { ...this.access(path), ...options });
  }

  /** @param {string} path @param {Query} [query] */
  get(path, query) {
    return this.request("GET", path, { query });
  }

  /** Every item of a list, page after page. @param {string} path @param {Query} [query] */
  items(path, query) {
    return this.connection.items(path, { ...this.access(path), query });
  }

  /**
   * Become a new player. Keep `token`: the service shows it only this once.
   * @param {string} name @param {{invitation?: string}} [options]
   */
  signUp(name, { invitation } = {}) {
    return this.#become("/v1/players", { name, invitation });
  }

  /**
   * With the provider's `id_token`, become its player, who is made on first use. A trusted backend gives its own
   * `external_id` instead. It keeps its token, and finds the player's in the reply.
   * @param {Schemas["SigningIn"]} body @returns {Promise<Schemas["AccountWithToken"]>}
   */
  signIn(body) {
    return body.id_token ? this.#become("/v1/sign-in", body) : this.request("POST", "/v1/sign-in", { body });
  }

  /**
   * Become the player whose recovery code this is. The next request retires their other tokens.
   * @param {string} code
   */
  recover(code) {
    return this.#become("/v1/recover", { code });
  }

  /** A new one, in place of any before it. Keep it apart from the token. @returns {Promise<string>} */
  async recoveryCode() {
    return (await this.request("POST", "/v1/me/recovery-code", { body: {} })).code;
  }

  /** @returns {Promise<Schemas["Account"]>} */
  me() {
    return this.get("/v1/me");
  }

  /** All that the service holds on this account. @returns {Promise<Schemas["PlayerExport"]>} */
  async exportMe() {
    const whole = await this.get("/v1/me/export");
    while (whole.next) {
      const more = await this.get("/v1/me/export", { cursor: whole.next });
      for (const [name, rows] of Object.entries(more)) if (Array.isArray(rows)) whole[name] = whole[name].concat(rows);
      whole.next = more.next;
    }
    return whole;
  }

  /** One for each device. @returns {Promise<Schemas["Token"][]>} */
  tokens() {
    return this.everyItem("/v1/me/tokens");
  }

  /** For another device or program. This client keeps its own. @returns {Promise<string>} */
  async addToken() {
    return (await this.request("POST", "/v1/me/tokens", { body: {} })).token;
  }

  /** @param {Named} token One that `tokens` lists, or its id. */
  async endToken(token) {
    await this.request("DELETE", `/v1/me/tokens/${idOf(token)}`);
  }

  /**
   * The reply holds a new `secret`, which is shown only this once.
   * @param {Schemas["NewWebhook"]} body @returns {Promise<Schemas["WebhookWithSecret"]>}
   */
  setWebhook(body) {
    return this.request("PUT", "/v1/me/webhook", { body: { ...(body.format && { site: this.url }), ...body } });
  }

  /** @protected @param {string} path */
  access(path) {
    return { token: this.token, invite: this.invites.get(path.split("/")[3]) ?? this.#invite };
  }

  /** @protected @param {string} path */
  everyItem(path) {
    return this.connection.everyItem(path, this.access(path));
  }

  /** @protected @param {string} path */
  async download(path) {
    return (await this.connection.request("GET", path, this.access(path))).text();
  }

  /**
   * A long poll. @protected
   * @param {string} path @param {Query & {wait: number}} query @param {AbortSignal} [signal]
   */
  poll(path, query, signal) {
    return this.request("GET", path, { query, signal, timeout: query.wait + this.connection.timeout });
  }

  /** @protected */
  async playerId() {
    const { token } = this;
    const id = this.#playerIds.get(token) ?? (await this.me()).id;
    this.#playerIds.set(token, id);
    return id;
  }

  /**
   * It sends no token, since one that no longer works would have the request refused.
   * @param {string} path @param {object} body @returns {Promise<Schemas["AccountWithToken"]>}
   */
  async #become(path, body) {
    const account = await this.request("POST", path, { body, token: null });
    if (!account?.token) throw this.connection.stranger();
    this.token = account.token;
    this.#playerIds.set(account.token, account.id);
    return account;
  }
}
