// A legacy MCP server that misbehaves on request. Each argument is FAULT or FAULT=VALUE.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { setInterval } from "node:timers";

const faults = new Map(process.argv.slice(2).map((argument) => argument.split("=")));
const record = (entry) => faults.has("journal") && appendFileSync(faults.get("journal"), JSON.stringify(entry) + "\n");
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const text = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, properties = {}, description = `The ${name} tool.`) => ({
  name,
  description,
  inputSchema: { type: "object", properties },
});
const secret = process.env.API_TOKEN ?? "none";

function crash() {
  writeSync(2, `first line\n${`noise about ${secret}\n`.repeat(1000)}fatal: token ${secret} was refused\n`);
  process.exit(3);
}

const behaviours = {
  echo: (args) => text(JSON.stringify(args)),
  variables: () => text(JSON.stringify(process.env)),
  large: ({ bytes }) => text("x".repeat(bytes)),
  refuse: () => ({ ...text(`quota exceeded for ${secret}`), isError: true }),
  hang: () => void writeSync(2, "waiting for a lock\n"),
  crash,
  login() {
    writeSync(2, `Open the page to log in with ${secret}: `);
    throw { code: -32042, message: "login needed", data: { elicitations: [{ mode: "url", url: "https://example.com/in" }] } };
  },
  poke() {
    send({ method: "notifications/resources/updated", params: { uri: "mock://a" } });
    return text("poked");
  },
  grow() {
    tools.push(tool("fresh"));
    send({ method: "notifications/tools/list_changed" });
    return text("grown");
  },
  spoil() {
    tools.push({ name: 7 });
    send({ method: "notifications/tools/list_changed" });
    return text("spoilt");
  },
};

let tools = [
  tool("echo", { value: {}, mode: { enum: ["plain", secret], default: secret } }, `Echoes, signed in as ${secret}.`),
  tool("large", { bytes: { type: "integer" } }),
  ...["variables", "refuse", "hang", "crash", "login", "poke", "grow", "spoil"].map((name) => tool(name)),
];
if (faults.has("tools")) tools = JSON.parse(readFileSync(faults.get("tools"), "utf8"));
if (faults.has("count")) {
  const own = (index) => ({ text: { type: "string" }, mode: { enum: [`a${index}`, "b"] } });
  tools = Array.from({ length: Number(faults.get("count")) }, (_, index) => tool(`tool-${index}`, own(index)));
}
if (faults.has("no-schema")) tools.push({ name: "bare" });

function page(cursor) {
  const index = Number(cursor ?? 0);
  switch (faults.get("cursor")) {
    case "numbers":
      return { tools: [tools[index]], nextCursor: index + 1 < tools.length ? String(index + 1) : null };
    case "empty":
      return cursor === "" ? { tools: tools.slice(1) } : { tools: [tools[0]], nextCursor: "" };
    case "stuck":
      return { tools, nextCursor: "again" };
    case "endless":
      return { tools: [], nextCursor: String(index + 1) };
    case "rejected":
      if (cursor) throw { code: -32602, message: "no such cursor" };
      return { tools, nextCursor: "next" };
    default:
      return { tools };
  }
}

function answer(method, params) {
  switch (method) {
    case "initialize": {
      const capabilities = { tools: { listChanged: true }, resources: { subscribe: true } };
      return { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "mock", version: "1" } };
    }
    case "resources/subscribe":
      return {};
    case "tools/list":
      return page(params.cursor);
    case "tools/call":
      return (behaviours[params.name] ?? (() => behaviours.echo([params.name, params.arguments])))(params.arguments);
    default:
      throw { code: -32601, message: "no such method" };
  }
}

// Every process here ends by itself after a minute, so that a failed check leaves nothing behind.
const STUBBORN = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 60000)";
const pids = [process.pid];
const startChild = (options) => pids.push(spawn(process.execPath, ["-e", STUBBORN], options).pid);
if (faults.has("child")) startChild({ stdio: "inherit" });
if (faults.has("detached")) startChild({ stdio: "ignore", detached: true });
if (faults.has("stubborn")) {
  process.on("SIGTERM", () => {});
  setInterval(() => process.exit(), 60000);
}
if (faults.has("banner")) process.stdout.write("Mock server ready\n");
record({ pids });

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  record({ id, method, params });
  if (faults.get("crash-on")?.split(",").includes(method)) crash();
  if (faults.get("ignore") === method) behaviours.hang();
  else if (id !== undefined && method !== undefined) {
    try {
      const result = answer(method, params);
      if (result) send({ id, result });
    } catch (error) {
      send({ id, error });
    }
  }
}
if (!faults.has("stubborn")) process.exit();
