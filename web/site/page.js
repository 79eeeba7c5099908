// What the other modules share: the page's elements, its cover, and ways to hand things to the visitor.

/** @type {(selector: string) => any} */
export const $ = (selector) => document.querySelector(selector);

/**
 * Covers the picture with a still and a message.
 * @param {string} title
 * @param {string} advice
 * @param {boolean} canRestart
 */
export function cover(title, advice, canRestart) {
  $("#cover h2").textContent = title;
  $("#cover p").textContent = advice;
  $("#cover progress").hidden = true;
  $("#restart").hidden = !canRestart;
  $("#cover").hidden = false;
}

/**
 * Turns a toggle button on or off.
 * @param {HTMLElement} button
 * @param {boolean} on
 */
export function press(button, on = button.ariaPressed !== "true") {
  button.ariaPressed = String(on);
  return on;
}

/**
 * @param {string} name
 * @param {BlobPart} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Where the browser refuses the clipboard, it shows the text for the visitor to copy.
 * @param {string} text
 */
export async function copy(text) {
  await navigator.clipboard.writeText(text).catch(() => prompt("Copy this:", text));
}

/** @type {(path: string) => string} */
export const fileName = (path) => path.replace(/^.*[/\\]/s, "");

/** @type {(path: string) => string} */
export const folderOf = (path) => path.slice(0, path.length - fileName(path).length);

/** @type {(path: string) => string} */
export const stemOf = (path) => fileName(path).replace(/\.\w+$/, "");
