// Talk among a match's players. Spectators are shown none, and the server gives them none.

import { randomText } from "../eonlog/bytes.js";
import { h } from "../kit/dom.js";
import { seatColour, spoken } from "../kit/pieces.js";
import { nameOf } from "../kit/words.js";
import { insist, request } from "../shell/api.js";
import { attempt, dialog } from "../shell/frame.js";
import { player } from "../shell/identity.js";
import { onNotices } from "../shell/notices.js";
import { reportPlayer } from "../shell/report.js";
import { keepTyping, keepUnansweredTalk, typingIn, unansweredTalkIn } from "./unsent.js";

const MOST_LETTERS = 500;

export class Talk {
  #match;
  #redraw;
  #messages = [];
  #after = 0;
  #muted = [];
  #reading = null;
  /** The lines that are on their way, oldest first. */
  #unsent = [];
  #saying = Promise.resolve();

  constructor(match, redraw) {
    this.#match = match;
    this.#redraw = redraw;
    onNotices((items) => items.some((each) => each.type === "message" && each.match === match) && this.#read());
  }

  get #path() {
    return `/v1/matches/${this.#match}/messages`;
  }

  /** One reading at a time, so that no message is shown twice. */
  #read({ afresh = false } = {}) {
    const read = async () => {
      if (afresh) {
        [this.#messages, this.#after] = [[], 0];
        this.#muted = (await insist("GET", "/v1/me/mutes")).muted;
      }
      for (let items = [null]; items.length;) {
        ({ items, after: this.#after } = await insist("GET", this.#path, { query: { after: this.#after } }));
        this.#messages.push(...items);
      }
      this.#redraw();
    };
    this.#reading = Promise.resolve(this.#reading).then(() => attempt(read)());
    return this.#reading;
  }

  /** Lines go one at a time. Each is sent until the server answers, under one key, so it is stored once. */
  #say(line) {
    const say = async () => {
      try {
        await insist("POST", this.#path, { body: { text: line.text }, once: line.key });
      } catch (error) {
        keepTyping(this.#match, `${line.text} ${typingIn(this.#match)}`.trim());
        throw error;
      } finally {
        this.#unsent.shift();
        keepUnansweredTalk(this.#match, this.#unsent);
        this.#redraw();
      }
      this.#read();
    };
    this.#unsent.push(line);
    keepUnansweredTalk(this.#match, this.#unsent);
    this.#saying = this.#saying.then(() => attempt(say)()).catch(reportError);
  }

  draw(match) {
    const others = match.seats.map((seat) => seat.player).filter((each) => each?.name && each.id !== player()?.id);
    if (match.you === null || others.length === 0) return null;
    if (!this.#reading) {
      this.#read({ afresh: true });
      for (const line of unansweredTalkIn(this.#match)) this.#say(line);
    }
    const onsubmit = (event) => {
      event.preventDefault();
      const box = event.target.elements.text;
      this.#say({ text: box.value, key: randomText() });
      box.value = "";
      keepTyping(this.#match, "");
      this.#redraw();
    };
    const line = ({ seq, seat, player: author, text }) =>
      h(
        "li",
        { key: seq, style: { "--seat": seatColour(seat) } },
        h("bdi.author", nameOf(author) ?? "Erased player"),
        " ",
        h("bdi", text),
      );
    const input = h("input", {
      name: "text",
      value: typingIn(this.#match),
      oninput: ({ target }) => keepTyping(this.#match, target.value),
      required: true,
      maxlength: MOST_LETTERS,
      autocomplete: "off",
      "aria-label": "Message",
      onkeydown: (event) => event.stopPropagation(), // Here, Esc and Ctrl+Enter are not meant for the move.
    });
    return h(
      "section.talk",
      h(
        "div.talk-head",
        h("h2.zone-title", "Table talk"),
        h("button.button.quiet.small", { onclick: () => this.#manage(others) }, "Mute or report"),
      ),
      this.#messages.length > 0 &&
        h(
          "div.talk-lines",
          { tabindex: 0, role: "log", "aria-label": "Table talk" },
          h("ol", this.#messages.map(line)),
        ),
      this.#unsent.map(({ text }) => h("p.hint.own-words", "Sending: ", h("bdi", text))),
      h("form", { onsubmit }, input, h("button.button.small", "Say")),
    );
  }

  #manage(others) {
    return dialog("Mute or report", ({ close, redraw }) => {
      const row = (other) => {
        const isMuted = this.#muted.includes(other.id);
        const toggle = attempt(async () => {
          await request(isMuted ? "DELETE" : "PUT", `/v1/me/mutes/${other.id}`, isMuted ? {} : { body: {} });
          await this.#read({ afresh: true });
          redraw();
        });
        const report = () => {
          close();
          const said = this.#messages.findLast((each) => each.player.id === other.id);
          return reportPlayer([other], { match: this.#match, text: said ? `They said: ${said.text}` : "" });
        };
        const who = spoken(` ${nameOf(other)}`);
        return h(
          "li.line",
          h("bdi", nameOf(other)),
          h(
            "span.buttons",
            h("button.button.small", { onclick: toggle }, isMuted ? "Unmute" : "Mute", who),
            h("button.button.small", { onclick: report }, "Report", who),
          ),
        );
      };
      return [
        h("p.muted", "A muted player is not told. You see none of their talk, in any match."),
        h("ul", others.map(row)),
      ];
    });
  }
}
