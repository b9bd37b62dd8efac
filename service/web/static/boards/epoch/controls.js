// Buttons that send an answer from beside the cards.

import { h } from "../../kit/dom.js";

/** Sends this action at once, unless it has a caution. It is for those with nothing to fill in. */
export function actNow(table, id, ...label) {
  const onclick = () => table.playNow(id);
  return table.choice.offered(id) && h("button.button.small", { key: id, "data-lit": true, "data-action": id, onclick }, label);
}

/** Sends what has been picked. */
export function sendButton(table, ready, ...label) {
  return h("button.button.small.primary", { "data-send": ready, disabled: !ready, onclick: () => table.send() }, label);
}

export function clearButton({ choice }) {
  return h("button.button.small.quiet", { onclick: () => choice.clear() }, "Start again");
}
