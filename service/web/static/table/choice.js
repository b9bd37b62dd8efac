// The half-built answer to a prompt. The board and the panel both read it and change it; the page sends it.

import { countOf, hasRoom, isFilled, isFull, optionsOf, settled, trimmed, widest } from "./fields.js";

const fieldOf = (action, name) => action.fields.find((field) => field.name === name);
const verbOf = ({ id }) => id.split(":")[0];
const isLike = (one, other) => verbOf(one) === verbOf(other) || one.fields.some(({ name }) => fieldOf(other, name));
/** Such as `pass`. A side move names what it is about, as `decline:2` does. */
const isClosing = ({ id, fields }) => !fields.length && !id.includes(":");

export class Choice {
  prompt = null;
  /** The chosen action, as the prompt describes it. */
  action = null;
  args = {};
  /** True while an answer is on its way. Nothing can change then. */
  locked = false;
  /** True if the chosen answer was taken away and another stands in its place. Confirm is dark until the player acts. */
  displaced = false;
  /** True once the player has picked something for this answer. */
  begun = false;
  /** Whether the last change was a pick, and not a draft, a taking back, or a new prompt. */
  #wasPicked = false;
  #changed;
  #cautionOf;
  /** An answer that was being built when the player turned to something else, such as declining an offer. */
  #aside = null;
  /** What `interpose` was told to send after the chosen answer. */
  #sequel = null;

  constructor(changed = () => {}, cautionOf = () => null) {
    this.#changed = changed;
    this.#cautionOf = cautionOf;
  }

