// The whole page: whether it is at rest, its measures, and its DOM.

const LONGEST_DOM = 32 * 2 ** 20;
const WHOLE_SCREEN = { left: 0, top: 0, right: 1, bottom: 1 };
const ADVERT_NAME = /(^|[\s_-])(ads?|adverts?|advertisement|adslot|adunit|adsbygoogle|dfp|taboola|outbrain)($|[\s_\d-])/i;
const ADVERT_SOURCE = /doubleclick\.|googlesyndication\.|adnxs\.|adsystem\.|criteo\.|\/ads?\//i;
const SPINNER_NAME = /spinner|(^|[\s_-])(pre)?load(er|ing)($|[\s_-])|skeleton/i;
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=submit], [type=button], [type=image])";
const AROUND_CONTENT = `${NAVIGATION}, footer, aside, #header, #footer, .header, .footer`;
const PANEL_NAME = /(^|[\s_-])(tabs?|collapse)($|[\s_-])|tab(pane|content)|accordion/i;
const NEVER_DRAWN = new Set(["head", "script", "style", "template", "link", "meta", "source", "track", "area", "datalist", "param"]);

function rootsIn(root) {
  const hosts = [...root.querySelectorAll("*")].filter((element) => element.shadowRoot);
  return [root, ...hosts.flatMap((host) => rootsIn(host.shadowRoot))];
}

let awaitsFrame = false;

// Scroll events and lazy loading wait for a frame, which a loaded machine is slow to draw.
function isBehindWithDrawing() {
  if (awaitsFrame) return true;
  awaitsFrame = true;
  requestAnimationFrame(() => (awaitsFrame = false));
  return false;
}

function progress() {
  const roots = rootsIn(document);
  const count = roots.reduce((sum, root) => sum + root.querySelectorAll("*").length, 0);
  const isEnding = (animation) =>
    animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= 5000;
  return {
    is_loaded: document.readyState === "complete",
    is_moving: isBehindWithDrawing() || roots.some((root) => root.getAnimations().some(isEnding)),
    shape: `${count} ${document.body?.textContent.length}`,
  };
}

const scrolled = new Set();

// Applications keep the window still, and scroll a box in it.
function scroller() {
  const overflows = (element) => element.scrollHeight > element.clientHeight + 1;
  const root = document.scrollingElement;
  if (root && overflows(root)) return root;
  let box = topmostAt([0.5, 0.5]);
  while (box && !(overflows(box) && /auto|scroll/.test(styleOf(box).overflowY))) box = parentOf(box);
  return box;
}

// Return whether there was further to go.
function scrollOn() {
  const box = scroller();
  if (!box) return false;
  const before = box.scrollTop;
  scrolled.add(box);
  box.scrollBy({ top: box.clientHeight, behavior: "instant" });
  return box.scrollTop > before;
}

function scrollBack() {
  for (const box of [window, ...scrolled]) box.scrollTo({ top: 0, left: 0, behavior: "instant" });
}

function shareOfScreen(elements) {
  const boxes = elements.filter((element) => isVisible(element)).map(boxOf).filter(areaOf);
  const points = gridIn(WHOLE_SCREEN, 40, 25);
  const isCovered = ([x, y]) => boxes.some((b) => b.left <= x && x < b.right && b.top <= y && y < b.bottom);
  return points.filter(isCovered).length / points.length;
}

function isPicture(element) {
  return PICTURES.has(element.localName) || styleOf(element).backgroundImage.includes("url(");
}

function isAdvert(element) {
  if (element.localName === "iframe" && ADVERT_SOURCE.test(element.src)) return true;
  // Wrappers of a whole page carry names such as "has-ads", and classified ads are content.
  return ADVERT_NAME.test(namesOf(element)) && element !== document.body &&
    element.innerText?.length < 200 && displayed(element).some(isPicture);
}

function isSpinner(element) {
  const claims = matches(element, "[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])");
  if (!claims && !SPINNER_NAME.test(namesOf(element))) return false;
  if (!areaOf(boxOf(element)) || !isVisible(element) || element.innerText?.length > 60) return false;
  const moves = element.getAnimations({ subtree: true }).length > 0;
  return claims || moves || displayed(element).some(isPicture) || ownText(element) !== "";
}

// The most text that one box cuts off at its lower edge.
function clippedLength(elements, lengths) {
  const cuts = (element) =>
    element !== document.body && element.clientHeight > 100 &&
    element.scrollHeight > 1.5 * element.clientHeight && /hidden|clip/.test(styleOf(element).overflowY);
  const hiddenBy = (box) => {
    const { bottom } = box.getBoundingClientRect();
    const below = displayed(box).filter((part) => part.getBoundingClientRect().top >= bottom);
    return below.reduce((sum, part) => sum + (lengths.get(part) ?? 0), 0);
  };
  // A box as high as the screen is moved by a smooth-scrolling script.
  const boxes = elements.filter((element) => cuts(element) && element.clientHeight !== innerHeight);
  return Math.max(0, ...boxes.slice(0, 20).map(hiddenBy));
}

function isProse(element, spinner) {
  const wrapper = spinner && parentOf(spinner);
  const isCaption = isInside(element, wrapper?.querySelector("h1, h2") ? spinner : wrapper);
  return !isCaption && !element.closest(`${AROUND_CONTENT}, h1, h2, h3, a, button`);
}

