// The document as source text, and style sheets as editable text. Runs beside the probes; see render/damage/.

const probe = globalThis.probe;
const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

function* shadowRoots(root = document) {
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) yield* [element.shadowRoot, ...shadowRoots(element.shadowRoot)];
  }
}

/** Takes the indentation too, or a blank line would show where the element was. */
function cutOut(element) {
  const isBlank = (node) => node?.nodeType === Node.TEXT_NODE && !node.data.trim();
  const { parentNode, previousSibling, nextSibling } = element;
  const nodes = isBlank(previousSibling) && isBlank(nextSibling) ? [previousSibling, element] : [element];
  nodes.forEach((node) => node.remove());
  return () => nodes.forEach((node) => parentNode.insertBefore(node, nextSibling));
}

/** Source that parses back to this document. */
function serialise() {
  // The parser drops a line break that opens one of these, and the serialiser does not put it back.
  const opened = [...document.querySelectorAll("pre, textarea, listing")]
    .map((element) => element.firstChild)
    .filter((node) => node?.nodeType === Node.TEXT_NODE && node.data.startsWith("\n"));
  opened.forEach((node) => node.insertData(0, "\n"));
  const root = document.documentElement;
  const start = root.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const source = `${doctype}${start}${root.getHTML({ shadowRoots: [...shadowRoots()] })}</html>`;
  opened.forEach((node) => node.deleteData(0, 1));
  return source.toWellFormed();
}

const CSS_TOKEN = /\/\*[^]*?\*\/|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|url\([^"')]*\)|\\[^]|[{};]|$/g;

/** Each declaration in `css`, with its rule's selector and the place of its value. The engine's own model
 * cannot say where a value stands, and loses shorthands that use variables when it writes a sheet out. */
function* declarationsIn(css) {
  const preludes = [];
  let from = 0;
  for (const { 0: token, index } of css.matchAll(CSS_TOKEN)) {
    if (token.startsWith("/*") && !css.slice(from, index).trim()) from = index + token.length;
    if (token.length > 1) continue;
    const text = css.slice(from, index);
    const parts = token !== "{" && text.match(/^(\s*([\w-]+)\s*:\s*)([^]*?)\s*(!\s*important\s*)?$/i);
    if (parts && !preludes.some((prelude) => /^@(-\w+-)?(keyframes|font-face|page)/.test(prelude))) {
      const start = from + parts[1].length;
      const selector = preludes.findLast((prelude) => !prelude.startsWith("@"));
      yield { selector, property: parts[2].toLowerCase(), value: parts[3], start, end: start + parts[3].length };
    }
    if (token === "{") preludes.push(text.trim());
    if (token === "}") preludes.pop();
    from = index + 1;
  }
}
