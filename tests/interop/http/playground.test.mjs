// The playground in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { serve } from "./support.mjs";

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

async function open(context, args, env) {
  const server = await serve(context, args, env);
  const [page, complaints] = [await browser.newPage(), []];
  page.setDefaultTimeout(20_000);
  context.after(() => page.close());
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await page.goto(server.url);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  return { ...server, page, complaints, shows, script: page.getByRole("textbox", { name: "Script" }) };
}

test("each bundled library gives what the command line does", async (context) => {
  const { page, script, shows, complaints } = await open(context);
  await shows("#status", "byte");
  const names = await page.locator("#library option").evaluateAll((options) => options.map(({ value }) => value));
  for (const name of names.toReversed()) {
    await Promise.all([page.waitForResponse("**/api/run"), page.selectOption("#library", name)]);
    await shows("#output-text", /\S/);
    assert.equal(await page.locator("#problems .error").count(), 0, name);
  }
  await Promise.all([page.waitForResponse("**/api/run"), page.selectOption("#library", "postgres")]);
  await shows("#output-text", /\S/);
  const printed = execFileSync("capy", ["run", "postgres", "-"], { input: await script.inputValue(), encoding: "utf8" });
  assert.equal(await page.textContent("#output-text"), printed);
  assert.deepEqual(complaints, []);
});

test("output, diagnostics and the reference follow the typing", async (context) => {
  const { page, script, shows, complaints } = await open(context);
  await page.selectOption("#library", { label: "Write your own" });
  await shows("#output-text", "<h1>Hello</h1>");
  await script.fill('title "😀 <b>"\n\nshout');
  await shows("#status", "1 error in the script");
  await shows(".line:nth-child(3).error mark", "shout");
  await page.click("#problems button");
  assert.deepEqual(await script.evaluate((area) => [area.matches(":focus"), area.selectionStart]), [true, 16]);

  await page.getByRole("tab", { name: "Library" }).click();
  await page.getByRole("textbox", { name: "Library text" }).press("Control+End");
  await page.keyboard.type('# Be loud.\nfunction shout\n  write "HEY"\n');
  await shows("#status", "in the library");
  await page.keyboard.type("end");
  await shows("#reference", "Be loud");
  await shows("#output-text", "<h1>😀 &lt;b&gt;</h1>\nHEY");
  assert.equal(await page.locator(".line.error").count(), 0);

  await page.reload();
  await shows("#output-text", "HEY");
  await page.click("#reset");
  await shows("#output-text", "<h1>Hello</h1>");
  assert.deepEqual(complaints, []);
});

test("the locked mode asks for the token, works by keyboard and follows a save", async (context) => {
  const { page, shows, cwd } = await open(context, ["site.capy"], { CAPY_TOKEN: "sesame" });
  await shows("dialog[open]", "needs a token");
  await page.keyboard.type("wrong\n");
  await shows("#token-refused", "refused");
  await page.keyboard.type("sesame\n");
  await shows("#reference", "markup");
  assert.deepEqual(await page.locator("#library option, #input-tabs button").allTextContents(), ["site", "Script"]);

  const tabTo = async (selector) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 15, `Tab does not reach ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("textarea");
  await page.keyboard.type('markup "typed"\nadded');
  await shows("#status", "1 error");
  appendFileSync(`${cwd}/site.capy`, "function added\nend\n");
  await shows("#status", "2 files");
  await tabTo("#output-tabs button");
  await page.keyboard.press("ArrowRight");
  await shows("#output-text", "h1 { color");
  await tabTo("#reference");
});

test("the preview is styled, but runs no script and fetches nothing", async (context) => {
  const fetched = [];
  const other = createServer((request, response) => fetched.push(request.url) && response.end()).listen(0, "127.0.0.1");
  await once(other, "listening");
  context.after(() => other.close().closeAllConnections());
  const elsewhere = `http://127.0.0.1:${other.address().port}`;
  const { page, script, shows } = await open(context, ["site.capy"]);
  await shows("#reference", "markup");
  const markup = `<h1>Safe</h1><script>document.body.append('ran')</script><img src=${elsewhere}/image>
    <iframe src=${elsewhere}/frame></iframe><meta http-equiv=refresh content='0;${elsewhere}/refresh'>
    <a href=${elsewhere}/link>out</a> <a href=#top>up</a>`;
  await script.fill(`markup ${JSON.stringify(markup)}`);
  await shows("#output-text", "Safe");
  await page.click("#preview-toggle");
  const preview = page.frameLocator("#preview").frameLocator("iframe");
  assert.equal(await preview.locator("h1").evaluate((h1) => getComputedStyle(h1).color), "rgb(0, 128, 0)");
  assert.doesNotMatch(await preview.locator("body").innerText(), /ran/);
  for (const link of await preview.locator("a").all()) await link.click();
  await page.waitForTimeout(300);
  assert.equal(await preview.locator("h1").innerText(), "Safe");
  assert.deepEqual(fetched, []);
});
