// About the fewest tokens in which any script could give an OpenAPI document.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

import { tokens } from "./measure.mjs";

/** Every key and scalar, but for the targets of references, whose names stand elsewhere. */
function words(value) {
  if (Array.isArray(value)) return value.flatMap(words);
  if (value?.constructor !== Object) return [String(value)];
  return Object.entries(value).flatMap(([key, item]) => (key === "$ref" ? [] : [key, ...words(item)]));
}

function schema(version) {
  return JSON.parse(readFileSync(join(process.env.CAPY_LIBS, "openapi", `schema-${version}.json`), "utf8"));
}

const OF_THE_FORMAT = new Set(words(["3.0", "3.1", "3.2"].map(schema)));

/** The tokens of each distinct name and text that is no word of the format, with a blank before it. */
export function floorOf(documents) {
  const own = [...new Set(words(documents))].filter((word) => !OF_THE_FORMAT.has(word));
  return own.reduce((sum, word) => sum + tokens(` ${word}`), 0);
}
