// Starts the real server, and connects the official TypeScript clients to it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, globSync, mkdtempSync } from "node:fs";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const CLIENTS = {
  "1.x": { Kind: OldClient, Transport: OldTransport },
  "2.x, legacy": {},
  "2.x, modern": { options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
  "2.x, negotiating": { options: { versionNegotiation: { mode: "auto" } } },
};

/** Runs `capy serve` on a free port until the test ends, in a new folder with the test libraries. */
export async function serve(context, args = [], env = {}) {
  const cwd = mkdtempSync("server-");
  for (const file of globSync("*.capy")) copyFileSync(file, `${cwd}/${file}`);
  const child = spawn("capy", ["serve", "--port", "0", ...args], { cwd, env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  context.after(() => child.kill("SIGKILL"));
  let told = "";
  const url = await new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => {
      const found = /(http:\S+\/)mcp\n/.exec((told += text));
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(told)));
  });
  return { url, cwd, stop: () => child.kill() && exited };
}

export async function connect(context, kind, url, { listChanged, token } = {}) {
  const { Kind = Client, Transport = StreamableHTTPClientTransport, options } = kind;
  const client = new Kind({ name: "interop", version: "1" }, { ...options, listChanged });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const requestInit = token ? { headers: { authorization: `Bearer ${token}` } } : {};
  await client.connect(new Transport(new URL("mcp", url), { requestInit }));
  context.after(() => client.close());
  const call = (name, inputs, settings) =>
    client.callTool({ name, arguments: inputs }, ...(Kind === OldClient ? [undefined, settings] : [settings]));
  const text = async (...all) => (await call(...all)).content[0].text;
  return { client, call, text, errors };
}

/** Cancels `spin` at its second notice of progress, and gives the notices. */
export async function spinAndCancel(call) {
  const [stop, seen] = [new AbortController(), []];
  const onprogress = ({ progress }) => seen.push(progress) === 2 && stop.abort();
  await call("spin", {}, { signal: stop.signal, onprogress }).catch(() => {});
  return seen;
}
