// For operators and auditors: the service's health, a search of all matches, the ledger and the operators' log.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { plural } from "../kit/words.js";
import { send } from "../shell/api.js";
import { attempt, download, page, setTitle } from "../shell/frame.js";
import { staff } from "../shell/identity.js";
import { asked } from "../shell/lookup.js";
import { outdated, Poll } from "../shell/poll.js";
import { callAsStaff, drawDoor, facts, staffHead } from "../shell/staff.js";
import { loadGames } from "../table/boards.js";
import { backup, gauges, lanes, troubles } from "./operations-health.js";
import { OperatorsLog } from "./operations-log.js";
import { rehearsals } from "./operations-rehearsals.js";
import { MatchSearch } from "./operations-search.js";
import { judge, verdictBanner } from "./operations-verdict.js";

const status = new Poll(() => callAsStaff("GET", "/v1/status"), draw);
const checkpoint = new Poll(async () => (await send("GET", "/v1/ledger/checkpoint", { token: null })).text(), draw);
const log = new OperatorsLog(draw);
const search = new MatchSearch(draw);
const lookAgain = () => Promise.all([status, log.check, log.rows].map((poll) => poll.refresh()));
let isOpen = false;

export async function open() {
  if (!staff()) return drawDoor();
  await status.refresh();
  if (status.problem?.code === "unauthenticated") throw status.problem;
  search.games = await loadGames();
  const refresh = () => Promise.all([search.refresh(), log.rows.refresh()]);
  addEventListener("popstate", refresh);
  log.check.refresh();
  await Promise.all([refresh(), checkpoint.refresh()]);
  isOpen = true;
  draw();
  // The page is drawn too late for the browser to go back to where it was.
  const { text, q } = asked();
  return document.getElementById(q ? "matches" : text && "log")?.scrollIntoView();
}

function draw() {
  if (!isOpen) return;
  const verdict = judge(status, log.check);
  setTitle(verdict.faults.length > 0 && `● ${verdict.words}`, "Operations");
  render(
    page,
    h(
      "div.sheet.operations",
      staffHead(),
      verdictBanner(verdict, status),
      status.value && [gauges(status.value), troubles(status.value, lookAgain)],
      h("div.health", status.value && [lanes(status.value), backup(status.value.backup)], ledger()),
      status.value && rehearsals(status.value.rehearsals),
      search.draw(),
      log.draw(),
    ),
  );
}

function ledger() {
  const [origin, size, root] = checkpoint.value?.split("\n") ?? [];
  const save = async () => {
    await checkpoint.refresh();
    if (checkpoint.problem) throw checkpoint.problem;
    download("checkpoint.txt", new Blob([checkpoint.value], { type: "text/plain" }));
  };
  return zone(
    "The ledger's signed head",
    { key: "ledger", id: "ledger" },
    outdated(checkpoint),
    origin &&
      facts([
        ["Holds", plural(Number(size), "finished match", "finished matches")],
        ["Origin", h("code", origin)],
        ["Root", h("code", root)],
      ]),
    h("div.buttons", h("button.button.small", { onclick: attempt(save) }, icon("download"), "Save the checkpoint")),
  );
}
