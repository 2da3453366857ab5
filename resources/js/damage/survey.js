// What is on the page, in terms that damage needs: which elements show, where, and what to call them.

const KINDS = {
  a: "link", aside: "sidebar", button: "button", footer: "footer", form: "form", header: "header", img: "image",
  input: "field", label: "label", li: "list item", nav: "navigation", ol: "list", p: "paragraph",
  section: "section", select: "menu", svg: "icon", table: "table", td: "cell", textarea: "field", th: "cell",
  tr: "row", ul: "list", figure: "figure", article: "article", span: "text", code: "code", canvas: "drawing",
};

const boxOf = (element) => element.getBoundingClientRect();
const areaOf = (element) => boxOf(element).width * boxOf(element).height;
const placeOf = (element) => ["x", "y", "width", "height"].map((side) => Math.round(boxOf(element)[side] * 2)).join();
const ownWords = (element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && squeeze(node.data));

/** The elements in the order of a capture's list, by which Python knows them. */
function listed() {
  const rows = probe.elements(false);
  const elements = [];
  const visit = (root) => {
    for (const element of root.querySelectorAll("*")) {
      const [, tag, place] = rows[elements.length] ?? [];
      const { x, y, width, height } = boxOf(element);
      const fits = tag === element.localName && [x, y, width, height].every((side, n) => Math.abs(side - place[n]) < 0.02);
      if (fits && element.checkVisibility({ visibilityProperty: true })) elements.push(element);
      if (element.shadowRoot) visit(element.shadowRoot);
    }
  };
  visit(document);
  return elements;
}

/** A cheap first test; the pixels have the last word. */
function mayShow(element) {
  const box = boxOf(element);
  if (box.width < 6 || box.height < 6 || box.right <= 0 || box.left >= innerWidth || box.bottom <= 0) return false;
  for (let outer = element; outer && outer !== document.body; outer = outer.parentElement) {
    const { opacity, overflow } = getComputedStyle(outer);
    const frame = boxOf(outer);
    const isOutside = box.top >= frame.bottom || box.left >= frame.right || box.right <= frame.left;
    if (opacity < 0.2 || (overflow !== "visible" && frame.height < innerHeight / 2 && isOutside)) return false;
  }
  return element !== document.body && element.getRootNode() === document;
}

function clipped(text, length) {
  const letters = [...squeeze(text)];
  return letters.length > length ? `${letters.slice(0, length).join("").replace(/\s\S*$/, "")}…` : letters.join("");
}

const kindOf = (element) => (/^h\d$/.test(element.localName) ? "heading" : (KINDS[element.localName] ?? "block"));

/** As a person would point it out: the button “Save”. */
function nameOf(element) {
  const labels = ["alt", "placeholder", "aria-label", "value"].map((name) => element.getAttribute(name));
  const text = clipped(squeeze(element.innerText) || labels.find(Boolean), 40);
  return `the ${kindOf(element)}${text && ` “${text}”`}`;
}

function nearestSibling(element, direction, among) {
  let sibling = element[direction];
  while (sibling && !among.has(sibling)) sibling = sibling[direction];
  return sibling;
}

/** The surviving neighbours of an element that is about to go, and its place in words. */
function neighbours(element, among) {
  const after = nearestSibling(element, "previousElementSibling", among);
  const before = nearestSibling(element, "nextElementSibling", among);
  let parent = element.parentElement;
  while (parent && !among.has(parent)) parent = parent.parentElement;
  const sides = [after && `after ${nameOf(after)}`, before && `before ${nameOf(before)}`].filter(Boolean);
  return { anchor: { parent, after, before }, where: sides.join(" and ") || `in the ${kindOf(parent ?? element)} around it` };
}

function captionOf(region) {
  const counts = Object.entries({ image: "img", link: "a", button: "button", field: "input, select, textarea", "list item": "li", row: "tr" })
    .map(([kind, selector]) => [kind, region.querySelectorAll(selector).length])
    .filter(([, count]) => count)
    .map(([kind, count]) => `${count} ${kind}${count > 1 ? "s" : ""}`);
  const heading = clipped(region.querySelector("h1, h2, h3, h4, h5, h6")?.innerText, 80);
  const text = clipped(region.innerText, 400);
  const kind = kindOf(region);
  const opening = `${/^[aeiou]/.test(kind) ? "An" : "A"} ${kind}${heading && ` headed “${heading}”`}`;
  return `${opening}${counts.length ? ` with ${counts.join(", ")}` : ""}.${text && ` Its text reads “${text}”`}`;
}

/** Mulberry32, with the draws that damage makes from it. */
function dice(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let word = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    word = (word + Math.imul(word ^ (word >>> 7), 61 | word)) ^ word;
    return ((word ^ (word >>> 14)) >>> 0) / 2 ** 32;
  };
  return {
    next,
    pick: (options) => options[Math.floor(next() * options.length)],
    shuffled: (options) => options.map((option) => [next(), option]).sort((a, b) => a[0] - b[0]).map(([, option]) => option),
  };
}
