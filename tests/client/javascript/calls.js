// Makes the calls of one of tests/client/cases.py, and prints what they give.

import { Client, EonlogError } from "../../../clients/js/src/index.js";

const [url, signingKey, calls] = JSON.parse(process.argv[2]);
const client = new Client(url, { token: "token", signingKey });
const give = (value) => console.log(JSON.stringify(value));
try {
  for (const [name, ...args] of calls) {
    if (name === "stream") for await (const { event } of client.stream(...args)) give(event.seq);
    else if (name === "play") give((await client.play(...args, () => null)).seq);
    else if (name === "join_tournament") give((await client.joinTournament(...args)).seq);
    else give((await client[name](...args)).seq);
  }
} catch (error) {
  if (!(error instanceof EonlogError)) throw error;
  give(error.code);
}
