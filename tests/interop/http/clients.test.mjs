// The official TypeScript clients, in both protocol eras.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { describe, test } from "node:test";

import { CLIENTS, connect, serve, spinAndCancel } from "./support.mjs";

for (const [name, kind] of Object.entries(CLIENTS)) {
  describe(name, { timeout: 60_000 }, () => {
    test("needs the token, and then runs a library of its own", async (context) => {
      const { url } = await serve(context, [], { CAPY_TOKEN: "sesame" });
      await assert.rejects(connect(context, kind, url, { token: "wrong" }));
      const { client, call, text, errors } = await connect(context, kind, url, { token: "sesame" });
      assert.equal((await client.listTools()).tools.length, 3);
      const { id } = JSON.parse(await text("capy_check", { library: 'function hi\n  write "héllo"\nend\n' }));
      assert.equal(await text("capy_run", { library: id, script: "hi" }), "héllo");
      await assert.rejects(call("missing", {}), { code: -32602 });
      assert.deepEqual(errors, []);
    });

    test("sees progress, and cancels with or without it", async (context) => {
      const { url } = await serve(context, ["ops.capy", "--max-calls", "1", "--max-steps", "1000000000000"]);
      const { call, text } = await connect(context, kind, url);
      const [first, second] = await spinAndCancel(call);
      assert.ok(first < second);
      await assert.rejects(call("spin", {}, { signal: AbortSignal.timeout(500) }));
      // The only thread must be free again.
      assert.equal(await text("group", {}), "(\n)\n");
    });

    test("hears of a saved library, and does not keep the server from stopping", async (context) => {
      const { url, cwd, stop } = await serve(context, ["ops.capy"]);
      const { promise: changed, resolve, reject } = Promise.withResolvers();
      const onChanged = (error, tools) => (error ? reject(error) : resolve(tools));
      const { client } = await connect(context, kind, url, { listChanged: { tools: { onChanged } } });
      const [{ uri }] = (await client.listResources()).resources;
      assert.match((await client.readResource({ uri })).contents[0].text, /Deploy a service/);
      appendFileSync(`${cwd}/ops.capy`, "export function added\nend\n");
      assert.ok((await changed).some((tool) => tool.name === "added"));
      assert.deepEqual(await stop(), [0, null]);
    });
  });
}
