// Playing or watching one match.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { joined, moment, titled } from "../kit/words.js";
import { request } from "../shell/api.js";
import { hold } from "../shell/click-guard.js";
import { attempt, dialog, page, setTitle } from "../shell/frame.js";
import { ensurePlayer, linkTo, player } from "../shell/identity.js";
import { onNotices } from "../shell/notices.js";
import { reportPlayer } from "../shell/report.js";
import { join, rematch } from "../shell/seating.js";
import { asPlayerOrStaff } from "../shell/staff.js";
import { HintButton } from "../table/advice.js";
import { loadGame } from "../table/boards.js";
import { LiveMatch } from "../table/live-match.js";
import { isInPlay, matchHead } from "../table/match-head.js";
import { panel } from "../table/panel.js";
import { proposalDialog } from "../table/proposals.js";
import { rewindNotes } from "../table/rewinds.js";
import { reasonFor, strikeWarning } from "../table/rulings.js";
import { scoreSheet, verdictOf } from "../table/score-sheet.js";
import { clockOf, narration, storyLog } from "../table/surround.js";
import { Table } from "../table/table.js";
import { Talk } from "../table/talk.js";
import { keepPicks, picksIn } from "../table/unsent.js";
import { freeSeats, seatKeptForMe, waitingRoom } from "../table/waiting-room.js";

export async function open(id) {
  const { match, access } = await asPlayerOrStaff(id);
  history.replaceState(null, "", linkTo(match)); // The address bar is where people copy a link from.
  const matchPage = new MatchPage(match, access);
  const game = loadGame(match.game);
  [matchPage.table, matchPage.game] = await Promise.all([Table.open(match, () => matchPage.draw(), access), game]);
  await matchPage.run();
}

/** The styles keep things clear of a dock that covers the window's foot. */
function publishHeight([{ target }]) {
  const height = `${target.offsetHeight}px`;
  for (const each of [document.documentElement, target.closest(".match")]) each?.style.setProperty("--dock-height", height);
}

class MatchPage {
  table;
  game;
  #live;
  #talk;
  #hint;
  #invite;
  #wasFinished;
  /** What a tick of the clocks need not draw again. */
  #still = {};

  constructor(match, access) {
    this.#live = new LiveMatch(match, access, () => this.#update());
    this.#talk = new Talk(match.id, () => this.draw());
    this.#hint = new HintButton(access);
    this.#invite = match.invite; // A stream's frames leave it out.
    this.#wasFinished = Boolean(match.outcome);
  }

