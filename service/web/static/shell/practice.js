// Whom the lobby's "Play a bot" seats, and whether the match is for practice. The browser remembers both.

import { h } from "../kit/dom.js";
import { titled } from "../kit/words.js";
import { checkbox } from "./new-match.js";
import { kept } from "./storage.js";

const LEVELS = { random: "Any legal move", standard: "A sound player", expert: "Hard to beat" };

const chosen = () => ({ level: "standard", isPractice: false, ...kept.get("bots") });

/** A plug-in need not have every level. */
export function botTerms({ bots }) {
  const { level, isPractice } = chosen();
  return { level: [level, "standard"].find((each) => bots.includes(each)) ?? bots.at(-1), rated: !isPractice };
}

export function botSettings(redraw) {
  const change = (part) => {
    kept.set("bots", { ...chosen(), ...part });
    redraw();
  };
  const radio = ([level, about]) =>
    h(
      "label.ticked",
      h("input", { type: "radio", name: "level", checked: level === chosen().level, onchange: () => change({ level }) }),
      h("span", titled(level), h("span.hint", about)),
    );
  return h(
    "fieldset.bot-settings",
    h("legend.zone-title", "When you play a bot"),
    Object.entries(LEVELS).map(radio),
    checkbox("Practice", "Unrated, with a hint button", chosen().isPractice, (isPractice) => change({ isPractice })),
  );
}
