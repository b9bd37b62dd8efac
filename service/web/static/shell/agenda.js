// Whatever waits for the player, on every page and in the tab's title, until it is answered here or elsewhere.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { clockTime, joined, nameOf, titled } from "../kit/words.js";
import { ring } from "./alerts.js";
import { Problem, request, serverNow } from "./api.js";
import { attempt, leadTitleWith } from "./frame.js";
import { player } from "./identity.js";
import { gameTitles, onNotices } from "./notices.js";
import { Poll } from "./poll.js";
import { joinAndGo } from "./seating.js";

const AGENDA = "/v1/me/agenda";
/** It is asked again and again, since a browser has too few connections for each tab to keep one waiting. */
const REFRESH_MILLISECONDS = 5000;
const PROPOSALS = { take_back: "a take-back", pause: "a pause", call_off: "to call the match off" };
const REFUSALS = { take_back: "your take-back", pause: "to pause", call_off: "to call the match off" };

/** For each type: its words, the verb that takes its seat, and whether its match's own page asks the same. */
const TYPES = {
  round: { words: ({ round, cup }) => `Round ${round} of ${cup}: your table waits`, sits: "Sit down" },
  paired: { words: ({ who, game }) => `You are paired with ${who} at ${game}`, sits: "Sit down", isOnItsPage: true },
  rematch: { words: ({ who, game }) => `${who} wants a rematch at ${game}`, sits: "Accept", isOnItsPage: true },
  challenge: { words: ({ who, game }) => `${who} challenges you to ${game}`, sits: "Accept", isOnItsPage: true },
  proposal: { words: ({ who, game, kind }) => `${who} proposes ${PROPOSALS[kind]} in ${game}`, isOnItsPage: true },
  turn: { words: ({ who, game }) => `Your move in ${game} against ${who || "bots"}`, isOnItsPage: true },
  refused: { words: ({ who, game, kind }) => `${who} refused ${REFUSALS[kind]} in ${game}`, isOnlyRead: true },
  message: { words: ({ who, game }) => `${who} wrote to you in ${game}`, isOnlyRead: true },
};

const strip = document.getElementById("agenda");
/** In a match it is one line, over the masthead, and takes no room from the board. */
const isSlim = /^\/matches\/\w+(\/replay)?$/.test(location.pathname);
const poll = new Poll(read, draw, REFRESH_MILLISECONDS, { evenHidden: true });
/** What this tab has marked as read, which a reply that was on its way may still hold. */
const dismissed = new Set();
let refusedToken = null;
let isUnfolded = false;

const isolated = (text) => `\u2068${text}\u2069`;
const pathOf = ({ match }) => `/matches/${match}`;
const isHere = (item) => pathOf(item) === location.pathname;
const timeLeft = ({ until }) => until && clockTime((Date.parse(until) - serverNow()) / 1000);

async function read() {
  const token = player()?.token;
  if (!token || token === refusedToken) return [];
  try {
    const { items } = await request("GET", AGENDA, { token });
    const titles = items.length > 0 && (await gameTitles());
    return items.filter(({ type }) => TYPES[type]).map((item) => ({ ...item, words: wordsOf(item, titles) }));
  } catch (problem) {
    if (!(problem instanceof Problem) || ![401, 403].includes(problem.status)) throw problem;
    refusedToken = token; // The page itself explains a key that is refused.
    return [];
  }
}

function wordsOf(item, titles) {
  const who = joined(item.players.map((each) => isolated(nameOf(each) ?? "a player who has gone")));
  const [game, cup] = [titles[item.game] ?? titled(item.game), isolated(item.title ?? "your tournament")];
  return TYPES[item.type].words({ ...item, who, game, cup });
}

async function dismiss({ id }) {
  dismissed.add(id);
  try {
    await request("DELETE", `${AGENDA}/${id}`);
  } catch (problem) {
    dismissed.delete(id);
    throw problem;
  }
}

/** On a phone the talk is far below the board, or behind the panel, so being on its page is not enough. */
function isTalkInSight() {
  const talk = document.querySelector(".talk");
  if (!talk || document.hidden) return false;
  const { left, top, width, height } = talk.getBoundingClientRect();
  return talk.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

function draw() {
  const all = player() ? (poll.value ?? []) : [];
  const talk = all.find((item) => item.type === "message" && isHere(item) && !dismissed.has(item.id));
  if (talk && isTalkInSight()) dismiss(talk).catch((problem) => problem instanceof Problem || reportError(problem));
  const waiting = all.filter(({ id }) => !dismissed.has(id));
  // A match's own page hears of a turn sooner, and knows whether it only follows the player's own move.
  for (const item of waiting) if (!(item.type === "turn" && isHere(item))) ring(item.id, item.words, pathOf(item));

  const named = waiting.filter((item) => !(isHere(item) && ["turn", "proposal"].includes(item.type)));
  const [first] = named;
  const more = named.length > 1 && `(+${named.length - 1})`;
  leadTitleWith(first && ["●", first.type === "round" && timeLeft(first), first.words, more].filter(Boolean).join(" "));

  const isAskedByPage = (item) =>
    (isHere(item) && TYPES[item.type].isOnItsPage) || location.pathname === `/tournaments/${item.tournament}`;
  drawStrip(waiting.filter((item) => !isAskedByPage(item)));
}

function drawStrip(items) {
  const room = isSlim ? 1 : 3;
  const toggle = () => {
    isUnfolded = !isUnfolded;
    draw();
  };
  const more = items.length - room;
  isUnfolded &&= more > 0;
  const unfold = { "aria-expanded": isUnfolded, "aria-label": `${more} more`, onclick: toggle };
  if (!items.length && !strip.firstChild) return;
  render(
    strip,
    items.length > 0 &&
      h(
        "div.agenda",
        { class: { slim: isSlim } },
        h("ul", items.slice(0, isUnfolded ? Infinity : room).map(line)),
        more > 0 && h("button.button.small", unfold, `+${more}`),
      ),
  );
}

function line(item) {
  const { sits, isOnlyRead } = TYPES[item.type];
  const about = { "aria-describedby": `waits-${item.id}` };
  const answering = (work) => attempt(() => work().finally(() => poll.refresh()));
  const cross = (verb, work) =>
    h("button.button.small.away", about, { onclick: answering(work) }, icon("cross"), h("span", verb));
  const decline = () => request("POST", `/v1${pathOf(item)}/decline`, { body: {} });
  const showHere = (event) => {
    event.preventDefault();
    if (item.type === "message") document.querySelector(".talk")?.scrollIntoView({ block: "center" });
  };
  const link = { id: `waits-${item.id}`, href: pathOf(item), onclick: isHere(item) && showHere };
  return h(
    "li",
    { key: item.id, "data-waits": item.type },
    h("a", link, h("span", item.words), !sits && !isOnlyRead && icon("forward")),
    (poll.problem || poll.staleSince) && h("span.hint", "May be out of date"),
    item.until && h("b.clock", { role: "timer", "aria-live": "off" }, timeLeft(item)),
    sits && h("button.button.small.primary", about, { onclick: answering(() => joinAndGo(item.match)) }, sits),
    sits === "Accept" && cross("Decline", decline),
    isOnlyRead && cross("Dismiss", () => dismiss(item)),
  );
}

export function followAgenda() {
  onNotices((_, { isBacklog }) => isBacklog || poll.refresh());
  setInterval(draw, 1000);
  poll.refresh();
}
