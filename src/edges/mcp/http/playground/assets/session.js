// The page's one account of what it shows, for which inputs, and whether that is still current. It touches no element.
//
// `inputs` is replaced whenever anything changes that a run depends on. Each answer keeps the inputs that it was asked
// with, so it is current exactly while those are the same object.

import * as api from "./api.js";
import * as drafts from "./drafts.js";

/**
 * @typedef {object} Sheet A text that can be edited.
 * @property {string} key Of its draft.
 * @property {string} name As diagnostics give it.
 * @property {string} path As it is saved.
 * @property {string} original
 * @property {string} text
 *
 * @typedef {{library: api.Library, example: string, script: Sheet, sources: Sheet[]}} Inputs
 * @typedef {{kind: "connecting" | "up" | "hung" | api.Failure["kind"], message: string}} Link
 */

/** The library that a visitor starts their own from, and the example with no text. No file gives such a name. */
export const [OWN, BLANK] = ["", ""];
const PAUSE_MS = 80;
const BEAT_MS = 1000;
const PATIENCE_MS = 3000;
const SLOWEST_BODY_MS = 30_000;
const LIBRARY_CHOICE = drafts.keyOf("choice", "", "library");

export const state = {
  /** @type {Link} */
  link: { kind: "connecting", message: "Connecting…" },
  /** @type {string[]} */
  offered: [],
  chosen: drafts.read(LIBRARY_CHOICE),
  /** @type {Inputs | undefined} Absent until the chosen library has arrived, so that nothing can be typed into another. */
  inputs: undefined,
  /** @type {{inputs: Inputs, trial: api.Trial} | undefined} The latest run. */
  result: undefined,
  /** @type {{inputs: Inputs, files: api.TextFile[]} | undefined} The latest that succeeded. */
  output: undefined,
  /** @type {api.Reference | undefined} */
  reference: undefined,
  /** @type {Map<string, string>} What Reset has taken away, by a sheet's key. */
  discarded: new Map(),
  /** @type {Map<string, api.Diagnostic[]>} What an import had to say, by a sheet's key. */
  remarks: new Map(),
};

/** @type {Map<string, api.Library>} */
const opened = new Map();
let running = new AbortController();
let beating = new AbortController();
let draw = () => {};

/** @param {() => void} onChange */
export function start(onChange) {
  draw = onChange;
  drafts.follow(() => renew());
  // A file that a script includes may have been saved meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || (renew(), beat()));
  draw();
  beat();
}

/** @param {{inputs: Inputs} | undefined} answer */
export const isCurrent = (answer) => answer !== undefined && answer.inputs === state.inputs;

/** @param {Sheet} sheet */
export const isEdited = (sheet) => sheet.text !== sheet.original;

/** @type {(inputs: Inputs) => api.Work} */
export function work({ library, script, sources }) {
  const edits = Object.fromEntries(sources.filter(isEdited).map(({ name, text }) => [name, text]));
  return { library: library.name, edits, script: script.text };
}

/**
 * A draft stays on offer after its example is gone from the server.
 * @param {api.Library} library
 */
export function examplesOf({ name, examples }) {
  const named = [...examples.map((example) => example.name), ...drafts.names("script", name)];
  return [...new Set(named.filter((example) => example !== BLANK)), BLANK];
}

/** @param {string} name */
export function chooseLibrary(name) {
  drafts.write(LIBRARY_CHOICE, name);
  state.reference = undefined;
  state.chosen = name;
  renew(lastExample(name));
  beat();
}

/** @param {string} example */
export function chooseExample(example) {
  drafts.write(drafts.keyOf("choice", state.chosen ?? OWN, "example"), example);
  renew(example);
}

/** @type {(sheet: Sheet, text: string) => void} */
export function edit(sheet, text) {
  drafts.write(sheet.key, text === sheet.original ? undefined : text);
  renew();
}

/** @param {Sheet} sheet */
export function reset(sheet) {
  state.discarded.set(sheet.key, sheet.text);
  edit(sheet, sheet.original);
}

/**
 * What was typed since the reset takes the place of the discarded text, so that this loses nothing either.
 * @param {Sheet} sheet
 */
export function undoReset(sheet) {
  const text = state.discarded.get(sheet.key) ?? sheet.text;
  if (isEdited(sheet)) state.discarded.set(sheet.key, sheet.text);
  else state.discarded.delete(sheet.key);
  edit(sheet, text);
}

