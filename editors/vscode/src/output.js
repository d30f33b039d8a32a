// The live view of a script's output: read-only documents that follow the typing. Nothing is written to disk.

import * as vscode from "vscode";

/**
 * @typedef {(method: string, uri: vscode.Uri) => Promise<any>} Ask
 * @typedef {{path: string, text: string}} File
 * @typedef {{files: File[], error?: string}} Run After an error, the files are those of the last run without one.
 */

const SCHEME = "capy-output";
const PAUSE_MS = 120;

export class OutputView {
  #ask;
  /** @type {Map<string, Run>} By the script's URI. */
  #runs = new Map();
  /** @type {vscode.EventEmitter<vscode.Uri>} */
  #texts = new vscode.EventEmitter();
  /** @type {vscode.EventEmitter<void>} */
  #lenses = new vscode.EventEmitter();
  #dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.5" });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #parts;

  /** @param {Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    this.#parts = vscode.Disposable.from(
      this.#texts,
      this.#lenses,
      this.#dimmed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.#texts.event,
        provideTextDocumentContent: async (view) => {
          const run = this.#runs.get(view.query) ?? (await this.#run(view.query));
          return fileOf(run, view)?.text ?? "";
        },
      }),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, {
        onDidChangeCodeLenses: this.#lenses.event,
        provideCodeLenses: ({ uri }) => [this.#heading(uri)],
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId.startsWith("capy") && this.refresh()),
      vscode.workspace.onDidSaveTextDocument(() => this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
    );
  }

  /**
   * Opens one file of a script's output beside it. Of several, the user picks.
   * @param {vscode.Uri | undefined} script
   * @param {unknown} [path]
   */
  async show(script = vscode.window.activeTextEditor?.document.uri, path) {
    if (!script) return;
    const key = script.scheme === SCHEME ? script.query : script.toString();
    const { files, error } = await this.#run(key);
    const paths = files.map((file) => file.path);
    if (paths.length === 0) {
      vscode.window.showWarningMessage(`Capy has no output to show: ${error ?? "the script writes no file"}.`);
      return;
    }
    const known = paths.length === 1 ? paths[0] : paths.find((it) => it === path);
    const picked = known ?? (await vscode.window.showQuickPick(paths, { title: "Output file" }));
    if (picked === undefined) return;
    const view = vscode.Uri.from({ scheme: SCHEME, path: `/${picked}`, query: key });
    const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === SCHEME);
    await vscode.window.showTextDocument(view, { viewColumn: shown?.viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true });
  }

  /** Runs the scripts of the views that can be seen, once the typing pauses. */
  refresh() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const scripts = new Set(views(vscode.workspace.textDocuments).map(({ uri }) => uri.query));
      for (const key of this.#runs.keys()) if (!scripts.has(key)) this.#runs.delete(key);
      const seen = views(vscode.window.visibleTextEditors.map(({ document }) => document));
      for (const key of new Set(seen.map(({ uri }) => uri.query))) this.#run(key);
    }, PAUSE_MS);
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#parts.dispose();
  }

  /** @type {(key: string) => Promise<Run>} */
  async #run(key) {
    /** @type {Partial<Run>} */
    const answer = await this.#ask("capy/output", vscode.Uri.parse(key)).catch(({ message }) => ({ error: message }));
    const run = { files: answer.files ?? this.#runs.get(key)?.files ?? [], error: answer.error };
    this.#runs.set(key, run);
    for (const { uri } of views(vscode.workspace.textDocuments)) if (uri.query === key) this.#texts.fire(uri);
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri, lineCount } = editor.document;
      if (uri.scheme !== SCHEME || uri.query !== key) continue;
      editor.setDecorations(this.#dimmed, run.error ? [new vscode.Range(0, 0, lineCount, 0)] : []);
    }
    this.#lenses.fire();
    return run;
  }

  /**
   * The line above a view, which says whose output it is and whether it is current.
   * @param {vscode.Uri} view
   */
  #heading(view) {
    const [run, script] = [this.#runs.get(view.query), vscode.Uri.parse(view.query)];
    const name = script.path.slice(script.path.lastIndexOf("/") + 1);
    const others = run && run.files.length > 1 ? `, one of ${run.files.length} files` : "";
    let title = `Output of ${name}${others}`;
    if (run?.error) title = `$(warning) Outdated: ${run.error}`;
    else if (run && !fileOf(run, view)) title = `$(warning) ${name} no longer writes this file`;
    return new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command: "capy.showOutput", arguments: [script] });
  }
}

/** @param {readonly vscode.TextDocument[]} documents */
function views(documents) {
  return documents.filter(({ uri }) => uri.scheme === SCHEME);
}

/** @type {(run: Run, view: vscode.Uri) => File | undefined} */
function fileOf(run, view) {
  return run.files.find(({ path }) => `/${path}` === view.path);
}
