// Two replicas behind nginx, which is set up with the block that the manual shows.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { CLIENTS, connect, serve, spinAndCancel } from "./support.mjs";

const MANUAL = /```nginx\n([^`]*)```/.exec(readFileSync(process.env.HTTP_DOCS, "utf8"))[1];
const ROUND_ROBIN = MANUAL.replace(/^ *hash .*\n/m, "");
const token = "sesame";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function balance(context, block, args) {
  const start = () => serve(context, ["--record=runs", ...args], { CAPY_TOKEN: token });
  const [replicas, port] = [[await start(), await start()], await freePort()];
  const own = block
    .replace("listen 8080", `listen 127.0.0.1:${port}`)
    .replace(/127\.0\.0\.1:900([12])\b/g, (_, number) => new URL(replicas[number - 1].url).host);
  const folder = resolve(mkdtempSync("nginx-"));
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid pid; events {} http { access_log off; ${paths.join("")} ${own} }`;
  writeFileSync(`${folder}/nginx.conf`, config);
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "errors"], { stdio: "inherit" });
  context.after(() => nginx.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}/`;
  while (!(await fetch(`${url}healthz`).catch(() => null))?.ok) {
    assert.equal(nginx.exitCode, null);
    await setTimeout(50);
  }
  return { url, replicas };
}

for (const name of ["1.x", "2.x, modern"]) {
  test(`${name}: calls go to either replica, and outlive one`, { timeout: 60_000 }, async (context) => {
    const { url, replicas } = await balance(context, ROUND_ROBIN, ["ops.capy"]);
    const { text } = await connect(context, CLIENTS[name], url, { token });
    const deploy = async (service) =>
      assert.equal(await text("deploy", { service, stage: "live" }), `deploy ${service} --stage live --copies 2\n`);
    const deployMany = () => Promise.all(Array.from({ length: 20 }, (_, number) => deploy(`web${number}`)));
    await deployMany();
    for (const { cwd } of replicas) assert.ok(readdirSync(`${cwd}/runs`).length > 5);
    assert.deepEqual(await replicas[0].stop(), [0, null]);
    await deployMany();
  });

  test(`${name}: progress and cancellation pass through`, { timeout: 60_000 }, async (context) => {
    const { url, replicas } = await balance(context, MANUAL, ["ops.capy", "--max-steps", "1000000000000"]);
    const { call } = await connect(context, CLIENTS[name], url, { token });
    assert.equal((await spinAndCancel(call)).length, 2);
    await call("group", {});
    // A call that was still running would hold its replica up.
    for (const replica of replicas) assert.deepEqual(await replica.stop(), [0, null]);
  });
}

test("a library's text runs on either replica, and a miss of its id asks for the text", async (context) => {
  const { url } = await balance(context, ROUND_ROBIN, []);
  const { text } = await connect(context, CLIENTS["2.x, modern"], url, { token });
  const library = 'function hi\n  write "hello"\nend\n';
  const { id } = JSON.parse(await text("capy_check", { library }));
  assert.match(await text("capy_run", { library: id, script: "hi" }), /send the library again/);
  for (const sent of [library, library, id, id]) {
    assert.equal(await text("capy_run", { library: sent, script: "hi" }), "hello");
  }
});
