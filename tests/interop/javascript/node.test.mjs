import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as capy from "capy";

import { generate } from "./agent.js";
import { conformance, deepNesting } from "./checks.mjs";

const { CapyError, Library } = capy;
const BUTTON = "extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend";
const read = (...path) => readFileSync(join(...path), "utf8");

test("conformance", () => {
  const cases = JSON.parse(read("cases.json"));
  assert.ok(cases.length > 300);
  assert.deepEqual(conformance(capy, cases), []);
});

test("deep nesting", () => assert.deepEqual(deepNesting(capy), []));

test("bundled libraries give their expected output", () => {
  const examples = readdirSync(process.env.LIBRARIES, { recursive: true }).filter((path) => path.endsWith(".expected"));
  assert.ok(examples.length > 0);
  for (const example of examples) {
    const [name] = example.split("/");
    const expected = join(process.env.LIBRARIES, example);
    const { main, files } = Library.named(name).generate(read(expected.replace(/expected$/, name)));
    if (statSync(expected).isFile()) assert.equal(main, read(expected));
    for (const [path, text] of Object.entries(files)) assert.equal(text, read(expected, path));
  }
});

test("an error has its diagnostics", () => {
  assert.throws(
    () => new Library(BUTTON).run("button 1\nbuton 2"),
    (error) => error instanceof CapyError && error.diagnostics[0].labels[0].line === 2 && /did you mean/.test(error.message),
  );
  assert.throws(() => Library.named("postgre"), /postgres/);
});

test("calls, checks and descriptions", () => {
  const library = new Library(BUTTON);
  assert.equal(library.call("button", { label: 'a"<b' }).main, "<button>a&quot;&lt;b</button>");
  assert.deepEqual(library.check("button 1"), []);
  assert.match(library.brief(), /button <label/);
  assert.match(library.grammar("lark"), /"button"/);
  assert.equal(library.describe().functions[0].name, "button");
});

test("no value changes on its way in", () => {
  const library = new Library(BUTTON);
  assert.throws(() => library.run('button "\ud83c"'), TypeError);
  assert.throws(() => library.run(undefined), TypeError);
  assert.throws(() => library.call("button", { label: NaN }), TypeError);
});

test("limits hold", () => {
  assert.throws(() => new Library(BUTTON, { limits: { steps: 1000 } }).run("button 1\n".repeat(9000)), /1000/);
  assert.throws(() => new Library(BUTTON, { limits: { step: 1 } }), /step/);
});

test("the agent example mends its script", async () => {
  const ask = async (messages) => (messages.at(-1).content.includes("did you mean") ? "button Save" : "buton Save");
  assert.equal(await generate(new Library(BUTTON), "a button", ask), "<button>Save</button>");
});

test("the manual", async () => {
  const code = read(process.env.LIBRARIES, "../docs/bindings.md").split("```js\n")[1].split("```")[0];
  writeFileSync("manual.js", `${code}export { schema };`);
  assert.match((await import("./manual.js")).schema, /CREATE TABLE/);
});
