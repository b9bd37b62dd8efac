// The player's notices, live on every page: a list in the masthead, and a count and a line for those that
// only tell of something. Whatever wants an answer is shown by agenda.js.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken } from "../kit/pieces.js";
import { listGames } from "../table/boards.js";
import { alertSettings } from "./alerts.js";
import { insist, Problem } from "./api.js";
import { dialog, notify, showInMasthead } from "./frame.js";
import { player, refreshAccount } from "./identity.js";
import { kept } from "./storage.js";

const WAIT_SECONDS = 15;
const LISTED = 20;
const WORDS = {
  challenge: "A seat is kept for you",
  paired: "Opponents have been found",
  offer: "There is an offer for you",
  proposal: "A player has made a proposal",
  refused: "A player has refused your proposal",
  message: "A player has said something",
  match_ended: "Your match has ended",
  suspended: "An operator has suspended your account",
  round_started: "A round has started",
  ruling: "There is a ruling",
};

const listeners = [];
const inbox = { owner: null, cursor: "", items: [] };
let titles;

export const gameTitles = async () =>
  (titles ??= Object.fromEntries((await listGames()).map(({ id, title }) => [id, title])));

export const onNotices = (listener) => listeners.push(listener);

const pathOf = ({ match, tournament }) =>
  match ? `/matches/${match}` : tournament ? `/tournaments/${tournament}` : "/account";
const isElsewhere = (notice) => pathOf(notice) !== location.pathname;
const isOnAgenda = ({ type, match }) =>
  Boolean(match) && ["challenge", "paired", "proposal", "refused", "message", "round_started"].includes(type);
const readKey = () => `notices.${inbox.owner}`;
const link = (notice) =>
  h("a", { href: pathOf(notice) }, `${WORDS[notice.type] ?? "News"}: ${notice.reason ?? titles[notice.game] ?? notice.game}`);

/** The newest of each match or tournament, newest first. */
const newest = () =>
  inbox.items.toReversed().filter((each, at, all) => all.findIndex((other) => pathOf(other) === pathOf(each)) === at);

function drawCount() {
  const unread = newest().filter(
    (notice) =>
      !isOnAgenda(notice) &&
      notice.at > (kept.get(readKey()) ?? "") &&
      notice.at > (kept.get(`${readKey()}.visits`)?.[pathOf(notice)] ?? ""),
  );
  const count = unread.length > 0 && h("b.count", unread.length, spoken(" new"));
  const button = h("button.inbox", { onclick: showList }, icon("bell"), h("span", "Notices"), count);
  showInMasthead(button);
}

function showList() {
  kept.set(readKey(), inbox.items.at(-1)?.at ?? null);
  kept.set(`${readKey()}.visits`, null);
  drawCount();
  const line = (notice) => h("li.line", link(notice), h("span.hint", new Date(notice.at).toLocaleString()));
  return dialog("Notices", ({ redraw }) => [
    alertSettings(redraw),
    inbox.items.length ? h("ul", newest().slice(0, LISTED).map(line)) : h("p.empty", "There is no news yet."),
  ]);
}

function take({ items, cursor }, isBacklog) {
  Object.assign(inbox, { cursor, items: [...inbox.items, ...items].slice(-10 * LISTED) });
  const here = items.findLast((notice) => !isElsewhere(notice));
  const visits = `${readKey()}.visits`;
  if (here) kept.set(visits, { ...kept.get(visits), [location.pathname]: here.at });
  drawCount();
  const news = items.findLast((notice) => isElsewhere(notice) && !isOnAgenda(notice));
  if (news && !isBacklog && !document.querySelector("dialog[open]")) notify(link(news), news.type === "suspended" ? "bad" : "good");
  if (items.length) listeners.forEach((listener) => listener(items, { isBacklog }));
}

/** Only while the tab shows, since a browser gives all its tabs six connections to a server. */
export async function followNotices() {
  for (;;) {
    if (document.hidden || !player()) {
      if (!player()) showInMasthead(null);
      await new Promise((done) => setTimeout(done, 1000));
      continue;
    }
    if (inbox.owner !== player().id) {
      Object.assign(inbox, { owner: player().id, cursor: "", items: [] });
      drawCount();
    }
    const [{ owner, cursor }, { token }] = [inbox, player()];
    try {
      const page = await insist("GET", "/v1/me/notices", { token, query: { cursor, wait: cursor && WAIT_SECONDS } });
      if (page.items.length) await gameTitles();
      if (player()?.id !== owner) continue;
      take(page, !cursor);
      if (!cursor || !page.items.length || page.items.some(({ type }) => type === "suspended")) await refreshAccount();
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      if (!problem.passing && player()?.token === token) return; // The page itself explains a key that is refused.
    }
  }
}
