// Checks that this player's seat shows the key that joined, and that every move in their name has its signature.
// What another device or a lost key explains gets a note. The rest is red.

import { SeatWatch as SignatureWatch } from "../eonlog/signing.js";
import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { joined } from "../kit/words.js";
import { bringKeyOver, hasHadOtherDevices } from "../shell/devices.js";
import { player } from "../shell/identity.js";
import { receipts } from "../shell/receipts.js";
import { keyThatJoined } from "../shell/seating.js";
import { ownKey } from "../shell/signing.js";

const MOST_NAMED_STEPS = 5;

function listed(seqs) {
  const named = seqs.slice(-MOST_NAMED_STEPS).map(String);
  const more = seqs.length - named.length;
  return `${seqs.length > 1 ? "steps" : "step"} ${joined(more ? [...named, `${more} earlier`] : named)}`;
}

export class SeatWatch {
  /** Undefined until it is known. */
  #key;
  #foreign = [];
  /** Moves with no signature, which any device of the player's, present or past, may have made. */
  #unsigned = [];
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
      const key = this.#key;
      this.#key ??= await ownKey();
      this.#signatures ??=
        this.#key && new SignatureWatch(keyThatJoined(this.id) ?? this.#key.publicKey, this.id, player().id);
      const found = [];
      for (const event of events) if (await this.#signatures?.isForeign(event)) found.push(event);
      const isExplained = found.length > 0 && (!keyThatJoined(this.id) || (await hasHadOtherDevices()));
      for (const { seq, data = {} } of found) {
        const isPlainlyUnsigned = !("signed" in data) && !["bot", "service"].includes(data.by);
        (isExplained && isPlainlyUnsigned ? this.#unsigned : this.#foreign).push(seq);
      }
      if (key !== this.#key || found.length) this.changed();
    });
  }

  alarm(match) {
    const [cause, advice] = this.#trouble(match) ?? [];
    if (!cause) return this.#note(match);
    return h("div.alarm", { role: "alert" }, icon("warning"), h("p", h("b", cause), " ", advice));
  }

  /** Of what playing on two devices explains. */
  #note(match) {
    const seat = match.seats[match.you];
    const note = (cause, advice, button) =>
      h("div.key-note", { role: "status" }, h("p", h("b", cause), " ", advice), button);
    if (this.#key && seat?.public_key && seat.public_key !== this.#key.publicKey && !match.outcome) {
      return note(
        "Your signing key for this match is not in this browser.",
        seat.signed_only ? "You can move from here once you bring it over." : "You can play here, with unsigned moves.",
        h("button.button.small", { onclick: bringKeyOver }, "Bring my key over"),
      );
    }
    if (this.#unsigned.length) {
      return note(
        `A move of yours is unsigned, as from a device without your signing key: ${listed(this.#unsigned)}.`,
        "Bring your key over to that device. If you made no such move, replace your key and keep your receipts.",
        h("a.button.small", { href: "/account" }, "My devices"),
      );
    }
    return null;
  }

  #trouble(match) {
    const seat = match.seats[match.you];
    const foreign = seat?.signed_only ? [...this.#foreign, ...this.#unsigned] : this.#foreign;
    if (foreign.length) {
      return [
        `The log holds a move for your seat that you did not sign: ${listed(foreign)}.`,
        "Unless you made it with your token alone or on another device, someone else has your token, or the server is playing for you. Keep your receipts.",
      ];
    }
    if (this.#isRewritten) {
      return [
        "This match's history contradicts a receipt that the server gave you.",
        "It was restored from an older backup, or has been rewritten. Keep your receipts.",
      ];
    }
    const joinedWith = keyThatJoined(match.id);
    if (seat && joinedWith && seat.public_key !== joinedWith) {
      return [
        "Your seat does not show the signing key that this browser joined with.",
        "The server may have changed it, and can then move in your name. Keep your receipts.",
      ];
    }
    return null;
  }
}
