// Who this browser is: a player, for good, and perhaps an operator or auditor, for as long as the tab lasts.

import { h } from "../kit/dom.js";
import { Problem, request } from "./api.js";
import { attempt, dialog, drawMasthead, tokenForm } from "./frame.js";
import { signInButton, waysIn } from "./provider.js";
import { kept, keptInTab } from "./storage.js";

const MANNERS = [
  "Amber",
  "Bold",
  "Copper",
  "Dusky",
  "Eager",
  "Gentle",
  "Keen",
  "Lucky",
  "Quiet",
  "Silver",
  "Swift",
  "Wily",
];
const CREATURES = [
  "Badger",
  "Comet",
  "Falcon",
  "Heron",
  "Ibex",
  "Lynx",
  "Moth",
  "Otter",
  "Raven",
  "Sphinx",
  "Stag",
  "Wren",
];
const anyOf = (words) => words[Math.floor(Math.random() * words.length)];

export const suggestedName = `${anyOf(MANNERS)} ${anyOf(CREATURES)}`;
export const player = () => kept.get("player");
export const staff = () => keptInTab.get("staff");

/** The names under which this browser has noted that it joined a match with a signing key. */
export const joinNotes = () => kept.namesBeginning("keyed.");

/** A player who only has a new name or token keeps their signing key. */
export function remember(account) {
  const { id, name, token } = account ?? {};
  const same = player()?.id === id ? player() : null;
  const signingKey = account?.signingKey ?? same?.signingKey;
  if (!same && player()) for (const name of joinNotes()) kept.set(name, null);
  kept.set("player", account && { ...same, id, name, token, signingKey });
  drawMasthead();
}

const renameListeners = [drawMasthead];
export const onRename = (listener) => renameListeners.push(listener);

/** The name may have been changed in another browser, and an operator may have renamed or suspended the player. */
export async function refreshAccount() {
  const before = player();
  const { name, suspension } = await request("GET", "/v1/me", { token: before.token });
  const now = player();
  if (now?.id !== before.id || now.name !== before.name) return;
  if (now.name === name && JSON.stringify(now.suspension ?? null) === JSON.stringify(suspension)) return;
  kept.set("player", { ...now, name, suspension });
  for (const listener of renameListeners) listener();
}

/** An invitation to a closed club comes in a link's fragment. It is kept until it has been used. */
export function keepInvitation() {
  const offered = new URLSearchParams(location.hash.slice(1)).get("invitation");
  if (!offered) return;
  kept.set("invitation", offered);
  history.replaceState(null, "", location.pathname + location.search);
}

export async function signUp(name) {
  if ((await waysIn()).sign_up === "oidc") {
    await askWhoTheyAre(name);
    throw new Problem(403, { detail: "Sign in first." });
  }
  const body = { name: name.trim() || suggestedName };
  const send = (invitation) => request("POST", "/v1/players", { body: { ...body, invitation }, token: null });
  remember(await withInvitation(send));
}

/** Gives the account that `send(invitation)` makes. If the club wants an invitation and none is kept, it asks for one. */
export async function withInvitation(send) {
  const askForInvitation = async (problem) => {
    if (!problem.errors?.invitation) throw problem;
    // An operator's page hands out the whole link, which the form has split at its dots.
    const codeIn = (parts) => parts.at(-1).split("#invitation=").at(-1);
    const account = await dialog("This club is by invitation", ({ close }) => [
      h("p", problem.message),
      tokenForm("Invitation link or code", "Sign up", (...parts) => send(codeIn(parts)).then(close)),
    ]);
    return account ?? Promise.reject(problem);
  };
  const account = await send(kept.get("invitation") ?? undefined).catch(askForInvitation);
  kept.set("invitation", null);
  return account;
}

export const nameInput = (props) =>
  h("input", { name: "name", maxlength: 64, autocomplete: "nickname", placeholder: suggestedName }, props);

/** Asks a stranger for a name. Says whether there is now a player. */
export async function ensurePlayer() {
  if (!player()) await askWhoTheyAre();
  return Boolean(player());
}

async function askWhoTheyAre(value) {
  const mustSignIn = (await waysIn()).sign_up === "oidc";
  const name = h("label.labelled", "Your name", nameInput({ value }));
  if (mustSignIn) return dialog("Sign in to play", () => h("div.stack", name, signInButton()));
  return dialog("Choose a name", ({ close }) => {
    const onsubmit = attempt(({ target }) => signUp(target.elements.name.value).then(close));
    return h("form.stack", { onsubmit }, name, h("button.button.primary", "Go on"), signInButton());
  });
}

/** An invitation comes in a link's fragment, which no server is sent. It is kept for the match's other pages. */
export function accessTo(match, { asStaff = false } = {}) {
  const offered = new URLSearchParams(location.hash.slice(1)).get("invite");
  if (/^\w+$/.test(offered ?? "")) kept.set(`invite.${match}`, offered);
  return { invite: kept.get(`invite.${match}`), token: asStaff ? staff()?.token : undefined };
}

export function linkTo(match, path = "") {
  const invite = match.invite ?? kept.get(`invite.${match.id}`);
  return `${location.origin}/matches/${match.id}${path}${invite ? `#invite=${invite}` : ""}`;
}
