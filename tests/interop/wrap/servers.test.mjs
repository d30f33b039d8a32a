// The reference servers and Capy itself, wrapped.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { beside, call, callFails, isRunning, journal, mock, scratch, succeeds, until } from "./support.mjs";

const filesystem = (folder) => ["--", "mcp-server-filesystem", folder];
const memory = () => ["--env", `MEMORY_FILE_PATH=${join(scratch(), "graph.jsonl")}`, "--", "mcp-server-memory"];
const everything = ["--", "mcp-server-everything", "stdio"];
const references = { filesystem: filesystem(scratch()), memory: memory(), everything };

test("filesystem: results pass between tools, and arguments keep the schema's order", async () => {
  const folder = scratch();
  writeFileSync(join(folder, "notes.txt"), 'one "1"\ntwo é\nthree\n');
  writeFileSync(join(folder, "settings.json"), '{"targets": [{"name": "final.txt"}]}');
  const script = `
    note = read_text_file "notes.txt" head=2
    settings = read_text_file "settings.json"
    written = write_file "copy.txt" note
    moved = move_file "copy.txt" settings.targets[0].name
    edited = edit_file "final.txt" [
        {oldText: "two é", newText: "note"},  # a string, not the kept result
    ]
    read_text_file path="final.txt"`;
  assert.equal(await call(script, filesystem(folder)), 'one "1"\nnote\n');
  assert.equal(readFileSync(join(folder, "final.txt"), "utf8"), 'one "1"\nnote');
  assert.ok(!existsSync(join(folder, "copy.txt")));
});

test("filesystem: a file of JSON is text for len and contains, and data for a path", async () => {
  const folder = scratch();
  const text = '{ "needs": {"react": "19"} }\n';
  writeFileSync(join(folder, "a.json"), text);
  writeFileSync(join(folder, "list.json"), "[1, 2]");
  const script = 'x = read_text_file "a.json"\nprint [(len x), (contains "react" x), x.needs.react]';
  assert.equal(await call(script, filesystem(folder)), `[${text.length},true,"19"]\n`);
  const { stderr } = await callFails('x = read_text_file "list.json"\nprint (len x)', filesystem(folder));
  assert.match(stderr, /a text that spells a list/);
});

test("memory: structured content is data, and what is only in its text is an error", async () => {
  const graph = 'made = create_entities [{name: "Ada", entityType: "person", observations: []}]\nx = read_graph\n';
  assert.equal(await call(`${graph}print [(len x), (contains "entities" x)]`, memory()), "[2,true]\n");
  assert.match((await callFails(`${graph}print (contains "Ada" x)`, memory())).stderr, /only in the text/);
});