/** @type {(library: api.Library, script: string, remarks: api.Diagnostic[]) => void} */
export function addImported(library, script, remarks) {
  const taken = examplesOf(library);
  let name = "imported";
  for (let number = 2; taken.includes(name); number++) name = `imported-${number}`;
  const key = drafts.keyOf("script", library.name, name);
  drafts.write(key, script);
  state.remarks.set(key, remarks);
  chooseExample(name);
}

/** @param {string} token */
export function signIn(token) {
  api.useToken(token);
  setLink({ kind: "connecting", message: "Connecting…" });
  beat();
}

/**
 * @param {string} library
 * @param {string} [wanted] It is kept if it still exists.
 */
function lastExample(library, wanted = drafts.read(drafts.keyOf("choice", library, "example"))) {
  const known = opened.get(library);
  const examples = known ? examplesOf(known) : [];
  return examples.find((example) => example === wanted) ?? examples.at(0);
}

/** Puts the inputs together again, and runs them after a pause. */
function renew(example = state.inputs?.example ?? BLANK) {
  const library = state.chosen === undefined ? undefined : opened.get(state.chosen);
  const inputs = (state.inputs = library && gather(library, example));
  if (state.result?.inputs.script.key !== inputs?.script.key) state.result = state.output = undefined;
  running.abort();
  const { signal } = (running = new AbortController());
  if (inputs) setTimeout(() => run(inputs, signal), PAUSE_MS);
  draw();
}

/** @type {(library: api.Library, example: string) => Inputs} */
function gather(library, example) {
  /** @type {(key: string, name: string, path: string, original: string) => Sheet} */
  const sheet = (key, name, path, original) => ({ key, name, path, original, text: drafts.read(key) ?? original });
  const original = library.examples.find(({ name }) => name === example)?.script ?? "";
  const path = `${example || "script"}.${library.name || "mine"}`;
  return {
    library,
    example,
    script: sheet(drafts.keyOf("script", library.name, example), "script", path, original),
    sources: library.sources.map(({ name, path, text }) => {
      return sheet(drafts.keyOf("source", library.name, path), name, path, text);
    }),
  };
}

/** @type {(inputs: Inputs, signal: AbortSignal) => Promise<void>} */
async function run(inputs, signal) {
  /** @type {api.Trial} */
  let trial;
  try {
    trial = await api.run({ ...work(inputs), known: state.reference?.id }, signal);
  } catch (error) {
    if (signal.aborted) return;
    const failure = /** @type {api.Failure} */ (error);
    if (failure.kind !== "refused") return setLink(failure);
    const { message } = failure;
    trial = { failed: "request", diagnostics: [{ severity: "error", message, labels: [], help: null }], omitted: 0 };
  }
  if (signal.aborted) return;
  state.result = { inputs, trial };
  if (trial.files) state.output = { inputs, files: trial.files };
  state.reference = trial.reference ?? state.reference;
  draw();
}

/** Asks about the chosen library, now and then every second. That one question also tells how the server is. */
async function beat() {
  beating.abort();
  const { signal } = (beating = new AbortController());
  const late = new AbortController();
  let deadline = setTimeout(() => late.abort(), PATIENCE_MS);
  const extend = () => {
    clearTimeout(deadline);
    deadline = setTimeout(() => late.abort(), SLOWEST_BODY_MS);
  };
  const question = { library: state.chosen, known: state.inputs?.library.stamp };
  const answer = await api.open(question, AbortSignal.any([signal, late.signal]), extend).catch((failure) => {
    if (!signal.aborted) setLink(late.signal.aborted ? { kind: "hung", message: "The server does not answer" } : failure);
  });
  clearTimeout(deadline);
  if (signal.aborted) return;
  setTimeout(() => signal.aborted || document.hidden || beat(), BEAT_MS);
  if (answer) hear(answer);
}

/** @param {Awaited<ReturnType<typeof api.open>>} answer */
function hear({ locked, names, library }) {
  const offered = locked ? names : [...names, OWN];
  const isNews = state.link.kind !== "up" || JSON.stringify(offered) !== JSON.stringify(state.offered);
  const { chosen, inputs } = Object.assign(state, { offered, link: { kind: "up", message: "" } });
  if (chosen === undefined || !(offered.includes(chosen) || opened.has(chosen))) return chooseLibrary(offered[0]);
  if (library) {
    opened.set(chosen, library);
    renew(lastExample(chosen, inputs?.example));
  } else if (isNews) {
    renew();
  }
}

/** @param {Link} link */
function setLink({ kind, message }) {
  if (kind === state.link.kind && message === state.link.message) return;
  state.link = { kind, message };
  draw();
}
