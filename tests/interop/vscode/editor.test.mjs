// Installs the packaged extension in code-server and opens that in Chromium, where `driver/` takes over.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import puppeteer from "puppeteer-core";

test("the packaged extension in a real editor", { timeout: 400_000 }, async (context) => {
  const project = resolve("project");
  mkdirSync(`${project}/[id]`, { recursive: true });
  copyFileSync("menu.capy", `${project}/[id]/menu.capy`);
  copyFileSync(`${process.env.REPOSITORY}/libraries/fastapi/examples/bookshop.fastapi`, `${project}/shop.fastapi`);
  writeFileSync(`${project}/[id]/my.menu`, "menu main\n  link Home\nshow main\n");
  writeFileSync(`${project}/[id]/desktop.menu`, "<Menu></Menu>\n");
  writeFileSync(`${project}/[id]/notes.txt`, "Not a script.\n");

  // The editor takes its PATH from a login shell, which may set its own.
  const program = execFileSync("which", ["capy"], { encoding: "utf8" }).trim();
  mkdirSync(`${project}/.vscode`);
  writeFileSync(`${project}/.vscode/settings.json`, JSON.stringify({ "capy.path": program }));

  // With no gallery, the editor asks no other machine for anything.
  const env = { ...process.env, XDG_CONFIG_HOME: resolve("config"), XDG_DATA_HOME: resolve("data"), EXTENSIONS_GALLERY: "{}" };
  const folder = ["--extensions-dir", resolve("extensions")];
  const packages = ["extension/capy.vsix", "driver/driver.vsix"].flatMap((path) => ["--install-extension", path]);
  execFileSync("code-server", [...folder, ...packages], { env });
  const options = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-workspace-trust";
  const editor = spawn("code-server", [...folder, ...options.split(" "), project], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => process.kill(-editor.pid, "SIGKILL"));
  let told = "";
  editor.stdout.on("data", (text) => (told += text));
  const until = async (look) => {
    while (!look()) await sleep(200, null, { signal: context.signal });
    return look();
  };
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+\//.exec(told));

  const browser = await puppeteer.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    defaultViewport: { width: 1280, height: 720 },
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url, { timeout: 0 });
  await until(() => existsSync(`${project}/report.json`));
  if (process.env.SCREENSHOT) await sleep(2000).then(() => page.screenshot({ path: process.env.SCREENSHOT }));

  const steps = Object.entries(JSON.parse(readFileSync(`${project}/report.json`, "utf8")));
  assert.ok(steps.length > 0);
  for (const [name, outcome] of steps) await context.test(name, () => assert.ok(outcome === "ok", outcome));
});
