// The plain panel: every action of a prompt, and the four kinds of field. It can play any game.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled } from "../kit/words.js";
import { isFilled, optionsOf, priceOf, totalOf } from "./fields.js";

const FOLD_FROM_ACTIONS = 9;
const FOLD_FROM_ALIKE = 3;

export function panel(table) {
  const { choice, send } = table;
  const { action } = choice;
  const others = choice.actions.filter((each) => each !== action);
  return [
    h(
      "div.panel-body",
      { key: action?.id },
      table.coach.draw(),
      action && h("p.chosen", icon("forward"), h("span", table.explain(action.label))),
      action?.fields.map((field) => fieldset(table, field)),
      action && others.length > 0 && h("p.panel-or", "Or instead"),
      h("div.actions", actionList(table, others)),
    ),
    choice.displaced ? displacement(choice) : caution(table),
    action && confirmation(choice, send),
  ];
}

function displacement(choice) {
  const text = `The move that you had picked is no longer open. This is “${choice.action.label}”.`;
  const goOn = h("button.button.small", { id: "go-on", onclick: () => choice.goOn() }, "Go on with it");
  return h("div.caution", { key: "displaced", role: "alert" }, icon("warning"), h("span", text), goOn);
}

function caution({ choice, sendAnyway }) {
  const { text, harms } = choice.caution ?? { text: choice.sequel && `This also sends “${choice.sequel.label}”.` };
  const anyway = harms && h("button.button.small.danger", { id: "anyway", onclick: sendAnyway }, "Do it anyway");
  return text && h("div.caution", { role: "alert", class: { harms } }, icon("warning"), h("span", text), anyway);
}

function actionList({ choice, playNow }, offered) {
  const least = ({ fields }) => Object.fromEntries(fields.map(({ name, min }) => [name, min]));
  const cautionOf = (action) =>
    action.fields.every(({ kind }) => kind === "integer") ? choice.cautionFor(action, least(action)) : null;
  const harms = (action) => Boolean(cautionOf(action)?.harms);
  const actions = offered.toSorted((one, other) => harms(one) - harms(other));
  const button = (action) => {
    const { id, label, fields } = action;
    const atOnce = !fields.length && !cautionOf(action);
    const onclick = () => {
      if (!fields.length) return playNow(id);
      choice.choose(id);
      document.querySelector(".panel-body :is(fieldset button, input)")?.focus({ preventScroll: true });
    };
    const props = { key: id, "data-action": id, class: { unsuited: harms(action) || !choice.suits(id) }, onclick };
    return h("button.action", props, h("span", label), !atOnce && icon(harms(action) ? "warning" : "forward"));
  };
  if (actions.length < FOLD_FROM_ACTIONS) return actions.map(button);
  const verbOf = ({ id }) => id.split(":")[0];
  return [...new Set(actions.map(verbOf))].map((verb) => {
    const alike = actions.filter((each) => verbOf(each) === verb);
    if (alike.length < FOLD_FROM_ALIKE) return alike.map(button);
    const summary = h("summary", titled(verb), h("span.chip", alike.length));
    return h("details.action-group", { key: verb }, summary, h("div.actions", alike.map(button)));
  });
}

function confirmation(choice, send) {
  const usual = choice.prompt.default;
  const canSuggest = usual?.action === choice.action.id && choice.action.fields.some(({ kind }) => kind !== "integer");
  return h(
    "div.panel-foot",
    h("button.button.primary", { id: "confirm", disabled: !choice.complete, onclick: send }, icon("check"), "Confirm"),
    canSuggest && h("button.button", { onclick: () => choice.choose(usual.action, usual.args) }, "Default"),
    h("button.button.quiet", { id: "clear", onclick: () => choice.clear() }, "Clear"),
  );
}

function fieldset(table, field) {
  const value = table.choice.args[field.name];
  const label = (option) => field.labels?.[option] ?? table.name(option);
  const hint = h("span.hint", { class: { wanting: !isFilled(field, value) } }, hintOf(field, value));
  return h(
    "fieldset.field",
    { key: field.name, "data-name": field.name, "data-kind": field.kind },
    h("legend", table.name(field.name), hint),
    CONTROLS[field.kind](table.choice, field, label),
  );
}

function hintOf(field, value) {
  const bounds =
    field.min === field.max ? field.min : field.min ? `${field.min} to ${field.max}` : `up to ${field.max}`;
  if (field.kind === "one") return "pick one";
  if (field.kind === "integer") return bounds;
  if (field.kind === "many") return `pick ${bounds}${field.ordered ? ", in order" : ""} · ${value.length} so far`;
  const price = field.costs ? ` · ${priceOf(field, value)} of ${field.budget} spent` : "";
  return `pick ${bounds} · ${totalOf(value)} so far${price}`;
}

function chips(choice, field, label) {
  const chip = (option) => {
    const picked = choice.count(field.name, option) > 0;
    const onclick = () => choice.toggle(field.name, option);
    const mark = field.ordered ? h("b", choice.value(field.name).indexOf(option) + 1) : icon("check");
    const props = { key: option, "data-option": option, "data-card": option, "aria-pressed": picked, onclick };
    return h("button.option", props, picked && mark, label(option));
  };
  return h("div.options", field.options.map(chip));
}

function stepper(name, shown, { canLower, canRaise, step }) {
  const button = (way, words, enabled, by) => {
    const props = {
      "data-step": by,
      "aria-label": words,
      "aria-disabled": !enabled,
      onclick: () => enabled && step(by),
    };
    return h("button.step", props, icon(way));
  };
  return h(
    "span.stepper",
    button("minus", `Fewer: ${name}`, canLower, -1),
    shown,
    button("plus", `More: ${name}`, canRaise, 1),
  );
}

function integer(choice, { name, min, max }) {
  const value = choice.value(name);
  const oninput = ({ target }) => choice.set(name, target.valueAsNumber);
  const step = (by) => choice.set(name, value + by);
  return h(
    "div.count-row",
    h("input", { type: "range", min, max, value, disabled: min === max, "aria-label": titled(name), oninput }),
    stepper(titled(name), h("output", value), { canLower: value > min, canRaise: value < max, step }),
  );
}

function counts(choice, field, label) {
  return optionsOf(field).map((option) => {
    const count = choice.count(field.name, option);
    const step = (by) => choice.add(field.name, option, by);
    const terms = `up to ${field.limits[option]}${field.costs ? `, at ${field.costs[option] ?? 0} each` : ""}`;
    return h(
      "div.count-row",
      { key: option, "data-option": option },
      h("span", { "data-card": option }, label(option), " ", h("span.hint", terms)),
      stepper(label(option), h("output", count), {
        canLower: count > 0,
        canRaise: choice.canAdd(field.name, option),
        step,
      }),
    );
  });
}

const CONTROLS = { one: chips, many: chips, integer, counts };
