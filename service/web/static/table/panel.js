// The bar under the question: what is chosen, what speaks against it, Confirm, and the moves that the board lacks.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { kept } from "../shell/storage.js";
import { countOf, optionsOf } from "./fields.js";
import { actionButton, fieldsOfChoice, labelOf, moveList } from "./move-list.js";

const MOST_MOVES_IN_BAR = 3;

/** Call it after the board has been drawn. */
export function panel(table) {
  const { choice } = table;
  const { onBoard } = table;
  const elsewhere = choice.actions.filter((action) => !onBoard?.includes(action));
  const fitsInBar = Boolean(onBoard) && elsewhere.length <= MOST_MOVES_IN_BAR;
  const list = fitsInBar ? optionalList() : neededList(table);
  const needsFields = elsewhere.includes(choice.action);
  const isOnly = choice.actions.length === 1 && choice.action?.fields.length;
  const inBar = fitsInBar && !list.isOpen && !isOnly ? elsewhere : [];
  return [
    h(
      "div.panel-body",
      { id: "moves", key: choice.action?.fields.length ? choice.action.id : "" },
      table.coach.draw(),
      list.isOpen ? moveList(table) : fitsInBar && needsFields && fieldsOfChoice(table),
    ),
    h(
      "div.panel-foot",
      h("div.actions", inBar.map((action) => actionButton(choice, action))),
      h("div.answer", h("div", { role: "status" }, chosen(table)), choice.displaced ? displacement(choice) : caution(table)),
      confirmation(table),
      listSwitch(table, list),
      confirmSwitch(table),
    ),
  ];
}

const optionalList = () => ({
  isOpen: Boolean(kept.get("list")),
  show: (isOpen) => kept.set("list", isOpen || null),
});

/** Some moves are nowhere else, so it opens again for each prompt. */
const neededList = ({ local, choice }) => ({
  isOpen: local.listFoldedAt !== choice.prompt.id,
  show: (isOpen) => (local.listFoldedAt = isOpen ? null : choice.prompt.id),
});

function listSwitch(table, { isOpen, show }) {
  const onclick = () => {
    show(!isOpen);
    table.redraw();
    if (!isOpen) document.querySelector("#moves > :not(.coach) :is(button, input, summary)")?.focus({ preventScroll: true });
  };
  const props = { id: "all-moves", "aria-expanded": isOpen, "aria-controls": "moves", onclick };
  return h("button.button.quiet.small", props, icon("list"), h("span", "All moves"));
}

/** A button, since the click guard keeps a doubled click from those. A phone shows it in the match's menu. */
export function confirmSwitch(table) {
  const props = { role: "switch", "aria-checked": table.confirms, onclick: () => (table.confirms = !table.confirms) };
  return table.mayStopConfirming && h("button.confirms", props, "Confirm every move");
}

function chosen(table) {
  const { action } = table.choice;
  const described = action && table.describe();
  const [label, picks] = described ? [described, ""] : [action?.label, picksInWords(table)];
  return (label || picks) && h("p.chosen", label && h("b", table.explain(label)), label && picks && " · ", picks);
}

function picksInWords(table) {
  const { choice } = table;
  const values = Object.entries(choice.args);
  const told = values.map(([name, value]) => {
    const field = choice.field(name);
    const counted = (option) => labelOf(table, field, option) + (countOf(value, option) > 1 ? ` ×${value[option]}` : "");
    const options = Array.isArray(value) ? value : optionsOf(field).filter((option) => countOf(value, option));
    const words = field.kind === "integer" ? String(value ?? "") : options.map(counted).join(", ");
    return words && (values.length > 1 || field.kind === "integer" ? `${table.name(name)}: ${words}` : words);
  });
  return told.filter(Boolean).join(" · ");
}

function displacement(choice) {
  const text = "The move that you had picked is no longer open. This is another.";
  const goOn = h("button.button.small", { id: "go-on", onclick: () => choice.goOn() }, "Go on with it");
  return h("div.caution", { key: "displaced", role: "alert" }, icon("warning"), h("span", text), goOn);
}

function caution({ choice, sendAnyway }) {
  const sequel = choice.sequel && `This also sends “${choice.sequel.label}”.`;
  const text = [choice.caution?.text, sequel].filter(Boolean).join(" ");
  const harms = choice.caution?.harms;
  const anyway = harms && h("button.button.small.danger", { id: "anyway", onclick: sendAnyway }, "Do it anyway");
  return text && h("div.caution", { role: "alert", class: { harms } }, icon("warning"), h("span", text), anyway);
}

/** Confirm keeps its place, so it never comes up under a finger that has just picked a move. */
function confirmation({ choice, send }) {
  const clear = { id: "clear", disabled: !choice.picks, onclick: () => choice.clear() };
  return [
    h("button.button.quiet", clear, icon("cross"), h("span", "Clear")),
    h("button.button.primary", { id: "confirm", disabled: !choice.complete, onclick: send }, icon("check"), "Confirm"),
  ];
}
