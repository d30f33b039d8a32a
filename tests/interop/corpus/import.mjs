// Each file must import, and its script must give the same data, as an independent YAML parser reads both.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";

import { floorOf } from "./floor.mjs";
import { canonical, documents, fail, median, tokens, yamlFiles } from "./measure.mjs";

/** The least median of a file's tokens over those of its script. */
const GOALS = { kubernetes: 3, openapi: 2.5, compose: 1.6, "github-actions": 1.5 };

/** For a library that is short of its goal, the median that it must not fall below. */
const REACHED = { openapi: 2 };

const [capy, corpus, ...chosen] = process.argv.slice(2);

function libraryOf(path, [data]) {
  const folder = path.split("/")[0];
  if (folder in GOALS) return folder;
  return data.kind ? "kubernetes" : data.openapi ? "openapi" : data.jobs ? "github-actions" : "compose";
}

function importAndRun(library, file) {
  const folder = mkdtempSync(join(tmpdir(), "capy-corpus-"));
  const call = (words, input) => execFileSync(capy, words, { input, cwd: folder, encoding: "utf8", stdio: "pipe" });
  try {
    const script = call(["import", library, file]);
    const main = call(["run", library, "-", "--allow-risk", "all", "--out-dir", "."], script);
    const texts = [main, ...yamlFiles(folder).map((path) => readFileSync(join(folder, path), "utf8"))];
    return { script, made: texts.flatMap(documents) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const ratios = {};
const ceilings = [];
for (const path of yamlFiles(corpus)) {
  const text = readFileSync(join(corpus, path), "utf8");
  const wanted = documents(text);
  const library = libraryOf(path, wanted);
  if (chosen.length > 0 && !chosen.includes(library)) continue;
  try {
    const { script, made } = importAndRun(library, join(corpus, path));
    assert.deepEqual(canonical(made), canonical(wanted));
    const ratio = tokens(text) / tokens(script);
    console.log(`${ratio.toFixed(2)}x ${tokens(text)} / ${tokens(script)} ${path}`);
    // Families of similar files would outweigh the rest.
    if (path.startsWith(`${library}/`)) (ratios[library] ??= []).push(ratio);
    if (library === "openapi") ceilings.push(tokens(text) / floorOf(wanted));
  } catch (error) {
    fail(`${path}: ${error.message}`);
  }
}
for (const [library, all] of Object.entries(ratios)) {
  const line = `${library}: median ${median(all).toFixed(2)}x of ${all.length} files; the goal is ${GOALS[library]}x`;
  if (median(all) < (REACHED[library] ?? GOALS[library])) fail(line);
  else console.log(median(all) < GOALS[library] ? `${line}, which is not met` : line);
}
if (ceilings.length > 0) {
  console.log(`openapi: median ${median(ceilings).toFixed(2)}x for each distinct name and text once, with no structure`);
}
