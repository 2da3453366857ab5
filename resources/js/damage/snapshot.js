// Turns the page as it stands into a static one: no scripts, its styles inline, its files under assets/.

const MAX_SCREENS = 60;
const CSS_ADDRESS = /url\(\s*(?:"([^"]*)"|'([^']*)'|([^"')\s]*))\s*\)/g;
const CSS_IMPORT = /@import\s+(?:url\(\s*)?["']?((?<=["'])[^"']+|[^"')\s;]+)["']?\s*\)?([^;]*);/g;
const ADDRESSES = {
  src: "img, source, video, audio, track, iframe, embed, input",
  poster: "video",
  data: "object",
  background: "body, table, td, th",
  href: "image, use",
  "xlink:href": "image, use",
};

/** By address, the path that the frozen page knows each file by. */
const assets = new Map();

function localised(written, base) {
  const url = !/^(#|data:|about:|$)/.test(written.trim()) && URL.parse(written, base);
  if (!url) return written;
  const { hash } = url;
  url.hash = "";
  if (!assets.has(url.href)) {
    const name = url.pathname.split("/").pop().replace(/[^\w.-]/g, "_").slice(-60);
    assets.set(url.href, `assets/${assets.size + 1}-${name}`);
  }
  return assets.get(url.href) + hash;
}

const fetchText = (url) => fetch(url).then((reply) => (reply.ok ? reply.text() : ""), () => "");

async function ownCss(css, base, depth = 0) {
  const imported = [];
  for (const [, address, media] of depth < 5 ? css.matchAll(CSS_IMPORT) : []) {
    const url = URL.parse(address, base)?.href;
    const inner = url ? await ownCss(await fetchText(url), url, depth + 1) : "";
    imported.push(media.trim() ? `@media ${media} {\n${inner}\n}` : inner);
  }
  const own = css.replace(CSS_IMPORT, "").replace(CSS_ADDRESS, (whole, double, single, bare) => {
    const written = double ?? single ?? bare;
    const path = localised(written, base);
    return path === written ? whole : `url(${path})`;
  });
  return [...imported, own].join("\n").replaceAll("</style", "<\\/style");
}

const rulesText = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");

/** What was written, unless a script has since edited the sheet's rules. */
function styleText(style) {
  const asWritten = new CSSStyleSheet();
  asWritten.replaceSync(style.textContent.replace(CSS_IMPORT, ""));
  const edited = style.sheet && rulesText(style.sheet).replace(CSS_IMPORT, "").trim() !== rulesText(asWritten);
  return edited ? rulesText(style.sheet) : style.textContent;
}

function styleElement(css, media) {
  const style = Object.assign(document.createElement("style"), { textContent: css });
  if (media) style.media = media;
  return style;
}

async function inlineStyles(root) {
  for (const style of root.querySelectorAll("style")) {
    style.textContent = await ownCss(styleText(style), document.baseURI);
  }
  for (const link of root.querySelectorAll("link")) {
    const applies = link.relList.contains("stylesheet") && !link.relList.contains("alternate") && !link.disabled;
    if (applies) link.before(styleElement(await ownCss(await fetchText(link.href), link.href), link.media));
    link.remove();
  }
  for (const css of root.adoptedStyleSheets.map(rulesText)) {
    const isOurs = css.includes("proofdesk-marker") || css.startsWith("html { opacity: 0 !important");
    if (css && !isOurs) (root.body ?? root).append(styleElement(await ownCss(css, document.baseURI)));
  }
}

/** Writes into attributes whatever only the running page knows. */
function keepState(element) {
  if (element.matches("input[type=checkbox], input[type=radio]")) element.toggleAttribute("checked", element.checked);
  else if (element.matches("input:not([type=file], [type=password])") && element.value !== element.defaultValue) {
    element.setAttribute("value", element.value);
  } else if (element.matches("textarea")) element.textContent = element.value;
  else if (element.matches("option")) element.toggleAttribute("selected", element.selected);
  else if (element.matches("canvas") && element.width && element.height) {
    element.style.backgroundImage = `url(${element.toDataURL()})`;
    element.style.backgroundSize = "100% 100%";
  } else if (element.matches("img") && element.currentSrc.startsWith("blob:") && element.naturalWidth) {
    const size = { width: element.naturalWidth, height: element.naturalHeight };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(element, 0, 0);
    element.src = canvas.toDataURL();
  }
}

async function makeStatic(element) {
  for (const { name, value } of [...element.attributes]) {
    if (/^on/.test(name) || /^\s*javascript:/i.test(value) || name === "autofocus") element.removeAttribute(name);
    else if (name === "style" && value.includes("url(")) element.setAttribute(name, await ownCss(value, document.baseURI));
    else if (name === "srcset" && !value.includes("data:")) {
      element.srcset = value.replace(/(^|,)\s*([^\s,]+)/g, (_, comma, url) => comma + localised(url, document.baseURI));
    } else if (Object.hasOwn(ADDRESSES, name) && element.matches(ADDRESSES[name])) {
      element.setAttribute(name, localised(value, document.baseURI));
    }
  }
}

function dropComments(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
  const comments = [];
  while (walker.nextNode()) comments.push(walker.currentNode);
  comments.forEach(cutOut);
}

/** Scrolls through the page, so that whatever waits to be seen has appeared. */
async function reveal() {
  const scrolls = (element) => /auto|scroll/.test(getComputedStyle(element).overflowY);
  const shells = [...document.querySelectorAll("body, body *")].filter(
    (element) => element.clientHeight > innerHeight / 2 && scrolls(element),
  );
  for (const scroller of [document.scrollingElement ?? document.documentElement, ...shells]) {
    const step = Math.min(scroller.clientHeight, innerHeight) - 1;
    let screen = 0;
    while (++screen < MAX_SCREENS && screen * step < scroller.scrollHeight - 1) {
      scroller.scrollTo({ top: screen * step, behavior: "instant" });
      await probe.settle(2000, true);
    }
    scroller.scrollTo({ top: 0, behavior: "instant" });
    if (screen > 1) await probe.settle(2000, true);
  }
}

probe.snapshot = async () => {
  await reveal();
  const isBroken = (image) => image.getAttribute("src") && !image.naturalWidth && image.checkVisibility();
  const broken = [...document.images].filter(isBroken).map((image) => image.getAttribute("src").slice(0, 200));
  const clips = [document.documentElement, document.body].some((each) => /hidden|clip/.test(getComputedStyle(each).overflowX));
  const overflow = clips ? 0 : Math.max(0, document.documentElement.scrollWidth - innerWidth);
  for (const animation of document.getAnimations()) {
    const isScripted = animation.constructor === Animation && !animation.effect.pseudoElement;
    if (isScripted && animation.effect.target?.checkVisibility()) animation.commitStyles();
  }
  const roots = [document, ...shadowRoots()];
  for (const root of roots) {
    const elements = [...root.querySelectorAll("*")];
    elements.forEach(keepState);
    for (const element of elements) await makeStatic(element);
    await inlineStyles(root);
    dropComments(root); // one that names a region would mark the place of its removal
  }
  const unwanted = "script, noscript, base, template, meta[http-equiv], meta[charset]";
  roots.forEach((root) => root.querySelectorAll(unwanted).forEach(cutOut));
  const charset = document.createElement("meta");
  charset.setAttribute("charset", "utf-8");
  document.head.prepend(charset);
  return { html: serialise(), origin: `${location.protocol}//${location.host}`, assets: [...assets], broken, overflow };
};
