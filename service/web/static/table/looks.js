// Tells whoever sees a match that an operator has looked at its secrets.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { plural } from "../kit/words.js";

export function looksChip({ looks }) {
  const title = "An operator looked at this match's secrets during play. One look covers up to ten minutes.";
  return looks > 0 && h("span.chip.looks", { title }, icon("eye"), `${plural(looks, "look")} by an operator`);
}
