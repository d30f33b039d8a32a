// Talks to the server, and asks for its token when it wants one.

import { byId } from "./dom.js";

/**
 * @typedef {{file: string, line: number, column: number, end_line: number, end_column: number, text: string}} Label
 * @typedef {{severity: "error" | "warning", message: string, labels: Label[], help: string | null}} Diagnostic
 * @typedef {{path: string | null, text: string}} OutputFile
 * @typedef {{id: string, extension: string | null, keywords: string[], brief: string}} Reference
 * @typedef {{examples: {name: string, script: string}[], source: string | null}} Samples
 * @typedef {object} Trial
 * @property {OutputFile[]} [files] Absent if the run failed.
 * @property {"library" | "script"} [failed]
 * @property {Diagnostic[]} diagnostics
 * @property {number} omitted
 * @property {Reference} [reference] Absent if it is the known one.
 */

const RETRY_MS = 3000;

/** @returns {Promise<{locked: boolean, names: string[]}>} */
export const libraries = () => ask("libraries", {});

/** @type {(library: string) => Promise<Samples>} */
export const examples = (library) => ask("examples", { library });

/** @type {(trial: {library: string, script: string, known?: string}, signal: AbortSignal) => Promise<Trial>} */
export const run = (trial, signal) => ask("run", trial, signal);

/**
 * Calls `onChange` when a served library is saved, or may have been. A hidden tab gives its connection up.
 * @param {() => void} onChange
 */
export async function watch(onChange) {
  for (;;) {
    const stop = new AbortController();
    document.addEventListener("visibilitychange", () => stop.abort(), { signal: stop.signal });
    if (!document.hidden) await listen(onChange, stop.signal).catch(() => {});
    if (!stop.signal.aborted) {
      await new Promise((resolve) => {
        stop.signal.onabort = resolve;
        setTimeout(resolve, RETRY_MS);
      });
    }
    stop.abort();
  }
}

/** @type {(onChange: () => void, signal: AbortSignal) => Promise<void>} */
async function listen(onChange, signal) {
  const headers = { ...credentials(), accept: "text/event-stream", "mcp-session-id": "playground" };
  const response = await fetch("mcp", { headers, signal, cache: "no-store" });
  if (!response.ok || !response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  // The stream opens with a comment, and an empty one only keeps it alive.
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    if (/\w/.test(read.value)) onChange();
  }
}

/** @type {(question: string, details: object, signal?: AbortSignal) => Promise<any>} */
async function ask(question, details, signal) {
  for (;;) {
    const headers = { ...credentials(), "content-type": "application/json" };
    const response = await fetch(`api/${question}`, { method: "POST", headers, body: JSON.stringify(details), signal });
    if (response.ok) return response.json();
    if (response.status !== 401) {
      const refusal = await response.json().catch(() => null);
      throw new Error(refusal?.error?.message ?? `the server answered ${response.status} ${response.statusText}`);
    }
    await signIn();
  }
}

/** @returns {Record<string, string>} */
function credentials() {
  const token = sessionStorage.getItem("token");
  return token ? { authorization: `Bearer ${token}` } : {};
}

async function signIn() {
  const [dialog, input] = [byId("sign-in", HTMLDialogElement), byId("token", HTMLInputElement)];
  byId("token-refused", HTMLElement).hidden = !sessionStorage.getItem("token");
  input.value = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (input.validity.valid) sessionStorage.setItem("token", input.value.trim());
}
