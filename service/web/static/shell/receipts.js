// The server's signed word that it stored each of this player's moves. `eonlog verify --receipt` reads the file.

import { Receipts } from "../eonlog/receipts.js";
import { everyItem } from "./api.js";
import { download, notify } from "./frame.js";
import { kept } from "./storage.js";

export const receiptsOf = (match) => kept.get(`receipts.${match}`) ?? [];
export const matchesWithReceipts = () => kept.get("receipted") ?? [];

function store(match, held) {
  if (held.length === 1) kept.set("receipted", [match, ...matchesWithReceipts()]);
  if (!kept.set(`receipts.${match}`, held)) {
    notify("This browser cannot store more receipts. Download them before you close this page.", "bad");
  }
}

const serverKeys = async () => (await everyItem("/v1/keys", { delayed() {} })).map((key) => key.public_key);
export const receipts = new Receipts(serverKeys, undefined, { get: receiptsOf, set: store });

export function downloadReceipts(match) {
  download(`${match}.receipts.jsonl`, new Blob([receipts.text(match)], { type: "application/x-ndjson" }));
}

export function forgetReceipts(match) {
  kept.set(`receipts.${match}`, null);
  kept.set(`keyed.${match}`, null);
  kept.set(
    "receipted",
    matchesWithReceipts().filter((each) => each !== match),
  );
}
