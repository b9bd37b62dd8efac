// The operators' log, as the server has checked it: newest first, with filters that are kept in the address.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";
import { zone } from "../kit/pieces.js";
import { joined, moment, plural, titled } from "../kit/words.js";
import { attempt } from "../shell/frame.js";
import { ask, asked, filterSelect, gistOf } from "../shell/lookup.js";
import { outdated, Poll } from "../shell/poll.js";
import { auditLink, callAsStaff, grid } from "../shell/staff.js";
import { logLink } from "./operations-damage.js";

const ROWS = 25;
const CHECK_MILLISECONDS = 10_000;
const READS = { export: "exported the log", stored: "downloaded the stored log", stream: "followed the match" };

/** An entry that was tampered with may hold anything. */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const isId = (value) => /^[a-z]_\w+$/.test(asText(value));

export class OperatorsLog {
  #pages = 1;

  constructor(changed) {
    this.rows = new Poll(() => this.#read(), changed);
    this.check = new Poll(() => callAsStaff("GET", "/v1/operators-log/check"), changed, CHECK_MILLISECONDS);
  }

  async #read() {
    const { type, account, text } = asked();
    const found = { items: [], next: null };
    for (let page = 0; page < this.#pages && (page === 0 || found.next); page += 1) {
      const query = { type, account, text, limit: ROWS, cursor: found.next };
      const { items, next } = await callAsStaff("GET", "/v1/operators-log/rows", { query });
      Object.assign(found, { items: [...found.items, ...items], next });
    }
    if (this.check.value?.ok && found.items.some(({ fault }) => fault)) this.check.refresh();
    return found;
  }

  #show(pages) {
    this.#pages = pages;
    return this.rows.refresh();
  }

  draw() {
    const { items, next } = this.rows.value ?? {};
    const props = ({ seq, run, fault }) => ({ key: run?.from_seq ?? seq, class: { failed: fault } });
    const earlier = attempt(() => this.#show(this.#pages + 1));
    return zone(
      "The operators' log, newest first",
      { key: "log", id: "log" },
      outdated(this.check),
      findings(this.check.value),
      this.#filters(),
      outdated(this.rows),
      items?.length > 0 &&
        grid(["No.", "When", "Token", "What", "About", "Reason"], items.map(cells), items.map(props)),
      items?.length === 0 && h("p.empty", next ? "No entry fits so far." : "No entry fits."),
      next && h("button.button.quiet.small", { onclick: earlier }, "Earlier entries"),
      h(
        "p.aside",
        "The server makes this check. A log that was cut short or signed anew by someone who runs it is caught by ",
        h("code", "eonlog audit"),
        ", which remembers what it saw.",
      ),
    );
  }

  #filters() {
    const { types = [], accounts = {} } = this.check.value ?? {};
    const onsubmit = attempt(({ currentTarget }) => {
      const { text, ...chosen } = Object.fromEntries(new FormData(currentTarget));
      ask({ ...chosen, text: gistOf(text) });
      return this.#show(1);
    });
    const kinds = types.map((type) => [type, titled(type)]);
    const tokens = Object.entries(accounts).map(([id, name]) => [id, `${name ?? "Revoked"} (${id})`]);
    return h(
      "form.form-grid.search",
      { onsubmit },
      h("label.labelled", "An id, or words of a reason", h("input", { name: "text", value: asked().text ?? "" })),
      filterSelect("What", "type", kinds),
      filterSelect("Whose", "account", tokens),
      h("button.button", "Filter"),
    );
  }
}

function findings(check) {
  if (!check) return h("p.log-check.muted", "The whole log has not been checked yet.");
  const { ok, events, faults, faulty, closed } = check;
  if (ok) return h("p.log-check.good", icon("proof"), `Chained and signed: ${plural(events, "entry", "entries")}.`);
  return [
    h("p.log-check.failed", { role: "alert" }, icon("warning"), "This log is not as it was written."),
    closed && h("p.muted", "An operator has closed this damage, and there has been none since."),
    h(
      "ul.log-faults",
      faults.map(({ seq, detail }) => h("li", h("b", `Entry ${seq}. `), detail)),
      faulty > faults.length && h("li", `And ${faulty - faults.length} more.`),
    ),
  ];
}

function cells({ seq, at, type, data, hash, fault, names, run }) {
  const { account, reason, ...rest } = data;
  delete rest.fingerprint;
  const person = (id, gone) => [h("bdi", names[id] ?? gone), h("code.muted", id)];
  const about = ([name, value]) => {
    if (["match", "tournament"].includes(name) && (isId(value) || value === "operators")) return logLink(value);
    if (name === "player" && isId(value)) return h("a", { href: `/moderation?player=${value}` }, names[value] ?? value);
    return h("span.muted", `${name === "seq" ? "Event" : titled(name)}: ${asText(value)}`);
  };
  const isLook = type === "secrets_read" && !fault;
  return [
    h("span", { title: hash }, run ? `${run.from_seq}–${seq}` : seq),
    [at && moment(at), run && h("span.hint", `from ${moment(run.from_at)}`)],
    account !== undefined && person(asText(account), "Revoked"),
    [titled(type) || "Unreadable", fault && h("b.fault", `Fails its check. ${fault}`)],
    isLook ? [auditLink(data.match), h("span.muted", look(data, run))] : Object.entries(rest).map(about),
    reason !== undefined && reason !== "" && h("bdi.own-words", asText(reason)),
  ];
}

function look(data, run) {
  const whose = (run?.as ?? [data.as]).map((eyes) => (eyes === "all" ? "everything" : `seat ${eyes}`));
  return titled(READS[data.read] ?? `${plural(run?.count ?? 1, "look")} at ${joined(whose)}`);
}
