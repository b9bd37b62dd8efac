// Who signed what. It mirrors referee/verification/players.py and referee/signed_moves.py, for events of any shape.

import { GIVES_SEAT_TO_BOT, recordedMoveText, SIGNED_AS } from "../eonlog/moves.js";
import { isSigned } from "../eonlog/crypto.js";
import { isStrongKey, startsWithWeakPoint } from "./crypto.js";
import { isObject } from "./reading.js";
import { Fault, quoted } from "./seals.js";

const FIRST_SIGNING_REFEREE = 2;
const SERVICE_MAY = ["player_left", "player_resigned"];

class Flaw extends Error {}

const isKeyOf = (table, name) => typeof name === "string" && Object.hasOwn(table, name);

function isCommand({ type, seat, data }) {
  const isOfASeat = isKeyOf(SIGNED_AS, type) && Number.isInteger(seat) && isObject(data);
  return isOfASeat && !(type === "action_taken" && data.by === "bot");
}

/**
 * `expectedKeys` is a map of public keys by player. Gives each player's key, with counts of the commands that they
 * signed, of those that they did not, and of what was done in their seat without them.
 */
export async function checkPlayers(records, expectedKeys, whole, allowUnsigned = false) {
  const referee = records[0].event.data?.referee;
  const canSign = Number.isInteger(referee) && referee >= FIRST_SIGNING_REFEREE;
  const [holders, authors] = [new Map(), new Map()];
  for (const { event } of records) {
    try {
      if (event.type === "player_joined" && isCommand(event)) {
        const holder = { ...joiner(event, canSign, expectedKeys), allowUnsigned };
        const { player, publicKey } = holder;
        const author = authors.get(player) ?? { player, signed: 0, unsigned: 0, imposed: 0, signedAt: 0 };
        authors.set(player, Object.assign(author, { seat: event.seat, publicKey }));
        holders.set(event.seat, holder);
      }
      const holder = holders.get(event.seat);
      if (holder) count(event, authors.get(holder.player));
      if (holder && canSign) await checkEvent(event, holder, authors.get(holder.player), records);
    } catch (flaw) {
      throw flaw instanceof Flaw ? new Fault(event.seq, `Seat ${event.seat}: ${flaw.message}`) : flaw;
    }
  }
  const absent = [...expectedKeys.keys()].find((player) => !authors.has(player));
  if (whole && absent) throw new Fault(records.length, `The log has no join by ${quoted(absent)}, whose key was given.`);
  return [...authors.values()];
}

function count(event, author) {
  if (isCommand(event) && event.data.by !== "service") author["signed" in event.data ? "signed" : "unsigned"] += 1;
  else if (event.type === "timed_out" || isKeyOf(SIGNED_AS, event.type)) author.imposed += 1;
}

function joiner({ data }, canSign, expectedKeys) {
  const holder = { player: typeof data.player === "string" ? data.player : quoted(data.player), hasBot: false };
  if (canSign && ("public_key" in data || "signed_only" in data)) {
    const { public_key: publicKey, signed_only: signedOnly = false } = data;
    if (typeof publicKey !== "string" || typeof signedOnly !== "boolean") {
      throw new Flaw("`signed_only` needs a `public_key`.");
    }
    if (!isStrongKey(publicKey)) throw new Flaw("The public key is malformed, or a point of small order.");
    if (!("signed" in data)) throw new Flaw("A join with a public key must be signed.");
    Object.assign(holder, { publicKey, signedOnly });
  }
  holder.isNamed = expectedKeys.has(holder.player);
  if (holder.isNamed && holder.publicKey !== expectedKeys.get(holder.player)) {
    throw new Flaw(`${holder.player} joins with ${holder.publicKey ? "another" : "no"} key, not with their own.`);
  }
  return holder;
}

async function checkEvent(event, holder, author, records) {
  if (isCommand(event)) {
    await judge(event, holder, records, author.signedAt);
    if ("signed" in event.data) author.signedAt = event.seq;
    else if (holder.isNamed && (!holder.allowUnsigned || event.data.by === "service")) {
      const byService = event.data.by === "service" ? " It is in the service's name, as for an erased account." : "";
      throw new Flaw(`The command lacks the signature of ${holder.player}, whose key was given.${byService}`);
    }
  } else if (event.type === "action_taken" && (holder.signedOnly || holder.isNamed) && !holder.hasBot) {
    throw new Flaw("The seat's moves must be signed, and a bot acts in it although none stands in.");
  }
  // The referee's effects come first.
  for (const type of [0, 1].map((index) => event.effects?.[index]?.type)) {
    if (isKeyOf(GIVES_SEAT_TO_BOT, type)) holder.hasBot = GIVES_SEAT_TO_BOT[type];
  }
  // The seat is free, and may be filled with a bot.
  if (event.type === "player_left") holder.hasBot = true;
}

async function judge(event, { player, publicKey, signedOnly }, records, signedAt) {
  const { type, data } = event;
  if (data.by === "service") {
    if (SERVICE_MAY.includes(type) && !("signed" in data)) return;
    throw new Flaw("The service may only leave or resign for a player, and signs neither as the player.");
  }
  if (!("signed" in data)) {
    if (!signedOnly) return;
    throw new Flaw("The seat is `signed_only`, and the command has no signature.");
  }
  if (!publicKey) throw new Flaw("The command is signed, and the seat has no public key.");
  const { seq, hash, sig, ...rest } = data.signed ?? {};
  if (!Number.isInteger(seq) || typeof hash !== "string" || typeof sig !== "string" || Object.keys(rest).length) {
    throw new Flaw("`signed` must hold `seq`, `hash` and `sig`.");
  }
  if (!(await isSigned(publicKey, recordedMoveText(event.match, player, event), sig)) || startsWithWeakPoint(sig)) {
    throw new Flaw("The signature is not one that the seat's key gives this command.");
  }
  if (seq >= event.seq || records[seq - 1]?.hash !== hash) {
    throw new Flaw(`The player signed after an event ${seq} that is not in this log.`);
  }
  if (seq < signedAt) {
    throw new Flaw(`The signature names event ${seq}, which is before the player's last signed event, ${signedAt}.`);
  }
  const [, openedAt = 0] = (typeof data.prompt === "string" && /^(\d{1,15})(?:-|$)/.exec(data.prompt)) || [];
  if (type === "action_taken" && seq < Number(openedAt)) {
    throw new Flaw(`The signature names event ${seq}, which is before the one that opened the prompt.`);
  }
}
