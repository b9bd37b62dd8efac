// Plays matches flat out on loopback: node driver.js peer|GAME PORT MATCHES WARM_UP_SECONDS SECONDS [signed].
// It prints "begin", and then a line of JSON. A latency runs from sending a move until the other player is told of it.
import { setTimeout as sleep } from "node:timers/promises";

import { eonlogTable } from "./eonlog-table.js";
import { peerTable } from "./peer-table.js";

const [game, ...numbers] = process.argv.slice(2);
const [port, matches, warmUp, seconds] = numbers.map(Number);
const signs = numbers[4] === "signed";
const tally = { latencies: [], resolutions: [] };

for (let table = 0; table < matches; table++) {
  (game === "peer" ? peerTable : eonlogTable)(port, game, tally, signs).catch((error) => {
    console.error(error);
    process.exit(1);
  });
}

await sleep(warmUp * 1000);
Object.assign(tally, { latencies: [], resolutions: [] });
console.log("begin");
const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
await sleep(seconds * 1000);
const cpu = process.cpuUsage(cpuBefore);
const share = (values, part) => values.toSorted((a, b) => a - b)[Math.floor(values.length * part)] ?? null;
const result = {
  actions: tally.latencies.length,
  seconds: (performance.now() - began) / 1000,
  p50: share(tally.latencies, 0.5),
  p99: share(tally.latencies, 0.99),
  resolution: share(tally.resolutions, 0.5),
  driver_cpu: (cpu.user + cpu.system) / 1e6,
};
console.log(JSON.stringify(result));
process.exit(0);
