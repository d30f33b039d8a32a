// Times one call of each engine on the workloads in the folders that are named, by the method of calls.py.
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";

import { Library } from "capy";
import { Environment } from "minijinja-js";
import nunjucks from "nunjucks";

const ROUNDS = 7;

/** @param {number[]} numbers */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** @param {string} folder @returns {(() => string)[]} */
function contenders(folder) {
  const names = ["lib.capy", "script.capy", "template.j2", "data.json"];
  const [library, script, template, data] = names.map((name) => readFileSync(join(folder, name), "utf8"));
  const [loaded, facts] = [new Library(library), JSON.parse(data)];
  const inNunjucks = template.replace(/map\(attribute=(".*?")\)\|sum/, "sum($1)");
  const compiled = nunjucks.compile(inNunjucks, new nunjucks.Environment(null, { autoescape: false }));
  const minijinja = new Environment();
  minijinja.addTemplate("main", template);
  return [
    () => loaded.run(script),
    () => compiled.render(JSON.parse(data)),
    () => minijinja.renderTemplate("main", JSON.parse(data)),
    () => compiled.render(facts),
    () => minijinja.renderTemplate("main", facts),
  ];
}

/** @param {() => string} call @param {number} repeats */
function milliseconds(call, repeats) {
  const start = performance.now();
  // Counting its bytes makes V8 join a string that it holds in pieces, as any use of it would.
  for (let left = repeats; left > 0; left--) Buffer.byteLength(call());
  return (performance.now() - start) / repeats;
}

console.log("| Workload | Statements | Capy | Nunjucks | MiniJinja | Nunjucks, in memory | MiniJinja, in memory |");
for (const size of process.argv.slice(2)) {
  for (const workload of readdirSync(size)) {
    const calls = contenders(join(size, workload));
    const expected = readFileSync(join(size, workload, "expected.txt"), "utf8");
    if (calls.some((call) => call() !== expected)) throw new Error(`${size}/${workload}: the outputs differ`);
    const repeats = Math.ceil(20_000 / Number(basename(size)));
    const rounds = Array.from({ length: ROUNDS }, () => calls.map((call) => milliseconds(call, repeats)));
    const ratios = calls.map((_, index) => `${median(rounds.map((times) => times[index] / times[0])).toFixed(1)}x`);
    const own = median(rounds.map((times) => times[0])).toFixed(3);
    console.log(`| ${workload} | ${basename(size)} | ${own} ms | ${ratios.slice(1).join(" | ")} |`);
  }
}
