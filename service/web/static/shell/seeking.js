// "Play now": waiting for opponents, with a bot on offer meanwhile.

import { h } from "../kit/dom.js";
import { range } from "../kit/words.js";
import { insist, Problem, request } from "./api.js";
import { dialog, notify } from "./frame.js";
import { join } from "./seating.js";

const SEEK = "/v1/me/seek";
const WAIT_SECONDS = 15;

export async function playNow(game, playBot) {
  const counts = range(game.seats.max + 1).filter((count) => count >= Math.max(2, game.seats.min));
  let [seats, isOpen] = [counts[0], true];
  let closeDialog;
  const stop = new AbortController();
  const ask = () => request("PUT", SEEK, { body: { game: game.id, seats } });
  let seek = await ask();
  const refused = (problem) => {
    if (!(problem instanceof Problem)) throw problem;
    if (isOpen) notify(problem.message, "bad");
    closeDialog();
  };
  const chosen = dialog(`Looking for opponents: ${game.title}`, ({ close, redraw }) => {
    closeDialog = close;
    const choose = (count) => () => {
      seats = count;
      redraw();
      ask().catch(refused);
    };
    const option = (count) => h("button.option", { "aria-pressed": count === seats, onclick: choose(count) }, count);
    return [
      h("p", { role: "status" }, "You are put with players of about your strength. The search widens as you wait."),
      counts.length > 1 && h("div.row", { role: "group", "aria-label": "Players" }, "Players", counts.map(option)),
      h(
        "div.buttons",
        h("button.button", { onclick: () => close() }, "Give up"),
        h("button.button.primary", { onclick: () => close("bot") }, "Play a bot instead"),
      ),
    ];
  });
  const wait = async () => {
    while (isOpen && !seek.match)
      seek = await insist("GET", SEEK, { query: { wait: WAIT_SECONDS }, signal: stop.signal });
    closeDialog();
  };
  wait().catch(refused);
  const choice = await chosen;
  isOpen = false;
  stop.abort();
  // A pairing that came at the last moment is honoured, since the others are waiting at its table.
  const match = (await insist("DELETE", SEEK)).match ?? seek.match;
  if (match) {
    await join(match);
    location.assign(`/matches/${match}`);
  } else if (choice === "bot") await playBot();
}
