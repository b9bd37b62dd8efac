// Works each recorded shuffle out again from the seed and the players' entropy, as docs/reference/proof.md sets out.

import { bigEndian, concat, fromHex, utf8 } from "../eonlog/bytes.js";
import { byCodePoint } from "../eonlog/moves.js";
import { keyedHash } from "./crypto.js";
import { Fault, seedOf } from "./seals.js";

/** For each game, the effects that record a whole shuffle, and the member of `secret` that holds it. */
const SHUFFLES = new Map(
  Object.entries({
    epoch: { deck_shuffled: "cards" },
    eons: { deck_shuffled: "cards" },
    "age-of-eon": { deck_shuffled: "cards" },
    eschaton: { arcana_shuffled: "order", discard_shuffled: "order", arcana_kept: "returned" },
  }).map(([game, effects]) => [game, new Map(Object.entries(effects))]),
);
/** For one event. Far more than any game draws, and few enough that no file can keep the browser busy for long. */
const MOST_DRAWS = 100;
const RANGE = 2 ** 32;

async function chanceOf(match, events) {
  const { seats } = events[0].data;
  const entropies = Array.isArray(seats) ? seats.map(() => "") : [];
  for (const { type, seat, data } of events) {
    if (["player_joined", "player_left"].includes(type) && Number.isInteger(seat) && seat in entropies) {
      entropies[seat] = typeof data?.entropy === "string" ? data.entropy : "";
    }
  }
  const parts = [match, ...entropies].map(utf8).flatMap((bytes) => [bigEndian(bytes.length, 4), bytes]);
  const underSeed = await keyedHash(fromHex(seedOf(events[0])));
  return keyedHash(await underSeed(concat(...parts)));
}

async function* wordsOf(chance, use) {
  for (let block = 0; ; block += 1) {
    const view = new DataView((await chance(concat(bigEndian(use, 8), bigEndian(block, 8)))).buffer);
    for (let offset = 0; offset < view.byteLength; offset += 4) yield view.getUint32(offset);
  }
}

/** A shuffle settles its cards from the bottom up, so a wrong use is known by its first. */
async function givesOrder(words, order) {
  const pile = [...order].sort(byCodePoint);
  for (let index = pile.length - 1; index > 0; index -= 1) {
    let word;
    do word = (await words.next()).value;
    while (word >= RANGE - (RANGE % (index + 1)));
    const other = word % (index + 1);
    [pile[index], pile[other]] = [pile[other], pile[index]];
    if (pile[index] !== order[index]) return false;
  }
  return true;
}

/** Each shuffle must be one of the uses of chance that its event counts, in order. Gives counts of both. */
export async function checkShuffles(match, records) {
  const events = records.map(({ event }) => event);
  const members = SHUFFLES.get(events[0].data.game);
  if (!members) return null;
  const chance = await chanceOf(match, events);
  let [uses, shuffles] = [0, 0];
  for (const { seq, effects, draws = 0 } of events) {
    if (!Number.isInteger(draws) || draws < 0 || draws > MOST_DRAWS) {
      throw new Fault(seq, "The event's count of draws is not one that the game can give.");
    }
    let use = uses;
    uses += draws;
    for (const { type, secret } of (Array.isArray(effects) ? effects : []).filter((each) => members.has(each?.type))) {
      const order = secret?.[members.get(type)];
      const isPile = Array.isArray(order) && order.every((card) => typeof card === "string");
      while (isPile && use < uses && !(await givesOrder(wordsOf(chance, use), order))) use += 1;
      if (!isPile || use === uses) throw new Fault(seq, "The shuffle is not the one that the seed and entropy give.");
      use += 1;
      shuffles += 1;
    }
  }
  return { shuffles, uses };
}
