// The page follows its server: saves, stops, tokens and proxies.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";

import { OTHER_HOST, eventually, open, serve, visit } from "./support.mjs";

test("a served library and its examples are followed, and a bad save is told", async (context) => {
  const { tab, server } = await open(context, ["site.capy"]);
  const library = `${server.cwd}/site.capy`;
  await tab.succeeds();
  assert.equal(await tab.page.$eval("#input-tabs", (tabs) => tabs.innerText), "Script");
  for (const [spoil, reason] of [
    [() => appendFileSync(library, "function\n"), /site\.capy:\d+/],
    [() => writeFileSync(library, ""), /is empty/],
    [() => rmSync(library), /no longer a file/],
  ]) {
    spoil();
    await tab.shows("#problems", reason);
    await tab.shows("#status.error", /last good version is running/);
  }
  copyFileSync("site.capy", library);
  await tab.succeeds();
  await tab.shows("#problems-note", /None/);

  mkdirSync(`${server.cwd}/examples`);
  writeFileSync(`${server.cwd}/examples/home.site`, 'markup "first"');
  await tab.choose("#example", "home");
  await tab.shows("#output-text", /first/);
  writeFileSync(`${server.cwd}/examples/home.site`, '\ufeffmarkup "second"\r\n');
  await tab.shows("#output-text", /second/);
  await tab.append("added");
  await tab.shows("#status", /1 error/);
  rmSync(`${server.cwd}/examples/home.site`);
  appendFileSync(library, "function added\nend\n");
  await tab.succeeds();
  await tab.holds(/second"\nadded$/);
});

test("a library that is picked while the server is away opens when it is back", async (context) => {
  const { tab, server } = await open(context);
  await tab.open("postgres");
  await tab.append("# Mine.");
  await server.stop();
  await tab.shows("#status.error", /cannot be reached/);
  assert.doesNotMatch(await tab.text("#problems-note"), /None/);
  await tab.choose("#library", "page");
  await tab.append("lost");
  assert.equal(await tab.typed(), "");
  await server.start();
  await tab.succeeds();
  await tab.holds(/^page /);
  await tab.shows("#output-text", /<html/);
  await tab.open("postgres");
  await tab.holds(/# Mine\.$/);
});

test("the status follows a suspended server and a new token", async (context) => {
  const { tab, server } = await open(context, [], { CAPY_TOKEN: "sesame" });
  await tab.shows("#sign-in", /needs a token/);
  await tab.page.keyboard.type("wrong\n");
  await tab.shows("#token-refused", /refused/);
  await tab.page.keyboard.type("sesame\n");
  await tab.open("");

  server.signal("SIGSTOP");
  await tab.shows("#status.error", /does not answer/);
  await tab.fill('say "meanwhile"');
  server.signal("SIGCONT");
  await tab.shows("#output-text", /meanwhile/);
  await tab.succeeds();

  await server.stop();
  await server.start({ CAPY_TOKEN: "other" });
  await tab.shows("#token-refused", /refused/);
  await tab.press("Escape");
  await tab.shows("#status.error", /needs a token/);
  await tab.page.click("#open-sign-in");
  await tab.page.keyboard.type("other\n");
  await tab.succeeds();
});

test("the keyboard reaches every pane", async (context) => {
  const { tab } = await open(context, ["site.capy"]);
  await tab.succeeds();
  const tabTo = async (selector) => {
    for (let presses = 0; !(await tab.page.$(`${selector}:focus`)); presses++) {
      assert.ok(presses < 15, `Tab does not reach ${selector}`);
      await tab.press("Tab");
    }
  };
  await tabTo(".editor textarea");
  await tab.page.keyboard.type('markup "typed"');
  await tab.shows("#output-text", /typed/);
  await tabTo("#files button");
  for (const key of ["ArrowDown", "Enter"]) await tab.press(key);
  await tab.shows("#output-text", /h1 \{ color/);
  await tabTo("#reference");
});

/** Types, previews, copies and downloads. */
async function work(tab) {
  await tab.open("");
  await tab.fill('title "Far away"');
  await tab.shows("#output-text", /Far away/);
  await tab.page.click("#preview-toggle");
  await eventually(async () => assert.equal(await tab.inPreview((page) => page.body.innerText), "Far away"));
  await tab.download("#download-all", "hello.mine.zip");
  await tab.page.click("#copy");
  await tab.shows("#copy", /^Copied$/);
  assert.equal(await tab.pasted(), "<h1>Far away</h1>\n");
  await tab.page.click("#copy-input");
  await tab.shows("#copy-input", /^Copied$/);
}

test("a visit that is no secure context can do everything", async (context) => {
  const server = await serve(context, ["--allow-host", OTHER_HOST]);
  const tab = await visit(context, `http://${OTHER_HOST}:${server.port}/`);
  assert.deepEqual(await tab.page.evaluate(() => [isSecureContext, "clipboard" in navigator]), [false, false]);
  await work(tab);
});

test("so can one through a TLS proxy, below a path of its own", async (context) => {
  const server = await serve(context, ["--allow-host", OTHER_HOST], { CAPY_TOKEN: "sesame" });
  const free = createServer().listen(0, "127.0.0.1");
  await once(free, "listening");
  const { port } = free.address();
  await once(free.close(), "close");
  const certificate = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${OTHER_HOST} -keyout key.pem -out cert.pem`;
  execFileSync("openssl", certificate.split(" "), { cwd: server.cwd, stdio: "ignore" });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(`${server.cwd}/nginx.conf`, `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${folders.join(" ")}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location /capy/ { proxy_pass ${server.url}; proxy_http_version 1.1; proxy_set_header Host $http_host; } } }`);
  const nginx = spawn("nginx", ["-p", server.cwd, "-c", "nginx.conf", "-e", "error.log"], { stdio: "ignore" });
  context.after(() => nginx.kill("SIGKILL"));
  await eventually(() => fetch(`http://127.0.0.1:${port}/`));

  const tab = await visit(context, `https://${OTHER_HOST}:${port}/capy/`);
  await tab.shows("#sign-in", /needs a token/);
  await tab.page.keyboard.type("sesame\n");
  await work(tab);
  await server.stop();
  await tab.shows("#status.error", /cannot be reached/);
  await server.start();
  await tab.shows("#status", /in the script/);
});
