// The account page's identities from elsewhere: signing in by one, and linking, confirming and unlinking them.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, zone } from "../kit/pieces.js";
import { moment } from "../kit/words.js";
import { request } from "../shell/api.js";
import { attempt, confirmed } from "../shell/frame.js";
import { player } from "../shell/identity.js";
import { signInButton, visitProvider, waysIn } from "../shell/provider.js";

const PATH = "/v1/me/identities";

/** Nothing if the server has no provider and the player no identity. */
export async function identities(redraw) {
  const [{ provider }, linked] = await Promise.all([waysIn(), player() && request("GET", PATH).catch(() => null)]);
  if (!linked) return provider && zone("I have an account elsewhere", { key: "identities" }, h("div.buttons", signInButton()));
  if (!provider && linked.items.length === 0) return null;
  const link = attempt(() => visitProvider({ link: player().id }));
  const row = ({ id, issuer, subject, linked_at: linkedAt, confirmed: works }) => {
    const isProviders = issuer === provider?.issuer;
    const where = isProviders ? provider.name : (issuer ?? "This community's bot or site");
    const unlink = attempt(async () => {
      const warning = "Signing in with it then makes a new player. Devices that are signed in stay so.";
      if (await confirmed(`Unlink ${where}?`, warning, "Unlink")) await request("DELETE", `${PATH}/${id}`).then(redraw);
    });
    return h(
      "li.line",
      { key: id },
      h(
        "div.own-words",
        h("b", where),
        h("p.hint", h("bdi", subject), ", linked ", moment(linkedAt)),
        !works && h("p.hint", "Your key was replaced, so this signs nobody in until you confirm it. Unlink it if it is not yours."),
      ),
      h(
        "span.buttons",
        !works && isProviders && h("button.button.small", { onclick: link }, "Confirm", spoken(subject)),
        h("button.button.small.quiet", { onclick: unlink }, "Unlink", spoken(subject)),
      ),
    );
  };
  return zone(
    "Ways to sign in",
    { key: "identities" },
    h("p.muted", "An account that you link signs you in as this player, on any device."),
    linked.items.length > 0 && h("ul", linked.items.map(row)),
    provider && h("div.buttons", h("button.button", { onclick: link }, icon("link"), `Link ${provider.name}`)),
  );
}
