// Streamable HTTP on both sides: remote servers that the checks start, and `capy serve --wrap`.
import assert from "node:assert/strict";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { URL } from "node:url";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { beside, call, callFails, eras, scratch, serve, start, texts, until } from "./support.mjs";

const { fetch } = globalThis;
const TOKEN = "t0ken-of-the-test";
const store = () => [beside("store.py"), join(scratch(), "journal")];

function running(context, ...args) {
  const { child, done } = start(...args);
  context.after(() => child.kill() && done);
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  const address = async () => {
    await until("an address is printed", () => /http\S+\n/.test(stderr));
    return stderr.match(/http\S+(?=\n)/)[0];
  };
  return { child, done, address };
}

async function remote(context, guard) {
  const probe = createServer();
  await new Promise((resolve) => probe.listen(0, "127.0.0.1", resolve));
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const url = `http://127.0.0.1:${port}/mcp`;
  running(context, "python", [...store(), guard, String(port)]);
  await until("the server listens", () => fetch(url).catch(() => false));
  return url;
}

test("a remote server gets the headers of the command line or of a configuration", async (context) => {
  const url = await remote(context, "token");
  const [config, env] = [join(scratch(), ".mcp.json"), { TOKEN }];
  const entry = { type: "http", url, headers: { Authorization: "Bearer ${TOKEN}" } };
  writeFileSync(config, JSON.stringify({ mcpServers: { store: entry } }));
  for (const server of [["--config", config], ["--legacy", "--url", url, "--header", "Authorization: Bearer ${TOKEN}"]]) {
    assert.equal(await call("x = list_orders open\nprint (len x.rows)", server, { env }), "500\n");
  }
  const { stderr } = await callFails("tick", ["--config", config], { env: { TOKEN: "wr0ng-t0ken" } });
  assert.ok(stderr.includes("credentials") && !stderr.includes("wr0ng"), stderr);
});

test("an OAuth login is asked for once, and kept where only its owner can read it", async (context) => {
  const url = await remote(context, "oauth");
  const env = { XDG_STATE_HOME: scratch() };
  const first = running(context, "capy", ["call", "-", "--url", url], { input: 'greet "Ann"', env });
  assert.match(await (await fetch(await first.address())).text(), /close this page/);
  assert.equal((await first.done).stdout, "Hello, Ann\n");
  assert.equal(await call('greet "Bob"', ["--url", url], { env }), "Hello, Bob\n");
  const logins = join(env.XDG_STATE_HOME, "capy/logins");
  assert.deepEqual(readdirSync(logins).map((name) => statSync(join(logins, name)).mode & 0o777), [0o600]);
});

test("capy serve --wrap guards tools as on a pipe, and keeps clients' names apart", async (context) => {
  const args = ["serve", "--port", "0", "--wrap", "--name", "my tools", "--", "python", ...store()];
  const url = new URL(await running(context, "capy", args).address());
  const answers = { "elicitation/create": () => ({ action: "accept", content: { value: "Ann" } }) };
  const connect = async (mode) => {
    const served = await serve(new StreamableHTTPClientTransport(url), { mode, answers });
    context.after(() => served.client.close());
    return served;
  };
  const [one, other, modern] = await Promise.all([eras.legacy, eras.legacy, eras.modern].map(connect));
  for (const { run, use } of [one, modern]) {
    assert.match(texts(await run("refund 1"))[0], /cannot call/);
    assert.deepEqual(texts(await use("refund", { order_id: 1 })), ["refunded 1"]);
    const steps = [];
    assert.deepEqual(texts(await run("n = count\nprint n + 1", { onprogress: (step) => steps.push(step) })), ["3"]);
    assert.equal(steps.length, 2);
  }
  assert.deepEqual(texts(await one.run("print n")), ["2"]);
  assert.match(texts(await other.run("print n"))[0], /`n` has no value/);
  assert.deepEqual(texts(await modern.run("who")), ["Ann"]);
});
