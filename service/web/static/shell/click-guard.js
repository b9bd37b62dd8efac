// A control that has just appeared, moved, changed its meaning or been clicked takes no click, since nobody can have
// aimed at it yet. It has `data-settling` for that time, which is `--settle` in styles/tokens.css.

import { watchRenders } from "../kit/dom.js";

const CONTROLS = "button, [role=button], a[href], summary, [data-clickable]";
/** These are there to be clicked many times in a row. */
const STEPPERS = ".step, [data-step]";
/** A card rises a little when it is picked, and is still the card that was aimed at. */
const SLACK_PIXELS = 8;
/** The same key, or a press on the same spot, is a double for this multiple of the time that a control settles for. */
const DOUBLING = 1.5;
const SAME_SPOT_PIXELS = 16;
const MODIFIERS = ["Control", "Meta"];

const root = document.documentElement;
const timers = new WeakMap();
const settlingTime = () => parseFloat(getComputedStyle(root).getPropertyValue("--settle"));

/** Under a new `data-question`, the same words answer something else. */
function meaningOf(control) {
  const { lit, action, option } = control.dataset;
  const question = control.closest("[data-question]")?.dataset.question;
  return [question, lit, action, option, control.disabled, control.textContent].join("\n");
}

function survey() {
  const note = (control) => [control, { box: control.getBoundingClientRect(), meaning: meaningOf(control) }];
  return new Map(Array.from(document.querySelectorAll(CONTROLS), note));
}

function differs(now, before) {
  const hasMoved = (edge) => Math.abs(now.box[edge] - before.box[edge]) > SLACK_PIXELS;
  return !before || now.meaning !== before.meaning || ["left", "top", "right", "bottom"].some(hasMoved);
}

/** Gives a function that holds whatever has changed since. */
function watch() {
  const before = survey();
  return () => hold([...survey()].filter(([control, now]) => differs(now, before.get(control))).map(([each]) => each));
}

/** Without an argument, it holds every control: for when something that covered the page comes or goes. */
export function hold(controls = document.querySelectorAll(CONTROLS)) {
  const milliseconds = settlingTime();
  if (!milliseconds) return;
  for (const control of controls) {
    control.toggleAttribute("data-settling", true);
    clearTimeout(timers.get(control));
    timers.set(control, setTimeout(() => control.removeAttribute("data-settling"), milliseconds));
  }
}

/** The pointer passes through a settling control, so the event's own target is whatever lies under it. */
function isOnSettling({ clientX, clientY }) {
  const settling = document.querySelectorAll("[data-settling]");
  if (!settling.length) return false;
  for (const control of settling) control.dataset.settling = "probed";
  const aimedAt = document.elementFromPoint(clientX, clientY);
  for (const control of settling) control.dataset.settling = "";
  return Boolean(aimedAt?.closest("[data-settling]"));
}

function isDouble({ clientX, clientY, timeStamp, target }, last) {
  if (!last || (last.stepper && last.stepper === target.closest?.(STEPPERS))) return false;
  const isSameSpot = Math.hypot(clientX - last.clientX, clientY - last.clientY) <= SAME_SPOT_PIXELS;
  return isSameSpot && timeStamp - last.timeStamp < DOUBLING * settlingTime();
}

export function guardClicks() {
  let pressedTooSoon = false;
  let lastClick = null;
  let lastKey = null;
  watchRenders(watch);
  const pressed = (event) => {
    lastKey = null;
    pressedTooSoon = isOnSettling(event) || isDouble(event, lastClick);
  };
  const clicked = (event) => {
    const control = event.target.closest?.(CONTROLS);
    if (!event.detail) return; // From the keyboard, which aims by focus.
    // The system knows how slowly its user double-clicks.
    const isSecond = event.detail === 2 && event.pointerType === "mouse" && control?.matches(STEPPERS) === false;
    if (pressedTooSoon || isSecond || isOnSettling(event)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (control) {
      const { clientX, clientY, timeStamp } = event;
      lastClick = { clientX, clientY, timeStamp, stepper: control.closest(STEPPERS) };
      if (!control.matches(STEPPERS)) hold([control]);
      requestAnimationFrame(watch()); // A click can also move things without a render, by unfolding or scrolling.
    }
  };
  // Any other key in between, such as Tab, shows that the player has aimed again.
  const keyed = (event) => {
    const { key, target, timeStamp } = event;
    if (MODIFIERS.includes(key)) return;
    const confirms = key === "Enter" && (event.ctrlKey || event.metaKey);
    const presses = ["Enter", " "].includes(key) && target.matches(CONTROLS) && !target.matches(STEPPERS);
    const isTooSoon = () =>
      timeStamp - lastKey.timeStamp < DOUBLING * settlingTime() ||
      (confirms ? document.querySelector("#confirm[data-settling]") : target.matches("[data-settling]"));
    const isSameKey = lastKey?.key === key && lastKey.confirms === confirms;
    if ((confirms || presses) && (event.repeat || (isSameKey && isTooSoon()))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else lastKey = { key, confirms, timeStamp };
  };
  document.addEventListener("pointerdown", pressed, true);
  // Or else the focus would go, and a double click would select the text around.
  document.addEventListener("mousedown", (event) => pressedTooSoon && event.preventDefault(), true);
  document.addEventListener("click", clicked, true);
  document.addEventListener("keydown", keyed, true);
}
