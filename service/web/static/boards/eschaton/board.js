import { h } from "../../kit/dom.js";
import { plural } from "../../kit/words.js";
import { altar } from "./altar.js";
import { cardsUsedBy } from "./cautions.js";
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

export function describe(table, action, args) {
  const [verb, origin] = action.id.split(":");
  const cubes = plural(args.cubes, "cube");
  const moving = (words) => (args.to ? `${words} ${cubes} from ${table.name(origin)} to ${table.name(args.to)}` : `${action.label}: where to?`);
  if (verb === "keep") return null;
  const words = {
    draw: () => `Draw ${plural(args.count, "card")}`,
    divine: () => `Look at ${plural(args.count, "Arcana card")}`,
    bolster: () => `${action.label} with ${cubes}`,
    march: () => moving("March"),
    advance: () => moving("Advance"),
    slaughter: () => action.label.replace("Slaughter", `Slaughter ${args.cubes} of`),
  }[verb]?.() ?? action.label;
  const used = args.to === null ? [] : cardsUsedBy(table, action, args);
  return used.length ? `${words}. Bars ${used.length > 1 ? plural(used.length, "card") : table.name(used[0])} from sacrifice` : words;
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
