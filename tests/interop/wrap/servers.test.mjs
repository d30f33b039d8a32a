// The reference servers and Capy itself, wrapped.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { beside, call, callFails, mock, scratch, succeeds } from "./support.mjs";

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

test("filesystem: a fault on a later line stops the script before its first call", async () => {
  const folder = scratch();
  const { stderr } = await callFails('write_file "a.txt" "a"\nedit_file "a.txt" [{oldText: "a"}]', filesystem(folder));
  assert.match(stderr, /edits\[0\].*"newText" is a required property[^]*:2:1/);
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
  assert.match(stderr, /Chicago[^]*at most 10/);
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

async function listTokens(command, ...args) {
  const client = new Client({ name: "counter", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  const { tools } = await client.listTools();
  await client.close();
  const inputsOnly = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return { tools, whole: countTokens(JSON.stringify(tools)), inputsOnly: countTokens(JSON.stringify(inputsOnly)) };
}

test("the briefs cost at most a third of the servers' own tools/list", async (context) => {
  const total = { own: 0, brief: 0 };
  for (const [name, server] of Object.entries(references)) {
    const own = await listTokens(...server.slice(server.indexOf("--") + 1));
    const wrapped = await listTokens("capy", "mcp", "--wrap", ...server);
    const brief = countTokens(wrapped.tools[0].description);
    context.diagnostic(`| ${[name, own.tools.length, own.whole, own.inputsOnly, brief, wrapped.whole].join(" | ")} |`);
    total.own += own.whole;
    total.brief += brief;
  }
  assert.ok(total.brief * 3 <= total.own);
});