function measurePage() {
  if (!document.body) return {};
  const elements = displayed(document.body);
  // Text that fades in on scrolling is transparent for now, but it is there.
  const written = elements.filter((element) => isVisible(element, false));
  const lengths = new Map(written.map((element) => [element, ownText(element).replaceAll(" ", "").length]));
  const lengthOf = (some) => some.reduce((sum, element) => sum + lengths.get(element), 0);
  const spinner = elements.find(isSpinner);
  const named = (element) => (element ? selectorOf(element) : null);
  return {
    screen: measureScreen(),
    text_length: lengthOf(written),
    prose_length: lengthOf(written.filter((element) => lengths.get(element) && isProse(element, spinner))),
    clipped_length: clippedLength(elements, lengths),
    picture_share: shareOfScreen(elements.filter(isPicture)),
    advert_share: shareOfScreen(elements.filter(isAdvert)),
    fields: written.filter((element) => matches(element, TEXT_FIELD)).map((field) => field.type),
    captcha: named(elements.find(isCaptcha)),
    spinner: named(spinner),
  };
}

// The ids of what the visible tabs and buttons open.
function openableIds() {
  const pointers = ["aria-controls", "data-target", "data-bs-target"];
  const openers = [...document.querySelectorAll(pointers.map((name) => `[${name}]`).join())];
  const targets = openers.filter((opener) => isVisible(opener, false) && !opener.closest(NAVIGATION))
    .flatMap((opener) => pointers.map((name) => attribute(opener, name)));
  return new Set(targets.join(" ").match(/[^\s#]+/g));
}

// The panel of a tab or an accordion is content that is one click away. Menus and dialogs are not.
function isFoldedPanel(element, openable) {
  const { display, visibility, position } = styleOf(element);
  if (display !== "none" && visibility === "visible") return false;
  const parent = parentOf(element);
  if (!matches(element, "div, section, article, dd") || !isVisible(parent, false)) return false;
  if (position === "fixed" || element.closest(`${AROUND_CONTENT}, ${DIALOG}, [role=menu]`)) return false;
  if (matches(element, "[role=tabpanel]")) return true;
  const isNamed = PANEL_NAME.test(`${namesOf(element)} ${namesOf(parent)}`);
  return position !== "absolute" && (isNamed || openable.has(attribute(element, "id")));
}

// What clicks have left for the DOM that is kept: elements that were shown before one, copies of
// what one took from each parent, what they brought, and the errors that a blocked one brought.
const unfolded = new WeakSet();
const displaced = new WeakMap();
const newcomers = new WeakSet();
const spoilt = new WeakSet();
let lastWholePage = null;

function wasShownEarlier(element) {
  const { display, visibility, position } = styleOf(element);
  return unfolded.has(element) && position !== "fixed" && (display === "none" || visibility !== "visible");
}

// Copy an element into a document that loads and runs nothing. Return whether any of it shows.
function copyInto(parent, element, page, depth = 0, isUnfolded = false) {
  const copy = parent.appendChild(parent.ownerDocument.importNode(element, false));
  page.copies?.set(element, copy);
  const style = styleOf(element);
  const unfolds = depth > 0 && (wasShownEarlier(element) || isFoldedPanel(element, page.openable));
  if (unfolds && copy.hasAttribute("style")) Object.assign(copy.style, { display: "", visibility: "" });
  isUnfolded ||= unfolds;
  let shows = isUnfolded || style.visibility === "visible";
  let earlier = displaced.get(element) ?? [];
  const putEarlier = () => copy.append(...earlier.map((piece) => piece.cloneNode(true)));
  for (const child of depth < DEEPEST ? childrenOf(element) : []) {
    if (spoilt.has(child)) continue;
    // What was taken away goes before the first thing that has not been there all along.
    if (earlier.length && child.nodeType === Node.ELEMENT_NODE && newcomers.has(child)) {
      putEarlier();
      earlier = [];
    }
    if (child.nodeType === Node.TEXT_NODE) copy.append(child.data);
    else if (child.nodeType === Node.ELEMENT_NODE && child.localName !== "noscript") {
      shows = copyInto(copy, child, page, depth + 1, isUnfolded) || shows;
    }
  }
  putEarlier();
  shows &&= unfolds || style.display !== "none";
  if (element.localName === "style" && !element.textContent.trim() && element.sheet) {
    // Rules that scripts insert have no text in the DOM.
    const rules = [...element.sheet.cssRules].map((rule) => rule.cssText).join("\n");
    copy.append(rules.replaceAll("</", "<\\/"));
  }
  if (matches(element, "meta[charset]")) copy.setAttribute("charset", "utf-8");
  if (matches(element, "meta[http-equiv=content-type i]")) copy.setAttribute("content", "text/html; charset=utf-8");
  const isDrawable = depth > 0 && !NEVER_DRAWN.has(element.localName) && !document.head?.contains(element);
  if (isDrawable && attribute(element, "hidden") !== "until-found") copy.toggleAttribute("hidden", !shows);
  return shows;
}

function copyOfPage(copies = null) {
  const holder = document.implementation.createHTMLDocument("").createElement("div");
  const page = { openable: openableIds(), copies };
  if (document.documentElement) copyInto(holder, document.documentElement, page);
  return holder;
}

function serialise() {
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return (doctype + (lastWholePage ?? copyOfPage()).innerHTML).slice(0, LONGEST_DOM);
}
