// Shows a generated page in a frame that runs no script. This document exists to lend that frame its policy, which
// allows inline styles where the playground's own does not, and no network.

/** @typedef {import("./api.js").TextFile} TextFile */

const MISSING_STYLE = "display: block; padding: 1em; border: 1px dashed; font: 13px/1.4 system-ui, sans-serif";
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
/** Which page of which script is shown. */
let shown = "";

addEventListener("message", (event) => {
  if (event.source !== parent || event.origin !== origin) return;
  /** @type {{page: TextFile, place: string, files: TextFile[]}} */
  const { page, place, files } = event.data;
  const view = frame.contentWindow;
  if (!view) return;
  const [left, top] = place === shown ? [view.scrollX, view.scrollY] : [0, 0];
  shown = place;
  // The frame keeps its document, so nothing flickers and the tab's history does not grow.
  view.document.documentElement.replaceWith(selfContained(page, files));
  view.scrollTo({ left, top, behavior: "instant" });
});

/** @type {(page: TextFile, files: TextFile[]) => HTMLElement} */
function selfContained(page, files) {
  const parsed = new DOMParser().parseFromString(page.text, "text/html");
  const address = (/** @type {string} */ path) => `file:///${path.split("/").map(encodeURIComponent).join("/")}`;
  /** @param {string} link */
  const fileAt = (link) => {
    const target = URL.parse(link.replace(/[?#].*/s, ""), address(page.path))?.href;
    return files.find((file) => address(file.path) === target);
  };
  for (const link of parsed.querySelectorAll("link")) {
    const sheet = link.relList.contains("stylesheet") && fileAt(link.getAttribute("href") ?? "");
    link.replaceWith(sheet ? Object.assign(parsed.createElement("style"), { textContent: sheet.text }) : "");
  }
  for (const image of parsed.querySelectorAll("img")) {
    const link = image.getAttribute("src") ?? "";
    const file = fileAt(link);
    image.removeAttribute("srcset");
    if (file?.path.endsWith(".svg")) image.src = `data:image/svg+xml,${encodeURIComponent(file.text)}`;
    else if (!link.startsWith("data:")) image.replaceWith(missing(parsed, link, image.alt));
  }
  for (const link of parsed.querySelectorAll("a[href], area[href]")) {
    const href = link.getAttribute("href") ?? "";
    // The policy would stop any link but one within the page, and leave an error in the page's place.
    if (href.startsWith("#")) link.setAttribute("href", `about:srcdoc${href}`);
    link.setAttribute("target", href.startsWith("#") ? "_self" : "_blank");
  }
  return parsed.documentElement;
}

/** @type {(parsed: Document, link: string, alternative: string) => HTMLElement} */
function missing(parsed, link, alternative) {
  const reason = `The image ${link} is not part of the output, and the preview fetches nothing.`;
  const box = Object.assign(parsed.createElement("span"), { textContent: `${reason} ${alternative}`.trim() });
  box.setAttribute("style", MISSING_STYLE);
  return box;
}
