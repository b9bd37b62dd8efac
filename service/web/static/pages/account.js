// A player's name, the key that carries it to another device, and their receipts.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { spoken, zone } from "../kit/pieces.js";
import { plural } from "../kit/words.js";
import { request } from "../shell/api.js";
import { LOSS, myDevices, takeKey } from "../shell/devices.js";
import { attempt, confirmed, copy, drawMasthead, notify, page, setTitle, tokenForm } from "../shell/frame.js";
import { nameInput, onRename, player, remember, signUp } from "../shell/identity.js";
import { Poll } from "../shell/poll.js";
import { downloadReceipts, forgetReceipts, matchesWithReceipts, receiptsOf } from "../shell/receipts.js";
import { ownKey, signingKey } from "../shell/signing.js";
import { keptInTab } from "../shell/storage.js";
import { deviceList, endToken, programs } from "./account-devices.js";
import { ownData } from "./account-export.js";
import { identities } from "./account-identities.js";
import { recovering, recoveryCode } from "./account-recovery.js";
import { signing } from "./account-signing.js";
import { beingTold, myWebhook } from "./account-webhook.js";

const ENDING =
  "This device is signed out and forgets your key. A key that you copied from it stops working. Your other devices stay signed in.";
const TOKEN_MILLISECONDS = 10_000;
const thenDraw = (work) => attempt((event) => work(event).then(draw));
/** If the token ends while the page is open, this loads the page again. */
const standing = new Poll(() => player() && request("GET", "/v1/me"), () => {}, TOKEN_MILLISECONDS);

export function open() {
  onRename(draw);
  return draw();
}

async function draw() {
  const key = await ownKey();
  await standing.refresh();
  const refusal = standing.problem?.code === "unauthenticated" && standing.problem;
  keptInTab.set("refused", refusal ? player().token : null);
  drawMasthead();
  const me = refusal ? null : player();
  const elsewhere = await identities(draw);
  const [webhook, devices] = me ? await Promise.all([myWebhook(), myDevices()]) : [];
  setTitle(me ? "My account" : "Sign in");
  const sections = me
    ? [
        naming(me),
        carrying(me),
        deviceList(devices, draw),
        elsewhere,
        recoveryCode(),
        beingTold(webhook, draw),
        arriving(),
        recovering(LOSS),
        ownData(),
        leaving(devices),
        advanced(signing(key, devices.length > 1, draw), programs(me, draw)),
      ]
    : [refusal ? signedOut(refusal) : naming(me), elsewhere, arriving(), recovering(LOSS), advanced()];
  const ownPage = me && h("a", { href: `/players/${me.id}` }, "My page, with my ratings and my challenge link");
  render(page, h("div.sheet.narrow", h("h1", me ? "My account" : "Sign in"), ownPage, sections));
}

/** What a player can do without. */
function advanced(...sections) {
  const forStaff = h("p", h("a", { href: "/operations" }, "Operations"), " is for those who run this server.");
  return h(
    "details.advanced",
    { key: "advanced", open: location.hash === "#advanced" },
    h("summary", "Advanced"),
    h("div.stack", { id: "advanced" }, sections, receipts(), forStaff),
  );
}

/** The player is not forgotten unasked, so that whoever comes back as them still has the signing key. */
function signedOut({ message }) {
  const forget = thenDraw(async () => {
    const warning = "This browser forgets the player, and the key that signs their moves.";
    if (await confirmed("Start afresh?", warning, "Forget them")) remember(null);
  });
  return zone(
    "You are signed out",
    { key: "signed-out" },
    h("p", "This browser's key for ", h("bdi", player().name), " no longer works. ", h("bdi", message)),
    h("p.muted", "If you come back as that player below, you keep the key that signs your moves."),
    h("div.buttons", h("button.button", { onclick: forget }, "Start afresh")),
  );
}

function naming(me) {
  const onsubmit = thenDraw(async ({ target }) => {
    const name = target.elements.name.value;
    if (me) remember({ ...me, ...(await request("PATCH", "/v1/me", { body: { name } })) });
    else await signUp(name);
    notify("Your name is saved.");
  });
  const input = nameInput({ value: me?.name, required: Boolean(me) });
  return zone(
    me ? "Name" : "New here",
    h("form.inline-form", { onsubmit }, h("label.labelled", "Your name", input), h("button.button.primary", "Save")),
  );
}

function carrying(me) {
  const whole = `${me.token}.${signingKey()}`;
  const replace = thenDraw(async () => {
    if (
      !(await confirmed(
        "Replace your key?",
        "Every other device and program is signed out, and your recovery code and your messages elsewhere end. Any account that you have linked must be confirmed again.",
        "Replace",
      ))
    )
      return;
    remember(await request("POST", "/v1/me/token", { body: {} }));
    await request("GET", "/v1/me"); // The old token works until the new one is first used.
    notify("You have a new key.");
  });
  return zone(
    "Take me to another device",
    { key: "carrying" },
    h(
      "p.muted",
      "Your key is your password here. Copy it, and paste it on this page on the other device. Whoever has it can play as you.",
    ),
    h(
      "div.buttons",
      h("button.button", { onclick: attempt(() => copy(whole, "Your key")) }, icon("lock"), "Copy my key"),
      h("button.button", { onclick: replace }, icon("again"), "Replace my key"),
    ),
  );
}

function arriving() {
  const signIn = async (...parts) => (await takeKey(...parts)) && location.assign("/");
  return zone("I have a key from another device", { key: "arriving" }, tokenForm("Key", "Use this key", signIn));
}

function receipts() {
  const row = (match) => {
    const forget = thenDraw(
      async () =>
        (await confirmed("Delete these receipts?", "The server cannot give them again.", "Delete")) &&
        forgetReceipts(match),
    );
    return h(
      "li.line",
      h(
        "span",
        h("a", { href: `/matches/${match}` }, match),
        " ",
        h("span.hint", plural(receiptsOf(match).length, "receipt")),
      ),
      h(
        "span.buttons",
        h("button.button.small", { onclick: () => downloadReceipts(match) }, "Download", spoken(match)),
        h("button.button.small.quiet", { onclick: forget }, "Delete", spoken(match)),
      ),
    );
  };
  const matches = matchesWithReceipts();
  const about = h(
    "p.muted",
    "A receipt is the server's signed word that it stored your move. ",
    h("code", "eonlog verify --receipt"),
    " holds a log to them.",
  );
  return matches.length > 0 && zone("Receipts in this browser", { key: "receipts" }, about, h("ul", matches.map(row)));
}

function leaving(devices) {
  // The last token is left working, since a saved copy of it may be the player's only way back.
  const own = devices.length > 1 && devices.find((each) => each.current);
  const signOut = thenDraw(async () => {
    if (!(await confirmed("Sign out?", own ? ENDING : LOSS, "Sign out"))) return;
    if (own) await endToken(own);
    remember(null);
  });
  const erase = thenDraw(async () => {
    if (
      !(await confirmed(
        "Erase your account?",
        "You resign your unfinished matches, and your name is removed from all. Talk of yours that has been reported stays with that report, for up to 180 days. This cannot be undone.",
        "Erase",
      ))
    )
      return;
    await request("DELETE", "/v1/me");
    remember(null);
  });
  const buttons = [
    h("button.button", { onclick: signOut }, "Sign out"),
    h("button.button.danger", { onclick: erase }, "Erase my account"),
  ];
  return zone("Leaving", { key: "leaving" }, h("div.buttons", buttons));
}
