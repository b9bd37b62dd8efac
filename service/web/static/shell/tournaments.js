// What the pages of tournaments share, and the dialog that sets one up.

import { randomText } from "../eonlog/bytes.js";
import { entering } from "../eonlog/strict.js";
import { h } from "../kit/dom.js";
import { nameOf, plural, range } from "../kit/words.js";
import { refuse, request } from "./api.js";
import { attempt, dialog } from "./frame.js";
import { ensurePlayer } from "./identity.js";
import { checkbox, clockFields, optionFields, select } from "./new-match.js";
import { sender } from "./signing.js";

const MOST_ROUNDS = 128;
const MOST_CHECK_IN_MINUTES = 14 * 24 * 60;

export const SYSTEMS = { swiss: "Swiss", round_robin: "Round robin" };

/** A title is erased with its author's account. */
export const titleOf = (tournament) => tournament.title ?? "A tournament";

export const labelOf = (person) => nameOf(person) ?? "Erased player";

export const formatOf = ({ system, table_size: size, entrants }) =>
  [SYSTEMS[system], size > 2 && `tables of ${size}`, plural(entrants, "player")].filter(Boolean).join(" · ");

export function stageChip({ status, cancelled, round, planned_rounds: rounds }) {
  if (status === "open") return h("span.chip.gold", "Open for entries");
  if (status === "finished") return h("span.chip", cancelled ? "Cancelled" : "Finished");
  return h("span.chip.good", round ? `Round ${round}${rounds ? ` of ${rounds}` : ""}` : "Starting");
}

export async function enter(tournament) {
  const body = await entering(await sender({}), tournament).catch(refuse);
  return request("POST", `/v1/tournaments/${tournament.id}/join`, { body });
}

async function create({ game, title, system, rounds, size, clock, pack, options, minutes, plays, strict }) {
  if (!(await ensurePlayer())) return;
  const terms = { system, rounds, table_size: size, clock, pack, options, check_in_seconds: minutes && 60 * minutes };
  const body = { title: title.trim(), game: game.id, strict, ...terms };
  const { id } = await request("POST", "/v1/tournaments", { body, once: randomText() });
  if (plays) await enter({ id, strict });
  location.assign(`/tournaments/${id}`);
}

export function newTournament(installed) {
  const games = installed.filter(({ seats }) => seats.max > 1);
  const fewest = (game) => Math.max(2, game.seats.min);
  const termsFor = (game) => ({
    game,
    size: fewest(game),
    pace: "usual",
    clock: game.clock,
    pack: "standard",
    options: {},
  });
  const form = { title: "", system: "swiss", rounds: null, minutes: null, plays: true, strict: false, ...termsFor(games[0]) };
  return dialog("A new tournament", ({ redraw }) => {
    const { game } = form;
    const set = (name) => (value) => Object.assign(form, { [name]: value });
    const change = (changes) => (value) => {
      Object.assign(form, changes(value));
      redraw();
    };
    const sizes = range(game.seats.max - fewest(game) + 1).map((more) => fewest(game) + more);
    const optional = (label, name, max, placeholder) => {
      const oninput = ({ target }) => set(name)(target.valueAsNumber || null);
      return h("label.labelled", label, h("input", { type: "number", min: 1, max, placeholder, oninput }));
    };
    const isPrivate = game.packs.find(({ name }) => name === form.pack)?.private;
    const title = h("input", { required: true, maxlength: 100, oninput: ({ target }) => set("title")(target.value) });
    return h(
      "form.stack",
      { onsubmit: attempt(() => create(form)) },
      h("label.labelled", "Title", title),
      h(
        "div.form-grid",
        select(
          "Game",
          games.map((each) => [each.id, each.title]),
          game.id,
          change((id) => termsFor(games.find((each) => each.id === id))),
        ),
        select(
          "System",
          Object.entries(SYSTEMS),
          form.system,
          change((system) => ({ system })),
        ),
        sizes.length > 1 &&
          select(
            "Players at a table",
            sizes.map((size) => [size, size]),
            form.size,
            change((size) => ({ size: Number(size) })),
          ),
      ),
      h(
        "p.hint",
        form.system === "swiss"
          ? "Each round pairs those with like scores. Nobody is knocked out."
          : "Everyone meets everyone.",
      ),
      h(
        "div.form-grid",
        optional("Rounds", "rounds", MOST_ROUNDS, "As many as it takes"),
        optional("Minutes to sit down", "minutes", MOST_CHECK_IN_MINUTES, "To suit the clock"),
      ),
      game.packs.length > 1 &&
        select(
          "Card pack",
          game.packs.map(({ name }) => [name, name]),
          form.pack,
          change((pack) => ({ pack })),
        ),
      isPrivate && h("p.hint", "This pack is private. Only players who may use it can enter, and the tables are private."),
      h("div.stack", { key: game.id }, clockFields(game, form, redraw, { needed: true }), optionFields(game, form)),
      checkbox(
        "Strict",
        "Every move is signed, and no player can pick a deal. Each must keep the key that they enter with.",
        form.strict,
        set("strict"),
      ),
      checkbox("I play too", "Or only organise it.", form.plays, set("plays")),
      h("button.button.primary", "Create the tournament"),
    );
  });
}
