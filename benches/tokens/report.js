// Usage: node report.js CAPY. Prints the results, and puts them under their heading in docs/tokens.md.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { measure } from "./measure.js";

/** @import {Example, Results} from "./measure.js" */

/** What a written token is taken to cost, in read ones. */
const WRITTEN = 5;
const HEADING = "\n### Results\n";
const PAGE = new URL("../../docs/tokens.md", import.meta.url);

const [prose, ...oldResults] = readFileSync(PAGE, "utf8").split(HEADING);
assert.equal(oldResults.length, 1, "the page needs one heading `Results`");
const results = report(measure(process.argv[2], fileURLToPath(new URL("../../libraries", import.meta.url))));
writeFileSync(PAGE, `${prose}${HEADING}\n${results}`);
process.stdout.write(results);

/**
 * @param {Results} results
 * @returns {string}
 */
function report({ setup, libraries }) {
  const all = libraries.flatMap(({ brief, examples }) => examples.map((example) => ({ example, brief })));
  /** @type {[string, (brief: number) => number][]} */
  const cases = [
    ["a call, once the brief has been read", () => 0],
    ["a first call, with the brief", (brief) => brief],
    [`a first call, with the brief and the server's set-up (${setup} tokens)`, (brief) => brief + setup],
  ];
  const summary = cases.map(([name, extra]) => [
    name,
    ...[1, WRITTEN].map((price) => times(median(all.map(({ example, brief }) => saving(example, extra(brief), price))))),
  ]);
  const byLibrary = libraries.map(({ name, brief, examples }) => {
    /** @param {number} extra @param {number} price */
    const typical = (extra, price) => times(median(examples.map((example) => saving(example, extra, price))));
    return [`\`${name}\``, typical(0, 1), brief, typical(brief, 1), typical(brief, WRITTEN)];
  });
  return [
    table([`Median over all ${all.length} examples`, "Saving", "Priced"], summary),
    table(["Library", "Saving", "Brief", "A first call", "A first call, priced"], byLibrary),
  ].join("\n");
}

/**
 * @param {Example} example
 * @param {number} extra Further tokens that the model reads.
 * @param {number} price What a written token costs, in read ones.
 * @returns {number}
 */
function saving({ call, reply, output }, extra, price) {
  return (output * price) / (call * price + reply + extra);
}

/**
 * @param {number[]} values
 * @returns {number}
 */
function median(values) {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/**
 * Rounds down, so that no saving is overstated.
 * @param {number} ratio
 * @returns {string}
 */
function times(ratio) {
  return `${(Math.floor(ratio * 10) / 10).toFixed(1)}x`;
}

/**
 * @param {string[]} heads
 * @param {(string | number)[][]} rows
 * @returns {string}
 */
function table(heads, rows) {
  const rule = heads.map((_, column) => (column === 0 ? "---" : "---:"));
  return [heads, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}
