// The outline of exports and receipts. Whether they are true is for the checks to say.

import { savedValues, Unreadable } from "./saved-json.js";

const FORMAT = "eonlog/1";

export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const textOf = (value) => (typeof value === "string" ? value : "");

export const readExport = (text) => exportOf(savedValues(text));

export function exportOf([header, ...lines]) {
  if (!textOf(header?.format).startsWith("eonlog/")) {
    throw new Unreadable(`is not an Eonlog export: it does not start with a header of "format": "${FORMAT}"`);
  }
  if (header.format !== FORMAT) {
    throw new Unreadable(`is in the format ${header.format.slice(0, 40)}, and this checker reads ${FORMAT}`);
  }
  const isUsable = {
    match: typeof header.match === "string" && /^[ -~]{0,64}$/.test(header.match),
    keys: isObject(header.keys) && Object.values(header.keys).every((key) => typeof key === "string"),
    pack: isObject(header.pack),
    parents: Array.isArray(header.parents ?? []),
  };
  const unusable = Object.keys(isUsable).find((name) => !isUsable[name]);
  if (unusable) throw new Unreadable(`has no usable \`${unusable}\` in its header`);
  if (!lines.length) throw new Unreadable("is cut short: it has a header and no events");
  const parents = [];
  for (const record of (header.parents ?? []).map(recordOf)) {
    const match = textOf(record.event.match);
    if (parents.at(-1)?.match !== match) parents.push({ match, records: [] });
    parents.at(-1).records.push(record);
  }
  const endorsements = (Array.isArray(header.endorsements) ? header.endorsements : [])
    .filter(isObject)
    .map((each) => ({ key: textOf(each.key), public_key: textOf(each.public_key), sig: textOf(each.sig) }));
  const { match, pack } = header;
  return { match, keys: Object.values(header.keys), endorsements, pack, parents, records: lines.map(recordOf) };
}

function recordOf(value) {
  if (isObject(value?.event)) {
    return { event: value.event, hash: textOf(value.hash), key: textOf(value.key), sig: textOf(value.sig) };
  }
  if (value?.format) throw new Unreadable("has a second header: give each match a file of its own");
  throw new Unreadable("has something other than a record after its header");
}

/** A reply of the API that carries a receipt stands for it. */
export function receiptsOf(values) {
  const receipts = values.map((value) => value?.receipt ?? value);
  const isReceipt = (each) =>
    Number.isSafeInteger(each?.seq) &&
    each.seq > 0 &&
    ["match", "hash", "key", "sig"].every((name) => typeof each[name] === "string");
  if (!receipts.length || !receipts.every(isReceipt)) throw new Unreadable("is no export, proof or list of receipts");
  return receipts;
}
