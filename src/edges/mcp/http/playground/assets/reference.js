// The library's brief, in which the statement under the caret stands out.

import { byId, fill, make } from "./dom.js";

const panel = byId("reference", HTMLElement);

/** @param {import("./api.js").Reference} [reference] */
export function showReference(reference) {
  const keywords = new Set(reference?.keywords);
  const lines = reference?.brief.trimEnd().split("\n") ?? [];
  fill(panel, lines.map((line) => entry(line, keywords)));
}

/** @param {string} keyword */
export function pointAt(keyword) {
  const entries = [...panel.querySelectorAll("div")];
  for (const entry of entries) entry.classList.toggle("current", entry.dataset.keyword === keyword);
  const first = entries.find((entry) => entry.dataset.keyword === keyword);
  if (first) panel.scrollTop = first.offsetTop - panel.clientHeight / 4;
}

/** @type {(line: string, keywords: Set<string>) => HTMLElement} */
function entry(line, keywords) {
  const [, word, shape, description] = /^(\s*\S*)(.*?)( — .*)?$/s.exec(line) ?? [];
  const isKeyword = keywords.has(word.trim());
  const made = make("div", "", make("span", isKeyword ? "keyword" : "", word), shape);
  if (description) made.append(make("span", "comment", description));
  if (isKeyword) made.dataset.keyword = word.trim();
  return made;
}
