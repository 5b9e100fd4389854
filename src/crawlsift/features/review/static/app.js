import { get, post } from "./api.js";
import { Detail } from "./detail.js";
import { $, counted, h, toast } from "./dom.js";
import { judgeGroup, judgeResults } from "./judging.js";
import { PageList } from "./list.js";
import { ContactSheet } from "./sheet.js";
import { CHOICES, CONFIRM, INCOMPLETE, KINDS, isJudged, nameOf, problemsAfter } from "./verdicts.js";

// These are offered only while they hold a page.
const OCCASIONAL_VIEWS = { uncounted: "Not counted", retrained: "Retrained" };
const VIEWS = { queue: "Least certain", all: "All", ok: "OK", junk: "Junk", corrected: "Reviewed", seeds: "Seeds", ...OCCASIONAL_VIEWS };
const NOTHING_HERE = {
  queue: "No verdict is in doubt. Press 2 to see all pages.",
  corrected: "Nothing has been confirmed or corrected yet.",
  uncounted: "There is no dead redirect, and no earlier capture that a crawl has replaced.",
  retrained: "No change of model has changed a page.",
};
const POLL_MS = 1500;
const TYPING_MS = 200;
// Keeping a long list fresh may take a fifth of the time.
const REST_FACTOR = 4;

const filters = $("#filters").elements;
const START = { view: "queue", q: "", kind: "", text: "", like: "" };
const query = { ...START };
let beforeLookalikes = null;
let lastStatus = null;
let listed = { state: null, restsUntil: 0 };
let sheetPlace = 0;
let isKeyHeld = false;
let lastCommand = Promise.resolve();

const list = new PageList({
  onSelect(page) {
    if (page) detail.show(page.id);
    else detail.showMessage("");
    notePlace();
  },
  onOpen: () => setReading(true),
  onEmpty() {
    const message = (!isSearching() && NOTHING_HERE[query.view]) || "No page matches.";
    $("#list-end").textContent = message;
    detail.showMessage(message);
  },
});
const detail = new Detail({
  // A click is meant for the page that it was made on, even if the next is selected by now.
  judge: (choice, withShift, id) => inTurn(() => list.selected?.id === id && judge(choice, withShift)),
  isSearching,
  onTab: notePlace,
  correct: (id, makeLabel) => inTurn(() => correct(id, makeLabel())),
  showLookalikes: () => inTurn(toggleLookalikes),
  showSite: (origin) => inTurn(() => search({ view: "all", q: `${origin}/`, kind: "", like: "" })),
  onFocusLost: () => list.focus(),
  back: backToList,
});

const sheet = new ContactSheet({
  onOpen: (seed) => inTurn(() => openSeed(seed)),
  onScroll(place) {
    sheetPlace = Math.max(0, place);
    notePlace();
  },
});

function isSearching() {
  return Boolean(query.q || query.kind || query.like);
}

