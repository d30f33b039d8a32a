// The two dialogs: the server's token, and a file to import.

import * as api from "./api.js";
import { byId, fill, onChange } from "./dom.js";
import * as session from "./session.js";
import { state } from "./session.js";
import { problem } from "./verdict.js";

const PASTED = "pasted.yaml";
const [signIn, importing] = ["sign-in", "import"].map((id) => byId(id, HTMLDialogElement));
const [openSignIn, openImport, convert] = ["open-sign-in", "open-import", "convert"].map((id) => {
  return byId(id, HTMLButtonElement);
});
const [token, file] = ["token", "import-file"].map((id) => byId(id, HTMLInputElement));
const data = byId("import-data", HTMLTextAreaElement);
const refusals = byId("import-problems", HTMLElement);
/** A library may name what it writes after the file. */
let fileName = PASTED;
let converting = new AbortController();

openSignIn.onclick = askForToken;
signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn.close();
  session.signIn(token.value.trim());
});

openImport.onclick = () => {
  fileName = PASTED;
  fill(refusals, []);
  importing.showModal();
  data.select();
};
file.onchange = async () => {
  const picked = file.files?.[0];
  const text = picked && (await decode(picked).catch(refuse));
  if (picked && typeof text === "string") [fileName, data.value] = [picked.name, text];
  // So that the same file can be picked again.
  file.value = "";
};
convert.onclick = () => runImport().catch(refuse);
importing.onclose = () => converting.abort();

/** The dialog opens once for each refusal. Whoever closes it can still read and take away their work. */
const drawSignIn = onChange((/** @type {boolean} */ isWanted) => {
  openSignIn.hidden = !isWanted;
  if (isWanted) askForToken();
  else if (state.link.kind === "up") signIn.close();
});

export function drawDialogs() {
  if (state.link.kind !== "down" && state.link.kind !== "hung") drawSignIn(state.link.kind === "token");
  openImport.hidden = !state.inputs || !state.reference?.imports;
}

function askForToken() {
  byId("token-refused", HTMLElement).hidden = !api.hasToken();
  token.value = "";
  signIn.showModal();
}

async function runImport() {
  const { inputs } = state;
  if (!inputs) return;
  const { signal } = (converting = new AbortController());
  convert.disabled = true;
  const answer = await api.importData({ ...session.work(inputs), script: "", name: fileName, data: data.value }, signal).finally(() => {
    convert.disabled = false;
  });
  if (answer.script === undefined) return fill(refusals, answer.diagnostics.map(problem));
  importing.close();
  session.addImported(inputs.library, answer.script, answer.diagnostics);
}

/** @param {File} picked */
async function decode(picked) {
  const bytes = await picked.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`\`${picked.name}\` is not UTF-8 text`);
  }
}

/** @param {Error} error */
function refuse({ message }) {
  fill(refusals, [problem({ severity: "error", message, labels: [], help: null })]);
}
