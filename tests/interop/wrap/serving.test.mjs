// `capy mcp --wrap`, as the official client sees it in both protocol eras.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beside, isRunning, journal, mock, scratch, until } from "./support.mjs";

for (const [era, mode] of Object.entries({ legacy: "legacy", modern: { pin: "2026-07-28" } })) {
  async function connect(context, server) {
    const changes = [];
    const listChanged = { tools: { debounceMs: 0, onChanged: (_, tools) => changes.push(tools) } };
    const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode }, listChanged });
    const args = ["mcp", "--wrap", "--name", "my tools", ...server];
    await client.connect(new StdioClientTransport({ command: "capy", args, stderr: "ignore" }));
    context.after(() => client.close());
    const run = (script, options) => client.callTool({ name: "my_tools", arguments: { script } }, options);
    return { client, changes, run };
  }
  const texts = (result) => result.content.map((block) => block.text);

  describe(`a ${era} client`, () => {
    test("gets one tool, described by the brief, that runs scripts", async (context) => {
      const folder = scratch();
      const { client, run } = await connect(context, ["--", "mcp-server-filesystem", folder]);
      const { tools } = await client.listTools();
      assert.deepEqual(tools.map((tool) => [tool.name, tool.inputSchema.required]), [["my_tools", ["script"]]]);
      assert.match(tools[0].description, /move_file .*source.*destination[^]*oldText|oldText[^]*move_file/);
      const result = await run(`
        written = write_file "a" "text"
        text = read_text_file "a"
        copied = write_file "b" text
        read_text_file "b"`);
      assert.deepEqual(texts(result), ["text"]);
      assert.equal(readFileSync(join(folder, "b"), "utf8"), "text");
    });

    test("gets failures as errors, with the earlier results", async (context) => {
      const { client, run } = await connect(context, mock());
      const failed = await run("echo 1\nrefuse");
      assert.equal(failed.isError, true);
      assert.match(texts(failed)[0], /quota exceeded[^]*already run: `echo`/);
      assert.equal(texts(failed)[1], '{"value":1}');
      assert.match(texts(await run("ecko 1"))[0], /did you mean `echo`/);
      assert.match(texts(await run("large 5000000"))[0], /larger than the limit/);
      const extra = await client.callTool({ name: "my_tools", arguments: { script: "echo", command: "true" } });
      assert.match(texts(extra)[0], /no input `command`/);
      await assert.rejects(client.callTool({ name: "echo", arguments: {} }), /no tool `echo`/);
      assert.match(texts(await run("crash"))[0], /exit status: 3/);
      assert.match(texts(await run("echo"))[0], /has ended/);
    });

    test("can cancel, and the server hears of it", async (context) => {
      const log = journal();
      const { client, run } = await connect(context, mock(log.option));
      const controller = new globalThis.AbortController();
      const running = run("hang\necho 1", { signal: controller.signal });
      await until("the call arrives", () => log.received("tools/call").length);
      controller.abort();
      await assert.rejects(running);
      await until("the cancellation arrives", () => log.received("notifications/cancelled").length);
      assert.equal(log.received("notifications/cancelled")[0].params.requestId, log.received("tools/call")[0].id);
      assert.deepEqual(texts(await run("echo 2")), ['{"value":2}']);
      assert.equal(log.received("tools/call").length, 2);
      await client.close();
      await until("the server has ended", () => !log.pids().some(isRunning));
    });

    const servers = { legacy: mock(), modern: ["--", process.execPath, beside("modern.mjs")] };
    for (const [kind, server] of Object.entries(servers)) {
      test(`follows the changes of a ${kind} server`, async (context) => {
        const { changes, run } = await connect(context, server);
        assert.equal((await run("fresh")).isError, true);
        await run("grow");
        await until("the change is announced", () => changes.length);
        assert.match(changes[0][0].description, /fresh/);
        assert.ok(!(await run("fresh")).isError);
      });
    }

    test("keeps the last good tools when a new list is broken", async (context) => {
      const log = journal();
      const { run } = await connect(context, mock(log.option));
      const listings = log.received("tools/list").length;
      await run("spoil");
      await until("the tools are listed again", () => log.received("tools/list").length > listings);
      assert.deepEqual(texts(await run("echo 1")), ['{"value":1}']);
    });
  });
}
