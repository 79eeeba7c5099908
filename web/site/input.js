// Passes the canvas's events to the viewer. `src/bin/web/events.rs` reads them.

/** The pixels in a line and in a page of scrolling, by `WheelEvent.deltaMode`. */
const WHEEL_PIXELS = [1, 40, 400];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(event: object) => void} send
 */
export function forwardInput(canvas, send) {
  /** @type {(event: MouseEvent | KeyboardEvent) => void} */
  const sendModifiers = ({ altKey, shiftKey, ctrlKey, metaKey }) =>
    send({ type: "modifiers", alt: altKey, shift: shiftKey, command: ctrlKey || metaKey });

  /** @type {(event: PointerEvent, pressed?: boolean) => void} */
  function sendPointer(event, pressed) {
    const at = [event.offsetX, event.offsetY];
    sendModifiers(event);
    if (event.pointerType === "touch") send({ type: "touch", at, finger: event.pointerId >>> 0, pressed });
    // The first finger is the mouse too.
    if (!event.isPrimary) return;
    send({ type: "move", at });
    if (pressed !== undefined) send({ type: "button", at, button: Math.max(event.button, 0), pressed });
  }

  /** @type {(event: KeyboardEvent, pressed: boolean) => void} */
  function sendKey(event, pressed) {
    const command = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    sendModifiers(event);
    send({ type: "key", name: event.key, pressed });
    if (pressed && !command && [...event.key].length === 1) send({ type: "text", text: event.key });
    // Tab, the function keys and the browser's shortcuts keep their meaning.
    if (command ? /^[azy]$/i.test(event.key) : !/^(Tab|F\d+)$/.test(event.key)) event.preventDefault();
  }

  canvas.onpointerdown = (event) => {
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    sendPointer(event, true);
  };
  canvas.onpointermove = (event) => sendPointer(event);
  canvas.onpointerup = canvas.onpointercancel = (event) => sendPointer(event, false);
  canvas.onpointerleave = (event) => event.isPrimary && send({ type: "leave" });
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    sendModifiers(event);
    send({ type: "wheel", by: [event.deltaX, event.deltaY].map((it) => it * WHEEL_PIXELS[event.deltaMode]) });
  };
  canvas.onkeydown = (event) => sendKey(event, true);
  canvas.onkeyup = (event) => sendKey(event, false);
  canvas.onfocus = () => send({ type: "focus", focused: true });
  canvas.onblur = () => send({ type: "focus", focused: false });
  document.onpaste = (event) => {
    if (document.activeElement === canvas) send({ type: "paste", text: event.clipboardData.getData("text") });
  };
}
