// Runs inside the editor, works there through its API, and leaves what came of each step in the file `report.json`.

const assert = require("node:assert/strict");
const { renameSync, writeFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { Position, Range, Uri, commands, languages, window, workspace } = require("vscode");

const root = workspace.workspaceFolders[0].uri;
const run = commands.executeCommand;

async function eventually(check) {
  for (const deadline = Date.now() + 40_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function open(path) {
  const { document } = await window.showTextDocument(Uri.joinPath(root, path), { viewColumn: 1, preview: false });
  return document;
}

/** Just inside the first `word` of a document. */
const at = (document, word) => document.positionAt(document.getText().indexOf(word) + 1);

async function replace(document, old, text) {
  const start = document.getText().indexOf(old);
  const range = new Range(document.positionAt(start), document.positionAt(start + old.length));
  const editor = await window.showTextDocument(document, { viewColumn: 1, preview: false });
  assert.ok(await editor.edit((edit) => edit.replace(range, text)));
}

const view = () => window.visibleTextEditors.find(({ document }) => document.uri.scheme === "capy-output").document;
const heading = async () => (await run("vscode.executeCodeLensProvider", view().uri))[0].command.title;

const STEPS = {
  async "a file that is named after a library is a script"() {
    const others = [await open("[id]/notes.txt"), await open("[id]/desktop.menu")];
    const script = await open("[id]/my.menu");
    await eventually(() => assert.equal(script.languageId, "capy-script"));
    assert.deepEqual(others.map(({ languageId }) => languageId), ["plaintext", "xml"]);
  },

  async "completion, hover and symbols"() {
    const script = await open("[id]/my.menu");
    await eventually(async () => {
      const { items } = await run("vscode.executeCompletionItemProvider", script.uri, new Position(1, 3));
      assert.deepEqual(items.map(({ label }) => label), ["link"]);
    });
    const [hover] = await run("vscode.executeHoverProvider", script.uri, at(script, "link"));
    assert.match(hover.contents[0].value, /One link/);
    const [menu] = await run("vscode.executeDocumentSymbolProvider", script.uri);
    assert.deepEqual([menu.name, menu.children.length], ["menu main", 1]);
  },

  async "a definition under a folder with brackets"() {
    const script = await open("[id]/my.menu");
    const [{ uri, range }] = await run("vscode.executeDefinitionProvider", script.uri, at(script, "link"));
    const library = await workspace.openTextDocument(uri);
    assert.deepEqual([workspace.asRelativePath(uri), library.languageId, library.getText(range)], ["[id]/menu.capy", "capy", "link"]);
  },

  async "the output follows the typing, and a quick fix mends a mistake"() {
    const script = await open("[id]/my.menu");
    await run("capy.showOutput");
    await eventually(() => assert.deepEqual([view().languageId, view().getText()], ["html", "<nav id=main><a>Home</a></nav>"]));
    await replace(script, "Home", "Start");
    await eventually(() => assert.match(view().getText(), /Start/));

    await replace(script, "link", "lnik");
    await eventually(async () => assert.match(await heading(), /Outdated: .*lnik/));
    assert.match(view().getText(), /Start/);
    const { range } = await eventually(() => languages.getDiagnostics(script.uri)[0] ?? assert.fail("no diagnostic"));
    const [fix] = await run("vscode.executeCodeActionProvider", script.uri, range, "quickfix");
    await workspace.applyEdit(fix.edit);
    await eventually(async () => assert.equal(await heading(), "Output of my.menu"));

    await replace(await open("[id]/menu.capy"), "<a>", "<a rel=menu>");
    await eventually(() => assert.match(view().getText(), /<a rel=menu>Start/));
  },

  async "references and rename"() {
    const script = await open("[id]/my.menu");
    assert.equal((await run("vscode.executeReferenceProvider", script.uri, at(script, "main"))).length, 2);
    await workspace.applyEdit(await run("vscode.executeDocumentRenameProvider", script.uri, at(script, "main"), "top_bar"));
    assert.match(script.getText(), /^menu top_bar\n[^]*show top_bar/);
    await eventually(() => assert.match(view().getText(), /id=top_bar/));
  },

  async "one file of a bundled library's many, also over a restart"() {
    const script = await open("shop.fastapi");
    await run("capy.showOutput", script.uri, "pyproject.toml");
    await eventually(() => assert.match(view().getText(), /bookshop/));
    await run("capy.restart");
    await replace(script, "bookshop", "toyshop");
    await eventually(() => assert.match(view().getText(), /toyshop/));
    assert.match(await heading(), /one of \d+ files/);
  },
};

exports.activate = async () => {
  const report = {};
  for (const [name, step] of Object.entries(STEPS)) {
    report[name] = await step().then(() => "ok", (error) => error.stack);
    if (report[name] !== "ok") break;
  }
  writeFileSync(`${root.fsPath}/report`, JSON.stringify(report));
  renameSync(`${root.fsPath}/report`, `${root.fsPath}/report.json`);
};
