import { h } from "../kit/dom.js";
import { definitions } from "../kit/keywords.js";
import { loadTeaching } from "../table/boards.js";
import { dialog } from "./frame.js";

export async function showGuide(game) {
  const [steps, keywords] = await Promise.all(["guide", "keywords"].map((name) => loadTeaching(game.id, name)));
  const alphabetical = keywords.toSorted((one, other) => one.name.localeCompare(other.name));
  await dialog(`How to play ${game.title}`, () => [
    h("p.muted", { tabindex: 0 }, game.summary),
    h(
      "ol.guide",
      steps.map(({ title, text }) => h("li", h("h3", title), h("p", text))),
    ),
    keywords.length > 0 && h("details.glossary", h("summary", "Keywords"), definitions(alphabetical)),
    h(
      "p.aside",
      h("b", "Every move waits for Confirm. You may turn that off, but one that destroys or forfeits something always asks. "),
      "Whatever has a gold edge can be clicked. “All moves” lists every move, and “Confirm every move” is beside it, or in the menu on a phone. ",
      ["By keyboard, ", h("kbd", "Tab"), " and ", h("kbd", "Enter"), " pick, "],
      [h("kbd", "Ctrl"), "+", h("kbd", "Enter"), " confirms, and ", h("kbd", "Esc"), " clears."],
    ),
  ]);
}
