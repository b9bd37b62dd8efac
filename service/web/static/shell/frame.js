// What every page shares: the masthead, notices, dialogs, copying and downloading.

import { h, render } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { Problem } from "./api.js";
import { hold } from "./click-guard.js";
import { kept, keptInTab } from "./storage.js";

const NOTICE_MILLISECONDS = 6000;
const LOGO = new URL("../logo.svg", import.meta.url).pathname;
let noticeTimer;
let inMasthead = null;
const title = { parts: [], lead: null };

export const page = document.getElementById("page");

export function setTitle(...parts) {
  title.parts = parts.filter(Boolean);
  const urgent = title.parts.filter((part) => part.startsWith("●"));
  document.title = [...new Set([...urgent, title.lead, ...title.parts, "Eonlog"])].filter(Boolean).join(" · ");
}

/** What waits for the player comes before the page's own title, but after any part of that with a "●". */
export function leadTitleWith(lead) {
  if (lead === title.lead) return;
  title.lead = lead;
  setTitle(...title.parts);
}

export function drawMasthead() {
  const held = kept.get("player");
  const me = held?.token === keptInTab.get("refused") ? null : held;
  const link = (href, ...words) => h("a", { href, "aria-current": location.pathname === href ? "page" : null }, words);
  render(
    document.getElementById("masthead"),
    h("a.brand", { href: "/" }, h("img", { src: LOGO, alt: "", width: 30, height: 30 }), "Eonlog"),
    h(
      "nav",
      { "aria-label": "Site" },
      link("/", "Lobby"),
      link("/tournaments", "Tournaments"),
      keptInTab.get("staff") && link("/operations", "Operations"),
      inMasthead,
      link("/account", icon("person"), h("bdi", me?.name ?? "Sign in")),
    ),
  );
  render(document.getElementById("standing"), suspensionLine(me?.suspension));
}

function suspensionLine(suspension) {
  if (!suspension) return null;
  const why = suspension.reason && [" The reason given: ", h("bdi", suspension.reason)];
  const words = [h("b", "An operator has suspended your account."), " You can watch, leave and resign.", why];
  return h("p.suspension", icon("warning"), h("span.own-words", words));
}

export function showInMasthead(control) {
  inMasthead = control;
  drawMasthead();
}

export function notify(text, tone = "good") {
  const notices = document.getElementById("notices");
  render(notices, h("p.notice", { class: tone }, icon(tone === "good" ? "check" : "warning"), text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => render(notices), NOTICE_MILLISECONDS);
}

/** A handler that shows the server's refusal, and ignores clicks until its work is done. */
export function attempt(work) {
  return async (event) => {
    event?.preventDefault();
    const control = event?.currentTarget;
    if (control?.ariaBusy) return;
    control?.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const inDialog = control?.closest("dialog[open]")?.querySelector(".refusal");
      if (inDialog) inDialog.textContent = error.message;
      else notify(error.message, "bad");
    } finally {
      control?.removeAttribute("aria-busy");
    }
  };
}

/** Shows `draw({close, redraw})` in a modal dialog. Gives what it was closed with, or null. */
export function dialog(title, draw) {
  const element = document.createElement("dialog");
  element.setAttribute("aria-label", title);
  document.body.append(element);
  let result = null;
  const close = (value = null) => {
    result = value;
    element.close();
    hold();
  };
  const redraw = () => {
    const dismiss = h("button.step.dismiss", { "aria-label": "Close", onclick: () => close() }, icon("cross"));
    render(element, h("h2", title), draw({ close, redraw }), h("p.refusal", { role: "alert" }), dismiss);
  };
  redraw();
  element.showModal();
  return new Promise((done) => {
    element.onclose = () => {
      element.remove();
      done(result);
    };
  });
}

export function confirmed(title, warning, verb) {
  return dialog(title, ({ close }) => [
    h("p", warning),
    h(
      "div.buttons",
      h("button.button", { onclick: () => close() }, "Not now"),
      h("button.button.danger", { onclick: () => close(true) }, verb),
    ),
  ]);
}

/** Browsers keep the clipboard from pages on plain HTTP, so there the text is shown to be copied. */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    notify(`Copied: ${what.toLowerCase()}.`);
  } catch {
    await dialog(what, () =>
      h("input", { readonly: true, value: text, "aria-label": what, onfocus: ({ target }) => target.select() }),
    );
  }
}

/** For a secret that the server will not give again. */
export const showOnce = (title, about, secret) =>
  dialog(title, () => [
    h("p", about),
    h(
      "div.inline-form",
      h(
        "label.labelled",
        title,
        h("input", { readonly: true, value: secret, onfocus: ({ target }) => target.select() }),
      ),
      h("button.button", { onclick: attempt(() => copy(secret, title)) }, "Copy"),
    ),
  ]);

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function deadEnd(title, explanation, way = h("a.button.primary", { href: "/" }, "Go to the lobby")) {
  setTitle(title);
  render(
    page,
    h(
      "div.empty-page",
      h("img", { src: LOGO, alt: "", width: 72 }),
      h("h1", title),
      h("p", explanation),
      way,
    ),
  );
}

/** A copied key is a token, a dot and a signing key. `use` gets them apart, so that the second is never sent. */
export function tokenForm(label, verb, use) {
  const onsubmit = attempt(({ target }) => use(...target.elements.token.value.trim().split(".")));
  const input = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "\\s*[!-~]+\\s*",
  });
  return h("form.inline-form", { onsubmit }, h("label.labelled", label, input), h("button.button", verb));
}
