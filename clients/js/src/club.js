// The routes of seeks, talk, notices, the agenda, reports and tournaments.

/** @import { Named, Schemas, Tournament } from "./shapes.js" */
import { AccountCalls, idOf, matchPath } from "./account.js";
import { sleep } from "./connection.js";

const WAIT_SECONDS = 20;
const LOOK_SECONDS = 1;

/** @param {Named} tournament */
const tournamentPath = (tournament) => `/v1/tournaments/${idOf(tournament)}`;

export class ClubCalls extends AccountCalls {
  /**
   * Waits for opponents, and gives the id of the match. This seats nobody: `join` within two minutes.
   * @param {Schemas["NewSeek"]} body @param {{signal?: AbortSignal}} [options] @returns {Promise<string>}
   */
  async seek(body, { signal } = {}) {
    let found = await this.request("PUT", "/v1/me/seek", { body, signal });
    while (!found.match) found = await this.poll("/v1/me/seek", { wait: WAIT_SECONDS }, signal);
    return found.match;
  }

  /** The id of the match, if the player was paired first. @returns {Promise<string | null>} */
  async stopSeeking() {
    return (await this.request("DELETE", "/v1/me/seek")).match;
  }

  /** @param {Named} match @param {string} text @returns {Promise<Schemas["Message"]>} */
  async say(match, text) {
    return this.request("POST", `${matchPath(match)}/messages`, { body: { text } });
  }

  /**
   * The match's talk so far and, with `follow`, all that is said later.
   * @param {Named} match @param {{after?: number, follow?: boolean, signal?: AbortSignal}} [options]
   * @returns {AsyncGenerator<Schemas["Message"], void>}
   */
  async *messages(match, { after = 0, follow = false, signal } = {}) {
    for (const wait = follow ? WAIT_SECONDS : 0; ;) {
      const page = await this.poll(`${matchPath(match)}/messages`, { after, wait }, signal);
      yield* page.items;
      after = page.after;
      if (!page.items.length && !follow) return;
    }
  }

  /** Gives all who are muted. @param {Named} player @returns {Promise<string[]>} */
  async mute(player, muted = true) {
    const path = `/v1/me/mutes/${idOf(player)}`;
    return (await (muted ? this.request("PUT", path, { body: {} }) : this.request("DELETE", path))).muted;
  }

  /**
   * Those after the cursor, or all that are kept.
   * @param {{cursor?: string, wait?: number, signal?: AbortSignal}} [options] @returns {Promise<Schemas["NoticePage"]>}
   */
  notices({ cursor, wait = 0, signal } = {}) {
    return this.poll("/v1/me/notices", { cursor, wait }, signal);
  }

  /** @param {{cursor?: string, signal?: AbortSignal}} [options] */
  async *followNotices({ cursor, signal } = {}) {
    for (;;) {
      const page = await this.notices({ cursor, wait: WAIT_SECONDS, signal });
      yield* page.items;
      cursor = page.cursor;
    }
  }

  /** All that waits for this player, the most pressing first. @returns {Promise<Schemas["AgendaItem"][]>} */
  async agenda() {
    return (await this.get("/v1/me/agenda")).items;
  }

  /**
   * Takes a `message` or a `refused` off the agenda. Gives the agenda as it is then.
   * @param {Named} item @returns {Promise<Schemas["AgendaItem"][]>}
   */
  async markAsRead(item) {
    return (await this.request("DELETE", `/v1/me/agenda/${idOf(item)}`)).items;
  }

  /** Tells the operators about a player. @param {Schemas["NewReport"]} body @returns {Promise<Schemas["Report"]>} */
  report(body) {
    return this.request("POST", "/v1/reports", { body });
  }

  /**
   * This enters nobody: `joinTournament` next.
   * @param {Schemas["NewTournament"]} body @returns {Promise<Tournament>}
   */
  createTournament(body) {
    return this.request("POST", "/v1/tournaments", { body });
  }

  /**
   * @param {{status?: string, player?: string}} [query] @returns {AsyncGenerator<Schemas["TournamentSummary"], void>}
   */
  tournaments(query) {
    return this.items("/v1/tournaments", query);
  }

  /** @param {Named} tournament @returns {Promise<Tournament>} */
  async tournament(tournament) {
    return this.get(tournamentPath(tournament));
  }

  /** From the rounds to come. @param {Named} tournament */
  withdraw(tournament) {
    return this.#tell(tournament, "withdraw");
  }

  /** @param {Named} tournament */
  startTournament(tournament) {
    return this.#tell(tournament, "start");
  }

  /** @param {Named} tournament */
  cancelTournament(tournament, reason = "") {
    return this.#tell(tournament, "cancel", { reason });
  }

  /**
   * For its creator or an operator. One who is disqualified loses their points and their rank too.
   * @param {Named} tournament @param {Named} player @param {string} reason @param {{disqualify?: boolean}} [options]
   */
  removeFromTournament(tournament, player, reason, { disqualify = false } = {}) {
    return this.#tell(tournament, `players/${idOf(player)}/remove`, { reason, disqualify });
  }

  /**
   * For its creator or an operator. The players with these ids share the point, and the match is ended if need be.
   * @param {Named} tournament @param {Named} match @param {string[]} winners @param {string} reason
   */
  ruleOnTable(tournament, match, winners, reason) {
    return this.#tell(tournament, `tables/${idOf(match)}/result`, { winners, reason });
  }

  /** Its signed log. @param {Named} tournament */
  async exportTournament(tournament) {
    return this.download(`${tournamentPath(tournament)}/export`);
  }

  /**
   * The id of this player's match in each round, and of each that is dealt again, until they have no more.
   * @param {Named} tournament @param {{signal?: AbortSignal}} [options]
   */
  async *myTables(tournament, { signal } = {}) {
    const [me, given] = [await this.playerId(), new Set()];
    for (;;) {
      signal?.throwIfAborted();
      const { status, standings, rounds } = await this.tournament(tournament);
      if (status === "finished" || !standings.some(({ player, withdrawn }) => player.id === me && !withdrawn)) return;
      const table = rounds.at(-1)?.tables.find(({ players, winners }) => players.includes(me) && !winners);
      if (table && !given.has(table.match)) {
        given.add(table.match);
        yield table.match;
      } else await sleep(LOOK_SECONDS, signal);
    }
  }

  /** @param {Named} tournament @param {string} route @returns {Promise<Tournament>} */
  async #tell(tournament, route, body = {}) {
    return this.request("POST", `${tournamentPath(tournament)}/${route}`, { body });
  }
}
