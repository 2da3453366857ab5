// The operators. Each destroys something that the source said, and never adds to it, so that no deletion can
// undo one. Given an element, it makes its edit and returns { targets, instruction, undo }, or null.

const MAX_GROUP = 6;
const COLOUR = /#[\da-f]{3,8}\b|(?:rgb|hsl|oklch|oklab)a?\([^()]*\)|var\([^()]*\)|^[a-z]+$/gi;
const ALIGNMENTS = {
  "text-align": ["left", "center", "right"],
  "justify-content": ["flex-start", "center", "flex-end", "space-between"],
  "align-items": ["flex-start", "center", "flex-end"],
  float: ["left", "right"],
};

function swap(one, other) {
  const place = document.createTextNode("");
  one.replaceWith(place);
  other.replaceWith(one);
  place.replaceWith(other);
}

const parsedSheets = new Map();

function declarationsOf(css) {
  if (!parsedSheets.has(css)) parsedSheets.set(css, [...declarationsIn(css)]);
  return parsedSheets.get(css);
}

function matching(element, selector) {
  try {
    return element.matches(selector);
  } catch {
    return false; // a selector that this engine does not know
  }
}

/** Those that may style `element`, last first, each with a way to put another value in its place. */
function declarationsFor(element, properties) {
  const sources = [...document.querySelectorAll("style")].map((style) => [style.textContent, (css) => (style.textContent = css), true]);
  sources.push([element.getAttribute("style") ?? "", (css) => element.setAttribute("style", css), false]);
  return sources.reverse().flatMap(([css, write, isSheet]) =>
    declarationsOf(css)
      .filter(({ property, selector }) => properties.test(property) && (!isSheet || matching(element, selector)))
      .map((found) => ({ ...found, isSheet, set: (value) => write(css.slice(0, found.start) + value + css.slice(found.end)) }))
      .reverse(),
  );
}

/** An operator that rewrites a value where it is declared, and so changes all that the rule governs. */
const restyling = ({ properties, suits = () => true, reads = (property) => property, change, says }) => (element, page) => {
  if (!suits(element)) return null;
  for (const declaration of declarationsFor(element, properties)) {
    const { property, value, selector, isSheet, set } = declaration;
    const look = (each) => getComputedStyle(each).getPropertyValue(reads(property, value));
    const governed = isSheet ? page.elements.filter((each) => each.isConnected && matching(each, selector)) : [element];
    const looks = new Map(governed.map((each) => [each, look(each)]));
    const wanted = looks.get(element);
    const damaged = change(declaration, wanted, page.dice);
    if (!damaged || (governed.length > MAX_GROUP && !page.byHand)) continue;
    const others = () => governed.filter((each) => each !== element && look(each) !== looks.get(each));
    const subject = nameOf(element);
    set("void"); // an invalid value is as good as a deleted one
    const isNeeded = look(element) !== wanted;
    set(damaged);
    if (isNeeded && look(element) !== wanted) {
      const targets = [element, ...others()];
      const who = targets.length > 1 ? `${subject} and ${targets.length - 1} more like it` : subject;
      return { targets, instruction: says(who, wanted, property), undo: () => set(value) };
    }
    set(value);
  }
  return null;
};

function channels(colour) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data];
}

