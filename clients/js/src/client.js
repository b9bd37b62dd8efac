// The routes of matches, as methods.

/** @import { Settings } from "./account.js" */
/** @import { Command } from "./commands.js" */
/** @import { Patience } from "./connection.js" */
/** @import { ReceiptStore } from "./receipts.js" */
/** @import { Answer, Bot, Choice, Eyes, Match, MatchEvent, MatchSummary, Named, Schemas } from "./shapes.js" */
/** @import { Revealed } from "./strict.js" */
import { idOf, matchPath } from "./account.js";
import { NotCanonical } from "./canonical.js";
import { ClubCalls } from "./club.js";
import { giveCommand, seatOf, seenAnew, takeSeat } from "./commands.js";
import { EonlogError, ignoring } from "./errors.js";
import { asStored } from "./moves.js";
import { Receipts } from "./receipts.js";
import { playMatch, runBot } from "./running.js";
import { secretOf, Signer } from "./signing.js";
import { entering } from "./strict.js";

/**
 * @typedef {object} Trust
 * @property {string | Uint8Array} [signingKey] With it, the client joins with the public half and signs its moves.
 * @property {string[]} [keys] The public keys that receipts are checked against, if not the service's own.
 * @property {ReceiptStore} [receiptStore] Where receipts are kept, if not in memory.
 * @property {Revealed} [revealed] Where the last link sent to each strict tournament is noted, if not in memory.
 * @property {(warning: string) => void} [onWarning] `console.warn`.
 */

/** One player, or with no token a spectator. */
export class Client extends ClubCalls {
  #secret;
  /** @type {Promise<Signer> | undefined} */
  #signer;
  #warn;
  #revealed;

  /** @param {string | URL} url @param {Settings & Trust} [options] */
  // eslint-disable-next-line no-console
  constructor(url, { signingKey, keys, receiptStore, revealed, onWarning = console.warn, ...settings } = {}) {
    super(url, settings);
    const key = signingKey ?? (settings.token?.trim().split(".")[1] || null);
    this.#secret = key === null ? null : secretOf(key);
    this.#warn = onWarning;
    this.#revealed = revealed ?? new Map();
    this.receipts = new Receipts(() => this.publicKeys(), keys, receiptStore);
  }

