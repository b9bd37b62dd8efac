// The server's signed word that it stored each of this player's moves. `eonlog verify --receipt` reads the file.

import { download, notify } from "./frame.js";
import { kept } from "./storage.js";

export const receiptsOf = (match) => kept.get(`receipts.${match}`) ?? [];
export const matchesWithReceipts = () => kept.get("receipted") ?? [];

export function keepReceipt({ receipt }) {
  const held = receipt ? receiptsOf(receipt.match) : [];
  if (!receipt || held.some(({ seq }) => seq === receipt.seq)) return;
  if (!held.length) kept.set("receipted", [receipt.match, ...matchesWithReceipts()]);
  if (!kept.set(`receipts.${receipt.match}`, [...held, receipt])) {
    notify("This browser cannot store more receipts. Download them before you close this page.", "bad");
  }
}

export function downloadReceipts(match) {
  const lines = receiptsOf(match).map((receipt) => `${JSON.stringify(receipt)}\n`);
  download(`${match}.receipts.jsonl`, new Blob(lines, { type: "application/x-ndjson" }));
}

export function forgetReceipts(match) {
  kept.set(`receipts.${match}`, null);
  kept.set(`keyed.${match}`, null);
  kept.set(
    "receipted",
    matchesWithReceipts().filter((each) => each !== match),
  );
}
