// Two players who answer at random, match after match. Each follows the match's stream.
import { generateKeyPairSync, sign } from "node:crypto";

import { asStored, moveText } from "../../clients/js/src/moves.js";
import { follow, poster, sharedPoster } from "./wire.js";

const MINIMAL = "Prefer: return=minimal\r\n";

/** A process may open only so many files. Players beyond these still have a stream each, but post as through a proxy. */
let ownConnectionsLeft = 5000;

const below = (limit) => Math.floor(Math.random() * limit);
const between = (low, high) => low + below(high - low + 1);
const shuffled = (items) => items.map((item) => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);

function valueOf(field) {
  if (field.kind === "one") return field.options[below(field.options.length)];
  if (field.kind === "many") return shuffled(field.options).slice(0, between(field.min, field.max));
  if (field.kind === "integer") return between(field.min, field.max);
  const cost = (name) => field.costs?.[name] ?? 0;
  const units = shuffled(Object.entries(field.limits).flatMap(([name, limit]) => Array(limit).fill(name)));
  const counts = {};
  let left = field.budget ?? 0;
  for (const name of units.sort((a, b) => cost(a) - cost(b)).slice(0, between(field.min, field.max))) {
    if ((left -= cost(name)) >= 0) counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

function answerTo(prompt) {
  const action = prompt.actions[below(prompt.actions.length)];
  const args = Object.fromEntries(action.fields.map((field) => [field.name, valueOf(field)]));
  return { prompt: prompt.id, action: action.id, args: asStored(action, args) };
}

/** Gives the body of a command: with no key, as it is. */
function signer(player, signs) {
  if (!signs) return (_match, _command, fields) => fields;
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const raw = Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url");
  const key = { public_key: raw.toString("base64"), signed_only: true };
  return ({ id, seq, hash }, command, given) => {
    const fields = command === "join" ? { ...given, ...key } : given;
    const sig = sign(null, moveText(id, player, { seq, hash }, command, fields), privateKey).toString("base64");
    return { ...fields, signed: { seq, hash, sig } };
  };
}

function expect(reply, status) {
  if (reply.status !== status) throw new Error(`${reply.status} ${reply.text}`);
  return reply.text;
}

/** Plays from its stream, and parses no reply, so it does the same work whether or not the server honours `Prefer`. */
function playSeat({ port, path, post, token, bodyOf, seat, sent, tally, pace, gzip }) {
  // A view before `neededSeq` may still show a prompt that was answered or refused.
  let [newest, neededSeq, busy, lastSentAt] = [null, 0, false, 0];
  async function see(match) {
    newest = match;
    while (!busy && newest.prompt && newest.seq >= neededSeq) {
      busy = true;
      if (pace) await pace();
      const seen = newest;
      neededSeq = Infinity; // Until the stream tells of this action.
      sent[seat].push(performance.now());
      const reply = await post(`${path}/actions`, bodyOf(seen, "act", answerTo(seen.prompt)), token, MINIMAL);
      busy = false;
      if (reply.status === 409) {
        sent[seat].pop();
        neededSeq = seen.seq + 1;
      } else expect(reply, 200);
    }
  }
  function hear({ event, match }) {
    if (event.type === "action_taken") {
      if (event.seat === seat) neededSeq = event.seq;
      lastSentAt = event.seat === seat ? 0 : sent[event.seat].shift();
      if (lastSentAt) tally.latencies.push(performance.now() - lastSentAt);
    } else if (event.type === "phase_resolved" && lastSentAt) {
      tally.resolutions.push(performance.now() - lastSentAt);
    }
    if (match) see(match);
  }
  return new Promise((resolve) => follow(port, `${path}/stream`, token, hear, resolve, gzip));
}

/** Spectators read what they are sent and parse nothing, as if they were on other machines. */
function watch(port, path, spectators) {
  return Promise.all(Array.from({ length: spectators }, () => new Promise((end) => follow(port, path, null, null, end))));
}

export async function eonlogTable({ port, game, tally, signed, gzip, setUpOnly, spectators, pace }) {
  const players = [];
  for (const name of ["Ada", "Bo"]) {
    const post = ownConnectionsLeft-- > 0 ? poster(port) : sharedPoster(port);
    const { id, token } = JSON.parse(expect(await post("/v1/players", { name }), 201));
    players.push({ post, token, bodyOf: signer(id, signed) });
  }
  for (;;) {
    const created = await players[0].post("/v1/matches", { game, seats: ["open", "open"] }, players[0].token);
    const match = JSON.parse(expect(created, 201));
    const path = `/v1/matches/${match.id}`;
    for (const { post, token, bodyOf } of players) {
      expect(await post(`${path}/join`, bodyOf(match, "join", { entropy: `${Math.random()}` }), token), 200);
    }
    tally.started += 1;
    if (setUpOnly) continue;
    const [sent, watching] = [[[], []], watch(port, `${path}/stream`, spectators)];
    await Promise.all(players.map((player, seat) => playSeat({ port, path, seat, sent, tally, pace, gzip, ...player })));
    await Promise.all([watching, ...players.map(({ post }) => post.idle())]);
  }
}
