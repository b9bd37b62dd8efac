// What a reload must not lose: the picks of this tab, and a confirmed move that the server has not yet answered.

import { player } from "../shell/identity.js";
import { kept, keptInTab } from "../shell/storage.js";

const nameFor = (kind, match) => `${kind}.${match}.${player()?.id}`;

export const picksIn = (match) => keptInTab.get(nameFor("picks", match));
export const keepPicks = (match, picks) => keptInTab.set(nameFor("picks", match), picks);

export const unansweredMoveIn = (match) => kept.get(nameFor("move", match));
export const keepUnansweredMove = (match, move) => kept.set(nameFor("move", match), move);
