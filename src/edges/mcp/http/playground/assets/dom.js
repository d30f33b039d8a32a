// Finds and makes elements. Text always goes in as text; the page's policy forbids parsing it as HTML.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Replaces an element's children, however many they are.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/**
 * Gives a list its options and its value. It is left alone if it has them, since a change would close it.
 * @param {HTMLSelectElement} list
 * @param {[label: string, value: string][]} options
 * @param {string | undefined} value
 */
export function offer(list, options, value) {
  const shown = [...list.options].map((option) => [option.textContent, option.value]);
  if (JSON.stringify(shown) !== JSON.stringify(options)) fill(list, options.map((option) => new Option(...option)));
  if (value !== undefined && list.value !== value) list.value = value;
}

/**
 * Sets a text unless it is there, so that a screen reader does not read it out again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Wraps `draw` so that it does nothing while its arguments stay the same.
 * @template {unknown[]} Values
 * @param {(...values: Values) => void} draw
 * @returns {(...values: Values) => void}
 */
export function onChange(draw) {
  /** @type {Values | undefined} */
  let drawn;
  return (...values) => {
    if (drawn?.every((value, index) => value === values[index])) return;
    drawn = values;
    draw(...values);
  };
}

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
