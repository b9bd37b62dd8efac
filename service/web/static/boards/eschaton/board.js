import { h } from "../../kit/dom.js";
import { altar } from "./altar.js";
import { conclave } from "./conclave.js";
import { cults } from "./cults.js";
import { orders } from "./orders.js";
import { chronicle, portents } from "./portents.js";
import { legend, realm } from "./realm.js";

export { caution } from "./cautions.js";

export function draw(table) {
  return [
    portents(table),
    table.phase !== "armageddon" && [altar(table), orders(table)],
    h("div.world", h("div.atlas", realm(table), legend(table)), conclave(table)),
    cults(table),
    chronicle(table),
  ];
}
