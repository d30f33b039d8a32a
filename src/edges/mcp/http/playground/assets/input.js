// The input pane: the script or one file of the library, and what can be done with it.

import { Assistant } from "./assistant.js";
import { byId, offer, onChange } from "./dom.js";
import { Editor } from "./editor.js";
import { painterOf, scriptPainter } from "./highlight.js";
import { pointAt } from "./reference.js";
import * as session from "./session.js";
import { isEdited, state } from "./session.js";
import { Tabs } from "./tabs.js";
import { copyOnClick, download } from "./takeaway.js";

/** @typedef {import("./api.js").Label} Label */

const panel = byId("input-panel", HTMLElement);
const sourceChoice = byId("source", HTMLSelectElement);
const [reset, undo, copy, save] = ["reset", "undo", "copy-input", "download-input"].map((id) => {
  return byId(id, HTMLButtonElement);
});
const tabs = new Tabs(byId("input-tabs", HTMLElement), panel, drawInput);
const scriptEditor = makeEditor("Script", () => state.inputs?.script, pointAt);
const libraryEditor = makeEditor("Library text", source);
/** The name of the library's file that was picked last. */
let sourceName = "";

sourceChoice.onchange = () => {
  sourceName = sourceChoice.value;
  drawInput();
};
reset.onclick = withSheet((sheet) => (session.reset(sheet), undo.focus()));
undo.onclick = withSheet((sheet) => (session.undoReset(sheet), reset.focus()));
save.onclick = withSheet(download);
copyOnClick(copy, () => ({ text: shown()?.text ?? "", isOutdated: false }));

const drawColours = onChange((/** @type {typeof state.reference} */ reference) => {
  scriptEditor.colour(scriptPainter(new Set(reference?.keywords)));
});
const drawLibraryColours = onChange((/** @type {ReturnType<typeof painterOf>} */ paint) => libraryEditor.colour(paint));
const drawMarks = onChange((/** @type {typeof state.result} */ result, /** @type {string | undefined} */ file) => {
  const marks = (result?.trial.diagnostics ?? []).flatMap(({ labels, severity, message }) =>
    labels.map((label, index) => ({ label, severity, remark: index === 0 ? message : label.text })),
  );
  scriptEditor.mark(marks.filter(({ label }) => label.file === "script"));
  libraryEditor.mark(marks.filter(({ label }) => label.file === file));
});

export function drawInput() {
  const { script, sources = [] } = state.inputs ?? {};
  const scriptTab = { name: "Script", isEdited: !!script && isEdited(script) };
  tabs.show(sources.length > 0 ? [scriptTab, { name: "Library", isEdited: sources.some(isEdited) }] : [scriptTab]);
  const [sheet, isScript] = [shown(), tabs.selected === 0];
  [scriptEditor.element.hidden, libraryEditor.element.hidden] = [!isScript, isScript];
  sourceChoice.hidden = isScript || sources.length < 2;
  offer(sourceChoice, sources.map((it) => [isEdited(it) ? `${it.path} (edited)` : it.path, it.name]), source()?.name);
  scriptEditor.show(script);
  libraryEditor.show(source());
  drawLibraryColours(painterOf(source()?.path ?? ""));
  drawColours(state.reference);
  drawMarks(state.result, source()?.name);

  reset.disabled = !sheet || !isEdited(sheet);
  reset.title = `Put back the original of ${isScript ? "this script" : "this file of the library"}`;
  undo.hidden = !sheet || !state.discarded.has(sheet.key);
  copy.disabled = save.disabled = !sheet;
}

/** @param {Label} label */
export const canGoTo = ({ file }) => file === "script" || !!state.inputs?.sources.some(({ name }) => name === file);

/** @param {Label} label */
export function goTo(label) {
  const isScript = label.file === "script";
  if (!isScript) sourceName = label.file;
  tabs.select(isScript ? 0 : 1);
  (isScript ? scriptEditor : libraryEditor).goTo(label);
}

function source() {
  const sources = state.inputs?.sources ?? [];
  return sources.find(({ name }) => name === sourceName) ?? sources.at(0);
}

function shown() {
  return tabs.selected === 0 ? state.inputs?.script : source();
}

/** @param {(sheet: session.Sheet) => void} act */
function withSheet(act) {
  return () => {
    const sheet = shown();
    if (sheet) act(sheet);
  };
}

/** @type {(name: string, sheetOf: () => session.Sheet | undefined, onMove?: (word: string) => void) => Editor} */
function makeEditor(name, sheetOf, onMove) {
  const onEdit = (/** @type {string} */ text) => {
    const sheet = sheetOf();
    if (sheet) session.edit(sheet, text);
  };
  const editor = new Editor(name, onEdit, onMove);
  new Assistant(editor, (offset) => {
    const [inputs, sheet] = [state.inputs, sheetOf()];
    return inputs && { ...session.work(inputs), source: sheet === inputs.script ? undefined : sheet?.name, offset };
  });
  panel.append(editor.element);
  return editor;
}
