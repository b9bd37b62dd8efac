// One match under a lens: this browser's verdict and the server's, every event, the export, and an operator's controls.

import { checkList, headline, ownVerdict } from "../checker/report.js";
import { h, render } from "../kit/dom.js";
import { seatTag, zone } from "../kit/pieces.js";
import { moment, nameOf, titled } from "../kit/words.js";
import { attempt, download, page, setTitle } from "../shell/frame.js";
import { linkTo, staff } from "../shell/identity.js";
import { statusChip } from "../shell/match-list.js";
import { clockWords } from "../shell/new-match.js";
import { outdated } from "../shell/poll.js";
import { auditLink, drawDoorOfPrivateMatch, facts } from "../shell/staff.js";
import { rulingList } from "../table/results.js";
import { nameOfSeat } from "../table/telling.js";
import { damageZone } from "./audit-damage.js";
import { inspector } from "./audit-events.js";
import { Audited } from "./audit-reading.js";
import { tools } from "./audit-tools.js";

export async function open(id) {
  setTitle("Audit", id);
  const audited = new Audited(id, () => audited.poll.value && draw(audited));
  await audited.poll.refresh();
  const { problem } = audited.poll;
  if (!problem) return history.replaceState(null, "", linkTo(audited.match ?? { id }, "/audit"));
  audited.poll.stop();
  if (problem.code !== "not_found" || problem.closed || staff()) throw problem;
  return drawDoorOfPrivateMatch();
}

function draw(audited) {
  const { match, game, id, poll } = audited;
  const head = (title, chip) =>
    h("div.sheet-head", h("h1", "Audit of ", title), chip, h("div.buttons", tools(audited)));
  const sound = () => [
    head(game.title, statusChip(match)),
    outdated(poll),
    rulingList(match),
    h(
      "div.columns",
      match.outcome
        ? [ownZone(audited), h("div.stack", serverZone(audited), terms(audited))]
        : [serverZone(audited), terms(audited)],
    ),
    inspector(audited),
  ];
  const damaged = () => [
    head(h("code", id), h("span.chip.bad", audited.closing ? "Closed" : "Damaged")),
    outdated(poll),
    h("div.columns", damageZone(audited), !audited.closing && serverZone(audited)),
  ];
  render(page, h("div.sheet.audit", match ? sound() : damaged()));
}

function ownZone({ own, match }) {
  const called = (id) => nameOf(match.seats.find(({ player }) => player?.id === id)?.player) ?? id;
  const found = own?.checks ? ownVerdict(own, called) : h("p.empty", own?.cause ?? "Checking every event…");
  const limit = h(
    "p.aside",
    "A page is only as honest as the server that sent it. To be sure, check the export with a copy of ",
    h("a", { href: "/static/eonlog-checker.html", download: true }, "the checker"),
    " that you trust. It is one file, and needs no server.",
  );
  return zone("Checked in this browser", { class: "own-checks" }, found, limit);
}

/** Of what the browser has passed for itself, the server's opinion adds nothing. */
function serverZone({ verdict, own, match, mayBeJudged, judging }) {
  const framed = (...content) => zone("The server's word", { class: "server-checks" }, content);
  if (!mayBeJudged) return framed(h("p.empty", "A match is audited once it has finished, when its seed is revealed."));
  if (!verdict) return framed(h("p.empty", judging.problem?.message ?? "Checking every event…"));
  const isNews = ({ name, ok }) => !ok || !own?.checks?.some((each) => each.name === name && each.ok);
  const soFar = match && !match.outcome ? ` up to event ${verdict.seq}` : "";
  return framed(
    outdated(judging),
    headline(verdict.ok, verdict.ok ? `The server finds no fault${soFar}` : "This log fails its audit"),
    checkList(verdict.checks.filter((check) => isNews(check) && !(soFar && check.ok && check.name === "ending"))),
    h(
      "p.aside",
      `A browser does not know the rules. To check them for yourself, ${match ? "export" : "download"} the log and run `,
      h("code", "eonlog verify"),
      ".",
    ),
  );
}

function terms(audited) {
  const { match, own } = audited;
  const saveProof = () => download(`${match.id}.tlog-proof`, new Blob([own.proof]));
  const inLedger = own?.proof
    ? h("button.button.small", { onclick: saveProof }, "Save the proof")
    : own && h("button.button.small", { onclick: attempt(() => audited.checkHere()) }, "Find it in the ledger");
  const seat = (each) =>
    h(
      "div.row",
      seatTag({ seat: each.seat, name: nameOfSeat(each, match) }),
      each.player && h("code.muted", each.player.id),
    );
  const why = (type) => audited.reasonOf(type) && h("q", { dir: "auto" }, audited.reasonOf(type));
  const rewind = ({ seq, to, reason }) => h("div", `At event ${seq}, to event ${to}. `, h("q", { dir: "auto" }, reason));
  const pausedBy = match.paused_by === "players" ? "By its players. " : "By an operator. ";
  return zone(
    "The match",
    facts([
      ["Id", h("code", match.id)],
      ["Created", moment(match.created_at)],
      ["Held", match.held && "The game's rules raised. Once they are mended, resume it."],
      ["Rewound", match.rewinds?.map(rewind)],
      ["Paused", match.status === "paused" && !match.held && [pausedBy, why("match_paused")]],
      ["Cancelled", why("match_cancelled")],
      ["Seats", match.seats.map(seat)],
      ["Terms", `${titled(match.visibility)}, rules version ${match.rules}. ${clockWords(match.clock)}.`],
      ["Fork of", match.parent && [auditLink(match.parent.match), ` at event ${match.parent.seq}`]],
      ["Pack", [match.pack, " ", h("code.muted", match.pack_hash)]],
      ["Commitment", h("code", match.commitment)],
      ["Last hash", h("code", match.hash)],
      ["Ledger", match.outcome && !match.imported && inLedger],
    ]),
  );
}
