// The market stall, where an offer is put together: cards to give, cards to get, and a partner.

import { h } from "../../kit/dom.js";
import { icon } from "../../kit/icons.js";
import { seatTag, spoken } from "../../kit/pieces.js";
import { joined, plural, titled } from "../../kit/words.js";
import { aspectSign, swapSign } from "./art.js";
import { SORTS, anyTile, inOrder, novelty, ofKind, tile } from "./cards.js";

const KINDS = { offer: "Swap", gift: "Gift", request: "Request", offer_for_one_of: "One of several", offer_for_age: "Age by level" };
export const PROPOSALS = { ...KINDS, offer_to_table: "Swap" };
const TABLE = "table";

const isProposing = (choice) => Object.hasOwn(PROPOSALS, choice.action?.id ?? "");
export const canPropose = (choice) => choice.matching(Object.keys(PROPOSALS)).length > 0;
const allows = (choice, field, option) => choice.takers(field, option, Object.keys(PROPOSALS)).length > 0;

/** The list of cards to ask for closes by itself once an offer is sent. */
const offerInHand = ({ view, you }) => `${view.turn} ${view.seats[you].offers_left}`;
const isBrowsing = (table) => table.local.browsing === offerInHand(table);

const asksOneOf = (choice) => choice.action?.id === "offer_for_one_of";
const asksAge = (choice) => choice.action?.id === "offer_for_age";

/** `want` stands for `one_of` too, so that the same controls fill either. */
function termsOf(choice) {
  const { to = null, give = [], want = [], one_of, want_any = {}, level, aspect } = isProposing(choice) ? choice.args : {};
  return { to: choice.action?.id === "offer_to_table" ? TABLE : to, give, want: one_of ?? want, want_any, level, aspect };
}

/** Changes the terms, and moves to whichever proposal can carry them. */
function amend(choice, changes, kind = choice.action?.id) {
  const terms = { ...termsOf(choice), ...changes };
  if (kind === "offer_for_one_of") return choice.draft(kind, { ...terms, one_of: terms.want });
  if (kind === "offer_for_age") return choice.draft(kind, { ...terms, aspect: terms.aspect ?? "either" });
  if (terms.to === TABLE) return choice.draft("offer_to_table", terms);
  const asksAny = Object.values(terms.want_any).some(Boolean);
  const fits = { gift: !asksAny && !terms.want.length, request: !asksAny && !terms.give.length, offer: asksAny || terms.give.length > 0 || !terms.want.length };
  const wanted = [kind, "offer", "request", "gift"].find((id) => fits[id] === true && choice.offered(id));
  return choice.draft(wanted, terms);
}

/** Props for a card that can be put on either side of the stall, or taken back. */
export function termProps(choice, field, id) {
  const picked = termsOf(choice)[field];
  const pressed = picked.includes(id);
  const onclick = () => amend(choice, { [field]: pressed ? picked.filter((each) => each !== id) : [id, ...picked] });
  const lit = allows(choice, field, id);
  return { ...choice.props(lit, pressed, onclick), "data-field": lit ? field : null, "data-option": lit ? id : null };
}

function partners({ choice, seats, view }) {
  const partner = (seat) => {
    const to = String(seat.seat);
    const props = choice.props(true, termsOf(choice).to === to, () => amend(choice, { to }));
    const { hand_size: held, next_aspect: next } = view.seats[seat.seat];
    const note = [plural(held, "card"), next && [", needs ", aspectSign(next), spoken(`a ${next} Age`)]];
    return h("button.partner", props, { key: to, "data-field": "to", "data-option": to }, seatTag(seat), h("span.hint", note));
  };
  const rivals = seats.filter(({ seat }) => allows(choice, "to", String(seat)));
  const toTable = choice.props(true, termsOf(choice).to === TABLE, () => amend(choice, { to: TABLE }));
  const everyone = choice.offered("offer_to_table") && h("button.partner", toTable, { "data-field": "to", "data-option": TABLE }, h("b", "Whole table"), h("span.hint", "First to accept"));
  return h("div.partners", { role: "group", "aria-label": "Partner" }, h("span.label", "New offer to"), rivals.map(partner), everyone);
}

function sides(table) {
  const { choice, local } = table;
  const { give, want, want_any: unnamed } = termsOf(choice);
  const back = (field) => (id) => {
    const onclick = termProps(choice, field, id).onclick;
    return tile(table, id, { onclick }, icon("cross"), spoken(": take it off"));
  };
  const step = (sort, by) => () => amend(choice, { want_any: { ...unnamed, [sort]: (unnamed[sort] ?? 0) + by } });
  const asked = Object.entries(unnamed).map(([sort, count]) => anyTile(sort, count, { onclick: step(sort, -1), title: "Ask for one fewer" }));
  const askAny = (sort) => {
    const props = { key: sort, "data-lit": true, "data-field": "want_any", "data-option": sort, "data-step": 1, onclick: step(sort, 1) };
    return !asksOneOf(choice) && allows(choice, "want_any", sort) && h("button.ask", props, icon("plus"), `Any ${SORTS[sort].noun}`);
  };
  const browse = () => {
    local.browsing = isBrowsing(table) ? null : offerInHand(table);
    table.redraw();
    document.querySelector(".wish-list")?.scrollIntoView({ block: "nearest" });
  };
  const naming = { "data-lit": true, "data-browse": true, "aria-expanded": isBrowsing(table), onclick: browse };
  const nothing = (words) => h("span.nothing", words);
  return h(
    "div.scales",
    h("div.pan.given", h("h3", "You give"), h("div.tiles", give.length ? inOrder(table, give).map(back("give")) : nothing("Pick cards in your hand"))),
    h("span.swap", swapSign()),
    asksAge(choice) ? agePrice(choice) : h(
      "div.pan",
      h("h3", asksOneOf(choice) ? "You get one of" : "You get"),
      h("div.tiles", inOrder(table, want).map(back("want")), asked, !want.length && !asked.length && nothing(choice.action?.id === "gift" ? "Nothing: it is a gift" : "Name your price")),
      h("div.asks", Object.keys(SORTS).map(askAny), choice.offered("request") && h("button.ask", naming, icon(isBrowsing(table) ? "minus" : "book"), "Name a card")),
    ),
  );
}

