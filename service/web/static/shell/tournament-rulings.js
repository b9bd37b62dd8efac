// A tournament's rulings: the list that all see, and the dialogs of its organiser and of operators.

import { h } from "../kit/dom.js";
import { zone } from "../kit/pieces.js";
import { joined } from "../kit/words.js";
import { player } from "./identity.js";
import { isOperator, withReason } from "./staff.js";
import { labelOf } from "./tournaments.js";

const hint = "Everyone sees the reason, and it is kept for good in the tournament's log.";
const isMe = (id) => id === player()?.id;
const nameIn = ({ standings }, id) => labelOf(standings.find((each) => each.player.id === id).player);
const isolated = (name) => `\u2068${name}\u2069`;
const ticked = (name, words, checked) =>
  h("label.ticked", h("input", { type: "checkbox", name, checked }), h("bdi", words));

export const mayRemove = (tournament, standing) =>
  !tournament.damaged && !standing.disqualified && (isOperator() || isMe(tournament.creator));

export function mayRule({ damaged, cancelled, creator }, { players, winners, ruling }) {
  const asOrganiser = isMe(creator) && !players.some(isMe) && (ruling?.by ?? creator) === creator;
  return !damaged && Boolean(winners || !cancelled) && (isOperator() || asOrganiser);
}

/** `send` takes a route under the tournament's, and a body. */
export function removePlayer({ status }, who, send) {
  const [name, isOver] = [isolated(labelOf(who)), status === "finished"];
  const remove = ({ reason, disqualify }) =>
    send(`players/${who.id}/remove`, { reason, disqualify: isOver || Boolean(disqualify) });
  if (isOver) {
    const about = "They lose their points and their rank. This cannot be undone.";
    return withReason(`Disqualify ${name}`, about, "Disqualify", remove, { hint });
  }
  const about = "They play no further round, and cannot enter again. A match that has begun goes on.";
  const fields = ticked("disqualify", "Disqualify too: they lose their points and their rank");
  return withReason(`Remove ${name}`, about, "Remove", remove, { fields, hint });
}

export function ruleOnTable(tournament, { match, players, winners }, send) {
  const rule = ({ reason, ...chosen }) => send(`tables/${match}/result`, { reason, winners: Object.keys(chosen) });
  const about = `Tick who shares the point, or nobody.${winners ? "" : " This ends the match."}`;
  const fields = players.map((id) => ticked(id, nameIn(tournament, id), winners?.includes(id)));
  return withReason("Rule on the table", about, "Rule so", rule, { fields, hint });
}

function told(tournament, { kind, player: who, match, winners }) {
  if (who) return [h("bdi", labelOf(who)), kind === "removal" ? " is removed" : " is disqualified"];
  const { number, tables } = tournament.rounds.find((round) => round.tables.some((table) => table.match === match));
  const place = `Round ${number}, table ${tables.findIndex((table) => table.match === match) + 1}`;
  const names = winners.map((id) => isolated(nameIn(tournament, id)));
  return [h("a", { href: `/matches/${match}` }, place), `: the point goes to ${joined(names) || "nobody"}`];
}

export function rulingsOf(tournament) {
  const line = (ruling) => {
    const by = ruling.by === tournament.creator ? "The organiser" : "An operator";
    return h(
      "li",
      h("p", told(tournament, ruling)),
      h("p.hint.own-words", `${by}, ${new Date(ruling.at).toLocaleString()}: `, h("bdi", ruling.reason)),
    );
  };
  return tournament.rulings && zone("Rulings", h("ul.stack.cup-rulings", tournament.rulings.map(line)));
}
