// The way to the server's OpenID Connect provider, and back, by code and PKCE.
// The server trades the code, so no page needs leave to call another site.

import { randomText } from "../eonlog/bytes.js";
import { h } from "../kit/dom.js";
import { Problem, request } from "./api.js";
import { attempt } from "./frame.js";
import { keptInTab } from "./storage.js";

let ways = null;

/** Who may sign up, and the provider, if there is one. */
export async function waysIn() {
  ways ??= await request("GET", "/v1/sign-in", { token: null }).catch(() => null);
  return ways ?? { sign_up: "open", provider: null };
}

const returnAddress = () => `${location.origin}/sign-in`;

async function challengeOf(verifier) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier)));
  return btoa(String.fromCharCode(...digest))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

/** `errand` is given back on return: the `name` for a new account, or the player to `link` to. */
export async function visitProvider(errand) {
  const [state, nonce, verifier] = [randomText(), randomText(), randomText()];
  if (!crypto.subtle) throw new Problem(422, { detail: "Signing in needs this site's https address." });
  if (!keptInTab.set("sign-in", { ...errand, state, nonce, verifier, from: location.href }))
    throw new Problem(422, { detail: "Signing in needs this browser to keep site data." });
  const url = new URL((await request("GET", "/v1/sign-in/authorization", { token: null })).authorization_endpoint);
  const query = {
    response_type: "code",
    scope: "openid",
    client_id: ways.provider.client_id,
    redirect_uri: returnAddress(),
    state,
    nonce,
    code_challenge: await challengeOf(verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  location.assign(url);
}

/** The errand, with its `idToken`. An answer that this tab did not ask for is refused. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  const errand = keptInTab.get("sign-in");
  keptInTab.set("sign-in", null);
  history.replaceState(null, "", location.pathname);
  if (!errand || answer.get("state") !== errand.state)
    throw new Problem(422, { detail: "This sign-in was not begun in this tab, or is over. Begin it again." });
  if (!answer.get("code")) {
    const detail = `The provider did not sign you in. It says: ${answer.get("error_description") ?? answer.get("error")}`;
    throw new Problem(422, { detail });
  }
  const { verifier, nonce } = errand;
  const body = { code: answer.get("code"), code_verifier: verifier, nonce, redirect_uri: returnAddress() };
  const { id_token: idToken } = await request("POST", "/v1/sign-in/code", { body, token: null });
  return { ...errand, idToken };
}

/** Nothing without a provider, or before `waysIn` has answered. A new account gets the name that has been typed. */
export function signInButton() {
  const onclick = attempt(({ target }) =>
    visitProvider({ name: target.closest("dialog, main").querySelector("input[name=name]")?.value.trim() }),
  );
  return (
    ways?.provider && h("button.button.sign-in", { type: "button", onclick }, `Sign in with ${ways.provider.name}`)
  );
}
