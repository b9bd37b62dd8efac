// A replay's slider, buttons and keys.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { attempt, copy } from "../shell/frame.js";
import { newFork, select } from "../shell/new-match.js";
import { outdated } from "../shell/poll.js";
import { isOperator } from "../shell/staff.js";
import { SPEEDS } from "./replay-playback.js";

export function steerByKeys(playback) {
  document.addEventListener("keydown", (event) => {
    if (event.target.closest("select, input, dialog") || event.altKey || event.ctrlKey || event.metaKey) return;
    const [at, step] = [playback.wanted.at, event.shiftKey ? 10 : 1];
    const seq = { ArrowLeft: at - step, ArrowRight: at + step, Home: 1, End: playback.head.seq }[event.key];
    if (seq !== undefined) playback.visit(seq);
    else if (event.key === " " && !event.target.closest("button, a, summary")) playback.togglePlaying();
    else return;
    event.preventDefault();
  });
}

export function controls(playback, table, game, advice) {
  const { head, wanted, access } = playback;
  const { seq, view } = table.match;
  const slider = { type: "range", min: 1, max: head.seq, value: wanted.at, "aria-label": "Step" };
  const mayFork = head.outcome && view && seq < head.seq - 1;
  const fork = () => newFork(game, table, access);
  const link = () => copy(playback.link, "Link to this position");
  return h(
    "section.dock",
    { "aria-label": "Replay controls" },
    h(
      "div.panel-body.transport",
      h("p.eyebrow", `Step ${seq} of ${head.seq}${head.outcome ? "" : " so far"}`),
      outdated(playback.following),
      h("input", slider, { oninput: ({ target }) => playback.visit(target.valueAsNumber) }),
      steps(playback, seq),
      settings(playback),
      !head.outcome && isOperator() && h("p.hint", "Each look at this match's secrets is logged, and its players see it."),
      h(
        "div.buttons.fill",
        h("button.button.small", { disabled: !mayFork, onclick: fork }, icon("fork"), "Play on from here"),
        h("button.button.small", { onclick: attempt(link) }, icon("link"), "Copy link"),
      ),
      advice.switch(),
    ),
    advice.draw(table),
  );
}

function steps(playback, seq) {
  const { playing, head } = playback;
  const step = (name, words, to, enabled) =>
    h(
      "button.step",
      { "aria-label": words, "aria-disabled": !enabled, onclick: () => playback.visit(to()) },
      icon(name),
    );
  return h(
    "div.transport-buttons",
    step("first", "First step", () => 1, seq > 1),
    step("back", "Previous step", () => playback.wanted.at - 1, seq > 1),
    h(
      "button.step.autoplay",
      { "aria-label": playing ? "Pause" : "Autoplay", onclick: () => playback.togglePlaying() },
      icon(playing ? "pause" : "play"),
    ),
    step("forward", "Next step", () => playback.wanted.at + 1, seq < head.seq),
    step("last", "Last step", () => head.seq, seq < head.seq),
  );
}

function settings(playback) {
  const views = playback.views.filter(({ isOpen }) => isOpen).map(({ eyes, name }) => [eyes, name]);
  const speeds = Object.keys(SPEEDS).map((name) => [name, name]);
  return h(
    "div.transport-settings",
    select("Seen by", views, playback.wanted.as, (eyes) => playback.visit(playback.wanted.at, eyes)),
    select("Speed", speeds, playback.speed, (speed) => Object.assign(playback, { speed })),
  );
}
