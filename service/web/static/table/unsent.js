// What a reload must not lose: this tab's picks and typing, and a move or talk that the server has not yet answered.

import { player } from "../shell/identity.js";
import { kept, keptInTab } from "../shell/storage.js";

const nameFor = (kind, match) => `${kind}.${match}.${player()?.id}`;

export const picksIn = (match) => keptInTab.get(nameFor("picks", match));
export const keepPicks = (match, picks) => keptInTab.set(nameFor("picks", match), picks);

export const unansweredMoveIn = (match) => kept.get(nameFor("move", match));
export const keepUnansweredMove = (match, move) => kept.set(nameFor("move", match), move);

export const typingIn = (match) => keptInTab.get(nameFor("typing", match)) ?? "";
export const keepTyping = (match, text) => keptInTab.set(nameFor("typing", match), text || null);

export const unansweredTalkIn = (match) => kept.get(nameFor("talk", match)) ?? [];
export const keepUnansweredTalk = (match, lines) => kept.set(nameFor("talk", match), lines.length ? lines : null);