  /** The public half of `signingKey`, in base64. */
  async publicKey() {
    return (await this.#ownSigner())?.publicKey ?? null;
  }

  /** Every key that has signed the service's events, in base64. @returns {Promise<string[]>} */
  async publicKeys() {
    return (await this.everyItem("/v1/keys")).map((key) => key.public_key);
  }

  /** @returns {Promise<Schemas["Game"][]>} */
  games() {
    return this.everyItem("/v1/games");
  }

  /** @param {string} game @returns {Promise<Schemas["Game"]>} */
  async game(game) {
    return this.get(`/v1/games/${idOf(game)}`);
  }

  // Reading matches

  /**
   * Newest first.
   * @param {import("../openapi.js").operations["list_matches"]["parameters"]["query"]} [query]
   * @returns {AsyncGenerator<MatchSummary, void>}
   */
  matches(query) {
    return this.items("/v1/matches", query);
  }

  /** @param {Named} match @param {{at?: number, as?: Eyes}} [query] @returns {Promise<Match>} */
  async match(match, query) {
    return this.get(matchPath(match), query);
  }

  /**
   * The match as soon as it has a newer event, or as it is when the time is up.
   * @param {Match} match @returns {Promise<Match>}
   */
  async wait(match, seconds = 25) {
    return this.poll(matchPath(match), { after: match.seq, wait: seconds });
  }

  /** @param {Named} match @param {{after?: number, as?: Eyes}} [query] @returns {AsyncGenerator<MatchEvent, void>} */
  async *events(match, query) {
    for await (const event of this.items(`${matchPath(match)}/events`, query)) {
      this.receipts.compare(idOf(match), [event]);
      yield event;
    }
  }

  /**
   * Each event once, in order, until the match ends. It resumes across an outage of up to `retryFor` seconds.
   * @param {Named} match @param {{after?: number, as?: Eyes} & Patience} [options]
   */
  async *stream(match, { after = 0, as, ...patience } = {}) {
    const path = matchPath(match);
    for await (const frames of this.connection.events(path, {
      ...this.access(path),
      ...patience,
      query: { after, as },
    })) {
      for (const frame of frames) {
        this.receipts.compare(idOf(match), [frame.event]);
        yield frame;
      }
    }
  }

  /** The matches that wait for this player now. @returns {AsyncGenerator<Match, void>} */
  prompts() {
    return this.items("/v1/me/prompts");
  }

  /**
   * The matches that wait for this player, as they come to. After an outage, all that still wait come again.
   * @param {Patience} [patience] @returns {AsyncGenerator<Match, void>}
   */
  async *followPrompts(patience) {
    for await (const frames of this.connection.frames("/v1/me/stream", { token: this.token, ...patience })) {
      for (const { name, data } of frames) if (name === "prompt") yield data;
    }
  }

  /**
   * What `expert` would play, or null if it would leave an optional prompt alone.
   * @param {Named} match @param {{at?: number, as?: number}} [query] @returns {Promise<Answer | null>}
   */
  async advice(match, query) {
    const found = await this.get(`${matchPath(match)}/advice`, query);
    return found.action === null ? null : found;
  }

  /** The whole log, as `eonlog verify` reads it. @param {Named} match */
  async export(match) {
    return this.download(`${matchPath(match)}/export`);
  }

  // Playing

  /** This seats nobody: `join` next. @param {Schemas["NewMatch"]} body @returns {Promise<Match>} */
  createMatch(body) {
    return this.request("POST", "/v1/matches", { body });
  }

  /**
   * A new match from an event of a finished one.
   * @param {Named} match @param {Schemas["NewFork"]} body @returns {Promise<Match>}
   */
  async fork(match, body) {
    return this.request("POST", `${matchPath(match)}/forks`, { body });
  }

  /**
   * Takes a seat, and adds fresh entropy to the deal. Joining twice is joining once. With `signedOnly`, the seat takes
   * no unsigned command, and so cannot be played if the signing key is lost.
   * @param {Named} match @param {{seat?: number, invite?: string, entropy?: string, signedOnly?: boolean}} [options]
   */
  async join(match, { invite = /** @type {Match} */ (match)?.invite, ...choices } = {}) {
    if (invite) this.invites.set(idOf(match), invite.trim());
    const seen = await this.#seen(match);
    const joined = await takeSeat(await this.#sender(match), seen, choices);
    if (this.#secret && seen.referee >= 2 && !(await this.signsIn(joined))) {
      this.#warn(`Your seat in ${joined.id} does not show your key, so your moves there are not signed.`);
    }
    return joined;
  }

  /**
   * A strict one needs a `signingKey`, and the same one at each of its tables.
   * @param {Named} tournament @returns {Promise<Schemas["Tournament"]>}
   */
  async joinTournament(tournament) {
    const [found, signer] = [await this.tournament(tournament), await this.#ownSigner()];
    const body = await entering({ signer, player: await this.playerId() }, found);
    return this.request("POST", `/v1/tournaments/${idOf(tournament)}/join`, { body });
  }

  /** Whether this player's seat shows this client's key. @param {Pick<Match, "seats">} match */
  async signsIn(match) {
    const publicKey = await this.publicKey();
    return publicKey !== null && seatOf(match, await this.playerId())?.public_key === publicKey;
  }

  /** Answers the prompt that `match` shows. @param {Match} match @param {Choice} [answer] @returns {Promise<Match>} */
  act(match, answer) {
    return this.#answer(match, answer, false);
  }

  /**
   * `act`, for a caller who follows a stream and so needs no match in reply.
   * @param {Match} match @param {Choice} [answer] @returns {Promise<Schemas["MinimalReply"]>}
   */
  submit(match, answer) {
    return this.#answer(match, answer, true);
  }

  /**
   * Gives up a seat before the match starts. With no seat, as after a lost reply, it does nothing.
   * @param {Named} match
   */
  async leave(match) {
    await this.#seatCommand(match, "leave").catch(ignoring("forbidden"));
  }

  /** @param {Named} match */
  resign(match) {
    return this.#seatCommand(match, "resign");
  }

  /** From the bot that stands in after three timeouts. @param {Named} match */
  takeSeatBack(match) {
    return this.#seatCommand(match, "return");
  }

  /** The open matches in which a reserved seat waits for this player. `join` or `decline` each. */
  async *challenges() {
    yield* this.matches({ status: "open", reserved_for: await this.playerId() });
  }

  /** @param {Named} match */
  decline(match) {
    return this.#command(match, "decline");
  }

  /**
   * Gives the free seats of a match that this player created to bots of this level.
   * @param {Named} match @param {string} bot
   */
  fill(match, bot) {
    return this.#command(match, "fill", { bot });
  }

  /**
   * A finished match's rematch; with `anew`, another if it was declined. This seats nobody: `join` next.
   * @param {Named} match @param {{anew?: boolean}} [body] @returns {Promise<Match>}
   */
  async rematch(match, body = {}) {
    return this.request("POST", `${matchPath(match)}/rematch`, { body });
  }

  /**
   * It takes effect when the other people at the table have accepted.
   * @param {Named} match @param {Schemas["NewProposal"]["kind"]} kind
   */
  async propose(match, kind) {
    const now = await this.match(match);
    return this.#seatCommand(now, "propose", { fields: { kind }, body: { kind, after: now.seq }, route: "proposals" });
  }

  /**
   * To the proposal that `match` shows. Refusing one's own withdraws it.
   * @param {Match} match @param {boolean} accept
   */
  async reply(match, accept) {
    if (!match.proposal) throw new EonlogError("stale_prompt", "This match shows no proposal.");
    const proposal = match.proposal.id;
    const route = `proposals/${encodeURIComponent(proposal)}`;
    return this.#seatCommand(match, "reply", { fields: { proposal, accept }, body: { accept }, route });
  }

  /** Ends a pause that the players agreed on. @param {Named} match */
  resume(match) {
    return this.#seatCommand(match, "resume");
  }

  /**
   * Joins one match, lets the bot answer until it ends, and gives it as it ended.
   * @param {Named} match @param {Bot} bot @param {{signal?: AbortSignal}} [options]
   */
  async play(match, bot, { signal } = {}) {
    requireBot(bot);
    const lookAgain = async (/** @type {Match} */ before) => seenAnew(await this.#sender(before), before);
    return playMatch(this, await this.join(match), bot, lookAgain, signal);
  }

  /**
   * Lets the bot answer in all of this player's matches, those joined later too, through any outage. It ends when the
   * signal is given or, with `untilDone`, when the player is in no unfinished match.
   * @param {Bot} bot @param {{untilDone?: boolean, signal?: AbortSignal}} [options]
   */
  async run(bot, options = {}) {
    requireBot(bot);
    await runBot(this, await this.playerId(), bot, options);
  }

  /** @param {Match} match @param {Choice} answer @param {boolean} minimal @returns {Promise<any>} */
  async #answer(match, answer, minimal) {
    const { prompt } = match;
    if (!prompt) throw new EonlogError("stale_prompt", "This match shows no prompt for you. Wait for one.");
    const chosen = typeof answer === "string" ? { action: answer, args: {} } : (answer ?? prompt.default);
    if (typeof chosen?.action !== "string") {
      const detail = answer
        ? "An answer is {action, args}, an action's id or null."
        : "An optional prompt has no default.";
      throw new EonlogError("illegal_action", detail);
    }
    const action = prompt.actions.find(({ id }) => id === chosen.action);
    const fields = { prompt: prompt.id, action: chosen.action, args: asStored(action, chosen.args ?? {}) };
    return this.#seatCommand(match, "act", { fields, route: "actions", minimal }).catch((error) => {
      if (!(error instanceof NotCanonical)) throw error;
      throw new EonlogError("illegal_action", `\`args\` holds only text and whole numbers: ${error.message}.`);
    });
  }

  /** @param {Named} match @param {string} name @param {Command} [command] @returns {Promise<Match>} */
  async #seatCommand(match, name, command) {
    const [sender, seen] = [await this.#sender(match), await this.#seen(match)];
    // The caller's copy may be from before the join.
    const seated = sender.signer && !seatOf(seen, sender.player) ? await this.match(match) : seen;
    return giveCommand(sender, seated, name, command);
  }

  /**
   * One that is not a seat's, and so is never signed.
   * @param {Named} match @param {string} route @returns {Promise<Match>}
   */
  async #command(match, route, body = {}) {
    const reply = await this.request("POST", `${matchPath(match)}/${route}`, { body });
    if (reply.receipt) await this.receipts.keep(idOf(match), reply.receipt);
    return reply;
  }

  /** @param {Named} match */
  async #seen(match) {
    return match instanceof Object && "hash" in match ? /** @type {Match} */ (match) : this.match(match);
  }

  /** @param {Named} match */
  async #sender(match) {
    const [{ connection, receipts }, signer] = [this, await this.#ownSigner()];
    return {
      connection,
      receipts,
      revealed: this.#revealed,
      access: this.access(matchPath(match)),
      signer,
      player: signer ? await this.playerId() : "",
    };
  }

  async #ownSigner() {
    return this.#secret && (this.#signer ??= Signer.of(this.#secret));
  }
}

/** Before a seat is taken that nothing could play. @param {unknown} bot */
function requireBot(bot) {
  if (typeof bot !== "function") throw new TypeError("A bot is a function of (view, prompt).");
}
