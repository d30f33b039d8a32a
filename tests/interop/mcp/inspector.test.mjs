// The Inspector's lint for schemas that some client or model API would refuse.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";

function inspect(args, options) {
  const home = resolve(mkdtempSync("inspector-"));
  const config = `${home}/servers.json`;
  writeFileSync(config, JSON.stringify({ mcpServers: { capy: { command: "capy-mcp", args } } }));
  const all = ["--cli", "--config", config, "--server", "capy", ...options.split(" ")];
  // By default it would open the user's keychain.
  const env = { ...process.env, HOME: home, MCP_INSPECTOR_SECRET_STORE: "memory" };
  const ran = spawnSync("mcp-inspector", all, { encoding: "utf8", env });
  assert.equal(ran.status, 0, ran.stderr);
  assert.doesNotMatch(ran.stderr, /warning|error/i);
  return JSON.parse(ran.stdout);
}

test("the three tools pass the strict lint", () => {
  assert.equal(inspect(["--allow-write", "gen"], "--method tools/list --strict").tools.length, 3);
});

test("typed tools pass the strict lint", () => {
  const { tools } = inspect(["ops.capy", "--allow-write", "gen"], "--method tools/list --strict --protocol-era modern");
  assert.equal(tools.length, 4);
});

test("a typed tool is called", () => {
  const call = "--method tools/call --tool-name deploy --tool-arg service=web stage=test copies=3";
  assert.equal(inspect(["ops.capy"], call).content[0].text, "deploy web --stage test --copies 3\n");
});
