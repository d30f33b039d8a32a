// Ties the page together: what is chosen and typed goes to the server, and its answer into the panes.

import * as api from "./api.js";
import { byId, fill, make } from "./dom.js";
import { Editor } from "./editor.js";
import { dimOutput, showOutput } from "./output.js";
import { pointAt, showReference } from "./reference.js";
import { Tabs } from "./tabs.js";

const PAUSE_MS = 80;
/** The library that a visitor starts their own from. No served library has an empty name. */
const OWN = "";
/** @type {api.Samples} */
const STARTER = {
  source: `extension html

# A heading.
function title
    arg capture text string
    write \`<h1>\${escapeHtml (decoded text)}</h1>
\`
end

# A paragraph.
function say
    arg capture text string
    write \`<p>\${escapeHtml (decoded text)}</p>
\`
end
`,
  examples: [{ name: "hello", script: 'title "Hello"\nsay "Add statements in the Library tab."\n' }],
};

const libraryChoice = byId("library", HTMLSelectElement);
const exampleChoice = byId("example", HTMLSelectElement);
const inputPanel = byId("input-panel", HTMLElement);
const scriptEditor = new Editor("Script", edited, pointAt);
const libraryEditor = new Editor("Library text", edited);
const editors = [scriptEditor, libraryEditor];
const inputTabs = new Tabs(byId("input-tabs", HTMLElement), inputPanel, () => {
  editors.forEach((editor, index) => (editor.element.hidden = index !== inputTabs.selected));
});

/** @type {api.Samples & {name: string}} */
let library = { name: OWN, examples: [], source: null };
/** @type {api.Reference | undefined} */
let reference;
let running = new AbortController();

start().catch(complain);

async function start() {
  inputPanel.append(...editors.map((editor) => editor.element));
  inputTabs.show(["Script"]);
  libraryEditor.colour((word) => /^(export|function|type|macro|file|end)$/.test(word));
  const { locked, names } = await api.libraries();
  fill(libraryChoice, names.map((name) => new Option(name, name)));
  if (!locked) libraryChoice.add(new Option("Write your own", OWN));
  restore(libraryChoice, "library");
  libraryChoice.onchange = () => openLibrary().catch(complain);
  exampleChoice.onchange = openExample;
  byId("reset", HTMLElement).onclick = () => {
    Object.values(draftKeys()).forEach((key) => sessionStorage.removeItem(key));
    openExample();
  };
  await openLibrary();
  if (locked) await api.watch(runSoon);
}

async function openLibrary() {
  const name = libraryChoice.value;
  const samples = name === OWN ? STARTER : await api.examples(name);
  if (name !== libraryChoice.value) return;
  library = { name, ...samples };
  remember("library", name);
  fill(exampleChoice, [...samples.examples.map(({ name }) => new Option(name, name)), new Option("Blank", "")]);
  restore(exampleChoice, `example/${name}`);
  inputTabs.show(samples.source === null ? ["Script"] : ["Script", "Library"]);
  showReference((reference = undefined));
  openExample();
}

function openExample() {
  remember(`example/${library.name}`, exampleChoice.value);
  const [keys, example] = [draftKeys(), library.examples.at(exampleChoice.selectedIndex)];
  scriptEditor.text = sessionStorage.getItem(keys.script) ?? example?.script ?? "";
  libraryEditor.text = sessionStorage.getItem(keys.library) ?? library.source ?? "";
  showOutput([]);
  runSoon();
}

/** Edits outlive a change of example and a reload, until the tab is closed. */
function draftKeys() {
  return { script: `script/${library.name}/${exampleChoice.value}`, library: `source/${library.name}` };
}

function edited() {
  const keys = draftKeys();
  if (inputTabs.selected === 0) remember(keys.script, scriptEditor.text);
  else remember(keys.library, libraryEditor.text);
  runSoon();
}

function runSoon() {
  running.abort();
  const { signal } = (running = new AbortController());
  setTimeout(() => run(signal).catch((error) => signal.aborted || complain(error)), PAUSE_MS);
}

/** @param {AbortSignal} signal */
async function run(signal) {
  const isEdited = library.name === OWN || (library.source !== null && libraryEditor.text !== library.source);
  // One word alone would be taken for a library's name, which a final comment rules out.
  const sent = isEdited ? libraryEditor.text.replace(/^\s*\S*\s*$/, "$&\n#") : library.name;
  const trial = await api.run({ library: sent, script: scriptEditor.text, known: reference?.id }, signal);
  if (trial.reference) {
    const keywords = new Set(trial.reference.keywords);
    scriptEditor.colour((word) => keywords.has(word));
    showReference((reference = trial.reference));
  }
  if (trial.files) showOutput(trial.files, reference?.extension);
  else dimOutput();
  showProblems(trial);
}

/** @param {api.Trial} trial */
function showProblems({ files, failed, diagnostics, omitted }) {
  const marks = diagnostics.flatMap(({ labels, severity, message }) =>
    labels.map((label, index) => ({ label, severity, remark: index === 0 ? message : label.text })),
  );
  for (const editor of editors) editor.mark(marks.filter((mark) => editorOf(mark.label) === editor));
  const items = diagnostics.map(problem);
  if (omitted > 0) items.push(make("li", "", make("p", "", `and ${omitted} more`)));
  fill(byId("problems", HTMLElement), items);
  if (files) {
    const bytes = new Blob(files.map((file) => file.text)).size;
    tell(`${count(files.length, "file")}, ${count(bytes, "byte")}`, diagnostics.length > 0 ? "warning" : "");
  } else {
    const errors = diagnostics.filter((diagnostic) => diagnostic.severity === "error").length + omitted;
    tell(`${count(errors, "error")} in the ${failed}`, "error");
  }
}

/** @param {api.Diagnostic} diagnostic */
function problem({ severity, message, help, labels: [label] }) {
  const editor = label && editorOf(label);
  const place = make("span", "place", label ? `${label.file}:${label.line}:${label.column}` : severity);
  const item = make(editor ? "button" : "p", "", place, ...prose(message), make("span", "help", ...prose(help ?? "")));
  if (editor) {
    item.onclick = () => {
      inputTabs.select(editors.indexOf(editor));
      editor.goTo(label);
    };
  }
  return make("li", severity, item);
}

/** @param {api.Label} label */
function editorOf({ file }) {
  if (file === "script") return scriptEditor;
  return library.source !== null && ["library", `${library.name}.capy`].includes(file) ? libraryEditor : undefined;
}

/** @param {string} text A diagnostic's, in which code stands between backticks. */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", "", part) : part));
}

/** @param {Error} error */
function complain(error) {
  dimOutput();
  tell(error instanceof TypeError ? "The server cannot be reached" : error.message, "error");
}

/** @type {(text: string, className: string) => void} */
function tell(text, className) {
  Object.assign(byId("status", HTMLElement), { textContent: text, className });
}

/** @type {(number: number, noun: string) => string} */
function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @type {(key: string, value: string) => void} */
function remember(key, value) {
  try {
    sessionStorage.setItem(key, value);
  } catch {
    // A text too large to keep can still be run.
    sessionStorage.removeItem(key);
  }
}

/** @type {(choice: HTMLSelectElement, key: string) => void} */
function restore(choice, key) {
  const chosen = [...choice.options].findIndex((option) => option.value === sessionStorage.getItem(key));
  choice.selectedIndex = Math.max(0, chosen);
}
