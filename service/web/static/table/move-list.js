// The full list: every action of a prompt, and the four kinds of field. It can play any game.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { titled } from "../kit/words.js";
import { isFilled, optionsOf, priceOf, totalOf } from "./fields.js";

const FOLD_FROM_ACTIONS = 9;
const FOLD_FROM_ALIKE = 3;

export const labelOf = (table, field, option) => field.labels?.[option] ?? table.name(option);

export function moveList(table) {
  const { action, actions } = table.choice;
  const others = actions.filter((each) => each !== action || !each.fields.length);
  return [
    fieldsOfChoice(table),
    action?.fields.length > 0 && others.length > 0 && h("p.panel-or", "Or instead"),
    h("div.actions", grouped(table.choice, harmfulLast(table.choice, others))),
  ];
}

export function fieldsOfChoice(table) {
  const { choice } = table;
  if (!choice.action) return [];
  const { id, fields } = choice.action;
  const usual = choice.prompt.default;
  const canSuggest = usual?.action === id && fields.some(({ kind }) => kind !== "integer");
  return [
    fields.map((field) => fieldset(table, field)),
    canSuggest && h("button.button.small.suggest", { onclick: () => choice.draft(id, usual.args) }, "Default"),
  ];
}

function onlyHarms(choice, action) {
  const least = Object.fromEntries(action.fields.map(({ name, min }) => [name, min]));
  return action.fields.every(({ kind }) => kind === "integer") && Boolean(choice.cautionFor(action, least)?.harms);
}

const harmfulLast = (choice, actions) =>
  actions.toSorted((one, other) => onlyHarms(choice, one) - onlyHarms(choice, other));

export function actionButton(choice, action) {
  const { id, label, fields } = action;
  const harms = onlyHarms(choice, action);
  const onclick = () => {
    choice.choose(id);
    if (fields.length) document.querySelector(".panel-body fieldset :is(button, input)")?.focus({ preventScroll: true });
  };
  const props = { key: id, "data-action": id, "aria-pressed": action === choice.action, onclick };
  const mark = harms ? icon("warning") : fields.length > 0 && icon("forward");
  return h("button.action", props, { class: { unsuited: harms || !choice.suits(id) } }, h("span", label), mark);
}

function grouped(choice, actions) {
  const button = (action) => actionButton(choice, action);
  if (actions.length < FOLD_FROM_ACTIONS) return actions.map(button);
  const verbOf = ({ id }) => id.split(":")[0];
  return [...new Set(actions.map(verbOf))].map((verb) => {
    const alike = actions.filter((each) => verbOf(each) === verb);
    if (alike.length < FOLD_FROM_ALIKE) return alike.map(button);
    const summary = h("summary", titled(verb), h("span.chip", alike.length));
    return h("details.action-group", { key: verb }, summary, h("div.actions", alike.map(button)));
  });
}

function fieldset(table, field) {
  const value = table.choice.args[field.name];
  const label = (option) => labelOf(table, field, option);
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