/** The address holds the place, so that a reload or the Back button comes back to it. */
function notePlace() {
  if (isKeyHeld) return; // Browsers allow only some ten changes of the address a second.
  const place = query.view === "seeds" ? {} : { page: list.selected?.id, at: list.index, tab: detail.tab };
  const reading = document.body.classList.contains("reading") && "1";
  const entries = Object.entries({ ...query, ...place, reading, seed: sheetPlace });
  history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value && value !== -1))}`);
}

async function returnToPlace() {
  const { page, at, tab, reading, seed, ...given } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const number = (text) => Math.max(0, Number.parseInt(text) || 0);
  detail.tab = tab ?? "page";
  sheetPlace = number(seed);
  await search({ ...START, ...given }, { id: page, index: number(at) });
  setReading(Boolean(reading));
}

function setReading(isReading) {
  document.body.classList.toggle("reading", isReading);
  notePlace();
}

async function openSeed({ seed, page }) {
  history.pushState(null, "", location.hash);
  await search({ ...START, view: "all", q: page?.url ?? seed }, { id: page?.id, index: 0 });
  setReading(Boolean(page));
  list.focus();
}

/** Commands wait for each other, so that keys typed ahead act on the pages they were meant for. */
function inTurn(command) {
  lastCommand = lastCommand.then(command).catch(complain);
}

function complain(error) {
  toast(error.message, { isError: true });
}

async function search(changes, place) {
  Object.assign(query, changes);
  if (document.activeElement !== filters.q) filters.q.value = query.q;
  filters.kind.value = query.kind;
  filters.text.checked = Boolean(query.text);
  $("#ungroup").hidden = !query.like;
  for (const tab of $("#views").children) tab.ariaPressed = tab.name === query.view;
  const isSheet = query.view === "seeds";
  [$("main").hidden, $("#sheet").hidden] = [isSheet, !isSheet];
  setReading(false);
  showCounts();
  if (isSheet) {
    detail.showMessage("");
    await sheet.load(sheetPlace);
  } else {
    await list.load({ ...query }, place);
  }
}

async function toggleLookalikes() {
  const page = list.selected;
  if (query.like) {
    await search({ ...beforeLookalikes?.query, like: "" });
    list.goToAny(new Set([beforeLookalikes?.id]));
  } else if (page?.likeness) {
    beforeLookalikes = { query: { ...query }, id: page.id };
    await search({ view: "all", q: "", kind: "", like: page.likeness });
  }
}

async function judge(choice, withShift) {
  const page = list.selected;
  if (!page) return;
  const problems = problemsAfter(choice, page);
  const scope = withShift ? "lookalikes" : detail.scope;
  const send = {
    lookalikes: () => judgeGroup(page, problems),
    results: () => judgeResults(query, choice, page),
  }[scope];
  const answer = await (send?.() ?? post("labels", { type: "page", id: page.id, problems }));
  if (!answer) return;
  const ids = await show(answer);
  const verdict = scope === "results" ? "" : ` as ${problems.map(nameOf).join(", ") || "OK"}`;
  toast(`${counted(ids.size, "page")} ${choice === CONFIRM ? "confirmed" : "marked"}${verdict}`);
  const isNext = (other) => !ids.has(other.id) && !(query.view === "queue" && isJudged(other));
  if (choice.isFlag || !list.advance(isNext)) await detail.show(page.id);
}

async function correct(id, label) {
  await show(await post("labels", { ...label, id }));
  toast(`${label.type === "link" ? "Link" : "Block"} ${label.kept ? "kept" : "dropped"}`);
  if (list.selected?.id === id) await detail.show(id);
}

async function undo() {
  const ids = await show(await post("undo"));
  toast(ids.size ? `Undone, on ${counted(ids.size, "page")}` : "Nothing to undo");
  list.goToAny(ids);
  if (list.selected) await detail.show(list.selected.id);
}

/** Return the ids of the pages that a change has touched. */
async function show(change) {
  const ids = new Set(change.ids);
  await list.refresh(ids);
  setTimeout(showStatus, TYPING_MS);
  return ids;
}

async function showStatus() {
  const status = await get("status").catch((error) => ({ trouble: error.message }));
  $("#trouble").hidden = !status.trouble;
  $("#trouble").textContent = status.trouble ?? "";
  if (!status.counts) return;
  lastStatus = status;
  $("#name").textContent = status.name;
  document.title = `${status.name} · crawlsift review`;
  showCounts();
  await keepListFresh(JSON.stringify([status.last_record, Object.entries(status.counts).sort()]));
}

/** Each count is of what a click on it would list. Those of a search are not known. */
function showCounts() {
  if (!lastStatus) return;
  const count = (view, kind) => {
    if (query.q || query.like || view === "seeds") return "";
    const number = lastStatus.counts[kind ? `${view} ${kind}` : view] ?? 0;
    return number.toLocaleString("en") + (lastStatus.is_counting ? "+" : "");
  };
  for (const tab of $("#views").children) tab.lastChild.textContent = count(tab.name, query.kind);
  for (const view of Object.keys(OCCASIONAL_VIEWS)) $(`#views [name=${view}]`).hidden = !lastStatus.counts[view] && view !== query.view;
  for (const option of [...filters.kind.options].slice(1)) {
    const number = count(query.view, option.value);
    const text = nameOf(option.value) + (number && ` (${number})`);
    if (option.text !== text) option.text = text;
  }
}

async function keepListFresh(state) {
  const started = performance.now();
  if (state === listed.state || started < listed.restsUntil || query.view === "seeds") return;
  const before = list.selected;
  if (!(await list.catchUp())) return;
  const now = performance.now();
  listed = { state, restsUntil: now + REST_FACTOR * (now - started) };
  const page = list.selected;
  if (page && page.id === before?.id && page !== before && !detail.scope) detail.show(page.id);
}

