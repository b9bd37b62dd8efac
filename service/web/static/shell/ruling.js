// An operator's dialogs for ruling on a finished match. Each gives the match as it then is, or null.

import { h } from "../kit/dom.js";
import { nameOfSeat } from "../table/telling.js";
import { callAsStaff, withReason } from "./staff.js";

const SEEN = "Its log stays, and all who may see the match see your reason.";

export function voidResult({ id }) {
  const send = (body) => callAsStaff("POST", `/v1/matches/${id}/void`, { body });
  return withReason("Void the result", `Nobody wins the match, and it leaves the ratings. ${SEEN}`, "Void it", send);
}

export function correctResult(match) {
  const send = ({ reason, ...ticked }) =>
    callAsStaff("POST", `/v1/matches/${match.id}/result`, { body: { reason, winners: Object.keys(ticked).map(Number) } });
  const box = (seat) =>
    h(
      "label.ticked",
      h("input", { type: "checkbox", name: seat.seat, checked: match.winners.includes(seat.seat) }),
      h("bdi", nameOfSeat(seat, match)),
    );
  const about = `Tick who won, or nobody for a draw. The ratings follow. ${SEEN}`;
  return withReason("Correct the result", about, "Correct it", send, { fields: match.seats.map(box) });
}
