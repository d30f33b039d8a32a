import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, URL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

/** A new empty folder, which goes when the run ends. */
export const scratch = () => realpathSync(mkdtempSync(beside("scratch-")));

export const mock = (...faults) => ["--", process.execPath, beside("mock.mjs"), ...faults];

/** Starts a program. `done` resolves to its exit code and output. */
export function start(program, args, { input = "", env = {}, cwd } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return { child, done };
}

export async function succeeds(args, options, program = "capy") {
  const { code, stdout, stderr } = await start(program, args, options).done;
  assert.equal(code, 0, stderr + stdout);
  assert.doesNotMatch(stderr, /^\s*(error|warning): /m);
  return stdout;
}

export async function fails(args, options) {
  const result = await start("capy", args, options).done;
  assert.equal(result.code, 1, result.stderr + result.stdout);
  return result;
}

export const call = (script, server, options) => succeeds(["call", "-", ...server], { ...options, input: script });
export const callFails = (script, server, options) => fails(["call", "-", ...server], { ...options, input: script });

export async function until(what, holds) {
  for (let tries = 0; tries < 400; tries++) {
    if (await holds()) return;
    await sleep(50);
  }
  assert.fail(`gave up waiting until ${what}`);
}

export const eras = { legacy: "legacy", modern: { pin: "2026-07-28" } };
export const texts = (result) => result.content.map((block) => block.text);
export const lines = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);

/** The official client on `capy mcp --wrap`, or on a transport. `answers` are its handlers, by method. */
export async function serve(target, { mode = "legacy", answers = {}, ...options } = {}) {
  const capabilities = Object.fromEntries(Object.keys(answers).map((method) => [method.split("/")[0], {}]));
  const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode }, capabilities, ...options });
  for (const [method, answer] of Object.entries(answers)) client.setRequestHandler(method, answer);
  const args = Array.isArray(target) && ["mcp", "--wrap", "--name", "my tools", ...target];
  await client.connect(args ? new StdioClientTransport({ command: "capy", args, stderr: "ignore" }) : target);
  const use = (name, given = {}, more) => client.callTool({ name, arguments: given }, more);
  const run = (script, more) => use("my_tools", { script }, more);
  const tools = async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
  return { client, use, run, tools };
}

/** What the mock records in `folder`: its process ids, and each message that it gets. */
export function journal(folder = scratch()) {
  const file = join(folder, "journal");
  const entries = () => lines(file).map(JSON.parse);
  return {
    option: `journal=${file}`,
    pids: () => entries().flatMap((entry) => entry.pids ?? []),
    received: (method) => entries().filter((entry) => entry.method === method),
  };
}

/** A zombie has ended; it only waits to be collected. */
export function isRunning(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
