// Walking and measuring the tree as it is drawn, shadow roots included.
// These files share one scope, in a world that the page's own scripts cannot reach.

const DEEPEST = 400;
const CAPTCHA = /captcha|turnstile|challenges\.cloudflare|arkose|geetest|altcha|cap-widget/i;
const PICTURES = new Set(["img", "svg", "video", "canvas", "iframe", "frame", "embed", "object"]);

// A form's fields shadow its properties, so <input name="id"> would break form.id.
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? "";
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const childNodesOf = (node) => Reflect.get(Node.prototype, "childNodes", node);
const styleOf = (element, pseudo) => getComputedStyle(element, pseudo);
const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(node) {
  if (node.shadowRoot) return node.shadowRoot.childNodes;
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : childNodesOf(node);
}

function isInside(node, ancestor) {
  for (let depth = 0; node && depth < DEEPEST; node = parentOf(node), depth++) {
    if (node === ancestor) return true;
  }
  return false;
}

// The root and those of its descendants that take part in layout, in document order.
function displayed(root, found = [], depth = 0) {
  if (depth > DEEPEST || styleOf(root).display === "none") return found;
  found.push(root);
  if (root.localName === "svg") return found;
  for (const child of childrenOf(root)) {
    if (child.nodeType === Node.ELEMENT_NODE) displayed(child, found, depth + 1);
  }
  return found;
}

function isVisible(element, opacityProperty = true) {
  const boxless = styleOf(element).display === "contents" && parentOf(element);
  if (boxless) return isVisible(boxless, opacityProperty);
  return element.checkVisibility({ opacityProperty, visibilityProperty: true });
}

function ownText(element) {
  if (PICTURES.has(element.localName) || element.localName === "noscript") return "";
  let text = "";
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.TEXT_NODE) text += ` ${child.data}`;
  }
  return squeeze(text);
}

function textOf(elements) {
  return squeeze(elements.filter((element) => isVisible(element)).map(ownText).join(" "));
}

function namesOf(element) {
  const custom = element.localName.includes("-") ? element.localName : "";
  return squeeze(`${custom} ${attribute(element, "id")} ${attribute(element, "class")}`);
}

function selectorOf(element) {
  const id = attribute(element, "id");
  const firstClass = squeeze(attribute(element, "class")).split(" ")[0];
  return (element.localName + (id ? `#${id}` : firstClass && `.${firstClass}`)).slice(0, 80);
}

// The part of a rectangle that lies on the screen, in shares of the screen.
function onScreen({ left, top, right, bottom }) {
  const share = (length, whole) => Math.round(Math.min(1, Math.max(0, length / whole)) * 1e3) / 1e3;
  return {
    left: share(left, innerWidth),
    top: share(top, innerHeight),
    right: share(right, innerWidth),
    bottom: share(bottom, innerHeight),
  };
}

const boxOf = (element) => onScreen(element.getBoundingClientRect());
const areaOf = (box) => (box.right - box.left) * (box.bottom - box.top);

function gridIn(box, columns, rows) {
  return Array.from({ length: columns * rows }, (_, index) => [
    box.left + ((box.right - box.left) * ((index % columns) + 0.5)) / columns,
    box.top + ((box.bottom - box.top) * (Math.floor(index / columns) + 0.5)) / rows,
  ]);
}

// What a click at this share of the screen would hit.
function topmostAt([x, y]) {
  let hit = document.elementFromPoint(x * innerWidth, y * innerHeight);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x * innerWidth, y * innerHeight);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

function alphaOf(colour) {
  const alpha = /^rgba\(.*,\s*([\d.]+)\)$|\/\s*([\d.]+)\)$/.exec(colour);
  return alpha ? Number(alpha[1] ?? alpha[2]) : 1;
}

function isCaptcha(element) {
  const source = PICTURES.has(element.localName) ? attribute(element, "src").slice(0, 300) : "";
  if (!CAPTCHA.test(`${namesOf(element)} ${source}`) || !isVisible(element)) return false;
  // The badge of an invisible CAPTCHA asks nothing of the visitor.
  if (element.closest(".grecaptcha-badge") || source.includes("size=invisible")) return false;
  const { width, height, right } = element.getBoundingClientRect();
  const isWidget = width >= 60 && height >= 25 && right > 0 && height < innerHeight;
  // A paragraph that names the vendor's terms is no widget.
  const parts = "iframe, img, canvas, input, button, svg";
  const isDrawn = element.shadowRoot || matches(element, parts) || element.querySelector(parts);
  return isWidget && Boolean(isDrawn || element.hasAttribute("data-sitekey"));
}
