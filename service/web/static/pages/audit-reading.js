// What the audit page knows of its match. It follows a match to its end, and then notices any change to its log.

import { everyItem, request } from "../shell/api.js";
import { accessTo, staff } from "../shell/identity.js";
import { checkMatch, exportText } from "../shell/own-check.js";
import { Poll } from "../shell/poll.js";
import { callAsStaff, isOperator } from "../shell/staff.js";
import { loadGame } from "../table/boards.js";

export const EVENTS_A_PAGE = 50;
const MATCH_MILLISECONDS = 2000;
const FINISHED_MILLISECONDS = 30_000;
const VERDICT_MILLISECONDS = 10_000;

const resultOf = ({ hash, outcome, winners, rulings }) => JSON.stringify([hash, outcome, winners, rulings]);

export class Audited {
  /** Null while the log is damaged, and `damage` then says how. `closing` is the operators' log's row of that. */
  match = null;
  damage = null;
  closing = null;
  /** The first page of them, until `needsAll`. */
  events = [];
  needsAll = false;
  /** What this browser's checks found. */
  own = null;
  showsSecrets = false;
  #eyes;
  #stageJudged;
  #resultChecked;

  constructor(id, changed) {
    Object.assign(this, { id, changed, path: `/v1/matches/${id}`, access: accessTo(id, { asStaff: true }) });
    this.poll = new Poll(() => this.#read(), changed, MATCH_MILLISECONDS);
    this.judging = new Poll(() => this.#judge(), changed, VERDICT_MILLISECONDS);
  }

  get #stage() {
    return this.match ? (this.match.outcome ? "finished" : "unfinished") : "damaged";
  }

  /** Of a damaged match, a player may ask, and is told if it has not finished. */
  get mayBeJudged() {
    return !this.closing && (this.#stage !== "unfinished" || isOperator());
  }

  /** One from before the match ended or was damaged is never shown. */
  get verdict() {
    return this.judging.value?.stage === this.#stage ? this.judging.value : null;
  }

  reasonOf(type) {
    return this.events.findLast((event) => event.type === type)?.data.reason;
  }

  /** Takes the reply to a ruling, if one was made. */
  show(ruled) {
    this.match = ruled ?? this.match;
    this.changed();
  }

  async checkHere() {
    this.#resultChecked = resultOf(this.match);
    this.own = await checkMatch(this.match, this.access, { inLedger: true });
    this.changed();
  }

  async #read() {
    // A process serves a match from its memory, so damage that a worker has found shows only in the status.
    const { damaged = [] } = staff() ? await callAsStaff("GET", "/v1/status") : {};
    const cause = damaged.find(({ match }) => match === this.id)?.cause;
    if (cause) this.#lose(cause);
    else await this.#readMatch().catch((problem) => this.#explain(problem));
    if (this.closing || (!staff() && this.#stage === "damaged")) this.poll.stop();
    this.poll.milliseconds = this.#stage === "finished" ? FINISHED_MILLISECONDS : MATCH_MILLISECONDS;
    if (this.#stageJudged !== this.#stage) {
      this.#stageJudged = this.#stage;
      this.judging.refresh();
      if (this.match?.outcome) this.checkHere();
    }
    return this;
  }

  async #readMatch() {
    const match = await request("GET", this.path, this.access);
    const eyes = match.outcome || this.showsSecrets ? "all" : null;
    const isSameLog = (this.match?.seq === match.seq ? this.match : (this.events[match.seq - 1] ?? match)).hash === match.hash;
    const known = eyes === this.#eyes && isSameLog ? this.events : [];
    // The newest events tell how a match stands, or why it was cancelled. Otherwise the first are all that is shown.
    this.needsAll ||= !match.outcome || match.outcome.reason === "cancelled";
    const [game, added] = await Promise.all([
      this.game ?? loadGame(match.game),
      known.length < (this.needsAll ? match.seq : 1) ? this.#readEvents({ as: eyes, after: known.length }) : [],
    ]);
    this.#eyes = eyes;
    Object.assign(this, { match, game, damage: null, events: [...known, ...added] });
    if (match.outcome && this.own) await this.#dropOutdatedVerdicts();
  }

  async #readEvents(query) {
    const path = `${this.path}/events`;
    if (this.needsAll) return everyItem(path, { ...this.access, query });
    return (await request("GET", path, { ...this.access, query: { ...query, limit: EVENTS_A_PAGE } })).items;
  }

  /** To export a log, the server reads it from the store again, and refuses if it is damaged. */
  async #dropOutdatedVerdicts() {
    const exported = await exportText(this.id, this.access);
    if ((this.own.exported ?? exported) === exported && this.#resultChecked === resultOf(this.match)) return;
    this.own = this.judging.value = this.#stageJudged = null;
  }

  async #explain(problem) {
    if (problem.code === "not_found" && staff()) {
      const query = { type: "match_closed", text: this.id };
      const rows = await everyItem("/v1/operators-log/rows", { ...this.access, query });
      this.closing = rows.find(({ data, fault }) => data.match === this.id && !fault);
    }
    if (problem.code !== "corrupt_log" && !this.closing) throw problem;
    this.#lose(this.closing?.data.cause ?? problem.message);
  }

  #lose(damage) {
    Object.assign(this, { damage, match: null, own: null, events: [] });
  }

  async #judge() {
    const [stage, seq] = [this.#stage, this.match?.seq];
    if (!this.mayBeJudged || (this.verdict && this.verdict.seq === seq)) return this.verdict;
    const verdict = await request("GET", `${this.path}/audit`, this.access);
    return { ...verdict, stage, seq };
  }
}
