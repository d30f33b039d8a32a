// Draws the session. Every part of the page is drawn from its state, and changes it only through its functions.

import { drawDialogs } from "./dialogs.js";
import { byId, offer, onChange } from "./dom.js";
import * as drafts from "./drafts.js";
import { drawInput } from "./input.js";
import { drawOutput } from "./output.js";
import { showReference } from "./reference.js";
import * as session from "./session.js";
import { BLANK, OWN, state } from "./session.js";
import { downloadAll } from "./takeaway.js";
import { drawVerdict } from "./verdict.js";

const libraryChoice = byId("library", HTMLSelectElement);
const exampleChoice = byId("example", HTMLSelectElement);
const archive = byId("download-all", HTMLButtonElement);
const drawReference = onChange(showReference);

libraryChoice.onchange = () => session.chooseLibrary(libraryChoice.value);
exampleChoice.onchange = () => session.chooseExample(exampleChoice.value);
archive.onclick = downloadAll;

session.start(() => {
  drawChoices();
  drawInput();
  drawOutput();
  drawVerdict();
  drawReference(state.reference);
  drawDialogs();
});

function drawChoices() {
  const { offered, chosen, inputs } = state;
  /** @type {(label: string, value: string, isEdited: boolean) => [string, string]} */
  const option = (label, value, isEdited) => [isEdited ? `${label} (edited)` : label, value];
  const libraries = [...new Set([...offered, ...(inputs ? [inputs.library.name] : [])])].map((name) => {
    const isEdited = name === chosen && inputs ? inputs.sources.some(session.isEdited) : hasSources(name);
    return name === OWN ? option("Write your own", name, false) : option(name, name, isEdited);
  });
  offer(libraryChoice, libraries, chosen);

  const typed = inputs ? drafts.names("script", inputs.library.name) : [];
  const examples = inputs ? [...new Set([...session.examplesOf(inputs.library), inputs.example])] : [];
  const isServed = (/** @type {string} */ name) => inputs?.library.examples.some((it) => it.name === name);
  const exampleOptions = examples.map((name) => {
    return option(name === BLANK ? "Blank" : name, name, typed.includes(name) && (name === BLANK || !!isServed(name)));
  });
  offer(exampleChoice, exampleOptions, inputs?.example);
  exampleChoice.disabled = archive.disabled = !inputs;
}

/**
 * Only a server that lets its visitors write a library runs their edits.
 * @param {string} library
 */
function hasSources(library) {
  return state.offered.includes(OWN) && drafts.names("source", library).length > 0;
}
