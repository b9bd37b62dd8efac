// Shows a card's name and text beside any element with `data-card`, on hover, on focus, or on a tap.

import { h, render } from "../kit/dom.js";
import { titled } from "../kit/words.js";

const GAP = 8;
const HOVER_MILLISECONDS = 450;

export function explainCards(cardOf) {
  const note = Object.assign(document.createElement("div"), { className: "card-note", role: "tooltip", hidden: true });
  document.querySelector("main").after(note);
  let timer, explained;

  function hide() {
    clearTimeout(timer);
    note.hidden = true;
  }

  function show(target) {
    const element = target.closest?.("[data-card]");
    const card = element?.isConnected && cardOf(element.dataset.card);
    hide();
    if (!card?.text) return;
    render(note, h("b", card.name), h("span.hint", titled(card.kind)), h("p", card.text));
    note.hidden = false;
    explained = element;
    const box = element.getBoundingClientRect();
    const left = box.left + (box.width - note.offsetWidth) / 2;
    const above = box.top - note.offsetHeight - GAP;
    note.style.left = `${Math.max(GAP, Math.min(left, document.documentElement.clientWidth - note.offsetWidth - GAP))}px`;
    note.style.top = `${above < GAP ? box.bottom + GAP : above}px`;
  }

  // Reaching a card may itself scroll the page, so a note that is due still comes, and a focused card keeps its own.
  function scrolled() {
    if (note.hidden) return;
    if (explained.matches(":focus-visible, :has(:focus-visible)")) show(explained);
    else note.hidden = true;
  }

  document.addEventListener("pointerover", ({ target, pointerType }) => {
    hide();
    if (pointerType === "mouse") timer = setTimeout(show, HOVER_MILLISECONDS, target);
  });
  document.addEventListener("click", ({ target, pointerType }) => (pointerType === "touch" ? show(target) : hide()));
  document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && show(target));
  document.addEventListener("focusout", hide);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  document.addEventListener("scroll", scrolled, { capture: true, passive: true });
}
