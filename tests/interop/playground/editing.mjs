// Typing, and never losing what was typed.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { test } from "node:test";

import { eventually, open, visit } from "./support.mjs";

test("each bundled library runs, and gives what the command line does", async (context) => {
  const { tab } = await open(context);
  await tab.succeeds();
  for (const name of await tab.page.$$eval("#library option", (all) => all.map(({ value }) => value))) await tab.open(name);
  await tab.open("postgres");
  const printed = execFileSync("capy", ["run", "postgres", "-"], { input: await tab.typed(), encoding: "utf8" });
  assert.equal(await tab.text("#output-text"), printed);
  await tab.shows("#output-text .keyword", /^CREATE$/m);
});

test("output, problems and the reference follow the typing", async (context) => {
  const { tab } = await open(context);
  await tab.open("");
  await tab.fill('title "😀 <b>"\n\nshout');
  await tab.shows("#status.error", /1 error in the script/);
  await tab.shows(".line:nth-child(3).error mark", /^shout$/);
  await tab.page.click("#problems button");
  assert.equal(await tab.page.evaluate(() => document.activeElement.selectionStart), 16);

  await tab.switchTo("Library");
  await tab.append('# Be loud.\nfunction shout\n  write "HEY"\n');
  await tab.shows("#status", /in the library/);
  await tab.page.keyboard.type("end");
  await tab.shows("#reference", /Be loud/);
  await tab.shows("#output-text", /<h1>😀 &lt;b&gt;<\/h1>\nHEY/);
  await tab.shows("#problems-note", /None/);
  assert.equal(await tab.text(".line.error"), "");
});

test("Reset takes one text and can be undone, and drafts outlive the tab", async (context) => {
  const { tab, server } = await open(context);
  await tab.open("");
  await tab.switchTo("Library");
  await tab.append("# Mine.");
  await tab.switchTo("Script");
  await tab.choose("#example", "");
  await tab.fill('say "draft"');
  await tab.page.click("#reset");
  await tab.holds(/^$/);
  await tab.fill('say "since"');
  await tab.page.click("#undo");
  await tab.holds(/draft/);
  await tab.page.click("#undo");
  await tab.holds(/since/);
  await tab.page.close();

  const again = await visit(context, server.url);
  await again.shows("#output-text", /since/);
  await again.switchTo("Library");
  await again.holds(/# Mine\.$/);

  const beside = await visit(context, server.url);
  await beside.holds(/since/);
  await beside.fill('say "from the other tab"');
  await again.page.bringToFront();
  await again.shows("#output-text", /from the other tab/);
});

test("the page says so when the browser stores no more", async (context) => {
  const { tab } = await open(context);
  await tab.open("");
  await tab.page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size > 0; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await tab.fill('say "kept in memory"');
  await tab.shows("#unsaved", /does not store/);
  await tab.shows("#output-text", /kept in memory/);
  await tab.page.evaluate(() => localStorage.clear());
  await tab.append("\n");
  await tab.shows("#unsaved", /^$/);
});

test("an edited library is marked, and the archive holds all that `capy run` needs", async (context) => {
  const { tab } = await open(context);
  await tab.open("fastapi", "bookshop");
  assert.equal(await tab.text(".badge"), "");
  await tab.switchTo("Library");
  await tab.append('file "né.txt"\nwrite "added"\nend\n');
  await tab.shows("#files", /né\.txt/);
  await tab.succeeds();
  await tab.shows("#input-tabs button:last-child .badge", /edited/);
  assert.equal(await tab.page.$eval("#library", (list) => list.selectedOptions[0].text), "fastapi (edited)");
  assert.equal(readFileSync(await tab.download("#download-input", "lib.capy"), "utf8"), await tab.typed());

  const archive = await tab.download("#download-all", "bookshop.fastapi.zip");
  const check = `unzip -q *.zip && CAPY_LIBS=. capy run bookshop.fastapi --out-dir again && diff -r -x .capy output again`;
  execFileSync("sh", ["-c", check], { cwd: dirname(archive), env: { ...process.env, LC_ALL: "C.UTF-8" } });

  await tab.page.click("#reset");
  await tab.shows("#input-tabs .badge", /^$/);
  await tab.switchTo("Script");
  assert.equal(readFileSync(await tab.download("#download-input", "bookshop.fastapi"), "utf8"), await tab.typed());
});

test("completion and hover serve a script and a library", async (context) => {
  const { tab } = await open(context);
  await tab.open("", "");
  await tab.append('say "😀"\nti');
  await tab.shows(".suggestions", /^title/);
  await tab.press("Tab");
  await tab.page.keyboard.type(' "x"\ns');
  await tab.shows(".suggestions", /^say/);
  await tab.press("Enter");
  assert.equal(await tab.typed(), 'say "😀"\ntitle "x"\ns\n');
  await tab.press("Control", " ");
  await tab.shows(".suggestions", /title.*say/);
  for (const key of ["ArrowUp", "Enter"]) await tab.press(key);
  await tab.holds(/\ns\nsay$/);

  const word = await (await tab.page.$(".editor:not([hidden]) .line:nth-child(2) .keyword")).boundingBox();
  await tab.page.mouse.move(word.x + word.width / 2, word.y + word.height / 2);
  await tab.shows(".card", /title <text.*A heading/);
  await tab.press("Control", "Home");
  await tab.press("Control", "i");
  await tab.shows(".card", /A paragraph/);

  await tab.switchTo("Library");
  await tab.append("function list\n  block_dedent\n  for item in children::say\n    write item.");
  await tab.shows(".suggestions", /^textcapture of say/);
  await tab.press("Control", "Home");
  await tab.press("Control", "i");
  await tab.shows(".card", /extension WORD/);
});

test("a pasted file becomes a script, beside the draft that was open", async (context) => {
  const { tab } = await open(context);
  await tab.open("");
  assert.equal(await tab.text("#open-import"), "");
  await tab.switchTo("Library");
  await tab.fill("extension yaml\nallow document\n");
  await tab.switchTo("Script");
  await tab.fill("document {kept: true}");
  await tab.shows("#open-import", /Import/);
  await tab.page.click("#open-import");
  await tab.page.keyboard.type("ports: [80");
  await tab.page.click("#convert");
  await tab.shows("#import-problems", /pasted\.yaml:\d/);

  const file = resolve("saved.yaml");
  writeFileSync(file, "\ufeffname: café\r\nreplicas: 2\r\n");
  await (await tab.page.$("#import-file")).uploadFile(file);
  await eventually(async () => assert.match(await tab.page.$eval("#import-data", (area) => area.value), /^name/));
  await tab.page.click("#convert");
  await tab.holds(/^document .*café/);
  await tab.shows("#output-text", /^name: café\nreplicas: 2\n$/);
  await tab.choose("#example", "hello");
  await tab.holds(/kept/);
});
