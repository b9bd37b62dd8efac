// The simplest bot.

/** @import { Answer, Field, Prompt } from "./shapes.js" */

/** A legal answer to any prompt of any game. @param {Prompt} prompt @param {() => number} [random] @returns {Answer} */
export function randomAnswer(prompt, random = Math.random) {
  /** @type {(min: number, max: number) => number} */
  const between = (min, max) => min + Math.floor(random() * (max - min + 1));
  /** @type {<Item>(items: Item[]) => Item[]} */
  const shuffled = (items) => {
    const left = [...items];
    return items.map(() => left.splice(between(0, left.length - 1), 1)[0]);
  };

  /** @param {Field} field */
  function valueOf(field) {
    if (field.kind === "one") return shuffled(field.options)[0];
    const wanted = between(field.min, field.max);
    if (field.kind === "integer") return wanted;
    if (field.kind === "many") return shuffled(field.options).slice(0, wanted);
    const { limits, min, max, costs = {}, budget = 0 } = field;
    const cost = (/** @type {string} */ name) => costs[name] ?? 0;
    const units = shuffled(Object.entries(limits).flatMap(([name, limit]) => Array(Math.min(limit, max)).fill(name)));
    let picked = afford(units, wanted, cost, budget);
    if (picked.length < min)
      picked = afford(
        units.sort((a, b) => cost(a) - cost(b)),
        wanted,
        cost,
        budget,
      );
    return Object.fromEntries(picked.map((name) => [name, picked.filter((each) => each === name).length]));
  }

  const [action] = shuffled(prompt.actions);
  return { action: action.id, args: Object.fromEntries(action.fields.map((field) => [field.name, valueOf(field)])) };
}

/** @param {string[]} units @param {number} wanted @param {(name: string) => number} cost @param {number} budget */
function afford(units, wanted, cost, budget) {
  const picked = [];
  for (const name of units) {
    if (picked.length === wanted || cost(name) > budget) continue;
    picked.push(name);
    budget -= cost(name);
  }
  return picked;
}
