// The pane that holds the scene's text, with its line numbers and its error.

import { $, fileName, press } from "./page.js";

/** @typedef {{cause: string, line?: number | null, needs_consent?: boolean}} Problem */

const CONSENT =
  "This link brings a shader of its own, which has not run. A bad one can freeze your screen, " +
  "so run it only if you trust whoever sent the link.";

export class Editor {
  /** @type {HTMLTextAreaElement} */
  field = $("textarea");
  /** @type {Problem | undefined} */
  problem;

  constructor() {
    $("#edit").onclick = () => this.reveal(press($("#edit")));
    $("#problem p").onclick = () => this.#selectProblem();
    this.field.addEventListener("input", () => this.#number());
    this.field.onscroll = () => ($("#lines").scrollTop = this.field.scrollTop);
  }

  /** @param {boolean} shown */
  reveal(shown) {
    $("#editor").hidden = !press($("#edit"), shown);
  }

  /**
   * @param {string} name
   * @param {string} text
   * @param {Problem} [problem]
   */
  show(name, text, problem) {
    // Setting it loses the caret and the undo history.
    if (this.field.value !== text) this.field.value = text;
    $("#name").textContent = fileName(name);
    this.report(problem);
  }

  /** @param {Problem} [problem] */
  report(problem) {
    this.problem = problem;
    this.#number();
    $("#problem").hidden = !problem;
    if (!problem) return;
    const place = problem.line ? `Line ${problem.line}: ` : "";
    $("#problem p").textContent = problem.needs_consent ? CONSENT : place + problem.cause;
    $("#agree").hidden = !problem.needs_consent;
    this.reveal(true);
  }

  #number() {
    const numbers = this.field.value.split("\n").map((_, index) => `${index + 1}\n`);
    const [mark, line] = [document.createElement("mark"), this.problem?.line ?? Infinity];
    mark.textContent = numbers[line - 1] ?? "";
    mark.hidden = !mark.textContent;
    $("#lines").replaceChildren(numbers.slice(0, line - 1).join(""), mark, numbers.slice(line).join(""));
  }

  #selectProblem() {
    const [lines, line] = [this.field.value.split("\n"), this.problem?.line];
    if (!line || line > lines.length) return;
    const end = lines.slice(0, line).join("\n").length;
    this.field.focus();
    this.field.setSelectionRange(end - lines[line - 1].length, end);
    $("#lines mark").scrollIntoView({ block: "center" });
    this.field.scrollTop = $("#lines").scrollTop;
  }
}
