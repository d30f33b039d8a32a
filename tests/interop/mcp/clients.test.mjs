// The official TypeScript clients, against both modes of the server.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

const BUTTON = "extension html\nfunction button\n  arg capture label any\n  write `<button>${label}</button>`\nend\n";

const CLIENTS = {
  "1.x": { Kind: OldClient, Transport: OldTransport },
  "2.x, legacy": {},
  "2.x, modern": { options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
  "2.x, negotiating": { options: { versionNegotiation: { mode: "auto" } } },
};

async function connect(context, { Kind = Client, Transport = StdioClientTransport, options }, args, listChanged) {
  const cwd = mkdtempSync("server-");
  copyFileSync("ops.capy", `${cwd}/ops.capy`);
  const client = new Kind({ name: "interop", version: "1" }, { ...options, listChanged });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new Transport({ command: "capy-mcp", args, cwd, stderr: "ignore" }));
  context.after(() => client.close());
  const call = (name, inputs, settings) =>
    client.callTool({ name, arguments: inputs }, ...(Kind === OldClient ? [undefined, settings] : [settings]));
  return { client, call, cwd, errors };
}

const names = (tools) => tools.map((tool) => tool.name);

for (const [name, kind] of Object.entries(CLIENTS)) {
  describe(name, { timeout: 60_000 }, () => {
    test("checks a library and runs it by id", async (context) => {
      const { client, call, cwd, errors } = await connect(context, kind, ["--allow-write", "gen"]);
      assert.deepEqual(names((await client.listTools()).tools), ["capy_check", "capy_run", "capy_run_file"]);
      const { id, functions } = JSON.parse((await call("capy_check", { library: BUTTON })).content[0].text);
      assert.deepEqual(functions, ["button"]);
      const run = (script, out) => call("capy_run", { library: id, script, out });
      assert.deepEqual((await run('button "Save"')).content, [{ type: "text", text: "<button>Save</button>" }]);
      assert.equal((await run("buton 1")).isError, true);
      await run("button 1", "a.html");
      assert.equal(readFileSync(`${cwd}/gen/a.html`, "utf8"), "<button>1</button>");
      assert.deepEqual(errors, []);
    });

    test("calls typed tools and reads the reference", async (context) => {
      const { client, call, errors } = await connect(context, kind, ["ops.capy"]);
      assert.deepEqual(names((await client.listTools()).tools), ["ops", "deploy", "group", "spin"]);
      const deployed = await call("deploy", { service: "web", stage: "live" });
      assert.equal(deployed.content[0].text, "deploy web --stage live --copies 2\n");
      assert.match((await call("deploy", { service: "web", stage: "live", copies: 10 })).content[0].text, /`copies`/);
      await assert.rejects(call("capy_run", { library: BUTTON, script: "" }), { code: -32602 });
      const [{ uri }] = (await client.listResources()).resources;
      assert.match((await client.readResource({ uri })).contents[0].text, /Deploy a service/);
      assert.deepEqual(errors, []);
    });

    test("sees progress and cancels", async (context) => {
      const { call } = await connect(context, kind, ["ops.capy", "--max-calls", "1", "--max-steps", "1000000000000"]);
      const [stop, seen] = [new AbortController(), []];
      const onprogress = ({ progress }) => seen.push(progress) === 2 && stop.abort();
      await assert.rejects(call("spin", {}, { signal: stop.signal, onprogress }));
      assert.ok(seen[0] < seen[1]);
      // The only thread must be free again.
      assert.equal((await call("group", {})).content[0].text, "(\n)\n");
    });

    test("hears of a saved library", async (context) => {
      let onChanged;
      const changed = new Promise((resolve, reject) => {
        onChanged = (error, tools) => (error ? reject(error) : resolve(tools));
      });
      const { client, cwd } = await connect(context, kind, ["ops.capy"], { tools: { onChanged } });
      await client.listTools();
      appendFileSync(`${cwd}/ops.capy`, "export function added\nend\n");
      assert.ok(names(await changed).includes("added"));
    });
  });
}

test("the instructions and the descriptions take under 700 tokens", async (context) => {
  const { client } = await connect(context, {}, ["--allow-write", "gen"]);
  const { tools } = await client.listTools();
  const described = tools.flatMap((tool) => [tool, ...Object.values(tool.inputSchema.properties)]);
  const count = (texts) => encode([client.getInstructions(), ...texts].join("\n")).length;
  const descriptions = count(described.map(({ description }) => description ?? ""));
  const whole = count(tools.map((tool) => JSON.stringify({ ...tool, annotations: undefined })));
  context.diagnostic(`${descriptions} tokens; ${whole} with the names and schemas as JSON`);
  assert.ok(whole < 700);
});
