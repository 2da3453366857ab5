// What a person needs who has no mouse, or cannot see the page.

const UNLABELLED_TYPES = "[type=hidden], [type=submit], [type=reset], [type=button], [type=image]";
const COMPOSITES = ["tablist", "menu", "menubar", "listbox", "radiogroup", "toolbar", "tree", "grid", "treegrid"].map((role) => `[role=${role}]`).join();

const isExposed = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest("[aria-hidden=true]");
const tally = (all, isFine) => ({ total: all.length, ...placesOf(all.filter((each) => !isFine(each))) });

/** Whether a screen reader finds words in this node. Those of a field in it are a value, not a name. */
function speaks(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE && Boolean(squeeze(node.data));
  if (node.matches("svg title")) return Boolean(squeeze(node.textContent));
  const { display, visibility } = styleOf(node);
  if (display === "none" || visibility === "hidden" || node.matches("[aria-hidden=true], select, textarea")) return false;
  return hasOwnName(node) || Boolean(squeeze(node.getAttribute("alt"))) || [...shownChildren(node)].some(speaks);
}

function shownChildren(element) {
  const assigned = element.assignedNodes?.();
  return assigned?.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

function hasOwnName(element) {
  const ids = squeeze(element.getAttribute("aria-labelledby")).split(" ");
  const named = ids.map((id) => element.getRootNode().getElementById(id));
  const given = ["aria-label", "title"].map((name) => element.getAttribute(name));
  return [...given, ...named.flatMap((each) => [each?.textContent, each?.ariaLabel])].some(squeeze);
}

const hasName = (element) => hasOwnName(element) || [...(element.labels ?? [])].some(speaks);

/** WCAG 2.2, 1.1.1. An empty alt marks a picture as decoration; a control with only an icon needs a name. */
function textAlternatives() {
  const isRead = (element) => isExposed(element) && ownTexts(element).length;
  const isIconOnly = (element) => element.matches("button, a[href], [role=button]") && ![element, ...descendants(element)].some(isRead);
  const pictures = everything().filter((each) => isExposed(each) && (each.matches("img, input[type=image], [role=img]") || isIconOnly(each)));
  return tally(pictures, (element) => {
    if (element.matches("img[alt], [role=presentation], [role=none]") || hasName(element)) return true;
    return element.matches("[role=img]") ? [...element.querySelectorAll(":scope > title")].some(speaks) : speaks(element);
  });
}

/** WCAG 2.2, 4.1.2. A placeholder is no label: it goes as soon as one types. */
const formLabels = () =>
  tally(matching(`input:not(${UNLABELLED_TYPES}), select, textarea`).filter(isExposed), hasName);

// WCAG 2.2, 2.1.1. Between these calls, render/tab_order.py presses Tab.
const MAX_TABS = 1000;
const MAX_TABS_IN_VAIN = 20; // a date field or a video has several stops
const walk = { controls: [], awaited: new Map(), seen: new Set(), tabs: 0, inVain: 0 };

/** The same for an element that a script has rebuilt in its place. */
const pathOf = (element) => [...ancestry(element)].map((each) => [...each.parentNode.children].indexOf(each)).join();

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** The elements through which the keyboard would work a control, if Tab gets to one of them. */
function waysTo(element) {
  const takesTab = (each) =>
    Boolean(each) &&
    (each.tabIndex >= 0 || each.isContentEditable) &&
    !each.matches("a:not([href], [tabindex])") &&
    each.checkVisibility({ visibilityProperty: true });
  // In a composite widget, Tab reaches one member and the arrow keys those that can take the focus.
  const composite = element.closest(COMPOSITES);
  const widget = element.matches("[tabindex]") || takesTab(composite) ? composite : null;
  const inside = (widget ?? element).querySelectorAll("*");
  const around = [...ancestry(element)].filter((each) => each.matches(CONTROLS) || each.isContentEditable);
  return [element, element.control, widget, ...inside, ...around].filter(takesTab);
}

probe.listControls = async () => {
  await scrollThrough();
  stayOnPage();
  const isControl = (element) => element.matches(CONTROLS) || looksClickable(element);
  const controls = everything().filter((each) => isControl(each) && isShown(each) && !each.closest(":disabled, [inert], [aria-disabled=true]"));
  walk.controls = controls.map((each) => ({ place: placeOf(each), ways: waysTo(each) }));
  const stops = walk.controls.flatMap(({ ways }) => ways).filter((each) => !each.matches("[type=radio]")); // Tab visits one of a group
  walk.awaited = new Map(stops.map((each) => [each, pathOf(each)]));
  for (const frame of matching("iframe")) frame.tabIndex = -1;
};

probe.wantsTab = () => {
  const element = focused();
  const path = element && pathOf(element);
  for (const [stop, was] of walk.awaited) if (stop === element || (!stop.isConnected && was === path)) walk.awaited.delete(stop);
  walk.inVain = walk.seen.has(path) ? walk.inVain + 1 : 0;
  walk.seen.add(path);
  // Of a very long page, and of one behind a dialog that rightly holds the focus, the markup alone tells the rest.
  const isStuck = walk.inVain >= MAX_TABS_IN_VAIN;
  if (walk.tabs++ === MAX_TABS || (isStuck && matching("dialog:modal, [aria-modal=true]").some(isShown))) walk.awaited.clear();
  return walk.awaited.size > 0 && !isStuck;
};

probe.keyboardReach = () => {
  const missed = walk.controls.filter(({ ways }) => ways.every((each) => walk.awaited.has(each)));
  return { total: walk.controls.length, count: missed.length, places: missed.slice(0, MAX_PLACES).map(({ place }) => place) };
};

/** Each selector with its declarations. A nested one is written out in full. */
function* styleRules(rules, outer = []) {
  for (const rule of rules) {
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    const within = (own) => (outer.length ? outer.map((each) => own.replace(/(?<!\\)&/g, () => `:is(${each})`)) : own);
    const selectors = rule.selectorText?.split(/,(?![^(]*\))/).flatMap(within) ?? outer;
    if (rule.style) yield* selectors.map((selector) => ({ selector, style: rule.style }));
    yield* styleRules(rule.cssRules ?? rule.styleSheet?.cssRules ?? [], selectors);
  }
}

/** Whether a rule's declarations would show an element that its own style hides. */
function reveals({ display, visibility, opacity }, element) {
  const now = styleOf(element);
  return (
    (now.display === "none" && display && display !== "none") ||
    (now.visibility === "hidden" && visibility === "visible") ||
    (now.opacity === "0" && Number(opacity) > 0)
  );
}

/** Hidden text and controls that a :hover rule shows, and no rule for focus does. Null if no sheet can be read. */
function hoverOnly() {
  const sheets = [...document.styleSheets];
  const readable = sheets.flatMap((sheet) => {
    try {
      return [[...styleRules(sheet.cssRules)]];
    } catch {
      return []; // it is of another origin, or did not load
    }
  });
  if (sheets.length && !readable.length) return null;
  const selected = (selector) => {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return []; // it was split at a comma inside brackets
    }
  };
  const shownBy = (state) =>
    readable
      .flat()
      .filter(({ selector }) => selector.match(state))
      .flatMap(({ selector, style }) => selected(selector.replace(state, ":where(*)")).filter((element) => reveals(style, element)));
  const byFocus = new Set(shownBy(/(?<!\\):focus(-within|-visible)?/g));
  const matters = (element) => squeeze(element.textContent) || element.matches(CONTROLS) || element.querySelector(CONTROLS);
  const isWithinReach = (element) => parentOf(element)?.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const hidden = [...new Set(shownBy(/(?<!\\):hover/g))].filter((each) => !byFocus.has(each) && matters(each) && isWithinReach(each));
  return placesOf(hidden.map((element) => [...ancestry(element)].find(areaOf) ?? element));
}
