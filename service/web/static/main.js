import { h } from "./kit/dom.js";
import { followAgenda } from "./shell/agenda.js";
import { Problem } from "./shell/api.js";
import { guardClicks } from "./shell/click-guard.js";
import { deadEnd, drawMasthead } from "./shell/frame.js";
import { keepInvitation, remember, staff } from "./shell/identity.js";
import { followNotices } from "./shell/notices.js";
import { keptInTab } from "./shell/storage.js";

const PAGES = [
  [/^\/$/, "lobby"],
  [/^\/account$/, "account"],
  [/^\/sign-in$/, "sign-in"],
  [/^\/operations$/, "operations"],
  [/^\/players\/(\w+)$/, "player"],
  [/^\/moderation$/, "moderation"],
  [/^\/tournaments$/, "tournaments"],
  [/^\/tournaments\/(\w+)$/, "tournament"],
  [/^\/matches\/(\w+)$/, "match"],
  [/^\/matches\/(\w+)\/replay$/, "replay"],
  [/^\/matches\/(\w+)\/audit$/, "audit"],
];
const [pattern, name] = PAGES.find(([each]) => each.test(location.pathname)) ?? [];

function reloadAfter(words, work = () => {}) {
  const onclick = () => {
    work();
    location.reload();
  };
  return h("button.button.primary", { onclick }, words);
}

function explain(error) {
  if (error.closed) {
    deadEnd(`This ${name === "tournament" ? name : "match"} was closed`, h("bdi", error.message));
  } else if (error.code === "not_found") {
    deadEnd("There is no such match", "If it is private, you need its whole invitation link.");
  } else if (
    error.code === "unauthenticated" &&
    staff() &&
    ["operations", "moderation", "replay", "audit"].includes(name)
  ) {
    deadEnd(
      "Your token no longer works",
      "It was replaced or revoked.",
      reloadAfter("Forget it", () => keptInTab.set("staff", null)),
    );
  } else if (error.code === "unauthenticated" && error.message.startsWith("An operator has erased")) {
    document.getElementById("standing").hidden = true; // The browser may remember a suspension.
    deadEnd(
      "Your account is erased",
      error.message,
      reloadAfter("Start afresh", () => remember(null)),
    );
  } else if (error.code === "unauthenticated") {
    const explanation = [
      "It was signed out, replaced or erased, or belongs to another server. If you have another or a recovery code, ",
      h("a", { href: "/account" }, "use it"),
      ".",
    ];
    deadEnd(
      "This server does not know your key",
      explanation,
      reloadAfter("Start afresh", () => remember(null)),
    );
  } else {
    deadEnd("This page cannot be shown", error.message, reloadAfter("Try again"));
  }
  if (!(error instanceof Problem)) throw error;
}

guardClicks();
keepInvitation();
drawMasthead();
followNotices();
followAgenda();
// A page that the browser kept for its Back button would show an old position, with a dead stream.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// A link that differs only in its fragment loads nothing by itself.
addEventListener("hashchange", () => /^#invit(e|ation)=/.test(location.hash) && location.reload());
if (name) import(`./pages/${name}.js`).then(({ open }) => open(location.pathname.match(pattern)[1])).catch(explain);
else deadEnd("There is no such page", "The address may be mistyped.");
