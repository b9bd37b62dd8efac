// What this browser remembers. Where storage is refused or full, values last as long as the page.

class Shelf {
  #storage;
  #unsaved = new Map();

  constructor(storage) {
    this.#storage = storage;
  }

  get(name) {
    if (this.#unsaved.has(name)) return this.#unsaved.get(name);
    try {
      return JSON.parse(window[this.#storage].getItem(`eonlog.${name}`));
    } catch {
      return null;
    }
  }

  namesBeginning(beginning) {
    const names = new Set(this.#unsaved.keys());
    try {
      for (const key of Object.keys(window[this.#storage])) names.add(key.replace(/^eonlog\./, ""));
    } catch {
      // Storage is refused, so there are no others.
    }
    return [...names].filter((name) => name.startsWith(beginning));
  }

  /** Null forgets. Says whether the value will outlast the page. */
  set(name, value) {
    try {
      if (value === null) window[this.#storage].removeItem(`eonlog.${name}`);
      else window[this.#storage].setItem(`eonlog.${name}`, JSON.stringify(value));
      this.#unsaved.delete(name);
      return true;
    } catch {
      this.#unsaved.set(name, value);
      return false;
    }
  }
}

export const kept = new Shelf("localStorage");
export const keptInTab = new Shelf("sessionStorage");
