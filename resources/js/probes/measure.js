// The functions that the probes call. Each has a fresh load of the page to itself.

const CLICKABLE = `button, summary, [onclick], [role=button], [role=tab], [role=switch],
  input:is([type=button], [type=submit], [type=checkbox], [type=radio])`;
const CLICK_REACTION_MS = 700;
const FILLED_ROWS = 12;
const MANY_ROWS = 300;
const LONG_WORD = "Unbreakable0123456789".repeat(4).slice(0, 80);
const CJK_AND_EMOJI = "这是一段用于检验排版的较长中文内容，其中夹有表情符号 🚀🎉🌏，以及全角标点。";

const excess = () => Math.max(0, (document.scrollingElement ?? document.documentElement).scrollWidth - innerWidth);

function overflow() {
  const isClipped = (element) =>
    [...ancestry(parentOf(element))].some((above) => !above.matches("html, body") && styleOf(above).overflowX !== "visible");
  const spills = (element) =>
    element.getBoundingClientRect().left + scrollX + Math.max(element.scrollWidth, element.offsetWidth ?? 0) > innerWidth + 1;
  const wide = excess() ? everything().filter((element) => spills(element) && !isClipped(element)) : [];
  const innermost = wide.filter((element) => ![...element.children].some((child) => wide.includes(child)));
  return { px: excess(), ...placesOf(innermost) };
}

/** Content that waits off to the side to slide in is no overflow, so the page is also tried with it shown. */
function restingOverflow() {
  const before = overflow();
  for (const element of everything().filter((each) => styleOf(each).opacity === "0")) {
    element.style.cssText += "; opacity: 1 !important; transform: none !important; transition: none !important";
  }
  const after = overflow();
  return after.px < before.px ? after : before;
}

function anchors() {
  return matching('a[href^="#"]').map((link) => {
    const written = link.getAttribute("href").slice(1);
    let name = written;
    try {
      name = decodeURIComponent(written);
    } catch {
      // A browser looks a malformed fragment up as it is written.
    }
    const exists = (id) => document.getElementById(id) || document.getElementsByName(id).length;
    const resolves = Boolean(name && (name.toLowerCase() === "top" || exists(name) || exists(written)));
    return { ...placeOf(link), resolves, inNav: Boolean(link.closest("nav, header, [role=navigation]")) };
  });
}

probe.measure = () => {
  const shown = everything().filter(isShown);
  const written = texts();
  return {
    uncaught: witnessed().uncaught,
    height: (document.scrollingElement ?? document.documentElement).scrollHeight,
    texts: written,
    palette: palette(shown, written),
    tokens: tokens(shown),
    controls: shown.filter((element) => element.matches(CONTROLS)).map(placeOf),
    anchors: anchors(),
    hover_only: hoverOnly(),
    text_alternatives: textAlternatives(),
    form_labels: formLabels(),
    keyboard_reach: keyboardReach(),
    overflow: restingOverflow(), // last, because it changes the page
  };
};

/** The largest group of three or more shown siblings that are alike. */
function biggestList() {
  let [best, bestSize] = [null, 0];
  for (const parent of everything().filter((element) => element.children.length >= 3 && !element.closest("svg"))) {
    const kindOf = (child) => `${child.localName} ${child.getAttribute("class") ?? ""}`;
    for (const rows of Map.groupBy([...parent.children].filter(isShown), kindOf).values()) {
      const size = rows.reduce((sum, row) => sum + areaOf(row), 0);
      if (rows.length >= 3 && size > bestSize) [best, bestSize] = [rows, size];
    }
  }
  return best;
}

function rewrite(elements, text) {
  for (const element of elements) {
    const nodes = shownTexts([element, ...descendants(element)]);
    const longest = nodes.sort((a, b) => b.data.trim().length - a.data.trim().length)[0];
    if (longest) longest.data = text;
  }
}

const FIXTURES = {
  zero_rows: (rows) => rows.forEach((row) => row.remove()),
  many_rows_300: (rows) => {
    for (let count = rows.length; count < MANY_ROWS; count++) rows.at(-1).after(rows[count % rows.length].cloneNode(true));
  },
  long_string_80ch: (rows) =>
    rewrite([...rows.slice(0, FILLED_ROWS), ...matching("h1, h2, h3").filter(isShown).slice(0, 1)], LONG_WORD),
  cjk_emoji: (rows) => rewrite(rows.slice(0, FILLED_ROWS), CJK_AND_EMOJI),
};

probe.fill = async (fixture) => {
  const rows = biggestList();
  if (!rows) return null;
  const words = () => shownTexts().map((node) => squeeze(node.data));
  const [list, before, known] = [placeOf(parentOf(rows[0])), excess(), new Set(words())];
  FIXTURES[fixture](rows);
  await probe.settle(CLICK_REACTION_MS);
  const generated = everything().filter((element) => element.matches(":empty") && isShown(element));
  const drawn = generated.flatMap((each) => ["::before", "::after"].map((part) => getComputedStyle(each, part).content));
  const now = [...words(), ...drawn.filter((content) => /^".*\p{L}/u.test(content))];
  return { list, before, overflow: overflow(), revealed: now.filter((text) => !known.has(text)), text: now.join("\n") };
};

function fingerprint() {
  const states = ["class", "aria-expanded", "aria-selected", "aria-hidden"];
  const describe = (element) => [
    element.localName,
    element.checked,
    states.map((name) => element.getAttribute(name)),
    isShown(element) && ownTexts(element).map((node) => node.data),
  ];
  return JSON.stringify([document.documentElement, ...everything()].map(describe));
}

/** Clicks the control at `index` of up to `limit`, which are spread evenly over the page's. */
probe.tryControl = async (selector, index, limit) => {
  const isUsable = (element) => isShown(element) && !element.matches("a[href], :disabled");
  const controls = matching(selector || CLICKABLE).filter(isUsable);
  const count = Math.min(limit, controls.length);
  if (!count) return { count };
  const control = controls[Math.floor((index * controls.length) / count)];
  const [place, before] = [placeOf(control), fingerprint()];
  navigation.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());
  for (const name of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    control.dispatchEvent(new PointerEvent(name, { bubbles: true, cancelable: true, composed: true }));
  }
  await probe.settle(CLICK_REACTION_MS);
  return { count, ...place, changed: fingerprint() !== before };
};

probe.showScreen = async (index) => {
  scrollTo({ top: index * innerHeight, behavior: "instant" });
  await probe.settle(CLICK_REACTION_MS, true);
};
