// The output: a tab for each file, and a preview for HTML.

import { byId } from "./dom.js";
import { Tabs } from "./tabs.js";

const section = byId("output", HTMLElement);
const text = byId("output-text", HTMLElement);
const frame = byId("preview", HTMLIFrameElement);
const toggle = byId("preview-toggle", HTMLButtonElement);
const copy = byId("copy", HTMLButtonElement);
const tabs = new Tabs(byId("output-tabs", HTMLElement), byId("output-panel", HTMLElement), draw);

/** @type {{path: string, text: string}[]} */
let files = [];

frame.addEventListener("load", draw);
toggle.addEventListener("click", () => {
  toggle.ariaPressed = String(toggle.ariaPressed !== "true");
  draw();
});
// A page has a clipboard only on localhost or over HTTPS.
copy.hidden = !navigator.clipboard;
copy.addEventListener("click", async () => {
  const copied = navigator.clipboard.writeText(files[tabs.selected].text);
  copy.textContent = await copied.then(() => "Copied", () => "Not copied");
  setTimeout(() => (copy.textContent = "Copy"), 1500);
});

/**
 * @param {import("./api.js").OutputFile[]} output
 * @param {string | null} [extension] Of a main output that has no path.
 */
export function showOutput(output, extension) {
  files = output.map(({ path, text }) => ({ path: path ?? (extension ? `output.${extension}` : "output"), text }));
  section.classList.remove("stale");
  tabs.show(files.map((file) => file.path));
}

/** Dims the last good output, which stays in view while the script has errors. */
export function dimOutput() {
  section.classList.add("stale");
}

function draw() {
  const file = files.at(tabs.selected);
  copy.disabled = !file;
  toggle.hidden = !/\.(html?|svg)$/i.test(file?.path ?? "");
  frame.hidden = toggle.hidden || toggle.ariaPressed !== "true";
  text.hidden = !frame.hidden;
  text.textContent = file?.text ?? "";
  // The sandbox leaves the frame no origin that could be named here.
  if (!frame.hidden) frame.contentWindow?.postMessage({ page: file, files }, "*");
}
