// Lists a page's images, videos and charts with their places, for app/tester/survey.py.

const MIN_CHART_PX = 120;
const CHART_WORDS = /chart|graph\b|plot/i;

/** The path within the site; for anything else the whole address. */
function sourceOf(address) {
  if (!address) return "";
  try {
    const url = new URL(address, document.baseURI);
    return url.host === location.host ? decodeURIComponent(url.pathname).slice(1) : url.href.slice(0, 300);
  } catch {
    return address.slice(0, 300);
  }
}

function* backgroundsOf(element) {
  for (const part of [null, "::before", "::after"]) {
    for (const [, address] of getComputedStyle(element, part).backgroundImage.matchAll(/url\("(?!data:)(.*?)"\)/g)) {
      yield ["image", address];
    }
  }
}

function* mediaOf(element, box) {
  const tag = element.localName;
  const address = element.getAttribute("src") ?? element.getAttribute("data");
  if (tag === "img" && (element.currentSrc || address)) yield ["image", element.currentSrc || address];
  if (tag === "video") yield ["video", address ?? element.querySelector("source")?.getAttribute("src")];
  if (/^(iframe|object|embed)$/.test(tag) && /\.html?([?#]|$)/i.test(address ?? "")) yield ["chart", address];
  if (Math.min(box.width, box.height) >= MIN_CHART_PX) {
    const names = [element, parentOf(element)].map((each) => `${each?.id} ${each?.getAttribute("class")} ${each?.ariaLabel}`);
    if (tag === "canvas" || (tag === "svg" && CHART_WORDS.test(names.join(" ")))) yield ["chart", ""];
  }
  yield* backgroundsOf(element);
}

probe.pageMedia = () =>
  everyElement().flatMap((element) => {
    const box = element.getBoundingClientRect();
    const isShown = box.width >= 1 && box.height >= 1 && element.checkVisibility({ visibilityProperty: true });
    const rect = isShown ? [box.x + scrollX, box.y + scrollY, box.width, box.height] : null;
    const words = squeeze(element.getAttribute("alt") || element.getAttribute("title") || element.ariaLabel).slice(0, 300).toWellFormed();
    return [...mediaOf(element, box)].map(([kind, address]) => ({ kind, source: sourceOf(address).toWellFormed(), words, rect }));
  });
