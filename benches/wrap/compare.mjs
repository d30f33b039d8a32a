// Prints the tokens and the time of each job, done in four ways. Usage: compare.mjs CAPY PYTHON ROUNDS
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import console from "node:console";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { createInterface } from "node:readline";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { jobs } from "./jobs.mjs";

const [capy, python, rounds] = process.argv.slice(2);

/** A bare client, so that no SDK's own time is measured. `said` gathers what a model would write and read. */
async function connect(command, ...args) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  let id = 0;
  async function request(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const answer = JSON.parse((await lines.next()).value);
      if (answer.id === id && !answer.method) return answer.result ?? assert.fail(answer.error.message);
    }
  }
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } });
  send({ method: "notifications/initialized" });
  const { tools } = await request("tools/list", {});
  const said = [];
  async function call(name, args) {
    const result = await request("tools/call", { name, arguments: args });
    const text = result.content.map((block) => block.text).join("\n");
    said.push(name + JSON.stringify(args), text);
    if (result.isError) throw new Error(text);
    return { text, data: result.structuredContent };
  }
  return { call, said, tools, close: () => child.stdin.end() };
}

const inCodeMode = async ({ call }, job) => (await call("execute", { code: job.python })).text;
const ways = [
  ["Direct", [python, "shop.py"], ({ call }, job) => job.direct(async (...args) => (await call(...args)).data)],
  ["Code mode, inside", [python, "shop.py", "code"], inCodeMode],
  ["Code mode, wrapping", [python, "shop.py", "proxy"], inCodeMode],
  [
    "Capy",
    [capy, "mcp", "--wrap", "--allow-tool", "all", "--", python, "shop.py"],
    async ({ call }, job) => (await call("shop", { script: job.script })).text,
  ],
];
const clients = await Promise.all(ways.map(([, command]) => connect(...command)));

const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const tokens = [];
const times = [];
for (const job of jobs) {
  const samples = ways.map(() => []);
  const answers = [];
  // The ways take turns, so that a busy moment harms all alike. The first round only warms them up.
  for (let round = 0; round <= Number(rounds); round++) {
    for (const [index, [, , run]] of ways.entries()) {
      clients[index].said.length = 0;
      const start = performance.now();
      answers.push(String(await run(clients[index], job)).replace(/\.0$/, ""));
      if (round > 0) samples[index].push(performance.now() - start);
    }
  }
  assert.equal(new Set(answers).size, 1, `${job.name}: ${[...new Set(answers)].join(" | ")}`);
  tokens.push([job.name, ...clients.map(({ said }) => said.reduce((sum, text) => sum + countTokens(text), 0))]);
  times.push([job.name, ...samples.map((own) => own.sort((a, b) => a - b)[own.length >> 1].toFixed(1))]);
}
const shown = ({ name, description, inputSchema }) => ({ name, description, inputSchema });
tokens.push(["The list of tools", ...clients.map(({ tools }) => countTokens(JSON.stringify(tools.map(shown))))]);
clients.forEach((client) => client.close());

for (const [unit, rows] of [["Tokens", tokens], ["Milliseconds", times]]) {
  [[unit, ...ways.map(([name]) => name)], Array(ways.length + 1).fill("---"), ...rows].forEach(row);
  console.log();
}
