// The checker that works with no server. service/api/checker_file.py puts it, and all that it imports, into one file.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { plural } from "../kit/words.js";
import { obstacle } from "../eonlog/crypto.js";
import { BadInput, checkDropped, readDropped, readTrusted } from "./dropped.js";
import { ownVerdict } from "./report.js";

const state = { files: [], refused: [], trusted: "", quorum: "", turn: 0 };

/** A new export or proof takes the place of the one before. */
async function take(given) {
  state.refused = [];
  for (const file of given) {
    try {
      const read = await readDropped(file);
      const stays = (each) => each.name !== file.name && !(read.log && each.log) && !(read.proof && each.proof);
      state.files = [...state.files.filter(stays), { ...read, name: file.name }];
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      state.refused.push(error.message);
    }
  }
  await check();
}

async function check() {
  const turn = (state.turn += 1);
  draw(h("p.empty", "Checking every event…"));
  const found = await findings().catch((error) => {
    if (error instanceof BadInput) return refusal(error.message);
    reportError(error);
    return refusal("The checker failed on this log, so nothing is proved.");
  });
  if (turn === state.turn) draw(found);
}

const refusal = (words) => h("p.refusal", icon("warning"), " ", words);

const askForKey = (ids) =>
  h(
    "p",
    "Nobody vouches for the key with the id ",
    h("code", ids.join(" ")),
    ". Get the public key from the service itself, at /v1/keys, and paste it under \u201cKeys that you trust\u201d.",
  );

async function findings() {
  // A verdict on the files before would be taken for one on the file that was refused.
  if (state.refused.length) return state.refused.map(refusal);
  const cause = await obstacle();
  if (cause) return refusal(cause);
  if (!/^([1-9]\d?)?$/.test(state.quorum)) return refusal("The quorum must be a whole number, from 1 to 99.");
  const trusted = readTrusted(state.trusted);
  if (state.quorum && !trusted.witnesses.length) return refusal("A quorum needs the keys of the witnesses.");
  const found = await checkDropped(state.files, { ...trusted, quorum: Number(state.quorum) || undefined });
  if (!found) return h("p.empty", "Give a match's export to begin.");
  return [
    h("p", h("code", found.match), `, ${plural(found.events, "event")}`),
    h("div.stack", { class: { untrusted: !trusted.keys } }, ownVerdict(found)),
    found.ok === null && askForKey(found.signedBy.map(({ id }) => id)),
    trusted.passedOver.map((name) => refusal(`Not counted: the witness ${name}, whose key is of an unknown kind.`)),
    found.strays > 0 && h("p.muted", `Not checked: ${plural(found.strays, "receipt")} for another match.`),
    found.strayProof && h("p.muted", `Not checked: the ledger's proof, which is for another match, ${found.strayProof}.`),
    h(
      "p.aside",
      "This page does not know the rules. To check that the moves, the clocks and the score were right, run ",
      h("code", "eonlog verify"),
      ".",
    ),
  ];
}

function fileZone() {
  const choose = ({ target }) => take([...target.files]).then(() => (target.value = ""));
  const forget = (file) => () => take([], (state.files = state.files.filter((each) => each !== file)));
  const row = (file) =>
    h(
      "li.row",
      h("span.chip", file.log ? "Export" : file.proof ? "Proof" : "Receipts"),
      h("bdi", file.name),
      h("button.button.quiet.small", { onclick: forget(file), "aria-label": `Remove ${file.name}` }, "Remove"),
    );
  return zone(
    "Files",
    h(
      "label.drop",
      icon("download"),
      h("b", "Drop an export here, or choose one"),
      h("span.muted", "Add your receipts and the ledger's proof, if you have them."),
      h("input.spoken", { type: "file", multiple: true, onchange: choose }),
    ),
    state.files.length > 0 && h("ul", state.files.map(row)),
  );
}

function trustZone() {
  const bind = (name) => ({ oninput: ({ target }) => check((state[name] = target.value.trimEnd())) });
  return zone(
    "Keys that you trust",
    h(
      "label.labelled",
      "One a line",
      h("textarea", { rows: 4, spellcheck: "false" }, bind("trusted")),
      h("span.hint", "The service's public key, from /v1/keys. If you like, also PLAYER=KEY and witnesses' keys."),
    ),
    h("label.labelled", "Witnesses needed", h("input", { inputmode: "numeric", placeholder: "All" }, bind("quorum"))),
  );
}

function draw(found) {
  render(
    document.querySelector("main"),
    h(
      "div.sheet",
      h("h1", "Check an Eonlog match"),
      h("p.muted", "This is one file. It needs no server, and it is not allowed to send anything anywhere."),
      h(
        "div.columns",
        h("div.stack", fileZone(), trustZone()),
        zone("Checked in this browser", h("div.stack", { role: "status" }, found)),
      ),
    ),
  );
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take([...event.dataTransfer.files]);
});
check();
