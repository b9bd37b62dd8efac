import { h } from "../../kit/dom.js";
import { plural, titled } from "../../kit/words.js";
import { altar } from "./altar.js";
import { cardsUsedBy, harmOf } from "./cautions.js";
import { conclave } from "./conclave.js";
import { cults } from "./cults.js";
import { VERBS, orders, verbInHand } from "./orders.js";
import { chronicle, portents } from "./portents.js";
import { legend, realm } from "./realm.js";

export { caution } from "./cautions.js";

/** The width up to which board.css puts the stage first. */
const NARROW_PIXELS = 600;

export const offers = () => Object.keys(VERBS);

export const reword = (table, id, label) => id === "pass" && label.replace("Finish with", "End");

function inWords({ name }, { id, label }, { count, cubes, to }) {
  const [verb, origin] = id.split(":");
  if (verb === "draw") return `Draw ${plural(count, "card")}`;
  if (verb === "divine") return `Look at ${plural(count, "Arcana card")}`;
  if (verb === "bolster") return `${label} with ${plural(cubes, "cube")}`;
  if (verb === "slaughter") return label.replace("Slaughter", `Slaughter ${cubes} of`);
  return to ? `${titled(verb)} ${plural(cubes, "cube")} from ${name(origin)} to ${name(to)}` : label;
}

export function describe(table, action, args) {
  if (action.id === "keep") return null;
  if (args.to === null) return `${action.label}: where to?`;
  const used = harmOf(table, action.id) ? [] : cardsUsedBy(table, action, args);
  const barred = used.length > 1 ? plural(used.length, "card") : used.map(table.name)[0];
  return inWords(table, action, args) + (barred ? `. Bars ${barred} from sacrifice` : "");
}

/** The part of the board that the move needs. When that changes on a phone, the page goes back up to it. */
function stageOf(table) {
  const stage = VERBS[verbInHand(table)]?.stage;
  const board = document.querySelector(".board")?.getBoundingClientRect();
  if (stage && stage !== table.local.stage && board?.width <= NARROW_PIXELS && board.top < 0) scrollBy(0, board.top);
  table.local.stage = stage;
  return stage;
}

export function draw(table) {
  return h(
    "div.tabletop",
    { "data-stage": stageOf(table) },
    portents(table),
    table.phase !== "armageddon" && [altar(table), orders(table)],
    h("div.world", h("div.atlas", realm(table), legend(table)), conclave(table)),
    cults(table),
    chronicle(table),
  );
}
