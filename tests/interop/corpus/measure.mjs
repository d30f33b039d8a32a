// Reads YAML with an independent parser, and counts tokens.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import process from "node:process";

import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { parseAllDocuments } from "yaml";

export function yamlFiles(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => /\.ya?ml$/.test(path));
  return paths.filter((path) => !path.startsWith(".capy")).sort();
}

/** Kubernetes and Compose read 0644 as an octal number, which YAML 1.2 spells 0o644. */
const OCTAL = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  test: /^0[0-7]+$/,
  resolve: (text) => parseInt(text, 8),
};

export function documents(text) {
  const options = { merge: true, uniqueKeys: false, customTags: (tags) => [OCTAL, ...tags] };
  const parsed = parseAllDocuments(text, options);
  assert.deepEqual(parsed.flatMap((document) => document.errors), []);
  return parsed.map((document) => document.toJS({ maxAliasCount: -1 })).filter((data) => data !== null);
}

/** The same for the same data, whatever the order of keys and documents. */
export function canonical(all) {
  const isMap = (value) => value?.constructor === Object;
  const sorted = (map) => Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));
  return all.map((data) => JSON.stringify(data, (_, value) => (isMap(value) ? sorted(value) : value))).sort();
}

export function tokens(text) {
  return countTokens(text.replace(/^[ \t]*#.*\n?/gm, ""));
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function fail(message) {
  console.log(`FAILED ${message}`);
  process.exitCode = 1;
}
