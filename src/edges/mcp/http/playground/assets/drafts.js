// What the user has typed and chosen. The browser keeps it for this address, and all its tabs share it.

/** @typedef {"script" | "source" | "choice"} Kind */

/** The number is the version of this format. */
const PREFIX = "capy/1/";

/** @type {Map<string, string>} */
const kept = new Map();
/** @type {Set<string>} What the browser would not store, being full or set to store nothing. */
const unsaved = new Set();

try {
  for (const [key, text] of Object.entries(localStorage)) kept.set(key, text);
} catch {
  // The first edit finds that out, and the page says so then.
}
addEventListener("beforeunload", (event) => {
  if (hasUnsaved()) event.preventDefault();
});

/** @type {(kind: Kind, library: string, name: string) => string} */
export const keyOf = (kind, library, name) => `${PREFIX}${kind}/${encodeURIComponent(library)}/${name}`;

/** @param {string} key */
export const read = (key) => kept.get(key);

export const hasUnsaved = () => [...unsaved].some((key) => !key.startsWith(`${PREFIX}choice/`));

/** @type {(kind: Kind, library: string) => string[]} */
export function names(kind, library) {
  const start = keyOf(kind, library, "");
  return [...kept.keys()].filter((key) => key.startsWith(start)).map((key) => key.slice(start.length)).sort();
}

/** @type {(key: string, text: string | undefined) => void} */
export function write(key, text) {
  hold(key, text);
  try {
    if (text === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch {
    if (text !== undefined) unsaved.add(key);
  }
}

/**
 * Follows the other tabs, so that this one never writes an older text over theirs.
 * @param {() => void} onChange
 */
export function follow(onChange) {
  addEventListener("storage", ({ key, newValue }) => {
    if (!key?.startsWith(PREFIX) || unsaved.has(key)) return;
    hold(key, newValue ?? undefined);
    onChange();
  });
}

/** @type {(key: string, text: string | undefined) => void} */
function hold(key, text) {
  unsaved.delete(key);
  if (text === undefined) kept.delete(key);
  else kept.set(key, text);
}
