// What the list of tools costs a model, unwrapped and wrapped. The rows are those of docs/wrapping.md.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { scratch, serve } from "./support.mjs";

const servers = {
  filesystem: ["mcp-server-filesystem", scratch()],
  memory: ["mcp-server-memory"],
  everything: ["mcp-server-everything", "stdio"],
  git: ["mcp-server-git"],
  sqlite: ["mcp-server-sqlite", "--db-path", join(scratch(), "a.db")],
  time: ["mcp-server-time"],
};

async function list(target) {
  const { client, tools } = await serve(target);
  const all = Object.values(await tools());
  await client.close();
  const seen = all.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return { all, whole: countTokens(JSON.stringify(all)), seen: countTokens(JSON.stringify(seen)) };
}

for (const [name, [command, ...args]] of Object.entries(servers)) {
  test(`${name}: wrapping never costs more, and every tool is named`, async (context) => {
    const own = await list(new StdioClientTransport({ command, args, stderr: "ignore" }));
    const wrapped = [await list(["--", command, ...args]), await list(["--allow-tool", "all", "--", command, ...args])];
    for (const { all, whole, seen } of wrapped) {
      assert.ok(whole <= own.whole && seen <= own.seen, `${whole} > ${own.whole} or ${seen} > ${own.seen}`);
      assert.ok(all.every((tool) => tool.description.length <= 2048));
      assert.ok(own.all.every((tool) => JSON.stringify(all).includes(tool.name)));
    }
    context.diagnostic(`| ${[name, own.all.length, ...[own, ...wrapped].map(({ whole }) => whole)].join(" | ")} |`);
  });
}
