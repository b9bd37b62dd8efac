// A match as it is played: its stream, its events, and this player's answers.

import { asStored } from "../eonlog/moves.js";
import { hush, ring } from "../shell/alerts.js";
import { connection, insist, refuse, request, sending } from "../shell/api.js";
import { notify } from "../shell/frame.js";
import { asWonByNoShow, mayBeNoShow, noShowAt } from "../shell/no-shows.js";
import { receipts } from "../shell/receipts.js";
import { sendCommand } from "../shell/signing.js";
import { goesBack } from "./rewinds.js";
import { SeatWatch } from "./seat-watch.js";
import { narration } from "./surround.js";
import { retold } from "./telling.js";
import { keepUnansweredMove, unansweredMoveIn } from "./unsent.js";

const BEAT_MILLISECONDS = 650;
/** How long a move's own frame is awaited, before the match is fetched. */
const FRAME_MILLISECONDS = 2000;
const MOST_RECENT_EVENTS = 24;
const NO_SHOW_MILLISECONDS = 1000;
const wantsNoMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** As the server's agenda calls it, so that other tabs do not ring for it too. */
const turnIn = ({ id, status, prompt }) => status === "running" && prompt && !prompt.optional && `turn:${id}:${prompt.id}`;

export class LiveMatch {
  connected = true;
  #events = [];
  #queue = [];
  #beat = null;
  #isStreaming = false;
  #isFollowed = false;
  #onFrame = () => {};
  #noShow;

  constructor(match, access, changed) {
    Object.assign(this, { match, access, changed, path: `/v1/matches/${match.id}` });
    this.watch = new SeatWatch(match, changed);
    this.#take(match);
  }

  get events() {
    const events = this.#events.slice(0, this.match.seq);
    return this.#noShow?.winners.length ? events.map(asWonByNoShow) : events;
  }

  get seat() {
    return this.match.seats[this.match.you];
  }

  get canAct() {
    return this.match.status === "running" && Boolean(this.seat) && !this.seat.bot;
  }

  /** What has happened since this player's last move; or else the last thing that happened. */
  get recent() {
    const { events } = this;
    const standing = events.slice(Math.max(0, events.findLastIndex(goesBack)));
    const told = standing.filter((event) => narration(event).length && event.type !== "secrets_read");
    const mine = this.seat ? told.findLastIndex((event) => event.seat === this.match.you) : -1;
    return mine < 0 || mine === told.length - 1 ? told.slice(-1) : told.slice(mine + 1).slice(-MOST_RECENT_EVENTS);
  }

  async follow() {
    this.#isFollowed = true;
    const streaming = (now) => {
      this.#isStreaming = now;
      this.#setConnected(now);
    };
    try {
      const options = sending({ ...this.access, delayed: () => streaming(false) });
      for await (const frames of connection.events(this.path, options)) {
        streaming(true);
        if (frames.length) this.#receive(frames);
      }
    } catch (error) {
      // The server has lost events that this page shows, as after a restore.
      if (error.code === "bad_receipt") return location.reload();
      refuse(error);
    }
  }

  #receive(frames) {
    const events = frames.map((frame) => frame.event);
    const match = frames.findLast((frame) => frame.match)?.match;
    this.#events.push(...events.map((event) => retold(event, match ?? this.#queue.at(-1) ?? this.match)));
    this.watch.see(events);
    if (match) this.#queue.push(match);
    this.#onFrame();
    if (this.#beat === null) this.#showNext();
  }

  async answer(choice) {
    if (choice.locked || !choice.filled) return;
    const { sequel } = choice;
    const isTaken = await this.#send(choice, { ...choice.answer, args: asStored(choice.action, choice.args) });
    if (!isTaken || !choice.offered(sequel?.id)) return;
    choice.choose(sequel.id);
    await this.answer(choice);
  }

  /** Goes on with a move that was confirmed before the page was reloaded. */
  async resend(choice) {
    const move = unansweredMoveIn(this.match.id);
    if (move) await this.#send(choice, move);
  }

