import { h } from "../kit/dom.js";
import { loadGuide } from "../table/boards.js";
import { dialog } from "./frame.js";

export async function showGuide(game) {
  const steps = await loadGuide(game.id);
  await dialog(`How to play ${game.title}`, () => [
    h("p.muted", { tabindex: 0 }, game.summary),
    h(
      "ol.guide",
      steps.map(({ title, text }) => h("li", h("h3", title), h("p", text))),
    ),
    h(
      "p.aside",
      "Whatever has a gold edge can be clicked. Build your move on the board or in the panel, and then confirm it. ",
      ["By keyboard, ", h("kbd", "Tab"), " and ", h("kbd", "Enter"), " pick, "],
      [h("kbd", "Ctrl"), "+", h("kbd", "Enter"), " confirms, and ", h("kbd", "Esc"), " clears."],
    ),
  ]);
}
