// Checks that this player's seat shows their key, and that every move in their name has their signature.

import { SeatWatch as SignatureWatch } from "../eonlog/signing.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { joined } from "../kit/words.js";
import { player } from "../shell/identity.js";
import { receipts } from "../shell/receipts.js";
import { joinedWithKey } from "../shell/seating.js";
import { ownKey } from "../shell/signing.js";

const MOST_NAMED_EVENTS = 5;

export class SeatWatch {
  /** Undefined until it is known. */
  #key;
  #foreign = [];
  #signatures;
  #isRewritten = false;
  #work = Promise.resolve();

  constructor(match, changed) {
    Object.assign(this, { id: match.id, changed });
  }

  /** Takes every event of the match, in order. */
  see(events) {
    try {
      receipts.compare(this.id, events);
    } catch {
      this.#isRewritten = true;
      this.changed();
    }
    this.#work = this.#work.then(async () => {
      const [key, found] = [this.#key, this.#foreign.length];
      this.#key ??= await ownKey();
      this.#signatures ??= this.#key && new SignatureWatch(this.#key.publicKey, this.id, player().id);
      for (const event of events) if (await this.#signatures?.isForeign(event)) this.#foreign.push(event.seq);
      if (key !== this.#key || found < this.#foreign.length) this.changed();
    });
  }

  chip(match) {
    const seat = match.seats[match.you];
    if (!seat || this.#key === undefined || match.referee < 2) return null;
    if (this.#key && seat.public_key === this.#key.publicKey) {
      const title = `This browser signs your moves, with the key ${this.#key.fingerprint}.`;
      return h("a.chip", { href: "/account", title }, icon("lock"), seat.signed_only ? "Signed only" : "Signed");
    }
    const title = "Only the server's word shows that your moves in this match are yours.";
    return h("a.chip", { href: "/account", title }, "Unsigned");
  }

  alarm(match) {
    const [cause, advice] = this.#trouble(match) ?? [];
    return cause && h("div.alarm", { role: "alert" }, icon("warning"), h("p", h("b", cause), " ", advice));
  }

  #trouble(match) {
    const seat = match.seats[match.you];
    if (this.#foreign.length) {
      const named = this.#foreign.slice(-MOST_NAMED_EVENTS).map(String);
      const more = this.#foreign.length - named.length;
      const events = joined(more ? [...named, `${more} earlier`] : named);
      return [
        `The log holds a move for your seat that you did not sign: event ${events}.`,
        "Unless you made it with your token alone, someone else has your token, or the server is playing for you. Keep your receipts.",
      ];
    }
    if (this.#isRewritten) {
      return [
        "This match's history contradicts a receipt that the server gave you.",
        "It was restored from an older backup, or has been rewritten. Keep your receipts.",
      ];
    }
    if (!seat || !this.#key || seat.public_key === this.#key.publicKey) return null;
    if (joinedWithKey(match.id)) {
      return [
        "Your seat does not show the signing key that this browser joined with.",
        "The server may have changed it, and can then move in your name. Keep your receipts.",
      ];
    }
    const effect = seat.signed_only ? "You cannot move from here." : "Your moves from here are unsigned.";
    const advice = "If you joined elsewhere, bring your key from there. If not, distrust this match.";
    return seat.public_key && ["Your seat shows a signing key that this browser does not have.", `${effect} ${advice}`];
  }
}