  run() {
    this.table.send = () => this.table.choice.complete && this.table.sendAnyway();
    this.table.sendAnyway = () => this.#live.answer(this.table.choice);
    const picks = picksIn(this.#live.match.id);
    this.#update();
    if (picks) this.table.choice.restore(picks);
    this.draw();
    new ResizeObserver(publishHeight).observe(page.querySelector(".dock"));
    this.#live.resend(this.table.choice);
    const ticking = setInterval(() => this.table.match.clock && this.#place(), 1000);
    document.addEventListener("keydown", (event) => this.#pressed(event));
    onNotices((notices) => attempt(() => this.#heard(notices))());
    return this.#live.follow().finally(() => clearInterval(ticking));
  }

  /** The stream ends with the match, so a ruling on its result comes as a notice. */
  async #heard(notices) {
    const { match, path, access } = this.#live;
    if (match.outcome && notices.some((each) => each.type === "ruling" && each.match === match.id))
      this.#live.accept(await request("GET", path, access));
  }

  #update() {
    const live = this.#live;
    this.table.show({ ...live.match, invite: this.#invite }, live.recent, { canAct: live.canAct });
    this.draw();
    if (live.match.outcome && !this.#wasFinished) {
      scrollTo({ top: 0 });
      hold();
    }
    this.#wasFinished = Boolean(live.match.outcome);
  }

  draw() {
    const { table } = this;
    const { match, choice } = table;
    const { recent, events } = this.#live;
    const asked = choice.prompt && !choice.prompt.optional;
    const consulted = match.proposal?.waiting_for.includes(match.you);
    setTitle(asked ? "● Your move" : consulted && "● A proposal", match.title, this.game.title);
    const reason = reasonFor(match, events);
    keepPicks(match.id, choice.picks);
    this.#still = {
      felt: [
        this.#live.watch.alarm(match),
        proposalDialog(table, this.#live),
        match.status === "open" && waitingRoom(table, this.game, (seat) => attempt(() => this.#sit(seat))),
        match.outcome && scoreSheet(table, reason),
        rewindNotes(match),
        match.view && table.drawBoard(),
      ],
      reason: reason && h("p.reason", reason),
      strikes: strikeWarning(match, events),
      moves: choice.prompt ? panel(table) : this.#offers(),
      talk: this.#talk.draw(match),
      log: storyLog(table, events, recent[0]?.seq ?? Infinity),
      news: h(
        "p.spoken",
        { role: "status" },
        [...recent.slice(-3).flatMap(narration), asked ? `Your move: ${choice.prompt.text}` : ""].join(" "),
      ),
    };
    this.#place();
  }

  #place() {
    const { match, choice } = this.table;
    const { felt, reason, strikes, moves, talk, log, news } = this.#still;
    const [eyebrow, headline] = this.#situation();
    const focused = page.contains(document.activeElement) && document.activeElement;
    const state = {
      class: { "in-play": isInPlay(match) },
      "data-status": match.status,
      "data-seq": match.seq,
      "data-sending": choice.locked,
      "data-prompt": !choice.locked && choice.prompt?.id,
    };
    const question = { "data-question": `${choice.locked} ${choice.prompt?.text}` };
    const dock = h(
      "section.dock",
      question,
      { "aria-label": "Your move", "aria-busy": choice.locked, class: { begun: choice.begun } },
      !this.#live.connected && h("p.offline", { role: "alert" }, icon("warning"), "Reconnecting. Nothing is lost."),
      h(
        "div.dock-head",
        { tabindex: -1 },
        h("p.eyebrow", eyebrow, choice.prompt?.deadline && clockOf(match, match.you)),
        h("h2", choice.prompt ? this.table.explain(headline) : headline),
        reason,
      ),
      strikes,
      this.#hint.words(this.table, this.game),
      moves,
    );
    const head = matchHead(this.table, this.#live, this.game, this.#hint.draw(this.table, this.game));
    const side = h("div.side", dock, log, talk);
    render(page, h("div.match", state, head, h("div.felt", question, felt), side, news));
    if (focused && (!focused.isConnected || focused.disabled))
      page.querySelector(".dock-head").focus({ preventScroll: true });
  }

  #situation() {
    const { match, choice, seats } = this.table;
    const seat = this.#live.seat;
    if (choice.prompt) return [choice.prompt.optional ? "If you like" : "Your move", choice.prompt.text];
    if (match.outcome) return ["Finished", verdictOf(this.table)];
    if (match.status === "open") return ["Not started", this.#invitation()];
    if (match.held) return ["On hold", "The game's rules ran into a fault"];
    if (match.paused_until) return ["Paused", `By agreement, until ${moment(match.paused_until)} at the latest`];
    if (match.paused_by === "players") return ["Paused", "The players have agreed to stop the match and its clocks"];
    if (match.status === "paused") return ["Paused", "An operator has stopped the match and its clocks"];
    if (seat?.bot) return ["Watching", seat.resigned ? "You have resigned" : "A bot is standing in for you"];
    const awaited = seats.filter(({ waiting }) => waiting).map(({ name }) => name);
    return [seat ? "Waiting" : "Watching", awaited.length ? `${joined(awaited)} to move` : "The table is being laid"];
  }

  #invitation() {
    const { match } = this.table;
    const hasRoom = freeSeats(match).length > 0;
    const awaited = match.seats.filter((seat) => !seat.player && !seat.bot).map((seat) => `\u2068${seat.reserved_name ?? "a rival"}\u2069`);
    if (this.#live.seat && hasRoom) return "Send the link to your rivals";
    if (this.#live.seat) return awaited.length ? `Waiting for ${joined(awaited)} to sit down` : "The table is being laid";
    if (seatKeptForMe(match)) return match.rematch_of ? "You are asked for a rematch" : "A seat is reserved for you";
    return hasRoom ? "There is a seat for you" : "The empty seats are reserved";
  }

  /** What there is to do when there is no prompt. */
  #offers() {
    const { match } = this.table;
    const { seat } = this.#live;
    const button = (words, work, primary) =>
      h("button.button", { key: words, class: { primary }, onclick: attempt(work) }, words);
    const link = (path, name, words) => h("a.button", { href: `/matches/${match.id}/${path}` }, icon(name), words);
    const created = player() && match.creator === player().id;
    const [mine, hasRoom] = [seatKeptForMe(match), freeSeats(match).length > 0];
    const mayResume = match.paused_by === "players" && seat && !seat.resigned;
    const rivals = match.seats
      .filter((each) => each.player?.name && each.seat !== match.you)
      .map((each) => each.player);
    const report = () => reportPlayer(rivals, { match: match.id, invite: this.#live.access.invite });
    const offers = {
      open: [
        seat
          ? !match.strict && button("Leave my seat", () => this.#live.command("leave"))
          : (mine || hasRoom) && button("Join the match", () => this.#sit(), true),
        mine && !seat && !match.tournament && button("Decline", () => this.#command("decline")),
        created && hasRoom && match.referee >= 2 && button("Fill with bots", () => this.#fill()),
        created && button("Cancel the match", () => this.#command("cancel")),
      ],
      finished: [
        seat && !match.parent && !match.tournament && button("Rematch", () => rematch(match), true),
        match.tournament &&
          h("a.button.primary", { href: `/tournaments/${match.tournament}` }, "Back to the tournament"),
        link("replay", "play", "Replay"),
        link("audit", "proof", "Audit"),
        seat && rivals.length > 0 && button("Report a player", report),
      ],
    }[match.status] ?? [
      mayResume && button("Resume", () => this.#live.command("resume"), true),
      seat?.bot && !seat.resigned && button("Take my seat back", () => this.#live.command("return"), true),
    ];
    return offers.some(Boolean) && h("div.panel-body", h("div.buttons.fill", offers));
  }

  async #sit(seat) {
    const wasStranger = !player();
    if (!(await ensurePlayer())) return;
    const match = await join(this.table.match.id, { seat, invite: this.#live.access.invite });
    if (wasStranger)
      location.reload(); // The stream was opened without a token.
    else this.#live.accept(match);
  }

  #command(name, body = {}) {
    return this.#live.post(name, body);
  }

  async #fill() {
    const choice = (close) => (level) => h("button.button", { onclick: () => close(level) }, `${titled(level)} bots`);
    const bot = await dialog("Fill the free seats", ({ close }) => [
      h("p", "Every free seat goes to a bot. Reserved seats wait for their players."),
      h("div.buttons", this.game.bots.map(choice(close))),
    ]);
    if (bot) await this.#command("fill", { bot });
  }

  #pressed(event) {
    const { choice } = this.table;
    if (!choice.prompt || document.querySelector("dialog[open], :popover-open")) return;
    if (event.key === "Escape") choice.clear();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      this.table.send();
    }
  }
}