  /** Other seats' moves may change the prompt, even its id and words, so whatever still fits is kept. */
  follow(prompt, byOthers = !this.locked) {
    const [before, chosen] = [this.prompt, this.action];
    this.prompt = prompt;
    const goesOn = byOthers && [chosen, this.#aside?.action].some((each) => this.offered(each?.id));
    const sameQuestion = prompt && (prompt.id === before?.id || prompt.text === before?.text || goesOn);
    const action = sameQuestion ? this.offered(chosen?.id) : null;
    if (!sameQuestion) [this.#aside, this.begun] = [null, false];
    const comesBack = !action && this.#aside && !this.locked;
    if (!action) this.#sequel = null;
    if (comesBack) this.moveOn();
    else this.#take(action, sameQuestion && (action || !chosen) ? this.args : {});
    const wasTakenAway = comesBack || (chosen && !this.locked && prompt?.id === before?.id);
    if (!action) this.displaced = Boolean(wasTakenAway && this.action);
  }

  /** Drops the chosen answer, which has been sent or cannot be, and returns to any that was set aside for it. */
  moveOn() {
    const action = this.offered(this.#aside?.action.id);
    const { args = {}, aside = null, sequel = null } = action ? this.#aside : {};
    [this.#aside, this.#sequel, this.displaced, this.begun] = [aside, sequel, false, Boolean(action)];
    this.#take(action, args);
  }

  /** Lets Confirm send an answer that has displaced another. */
  goOn() {
    this.#change(this.action, this.args, false);
  }

  get #built() {
    return { action: this.action, args: this.args, aside: this.#aside, sequel: this.#sequel };
  }

  /** The action that is to be sent after the chosen one, or null. */
  get sequel() {
    const holds = Object.entries(this.#sequel?.given ?? {}).every(([name, value]) => this.args[name] === value);
    return holds ? this.offered(this.#sequel?.id) : null;
  }

  /** All that `restore` needs, as plain data. Null while nothing is picked. */
  get picks() {
    if (!this.prompt || !(this.action || Object.keys(this.args).length)) return null;
    const { id, text } = this.prompt;
    return { prompt: { id, text }, begun: this.begun, ...this.#built };
  }

  /** As much of them as the present prompt allows. */
  restore({ prompt, begun, action, args, aside, sequel }) {
    const present = this.prompt;
    Object.assign(this, { prompt, begun, action, args });
    [this.#aside, this.#sequel] = [aside, sequel];
    this.follow(present, false);
  }

  get actions() {
    return this.prompt?.actions ?? [];
  }

  get filled() {
    return Boolean(this.action?.fields.every((field) => isFilled(field, this.args[field.name])));
  }

  /** What there is to say against the answer as it stands: `{text, harms}`, or null. */
  get caution() {
    return this.filled ? this.cautionFor(this.action, this.args) : null;
  }

  cautionFor(action, args = {}) {
    const built = this.action?.fields.length ? this.action : this.#aside?.action;
    const unsent = built && isClosing(action) && { text: `You have not sent “${built.label}”. Clear goes back to it.` };
    const caution = this.#cautionOf(action, args);
    return (caution?.harms ? caution : unsent || caution) || null;
  }

  /** Whether Confirm is lit. */
  get complete() {
    return this.filled && !this.displaced && !this.caution?.harms;
  }

  /** Whether a pick has just completed the answer beyond doubt, and there is nothing to say against it. */
  get certain() {
    const isWhole = this.complete && this.action.fields.every((field) => isFull(field, this.args[field.name]));
    return this.#wasPicked && isWhole && !this.caution && !this.sequel;
  }

  get answer() {
    return { prompt: this.prompt.id, action: this.action.id, args: this.args };
  }

  offered(id) {
    return this.actions.find((action) => action.id === id) ?? null;
  }

  /** The actions with any of these ids, or beginnings of ids: `force` finds `force:helio`. */
  matching(...within) {
    const starts = within.flat();
    return this.actions.filter(({ id }) => starts.some((start) => id === start || id.startsWith(`${start}:`)));
  }

  field(name) {
    if (this.action) return fieldOf(this.action, name) ?? null;
    const fields = this.actions.map((action) => fieldOf(action, name)).filter(Boolean);
    return fields.length ? widest(fields) : null;
  }

  value(name) {
    return this.args[name] ?? null;
  }

  /** How often the option is in the field's value: 0 or 1, except in `counts`. */
  count(name, option) {
    return countOf(this.args[name], option);
  }

  /** Whether the action would keep everything that has been picked for its fields so far. */
  suits(id) {
    return Boolean(
      this.offered(id)?.fields.every((field) => {
        const picked = optionsOf(this.field(field.name) ?? {}).filter((option) => this.count(field.name, option));
        return picked.every((option) => optionsOf(field).includes(option));
      }),
    );
  }

  /** The actions that a click on this option could be for. */
  takers(name, option, within) {
    const takes = (action) => optionsOf(fieldOf(action, name) ?? {}).includes(option);
    const scope = within ? this.matching(within) : this.action ? [this.action] : this.actions;
    const found = scope.filter(takes);
    return found.includes(this.action) ? [this.action] : found;
  }

  canAdd(name, option) {
    const field = this.field(name);
    return field?.kind === "counts" && hasRoom(field, this.args[name] ?? {}, option);
  }

  choose(id, args = {}) {
    this.#choose(id, args, true);
  }

  /** Chooses provisionally: this waits for Confirm even if the player has turned confirming off. */
  draft(id, args = {}) {
    this.#choose(id, args, false);
  }

  #choose(id, args, isPick) {
    const action = this.offered(id);
    if (!action) return;
    const carried = Object.entries(this.args).filter(([, value]) => action === this.action || !Number.isInteger(value));
    this.#change(action, { ...Object.fromEntries(carried), ...args }, isPick);
  }

  /** Begins another answer, and keeps the one that was being built for afterwards, however alike they are. */
  interpose(id, args, sequel) {
    const action = this.offered(id);
    if (this.locked || !action) return;
    if (this.action?.fields.length && !this.#aside && !this.#sequel) this.#aside = this.#built;
    this.#sequel = sequel;
    this.#take(action, args);
    this.goOn();
  }

  /** An answer that was set aside for a pass, or for one that was interposed, comes back. */
  clear() {
    if (this.locked) return;
    if (this.#sequel || (this.action && isClosing(this.action))) this.moveOn();
    else {
      this.#turnTo(null, {});
      this.begun = false;
    }
    this.#changed();
  }

  set(name, value) {
    this.#change(this.action, { ...this.args, [name]: value }, true);
  }

  #putBack(name, rest) {
    this.#change(this.action, { ...this.args, [name]: rest }, false);
  }

  add(name, option, more = 1) {
    const counts = { ...this.args[name], [option]: this.count(name, option) + more };
    if (more <= 0) this.#putBack(name, counts);
    else if (this.canAdd(name, option)) this.set(name, counts);
  }

  /** Picks the option or puts it back. In `counts` it adds one, and goes back to none when there is no more room. */
  toggle(name, option, within) {
    const takers = this.takers(name, option, within);
    if (this.locked || !takers.length) return;
    if (takers[0] !== this.action) this.#turnTo(takers.length === 1 ? takers[0] : null, this.args, name);
    const { kind, max } = this.field(name);
    const [value, count] = [this.args[name], this.count(name, option)];
    if (kind === "counts") this.add(name, option, this.canAdd(name, option) ? 1 : -count);
    else if (count) this.#putBack(name, kind === "one" ? null : value.filter((each) => each !== option));
    else this.set(name, kind === "one" ? option : [...(value ?? []), option].slice(-max));
  }

  /** Props for a control that chooses this action, with these values if any. A second click clears it. */
  actionProps(id, args = {}) {
    const action = this.offered(id);
    const values = Object.entries(args).filter(([, value]) => typeof value === "string");
    const lit =
      Boolean(action) && values.every(([name, value]) => optionsOf(fieldOf(action, name) ?? {}).includes(value));
    const pressed = lit && action === this.action && values.every(([name, value]) => this.args[name] === value);
    const onclick = () => (pressed ? this.clear() : this.choose(id, args));
    return { ...this.props(lit, pressed, onclick), "data-action": lit ? id : null };
  }

  /** Props for a control that toggles this option. */
  optionProps(name, option, within) {
    const takers = this.takers(name, option, within);
    const lit = takers.length > 0;
    const pressed = lit && (!this.action || takers[0] === this.action) && this.count(name, option) > 0;
    const props = this.props(lit, pressed, () => this.toggle(name, option, within));
    return { ...props, "data-field": lit ? name : null, "data-option": lit ? option : null };
  }

  /** Props for any other control. One that is not lit stays in place, but Tab passes it by. */
  props(lit, pressed, onclick) {
    return {
      role: "button",
      tabindex: lit ? 0 : -1,
      "data-lit": Boolean(lit),
      "aria-disabled": lit ? null : true,
      "aria-pressed": lit ? Boolean(pressed) : null,
      onclick: lit ? onclick : null,
    };
  }

  #change(action, args, isPick) {
    if (this.locked) return;
    this.#turnTo(action, args);
    [this.begun, this.#wasPicked] = [true, isPick];
    this.#changed();
  }

  #turnTo(action, args, unsettled) {
    const resembles = (other) => other && isLike(action, other);
    this.displaced = false;
    if (!action) [this.#aside, this.#sequel] = [null, null];
    else if (!resembles(this.action)) {
      const isBack = resembles(this.#aside?.action);
      const setsAside = this.action?.fields.length && (!this.#aside || this.#sequel);
      if (isBack) [this.#aside, this.#sequel] = [this.#aside.aside, this.#aside.sequel];
      else [this.#aside, this.#sequel] = [setsAside ? this.#built : this.#aside, null];
    }
    this.#take(action, args, unsettled);
  }

  /** `unsettled` names a field that is about to be toggled, and so must not be filled in first. */
  #take(wanted, args, unsettled) {
    const only = this.actions.length === 1 && this.actions[0].fields.length ? this.actions[0] : null;
    [this.action, this.#wasPicked] = [wanted ?? only, false];
    const fields =
      this.action?.fields ??
      Object.keys(args)
        .map((name) => this.field(name))
        .filter(Boolean);
    const byDefault = this.action && this.prompt.default?.action === this.action.id ? this.prompt.default.args : {};
    const values = fields.map((field) => {
      const value = trimmed(field, args[field.name] ?? (field.kind === "integer" ? byDefault[field.name] : null));
      return [field.name, this.action && field.name !== unsettled ? settled(field, value) : value];
    });
    this.args = Object.fromEntries(values);
  }
}
