// What a person needs who has no mouse, or cannot see the page.

const UNLABELLED_TYPES = "[type=hidden], [type=submit], [type=reset], [type=button], [type=image]";

function hasName(element) {
  const ids = squeeze(element.getAttribute("aria-labelledby")).split(" ");
  const labels = [...ids.map((id) => element.getRootNode().getElementById(id)), ...(element.labels ?? [])];
  const given = ["aria-label", "title"].map((name) => element.getAttribute(name));
  return [...given, ...labels.map((label) => label?.textContent)].some(squeeze);
}

const isExposed = (element) => isShown(element) && !element.closest("[aria-hidden=true]");
const tally = (all, isFine) => ({ total: all.length, ...placesOf(all.filter((each) => !isFine(each))) });

/** WCAG 2.2, 1.1.1. An empty alt marks a picture as decoration; a control with only an icon needs a name. */
function textAlternatives() {
  const isIconOnly = (element) => element.matches("button, a[href]") && !squeeze(element.textContent);
  const pictures = everything().filter((each) => each.matches("img, input[type=image], [role=img]") || isIconOnly(each));
  return tally(pictures.filter(isExposed), (element) => {
    if (element.matches("img[alt], [role=presentation], [role=none]") || hasName(element)) return true;
    const parts = [element, ...element.querySelectorAll("*")];
    return parts.some((part) => squeeze(part.getAttribute("alt")) || hasName(part) || part.matches("svg title"));
  });
}

/** WCAG 2.2, 4.1.2. A placeholder is no label: it goes as soon as one types. */
const formLabels = () =>
  tally(matching(`input:not(${UNLABELLED_TYPES}), select, textarea`).filter(isExposed), hasName);

/** WCAG 2.2, 2.1.1. Listeners cannot be seen from here, so a pointer cursor stands for one. */
function keyboardReach() {
  const takesTab = (element) =>
    Boolean(element) &&
    (element.tabIndex >= 0 || element.isContentEditable) &&
    !element.matches("a:not([href], [tabindex])") &&
    element.checkVisibility({ visibilityProperty: true });
  const points = (element) => element && styleOf(element).cursor === "pointer";
  const isControl = (element) => element.matches(CONTROLS) || (points(element) && !points(parentOf(element)));
  const controls = everything().filter((each) => isControl(each) && isShown(each) && !each.matches(":disabled"));
  return tally(controls, (element) => {
    // In a composite widget, Tab reaches one member and the arrow keys the rest.
    const widget = element.closest("[role=tablist], [role=menu], [role=menubar], [role=listbox], [role=radiogroup]");
    const inside = (widget ?? element).querySelectorAll("*");
    const around = [...ancestry(element)].filter((each) => each.matches(CONTROLS));
    return [element, element.control, widget, ...inside, ...around].some(takesTab);
  });
}

function* styleRules(rules) {
  for (const rule of rules) {
    if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
    if (rule.selectorText) yield rule;
    yield* styleRules(rule.cssRules ?? rule.styleSheet?.cssRules ?? []);
  }
}

const reveals = ({ display, visibility, opacity }) =>
  (display && display !== "none") || visibility === "visible" || Number(opacity) > 0;

/** Hidden elements that a :hover rule shows, and no rule for focus does. Null if no sheet can be read. */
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
  const selectors = readable.flat().filter((rule) => reveals(rule.style));
  const shownBy = (state) =>
    selectors
      .flatMap((rule) => rule.selectorText.split(/,(?![^(]*\))/))
      .filter((selector) => selector.match(state))
      .flatMap((selector) => {
        try {
          return [...document.querySelectorAll(selector.replace(state, ":where(*)"))];
        } catch {
          return []; // a nested rule's selector means nothing by itself
        }
      });
  const byFocus = new Set(shownBy(/(?<!\\):focus(-within|-visible)?/g));
  const hidden = [...new Set(shownBy(/(?<!\\):hover/g))].filter((each) => !isShown(each) && !byFocus.has(each));
  return placesOf(hidden.map((element) => [...ancestry(element)].find(areaOf) ?? element));
}
