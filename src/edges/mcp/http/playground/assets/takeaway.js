// Copies and downloads. None of it needs the server, so work can be taken away while that is down.

import { make } from "./dom.js";
import { isCurrent, state } from "./session.js";
import { zip } from "./zip.js";

const NOTICE_MS = 2000;

/** @type {(button: HTMLButtonElement, content: () => {text: string, isOutdated: boolean}) => void} */
export function copyOnClick(button, content) {
  let timer = 0;
  button.onclick = async () => {
    const { text, isOutdated } = content();
    const isCopied = await copy(text);
    button.textContent = !isCopied ? "Not copied" : isOutdated ? "Copied, but outdated" : "Copied";
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = "Copy"), NOTICE_MS);
  };
}

/** @param {import("./api.js").TextFile} file */
export function download({ path, text }) {
  save(path.slice(path.lastIndexOf("/") + 1), [text]);
}

/** The script beside its library's folders, as `CAPY_LIBS` has them, and the output. */
export function downloadAll() {
  const { inputs, output } = state;
  if (!inputs) return;
  const folder = isCurrent(output) ? "output" : "outdated-output";
  const written = (output?.files ?? []).map(({ path, text }) => ({ path: `${folder}/${path}`, text }));
  save(`${inputs.script.path}.zip`, zip([inputs.script, ...inputs.sources, ...written]));
}

/** @param {string} text */
async function copy(text) {
  if (isSecureContext) return navigator.clipboard.writeText(text).then(() => true, () => false);
  // Over plain HTTP from another machine, a page reaches the clipboard only through this event.
  const put = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", put);
  return isCopied;
}

/** @type {(name: string, parts: BlobPart[]) => void} */
function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
