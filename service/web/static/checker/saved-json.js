// Text and JSON values from a file, however it was saved. events/exports/saved_json.py reads the same files.

const MOST_BYTES = 128 * 2 ** 20;
const MOST_DEPTH = 200;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|-?\d[\d.eE+-]*|[^\s,:]/g;
const COLON = /\s*:/y;

/** Its message completes a sentence whose subject is the file. */
export class Unreadable extends Error {}

export async function savedText(blob) {
  const limit = `the limit of ${MOST_BYTES / 2 ** 20} MiB`;
  if (blob.size > MOST_BYTES) throw new Unreadable(`is larger than ${limit}`);
  let bytes = new Uint8Array(await blob.arrayBuffer());
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) bytes = await unpacked(blob, limit);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = "\0";
  }
  if (text.slice(0, 4).includes("\0")) throw new Unreadable("is not text in UTF-8, or in UTF-16 with a byte order mark");
  if (!text.trim()) throw new Unreadable("is empty");
  return text;
}

async function unpacked(blob, limit) {
  const reader = blob.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const damaged = () => Promise.reject(new Unreadable("is a gzip file that is damaged or cut short"));
  const chunks = [];
  for (let size = 0; ; ) {
    const { value, done } = await reader.read().catch(damaged);
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    if ((size += value.length) > MOST_BYTES) {
      await reader.cancel();
      throw new Unreadable(`unpacks to more than ${limit}`);
    }
    chunks.push(value);
  }
}

/** One array stands for its items. `JSON.parse` reads each value; this finds where it ends, and what that would miss. */
export function savedValues(text) {
  const [values, open] = [[], []];
  const lineAt = (index) => text.slice(0, index).split("\n").length;
  let [source, from] = ["", 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if (token === "{" || token === "[") {
      if (!open.length) {
        if (text.slice(from, index).trim()) throw new Unreadable(`is not JSON at line ${lineAt(index)}`);
        [source, from] = ["", index];
      }
      if (open.push(new Set()) > MOST_DEPTH) throw new Unreadable("is nested too deeply");
    } else if (!open.length) throw new Unreadable(`is not JSON at line ${lineAt(index)}`);
    else if (token === "}" || token === "]") {
      open.pop();
      if (open.length) continue;
      values.push(parsed(source + text.slice(from, end), () => lineAt(index)));
      from = end;
    } else if (token[0] === '"') {
      COLON.lastIndex = end;
      if (COLON.test(text)) noteKey(open.at(-1), parsed(token, () => lineAt(index)));
    } else if (isRoundedToWhole(token)) {
      [source, from] = [`${source}${text.slice(from, index)}0.5`, end];
    }
  }
  if (open.length) throw new Unreadable(`is cut short: it stops in the middle of line ${lineAt(text.trimEnd().length)}`);
  if (!Array.isArray(values[0])) return values;
  if (values.length > 1) throw new Unreadable("goes on after its array has ended");
  return values[0];
}

function parsed(source, line) {
  try {
    return JSON.parse(source);
  } catch {
    throw new Unreadable(`is not JSON in the value that ends at line ${line()}`);
  }
}

/** Readers differ on which of two such members counts, so one file could tell two stories. */
function noteKey(seen, name) {
  if (seen.has(name)) throw new Unreadable(`has a duplicate key in one object: ${JSON.stringify(name.slice(0, 40))}`);
  seen.add(name);
}

/** 1.2e1 is 12, but 12.00000000000000000001 is a fraction, although it has no double of its own. */
function isRoundedToWhole(token) {
  const digits = (number) => number.replace(/e.*|[-.]/gi, "").replace(/^0+|0+$/g, "");
  return /\d[.e]/i.test(token) && Number.isSafeInteger(Number(token)) && digits(token) !== digits(`${Number(token)}`);
}