function backToList() {
  setReading(false);
  list.focus();
}

function move(step) {
  (detail.blocks?.hasFocus ? detail.blocks : list).move(step);
}

async function goToBlocks() {
  setReading(true);
  await detail.shown;
  detail.showTab("text");
  (detail.blocks ?? $("#detail")).focus();
}

function commandFor(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const view = Object.keys(VIEWS)[Number(key) - 1];
  if (view) return () => search({ view, like: "" });
  if (query.view === "seeds" && key !== "?") return null;
  const choice = CHOICES.find((entry) => entry.key === key);
  // A key that is held down must not judge pages that nobody has seen.
  if (choice) return event.repeat ? null : () => judge(choice, event.shiftKey);
  const isOnControl = event.target.closest("button, summary, input, .link");
  return {
    j: () => move(1),
    k: () => move(-1),
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    ArrowRight: () => detail.blocks?.moveSideways(1),
    ArrowLeft: () => detail.blocks?.moveSideways(-1),
    Enter: isOnControl ? null : goToBlocks,
    Escape: backToList,
    u: event.repeat ? null : undo,
    g: toggleLookalikes,
    s: () => detail.shown.then(() => detail.reveal()),
    v: () => detail.shown.then(() => detail.nextTab()),
    "*": () => detail.shown.then(() => $(".group [name=results]")?.click()),
    d: () => detail.shown.then(() => detail.blocks?.toggleFolds()),
    "?": () => $("#keys").showModal(),
  }[key];
}

function onKey(event) {
  isKeyHeld = event.repeat;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (event.target === filters.q || event.target.matches("select")) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    list.focus();
  } else if (event.key === "/" && query.view !== "seeds") {
    event.preventDefault();
    backToList();
    filters.q.focus();
    filters.q.select();
  } else {
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    inTurn(command);
  }
}

function wireFilters() {
  let typing;
  const apply = () => {
    clearTimeout(typing);
    const chosen = { q: filters.q.value, kind: filters.kind.value, text: filters.text.checked ? "1" : "" };
    // Whoever begins a search looks for a page, and not only among the doubtful ones.
    const leavesQueue = query.view === "queue" && chosen.q && !query.q;
    inTurn(() => search(leavesQueue ? { ...chosen, view: "all" } : chosen));
  };
  $("#filters").addEventListener("input", (event) => {
    clearTimeout(typing);
    typing = setTimeout(apply, event.target === filters.q ? TYPING_MS : 0);
  });
  $("#filters").addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
    list.focus();
  });
  filters.kind.append(...[...KINDS, INCOMPLETE].map(({ kind, name }) => h("option", { value: kind }, name)));
  $("#ungroup").addEventListener("click", () => inTurn(toggleLookalikes));
}

function wireHeader() {
  for (const [view, title] of Object.entries(VIEWS)) {
    const click = () => inTurn(() => search({ view, like: "" }));
    $("#views").append(h("button", { name: view, click, hidden: view in OCCASIONAL_VIEWS }, title, h("span", { class: "count" })));
  }
  $("#verdict-keys").prepend(
    ...CHOICES.flatMap(({ key, name, isFlag }) => [
      h("dt", {}, h("kbd", {}, key)),
      h("dd", {}, isFlag ? `${name}, on or off` : name),
    ]),
  );
  $("#undo").addEventListener("click", () => inTurn(undo));
  $("#help").addEventListener("click", () => $("#keys").showModal());
  const root = document.documentElement;
  root.dataset.theme = localStorage.theme ?? "";
  $("#theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    localStorage.theme = root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  });
}

wireHeader();
wireFilters();
addEventListener("keydown", onKey);
addEventListener("keyup", () => {
  if (!isKeyHeld) return;
  isKeyHeld = false;
  notePlace();
});
addEventListener("popstate", () => inTurn(returnToPlace));
// After a click into an archived page, the keys would go to its frame.
addEventListener("blur", () => setTimeout(() => document.activeElement.matches("iframe") && $("#detail").focus({ preventScroll: true })));
addEventListener("unhandledrejection", (event) => complain(event.reason));
setInterval(() => document.hidden || showStatus(), POLL_MS);
showStatus();
list.focus();
inTurn(returnToPlace);
