// Loads the viewer, connects the page to it, and draws its frames.

import { check, isChecking } from "./check.js";
import { forwardInput } from "./input.js";
import { isLink } from "./link.js";
import { $, copy, cover, download, press, stemOf } from "./page.js";
import { Speaker } from "./speaker.js";
import init, { Viewer } from "./starshell.js";
import { Workspace } from "./workspace.js";

const NO_WEBGPU = isSecureContext
  ? "Starshell draws with WebGPU, which this browser does not offer. Open the page in a current Chrome, " +
    "Edge, Firefox or Safari, with hardware acceleration turned on in its settings."
  : "Browsers offer WebGPU only to secure pages. Open this one by https, or from localhost.";

/** egui's names for cursors, as CSS has them. */
const CURSORS = {
  PointingHand: "pointer",
  ResizeHorizontal: "ew-resize",
  Text: "text",
  Grab: "grab",
  Grabbing: "grabbing",
  Crosshair: "crosshair",
};

/** @type {HTMLCanvasElement} */
const canvas = $("canvas");
$("#restart").onclick = () => location.reload();

if (await navigator.gpu?.requestAdapter()) {
  await start().catch((error) => cover("Starshell could not start", error.message, true));
} else {
  cover("This needs WebGPU", NO_WEBGPU, false);
}

async function start() {
  await init({ module_or_path: await fetchWithProgress("starshell_bg.wasm") });
  $("#cover h2").textContent = "Starting";
  const density = new URLSearchParams(location.search).get("density");
  const handheld = matchMedia("(pointer: coarse)").matches;
  const viewer = await Viewer.open(canvas, density ? Number(density) : undefined, handheld);
  const [workspace, speaker] = [new Workspace(viewer), new Speaker(viewer)];
  await workspace.start();

  /** @type {(work: Promise<unknown>) => void} */
  const reporting = (work) => work.catch((error) => viewer.announce(error.message));
  /** @type {(name?: string) => void} */
  function playSong(name) {
    if (name && !workspace.files.has(name)) viewer.announce(`Drop ${name} here to hear it.`);
    reporting(speaker.setSong(name, workspace.files.get(name)));
  }
  /** @type {(files: File[]) => Promise<void>} */
  async function take(files) {
    const song = files.length > 0 && (await workspace.take(files));
    if (!song) return;
    playSong(song);
    speaker.turn(press($("#sound"), true));
  }

  let stopped = false;
  forwardInput(canvas, (event) => stopped || viewer.event(JSON.stringify(event)));
  $("#open").onclick = () => $("#picker").click();
  $("#picker").onchange = ({ target }) => reporting(take([...target.files]).finally(() => (target.value = "")));
  $("#link").onclick = () => reporting(workspace.copyLink());
  $("#sound").onclick = () => speaker.turn(press($("#sound")));
  $("#check").onclick = check;
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (event.dataTransfer.files.length > 0) event.preventDefault();
    reporting(take([...event.dataTransfer.files]));
  };
  onhashchange = () => isLink(location.hash) && workspace.openLink();
  onpagehide = () => workspace.writeTuning();
  $("nav").inert = false;
  canvas.focus();

  await drawFrames(viewer, (state) => {
    workspace.follow(state);
    speaker.follow(state);
    for (const request of state.requests) {
      if (request.type === "sound") playSong(request.song ?? workspace.song);
      if (request.type === "screenshot") download(`${stemOf(state.name)}.png`, viewer.take_screenshot());
      if (request.type === "save") $("#download").click();
      if (request.type === "copy") copy(request.text);
      if (request.type === "full_screen") {
        reporting(document.fullscreenElement ? document.exitFullscreen() : $("#stage").requestFullscreen());
      }
    }
  }).catch((error) => {
    // A loss in the middle of a frame can end in a panic within wgpu, after which the viewer cannot be called.
    const cause = error instanceof WebAssembly.RuntimeError ? "the viewer failed in a frame." : error.message;
    stopped = $("nav").inert = true;
    speaker.stop();
    cover("The GPU has stopped", `Your edits are kept. The cause: ${cause}`, true);
  });
}

/**
 * It ends only with an error. After each frame the canvas sends a `frame` event with the viewer's state.
 * @param {Viewer} viewer
 * @param {(state: any) => void} afterFrame
 */
async function drawFrames(viewer, afterFrame) {
  // A browser queues frames without limit, so each waits for the one before the last.
  for (let previous; ; ) {
    await new Promise(requestAnimationFrame);
    const json = !isChecking() && viewer.frame(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
    if (!json) continue;
    const [state, finished] = [JSON.parse(json), viewer.finished()];
    if (state.cursor) canvas.style.cursor = CURSORS[state.cursor] ?? "";
    afterFrame(state);
    if (await previous) $("#cover").hidden = true;
    // The still stays until there is a picture, which there is not while it seeks.
    previous = finished.then((done) => done && state.in_real_time);
    canvas.dispatchEvent(new CustomEvent("frame", { detail: state }));
  }
}

/** @type {(path: string) => Promise<Response>} */
async function fetchWithProgress(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${path}.`);
  const counter = new TransformStream({
    transform(chunk, output) {
      $("progress").value += chunk.length;
      output.enqueue(chunk);
    },
  });
  // Not every server knows the type, without which it cannot be compiled as it arrives.
  return new Response(response.body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}
