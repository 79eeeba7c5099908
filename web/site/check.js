// *Check this GPU*: what `starshell bench` runs, and its report.

import { $, copy } from "./page.js";
import { bench } from "./starshell.js";

let running = false;

/** While it is, the picture stands still, so that the check has the GPU to itself. */
export const isChecking = () => running;

export async function check() {
  const [status, report] = [$("#report p"), $("#report pre")];
  $("#report").showModal();
  if (running) return;
  $("#close-report").onclick = () => $("#report").close();
  $("#copy-report").onclick = () => copy(report.textContent);
  [running, $("#copy-report").disabled, report.textContent] = [true, true, ""];
  try {
    const seconds = Number(new URLSearchParams(location.search).get("seconds")) || undefined;
    const measured = await bench(seconds, (next) => (status.textContent = `This takes about a minute. Now: ${next}.`));
    report.textContent = `${measured.trimEnd()}\n\n${await device()}`;
    status.textContent = "Please paste this into a new issue, whatever it says.";
  } catch (error) {
    report.textContent = `${error.message}\n\n${await device()}`;
    status.textContent = "The check failed. Please paste this into a new issue.";
  }
  [running, $("#copy-report").disabled] = [false, false];
}

/** A browser hides the adapter's name and its driver, but tells its family. */
async function device() {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  return `${adapter?.info.vendor} ${adapter?.info.architecture} in ${navigator.userAgent}`;
}
