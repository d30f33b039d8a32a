// Starts `capy lsp`, tells the editor which files are scripts, and offers the live view of their output.

import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";

import { OutputView } from "./output.js";

const SCRIPT = "capy-script";
const SELECTOR = ["file", "untitled"].flatMap((scheme) => ["capy", SCRIPT].map((language) => ({ scheme, language })));

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.ExtensionContext} context */
export async function activate(context) {
  const log = vscode.window.createOutputChannel("Capy", { log: true });
  const view = new OutputView(ask);
  const libraries = vscode.workspace.createFileSystemWatcher("**/*.capy");
  let starting = Promise.resolve();
  const restart = () => (starting = starting.then(() => start(log, () => view.refresh())));
  context.subscriptions.push(
    log,
    view,
    libraries,
    libraries.onDidChange(() => view.refresh()),
    libraries.onDidDelete(() => view.refresh()),
    libraries.onDidCreate(() => (view.refresh(), vscode.workspace.textDocuments.forEach(recognise))),
    vscode.workspace.onDidOpenTextDocument(recognise),
    vscode.workspace.onDidSaveTextDocument(recognise),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("capy") && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.commands.registerCommand("capy.restart", restart),
    vscode.commands.registerCommand("capy.showOutput", (script, path) => view.show(script, path)),
  );
  await restart();
}

export function deactivate() {
  return client?.isRunning() ? client.dispose() : undefined;
}

/** @type {(log: vscode.LogOutputChannel, onChange: () => void) => Promise<void>} */
async function start(log, onChange) {
  await deactivate()?.catch((error) => log.error(error));
  const settings = vscode.workspace.getConfiguration("capy");
  const command = settings.get("path", "capy");
  const server = { command, args: ["lsp", ...settings.get("arguments", [])] };
  client = new LanguageClient("capy", "Capy", server, { documentSelector: SELECTOR, outputChannel: log });
  client.onDidChangeState(({ newState }) => newState !== State.Starting && onChange());
  try {
    await client.start();
    vscode.workspace.textDocuments.forEach(recognise);
  } catch {
    const message = `Capy cannot start "${command} lsp". Install Capy, or give its path in the setting capy.path.`;
    const showSettings = () => vscode.commands.executeCommand("workbench.action.openSettings", "capy.");
    vscode.window.showErrorMessage(message, "Open Settings").then((choice) => choice && showSettings());
  }
}

/** @type {import("./output.js").Ask} */
async function ask(method, uri) {
  if (!client?.isRunning()) throw new Error("the language server is not running");
  return client.sendRequest(method, { textDocument: { uri: client.code2ProtocolConverter.asUri(uri) } });
}

/** @type {WeakSet<vscode.TextDocument>} Whoever gives one of these another language is not overruled. */
const recognised = new WeakSet();

/**
 * Takes a file for a script if its extension names a library. One that may be in another language, as `my.menu` may be
 * XML, must also start as a script does.
 * @param {vscode.TextDocument} document
 */
async function recognise(document) {
  const isCandidate = () => !document.languageId.startsWith("capy") && !recognised.has(document);
  if (document.uri.scheme !== "file" || !isCandidate()) return;
  const { namesLibrary, startsAsScript } = await ask("capy/recognise", document.uri).catch(() => ({}));
  // A scene of Unity has the extension of the library `unity`, and no language.
  const isUnclaimed = document.languageId === "plaintext" && !document.lineAt(0).text.startsWith("%YAML");
  if (!namesLibrary || !(startsAsScript || isUnclaimed) || !isCandidate() || document.isClosed) return;
  recognised.add(document);
  await vscode.languages.setTextDocumentLanguage(document, SCRIPT);
}
