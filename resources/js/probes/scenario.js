// The steps of a scenario that are not plain input, and what its assertions look at. See render/scenario.py.

function only(selector) {
  const found = probe.matches(selector);
  const shown = found.filter(isShown);
  const candidates = shown.length ? shown : found;
  if (candidates.length !== 1) throw new Error(`${selector} matches ${candidates.length} elements, not one.`);
  return candidates[0];
}

const rectOf = (element) => ["x", "y", "width", "height"].map((side) => element.getBoundingClientRect()[side]);
const announce = (element) =>
  ["input", "change"].forEach((name) => element.dispatchEvent(new Event(name, { bubbles: true })));

probe.describe = (selector) => {
  const element = only(selector);
  const checked = element.checked ?? element.getAttribute("aria-checked") === "true";
  const isPicked = element.matches("input:is([type^=date], [type=time], [type=month], [type=week], [type=color], [type=range])");
  return { rect: rectOf(element), checked, isPicked, draggable: Boolean(element.closest("[draggable=true]")) };
};

const ROLES = ["button", "link", "textbox", "searchbox", "spinbutton", "checkbox", "radio", "slider", "combobox", "tab"];
const MAX_NAME_CHARACTERS = 60;

/** A selector by role or by words, which may find the same control on another system's page. */
probe.portable = (selector) => {
  const element = only(selector).closest(CONTROLS) ?? only(selector);
  const said = [element.ariaLabel, element.labels?.[0]?.textContent, element.textContent, element.placeholder];
  const names = said.map(squeeze).filter((name) => name && name.length <= MAX_NAME_CHARACTERS).map((name) => JSON.stringify(name));
  const forms = (name) => [...ROLES.map((role) => `role=${role}[name=${name}]`), `text=${name}`];
  const findsIt = (candidate) => {
    const shown = probe.matches(candidate).filter(isShown);
    return shown.length === 1 && element.contains(shown[0]);
  };
  return [...names.map((name) => `${name}i`), ...names].flatMap(forms).find(findsIt) ?? null;
};

probe.setValue = (selector, value) => announce(Object.assign(only(selector), { value }));

probe.setRange = (selector, fraction) => {
  const { min, max, type } = only(selector);
  if (type !== "range") throw new Error(`${selector} is not a range.`);
  probe.setValue(selector, Number(min || 0) + fraction * (Number(max || 100) - Number(min || 0)));
};

probe.setChecked = (selector, wanted) => void (probe.describe(selector).checked !== wanted && only(selector).click());

/** The browser's own drag and drop needs a desktop, so its events are sent from here. */
probe.dropOn = async (selector, targetSelector) => {
  const [source, target, dataTransfer] = [only(selector).closest("[draggable=true]"), only(targetSelector), new DataTransfer()];
  const events = { dragstart: source, dragenter: target, dragover: target, drop: target, dragend: source };
  for (const [name, element] of Object.entries(events)) {
    const [x, y, width, height] = rectOf(element);
    const at = { clientX: x + width / 2, clientY: y + height / 2 };
    element.dispatchEvent(new DragEvent(name, { bubbles: true, cancelable: true, dataTransfer, ...at }));
    await probe.settle(20);
  }
};

async function receipt() {
  const canvas = new OffscreenCanvas(240, 320);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, 240, 320);
  Object.assign(pen, { fillStyle: "black", font: "20px monospace" });
  ["RECEIPT", "Tea     3.50", "Bun     2.00", "TOTAL   5.50"].forEach((line, row) => pen.fillText(line, 30, 60 + 50 * row));
  return new File([await canvas.convertToBlob()], "receipt.png", { type: "image/png" });
}

probe.attach = async (selector, fixture) => {
  const [field, transfer] = [only(selector), new DataTransfer()];
  if (field.type !== "file") throw new Error(`${selector} is not a file field.`);
  transfer.items.add(fixture === "text" ? new File(["A sample note.\n"], "note.txt", { type: "text/plain" }) : await receipt());
  announce(Object.assign(field, { files: transfer.files }));
  await new Promise((done) => setTimeout(done, 200)); // the page reads the file on the real clock
};

/** The engine cannot be switched to print, so the two media change places in the page's style sheets. */
probe.useMedia = (medium) => {
  if ((probe.medium ?? "screen") === medium) return;
  probe.medium = medium;
  const swap = (owner) => {
    if (owner.media) {
      owner.media.mediaText = owner.media.mediaText.replace(/\b(print|screen)\b/g, (name) => (name === "print" ? "screen" : "print"));
    }
    [...(owner.cssRules ?? [])].forEach(swap);
  };
  [...document.styleSheets].forEach(swap);
};

probe.scrollPage = (top) => scrollBy({ top, behavior: "instant" });
probe.clipboard = () => witnessed().clipboard;
probe.countShown = (selector) => probe.matches(selector).filter(isShown).length;

/** What can be read, in fields too. */
probe.textIn = (selector) => {
  const scope = selector ? only(selector) : document.body;
  const fields = [scope, ...descendants(scope)].filter((each) => each.matches("input, textarea") && isShown(each));
  return squeeze([scope.checkVisibility() ? scope.innerText : "", ...fields.map((field) => field.value)].join(" "));
};
