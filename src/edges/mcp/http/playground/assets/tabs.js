// A row of tabs, which the arrow keys, Home and End move through.

import { fill, make } from "./dom.js";

/** @typedef {{name: string, isEdited: boolean}} Tab */

export class Tabs {
  selected = 0;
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
      const count = list.childElementCount;
      const next = { ArrowLeft: this.selected - 1, ArrowRight: this.selected + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      this.select((next + count) % count);
      list.querySelectorAll("button")[this.selected].focus();
    });
  }

  /** @param {Tab[]} tabs */
  show(tabs) {
    if (this.selected >= tabs.length) this.selected = 0;
    if (tabs.length !== this.#list.childElementCount) fill(this.#list, tabs.map((tab, index) => this.#tab(tab, index)));
    for (const [index, button] of this.#list.querySelectorAll("button").entries()) {
      button.ariaSelected = String(index === this.selected);
      button.tabIndex = index === this.selected ? 0 : -1;
      for (const mark of button.querySelectorAll("span")) mark.hidden = !tabs[index].isEdited;
    }
    this.#panel.ariaLabel = tabs[this.selected].name;
  }

  /** @param {number} index */
  select(index) {
    this.selected = index;
    this.#onSelect();
  }

  /** @type {(tab: Tab, index: number) => HTMLElement} */
  #tab({ name }, index) {
    const tab = make("button", "", name, make("span", "badge", "edited"));
    tab.setAttribute("aria-controls", this.#panel.id);
    return Object.assign(tab, { role: "tab", onclick: () => this.select(index) });
  }
}
