// Learns from three quarters of each family, and imports the rest. Each quarter takes its turn.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

import { canonical, documents, fail, median, tokens, yamlFiles } from "./measure.mjs";

/** The least median of a file's tokens over those of its script. Comment lines count on neither side. */
const GOAL = 5;

const [capy, families] = process.argv.slice(2);

function heldOutRatios(known, unseen) {
  const folder = mkdtempSync(join(tmpdir(), "capy-learn-"));
  const call = (words, input) => execFileSync(capy, words, { input, cwd: folder, encoding: "utf8", stdio: "pipe" });
  try {
    call(["learn", ...known, "--out-dir", "house"]);
    return unseen.map((file) => {
      const [text, script] = [readFileSync(file, "utf8"), call(["import", "house", file])];
      const made = call(["run", "house", "-", "--allow-risk", "all"], script);
      assert.deepEqual(canonical(documents(made)), canonical(documents(text)), file);
      return tokens(text) / tokens(script);
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const all = [];
for (const family of readdirSync(families).sort()) {
  const files = yamlFiles(join(families, family)).map((path) => join(families, family, path));
  const quarter = (turn, isUnseen) => files.filter((_, index) => (index % 4 === turn) === isUnseen);
  const ratios = [0, 1, 2, 3].flatMap((turn) => heldOutRatios(quarter(turn, false), quarter(turn, true)));
  console.log(`${family}: median ${median(ratios).toFixed(1)}x of ${ratios.map((it) => it.toFixed(1)).join(" ")}`);
  all.push(...ratios);
}
const line = `learned libraries: median ${median(all).toFixed(2)}x of ${all.length} unseen files; the goal is ${GOAL}x`;
if (median(all) >= GOAL) console.log(line);
else fail(line);