function agePrice(choice) {
  const options = (name) => {
    const { options: all, labels } = choice.field(name);
    return h("div.asks", all.map((each) => h("button.ask", { key: each }, choice.optionProps(name, each), labels[each])));
  };
  return h("div.pan", h("h3", "You get an Age of"), options("level"), options("aspect"));
}

function whatIsMissing(choice) {
  const { to, give, want, level } = termsOf(choice);
  if (choice.action.id === "request" && !want.length) return "Name a card.";
  if (choice.action.id !== "request" && !give.length) return "Pick a card to give.";
  if (asksAge(choice) && !level) return "Pick a level.";
  if (asksOneOf(choice) && want.length < 2) return "Name two cards or more.";
  return to ? "" : "Pick a partner.";
}

/** The offer in a sentence, and what it still lacks. */
export function describe({ choice, name, seats }) {
  if (!isProposing(choice)) return null;
  const { to, give, want, want_any: unnamed, level, aspect } = termsOf(choice);
  const named = (ids) => (ids.length > 2 ? [plural(ids.length, "card")] : ids.map(name));
  const any = Object.entries(unnamed).map(([sort, count]) => `any ${count === 1 ? SORTS[sort].noun : plural(count, SORTS[sort].noun)}`);
  const age = level && `${aspect === "either" || !aspect ? "an" : `a ${aspect}`} Age of level ${level}`;
  const price = asksOneOf(choice) ? want.length > 1 && `one of ${joined(named(want))}` : age || joined([...named(want), ...any]);
  const partner = to === TABLE ? "the whole table" : (seats[to]?.name ?? "a rival");
  const opening = choice.action.id === "request" ? `Ask ${partner}` : `Offer ${joined(named(give)) || "cards"} to ${partner}`;
  return `${opening}${choice.action.id === "gift" ? " as a gift" : price ? ` for ${price}` : ""}. ${whatIsMissing(choice)}`.trim();
}

/** The cards that may be asked for by name, one sort at a time. */
function wishList(table) {
  const { choice, local } = table;
  const sort = local.sort ?? "advances";
  const tab = ([each, { noun, sign }]) => {
    const onclick = () => {
      local.sort = each;
      table.redraw();
    };
    return h("button.tab", { "data-sort": each, "aria-pressed": each === sort, onclick }, sign(), `${titled(noun)}s`);
  };
  const shelf = ([title, ids]) => {
    const wishes = ids.filter((id) => allows(choice, "want", id)).map((id) => tile(table, id, termProps(choice, "want", id), novelty(table, id)));
    return wishes.length > 0 && h("div.shelf", { key: title }, h("h3", title), wishes);
  };
  const ages = ofKind(table, "age").filter(({ aspect }) => sort === `${aspect}_ages`);
  const levels = [...new Set(ages.map(({ level }) => level))].sort((one, other) => one - other);
  const shelves = sort === "advances"
    ? ofKind(table, "set").map((set) => [set.name, set.advances])
    : levels.map((level) => [`Level ${level}`, ages.filter((age) => age.level === level).map(({ id }) => id)]);
  return h(
    "div.wish-list",
    h("div.tabs", Object.entries(SORTS).map(tab)),
    h("div.shelves", shelves.map(shelf)),
    h("p.hint", "Cards in your hand or the discards are left out. Any of these may be with a rival, or in the deck."),
  );
}

export function stall(table) {
  const { choice, view, you } = table;
  const mode = ([id, label]) => {
    // These are reached with the partner and the cards that are already picked.
    const carries = id.startsWith("offer_for") || (id === "offer" && termsOf(choice).to === TABLE);
    const props = carries && { onclick: () => amend(choice, {}, id), "aria-pressed": PROPOSALS[choice.action?.id] === label };
    return choice.offered(id) && h("button.mode", { key: id }, choice.actionProps(id), props, label);
  };
  return h(
    "div.stall",
    partners(table),
    sides(table),
    isBrowsing(table) && wishList(table),
    h(
      "div.desk-foot",
      h("span.modes", { role: "group", "aria-label": "Kind of offer" }, h("span.label.caption", "Kind"), Object.entries(KINDS).map(mode)),
      h("span.hint", `${plural(view.seats[you].offers_left, "offer")} left this turn`),
    ),
  );
}
