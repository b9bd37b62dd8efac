// Loads a game's board and what teaches the game when they are first needed.

import { everyItem, request } from "../shell/api.js";

let listing;

async function filesOf(game) {
  listing ??= request("GET", "/static/boards.json", { token: null });
  const boards = await listing;
  return Object.hasOwn(boards, game) ? boards[game] : [];
}

function loadStyles(href) {
  return new Promise((done) => {
    const link = Object.assign(document.createElement("link"), {
      rel: "stylesheet",
      href,
      onload: done,
      onerror: done,
    });
    document.head.append(link);
  });
}

export async function loadBoard(game) {
  const files = await filesOf(game);
  if (!files.includes("board.js")) return import("./plain-board.js");
  const styled = files.includes("board.css") && loadStyles(`/static/boards/${game}/board.css`);
  const own = import(`../boards/${game}/board.js`).catch((error) => {
    reportError(error);
    return import("./plain-board.js");
  });
  const [board] = await Promise.all([own, styled]);
  return board;
}

/** `guide`, `hints` or `keywords`: the list that the board's file of this name exports under this name. */
export async function loadTeaching(game, name) {
  return (await filesOf(game)).includes(`${name}.js`) ? (await import(`../boards/${game}/${name}.js`))[name] : [];
}

async function withCover(game) {
  const hasOwn = (await filesOf(game.id)).includes("cover.svg");
  return { ...game, cover: hasOwn ? `/static/boards/${game.id}/cover.svg` : "/static/cover.svg" };
}

/** The game, with the address of its picture as `cover`. */
export const loadGame = (id) => request("GET", `/v1/games/${id}`, { token: null }).then(withCover);

// A token also lists the private packs that its player may use. One that has stopped working must not hide the games.
const listGames = () => everyItem("/v1/games").catch(() => everyItem("/v1/games", { token: null }));

export const loadGames = async () => Promise.all((await listGames()).map(withCover));
