// The functions that the probes call. Each has a fresh load of the page to itself.

const SHELL_SHARE_OF_SCREEN = 0.75;
const WRAPPER_SHARE_OF_TEXT = 0.8;

const wholePage = () => document.scrollingElement ?? document.documentElement;

/** Not a skip link, nor anything else that is parked above the page or before the start of its lines. */
function isOnPage(element) {
  const box = element.getBoundingClientRect();
  return isShown(element) && box.bottom + scrollY > 0 && endsOf(box)[1] > 0;
}

/** The box's ends along a line of the page, in px from the edge of the window at which lines start. */
function endsOf({ left, right }) {
  const isRightToLeft = styleOf(document.body ?? document.documentElement).direction === "rtl";
  return isRightToLeft ? [innerWidth - right - scrollX, innerWidth - left - scrollX] : [left + scrollX, right + scrollX];
}

const hidesOverflow = (element) => /hidden|clip/.test(styleOf(element).overflowX);

/** Whether it holds nearly all of the page, and so cuts things off as the body would. */
const wrapsPage = (element) =>
  hidesOverflow(element) &&
  element.clientWidth >= innerWidth &&
  element.innerText?.length >= WRAPPER_SHARE_OF_TEXT * document.body.innerText.length;

/** How far the page scrolls sideways. One that forbids that is too wide by as much as it cuts off its text and controls. */
function overflow() {
  const roots = [document.documentElement, document.body].filter(Boolean);
  const clippers = (element) => [...ancestry(parentOf(element))].filter((each) => !roots.includes(each) && styleOf(each).overflowX !== "visible");
  const innermost = (wide) => placesOf(wide.filter((element) => ![...element.children].some((child) => wide.includes(child))));
  const startOf = (element) => endsOf(element.getBoundingClientRect())[0];
  const [isLocked, px] = [roots.some(hidesOverflow), wholePage().scrollWidth - innerWidth];
  if (!isLocked && px > 0) {
    const spills = (element) => startOf(element) + Math.max(element.scrollWidth, element.offsetWidth ?? 0) > innerWidth + 1;
    return { px, ...innermost(everything().filter((element) => spills(element) && !clippers(element).length)) };
  }
  const wrappers = everything().filter(wrapsPage);
  if (!isLocked && !wrappers.length) return { px: 0, ...placesOf([]) };
  const range = new Range();
  const lost = (element) => {
    const isCut = element.matches(CONTROLS) || (ownTexts(element).length && styleOf(element).overflowX !== "visible");
    const boxes = isCut ? [element.getBoundingClientRect()] : ownTexts(element).map((node) => (range.selectNode(node), range.getBoundingClientRect()));
    return Math.round(Math.max(0, ...boxes.map((box) => endsOf(box)[1] - innerWidth)));
  };
  // A drawer or a slide that waits wholly beside the window is meant to. A wrapper may itself be a show of slides.
  const isBeside = (element) => startOf(element) >= innerWidth - 1;
  const waits = (element) => {
    const { position, transform, translate } = styleOf(element);
    return (/fixed|absolute/.test(position) || transform !== "none" || translate !== "none") && isBeside(element);
  };
  const isMeant = (element) => clippers(element).some((each) => !wrappers.includes(each) || isBeside(element)) || [...ancestry(element)].some(waits);
  const cut = everything().filter((each) => lost(each) && isShown(each) && !isMeant(each));
  return { px: Math.max(0, ...cut.map(lost)), ...innermost(cut) };
}

/** With what is out of sight in a panel that scrolls in place of the page. */
function height(shown) {
  const fillsScreen = ({ clientWidth, clientHeight }) =>
    clientWidth * clientHeight >= SHELL_SHARE_OF_SCREEN * innerWidth * innerHeight && clientHeight <= innerHeight;
  const shells = shown.filter((each) => fillsScreen(each) && (each === document.body ? /auto|scroll|hidden/ : /auto|scroll/).test(styleOf(each).overflowY));
  return Math.max(wholePage().scrollHeight, ...shells.map((each) => innerHeight + each.scrollHeight - each.clientHeight));
}

/** How much there is to read, use and look at. */
function content(shown) {
  const isDrawn = (element) => {
    const { backgroundColor, backgroundImage, borderStyle } = styleOf(element);
    const isPainted = rgba(backgroundColor)[3] > 0 || backgroundImage !== "none" || borderStyle !== "none";
    return isPainted && element !== document.body && !squeeze(element.textContent);
  };
  const isPicture = (element) =>
    element.matches("img, svg, canvas, video, iframe, object, embed") || styleOf(element).backgroundImage.includes("url(");
  return {
    characters: shownTexts(shown).reduce((sum, node) => sum + squeeze(node.data).length, 0),
    pictures: shown.filter(isPicture).length,
    shapes: shown.filter(isDrawn).length,
  };
}

/** A label takes the taps for its box. */
function targetOf(control) {
  const labels = control.matches("[type=checkbox], [type=radio]") ? [...(control.labels ?? [])].filter(isShown) : [];
  const side = ({ rect }) => Math.min(rect[2], rect[3]);
  return [control, ...labels].map(placeOf).sort((a, b) => side(b) - side(a))[0];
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
    const isRoute = /^[/!]/.test(written) && document.scripts.length > 0;
    return { ...placeOf(link), resolves, isRoute, inNav: Boolean(link.closest("nav, header, [role=navigation]")) };
  });
}

probe.measure = async () => {
  await scrollThrough();
  const shown = everything().filter(isOnPage);
  const written = texts(shown);
  return {
    uncaught: witnessed().uncaught,
    height: height(shown),
    content: content(shown),
    texts: written,
    palette: palette(shown, written),
    tokens: tokens(shown),
    controls: shown.filter((element) => element.matches(CONTROLS) || looksClickable(element)).filter((each) => !each.control).map(targetOf),
    anchors: anchors(),
    hover_only: hoverOnly(),
    text_alternatives: textAlternatives(),
    form_labels: formLabels(),
    overflow: restingOverflow(), // last, because it changes the page
  };
};

probe.showScreen = async (index) => {
  scrollTo({ top: index * innerHeight, behavior: "instant" });
  await probe.settle(REACTION_MS, true);
};
