// Shows a card's name and text beside any element with `data-card`, on hover, on focus, or on a tap.

import { h, render } from "../kit/dom.js";
import { definitions } from "../kit/keywords.js";
import { range, titled } from "../kit/words.js";
import { hold } from "../shell/click-guard.js";

const GAP = 8;
const HOVER_MILLISECONDS = 450;
const STEP = 4;
const isNarrow = matchMedia("(max-width: 640px)");

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const shared = (start, length, from, to) => Math.max(0, Math.min(start + length, to) - Math.max(start, from));

/** What a note should leave in sight, each with the harm of hiding all of it. */
function keptClear(element, isStrip) {
  const weigh = (selector, harm) =>
    Array.from(document.querySelectorAll(selector), (each) => ({ box: each.getBoundingClientRect(), harm }));
  const lesser = isStrip ? ".dock, .board" : ".dock :is(button, summary)";
  const controls = [...weigh(".chosen, .caution, #confirm", 20), ...weigh("[data-lit], .panel-foot button", 4), ...weigh(lesser, 1)];
  return [...controls, { box: element.getBoundingClientRect(), harm: 20 }].filter(({ box }) => box.width && box.height);
}

/** Of the places in the window that hide least, the nearest to just above the element. */
function placeFor(element, note) {
  const { offsetWidth: width, offsetHeight: height } = note;
  const { clientWidth, clientHeight } = document.documentElement;
  const [box, others] = [element.getBoundingClientRect(), keptClear(element, note.matches(".strip"))];
  const [rightmost, lowest] = [clientWidth - width - GAP, clientHeight - height - GAP];
  const [centred, above] = [box.left + (box.width - width) / 2, box.top - height - GAP];
  const lefts = [centred, box.left - width - GAP, box.right + GAP, GAP, rightmost].map((left) => clamp(left, GAP, rightmost));
  const tops = [above, box.bottom + GAP, ...range(Math.ceil(clientHeight / STEP)).map((row) => row * STEP)];
  const judged = (left, top) => {
    const hidden = ({ box: each, harm }) => {
      const area = shared(left, width, each.left, each.right) * shared(top, height, each.top, each.bottom);
      // Touching a target at all is worse than covering a lesser control.
      return area && harm - 1 + (harm * area) / (each.width * each.height);
    };
    const distance = Math.abs(left - centred) + Math.abs(top + height / 2 - (box.top + box.height / 2 - GAP));
    return { left, top, harm: others.reduce((sum, each) => sum + hidden(each), 0), distance };
  };
  const places = lefts.flatMap((left) => tops.map((top) => judged(left, clamp(top, GAP, lowest))));
  return places.sort((one, other) => one.harm - other.harm || one.distance - other.distance)[0];
}

export function explainCards(cardOf) {
  const note = Object.assign(document.createElement("aside"), { className: "card-note", ariaLabel: "Note", hidden: true });
  document.querySelector("main").after(note);
  let timer, explained, finger, tappedLit;

  function hide() {
    clearTimeout(timer);
    note.hidden = true;
  }

  function show(target, { tapped = false, isPick = false } = {}) {
    const element = target.closest?.("[data-card]");
    const card = element?.isConnected && cardOf(element.dataset.card);
    hide();
    if (!card?.text) return;
    render(note, h("b", card.name), h("span.hint", titled(card.kind)), h("p", card.text), definitions(card.keywords));
    note.hidden = false;
    explained = element;
    note.classList.toggle("tapped", tapped);
    note.classList.toggle("strip", tapped && isPick && isNarrow.matches);
    const { left, top } = placeFor(element, note);
    Object.assign(note.style, { left: `${left}px`, top: `${top}px` });
  }

  // A mouse drives a note away before it can click, but a finger lands on it. That tap only closes the note.
  function clicked({ target }) {
    if (note.contains(target)) hold();
    if (finger) show(target, { tapped: true, isPick: tappedLit });
    else hide();
  }

  // Reaching a card may itself scroll the page, so a note that is due still comes, and a focused card keeps its own.
  function scrolled() {
    if (note.hidden) return;
    if (explained.matches(":focus-visible, :has(:focus-visible)")) show(explained);
    else note.hidden = true;
  }

  // The Esc that closes a note goes no further, or it would clear the move too.
  function keyed(event) {
    if (event.key !== "Escape") return;
    if (!note.hidden) event.stopPropagation();
    hide();
  }

  document.addEventListener("pointerover", ({ target, pointerType }) => {
    finger = pointerType !== "mouse";
    if (finger) return;
    hide();
    timer = setTimeout(show, HOVER_MILLISECONDS, target);
  });
  // A tap that picks gets a slim note, which leaves the board to the move. The pick itself may put the light out.
  document.addEventListener("click", ({ target }) => (tappedLit = Boolean(target.closest("[data-lit], .option"))), true);
  document.addEventListener("click", clicked);
  document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && show(target));
  document.addEventListener("focusout", () => note.classList.contains("tapped") || hide());
  document.addEventListener("keydown", keyed, true);
  document.addEventListener("scroll", scrolled, { capture: true, passive: true });
}
