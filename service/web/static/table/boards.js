// Loads a game's board and its how-to-play when they are first needed.

import { request } from "../shell/api.js";

let listing;

async function filesOf(game) {
  listing ??= request("GET", "/static/boards.json", { token: null });
  const boards = await listing;
  return Object.hasOwn(boards, game) ? boards[game] : [];
}

function loadStyles(href) {
  return new Promise((done) => {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: done, onerror: done });
    document.head.append(link);
  });
}

export async function loadBoard(game) {
  const files = await filesOf(game);
  if (!files.includes("board.js")) return import("./plain-board.js");
  const styled = files.includes("board.css") && loadStyles(`/static/boards/${game}/board.css`);
  const [board] = await Promise.all([import(`../boards/${game}/board.js`), styled]);
  return board;
}

export async function loadGuide(game) {
  return (await filesOf(game)).includes("guide.js") ? (await import(`../boards/${game}/guide.js`)).guide : [];
}
