// Starts the real server and a real browser, and does to the page what a person does.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, globSync, mkdtempSync, readdirSync, renameSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import puppeteer from "puppeteer-core";

/** The browsers take this name for loopback, but unlike `localhost` it makes no secure context. */
export const OTHER_HOST = "capy.test";
const PATIENCE_MS = 30_000;
const downloads = resolve(mkdtempSync("downloads-"));
const SETTINGS = {
  chromium: {
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      `--host-resolver-rules=MAP ${OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
    downloadBehavior: { policy: "allow", downloadPath: downloads },
  },
  "firefox-esr": {
    browser: "firefox",
    extraPrefsFirefox: {
      "network.dns.localDomains": OTHER_HOST,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
    },
  },
};

const executablePath = execFileSync("which", [process.env.BROWSER], { encoding: "utf8" }).trim();
const browser = await puppeteer.launch({
  executablePath,
  acceptInsecureCerts: true,
  defaultViewport: { width: 1280, height: 800 },
  ...SETTINGS[process.env.BROWSER],
});
after(() => browser.close());

/** Tries `check` until it throws no more. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Runs `capy serve` until the test ends, in a new folder with the test libraries. It keeps its port over a restart. */
export async function serve(context, args = [], env = {}) {
  const cwd = resolve(mkdtempSync("server-"));
  for (const file of globSync("*.capy")) copyFileSync(file, `${cwd}/${file}`);
  let child;
  const server = {
    cwd,
    port: 0,
    signal: (name) => child.kill(name),
    stop: () => child.kill("SIGKILL") && once(child, "exit"),
    async start(variables = env) {
      child = spawn("capy", ["serve", "--port", server.port, ...args], { cwd, env: { ...process.env, ...variables } });
      let told = "";
      child.stderr.on("data", (text) => (told += text));
      server.port = await eventually(() => /:(\d+)\/mcp\n/.exec(told)?.[1] ?? assert.fail(told));
      server.url = `http://127.0.0.1:${server.port}/`;
    },
  };
  context.after(() => child.kill("SIGKILL"));
  await server.start();
  return server;
}

/** Opens a tab, in which any uncaught error fails the test. */
export async function visit(context, url) {
  const [page, errors] = [await browser.newPage(), []];
  // Firefox reports here what the preview's policy has stopped.
  page.on("pageerror", ({ message }) => /^Content-Security-Policy.* resource /.test(message) || errors.push(message));
  context.after(async () => {
    if (!page.isClosed()) await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  const EDITOR = ".editor:not([hidden]) textarea";
  const tab = {
    page,
    /** The text of all that matches and can be seen. */
    text: (selector) =>
      page.$$eval(selector, (all) => {
        const visible = all.filter((it) => it.checkVisibility({ visibilityProperty: true }));
        return visible.map((it) => it.textContent).join("\n");
      }),
    shows: (selector, pattern) => eventually(async () => assert.match(await tab.text(selector), pattern)),
    succeeds: () => tab.shows("#status.good", /byte/),
    typed: () => page.$eval(EDITOR, (area) => area.value),
    holds: (pattern) => eventually(async () => assert.match(await tab.typed(), pattern)),
    async choose(list, value) {
      await eventually(async () => assert.ok(await page.$(`${list}:enabled option[value="${value}"]`), value));
      await page.select(list, value);
    },
    async open(library, example) {
      await tab.choose("#library", library);
      if (example !== undefined) await tab.choose("#example", example);
      await tab.succeeds();
    },
    async press(...keys) {
      for (const key of keys) await page.keyboard.down(key);
      for (const key of keys.toReversed()) await page.keyboard.up(key);
    },
    /** Replaces the editor's text at once, as a paste does. */
    fill: (text) =>
      page.$eval(EDITOR, (area, text) => {
        area.focus();
        area.select();
        document.execCommand("insertText", false, text);
      }, text),
    async append(text) {
      await page.focus(EDITOR);
      await tab.press("Control", "End");
      await page.keyboard.type(text);
    },
    switchTo: (name) => page.click(`#input-tabs button:nth-child(${name === "Script" ? 1 : 2})`),
    /** What the clipboard holds, found by pasting it over the editor's text. */
    async pasted() {
      await page.focus(EDITOR);
      await tab.press("Control", "a");
      await tab.press("Control", "v");
      return tab.typed();
    },
    /** Clicks, and gives the path of the file that arrives. */
    async download(button, name) {
      await page.click(button);
      const [arrived, kept] = [`${downloads}/${name}`, `${resolve(mkdtempSync("saved-"))}/${name}`];
      await eventually(() => {
        assert.deepEqual(readdirSync(downloads), [name]);
        assert.ok(existsSync(arrived) && statSync(arrived).size > 0);
      });
      renameSync(arrived, kept);
      return kept;
    },
    /** Runs `look` on the document of the preview. */
    inPreview: (look) =>
      page.evaluate(`(${look})(document.querySelector("#preview").contentDocument.querySelector("iframe").contentDocument)`),
  };
  return tab;
}

export async function open(context, args, env) {
  const server = await serve(context, args, env);
  return { server, tab: await visit(context, server.url) };
}
