// Clicking what may bring more content, and keeping what each click takes away.

const OPENERS = "[role=tab], [aria-expanded=false], details:not([open]) > summary, " +
  "[data-toggle=tab], [data-toggle=pill], [data-toggle=collapse], " +
  "[data-bs-toggle=tab], [data-bs-toggle=pill], [data-bs-toggle=collapse]";
const OPENER_NAME = /(^|[\s_-])(tabs?|accordion|accordeon|collapsible)($|[\s_-])/i;
const OPENS_NO_PANEL = "[aria-haspopup]:not([aria-haspopup=false]), [role=combobox], [role=menuitem], [role=switch], " +
  "[data-toggle=dropdown], [data-bs-toggle=dropdown], [data-toggle=modal], [data-bs-toggle=modal]";
const MOST_OPENERS = 300;
const LONGEST_LABEL = 200;
const LONGEST_PLACEHOLDER = 30;
const LONGEST_ERROR = 200;

const lengthOfText = (node) => squeeze(node.textContent).length;
const placeOnScreen = () => location.pathname + (/^#[/!]/.test(location.hash) ? location.hash.split("?")[0] : "");

function isCurrent(element) {
  const isActive = (each) => /(^|[\s_-])(active|selected|current)($|\s)/.test(attribute(each, "class"));
  return matches(element, "[aria-selected=true], [aria-expanded=true]") || isActive(element);
}

// Without the roles that would say so, a tab is known by its own name or by that of its row.
function isOpener(element) {
  if (matches(element, OPENERS)) return true;
  const row = element.parentElement?.localName === "li" ? element.parentElement.parentElement : element.parentElement;
  const isInRow = row && OPENER_NAME.test(namesOf(row)) && !/pane|content|body/i.test(namesOf(row));
  return element.hasAttribute("data-tab") || OPENER_NAME.test(namesOf(element)) || Boolean(isInRow);
}

// What is there already is read without a click.
function hasFullPanel(element) {
  if (element.localName === "summary") {
    return lengthOfText(element.parentElement) - lengthOfText(element) > LONGEST_PLACEHOLDER;
  }
  const names = ["aria-controls", "data-bs-target", "data-target", "href"].map((name) => attribute(element, name));
  const panel = names.map((name) => element.getRootNode().getElementById?.(name.replace(/^#/, ""))).find(Boolean);
  // Tabs that share one panel replace its content.
  return Boolean(panel) && !isVisible(panel) && lengthOfText(panel) > LONGEST_PLACEHOLDER;
}

function leadsAway(element) {
  const target = element.closest("a[href]")?.getAttribute("href").trim();
  return Boolean(target) && !/^(#(?![/!].)|javascript:)/i.test(target);
}

function mayBeClicked(element) {
  const submits = element.form && matches(element, "button:not([type=button]), input:not([type=button])");
  const isOffLimits = matches(element, `${OPENS_NO_PANEL}, :disabled, [aria-disabled=true], [download]`) ||
    element.closest(`${DIALOG}, [role=menu], label`);
  // A row of tabs is often a nav, and an accordion's title a header, but not those of the site.
  const isOfSite = element.closest(AROUND_CONTENT) && !element.closest("main, article, [role=main], [role=tablist]");
  return !submits && !isOffLimits && !isOfSite && isVisible(element, false);
}

function openers() {
  const selector = `${CLICKABLE}, ${OPENERS}, [data-tab], [class*=more i], [id*=more i], [class*=tab i], [class*=accordion i]`;
  const isControl = (element) => matches(element, `${CLICKABLE}, ${OPENERS}`) ||
    (styleOf(element).cursor === "pointer" && !element.querySelector(CLICKABLE) && !element.parentElement?.closest(CLICKABLE));
  return rootsIn(document).flatMap((root) => [...root.querySelectorAll(selector)])
    .map((element) => ({ element, opens: isOpener(element) }))
    .filter(({ element, opens }) => opens ? !isCurrent(element) && !hasFullPanel(element) && !leadsAway(element)
      : !leadsAway(element) || /more|load|mehr|plus|m[aá]i?s/i.test(`${namesOf(element)} ${element.textContent.slice(0, 60)}`))
    .filter(({ element }) => isControl(element) && mayBeClicked(element))
    .slice(0, MOST_OPENERS)
    .map(({ element, opens }) => ({
      handle: handleOf(element),
      label: squeeze(`${element.textContent || attribute(element, "value")}`).slice(0, LONGEST_LABEL),
      hint: squeeze(`${attribute(element, "aria-label")} ${attribute(element, "title")}`).slice(0, LONGEST_LABEL),
      names: namesOf(element).slice(0, LONGEST_LABEL),
      opens_panel: opens,
      leads_away: leadsAway(element),
    }));
}

let lastClick = null;

function click(handle) {
  const element = handles[handle];
  if (!element.isConnected) return false;
  const copies = new Map();
  const holder = copyOfPage(copies);
  for (const [original, copy] of copies) if (!copy.closest?.("[hidden]")) unfolded.add(original);
  const changes = [];
  const observer = new MutationObserver((records) => records.forEach((record) => changes.push(record)));
  for (const root of rootsIn(document)) observer.observe(root, { subtree: true, childList: true, characterData: true });
  lastClick = { element, copies, holder, changes, observer, place: placeOnScreen() };

  document.dispatchEvent(new Event("crawlsift-hold-forms"));
  element.scrollIntoView({ block: "center", behavior: "instant" });
  // After the page's own listeners, which would take an earlier refusal for their cue to do nothing.
  const stay = (event) => element.closest("a[href]") && leadsAway(element) && event.preventDefault();
  addEventListener("click", stay);
  // Events go to the element itself. A real click would hit whatever lies over it.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, view: window, detail: 1 }));
  }
  removeEventListener("click", stay);
  return true;
}

const isStillThere = (handle) => handles[handle].isConnected;
const hasReacted = () => lastClick.changes.length > 0;

// Return "more", "nothing", or "elsewhere" if the page has given way to another.
function finishClick(wasRefused) {
  const { element, copies, holder, changes, observer, place } = lastClick;
  observer.takeRecords().forEach((record) => changes.push(record));
  observer.disconnect();
  const added = changes.flatMap((change) => [...change.addedNodes]).filter((node) => node.isConnected);
  added.forEach((node) => newcomers.add(node));
  const gain = added.reduce((sum, node) => sum + lengthOfText(node), 0);
  if (wasRefused && gain < LONGEST_ERROR) added.forEach((node) => spoilt.add(node));

  const now = squeeze(rootsIn(document).map((root) => (root.body ?? root).textContent).join(" "));
  const lost = displacedBy(changes, copies, element).filter(({ copy }) => !now.includes(squeeze(copy.textContent)));
  if (lost.length && placeOnScreen() !== place) {
    lastWholePage = holder;
    return "elsewhere";
  }
  for (const { parent, copy } of lost) displaced.set(parent, [...(displaced.get(parent) ?? []), copy]);
  return added.length || lost.length ? "more" : "nothing";
}

// The copies of what was shown before the click, and has been removed or rewritten since.
function displacedBy(changes, copies, control) {
  const pieces = new Map();
  for (const change of changes) {
    const isRewritten = change.type === "characterData" || [...change.removedNodes].some((node) => node instanceof Text && node.data.trim());
    const block = change.type === "characterData" ? change.target.parentElement : change.target;
    if (isRewritten && block && !block.contains(control)) {
      pieces.set(block, parentOf(block));
      newcomers.add(block);
    } else for (const node of change.removedNodes) pieces.set(node, change.target.host ?? change.target);
  }
  const all = [...pieces].map(([node, parent]) => ({ parent, copy: copies.get(node) }))
    .filter(({ parent, copy }) => parent?.isConnected && copy && !copy.closest("[hidden]"));
  const chosen = new Set(all.map(({ copy }) => copy));
  const isWithinAnother = (copy) => Boolean(copy) && (chosen.has(copy) || isWithinAnother(copy.parentElement));
  const isOnlyControl = (copy) => lengthOfText(copy) <= lengthOfText(copies.get(control) ?? control) && copy.contains(copies.get(control));
  return all.filter(({ copy }) => lengthOfText(copy) && !isWithinAnother(copy.parentElement) && !isOnlyControl(copy));
}
