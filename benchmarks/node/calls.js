// Makes the JavaScript client's calls for the measure `doors`: one for each line that it reads, which names it.
import { createInterface } from "node:readline";
import { Client } from "../../clients/js/src/index.js";

const [url, club] = [process.argv[2], JSON.parse(process.argv[3])];
const client = new Client(url, { token: club.tokens[club.regular] });

async function take(items, most = Infinity) {
  const taken = [];
  for await (const item of items) if (taken.push(item) === most) break;
  return taken;
}

const calls = {
  "50 matches": () => take(client.matches(), 50),
  "a match": () => client.match(club.running_match),
  "a position": () => client.match(club.long_match, { at: 77 }),
  "the whole agenda": () => client.agenda(),
  "the whole tournament": () => client.tournament(club.tournament),
  "the whole talk": () => take(client.messages(club.running_match)),
  "the whole list of events": () => take(client.events(club.long_match)),
  "the whole log": () => client.export(club.long_match),
  "the whole account": () => client.exportMe(),
};

for await (const name of createInterface({ input: process.stdin })) {
  await calls[name]();
  console.log("done");
}