const hex = (values) => `#${values.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
const spelt = (colour) => (CSS.supports("color", colour) ? hex(channels(colour)).replace(/(?<=^.{7})ff$/, "") : colour);

/** Part of the way to a strong colour: plainly another, yet one that a designer might have chosen. */
function otherColour(colour, { pick }) {
  const from = channels(colour).slice(0, 3);
  const palette = [[214, 69, 65], [46, 134, 222], [39, 174, 96], [230, 145, 34], [142, 68, 173], [22, 160, 170]];
  const far = pick(palette.filter((to) => Math.hypot(...to.map((value, n) => value - from[n])) > 130));
  const share = pick([0.5, 0.65, 0.8]);
  return hex(from.map((value, n) => value + (far[n] - value) * share));
}

/** Every length in `computed` made clearly smaller or larger. Null if they are all too small to matter. */
function otherLengths(computed, factors, { pick }, least = 4) {
  const lengths = (computed.match(/-?[\d.]+(?=px)/g) ?? []).map(Number);
  if (!lengths.some((length) => length >= least && length < 200)) return null;
  const factor = pick(factors);
  return computed.replace(/-?[\d.]+(?=px)/g, (length) => Math.round(length * factor));
}

const rounded = (computed) => computed.replace(/\d+\.\d+/g, (number) => Math.round(number * 100) / 100);
const hasWords = (element) => Boolean(squeeze(element.innerText));
const isGradient = (value) => value.includes("gradient(");

const OPERATORS = {
  reorder(element, page) {
    const next = nearestSibling(element, "nextElementSibling", page.listed);
    const isAlike = next?.localName === element.localName && page.admits(next);
    if (!next?.isConnected || !isAlike || squeeze(next.innerText) === squeeze(element.innerText)) return null;
    const instruction = `Swap ${nameOf(next)} and ${nameOf(element)}: they are in the wrong order.`;
    swap(element, next);
    return { targets: [element, next], instruction, undo: () => swap(element, next) };
  },

  realign: restyling({
    properties: /^(text-align|justify-content|align-items|float)$/,
    change: ({ property }, now, { pick }) => pick(ALIGNMENTS[property].filter((option) => option !== now)),
    says: (who, wanted, property) => `The alignment of ${who} is wrong: ${property} should be ${wanted}.`,
  }),

  remove(element, page) {
    const isSmall = element.querySelectorAll(":not(svg *)").length <= 2 && squeeze(element.innerText).length <= 40;
    if (!page.byHand && !(isSmall && element.matches("a, button, img, svg, input, li, label, span, hr, select"))) return null;
    const { anchor, where } = neighbours(element, page.listed);
    const instruction = `Put back ${nameOf(element)}, which is missing ${where}.`;
    return { targets: [element], anchor, instruction, undo: cutOut(element) };
  },

  reshape: restyling({
    properties: /^(border-radius|border(-top|-right|-bottom|-left)?)$/,
    change({ property, value }, now, { pick }) {
      if (property === "border-radius") return parseFloat(now) >= 8 ? pick(["1px", "2px"]) : pick(["18px", "24px"]);
      return /^[1-3]px solid/.test(value) ? value.replace(/^\dpx solid/, `${pick([4, 5])}px ${pick(["solid", "dashed"])}`) : null;
    },
    says: (who, wanted, property) =>
      property === "border-radius"
        ? `The corners of ${who} should have a radius of ${rounded(wanted)}.`
        : `The ${property} of ${who} should be ${wanted.split(" ", 2).join(" ")}.`,
  }),

  reword(element, { dice }) {
    const node = dice.pick(ownWords(element).filter(({ data }) => /\p{L}{4}|\d/u.test(data)));
    if (!node || element.matches("textarea, select")) return null;
    const was = node.data;
    const { 0: word, index } = dice.pick([...was.matchAll(/\p{L}{4,}|\d+/gu)]);
    const letters = [...word];
    const wrong = /\d/.test(word)
      ? word.replace(/\d/g, (digit) => (Number(digit) + dice.pick([3, 5, 7])) % 10)
      : [letters[0], ...dice.shuffled(letters.slice(2))].join("");
    node.data = was.slice(0, index) + wrong + was.slice(index + word.length);
    const instruction = `In ${nameOf(element)}, “${wrong}” should read “${word}”.`;
    return { targets: [element], instruction, undo: () => (node.data = was) };
  },

  "resize-text": restyling({
    properties: /^font-size$/,
    suits: hasWords,
    change: (_, now, dice) => otherLengths(now, parseFloat(now) > 18 ? [0.65, 0.75, 1.3] : [0.75, 1.3, 1.45], dice),
    says: (who, wanted) => `The text of ${who} is the wrong size: it should be ${rounded(wanted)}.`,
  }),

  "recolor-text": restyling({
    properties: /^color$/,
    suits: hasWords,
    change: (_, now, dice) => otherColour(now, dice),
    says: (who, wanted) => `The text of ${who} is the wrong color: it should be ${spelt(wanted)}.`,
  }),

  "recolor-fill": restyling({
    properties: /^background(-color)?$/,
    reads: (_, value) => (isGradient(value) ? "background-image" : "background-color"),
    change({ value }, now, dice) {
      if (value.includes("url(") || now === "rgba(0, 0, 0, 0)") return null;
      return isGradient(value) ? value.replace(COLOUR, () => otherColour(now.match(COLOUR)?.[0], dice)) : otherColour(now, dice);
    },
    says: (who, wanted) => `The background of ${who} is wrong: it should be ${spelt(wanted)}.`,
  }),

  respace: restyling({
    properties: /^((padding|margin)(-top|-right|-bottom|-left)?|gap)$/,
    change: ({ value }, now, dice) => (value.includes("auto") ? null : otherLengths(now, [0.25, 2, 2.5], dice, 6)),
    says: (who, wanted, property) => `The ${property} of ${who} is wrong: it should be ${rounded(wanted)}.`,
  }),
};

function removeRegion(element, page) {
  const { anchor, where } = neighbours(element, page.listed);
  const instruction = `Rebuild the ${kindOf(element)} in the reference picture, which is missing ${where}.`;
  return { targets: [element], anchor, instruction, caption: captionOf(element), undo: cutOut(element) };
}
