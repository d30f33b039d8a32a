// Usage: node report.js CAPY. Prints the results, and puts them under their heading in docs/tokens.md.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { measure } from "./measure.js";

/** @import {Example, Library, Results} from "./measure.js" */

const HEADING = "\n## Results\n";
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
  /** @param {(library: Library) => number} extra */
  const overall = (extra) =>
    times(median(libraries.flatMap((library) => library.examples.map((example) => saving(example, extra(library))))));
  const count = libraries.flatMap((library) => library.examples).length;

  const summary = [
    ["a call, once the brief has been read", overall(() => 0)],
    ["a first call, with the brief", overall((library) => library.brief)],
    [`a first call, with the brief and the server's set-up (${setup} tokens)`, overall(({ brief }) => brief + setup)],
    ["a call that carries the library's text", overall((library) => library.text)],
  ];
  const byLibrary = libraries.map(({ name, brief, examples }) => [
    `\`${name}\``,
    times(median(examples.map((example) => saving(example, 0)))),
    brief,
    times(median(examples.map((example) => saving(example, brief)))),
  ]);
  const byExample = libraries.flatMap(({ name, brief, examples }) =>
    examples.map((example) => [
      `\`${name}\` ${example.name}`,
      example.call,
      example.reply,
      example.output,
      times(saving(example, 0)),
      times(saving(example, brief)),
    ]),
  );
  return [
    table([`Over all ${count} examples`, "Median saving"], summary),
    table(["Library", "Median saving", "Brief", "With the brief"], byLibrary),
    table(["Example", "Call", "Reply", "Output", "Saving", "With the brief"], byExample),
  ].join("\n");
}

/**
 * @param {Example} example
 * @param {number} extra Further tokens that the call is charged.
 * @returns {number}
 */
function saving({ call, reply, output }, extra) {
  return output / (call + reply + extra);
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
