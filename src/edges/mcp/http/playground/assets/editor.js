// A text area over a copy of its text that carries line numbers, colours and diagnostics.

import { fill, make } from "./dom.js";

/** @typedef {{label: import("./api.js").Label, severity: string, remark: string}} Mark */

export class Editor {
  area = make("textarea", "");
  #lines = make("div", "lines");
  element = make("div", "editor", make("div", "sheet", this.#lines, this.area));
  /** @type {{key: string, text: string} | undefined} What the area holds. */
  #held;
  /** @type {string[]} The text as it was last drawn. */
  #drawn = [];
  /** @type {import("./highlight.js").Painter} */
  #paint = (text) => [new Text(text)];

  /**
   * @param {string} name
   * @param {(text: string) => void} onEdit
   * @param {(word: string) => void} [onMove] Gets the first word of the caret's line.
   */
  constructor(name, onEdit, onMove) {
    const { area } = this;
    Object.assign(area, { ariaLabel: name, spellcheck: false, autocapitalize: "off", autocomplete: "off" });
    this.#lines.ariaHidden = "true";
    area.addEventListener("input", () => {
      this.#held &&= { key: this.#held.key, text: area.value };
      this.#drawEdit();
      onEdit(area.value);
    });
    // On the parent, so that a list of suggestions gets the key first.
    this.element.addEventListener("keydown", (event) => this.#keepIndent(event));
    document.addEventListener("selectionchange", () => {
      if (document.activeElement !== area) return;
      onMove?.(this.#drawn[this.#locate(area.selectionStart).line].trim().split(/\s/)[0]);
    });
  }

  /** @param {{key: string, text: string} | undefined} sheet With none, nothing can be typed. */
  show(sheet) {
    const [{ area }, held] = [this, this.#held];
    Object.assign(area, { readOnly: !sheet, placeholder: sheet ? "Type here" : "Waiting for the library…" });
    if (held?.key === sheet?.key && held?.text === sheet?.text && this.#drawn.length > 0) return;
    const caret = held?.key === sheet?.key ? area.selectionStart : 0;
    this.#held = sheet;
    area.value = sheet?.text ?? "";
    area.setSelectionRange(caret, caret);
    if (held?.key !== sheet?.key) this.element.scrollTop = 0;
    this.mark([]);
    this.#drawEdit();
    this.element.dispatchEvent(new Event("replace"));
  }

  /** @param {import("./highlight.js").Painter} paint */
  colour(paint) {
    this.#paint = paint;
    for (const [index, line] of [...this.#lines.children].entries()) {
      if (line.className === "line") line.replaceWith(this.#line(this.#drawn[index]));
    }
  }

  /**
   * Types `text` over a range. Unlike a change of `value`, this can be undone.
   * @type {(start: number, end: number, text: string) => boolean}
   */
  type(start, end, text) {
    this.area.setSelectionRange(start, end);
    return document.execCommand("insertText", false, text);
  }

  /**
   * Where the character at `offset` is on the screen, or else the end of its line.
   * @param {number} offset
   */
  boxAt(offset) {
    const { line, column } = this.#locate(offset);
    const [element, range] = [this.#lines.children[line], new Range()];
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    let left = Math.min(column, this.#drawn[line].length - 1);
    for (let node = walker.nextNode(); node instanceof Text && left >= 0; node = walker.nextNode()) {
      if (left < node.length) {
        range.setStart(node, left);
        range.setEnd(node, left + 1);
        return [...range.getClientRects()].at(-1) ?? range.getBoundingClientRect();
      }
      left -= node.length;
    }
    const { x, y, height } = element.getBoundingClientRect();
    return new DOMRect(x + parseFloat(getComputedStyle(element).paddingLeft), y, 0, height);
  }

  /** @type {(x: number, y: number) => number | undefined} The offset of the character at a point of the screen. */
  offsetAt(x, y) {
    const slack = 3;
    let [low, high] = [0, this.area.value.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const box = this.boxAt(middle);
      if (y > box.bottom + slack || (y >= box.top - slack && x >= box.right)) low = middle + 1;
      else high = middle;
    }
    const box = this.boxAt(low);
    return x >= box.left && x < box.right && y >= box.top - slack && y <= box.bottom + slack ? low : undefined;
  }

  /** @param {Mark[]} marks Of several on one line, the first is shown. */
  mark(marks) {
    for (const marked of this.#lines.querySelectorAll(".error, .warning")) {
      marked.replaceWith(this.#line(this.#drawn[[...this.#lines.children].indexOf(marked)]));
    }
    for (const mark of marks.toReversed()) {
      const index = Math.min(mark.label.line, this.#drawn.length) - 1;
      this.#lines.children[index]?.replaceWith(this.#line(this.#drawn[index], mark));
    }
    this.area.ariaInvalid = String(marks.some((mark) => mark.severity === "error"));
  }

  /** @param {import("./api.js").Label} label */
  goTo({ line, column }) {
    const before = [...this.#drawn.slice(0, line - 1), [...(this.#drawn[line - 1] ?? "")].slice(0, column - 1).join("")];
    const offset = before.join("\n").length;
    this.area.setSelectionRange(offset, offset);
    this.area.focus({ preventScroll: true });
    this.#lines.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  /** Draws only the lines between those that are unchanged at both ends. */
  #drawEdit() {
    const [old, now] = [this.#drawn, this.area.value.split("\n")];
    const shorter = Math.min(old.length, now.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === now[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
    const changed = new Range();
    changed.setStart(this.#lines, head);
    changed.setEnd(this.#lines, old.length - tail);
    changed.deleteContents();
    const fresh = new DocumentFragment();
    for (const text of now.slice(head, now.length - tail)) fresh.append(this.#line(text));
    changed.insertNode(fresh);
    this.#drawn = now;
    // Typing a new last line scrolls the area before the copy has grown.
    this.area.scrollTop = 0;
  }

  /** @type {(text: string, mark?: Mark) => HTMLElement} */
  #line(text, mark) {
    if (!mark) {
      const line = make("div", "line");
      fill(line, this.#paint(text));
      return line;
    }
    const { label, severity, remark } = mark;
    // A column counts characters, where a string's index counts UTF-16 units.
    const characters = [...text];
    const end = label.end_line > label.line ? characters.length : label.end_column - 1;
    /** @type {(from: number, to?: number) => string} */
    const cut = (from, to) => characters.slice(from, to).join("");
    const parts = [cut(0, label.column - 1), make("mark", "", cut(label.column - 1, end)), cut(end)];
    return make("div", `line ${severity}`, ...parts, make("span", "remark", remark));
  }

  /** @param {number} offset */
  #locate(offset) {
    let [line, column] = [0, offset];
    while (line < this.#drawn.length - 1 && column > this.#drawn[line].length) column -= this.#drawn[line++].length + 1;
    return { line, column };
  }

  /**
   * Enter repeats the indent. Tab is left to move the focus, so that the keyboard is never trapped.
   * @param {KeyboardEvent} event
   */
  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing || event.defaultPrevented) return;
    const { selectionStart: start, selectionEnd: end } = this.area;
    const { line, column } = this.#locate(start);
    const indent = /^[ \t]+/.exec(this.#drawn[line].slice(0, column));
    if (indent && this.type(start, end, `\n${indent[0]}`)) event.preventDefault();
  }
}
