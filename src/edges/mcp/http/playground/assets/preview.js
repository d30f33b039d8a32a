// Shows a generated page in a frame that may do nothing. This document exists to lend that frame its policy, which
// allows inline styles where the playground's own does not.

addEventListener("message", (event) => {
  if (event.source !== parent) return;
  /** @type {{page: {path: string, text: string}, files: {path: string, text: string}[]}} */
  const { page, files } = event.data;
  const parsed = new DOMParser().parseFromString(page.text, "text/html");
  /** @type {(path: string) => string} */
  const address = (path) => new URL(path, "file:///").href;
  for (const link of parsed.querySelectorAll("link")) {
    const target = URL.parse(link.getAttribute("href") ?? "", address(`./${page.path}`))?.href;
    const sheet = link.relList.contains("stylesheet") && files.find((file) => address(`./${file.path}`) === target);
    link.replaceWith(sheet ? Object.assign(parsed.createElement("style"), { textContent: sheet.text }) : "");
  }
  for (const link of parsed.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href") ?? "";
    // The policy would stop any link but one within the page, and leave an error in the page's place.
    if (href.startsWith("#")) link.setAttribute("href", `about:srcdoc${href}`);
    else link.setAttribute("target", "_blank");
  }
  const frame = document.createElement("iframe");
  frame.title = page.path;
  frame.setAttribute("sandbox", "");
  frame.srcdoc = `<!doctype html>${parsed.documentElement.outerHTML}`;
  // A new frame each time, because changing `srcdoc` would add to the tab's history.
  document.body.replaceChildren(frame);
});