  /** The prompt's id is the retry key, so an answer is sent until the server has it, and is stored once. */
  async #send(choice, fields) {
    keepUnansweredMove(this.match.id, fields);
    choice.locked = true;
    this.changed();
    let match;
    try {
      const delayed = () => this.#setConnected(false);
      const reply = await sendCommand(this.match, "act", {
        fields,
        route: "actions",
        delayed,
        minimal: this.#isStreaming,
      });
      match = reply.id ? reply : await this.#streamed(reply.seq, delayed);
    } catch (problem) {
      notify(problem.message, "bad");
    }
    keepUnansweredMove(this.match.id, null);
    // While it is locked, the choice knows that a new prompt comes of its own answer.
    if (match && match.seq > this.match.seq) this.#show(match);
    choice.locked = false;
    this.connected = true;
    if (match) choice.moveOn();
    this.accept(match ?? this.match);
    return Boolean(match);
  }

  /** The match from this event on, as the stream brings it. */
  async #streamed(seq, delayed) {
    const streamed = await new Promise((resolve) => {
      setTimeout(resolve, FRAME_MILLISECONDS);
      this.#onFrame = () => {
        const match = [this.match, ...this.#queue].find((each) => each.seq >= seq);
        if (match) resolve(match);
      };
      this.#onFrame();
    });
    return streamed ?? insist("GET", this.path, this.access, delayed);
  }

  /** Gives any other command of this player's seat. `command` is as `sendCommand` takes it. */
  async command(name, command) {
    this.accept(await sendCommand(this.match, name, { ...command, invite: this.access.invite }));
  }

  /** Gives a command that is not a seat's, such as its creator's, and so is never signed. */
  async post(route, body) {
    const match = await request("POST", `${this.path}/${route}`, { ...this.access, body });
    if (match.receipt) await receipts.keep(match.id, match.receipt).catch(refuse);
    this.accept(match);
  }

  /** Takes the reply to something that this player did. */
  accept(match) {
    this.#show(match);
    this.#rest();
  }

  #show(match) {
    if (match.seq >= this.match.seq) this.#take(match);
    this.changed();
  }

  #take(match) {
    const turn = turnIn(match);
    if (turn && turnIn(this.match)) hush(turn);
    else if (turn) ring(turn, "It is your move", `/matches/${match.id}`);
    if (this.#noShow === undefined && mayBeNoShow(match)) {
      this.#noShow = { winners: [], isAwaited: true };
      this.#awaitNoShow(match);
    }
    this.match = this.#noShow === undefined ? match : { ...match, noShow: this.#noShow };
  }

  async #awaitNoShow(match) {
    const noShow = await noShowAt(match);
    if (noShow === undefined) return void setTimeout(() => this.#awaitNoShow(match), NO_SHOW_MILLISECONDS);
    this.#noShow = noShow;
    this.match = { ...this.match, noShow };
    if (this.#isFollowed) this.changed();
  }

  #showNext() {
    this.#beat = null;
    const mustHurry = wantsNoMotion.matches || document.hidden || this.match.prompt;
    const match = this.#queue.splice(0, mustHurry ? Infinity : 1).at(-1);
    if (!match) return;
    const isNews = match.seq > this.match.seq;
    this.#show(match);
    if (isNews) this.#rest();
    else if (this.#queue.length) this.#showNext();
  }

  // Bots move faster than anyone can follow, so each position stays a moment: a shorter one as more wait behind it.
  #rest() {
    clearTimeout(this.#beat);
    const milliseconds =
      wantsNoMotion.matches || this.match.prompt ? 0 : BEAT_MILLISECONDS / Math.max(1, this.#queue.length / 2);
    this.#beat = setTimeout(() => this.#showNext(), milliseconds);
  }

  #setConnected(now) {
    if (now === this.connected) return;
    this.connected = now;
    this.changed();
  }
}
