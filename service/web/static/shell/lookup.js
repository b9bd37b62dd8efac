// Searching by what a complaint holds, and keeping a search in the address, so that Back and a link bring it again.

import { h } from "../kit/dom.js";
import { callAsStaff } from "./staff.js";

const ID = /\b([mpt])_[0-9a-z]{12}\b/i;
const KINDS = { m: "match", p: "player", t: "tournament" };
const TAGGED = /^(.*\S)\s*#([0-9a-z]{6})$/;
export const MOST_ROWS = 1000;

/** Anyone can write an address, and an id in `q` becomes part of a request's path. */
export function asked() {
  const all = Object.fromEntries(new URLSearchParams(location.search));
  return { ...all, q: gistOf(all.q ?? "") };
}

/** A new search is a step for Back to undo. With `replace`, it only amends the present one. */
export function ask(changes, { replace = false } = {}) {
  const search = new URLSearchParams(Object.entries({ ...asked(), ...changes }).filter(([, value]) => value));
  const address = `${location.pathname}?${search}`.replace(/\?$/, "");
  history[replace || address === location.pathname + location.search ? "replaceState" : "pushState"](null, "", address);
}

/** One filter of a form. What the address asks for is always among the choices, so that it is never hidden. */
export function filterSelect(words, name, choices) {
  const value = asked()[name] ?? "";
  const options = new Map([["", "Any"], ...choices]);
  if (!options.has(value)) options.set(value, value);
  const option = ([each, label]) => h("option", { key: each, value: each }, label);
  return h("label.labelled", h("span", words), h("select", { name, value }, [...options].map(option)));
}

/** The first id in a text, or else the text. The rest of a link is dropped: it may hold an invitation. */
export const gistOf = (text) => ID.exec(text)?.[0].toLowerCase() ?? text.trim();

export const kindOf = (gist) => KINDS[ID.exec(gist)?.[1]] ?? "name";

/** By id, by part of a name, or by a name with its tag. Those with exactly that name come first. */
export async function findPlayers(gist, limit = MOST_ROWS) {
  const find = async (name) => (await callAsStaff("GET", "/v1/players", { query: { name, limit } })).items;
  const [, name, tag] = TAGGED.exec(gist) ?? [];
  const tagged = tag ? (await find(name)).filter(({ id }) => id.endsWith(tag)) : [];
  const isExact = (each) => each.name.toLowerCase() === gist.toLowerCase();
  return tagged.length ? tagged : (await find(gist)).sort((one, other) => isExact(other) - isExact(one));
}
