// Reports what a person does in the page, one event at a time; render/recording.py joins them into actions.

const DRAG_PX = 8;
let isRecording = false;
let pressedAt;

probe.record = (on) => void (isRecording = on);

/** A CSS path from the nearest ancestor with an id of its own. Null inside a shadow root. */
function pathTo(element) {
  if (element.getRootNode() !== document) return null;
  const id = element.getAttribute("id") && `#${CSS.escape(element.getAttribute("id"))}`;
  if (id && document.querySelectorAll(id).length === 1) return id;
  if (!element.parentElement) return "html";
  const position = [...element.parentElement.children].filter((other) => other.localName === element.localName);
  return `${pathTo(element.parentElement)} > ${CSS.escape(element.localName)}:nth-of-type(${position.indexOf(element) + 1})`;
}

function aimOf(element, point) {
  const [x, y, w, h] = corners(element.getBoundingClientRect());
  return { selector: pathTo(element), point, rect: { x, y, w, h } };
}

function report(name, describe) {
  const listener = (event) => {
    const action = isRecording && event.isTrusted && describe(event, event.composedPath()[0]);
    if (action) send("action", action);
  };
  addEventListener(name, listener, { capture: true, passive: true });
}

report("pointerdown", (event, element) => void (pressedAt = aimOf(element, [event.x, event.y])));

report("mouseup", (event, element) => {
  if (!pressedAt || element.closest("select")) return null;
  const [x, y] = pressedAt.point;
  if (Math.hypot(event.x - x, event.y - y) > DRAG_PX) return { kind: "other", text: "drag", ...pressedAt };
  return { kind: "click", text: event.button === 2 ? "right" : event.detail === 2 ? "double" : null, ...pressedAt };
});

report("dragstart", () => ({ kind: "other", text: "drag", ...pressedAt }));

report("keydown", (event, element) => {
  if (event.isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/.test(event.key)) return null;
  if (element.matches("select") && event.key !== "Tab") return null;
  const isChord = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  if ([...event.key].length === 1 && !isChord) return { kind: "type", text: event.key };
  if (isChord && event.key.toLowerCase() === "v") return null; // the paste is recorded as its text
  const held = ["Control", "Alt", "Meta", "Shift"].filter((name) => event.getModifierState(name));
  return { kind: "press", text: [...held, event.key].join("+") };
});

report("beforeinput", (event) => {
  const isTyped = event.inputType === "insertFromPaste" || (event.inputType === "insertText" && !isKeyDown);
  return isTyped && event.data && { kind: "type", text: event.data };
});
report("compositionend", (event) => event.data && { kind: "type", text: event.data });

let isKeyDown = false;
report("keypress", () => void (isKeyDown = true));
report("input", () => void (isKeyDown = false));

report("change", (event, element) => {
  const text = element.matches("select") && squeeze(element.selectedOptions[0]?.label);
  return text && { kind: "select", text, ...aimOf(element, middleOf(element)) };
});

report("wheel", (event) => ({ kind: "scroll", point: [event.x, event.y], scroll_px: [event.deltaX, event.deltaY] }));
