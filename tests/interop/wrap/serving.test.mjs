// `capy mcp --wrap`, as the official client sees it in both protocol eras.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { beside, eras, isRunning, journal, mock, scratch, serve, texts, until } from "./support.mjs";

for (const [era, mode] of Object.entries(eras)) {
  async function connect(context, server, { grant = ["--allow-tool", "all"], answers } = {}) {
    const changes = [];
    const listChanged = { tools: { debounceMs: 0, onChanged: (_, tools) => changes.push(tools) } };
    const served = await serve([...grant, ...server], { mode, listChanged, answers });
    context.after(() => served.client.close());
    return { changes, ...served };
  }

  describe(`a ${era} client`, () => {
    test("gets one tool, described by the brief, that runs scripts", async (context) => {
      const folder = scratch();
      const { client, run } = await connect(context, ["--", "mcp-server-filesystem", folder]);
      const { tools } = await client.listTools();
      assert.deepEqual(tools.map((tool) => [tool.name, tool.inputSchema.required]), [["my_tools", ["script"]]]);
      assert.match(tools[0].description, /move_file <source> <destination>/);
      const result = await run(`
        written = write_file "a" "text"
        text = read_text_file "a"
        copied = write_file "b" text
        read_text_file "b"`);
      assert.deepEqual(texts(result), ["text"]);
      assert.equal(readFileSync(join(folder, "b"), "utf8"), "text");
    });

    test("must itself call a tool that writes, and its roots reach the server", async (context) => {
      const [folder, root] = [scratch(), scratch()];
      const answers = { "roots/list": () => ({ roots: [{ uri: pathToFileURL(root).href }] }) };
      const grant = ["--deny-tool", "move_*"];
      const { run, use, tools } = await connect(context, ["--", "mcp-server-filesystem", folder], { grant, answers });
      assert.deepEqual(Object.keys(await tools()), ["my_tools", "write_file", "edit_file", "create_directory"]);
      await until("the roots apply", async () => texts(await run("list_allowed_directories"))[0].includes(root));
      const path = join(root, "a");
      assert.match(texts(await run(`write_file "${path}" "no"`))[0], /a script cannot call `write_file`/);
      assert.match(texts(await run('move_file "a" "b"'))[0], /no tool `move_file`/);
      await assert.rejects(use("move_file", { source: "a", destination: "b" }), /no tool/);
      assert.ok(!existsSync(path));
      await use("write_file", { path, content: "yes" });
      assert.equal(readFileSync(path, "utf8"), "yes");
    });

    test("gets a passed tool's error with its data, and changes of a resource", async (context) => {
      const { client, use } = await connect(context, mock(), { grant: [] });
      await assert.rejects(use("login"), (error) => error.code === -32042 && JSON.stringify(error.data).includes("/in"));
      const updates = [];
      client.setNotificationHandler("notifications/resources/updated", ({ params }) => updates.push(params.uri));
      if (era === "legacy") await client.subscribeResource({ uri: "mock://a" });
      else await client.listen({ resourceSubscriptions: ["mock://a"] });
      await until("the change arrives", async () => (await use("poke")) && updates.includes("mock://a"));
    });

    test("finds any of 500 tools, though the description stays short", async (context) => {
      const { run, tools } = await connect(context, mock("count=500"));
      const { description } = (await tools()).my_tools;
      assert.ok(description.length < 4096 && description.indexOf("help") < 500 && description.includes("500 in all"));
      assert.match(texts(await run("help 499"))[0], /^tool-499 \[text=\] \[mode="a499"\|"b"\]/);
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
      assert.deepEqual(texts(await run("echo 3")), ['{"value":3}']);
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
