// An open match: its seats, its terms and its invitation.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { seatMark } from "../kit/pieces.js";
import { placeOf, plural, titled } from "../kit/words.js";
import { attempt, copy } from "../shell/frame.js";
import { linkTo, player } from "../shell/identity.js";
import { clockWords } from "../shell/new-match.js";
import { linkedSeatTag } from "./surround.js";

const isVacant = (seat) => !seat.player && !seat.bot;

/** The seats that anyone may take. */
export const freeSeats = (match) => match.seats.filter((seat) => isVacant(seat) && !seat.reserved_for);

export const seatKeptForMe = (match) =>
  match.seats.find((seat) => seat.reserved_for && seat.reserved_for === player()?.id);

export function waitingRoom(table, game, sit) {
  const { match } = table;
  const free = match.seats.filter(isVacant);
  const mine = seatKeptForMe(match);
  const place = (seat) => {
    if (!free.includes(seat))
      return h("li.place", linkedSeatTag(table, table.seats[seat.seat]), icon(seat.player ? "person" : "bot"));
    const offer = h(
      "button.button.small",
      { "aria-label": `Sit here, in the ${placeOf(seat.seat)} seat`, onclick: sit(seat.seat) },
      "Sit here",
    );
    const keptFor = seat === mine ? "you" : h("bdi", seat.reserved_name ?? "a player who has gone");
    const mayTake = match.you === null && (mine ? seat === mine : !seat.reserved_for);
    const words = seat.reserved_for ? [" Reserved for ", keptFor] : " Open seat";
    return h("li.place.free", h("span", seatMark(seat.seat), words), mayTake && offer);
  };
  const option = ([name, value]) => {
    const title = game.options.properties[name]?.title ?? titled(name);
    return Boolean(value) && h("span.chip", value === true ? title : `${title}: ${value}`);
  };
  const link = linkTo(match);
  return h(
    "section.waiting-room",
    h("img", { src: game.cover, alt: "" }),
    h("h2", `Waiting for ${plural(free.length, "more player")}`),
    h("p.muted", game.summary),
    h(
      "div.row",
      h("span.chip", icon("clock"), clockWords(match.clock)),
      h("span.chip", match.rated ? "Rated" : "Unrated"),
      match.takebacks && h("span.chip", icon("again"), "Take-backs"),
      match.pack !== "standard" && h("span.chip", `Pack: ${match.pack}`),
      Object.entries(match.options).map(option),
    ),
    h(
      "div.inline-form",
      h(
        "label.labelled",
        "Invitation link",
        h("input", { readonly: true, value: link, onfocus: ({ target }) => target.select() }),
      ),
      h("button.button", { onclick: attempt(() => copy(link, "Invitation link")) }, icon("link"), "Copy"),
    ),
    h("ul.places", match.seats.map(place)),
  );
}
