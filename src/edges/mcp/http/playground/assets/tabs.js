// A row of tabs, which the arrow keys, Home and End move through.

import { fill, make } from "./dom.js";

export class Tabs {
  selected = 0;
  /** @type {string[]} */
  #names = [];
  #list;
  #panel;
  #onSelect;

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} panel
   * @param {() => void} onSelect
   */
  constructor(list, panel, onSelect) {
    this.#list = list;
    this.#panel = panel;
    this.#onSelect = onSelect;
    list.addEventListener("keydown", (event) => {
      const count = this.#names.length;
      const next = { ArrowLeft: this.selected - 1, ArrowRight: this.selected + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      this.select((next + count) % count)?.focus();
    });
  }

  /**
   * Shows these tabs. The selected one stays so if it is among them.
   * @param {string[]} names
   */
  show(names) {
    const kept = Math.max(0, names.indexOf(this.#names[this.selected]));
    if (JSON.stringify(names) !== JSON.stringify(this.#names)) {
      this.#names = names;
      fill(this.#list, names.map((name, index) => this.#tab(name, index)));
    }
    this.select(kept);
  }

  /** @param {number} index */
  select(index) {
    this.selected = index;
    const tabs = [...this.#list.querySelectorAll("button")];
    for (const [position, tab] of tabs.entries()) {
      tab.ariaSelected = String(position === index);
      tab.tabIndex = position === index ? 0 : -1;
    }
    this.#panel.ariaLabel = this.#names[index] ?? null;
    this.#onSelect();
    return tabs.at(index);
  }

  /** @type {(name: string, index: number) => HTMLElement} */
  #tab(name, index) {
    const tab = make("button", "", name);
    tab.setAttribute("role", "tab");
    tab.setAttribute("aria-controls", this.#panel.id);
    tab.onclick = () => this.select(index);
    return tab;
  }
}
