// The output pane: a tree of files, and one file's text or preview.

import { byId, count, onChange, say } from "./dom.js";
import { painterOf } from "./highlight.js";
import { isCurrent, state } from "./session.js";
import { copyOnClick, download } from "./takeaway.js";
import { Tree } from "./tree.js";
import { Viewer } from "./viewer.js";

/** @typedef {import("./api.js").TextFile} TextFile */

const [section, panel, text, note, stage, files] = ["output", "output-panel", "output-text", "output-note", "stage", "files"]
  .map((id) => byId(id, HTMLElement));
const [treeToggle, previewToggle, enlarge, copy, save] = ["files-toggle", "preview-toggle", "enlarge", "copy", "download"]
  .map((id) => byId(id, HTMLButtonElement));
const frame = byId("preview", HTMLIFrameElement);
const width = byId("preview-width", HTMLSelectElement);
const viewer = new Viewer(text, panel);
/** As in the style sheet. There the tree covers the text, so it starts closed and closes when a file is picked. */
const narrow = matchMedia("(max-width: 760px)");
const view = { path: "", hasTree: !narrow.matches, isPreview: false, isLarge: false, frameLoads: 0 };
const tree = new Tree(files, (path) => {
  change({ path, hasTree: !narrow.matches });
  if (narrow.matches) treeToggle.focus();
});

treeToggle.onclick = () => change({ hasTree: !view.hasTree });
previewToggle.onclick = () => change({ isPreview: !view.isPreview });
enlarge.onclick = () => change({ isLarge: !view.isLarge });
narrow.onchange = () => change({ hasTree: !narrow.matches });
frame.onload = () => change({ frameLoads: view.frameLoads + 1 });
addEventListener("keydown", ({ key }) => key === "Escape" && view.isLarge && change({ isLarge: false }));
width.onchange = fitFrame;
new ResizeObserver(fitFrame).observe(stage);
copyOnClick(copy, () => ({ text: shown()?.text ?? "", isOutdated: !isCurrent(state.output) }));
save.onclick = () => {
  const file = shown();
  if (file) download(isCurrent(state.output) ? file : { ...file, path: file.path.replace(/[^/]*$/, "outdated-$&") });
};

const drawTree = onChange((/** @type {TextFile[] | undefined} */ all, /** @type {string | undefined} */ path) => {
  tree.show(all?.map((file) => file.path) ?? [], path);
});
const drawText = onChange((/** @type {TextFile | undefined} */ file) => {
  viewer.show(file?.text ?? "", painterOf(file?.path ?? ""));
});
const drawPreview = onChange((/** @type {TextFile | false} */ page, /** @type {string} */ place, /** @type {number} */ loads) => {
  if (page && loads >= 0) frame.contentWindow?.postMessage({ page, place, files: state.output?.files }, location.origin);
});
const scrollToTop = onChange((/** @type {string} */ place) => place && panel.scrollTo(0, 0));

export function drawOutput() {
  const [{ output }, file] = [state, shown()];
  const [total, place] = [output?.files.length ?? 0, `${output?.inputs.script.key}\n${file?.path}`];
  const isOutdated = !!output && !isCurrent(output);
  section.classList.toggle("outdated", isOutdated);
  section.classList.toggle("large", view.isLarge);
  say(byId("output-name", HTMLElement), file?.path ?? "Output");
  say(treeToggle, count(total, "file"));
  treeToggle.hidden = total < 2;
  files.hidden = treeToggle.hidden || !view.hasTree;
  previewToggle.hidden = !file?.text || !/\.(html?|svg)$/i.test(file.path);
  stage.hidden = width.hidden = previewToggle.hidden || !view.isPreview;
  text.hidden = !stage.hidden;
  treeToggle.ariaExpanded = String(view.hasTree);
  previewToggle.ariaPressed = String(view.isPreview);
  enlarge.ariaPressed = String(view.isLarge);
  copy.disabled = save.disabled = !file;
  note.hidden = !!file?.text;
  say(note, file ? "This file is empty." : output ? "The script writes no file." : "No output yet.");

  drawTree(output?.files, file?.path);
  drawText(stage.hidden ? file : undefined);
  drawPreview(!stage.hidden && !!file && file, place, view.frameLoads);
  scrollToTop(place);
}

function shown() {
  const all = state.output?.files ?? [];
  return all.find(({ path }) => path === view.path) ?? all.find(({ text }) => text !== "") ?? all.at(0);
}

/** @param {Partial<typeof view>} changes */
function change(changes) {
  Object.assign(view, changes);
  drawOutput();
}

/** Gives the page the chosen width, and shrinks its picture if the pane is narrower. */
function fitFrame() {
  const { clientWidth: room, clientHeight: height } = stage;
  if (room === 0) return;
  const wanted = Number(width.value) || room;
  const scale = Math.min(1, room / wanted);
  const left = `${(room - wanted * scale) / 2}px`;
  Object.assign(frame.style, { left, width: `${wanted}px`, height: `${height / scale}px`, scale: String(scale) });
}
