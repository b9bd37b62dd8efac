// The loops that run a bot: over one match, or over all of a player's.

/** @import { Client } from "./client.js" */
/** @import { Bot, Match, MatchSummary } from "./shapes.js" */
import { sleep } from "./connection.js";
import { EonlogError, hasCode, ignoring } from "./errors.js";

const BREAK_SECONDS = 0.25;
const LULL_SECONDS = 0.25;
const LONGEST_LULL_SECONDS = 4;
const SURVEY_SECONDS = 30;

/** Whether a bot plays the viewer's seat because their time ran out too often. @param {Match | MatchSummary} match */
function hasStandIn({ you, status, seats }) {
  return you !== null && status !== "finished" && Boolean(seats[you].bot) && !seats[you].resigned;
}

/** Whether the match waits for the viewer's own answer. @param {Match} match */
function isAsked({ you, status, seats, prompt }) {
  return status === "running" && you !== null && Boolean(prompt) && !prompt?.optional && !seats[you].bot;
}

/** @param {Client} client @param {Match} match @param {Bot} bot */
async function move(client, match, bot) {
  return client.submit(match, await bot(match.view, /** @type {NonNullable<Match["prompt"]>} */ (match.prompt), match));
}

/**
 * @param {Client} client @param {Match} match @param {Bot} bot
 * @param {(before: Match) => Promise<Match>} lookAgain Throws if the history has been rewritten.
 * @param {AbortSignal} [signal]
 */
export async function playMatch(client, match, bot, lookAgain, signal) {
  const follow = () => client.stream(match, { after: match.seq, retryFor: 0, signal });
  let frames = follow();

  /** The match from this event on. @param {number} seq */
  async function reach(seq) {
    try {
      for (let next = await frames.next(); !next.done; next = await frames.next()) {
        if (next.value.match && next.value.match.seq >= seq) return next.value.match;
      }
    } catch (error) {
      if (!(error instanceof EonlogError && error.passing)) throw error;
      await sleep(error.retryAfter + BREAK_SECONDS * Math.random(), signal);
    }
    // A service that comes back may have been restored, and a stream from beyond its log's end would be silent.
    match = await lookAgain(match);
    frames = follow();
    return match;
  }

  try {
    while (match.status !== "finished") {
      signal?.throwIfAborted();
      try {
        if (hasStandIn(match)) match = await client.takeSeatBack(match);
        else match = await reach(isAsked(match) ? (await move(client, match, bot)).seq : match.seq + 1);
      } catch (error) {
        // Another seat, the clock or an operator was first.
        if (!hasCode(error, "stale_prompt", "match_not_running")) throw error;
        match = await client.match(match);
      }
    }
    return match;
  } finally {
    await frames.return();
  }
}

/**
 * The player's stream is read apart, so that a slow bot is always given the newest form of each prompt.
 * @param {Client} client @param {string} player @param {Bot} bot
 * @param {{untilDone?: boolean, signal?: AbortSignal}} options
 */
export async function runBot(client, player, bot, { untilDone = false, signal }) {
  /** @type {Map<string, Match>} */
  const waiting = new Map();
  const ended = new AbortController();
  let [lull, lullSeconds, surveyedAt] = [new AbortController(), LULL_SECONDS, -Infinity];
  const end = (/** @type {unknown} */ reason) => [ended, lull].forEach((each) => each.abort(reason));

  async function listen() {
    for await (const match of client.followPrompts({ retryFor: Infinity, signal: ended.signal })) {
      waiting.set(match.id, match);
      lull.abort();
    }
  }

  /** @param {Match} match */
  async function answer(match) {
    // Sent to the back first: a match that the service cannot play must not hold up the others.
    waiting.delete(match.id);
    waiting.set(match.id, match);
    const refused = ignoring("stale_prompt", "match_not_running", "forbidden");
    const reply = isAsked(match) ? await move(client, match, bot).catch(refused) : match;
    // The stream says nothing of a prompt that has changed and changed back, so look.
    const now = reply ? null : await client.match(match);
    const newest = waiting.get(match.id) ?? match;
    if (now && now.seq >= newest.seq && now.seq > match.seq) waiting.set(match.id, now);
    else if (newest === match || newest.seq < (reply?.receipt?.seq ?? 0)) waiting.delete(match.id);
  }

  signal?.addEventListener("abort", end);
  listen().catch(end);
  try {
    while (!signal?.aborted) {
      ended.signal.throwIfAborted();
      try {
        const [next] = waiting.values();
        lull = new AbortController();
        if (next) await answer(next);
        else await sleep(lullSeconds, lull.signal);
        // The stream does not say when a match ends, so a lull is the time to ask.
        const wasIdle = !next && !lull.signal.aborted;
        lullSeconds = wasIdle ? Math.min(2 * lullSeconds, LONGEST_LULL_SECONDS) : LULL_SECONDS;
        if ((untilDone && wasIdle) || performance.now() - surveyedAt >= 1000 * SURVEY_SECONDS) {
          if (!(await survey(client, player)) && untilDone) return;
          surveyedAt = performance.now();
        }
      } catch (error) {
        if (!(error instanceof EonlogError && error.passing)) throw error;
        await sleep(error.retryAfter || 1, ended.signal);
      }
    }
  } finally {
    signal?.removeEventListener("abort", end);
    ended.abort();
  }
}

/**
 * Takes seats back from stand-ins, and says whether the player is still in any match.
 * @param {Client} client @param {string} player
 */
async function survey(client, player) {
  /** @type {Map<string, MatchSummary>} */
  const playing = new Map();
  // Running comes twice, so that a match that is resumed between two requests is not missed.
  for (const status of /** @type {const} */ (["open", "running", "paused", "running"])) {
    for await (const match of client.matches({ player, status })) {
      if (match.you !== null && !match.seats[match.you].resigned) playing.set(match.id, match);
    }
  }
  for (const match of [...playing.values()].filter(hasStandIn)) {
    await client.takeSeatBack(match).catch(ignoring("match_not_running", "forbidden"));
  }
  return playing.size > 0;
}
