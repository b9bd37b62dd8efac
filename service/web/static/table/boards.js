// Loads a game's board and what teaches the game when they are first needed.

import { everyItem, request } from "../shell/api.js";

let listing;
let games;

/** In this page's edition, so that the browser keeps it. */
const addressOf = (file) => new URL(`../${file}`, import.meta.url).pathname;
const addLink = (props) => document.head.append(Object.assign(document.createElement("link"), props));

async function filesOf(game) {
  listing ??= request("GET", addressOf("boards.json"), { token: null });
  const boards = await listing;
  return Object.hasOwn(boards, game) ? boards[game] : [];
}

function loadStyles(href) {
  return new Promise((done) => addLink({ rel: "stylesheet", href, onload: done, onerror: done }));
}

export async function loadBoard(game) {
  const files = await filesOf(game);
  if (!files.includes("board.js")) return import("./plain-board.js");
  const styled = files.includes("board.css") && loadStyles(addressOf(`boards/${game}/board.css`));
  // All at once, or the browser would find them one import after another.
  for (const file of files) if (file.endsWith(".js")) addLink({ rel: "modulepreload", href: addressOf(`boards/${game}/${file}`) });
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
  return { ...game, cover: addressOf(hasOwn ? `boards/${game.id}/cover.svg` : "cover.svg") };
}

/** The game, with the address of its picture as `cover`. */
export const loadGame = (id) => request("GET", `/v1/games/${id}`, { token: null }).then(withCover);

// A token also lists the private packs that its player may use. One that has stopped working must not hide the games.
const readGames = () => everyItem("/v1/games").catch(() => everyItem("/v1/games", { token: null }));

/** Read once for the whole page, since it is long. */
export function listGames() {
  games ??= readGames().catch((problem) => {
    games = null;
    throw problem;
  });
  return games;
}

export const loadGames = async () => Promise.all((await listGames()).map(withCover));
