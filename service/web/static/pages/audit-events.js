// Every event of an audited match, with its hash and signature.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { titled } from "../kit/words.js";
import { attempt } from "../shell/frame.js";
import { facts, isOperator } from "../shell/staff.js";
import { narration } from "../table/surround.js";
import { nameOfSeat, retold } from "../table/telling.js";
import { EVENTS_A_PAGE } from "./audit-reading.js";

/** The order is settled as the page opens, so that the list does not turn over when the match ends. */
const state = { shown: EVENTS_A_PAGE, opened: new Set(), newestFirst: null };

export function inspector(audited) {
  const { events, match, showsSecrets } = audited;
  state.newestFirst ??= !match.outcome;
  const showSecrets = attempt(() => Object.assign(audited, { showsSecrets: true }).poll.refresh());
  const showAll = attempt(() => {
    state.shown = Infinity;
    return Object.assign(audited, { needsAll: true }).poll.refresh();
  });
  const secrets = showsSecrets
    ? h("p.hint", "Secrets are shown. While this page is open, that goes into the operators' log and the players see it.")
    : h(
        "div.buttons",
        h("button.button.small", { onclick: showSecrets }, icon("eye"), "Show secrets (this is logged)"),
      );
  const shown = (state.newestFirst ? [...events].reverse() : events).slice(0, state.shown);
  return zone(
    `Events (${match.seq})${state.newestFirst ? ", newest first" : ""}`,
    isOperator() && !match.outcome && secrets,
    h(
      "ol.events",
      shown.map((event) => eventRow(audited, event)),
    ),
    shown.length < match.seq &&
      h("button.button.quiet.small", { onclick: showAll }, `Show all ${match.seq} events`),
  );
}

function eventRow({ id, match, events, changed }, event) {
  const { seq, type, hash, seat } = event;
  const ontoggle = ({ target }) => {
    if (target.open) state.opened.add(seq);
    changed();
  };
  const summary = h(
    "summary",
    h("b", seq),
    h("span", titled(type)),
    h("span.muted.told", narration(retold(event, match)).join(" ")),
    h("code", hash.slice(0, 12)),
  );
  const json = (value) => value && h("pre", JSON.stringify(value, null, 2));
  const body = () =>
    facts([
      ["At", h("a", { href: `/matches/${id}/replay?at=${seq}` }, event.at)],
      ["Seat", seat !== null && `${seat}, ${nameOfSeat(match.seats[seat], match)}`],
      ["Hash", h("code", hash)],
      ["Hash before", seq > 1 && h("code", events[seq - 2].hash)],
      ["Key's id", h("code", event.key)],
      ["Signature", h("code", event.sig)],
      ["Data", json(event.data)],
      ["Effects", event.effects.length > 0 && json(event.effects)],
    ]);
  return h("li", { key: seq }, h("details", { ontoggle }, summary, state.opened.has(seq) && body()));
}
