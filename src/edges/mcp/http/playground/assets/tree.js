// The output's files, in their folders.

import { fill, make } from "./dom.js";

/** @typedef {Map<string, Folder | string>} Folder A file is its whole path. */

export class Tree {
  #element;
  #onSelect;
  #drawn = "";
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();
  /** @type {HTMLButtonElement | undefined} */
  #current;

  /** @param {HTMLElement} element @param {(path: string) => void} onSelect */
  constructor(element, onSelect) {
    this.#element = element;
    this.#onSelect = onSelect;
    element.addEventListener("keydown", (event) => {
      const rows = [...element.querySelectorAll("button, summary")].filter((row) => row.checkVisibility());
      const at = rows.findIndex((row) => row === event.target);
      const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      /** @type {HTMLElement} */ (rows.at(next % rows.length)).focus();
    });
  }

  /** @type {(paths: string[], selected: string | undefined) => void} */
  show(paths, selected) {
    if (paths.join("\n") !== this.#drawn) {
      this.#drawn = paths.join("\n");
      this.#buttons.clear();
      fill(this.#element, [this.#list(folderOf(paths))]);
    }
    // Tab stops at one file, and the arrow keys reach the others.
    if (this.#current) Object.assign(this.#current, { ariaCurrent: null, tabIndex: -1 });
    this.#current = this.#buttons.get(selected ?? "");
    if (this.#current) Object.assign(this.#current, { ariaCurrent: "true", tabIndex: 0 });
  }

  /** @type {(folder: Folder) => HTMLElement} */
  #list(folder) {
    const rows = [...folder].map(([name, entry]) => {
      if (typeof entry !== "string") {
        return Object.assign(make("details", "", make("summary", "", name), this.#list(entry)), { open: true });
      }
      const button = make("button", "", name);
      this.#buttons.set(entry, button);
      return Object.assign(button, { title: entry, tabIndex: -1, onclick: () => this.#onSelect(entry) });
    });
    const list = make("ul", "");
    fill(list, rows.map((row) => make("li", "", row)));
    return list;
  }
}

/** @param {string[]} paths */
function folderOf(paths) {
  /** @type {Folder} */
  const root = new Map();
  for (const path of paths) {
    const parts = path.split("/");
    let folder = root;
    for (const part of parts.slice(0, -1)) {
      if (!folder.has(`${part}/`)) folder.set(`${part}/`, new Map());
      folder = /** @type {Folder} */ (folder.get(`${part}/`));
    }
    folder.set(parts[parts.length - 1], path);
  }
  return root;
}
