// Real servers in Python: git, SQLite, time and one on FastMCP.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { beside, call, eras, lines, scratch, serve, succeeds, texts } from "./support.mjs";

async function repository() {
  const folder = scratch();
  const git = (...args) => succeeds(["-C", folder, ...args], {}, "git");
  await git("init", "--quiet", "--initial-branch=main");
  await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-qm", "First");
  return { folder, git };
}

test("git: a script reads, and the client has to call what writes", async (context) => {
  const { folder, git } = await repository();
  const { client, run, use, tools } = await serve(["--", "mcp-server-git"]);
  context.after(() => client.close());
  const listed = await tools();
  assert.equal(listed.my_tools.annotations.readOnlyHint, true);
  assert.equal(listed.git_reset.annotations.destructiveHint, true);
  assert.match(texts(await run(`repo = "${folder}"\ngit_create_branch repo "fix"`))[0], /cannot call/);
  assert.equal(await git("branch", "--list", "fix"), "");
  await use("git_create_branch", { repo_path: folder, branch_name: "fix" });
  const script = `all = git_branch "${folder}" "local"\nfor line in split all "\\n": print (trim line)`;
  assert.deepEqual(texts(await run(script)), ["fix\n* main"]);
});

test("git, SQLite and time in one script", async () => {
  const { folder, git } = await repository();
  const config = join(folder, "config.toml");
  const toml = `
    [mcp_servers.git]
    command = "mcp-server-git"
    [mcp_servers.db]
    command = "mcp-server-sqlite"
    args = ["--db-path", "\${DATA}/a.db"]
    [mcp_servers.time]
    command = "mcp-server-time"`;
  writeFileSync(config, toml);
  const script = `
    done = db.create_table "CREATE TABLE teams (name TEXT, zone TEXT, note TEXT)"
    for name, zone in {east: "Asia/Tokyo", west: "Asia/Kolkata"}
      done = db.write_query "INSERT INTO teams VALUES (\${sqlString name}, \${sqlString zone}, NULL)"
    end
    teams = db.read_query "SELECT * FROM teams"
    for team in teams if not team.note
      local = time.convert_time "UTC" "12:00" team.zone
      done = git.git_create_branch "${folder}" team.name
      print "\${team.name} \${local.time_difference}"
    end
    bad = try time.get_current_time "Nowhere/Town"
    if failed: stop "no such zone"`;
  const printed = await call(script, ["--config", config], { env: { DATA: folder } });
  assert.equal(printed, "east +9.0h\nwest +5.5h\nno such zone\n");
  assert.equal(await git("branch", "--format=%(refname:short)"), "east\nmain\nwest\n");
});

test("SQLite marks no tool as read-only, so all are passed through, with its prompt and resource", async (context) => {
  const { client, tools } = await serve(["--", "mcp-server-sqlite", "--db-path", join(scratch(), "a.db")]);
  context.after(() => client.close());
  assert.deepEqual(Object.keys(await tools()).slice(0, 2), ["read_query", "write_query"]);
  assert.match((await client.readResource({ uri: "memo://insights" })).contents[0].text, /insights/);
  assert.match(JSON.stringify(await client.getPrompt({ name: "mcp-demo", arguments: { topic: "otters" } })), /otters/);
});

for (const [era, mode] of Object.entries(eras)) {
  describe(`FastMCP and a ${era} client`, () => {
    const journal = join(scratch(), "journal");
    const answers = { "elicitation/create": () => ({ action: "accept", content: { value: "Ann" } }) };
    let served;
    const run = async (script, options) => texts(await served.run(script, options)).join("\n");
    const added = async (work) => {
      const known = lines(journal).length;
      await work();
      return lines(journal).slice(known);
    };
    before(async () => {
      const grants = ["--allow-tool", "not*,app_only,with_user", "--max-tool-calls", "20"];
      served = await serve([...grants, "--", "python", beside("store.py"), journal], { mode, answers });
    });
    after(() => served.client.close());

    test("tools that need the client are passed through with their marks, and the hints are true", async () => {
      const { my_tools: script, ...passed } = await served.tools();
      assert.deepEqual(Object.keys(passed).sort(), ["app_only", "refund", "sign", "with_user"]);
      assert.deepEqual(passed.app_only._meta.ui.visibility, ["app"]);
      assert.equal(passed.with_user._meta["anthropic/requiresUserInteraction"], true);
      assert.deepEqual([script.annotations.readOnlyHint, script.annotations.destructiveHint], [false, false]);
      for (const script of ["app_only", "with_user", "try refund 1"]) {
        assert.deepEqual(await added(async () => assert.match(await run(`tick\n${script}`), /cannot call/)), []);
      }
      assert.match(await run("help payment"), /refund <order_id:int> \(not in scripts.*WARNING: irreversible/);
    });

    test("a script filters rows and acts on them, and the next one still has the rows", async () => {
      const script = `
        open = list_orders status=open
        for order in open.rows
          if order.total > 500
            sent = notify order.customer "Order \${order.id} needs a review"
          end
        end
        print (len open.rows)`;
      const notices = await added(async () => assert.equal(await run(script), "500"));
      assert.deepEqual(notices, ["c499: Order 499 needs a review", "c500: Order 500 needs a review"]);
      assert.equal(await run("print open.rows[-1].customer"), "c500");
      const typo = 'notify "a" "b"\nprint open.rows[0].custmer';
      assert.deepEqual(await added(async () => assert.match(await run(typo), /did you mean `customer`/)), []);
      assert.match(await run("for order in open.rows: x = greet order.customer"), /limit of 20 calls/);
    });

    test("it takes what Pydantic takes, and shows structured content once", async () => {
      assert.equal(await run('greet "José"\nsummarise'), 'Hello, José\nFound some.\n{"found":3}');
    });

    test("instructions, resources and prompts get through", async () => {
      const { client } = served;
      assert.equal(client.getInstructions(), "Refund only when asked.");
      assert.deepEqual((await client.listResources()).resources.map(({ uri }) => uri), ["store://terms"]);
      assert.equal((await client.listResourceTemplates()).resourceTemplates.length, 1);
      assert.equal((await client.readResource({ uri: "store://orders/7" })).contents[0].text, "Order 7");
      assert.deepEqual((await client.listPrompts()).prompts.map(({ name }) => name), ["apology"]);
      const prompt = await client.getPrompt({ name: "apology", arguments: { name: "Bob" } });
      assert.equal(prompt.messages[0].content.text, "Apologise to Bob.");
    });

    test("progress rises through a script's calls", async () => {
      const steps = [];
      await run("count\ncount", { onprogress: ({ progress }) => steps.push(progress) });
      assert.deepEqual(steps, [1, 2, 3, 4]);
    });

    test("the user is asked in the middle of a script, and no call runs twice", async () => {
      const script = 'x = tick\na = who\nb = who\nprint "${a} ${b}"';
      assert.deepEqual(await added(async () => assert.equal(await run(script), "Ann Ann")), ["tick"]);
      assert.deepEqual(texts(await served.use("sign")), ["Ann"]);
    });

    test("a server that has died is started again", async () => {
      assert.match(await run("die"), /may have taken effect.*exit status: 3/);
      assert.equal(await run('greet "again"'), "Hello, again");
    });
  });
}

test("a result with only a requestState is asked for again", async () => {
  assert.equal(await call("later", ["--", "python", beside("store.py"), join(scratch(), "journal")]), "after waiting\n");
});
