// Draws a verdict, whether it is this browser's or the server's.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken } from "../kit/pieces.js";
import { plural, titled } from "../kit/words.js";

const MEANINGS = {
  chain: "Each event holds the hash of the one before it.",
  signatures: "The server signed every event.",
  pack: "The cards are those that the match began with.",
  parents: "A fork begins where its parent stood.",
  seed: "The seed is the one committed to before anyone joined.",
  players: "Every signed move has its player's signature.",
  actions: "Every move was legal when it was made.",
  rules: "The rules and the seed give exactly these effects.",
  clocks: "Nobody was timed out early.",
  ending: "The log reaches the match's end, and stops there.",
  result: "The result on this page is the one in the log.",
};

const HEADLINES = {
  true: "These checks passed",
  false: "This log fails a check",
  null: "Anyone could have made this log",
};

export function headline(ok, words) {
  return h("p.verdict", { class: { failed: ok === false, unproved: ok === null } }, icon(ok ? "proof" : "warning"), words);
}

/** A check whose `ok` is null could not be made. */
export function checkList(checks) {
  const row = ({ name, ok, seq, detail }) => {
    const [mark, word] = { true: ["check", "passed"], false: ["cross", "failed"], null: ["minus", "not checked"] }[ok];
    return h(
      "li.check",
      { class: { failed: ok === false, skipped: ok === null } },
      icon(mark),
      h(
        "span",
        h("b", titled(name)),
        spoken(` ${word}. `),
        " ",
        h("span.muted", seq && `At event ${seq}: `, detail ?? MEANINGS[name]),
      ),
    );
  };
  return h("ul", checks.map(row));
}

function looksNote(looks) {
  if (!looks) return h("p.looks.muted", "This match began before operators' looks were marked in a log.");
  const covered = "Looks are counted through the API only. Someone who reads Redis or a backup leaves no mark.";
  const places = `${looks.length === 1 ? "event" : "events"} ${looks.join(", ")}`;
  const found = looks.length
    ? h("b", `An operator looked at this match's secrets during play: ${plural(looks.length, "look")}, at ${places}.`)
    : "No look by an operator is marked.";
  return h("p.looks", found, " ", h("span.muted", covered));
}

/** What `checkExport` found. `nameOf` gives a player's name by their id. */
export function ownVerdict({ ok, checks, authors, holds, rewinds, signedBy, looks }, nameOf = (player) => player) {
  const author = ({ player, fingerprint, signed, unsigned, imposed }) => [
    h("dt", h("bdi", nameOf(player))),
    h(
      "dd",
      `${plural(signed, "signed command")}, ${unsigned} unsigned`,
      imposed > 0 && `, and ${imposed} played by the clock, a stand-in or the service`,
      fingerprint ? [". Fingerprint ", h("code", fingerprint)] : ". No key",
    ),
  ];
  const serverKey = ({ id, key }) => [h("dt", "Server's key"), h("dd", h("code.server-key", key), h("div.hint", `Its id is ${id}.`))];
  return [
    headline(ok, HEADLINES[ok]),
    checkList(checks),
    holds.map((seq) => h("p", `At event ${seq} the server held the match. It says that the game's rules failed.`)),
    rewinds.map(({ seq, to, reason }) =>
      h("p", `At event ${seq} an operator rewound the table to event ${to}: `, h("q", { dir: "auto" }, `${reason}`)),
    ),
    ok !== false && looksNote(looks),
    ok && h("dl.facts", signedBy.map(serverKey), authors.map(author)),
  ];
}
