// Plays matches on loopback. It prints "begin" when it starts to measure, and then a line of JSON.
// A latency runs from sending a move until the other player is told of it.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { eonlogTable } from "./eonlog-table.js";
import { peerTable } from "./peer-table.js";

const SET_UP_AT_ONCE = 8;
const text = { type: "string", default: "0" };
const { values } = parseArgs({
  options: {
    game: text, // Or "peer".
    port: text,
    matches: text,
    "warm-up": text,
    seconds: text,
    pace: text, // Seconds between a match's moves. Without it, they are played flat out.
    steps: text, // How many times to add as many matches again, and measure again.
    spectators: text, // Of each match.
    signed: { type: "boolean" },
    gzip: { type: "boolean" }, // For the players' streams. Without it nothing is compressed, whoever the server is.
    "set-up-only": { type: "boolean" },
  },
});
const number = (name) => Number(values[name]);
const fresh = () => ({ latencies: [], resolutions: [], started: 0 });
const tally = fresh();
const share = (times, part) => times.toSorted((a, b) => a - b)[Math.floor(times.length * part)] ?? null;

/** What a table's players await before each move. Tables are spread evenly over the interval. */
function pacer(onFirstMove) {
  const interval = number("pace") * 1000;
  let last;
  return () => {
    onFirstMove();
    last ??= performance.now() - Math.random() * interval;
    last = Math.max(last + interval, performance.now());
    return sleep(last - performance.now());
  };
}

function addTable(pace) {
  const { game, signed, gzip, "set-up-only": setUpOnly } = values;
  const terms = { port: number("port"), game, tally, signed, gzip, setUpOnly, spectators: number("spectators"), pace };
  (game === "peer" ? peerTable : eonlogTable)(terms).catch((error) => {
    console.error(error);
    process.exit(1);
  });
}

/** Paced tables are set up a few at a time, so that no queue of sign-ups and joins is left when the measuring starts. */
async function addTables() {
  let left = number("matches");
  const addInTurn = async () => {
    while (left-- > 0) {
      if (number("pace")) await new Promise((ready) => addTable(pacer(ready)));
      else addTable(null);
    }
  };
  await Promise.all(Array.from({ length: SET_UP_AT_ONCE }, addInTurn));
}

for (let step = 0; step <= number("steps"); step++) {
  await addTables();
  await sleep(number("warm-up") * 1000);
  Object.assign(tally, fresh());
  console.log("begin");
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  await sleep(number("seconds") * 1000);
  const cpu = process.cpuUsage(cpuBefore);
  const result = {
    actions: values["set-up-only"] ? tally.started : tally.latencies.length,
    seconds: (performance.now() - began) / 1000,
    p50: share(tally.latencies, 0.5),
    p99: share(tally.latencies, 0.99),
    resolution: share(tally.resolutions, 0.5),
    driver_cpu: (cpu.user + cpu.system) / 1e6,
  };
  console.log(JSON.stringify(result));
}
process.exit(0);
