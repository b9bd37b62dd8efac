// boardgame.io as a real server: node peer.js PORT [FOLDER]. With a folder it uses FlatFile, and otherwise memory.
import { createRequire } from "node:module";

const { Server, FlatFile } = createRequire(import.meta.url)("boardgame.io/server");

const MOVES = 100;
const SUITS = ["sun", "moon", "star", "comet"];

// Two hidden hands, a hidden deck and three rows: about 2.5 KB of state.
const duel = {
  name: "duel",
  minPlayers: 2,
  maxPlayers: 2,
  disableUndo: true,
  setup: ({ random }) => {
    const cards = Array.from({ length: 64 }, (_, id) => ({ id, suit: SUITS[id % 4], power: 1 + (id % 10) }));
    const deck = random.Shuffle(cards);
    return { hands: [deck.splice(0, 7), deck.splice(0, 7)], deck, rows: [[], [], []], scores: [0, 0], moves: 0 };
  },
  moves: {
    play: {
      client: false,
      move: ({ G, playerID }, index, row) => {
        const [card] = G.hands[playerID].splice(index, 1);
        G.rows[row].push(card);
        G.scores[playerID] += card.power;
        if (G.rows[row].length > 5) G.deck.push(G.rows[row].shift());
        G.hands[playerID].push(G.deck.shift());
        G.moves += 1;
      },
    },
  },
  turn: { minMoves: 1, maxMoves: 1 },
  endIf: ({ G }) => (G.moves >= MOVES ? { scores: G.scores } : undefined),
  playerView: ({ G, playerID }) => ({
    ...G,
    deck: G.deck.length,
    hands: G.hands.map((hand, seat) => (String(seat) === playerID ? hand : hand.length)),
  }),
};

const [port, dir] = process.argv.slice(2);
const server = Server({ games: [duel], origins: [], db: dir ? new FlatFile({ dir }) : undefined });
const listen = server.app.listen.bind(server.app);
server.app.listen = (number, done) => listen(number, "127.0.0.1", done); // It has no setting for the host.
await server.run(Number(port));
console.log("ready");
