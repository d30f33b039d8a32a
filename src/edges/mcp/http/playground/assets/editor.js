// A text area over a copy of its text that carries line numbers, colours and diagnostics.

import { fill, make } from "./dom.js";

/** @typedef {{label: import("./api.js").Label, severity: string, remark: string}} Mark */

/** Only a guess at the tokens, for colour: a comment line, a string on one line, or the first word. */
const PARTS = /(^\s*#.*|"(?:[^"\\]|\\.)*"?|^\s*[\p{L}\p{N}_-]+)/u;

export class Editor {
  #area = make("textarea", "");
  #lines = make("div", "lines");
  element = make("div", "editor", make("div", "sheet", this.#lines, this.#area));
  /** @type {string[]} The text as it was last drawn. */
  #drawn = [];
  /** @type {Mark[]} */
  #marks = [];
  /** @type {(word: string) => boolean} */
  #isKeyword = () => false;

  /**
   * @param {string} name
   * @param {() => void} onEdit
   * @param {(word: string) => void} [onMove] Gets the first word of the caret's line.
   */
  constructor(name, onEdit, onMove) {
    const area = this.#area;
    Object.assign(area, { ariaLabel: name, spellcheck: false, autocapitalize: "off", placeholder: "Type here" });
    this.#lines.ariaHidden = "true";
    area.addEventListener("input", () => {
      this.#drawEdit();
      onEdit();
    });
    area.addEventListener("keydown", (event) => this.#keepIndent(event));
    document.addEventListener("selectionchange", () => {
      if (document.activeElement === area) onMove?.(this.#lineAt(area.selectionStart).trim().split(/\s/)[0]);
    });
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.element.scrollTop = 0;
    this.#marks = [];
    this.#drawEdit();
  }

  /** @param {(word: string) => boolean} isKeyword */
  colour(isKeyword) {
    this.#isKeyword = isKeyword;
    fill(this.#lines, this.#drawn.map((text) => this.#line(text)));
    this.mark(this.#marks);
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
    this.#marks = marks;
    this.#area.ariaInvalid = String(marks.some((mark) => mark.severity === "error"));
  }

  /** @param {import("./api.js").Label} label */
  goTo({ line, column }) {
    const before = [...this.#drawn.slice(0, line - 1), [...(this.#drawn[line - 1] ?? "")].slice(0, column - 1).join("")];
    const offset = before.join("\n").length;
    this.#area.setSelectionRange(offset, offset);
    this.#area.focus({ preventScroll: true });
    this.#lines.children[line - 1]?.scrollIntoView({ block: "center" });
  }

  /** Draws only the lines between those that are unchanged at both ends. */
  #drawEdit() {
    const [old, now] = [this.#drawn, this.text.split("\n")];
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
    this.#area.scrollTop = 0;
  }

  /** @type {(text: string, mark?: Mark) => HTMLElement} */
  #line(text, mark) {
    if (!mark) {
      const line = make("div", "line");
      fill(line, text.split(PARTS).filter(Boolean).map((part) => this.#part(part)));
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

  /** @param {string} text */
  #part(text) {
    const bare = text.trim();
    const kind = { "#": "comment", '"': "string" }[bare.charAt(0)] ?? (this.#isKeyword(bare) ? "keyword" : "");
    return kind ? make("span", kind, text) : new Text(text);
  }

  /** @param {number} offset */
  #lineAt(offset) {
    const start = this.text.slice(0, offset).lastIndexOf("\n") + 1;
    return this.text.slice(start).split("\n", 1)[0];
  }

  /**
   * Enter repeats the indent. Tab is left to move the focus, so that the keyboard is never trapped.
   * @param {KeyboardEvent} event
   */
  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const indent = /^[ \t]+/.exec(this.text.slice(0, this.#area.selectionStart).split("\n").at(-1) ?? "");
    // Unlike a change of `value`, this can be undone.
    if (indent && document.execCommand("insertText", false, `\n${indent[0]}`)) event.preventDefault();
  }
}
