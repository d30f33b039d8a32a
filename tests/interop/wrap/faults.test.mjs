// Servers that page, stall, crash, leak and leave processes behind.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { describe, test } from "node:test";
import {
  beside, call, callFails, fails, isRunning, journal, mock, scratch, start, succeeds, until,
} from "./support.mjs";

const SECRET = "s3cr3t-value";
const withSecret = ["--env", `API_TOKEN=${SECRET}`];

describe("listing", () => {
  for (const cursor of ["numbers", "empty", "stuck"]) {
    test(`a cursor that is ${cursor} gives each tool once`, async () => {
      assert.equal(await succeeds(["wrap", ...mock(`cursor=${cursor}`)]), await succeeds(["wrap", ...mock()]));
    });
  }

  test("500 tools on 500 pages all arrive", async () => {
    const server = mock("count=500", "cursor=numbers");
    const printed = await call('a = tool-4 "x"\ntool-499 a mode="a499"', server);
    assert.deepEqual(JSON.parse(printed), ["tool-499", { text: '["tool-4",{"text":"x"}]', mode: "a499" }]);
  });

  test("a tool with no inputSchema takes any arguments", async () => {
    assert.equal(await call("bare a=1", mock("no-schema")), '["bare",{"a":1}]\n');
  });

  for (const [fault, message] of [
    ["cursor=endless", /has not ended after 10000 pages/],
    ["cursor=rejected", /no such cursor/],
    ["count=0", /has no tools/],
  ]) {
    test(`${fault} is an error`, async () => assert.match((await fails(["wrap", ...mock(fault)])).stderr, message));
  }
});

describe("connecting", () => {
  test("a modern-only server works", async () => {
    assert.equal(await call("grow", ["--", process.execPath, beside("modern.mjs")]), "grown\n");
  });

  test("a banner on stdout is skipped", async () => assert.equal(await call("echo", mock("banner")), "{}\n"));

  test("a server that dies on server/discover is started once more", async () => {
    const log = journal();
    assert.equal(await call("echo", mock("crash-on=server/discover", log.option)), "{}\n");
    assert.equal(log.pids().length, 2);
  });

  test("--legacy sends no server/discover, and no roots are offered", async () => {
    const log = journal();
    await call("echo", ["--legacy", ...mock("ignore=server/discover", log.option)]);
    assert.deepEqual(log.received("server/discover"), []);
    assert.deepEqual(log.received("initialize")[0].params.capabilities, {});
  });

  for (const method of ["server/discover,initialize", "tools/list"]) {
    test(`a crash on ${method} shows the status and the end of stderr`, async () => {
      const { stderr } = await fails(["wrap", ...withSecret, ...mock(`crash-on=${method}`)]);
      assert.match(stderr, /exit status: 3[^]*fatal: token \$API_TOKEN was refused/);
      assert.doesNotMatch(stderr, /s3cr|value/);
      assert.doesNotMatch(stderr.split("the end of its stderr")[1], /first line/);
    });
  }

  test("a hang shows the timeout and the end of stderr", async () => {
    const { stderr } = await fails(["wrap", "--timeout", "3", ...mock("ignore=initialize")]);
    assert.match(stderr, /--timeout of 3s[^]*waiting for a lock/);
  });
});

describe("calling", () => {
  for (const [tool, message] of [
    ["refuse", /quota exceeded for \$API_TOKEN/],
    ["crash", /exit status: 3[^]*was refused/],
    ["hang", /--timeout of 3s[^]*waiting for a lock/],
  ]) {
    test(`${tool} stops the script and is not retried`, async () => {
      const log = journal();
      const server = ["--timeout", "3", ...withSecret, ...mock(log.option, "child")];
      const { stdout, stderr } = await callFails(`echo 1\n\n${tool}\necho 2`, server);
      assert.equal(stdout, '{"value":1}\n');
      assert.match(stderr, message);
      assert.match(stderr, /:3:1[^]*1 call had already run: `echo` \(line 1\)/);
      assert.ok(!stderr.includes(SECRET));
      assert.deepEqual(log.received("tools/call").map(({ params }) => params.name), ["echo", tool]);
      await until("all have ended", () => !log.pids().some(isRunning));
    });
  }

  test("a login prompt on stderr and the data of an error get through", async () => {
    const { stderr } = await callFails("login", [...withSecret, ...mock()]);
    assert.ok(stderr.includes("Open the page to log in with $API_TOKEN: "), stderr);
    assert.match(stderr, /login needed.*https:\/\/example.com\/in/);
  });

  test("--dry-run calls nothing", async () => {
    const log = journal();
    await call("crash", ["--dry-run", ...mock(log.option)]);
    assert.deepEqual(log.received("tools/call"), []);
  });

  test("data that looks like a reference stays data, also when it comes from a result", async () => {
    const script = 'a = echo {"$ref": ["a"], "$$": 1}\necho [a.value, "a", {"$ref": ["a"]}, null]';
    const value = [{ $ref: ["a"], $$: 1 }, "a", { $ref: ["a"] }, null];
    assert.deepEqual(JSON.parse(await call(script, mock())), { value });
  });

  test("awkward names reach the server as it spells them", async () => {
    const script = 'end context="c" line=3 dry-run=true $ref=["x"] two_words=null\ndb.query.v2 "q"\nanything {a: 1}';
    const lines = (await call(script, mock(`tools=${beside("awkward-tools.json")}`))).trimEnd().split("\n");
    assert.deepEqual(lines.map(JSON.parse), [
      ["end", { context: "c", line: 3, "dry-run": true, $ref: ["x"], "two words": null }],
      ["db.query.v2", { sql: "q" }],
      ["anything", { a: 1 }],
    ]);
  });

  test("a huge answer and a huge argument are refused, naming the limit", async () => {
    assert.match((await callFails("large 200000", ["--max-script", "100000", ...mock()])).stderr, /--max-script/);
    const script = `a = large 100000\necho [${"a, ".repeat(100)}]`;
    assert.match((await callFails(script, ["--max-memory", "1000000", ...mock()])).stderr, /--max-memory/);
  });
});