test("filesystem: a fault on a later line stops the script before its first call", async () => {
  const folder = scratch();
  const { stderr } = await callFails('write_file "a.txt" "a"\nedit_file "a.txt" [{oldText: "a"}]', filesystem(folder));
  assert.match(stderr, /edits\[0\]` lacks `newText`[^]*:2:1/);
  assert.ok(!existsSync(join(folder, "a.txt")));
});

test("filesystem: a failed call stops the script and names what had run", async () => {
  const folder = scratch();
  const script = 'write_file "a.txt" "a"\nread_text_file "absent.txt"\nwrite_file "b.txt" "b"';
  const { stdout, stderr } = await callFails(script, filesystem(folder));
  assert.match(stdout, /wrote to a\.txt/);
  assert.match(stderr, /ENOENT[^]*:2:1[^]*1 call had already run: `write_file` \(line 1\)/);
  assert.ok(!existsSync(join(folder, "b.txt")));
});

test("memory: references work inside nested lists and objects", async () => {
  const script = `
    made = create_entities [
        {name: "Ada", entityType: "person", observations: ["made"]},
        {name: "Engine", entityType: "machine", observations: []},
    ]
    linked = create_relations [{from: made.entities[0].name, to: made.entities[-1].name, relationType: "programs"}]
    read_graph`;
  const graph = JSON.parse(await call(script, memory()));
  assert.deepEqual(graph.entities[0].observations, ["made"]);
  assert.deepEqual(graph.relations, [{ from: "Ada", to: "Engine", relationType: "programs" }]);
});

test("everything: hyphens, numbers, enums, structured content and images", async () => {
  const script = `
    sum = get-sum 2 -0.5
    echo sum
    weather = get-structured-content "Chicago"
    get-sum weather.temperature b=weather.temperature
    get-tiny-image`;
  const lines = (await call(script, everything)).trimEnd().split("\n");
  assert.equal(lines[0], "Echo: The sum of 2 and -0.5 is 1.5.");
  assert.match(lines[1], /^The sum of (\d+) and \1 is \d+\.$/);
  assert.equal(JSON.parse(lines.at(-1)).mimeType, "image/png");
  const { stderr } = await callFails('get-structured-content "Chicag"\nget-resource-links 11', everything);
  assert.match(stderr, /Chicago[^]*must be at most 10/);
});

test("Capy wraps itself", async () => {
  const script = `
    checked = capy_check "function hi\\n    arg capture who ident\\n    write who\\nend"
    capy_run checked.id "hi Ann"`;
  assert.equal(await call(script, ["--", "capy-mcp"], { cwd: scratch() }), "Ann\n");
});

for (const [name, server] of Object.entries({ ...references, capy: ["--", "capy-mcp"] })) {
  test(`${name}: the library is formatted and passes its check`, async () => {
    const file = join(scratch(), "wrapped.capy");
    writeFileSync(file, await succeeds(["wrap", ...server]));
    const report = JSON.parse(await succeeds(["check", "--json", file]));
    assert.deepEqual([report.valid, report.warnings, report.open_holes], [true, [], []]);
    await succeeds(["fmt", "--check", file]);
  });
}

test("running a script through the library gives what --dry-run prints", async () => {
  const folder = scratch();
  const input = 'note = read_text_file "notes.txt" head=20\nwrite_file "copy.txt" note\n';
  writeFileSync(join(folder, "files.capy"), await succeeds(["wrap", ...filesystem(folder)]));
  const plan = await succeeds(["run", join(folder, "files.capy"), "-"], { input });
  assert.equal(await call(input, ["--dry-run", ...filesystem(folder)]), plan);
  assert.deepEqual(JSON.parse(plan.split("\n")[1]).arguments, { path: "copy.txt", content: { $ref: ["note"] } });
});

test("the declarations compile under tsc --strict, and refuse wrong calls", async () => {
  const folder = scratch();
  const servers = { ...references, capy: ["--", "capy-mcp"], event: mock(`tools=${beside("awkward-tools.json")}`) };
  for (const [name, server] of Object.entries(servers)) {
    writeFileSync(join(folder, `${name}.ts`), await succeeds(["wrap", "--emit", "ts", "--name", name, ...server]));
  }
  const uses = `
    async function main(): Promise<string | undefined> {
      await filesystem.move_file("a", "b");
      await filesystem.edit_file({ path: "a", edits: [{ oldText: "x", newText: "y" }] });
      await memory.read_graph();
      await memory.read_graph({});
      await everything.get_sum(1, 2);
      await capy.capy_run("library", "script");
      await event_.tree({ label: "a", children: [{ label: "b" }] }, null);
      await event_.delete_(undefined, "now");
      // @ts-expect-error
      await event_.tree({ label: "a", children: [{ label: 1 }] });
      // @ts-expect-error
      await filesystem.write_file("a");
      // @ts-expect-error
      await everything.get_structured_content("Paris");
      // @ts-expect-error
      await memory.create_entities([{ name: "a" }]);
      return (await filesystem.read_text_file("a", undefined, 5)).structuredContent?.content;
    }`;
  writeFileSync(join(folder, "uses.ts"), uses);
  const files = [...Object.keys(servers), "uses"].map((name) => `${name}.ts`);
  const options = { compilerOptions: { strict: true, noEmit: true, types: [], lib: ["es2022", "dom"] }, files };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(options));
  await succeeds(["--strict", "--project", folder], {}, "tsc");
});

test("a module calls the tools, positionally or with an object, and its server ends with the program", async () => {
  const [folder, log] = [scratch(), journal()];
  const servers = { files: filesystem(folder), odd: mock(`tools=${beside("awkward-tools.json")}`, log.option) };
  for (const [name, server] of Object.entries(servers)) {
    writeFileSync(join(folder, `${name}.mts`), await succeeds(["wrap", "--emit", "ts-module", ...server]));
  }
  const program = `
    import * as files from "./files.mjs";
    import * as odd from "./odd.mjs";
    await files.write_file("a.txt", "one\\ntwo");
    console.log((await files.read_text_file("a.txt", undefined, 1)).structuredContent?.content);
    await files.close();
    console.log((await files.read_text_file({ path: "a.txt", tail: 1 })).content[0].text);
    await files.read_text_file("absent").catch((error: Error) => console.log(error.message.includes("ENOENT")));
    for (const result of await Promise.all([odd.tree({ label: "a" }), odd.tree({ root: { label: "a" } })])) {
      console.log(result.content[0].text);
    }`;
  writeFileSync(join(folder, "program.mts"), program);
  const options = "--strict --skipLibCheck --module nodenext --target es2022 --types node".split(" ");
  await succeeds([...options, join(folder, "program.mts")], {}, "tsc");
  const tree = '["tree",{"root":{"label":"a"}}]';
  assert.equal(await succeeds([join(folder, "program.mjs")], {}, "node"), `one\ntwo\ntrue\n${tree}\n${tree}\n`);
  await until("the server has ended", () => !log.pids().some(isRunning));
});
