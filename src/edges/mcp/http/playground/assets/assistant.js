// Completion and hover for an editor. The server answers both with the code of the language server.

import * as api from "./api.js";
import { fill, make } from "./dom.js";

const HOVER_MS = 350;
const MARGIN = 8;
/** The characters after which suggestions come unasked. */
const BEGUN = /^[\p{L}\p{N}_=.-]$/u;
let lists = 0;

export class Assistant {
  #editor;
  #placeAt;
  #list = make("ul", "suggestions");
  #card = make("div", "card");
  /** @type {{start: number, tail: number, items: api.Suggestion[]} | undefined} `tail` is the length after the range. */
  #offer;
  /** None is picked until an arrow key is pressed, so that Enter still ends a line. */
  #picked = -1;
  #suggesting = new AbortController();
  #explaining = new AbortController();

  /**
   * @param {import("./editor.js").Editor} editor
   * @param {(offset: number) => api.Place | undefined} placeAt
   */
  constructor(editor, placeAt) {
    this.#editor = editor;
    this.#placeAt = placeAt;
    const { area, element } = editor;
    Object.assign(this.#list, { id: `suggestions-${++lists}`, role: "listbox", ariaLabel: "Suggestions", hidden: true });
    Object.assign(this.#card, { role: "tooltip", ariaLive: "polite", hidden: true });
    area.ariaAutoComplete = "list";
    area.setAttribute("aria-controls", this.#list.id);
    document.body.append(this.#list, this.#card);

    area.addEventListener("input", (event) => this.#follow(event));
    area.addEventListener("keydown", (event) => this.#press(event));
    area.addEventListener("mousemove", ({ clientX, clientY, buttons }) => {
      if (buttons === 0) this.#explain(() => editor.offsetAt(clientX, clientY), HOVER_MS);
    });
    area.addEventListener("mouseleave", () => this.#closeCard());
    for (const type of ["blur", "mousedown"]) area.addEventListener(type, () => this.#close());
    element.addEventListener("replace", () => this.#close());
    for (const scrolled of [element, document]) {
      scrolled.addEventListener("scroll", () => (this.#closeCard(), this.#drawList()));
    }
    // The area keeps the focus while an item is clicked.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** @param {Event} event */
  #follow(event) {
    const { area } = this.#editor;
    const typed = event instanceof InputEvent && event.inputType.startsWith("insert") ? (event.data ?? "") : "";
    const isErasing = event instanceof InputEvent && event.inputType === "deleteContentBackward" && this.#offer;
    if (!BEGUN.test(isErasing ? area.value.charAt(area.selectionStart - 1) : typed)) return this.#close();
    // Until the answer comes, the list shows those of its items that still fit.
    if (this.#offer) this.#show(this.#offer.start, this.#offer.tail, this.#offer.items);
    this.#suggest();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [{ key }, items, { area }] = [event, this.#offer?.items, this.#editor];
    if (event.isComposing || ["Control", "Meta", "Shift", "Alt"].includes(key)) return;
    this.#closeCard();
    if (event.ctrlKey && key === " ") this.#suggest();
    else if ((event.ctrlKey || event.metaKey) && key === "i") this.#explain(() => area.selectionStart, 0);
    else if (items && (key === "ArrowDown" || key === "ArrowUp")) {
      const next = key === "ArrowDown" ? this.#picked + 1 : Math.max(0, this.#picked) - 1;
      this.#picked = (next + items.length) % items.length;
      this.#drawList();
    } else if (items && ((key === "Tab" && !event.shiftKey) || (key === "Enter" && this.#picked >= 0))) {
      this.#accept(items[Math.max(0, this.#picked)]);
    } else {
      if (/^(Escape|Arrow|Home|End|Page)/.test(key)) this.#close();
      return;
    }
    event.preventDefault();
  }

  async #suggest() {
    this.#suggesting.abort();
    const [{ signal }, { area }] = [(this.#suggesting = new AbortController()), this.#editor];
    const place = this.#placeAt(area.selectionStart);
    // The status tells of a server that is away.
    const found = place && (await api.suggest(place, signal).catch(() => undefined));
    if (found && !signal.aborted) this.#show(found.start, area.value.length - found.end, found.items);
  }

  /** @type {(start: number, tail: number, offered: api.Suggestion[]) => void} */
  #show(start, tail, offered) {
    const { value, selectionStart } = this.#editor.area;
    const bare = (/** @type {string} */ text) => text.replace(/^["'`]+/, "").toLowerCase();
    const typed = value.slice(start, selectionStart);
    const items = offered.filter(({ text }) => bare(text).startsWith(bare(typed)));
    const isOfUse = start <= selectionStart && items.some(({ text }) => text !== typed);
    const picked = this.#offer?.items[this.#picked]?.text;
    this.#offer = isOfUse ? { start, tail, items } : undefined;
    this.#picked = items.findIndex(({ text }) => text === picked);
    this.#drawList();
  }

  #drawList() {
    const [list, offer, { area }] = [this.#list, this.#offer, this.#editor];
    list.hidden = !offer;
    area.removeAttribute("aria-activedescendant");
    if (!offer) return;
    const rows = offer.items.map((item, index) => {
      const row = make("li", "", make("b", "", item.text), make("span", "", item.detail), make("p", "", item.description));
      const onclick = () => this.#accept(item);
      return Object.assign(row, { id: `${list.id}-${index}`, role: "option", ariaSelected: `${index === this.#picked}`, onclick });
    });
    fill(list, rows);
    hang(list, this.#editor.boxAt(offer.start));
    if (this.#picked < 0) return;
    area.setAttribute("aria-activedescendant", rows[this.#picked].id);
    rows[this.#picked].scrollIntoView({ block: "nearest" });
  }

  /** @param {api.Suggestion} item */
  #accept(item) {
    const offer = this.#offer;
    if (offer) this.#editor.type(offer.start, this.#editor.area.value.length - offer.tail, item.text);
    this.#close();
  }

  /** @type {(offsetOf: () => number | undefined, delay: number) => void} */
  #explain(offsetOf, delay) {
    this.#explaining.abort();
    const { signal } = (this.#explaining = new AbortController());
    const ask = async () => {
      const offset = signal.aborted || this.#offer ? undefined : offsetOf();
      const place = offset === undefined ? undefined : this.#placeAt(offset);
      const card = place && (await api.explain(place, signal).catch(() => undefined));
      if (signal.aborted) return;
      this.#card.hidden = !card;
      if (!card) return;
      const items = make("ul", "", ...card.items.map((item) => make("li", "", item)));
      fill(this.#card, [make("code", "", card.code), ...card.notes.map((note) => make("p", "", note)), items]);
      hang(this.#card, this.#editor.boxAt(card.start));
    };
    setTimeout(ask, delay);
  }

  #closeCard() {
    this.#explaining.abort();
    this.#card.hidden = true;
  }

  #close() {
    this.#closeCard();
    this.#suggesting.abort();
    this.#offer = undefined;
    this.#drawList();
  }
}

/**
 * Puts a popup under a character or, if there is no room, above it.
 * @type {(popup: HTMLElement, box: DOMRect) => void}
 */
function hang(popup, box) {
  popup.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = popup;
  const isAbove = box.bottom + height + MARGIN > innerHeight && box.top > height;
  popup.style.left = `${Math.max(MARGIN, Math.min(box.left, innerWidth - width - MARGIN))}px`;
  popup.style.top = `${isAbove ? box.top - height - 2 : box.bottom + 2}px`;
}