describe("variables", () => {
  test("the server gets the safe set and those named, and no others", async () => {
    const env = { PASSED: "on purpose", WITHHELD: "private" };
    const seen = JSON.parse(await call("variables", ["--env", "PASSED", "--env", "SET=a=b", ...mock()], { env }));
    assert.deepEqual([seen.PASSED, seen.SET, seen.PATH], ["on purpose", "a=b", process.env.PATH]);
    const allowed = "HOME LANG LOGNAME PATH SHELL TERM TMPDIR USER PASSED SET".split(" ");
    assert.deepEqual(Object.keys(seen).filter((name) => !allowed.includes(name)), []);
  });

  test("a setting is not hidden", async () => {
    assert.match(await call("help large", ["--env", "SIZE=large", "--env", "HEADLESS=true", ...mock()]), /The large tool/);
  });

  test("a value from a configuration reaches the server, but no generated file or error", async () => {
    const config = join(scratch(), "client.json");
    const [, command, ...args] = mock();
    writeFileSync(config, JSON.stringify({ mcpServers: { a: {}, b: { command, args, env: { API_TOKEN: SECRET } } } }));
    const server = ["--config", config, "--server", "b"];
    assert.equal(JSON.parse(await call("variables", server)).API_TOKEN, SECRET);
    const library = await succeeds(["wrap", ...server]);
    const declarations = await succeeds(["wrap", "--emit", "ts", ...server]);
    const refusal = (await callFails('echo mode="other"', server)).stderr;
    for (const text of [library, declarations, await call("help echo", server), refusal]) {
      assert.ok(text.includes("$API_TOKEN") && !text.includes(SECRET), text);
    }
  });
});

describe("no process outlives Capy", { concurrency: 2 }, () => {
  const family = (log, ...faults) => mock(log.option, "child", "detached", ...faults);
  async function allEnd(log) {
    assert.equal(log.pids().length, 3);
    await until("all have ended", () => !log.pids().some(isRunning));
  }

  for (const faults of [[], ["stubborn"]]) {
    test(`after a normal exit ${faults}`, async () => {
      const log = journal();
      await succeeds(["wrap", ...family(log, ...faults)]);
      await allEnd(log);
    });
  }

  const params = { name: "mock", arguments: { script: "hang" } };
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
  for (const signal of ["SIGINT", "SIGTERM"]) {
    for (const [command, input, method, ...faults] of [
      [["wrap"], "", "initialize", "ignore=initialize"],
      [["call", "-"], "hang", "tools/call"],
      [["mcp", "--wrap", "--allow-tool", "all"], JSON.stringify(request), "tools/call"],
    ]) {
      test(`after ${signal} to capy ${command[0]}`, async () => {
        const log = journal();
        const { child, done } = start("capy", [...command, ...family(log, "stubborn", ...faults)], { input });
        await until(`${method} arrives`, () => log.received(method).length);
        child.kill(signal);
        const { stdout, stderr } = await done;
        assert.match(stdout + stderr, /cancelled/);
        await allEnd(log);
      });
    }
  }

  test("after a signal while nothing reads the output", async () => {
    const log = journal();
    const { child } = start("capy", ["call", "-", ...family(log)], { input: "large 4000000" });
    child.stdout.once("data", () => child.stdout.pause() && child.kill("SIGTERM"));
    await until("Capy exits", () => child.exitCode !== null);
    child.stdout.resume();
    await allEnd(log);
  });
});
