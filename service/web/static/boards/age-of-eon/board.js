// Age of EON, seen from one side of the table: the rival above, the Lands between, and this seat below.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { noted } from "../../kit/keywords.js";
import { meter, seatTag } from "../../kit/pieces.js";
import { plural, range } from "../../kit/words.js";
import { emblem, portrait, sign, tinted } from "./art.js";
import { endedLands, lastBattle, verdict } from "./battles.js";
import { attackCard } from "./cards.js";
import { isAiming, lands, PLAYS } from "./lands.js";
import { empires, ordering, stoneContest } from "./opening.js";

export { summary } from "./battles.js";
export { caution } from "./cautions.js";
export { describe } from "./lands.js";

const FORCE_WORDS = { gathering: "Force", ready: "Force ready", used: "Force used", barred: "Too late for a Force" };

export const offers = () => ["empire", "order", "go", ...PLAYS, "flip", "force", "discard"];

export function draw(table) {
  const { view } = table;
  const near = table.you ?? 0;
  const far = 1 - near;
  if (view.seats.some((seat) => !seat.empire)) return empires(table);
  const ended = endedLands(table);
  return h(
    "div.duel",
    ordering(table),
    stoneContest(table),
    view.battle > 0 && progress(table, [near, far]),
    hand(table, far),
    champion(table, far),
    lands(table, [far, near], ended),
    ended && verdict(table),
    hand(table, near),
    champion(table, near),
  );
}

function progress(table, seats) {
  const { battle, last_turn: lastTurn, ties } = table.view;
  return h(
    "div.progress",
    h("h2", noted("battle"), `Battle ${battle}`),
    lastTurn && table.phase === "battle" && h("span.chip.gold", "Last turn"),
    ties > 0 && h("span.chip.bad", "Another tie defeats both"),
    lastBattle(table, seats),
  );
}

function hand(table, seat) {
  const { choice } = table;
  const cards = table.view.seats[seat].hand;
  if (!cards?.length) return null;
  const props = (id) => {
    if (!choice.prompt || seat !== table.you) return null;
    return choice.offered("discard") ? choice.optionProps("cards", id) : choice.optionProps("card", id, PLAYS);
  };
  const label = { key: seat, role: "group", "aria-label": `${table.seats[seat].name}'s hand` };
  return h(
    "div.hand",
    label,
    { class: { own: seat === table.you } },
    cards.map((id) => attackCard(table, id, props(id))),
  );
}

function champion(table, number) {
  const seat = table.view.seats[number];
  const empire = table.card(seat.empire);
  const character = table.card(seat.character);
  const unnamed =
    seat.defeated.length === empire.characters.length ? "Defeated" : seat.has_ordered ? "Ready" : "Choosing";
  return h(
    "section.champion",
    { key: number, "aria-label": table.seats[number].name, class: { active: table.seats[number].waiting, own: number === table.you } },
    tinted(empire),
    character ? portrait(empire, character.id) : h("span.portrait.unknown", emblem(empire)),
    h(
      "div.who",
      h("div.names", h("h2", character?.name ?? unnamed), seatTag(table.seats[number]), h("span.hint", empire.name)),
      character && h("p.does", table.explain(character.text)),
    ),
    character && force(table, number),
    h("div.holdings", demigods(table, seat, empire), supplies(table, number)),
  );
}

function force(table, number) {
  const { choice, local } = table;
  const seat = table.view.seats[number];
  const forces = number === table.you ? choice.matching("force") : [];
  const gauge = [
    h(
      "span.force-words",
      h("span", forces.length ? "Use Force" : FORCE_WORDS[seat.force]),
      h("b", `${seat.face_up_power} / ${seat.threshold}`),
    ),
    meter("Face-up power", seat.face_up_power, seat.threshold),
  ];
  if (!forces.length) return h("div.force", { class: seat.force }, noted("force"), gauge);
  const aiming = isAiming(table);
  const aim = () => {
    local.aimingAt = choice.prompt.id;
    choice.clear();
    if (!aiming) choice.goOn(); // The move has begun, though it has no action yet.
  };
  return h(
    "div.force.ready",
    forces.length === 1 ? choice.actionProps(forces[0].id) : choice.props(true, aiming, aim),
    gauge,
  );
}

function demigods(table, seat, empire) {
  const token = (id, fate) =>
    h(
      "span.token",
      { role: "img", "aria-label": `${id ? table.name(id) : "A demigod"}, ${fate}`, "data-card": id, class: fate },
      id ? portrait(empire, id) : "?",
      fate === "defeated" && icon("cross"),
    );
  const waiting = seat.waiting ?? range(seat.waiting_count).map(() => null);
  return h(
    "div.tokens",
    seat.defeated.map((id) => token(id, "defeated")),
    seat.character && token(seat.character, "fighting"),
    waiting.map((id) => token(id, "waiting")),
  );
}

function supplies(table, number) {
  const seat = table.view.seats[number];
  const discards = seat.discards.map((id) => table.card(id).power).join(", ");
  return h(
    "div.supplies",
    h("span", icon("cards"), `${seat.hand_count} in hand`),
    h("span", noted("seal"), sign("seal"), plural(seat.seals_left, "Seal")),
    h("span", `${seat.deck_count} in deck`),
    discards && h("span", `Discarded ${discards}`),
    seat.face_down_power > 0 && h("span", sign("down"), `Face-down cards score ${seat.face_down_power}`),
    table.view.stone === number && h("span", noted("stone"), sign("stone"), "Stone"),
  );
}
