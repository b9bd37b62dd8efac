// Where the provider sends a person back to.

import { h } from "../kit/dom.js";
import { Problem, request } from "../shell/api.js";
import { confirmed, deadEnd, setTitle } from "../shell/frame.js";
import { player, remember, suggestedName, withInvitation } from "../shell/identity.js";
import { returnFromProvider } from "../shell/provider.js";

export async function open() {
  setTitle("Signing in");
  try {
    const errand = await returnFromProvider();
    await (errand.link ? link(errand) : signIn(errand));
    location.replace(errand.from);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    deadEnd("That did not work", error.message, h("a.button.primary", { href: "/account" }, "Go to my account"));
  }
}

function link({ link: id, idToken }) {
  if (player()?.id !== id) throw new Problem(422, { detail: "This browser has changed its player meanwhile." });
  return request("POST", "/v1/me/identities", { body: { id_token: idToken } });
}

async function signIn({ name, idToken }) {
  const body = { id_token: idToken, name: name || suggestedName };
  const account = await withInvitation((invitation) =>
    request("POST", "/v1/sign-in", { body: { ...body, invitation }, token: null }),
  );
  const loss = `Without a copy of your key, you cannot get back to ${player()?.name}.`;
  if (!player() || player().id === account.id || (await confirmed("Change player?", loss, "Change player")))
    remember(account);
}
