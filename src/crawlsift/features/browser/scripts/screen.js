// The layers of the first screen, as the fields of crawlsift.rendering.layout.Screen.

const MOST_LAYERS = 30;
const MOST_CONTROLS = 40;
const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const NAVIGATION = "nav, header, [role=navigation], [role=banner], [role=menubar]";
const CLICKABLE = "a, button, [role=button], [onclick], input:is([type=button], [type=submit])";
const NOTICE_NAME = /cookie|consent|gdpr|ccpa|privacy|modal|pop-?up|dialog|lightbox/i;

const handles = [];

function handleOf(element) {
  if (!handles.includes(element)) handles.push(element);
  return handles.indexOf(element);
}

function isVeil(style, opacity = 1) {
  const alpha = alphaOf(style.backgroundColor) * style.opacity * opacity;
  return (alpha > 0.08 && alpha < 0.98) || /blur\((?!0px)/.test(style.backdropFilter);
}

function isFixed(element) {
  for (; element; element = parentOf(element)) {
    if (styleOf(element).position === "fixed") return true;
  }
  return false;
}

function hasVeilingPseudo(element) {
  const fills = styleOf(element).position === "fixed" && areaOf(boxOf(element)) > 0.85;
  return ["::before", "::after"].some((pseudo) => {
    const style = styleOf(element, pseudo);
    if (style.content === "none" || style.display === "none") return false;
    const area = parseFloat(style.width) * parseFloat(style.height);
    const isPlaced = style.position === "fixed" || (fills && style.position === "absolute");
    const isShown = style.visibility === "visible" && area > 0.85 * innerWidth * innerHeight;
    return isPlaced && isShown && isVeil(style);
  });
}

function isBackdrop(element) {
  const style = styleOf(element);
  const floats = style.position === "fixed" || style.position === "absolute";
  const isLarge = () => areaOf(boxOf(element)) > 0.8;
  if (/blur\((?!0px)/.test(style.filter)) return isLarge() && element.innerText?.length > 200;
  if (element === document.body) return hasVeilingPseudo(element);
  if (!floats || !isVisible(element)) return false;
  if (matches(element, ":modal") && isVeil(styleOf(element, "::backdrop"))) return true;
  if (style.position === "fixed" && /\d{4}px/.test(style.boxShadow)) return true;
  if (style.position === "fixed" && hasVeilingPseudo(element)) return true;
  if (!isLarge() || !isVeil(style)) return false;
  const isHigh = Number(style.zIndex) >= 100;
  // The tint on a hero image scrolls away with it, and lies low.
  if (!isFixed(element) && !isHigh) return false;
  return style.pointerEvents === "none" ? isHigh : veilsContent(element);
}

// A tinted sheet may as well lie behind the page.
function veilsContent(veil) {
  const isUnderVeil = ([element, box]) => {
    const [[x, y]] = gridIn(box, 1, 1);
    const stack = veil.getRootNode().elementsFromPoint(x * innerWidth, y * innerHeight);
    const isElement = (above) => isInside(element, above) || isInside(above, element);
    return stack.includes(veil) && !stack.slice(0, stack.indexOf(veil)).some(isElement);
  };
  const others = contentOnScreen(displayed(document.body)).filter(([e]) => !isInside(e, veil));
  if (!others.length) return Boolean(veil.querySelector(DIALOG));
  const written = others.filter(([element]) => ownText(element));
  return (written.length ? written : others).slice(0, 50).some(isUnderVeil);
}

function contentOnScreen(elements) {
  return elements
    .filter((element) => PICTURES.has(element.localName) || ownText(element))
    .map((element) => [element, boxOf(element)])
    .filter(([element, box]) => areaOf(box) > 0 && isVisible(element));
}

function isCandidate(element) {
  if (element === document.body) return false;
  const { position, zIndex } = styleOf(element);
  if (position === "fixed" || position === "sticky" || matches(element, DIALOG)) return true;
  if (position === "absolute" && Number(zIndex) >= 100) return true;
  return NOTICE_NAME.test(`${namesOf(element)} ${attribute(element, "aria-label")}`);
}

// A notice in the flow of the page may have no telling name, but it has its words and a button.
function noticesInFlow(content) {
  const notices = new Set();
  for (let [element] of content.filter(([element]) => /cookie/i.test(ownText(element))).slice(0, 10)) {
    while (element && !element.querySelector("button, [role=button]")) element = parentOf(element);
    if (element?.offsetHeight < 0.4 * innerHeight && element !== document.body) notices.add(element);
  }
  return notices;
}

function paints(element) {
  const style = styleOf(element);
  const hasGround = alphaOf(style.backgroundColor) > 0.5 || style.backgroundImage !== "none";
  return hasGround || PICTURES.has(element.localName) || ownText(element) !== "";
}

// The box around what a layer shows: many are an empty sheet over the screen with a panel on it.
function paintedBox(elements) {
  const boxes = elements
    .filter((element) => paints(element) && isVisible(element))
    .map((element) => [element, boxOf(element)])
    .filter(([element, box]) => areaOf(box) > 0 && !(areaOf(box) > 0.8 && isVeil(styleOf(element))))
    .filter(([element, box]) => gridIn(box, 2, 2).some((at) => shows(element, elements[0], at)))
    .map(([, box]) => box);
  if (!boxes.length) return null;
  const extreme = (pick, side) => pick(...boxes.map((box) => box[side]));
  return {
    left: extreme(Math.min, "left"),
    top: extreme(Math.min, "top"),
    right: extreme(Math.max, "right"),
    bottom: extreme(Math.max, "bottom"),
  };
}

function shows(element, layer, at) {
  const hit = topmostAt(at);
  return isInside(hit, element) || (hit !== layer && isInside(hit, layer));
}

function controlsIn(elements) {
  const controls = [];
  for (const element of elements) {
    const parent = parentOf(element);
    const points = styleOf(element).cursor === "pointer" && parent && styleOf(parent).cursor !== "pointer";
    if (!(matches(element, CLICKABLE) || points) || !isVisible(element)) continue;
    // The middle of a link that wraps lies between its lines.
    const box = onScreen(element.getClientRects()[0] ?? new DOMRect());
    const [middle] = gridIn(box, 1, 1);
    if (!areaOf(box) || !isInside(topmostAt(middle), element)) continue;
    const parts = displayed(element);
    // A click on a row of buttons could land on any of them.
    if (parts.slice(1).filter((part) => matches(part, CLICKABLE)).length > 1) continue;
    const hints = parts.flatMap((part) => ["aria-label", "title", "alt"].map((n) => attribute(part, n)));
    const value = element.localName === "input" ? attribute(element, "value") : "";
    controls.push({
      label: (textOf(parts) || value).slice(0, 100),
      hint: squeeze(hints.find(Boolean) ?? "").slice(0, 100),
      names: squeeze(parts.slice(0, 3).map(namesOf).join(" ")).slice(0, 150),
      leaves_page: !/^\s*(#|javascript:|$)/i.test(attribute(element, "href")),
      x: Math.round(middle[0] * innerWidth),
      y: Math.round(middle[1] * innerHeight),
    });
  }
  // Buttons come last in a long notice, and matter more than its links.
  return controls.sort((a, b) => a.leaves_page - b.leaves_page).slice(0, MOST_CONTROLS);
}

function coversContent(layer, box, content) {
  const overlaps = (other) =>
    other.left < box.right && other.right > box.left && other.top < box.bottom && other.bottom > box.top;
  return content.some(([element, other]) => overlaps(other) && !isInside(element, layer));
}

function positionOf(element) {
  return isFixed(element) ? "fixed" : styleOf(element).position;
}

function isInContent(element) {
  if (element.closest("main, article, [role=main]")) return true;
  const headline = document.querySelector("h1");
  const follows = headline?.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING;
  return follows && headline.parentElement !== document.body && headline.parentElement.contains(element);
}

function describeLayer(element, page) {
  const elements = displayed(element);
  const box = paintedBox(elements.filter((part) => areaOf(boxOf(part)) > 0 || part === element).slice(0, 150));
  if (!box || areaOf(box) < 0.005) return null;
  const shown = elements.filter((part) => areaOf(boxOf(part)) > 0 && isVisible(part));
  const having = (selector) => shown.filter((part) => matches(part, selector));
  const text = textOf(elements);
  const isDialog = having(DIALOG).some((dialog) => areaOf(boxOf(dialog)) >= areaOf(box) / 2);
  const names = [element, ...shown.slice(0, 3)].map((part) => `${namesOf(part)} ${attribute(part, "aria-label")}`);
  const menus = having(NAVIGATION).filter((menu) => menu.querySelectorAll("a[href]").length >= 3);
  return {
    handle: handleOf(element),
    selector: selectorOf(element),
    names: squeeze([...new Set(names)].join(" ")).slice(0, 300),
    position: positionOf(element),
    box,
    text: text.slice(0, 600),
    text_share: Math.round((100 * text.length) / Math.max(1, page.textLength)) / 100,
    controls: controlsIn(shown.slice(0, 500)),
    link_count: having("a[href]").length,
    fields: [...new Set(having("input").map((input) => input.type))],
    frames: having("iframe").slice(0, 3).map((frame) => `${frame.title} ${frame.src}`.slice(0, 200)),
    is_dialog: isDialog,
    is_navigation: !isDialog && (matches(element, NAVIGATION) || menus.length > 0),
    has_captcha: elements.some(isCaptcha),
    covers_content: coversContent(element, box, page.content),
    is_in_content: isInContent(element),
  };
}

function isScrollLocked() {
  const roots = [document.documentElement, document.body];
  return roots.some((root) => /hidden|clip/.test(styleOf(root).overflowY)) ||
    styleOf(document.body).position === "fixed";
}

function measureScreen() {
  if (!document.body) return {};
  const elements = displayed(document.body);
  const content = contentOnScreen(elements);
  const page = { content, textLength: textOf(elements).length };
  const notices = noticesInFlow(content);
  const layers = new Map();
  // Layers are mostly appended to a page, so the last ones must not fall to the limit.
  for (const element of elements.filter((e) => notices.has(e) || isCandidate(e)).slice(-2000)) {
    const isRepeat = (layer) => [...layers].some(([outer, known]) =>
      known.text === layer.text && known.position === layer.position && isInside(element, outer) &&
      areaOf(known.box) === areaOf(layer.box));
    const layer = describeLayer(element, page);
    if (layer && !isRepeat(layer)) layers.set(element, layer);
  }
  const backdrop = elements.find(isBackdrop);
  return {
    layers: [...layers.values()].slice(-MOST_LAYERS),
    backdrop: backdrop ? selectorOf(backdrop) : null,
    is_scroll_locked: isScrollLocked(),
  };
}

// The last resort: take a layer away, and undo what it did to the page.
function removeLayer(handle) {
  const force = (element, property, value) => element.style.setProperty(property, value, "important");
  const layer = handles[handle];
  for (const element of displayed(document.body).filter(isBackdrop)) {
    if (styleOf(element).filter !== "none") force(element, "filter", "none");
    else if (element !== document.body) force(element, "display", "none");
  }
  for (const dialog of [layer, ...layer.querySelectorAll("dialog")]) {
    if (matches(dialog, "dialog[open]")) dialog.remove();
  }
  force(layer, "display", "none");
  if (!isScrollLocked()) return;
  for (const root of [document.documentElement, document.body]) force(root, "overflow-y", "visible");
  if (styleOf(document.body).position === "fixed") force(document.body, "position", "static");
}

function controlsOfFrame() {
  return document.body ? controlsIn(displayed(document.body)) : [];
}

// Whether a click at this pixel would go into one of the layer's frames.
function isFrameOf(handle, x, y) {
  const hit = topmostAt([x / innerWidth, y / innerHeight]);
  return hit?.localName === "iframe" && isInside(hit, handles[handle]);
}
