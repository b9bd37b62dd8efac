// Plays matches on loopback. It prints "begin" when it starts to measure, and then a line of JSON.
// A latency runs from sending a move until the other player is told of it.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { eonlogTable } from "./eonlog-table.js";
import { peerTable } from "./peer-table.js";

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
    "set-up-only": { type: "boolean" },
  },
});
const number = (name) => Number(values[name]);
const fresh = () => ({ latencies: [], resolutions: [], started: 0 });
const tally = fresh();
const share = (times, part) => times.toSorted((a, b) => a - b)[Math.floor(times.length * part)] ?? null;

/** What a table's players await before each move. Tables are spread evenly over the interval. */
function pacer() {
  const interval = number("pace") * 1000;
  let last = performance.now() - Math.random() * interval;
  const pace = () => {
    last = Math.max(last + interval, performance.now());
    return sleep(last - performance.now());
  };
  return interval ? pace : null;
}

async function addTables() {
  const { game, signed, "set-up-only": setUpOnly } = values;
  for (let table = 0; table < number("matches"); table++) {
    const terms = { port: number("port"), game, tally, signed, setUpOnly, spectators: number("spectators") };
    (game === "peer" ? peerTable : eonlogTable)({ ...terms, pace: pacer() }).catch((error) => {
      console.error(error);
      process.exit(1);
    });
    if (number("pace")) await sleep((number("warm-up") * 1000) / number("matches"));
  }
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
