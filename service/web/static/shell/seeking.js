// "Play now": waiting for opponents until all of them have sat down, with a bot on offer meanwhile.

import { h } from "../kit/dom.js";
import { joined, range } from "../kit/words.js";
import { alertSettings, ring } from "./alerts.js";
import { insist, Problem, request } from "./api.js";
import { attempt, dialog, notify } from "./frame.js";
import { player } from "./identity.js";
import { join } from "./seating.js";

const SEEK = "/v1/me/seek";
const WAIT_SECONDS = 15;
const SEARCHING = "You are put with players of about your strength. The search widens as you wait.";
const MISSED = "That match did not start, since not everyone came. The search goes on.";
const ENDED = "The search has ended. You began another match, gave up in another tab, or were away for a minute.";

const hasStarted = (match) => Boolean(match?.view);

/** For `catch`, where the match may have been cancelled or have started a moment before. */
function unlessTooLate(problem) {
  if (problem.code !== "match_not_running") throw problem;
}

/** The server would soon stop pairing a page that has gone. This makes it stop at once. */
function leave() {
  const headers = { Authorization: `Bearer ${player()?.token}` };
  fetch(SEEK, { method: "DELETE", headers, keepalive: true }).catch(() => {});
}

export async function playNow(game, playBot) {
  const counts = range(game.seats.max + 1).filter((count) => count >= Math.max(2, game.seats.min));
  /** `table` is the match that this player sits at, while it waits for the others. */
  let [seats, news, table] = [counts[0], SEARCHING, null];
  let shown;
  const stop = new AbortController();
  const { signal } = stop;
  const ask = () => request("PUT", SEEK, { body: { game: game.id, seats, live: true } });
  let seek = await ask();
  addEventListener("pagehide", leave, { signal });

  const refused = (problem) => {
    if (!(problem instanceof Problem)) throw problem;
    if (!signal.aborted) notify(problem.code === "not_found" ? ENDED : problem.message, "bad");
    shown.close();
  };
  const option = (count) => {
    const onclick = () => {
      seats = count;
      shown.redraw();
      ask().catch(refused);
    };
    return h("button.option", { "aria-pressed": count === seats, onclick }, count);
  };
  const moveOn = attempt(() => request("POST", `/v1/matches/${table.id}/decline`, { body: {} }).catch(unlessTooLate));
  const chosen = dialog(`Looking for opponents: ${game.title}`, (controls) => {
    const { close, redraw } = (shown = controls);
    const awaited = table?.seats.filter((seat) => !seat.player).map((seat) => `\u2068${seat.reserved_name}\u2069`);
    return [
      h("p.own-words", { role: "status" }, table ? `You are paired. Waiting for ${joined(awaited)} to sit down.` : news),
      table && h("div", h("button.button.small", { onclick: moveOn }, "Look for someone else")),
      !table &&
        counts.length > 1 &&
        h("div.row", { role: "group", "aria-label": "Players" }, "Players", counts.map(option)),
      alertSettings(redraw),
      h(
        "div.buttons",
        h("button.button", { onclick: () => close() }, "Give up"),
        h("button.button.primary", { onclick: () => close("bot") }, "Play a bot instead"),
      ),
    ];
  });

  /** Gives the match once it has started or been cancelled. */
  const sitAt = async (id) => {
    let match = await join(id).catch(unlessTooLate);
    while (match?.status === "open") {
      table = match;
      shown.redraw();
      await insist("GET", SEEK, { signal }); // Or it would lapse, and lose its place.
      match = await insist("GET", `/v1/matches/${id}`, { query: { after: match.seq, wait: WAIT_SECONDS }, signal });
    }
    return match;
  };
  const search = async () => {
    for (;;) {
      while (!seek.match) seek = await insist("GET", SEEK, { query: { wait: WAIT_SECONDS }, signal });
      if (hasStarted(await sitAt(seek.match)) || signal.aborted) return shown.close();
      [news, table] = [MISSED, null];
      shown.redraw();
      seek = await ask();
    }
  };
  const searching = search().catch(refused);
  const choice = await chosen;
  stop.abort();
  await searching; // So that no request of its own comes after the next.

  // This cancels a match that has not started. One that started at the last moment is to be played.
  const id = (await insist("DELETE", SEEK)).match ?? seek.match;
  if (id && hasStarted(await insist("GET", `/v1/matches/${id}`))) {
    ring(`paired:${id}`, `Your match of ${game.title} has started`, `/matches/${id}`);
    location.assign(`/matches/${id}`);
  } else if (choice === "bot") await playBot();
}
