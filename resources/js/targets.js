// Finds what an action is aimed at. Selectors are CSS, XPath, or the common forms of Playwright's.

const ROLE_SELECTORS = {
  button: "button, input[type=button], input[type=submit], input[type=reset], summary",
  link: "a[href]",
  textbox: "textarea, input:not([type]), input:is([type=text], [type=email], [type=tel], [type=url], [type=password])",
  searchbox: "input[type=search]",
  spinbutton: "input[type=number]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  combobox: "select",
  heading: "h1, h2, h3, h4, h5, h6",
  listitem: "li",
  img: "img",
};
const INPUT_PATIENCE_MS = 1500;

/** `"Save"i` matches a part in any case; `"Save"s` and `"Save"` match the whole. */
function textMatcher(pattern) {
  const [, quoted, flag] = pattern.match(/^(".*")([is]?)$/s) ?? [];
  const wanted = quoted ? JSON.parse(quoted) : pattern;
  if (quoted && flag !== "i") return (text) => squeeze(text) === wanted;
  return (text) => squeeze(text).toLowerCase().includes(wanted.toLowerCase());
}

const labelOf = (element) => element.getAttribute("aria-label") ?? element.labels?.[0]?.textContent;
const nameOf = (element) =>
  labelOf(element) || squeeze(element.textContent) || element.alt || element.placeholder || element.title || element.value;

function within(scope, step) {
  const [, engine, body] = step.match(/^(?:internal:)?([a-z-]+)=(.*)$/s) ?? [];
  const all = () => [...descendants(scope)];
  if (engine === "xpath" || /^(\(*\/|html\/)/.test(step)) {
    const found = document.evaluate(body ?? step, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
  }
  if (engine === "text") {
    const matches = (element) => textMatcher(body)(element.textContent);
    return all().filter((element) => matches(element) && ![...element.children].some(matches));
  }
  if (engine === "has-text") return textMatcher(body)(scope.textContent) ? [scope] : [];
  if (engine === "label") return all().filter((element) => textMatcher(body)(labelOf(element)));
  if (engine === "attr" || engine === "testid") {
    const [, name, pattern] = body.match(/^\[([^=]+)=(.*)\]$/s);
    return all().filter((element) => textMatcher(pattern)(element.getAttribute(name)));
  }
  if (engine === "role") {
    const [, role, name] = body.match(/^([a-z]+)(?:.*\[name=(".*"[is]?)\])?/s);
    const selector = `[role=${role}], ${ROLE_SELECTORS[role] ?? role}`;
    return all().filter((element) => element.matches(selector) && (!name || textMatcher(name)(nameOf(element))));
  }
  return byCss(scope, engine === "css" ? body : step);
}

const EXTENSION = /:(has-text|text-is|text)\((["'])(.*?)\2\)|:visible\b/s;

/** CSS with Playwright's :has-text(), :text(), :text-is() and :visible, outside any parentheses. */
function byCss(scope, css, isSelf = false) {
  const { 0: whole, 1: kind, 3: text, index } = css.match(EXTENSION) ?? {};
  const head = whole ? css.slice(0, index).replace(/(^|[\s>+~])$/, "$1*") : css;
  const isChild = isSelf && /^\s/.test(head);
  const pool = isSelf && !isChild ? [scope] : [...descendants(scope)];
  const found = isChild ? [...scope.querySelectorAll(`:scope ${head}`)] : pool.filter((each) => each.matches(head));
  if (!whole) return found;
  const says = (element) => textMatcher(JSON.stringify(text) + (kind === "text-is" ? "s" : "i"))(element.textContent);
  const fits = (element) =>
    kind ? says(element) && (kind === "has-text" || ![...element.children].some(says)) : element.checkVisibility();
  const rest = css.slice(index + whole.length);
  return found.filter(fits).flatMap((element) => (rest ? byCss(element, rest, true) : [element]));
}

probe.matches = (selector) => {
  let found = [document];
  for (const step of selector.split(" >> ")) {
    const [, position] = step.match(/^nth=(-?\d+)$/) ?? [];
    found = position ? [found.at(position)].filter(Boolean) : found.flatMap((scope) => within(scope, step));
  }
  return [...new Set(found)].filter((element) => !element.matches?.("script, style"));
};

function select(selector) {
  try {
    return probe.matches(selector).find((element) => element.checkVisibility({ visibilityProperty: true }));
  } catch {
    return undefined; // a selector that we cannot read finds nothing, and the action's point is used
  }
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}

function middleOf(element) {
  const box = element.getClientRects()[0] ?? element.getBoundingClientRect();
  const middle = (from, to, limit) => Math.floor((Math.max(from, 0) + Math.min(to, limit)) / 2);
  return [middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)];
}

let aimedAt;

/** The rectangle and point to act on, scrolled into view, or null. A recorded point on the element is kept. */
probe.aim = (selector, point) => {
  aimedAt = selector ? select(selector) : point && elementAt(...point);
  if (!aimedAt) return null;
  const hits = (at) => at && encloses(aimedAt, elementAt(...at));
  if (!hits(point)) {
    if (!hits(middleOf(aimedAt))) aimedAt.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    point = middleOf(aimedAt);
  }
  return { rect: corners(aimedAt.getBoundingClientRect()), point, opensList: aimedAt.matches("select:not([multiple], [size])") };
};

probe.focusTarget = () => aimedAt.focus({ preventScroll: true });

/** A drop-down's list is a window of its own that takes no synthetic input, so the choice is made here. */
probe.choose = (text) => {
  const list = aimedAt.closest("select") ?? aimedAt.control;
  const options = [...(list?.options ?? [])];
  const option = options.find(({ label }) => squeeze(label) === text) ?? options.find(({ value }) => value === text);
  if (!option) return false;
  list.focus({ preventScroll: true });
  option.selected = true;
  for (const name of ["input", "change"]) list.dispatchEvent(new Event(name, { bubbles: true }));
  return true;
};

let expected;
for (const name of ["pointerup", "pointermove", "keyup", "wheel"]) {
  const count = (event) => event.isTrusted && expected?.name === name && expected.left--;
  addEventListener(name, count, { capture: true, passive: true });
}

/** Input reaches the page by another road than scripts do, so its arrival is counted. */
probe.expectInput = (name, left) => void (expected = { name, left });

probe.awaitInput = async () => {
  const limit = performance.now() + INPUT_PATIENCE_MS;
  while (expected?.left > 0 && performance.now() < limit) await delay(2);
  let scrolling;
  const note = () => (scrolling = true);
  addEventListener("scroll", note, true);
  do {
    scrolling = false;
    for (let frame = 0; frame < 3; frame++) await Promise.race([nextFrame(), delay(250)]);
  } while (scrolling && performance.now() < limit + INPUT_PATIENCE_MS);
  removeEventListener("scroll", note, true);
};
