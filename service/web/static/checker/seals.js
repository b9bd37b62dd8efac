// Hashes, signatures and commitments. Each check throws a `Fault`, as those of referee/verification/seals.py do.

import { fromHex, toHex, utf8 } from "../eonlog/bytes.js";
import { canonical, NotCanonical } from "../eonlog/canonical.js";
import { isSigned, sha256 } from "../eonlog/crypto.js";

const AT_ONCE = 256;

export class Fault extends Error {
  constructor(seq, detail) {
    super(detail);
    this.seq = seq;
  }
}

/** A value from a file, short enough for a sentence. */
export const quoted = (value) => String(JSON.stringify(value)).slice(0, 40);

/** Null for a value that the format does not allow. */
export async function digest(value) {
  try {
    return toHex(await sha256(utf8(canonical(value))));
  } catch (error) {
    if (error instanceof NotCanonical) return null;
    throw error;
  }
}

/** Throws the first cause that `against` gives. WebCrypto works on a batch side by side. */
async function checkEach(records, against) {
  for (let start = 0; start < records.length; start += AT_ONCE) {
    const batch = records.slice(start, start + AT_ONCE);
    const causes = await Promise.all(batch.map((record, index) => against(record, start + index + 1)));
    const first = causes.findIndex(Boolean);
    if (first >= 0) throw new Fault(start + first + 1, causes[first]);
  }
}

export function checkChain(match, records) {
  return checkEach(records, async ({ event, hash }, seq) => {
    const actual = await digest(event);
    if (!actual) return "The event holds something that the format does not allow, such as a fraction.";
    if (actual !== hash) return "The event does not have its recorded hash: one of the two has been changed.";
    if (event.match !== match) return `The event does not belong to the match ${match}.`;
    if (event.seq !== seq) return `Event ${quoted(event.seq)} stands here: one is missing, doubled or out of order.`;
    const before = seq > 1 ? records[seq - 2].hash : "0".repeat(64);
    return event.prev !== before && "The event's `prev` is not the hash of the event before.";
  });
}

async function againstSeal(match, seq, { hash, key, sig }, keys) {
  if (!keys.has(key)) return `names the key ${quoted(key)}, which is not among the trusted keys`;
  return !(await isSigned(keys.get(key), `eonlog/1\n${match}\n${seq}\n${hash}\n`, sig)) && "has a false signature";
}

export function checkSignatures(match, records, keys) {
  return checkEach(records, async (record, seq) => {
    const cause = await againstSeal(match, seq, record, keys);
    return cause && `The event ${cause}.`;
  });
}

export async function checkPack(created, pack) {
  const hash = await digest(pack);
  if (!hash || hash !== created.data?.pack_hash) {
    throw new Fault(1, "The pack is not the one whose hash the match recorded when it was created.");
  }
}

export function checkParent(created, parent) {
  if (!parent) throw new Fault(1, "The match is a fork, and the events of its parent are missing.");
  const end = { match: parent.match, seq: parent.records.length, hash: parent.records.at(-1).hash };
  const named = created.data?.parent ?? {};
  if (Object.keys({ ...named, ...end }).some((name) => named[name] !== end[name])) {
    throw new Fault(1, `The match was not forked from event ${end.seq} of ${end.match}, where its ancestors end.`);
  }
}

export const seedOf = (created) => created.effects?.[0]?.secret?.seed;

export async function checkSeed(records) {
  const [created, last] = [records[0].event, records.at(-1).event];
  const seed = seedOf(created);
  if (typeof seed !== "string" || !/^[0-9a-f]{64}$/.test(seed)) throw new Fault(1, "The first event holds no seed.");
  if (toHex(await sha256(fromHex(seed))) !== created.data?.commitment) {
    throw new Fault(1, "The seed is not the one that the server committed to.");
  }
  if (last.type === "match_ended" && last.data?.seed !== seed) {
    throw new Fault(records.length, "The seed shown at the end is not the one that was committed to.");
  }
}

export function checkEnding(records, allowUnfinished) {
  const end = records.findIndex(({ event }) => event.type === "match_ended") + 1;
  if (end && end < records.length) throw new Fault(end + 1, "The log goes on after `match_ended`.");
  if (!end && !allowUnfinished) {
    throw new Fault(records.length, "The log stops here without an end: it is unfinished, or its tail has been cut.");
  }
  return end > 0;
}

export async function checkReceipts({ match, records }, receipts, keys) {
  for (const receipt of [...receipts].sort((a, b) => a.seq - b.seq)) {
    const { seq, hash } = receipt;
    if (receipt.match !== match) throw new Fault(seq, `A receipt is for another match, ${quoted(receipt.match)}.`);
    const cause = await againstSeal(match, seq, receipt, keys);
    if (cause) throw new Fault(seq, `The receipt for this event ${cause}, so it proves nothing.`);
    if (seq > records.length) {
      throw new Fault(seq, `The service signed a receipt for this event, but the log stops at event ${records.length}.`);
    }
    if (records[seq - 1].hash !== hash) {
      throw new Fault(seq, "The service signed a receipt for a different event here: the history has been rewritten.");
    }
  }
}
