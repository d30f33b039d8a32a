// The status and the list of problems. They show success only for a current run on a server that answers.

import { byId, count, fill, make, onChange, say } from "./dom.js";
import { hasUnsaved } from "./drafts.js";
import { canGoTo, goTo } from "./input.js";
import { isCurrent, state } from "./session.js";

/** @typedef {import("./api.js").Diagnostic} Diagnostic */

const [status, list, note] = ["status", "problems", "problems-note"].map((id) => byId(id, HTMLElement));

const drawList = onChange(
  /** @type {(result: typeof state.result, fault?: Diagnostic[], remarks?: Diagnostic[]) => void} */
  (result, fault = [], remarks = []) => {
    const items = [...fault, ...(result?.trial.diagnostics ?? []), ...remarks].map(problem);
    if (result?.trial.omitted) items.push(make("li", "", make("p", "", `and ${result.trial.omitted} more`)));
    fill(list, items);
  },
);

export function drawVerdict() {
  const { result, inputs, link } = state;
  const [tone, text] = verdict();
  status.className = tone;
  say(status, text);
  byId("unsaved", HTMLElement).hidden = !hasUnsaved();
  drawList(result, inputs?.library.fault, state.remarks.get(inputs?.script.key ?? ""));
  const isChecked = isCurrent(result) && link.kind === "up";
  list.classList.toggle("outdated", !isChecked);
  note.hidden = list.childElementCount > 0;
  say(note, isChecked ? "None." : link.kind === "up" ? "Checking…" : "Not known while the server is away.");
}

/** @returns {[tone: "good" | "waiting" | "warning" | "error", text: string]} */
function verdict() {
  const { link, inputs, result } = state;
  if (link.kind !== "up") return [link.kind === "connecting" ? "waiting" : "error", link.message];
  if (!inputs) return ["waiting", "Opening the library…"];
  if (inputs.library.fault.length > 0) return ["error", "The saved library does not load; its last good version is running"];
  if (!result || !isCurrent(result)) return ["waiting", "Running…"];
  const { files, failed, diagnostics, omitted } = result.trial;
  if (files) {
    const bytes = new Blob(files.map((file) => file.text)).size;
    return [diagnostics.length > 0 ? "warning" : "good", `${count(files.length, "file")}, ${count(bytes, "byte")}`];
  }
  if (failed === "output") return ["error", "The output is too large to show"];
  if (failed === "request") return ["error", "The server refused the run"];
  const errors = diagnostics.filter(({ severity }) => severity === "error").length + omitted;
  return ["error", `${count(errors, "error")} in the ${failed}`];
}

/** @param {Diagnostic} diagnostic */
export function problem({ severity, message, help, labels: [label] }) {
  const isLink = label && canGoTo(label);
  const place = make("span", "place", label ? `${label.file}:${label.line}:${label.column}` : severity);
  const item = make(isLink ? "button" : "p", "", place, ...prose(message), make("span", "help", ...prose(help ?? "")));
  if (isLink) item.onclick = () => goTo(label);
  return make("li", severity, item);
}

/** @param {string} text A diagnostic's, in which code stands between backticks. */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", "", part) : part));
}
