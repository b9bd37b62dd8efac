// Runs the browser's checker under Node. Each line of input is a request, and gets one line of output.

import { createInterface } from "node:readline";

import { KNOWN } from "../../service/web/static/checker/check.js";
import { BadInput, checkDropped, readDropped, readTrusted } from "../../service/web/static/checker/dropped.js";
import { SIGNED_AS } from "../../clients/js/src/moves.js";

async function answer({ files, trusted, options }) {
  if (!files) return { known: KNOWN, signedAs: SIGNED_AS };
  const read = [];
  for (const file of files) read.push(await readDropped(new File([Buffer.from(file, "base64")], "file")));
  return checkDropped(read, { ...readTrusted(trusted), ...options });
}

for await (const line of createInterface({ input: process.stdin })) {
  const failed = (error) => (error instanceof BadInput ? { refused: error.message } : { crashed: error.stack });
  process.stdout.write(`${JSON.stringify(await answer(JSON.parse(line)).catch(failed))}\n`);
}
