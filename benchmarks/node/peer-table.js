// Two players of the peer's game, match after match. They speak its socket protocol, without its client's reducer.
import { io } from "socket.io-client";

import { poster } from "./wire.js";

function playSeat({ port, matchID, playerID, credentials, sent, tally, pace }) {
  const socket = io(`http://127.0.0.1:${port}/duel`, { transports: ["websocket"], forceNew: true });
  let answered = -1;
  return new Promise((resolve, reject) => {
    async function see(state) {
      if (state.ctx.gameover) {
        socket.close();
        resolve();
      } else if (state.ctx.currentPlayer === playerID && state._stateID > answered) {
        answered = state._stateID;
        if (pace) await pace();
        const args = [Math.floor(Math.random() * 7), Math.floor(Math.random() * 3)];
        sent.at = performance.now();
        const move = { type: "MAKE_MOVE", payload: { type: "play", args, playerID, credentials } };
        socket.emit("update", move, state._stateID, matchID, playerID);
      }
    }
    socket.on("connect_error", reject); // Or it would try for ever to reach a server that has crashed.
    socket.on("connect", () => socket.emit("sync", matchID, playerID, credentials, 2));
    socket.on("sync", (_, { state }) => {
      sent.synced.push(() => see(state));
      if (sent.synced.length === 2) sent.synced.forEach((begin) => begin());
    });
    socket.on("update", (_, state) => {
      if (state._stateID !== answered + 1 || answered < 0) tally.latencies.push(performance.now() - sent.at);
      see(state);
    });
  });
}

export async function peerTable({ port, tally, pace }) {
  for (;;) {
    const post = poster(port); // Its server closes a connection that has been idle for a few seconds.
    const { matchID } = JSON.parse((await post("/games/duel/create", { numPlayers: 2 })).text);
    const seats = [];
    for (const playerID of ["0", "1"]) {
      const joined = await post(`/games/duel/${matchID}/join`, { playerID, playerName: playerID });
      seats.push({ playerID, credentials: JSON.parse(joined.text).playerCredentials });
    }
    const sent = { synced: [] };
    await Promise.all(seats.map((seat) => playSeat({ port, matchID, sent, tally, pace, ...seat })));
  }
}
