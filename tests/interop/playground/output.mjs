// The output: its files, its preview, and taking it away.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually, open } from "./support.mjs";

const scrolled = (tab) => tab.page.$eval("#output-panel", (panel) => panel.scrollTop);

test("the output of an earlier script is marked, also as a copy and a download", async (context) => {
  const { tab } = await open(context);
  await tab.open("");
  const good = await tab.text("#output-text");
  assert.equal(readFileSync(await tab.download("#download", "output.html"), "utf8"), good);
  await tab.append("wrong");
  await tab.shows("#outdated", /outdated/);
  await tab.download("#download", "outdated-output.html");
  await tab.page.click("#copy");
  await tab.shows("#copy", /Copied, but outdated/);
  assert.equal(await tab.pasted(), good);
});

test("files have a tree, open at their top, and fit a phone", async (context) => {
  const { tab } = await open(context);
  await tab.open("fastapi", "bookshop");
  const pick = (path) => tab.page.click(`#files [title="${path}"]`);
  await pick("tests/test_books.py");
  await tab.page.$eval("#output-panel", (panel) => panel.scrollTo(0, 400));
  assert.ok((await scrolled(tab)) > 0);
  await pick("tests/test_orders.py");
  assert.equal(await scrolled(tab), 0);

  await tab.page.setViewport({ width: 390, height: 760 });
  await tab.shows("#files", /^$/);
  await tab.page.click("#files-toggle");
  const clipped = (all) => all.filter((it) => it.getBoundingClientRect().right > 390).map((it) => it.outerHTML.slice(0, 80));
  assert.deepEqual(await tab.page.$$eval("#files button, .bar :not(option), header :not(option)", clipped), []);
  assert.ok((await tab.page.evaluate(() => document.documentElement.scrollWidth)) <= 390);
  await pick("pyproject.toml");
  await tab.shows("#output-text", /\[project\]/);
  assert.equal(await tab.text("#files"), "");

  await tab.open("");
  await tab.switchTo("Library");
  await tab.fill('file "nothing.txt"\n  write ""\nend\n');
  await tab.switchTo("Script");
  await tab.fill("\n");
  await tab.shows("#output-note", /This file is empty/);
});

test("of a large output only what is in view is drawn, and a limit gets advice for the page", async (context) => {
  const { tab, server } = await open(context, ["site.capy", "--max-result", "4000000"]);
  const numbers = (count) => JSON.stringify([...Array(count).keys()]);
  writeFileSync(`${server.cwd}/site.capy`, `extension yaml
function rows
  arg capture groups any
  for group in groups
    for row in ${numbers(1000)}
      write \`  - name: "row \${group * 1000 + row}" # one of many, many rows\n\`
    end
  end
end
`);
  await tab.shows("#reference", /rows/);
  await tab.fill(`rows ${numbers(70)}`);
  await tab.shows("#status.good", /3,\d{3},\d{3} bytes/);
  await tab.shows("#output-text .string", /"row 0"/);
  assert.ok((await tab.page.$$eval("#output-text *", (all) => all.length)) < 5000);
  await eventually(async () => {
    await tab.page.$eval("#output-panel", (panel) => panel.scrollTo(0, panel.scrollHeight));
    assert.match(await tab.text("#output-text .string"), /"row 69999"/);
  });
  await tab.fill(`rows ${numbers(99)}`);
  await tab.shows("#status", /too large/);
  await tab.shows("#problems", /download it and use capy run/);
});

test("the preview keeps its place, has widths, and says why an image is missing", async (context) => {
  const { tab } = await open(context);
  await tab.open("page", "guide");
  await tab.page.click("#preview-toggle");
  const previews = (look, wanted) => eventually(async () => assert.deepEqual(await tab.inPreview(look), wanted));
  await previews((page) => /backups\.svg is not part of the output/.test(page.body.innerText), true);
  await tab.inPreview((page) => page.defaultView.scrollTo({ top: 250, behavior: "instant" }));
  await tab.append('text "At the foot"');
  await previews((page) => [page.body.innerText.includes("At the foot"), page.defaultView.scrollY], [true, 250]);

  for (const width of [390, 1280]) {
    await tab.choose("#preview-width", String(width));
    await previews((page) => page.defaultView.innerWidth, width);
  }
  const room = () => tab.page.$eval("#preview", (frame) => Math.round(frame.getBoundingClientRect().width));
  assert.ok((await room()) < 640);
  await tab.page.click("#enlarge");
  await eventually(async () => assert.equal(await room(), 1280));
  await tab.press("Escape");
  await eventually(async () => assert.ok((await room()) < 640));
});

test("the preview is styled, but runs no script and fetches nothing", async (context) => {
  const fetched = [];
  const other = createServer((request, response) => fetched.push(request.url) && response.end()).listen(0, "127.0.0.1");
  await once(other, "listening");
  context.after(() => other.close().closeAllConnections());
  const elsewhere = `http://127.0.0.1:${other.address().port}`;
  const { tab } = await open(context, ["site.capy"]);
  await tab.shows("#reference", /markup/);
  const ran = "top.document.title='ran'";
  const markup = `<a href=${elsewhere}/link>out</a> <a href=#top>up</a> <a href="javascript:${ran}">run</a> <h1>Safe</h1>
    <script>${ran}</script> <img src=dot.svg onload="${ran}"> <img src=${elsewhere}/image> <video src=${elsewhere}/film></video>
    <iframe src=${elsewhere}/frame></iframe> <iframe srcdoc="<script>${ran}</script>"></iframe>
    <meta http-equiv=refresh content='0;${elsewhere}/refresh'> <p style="background: url(${elsewhere}/style)">text</p>`;
  await tab.fill(`markup ${JSON.stringify(markup)}`);
  await tab.shows("#output-text", /Safe/);
  await tab.page.click("#preview-toggle");
  const looks = (page) => [page.defaultView.getComputedStyle(page.querySelector("h1")).color, page.images[0].naturalWidth];
  await eventually(async () => assert.deepEqual(await tab.inPreview(looks), ["rgb(0, 128, 0)", 7]));
  await tab.inPreview((page) => page.querySelectorAll("a").forEach((link) => link.click()));
  await sleep(300);
  assert.equal(await tab.inPreview((page) => page.querySelector("h1").innerText), "Safe");
  assert.deepEqual([fetched, await tab.page.title()], [[], "Capy playground"]);
});
