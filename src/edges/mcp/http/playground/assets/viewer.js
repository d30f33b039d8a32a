// Shows a text of any size. It is cut into pieces, and only those near the view are coloured and laid out.

import { fill, make } from "./dom.js";

const PIECE_LENGTH = 8000;

export class Viewer {
  #element;
  /** @type {Map<Element, string>} */
  #pieces = new Map();
  /** @type {Set<Element>} */
  #near = new Set();
  /** @type {import("./highlight.js").Painter | undefined} */
  #paint;
  #observer;

  /** @param {HTMLElement} element @param {HTMLElement} scrolled */
  constructor(element, scrolled) {
    this.#element = element;
    const notice = (/** @type {IntersectionObserverEntry[]} */ entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) this.#near.add(target);
        else this.#near.delete(target);
        if (isIntersecting && target.childElementCount === 0) this.#draw(target);
      }
    };
    this.#observer = new IntersectionObserver(notice, { root: scrolled, rootMargin: "400px" });
  }

  /** @type {(text: string, paint: import("./highlight.js").Painter) => void} */
  show(text, paint) {
    const [texts, old, isRepainted] = [cut(text), [...this.#pieces.keys()], paint !== this.#paint];
    this.#paint = paint;
    for (const piece of old.slice(texts.length)) {
      this.#observer.unobserve(piece);
      this.#pieces.delete(piece);
      this.#near.delete(piece);
      piece.remove();
    }
    for (const [index, text] of texts.entries()) {
      const piece = /** @type {HTMLElement} */ (old.at(index) ?? this.#element.appendChild(make("div", "")));
      if (this.#pieces.get(piece) === text && !isRepainted) continue;
      this.#pieces.set(piece, text);
      piece.style.containIntrinsicHeight = `${countLines(text)}lh`;
      this.#observer.observe(piece);
      this.#draw(piece);
    }
  }

  /** @param {Element} piece */
  #draw(piece) {
    const text = this.#pieces.get(piece) ?? "";
    fill(piece, this.#near.has(piece) && this.#paint ? this.#paint(text) : [new Text(text)]);
  }
}

/**
 * Cuts after a blank line if it can, since few tokens span one, and inside a line only if that is too long for a piece.
 * @param {string} text
 */
function cut(text) {
  const pieces = [];
  for (let start = 0; start < text.length; start += pieces[pieces.length - 1].length) {
    const most = text.slice(start, start + PIECE_LENGTH);
    const ends = start + PIECE_LENGTH < text.length ? [most.lastIndexOf("\n\n") + 2, most.lastIndexOf("\n") + 1] : [];
    const whole = most.length > 1 && /[\ud800-\udbff]/.test(most.slice(-1)) ? most.length - 1 : most.length;
    pieces.push(most.slice(0, ends.find((end, rank) => end > (rank === 0 ? PIECE_LENGTH / 2 : 0)) ?? whole));
  }
  return pieces;
}

/** @param {string} text */
function countLines(text) {
  let lines = text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
