// What makes a match checkable, for a player who asks: the sealed deal, their signatures and their receipts.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { dialog } from "../shell/frame.js";
import { linkTo } from "../shell/identity.js";
import { downloadReceipts, receiptsOf } from "../shell/receipts.js";
import { ownKey } from "../shell/signing.js";

function signing(seat, key) {
  if (!key || seat.public_key !== key.publicKey)
    return [h("b", "Unsigned."), " Only the server's word shows that your moves in this match are yours."];
  const words = [" This browser signs your moves, with the key ", h("code", key.fingerprint), "."];
  return [h("b", seat.signed_only ? "Signed only." : "Signed."), words];
}

export async function showFairPlay(match) {
  const [seat, key] = [match.seats[match.you], await ownKey()];
  const hasReceipts = receiptsOf(match.id).length > 0;
  await dialog("Fair play", () => [
    h(
      "p",
      "The server sealed its shuffle before anyone joined, and each player's browser adds chance of its own. ",
      "So the server alone cannot choose the deal.",
    ),
    h("p.hint", "The seal: ", h("code", match.commitment)),
    seat && h("p.signing", signing(seat, key)),
    hasReceipts && h("p", "This browser keeps a receipt for each of your moves: the server's signed word that it has it."),
    h(
      "div.buttons",
      h("a.button", { href: linkTo(match, "/audit") }, icon("proof"), "Audit this match"),
      hasReceipts && h("button.button", { onclick: () => downloadReceipts(match.id) }, icon("download"), "Receipts"),
    ),
  ]);
}
