// Take-backs, pauses and calling off: making a proposal, and the dialog in which it is answered.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { joined, plural } from "../kit/words.js";
import { attempt, confirmed } from "../shell/frame.js";
import { narration, undoneIn } from "./surround.js";

const WISHES = { take_back: "to take a move back", pause: "a pause", call_off: "to call the match off" };
const EFFECTS = {
  pause: "The clocks stop until any player resumes the match.",
  call_off: "The match ends with no result, and changes no rating.",
};

/** The proposals that this player can make now, each as an icon, its words and what it does. */
export function possibleProposals(live) {
  const { match, seat, events } = live;
  if (!seat || seat.resigned || match.proposal || match.referee < 2) return [];
  const running = match.status === "running";
  const hasCompany = match.seats.some((each) => each !== seat && each.player && !each.resigned);
  const undone = match.takebacks && undoneIn(events);
  const stands = (event) => event.seat === match.you && event.data?.by === "player" && !undone.has(event.seq);
  const propose = (kind) =>
    live.command("propose", { fields: { kind }, body: { kind, after: match.seq }, route: "proposals" });
  const callOff = async () => {
    const silence = match.clock ? "" : " Someone who has been waited for during three days counts as agreeing.";
    const consent = hasCompany ? ` The other players must agree.${silence}` : "";
    if (await confirmed("Call the match off?", EFFECTS.call_off + consent, "Call off")) await propose("call_off");
  };
  const mayCallOff = !match.tournament && (hasCompany || !match.rated) && (running || match.paused_by === "players");
  return [
    running && match.takebacks && events.some(stands) && ["again", "Take back", () => propose("take_back")],
    running && match.clock && !match.pauses_spent && ["pause", "Pause", () => propose("pause")],
    mayCallOff && ["cross", "Call off", callOff],
  ].filter(Boolean);
}

/** It is not modal, since a proposal stops neither play nor clocks. */
export function proposalDialog(table, live) {
  const { proposal, you } = live.match;
  if (!proposal) return null;
  const [isMine, isAsked] = [proposal.seat === you, proposal.waiting_for.includes(you)];
  const name = (seat) => table.seats[seat].name;
  const answer = (accept, words) => {
    const request = { fields: { proposal: proposal.id, accept }, body: { accept }, route: `proposals/${proposal.id}` };
    const onclick = attempt(() => live.command("reply", request));
    return h("button.button", { class: { primary: accept }, onclick }, words);
  };
  const heading = [isMine ? "You propose " : [h("bdi", name(proposal.seat)), " proposes "], WISHES[proposal.kind]];
  return h(
    "section.proposal",
    { key: proposal.id, role: "dialog", "aria-labelledby": "proposal", class: { asked: isAsked } },
    h("h2", { id: "proposal" }, heading),
    proposal.kind === "take_back" ? undoing(proposal, live.events) : h("p", EFFECTS[proposal.kind]),
    h(
      "div.buttons",
      h("span.hint", `Waiting for ${joined(proposal.waiting_for.map((seat) => (seat === you ? "you" : name(seat))))}.`),
      isAsked && [answer(false, "Refuse"), answer(true, "Agree")],
      isMine && answer(false, "Withdraw"),
    ),
  );
}

function undoing({ undoes, cards_seen: cardsSeen }, events) {
  const told = undoes.map((seq) => events[seq - 1]).filter(Boolean);
  const seen = cardsSeen
    ? [icon("eye"), " Cards were drawn or shown in that time, and whoever saw them will still know them."]
    : [icon("check"), " No card was drawn or shown in that time."];
  return [
    h("p", `This would undo ${plural(undoes.length, "step")}:`),
    h(
      "div.undone",
      { tabindex: 0, role: "group", "aria-label": "What would be undone" },
      h("ol", told.map((event) => h("li", narration(event).join(" ")))),
    ),
    h("p.seen", { class: { warned: cardsSeen } }, seen),
  ];
}
