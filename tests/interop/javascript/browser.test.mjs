import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { test } from "node:test";

import { chromium } from "playwright-core";

test("the package works in a page, with no bundler", async (context) => {
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(pathname === "/" ? { contentType: "text/html", body: "" } : { path: `.${pathname}` });
  });
  await page.goto("http://localhost/");
  const faults = await page.evaluate(async () => {
    const [capy, checks] = await Promise.all([import("/node_modules/capy/lib/browser.js"), import("/checks.mjs")]);
    const cases = await (await fetch("/cases.json")).json();
    return [...checks.conformance(capy, cases), ...checks.deepNesting(capy)];
  });
  assert.deepEqual(faults, []);
});
