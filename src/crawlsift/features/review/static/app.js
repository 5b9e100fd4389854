import { get, post } from "./api.js";
import { Detail } from "./detail.js";
import { $, counted, h, toast } from "./dom.js";
import { PageList } from "./list.js";
import { CHOICES, CONFIRM, KINDS, isJudged, nameOf, problemsAfter } from "./verdicts.js";

const VIEWS = { queue: "Least certain", all: "All", ok: "OK", junk: "Junk", corrected: "Reviewed" };
const NOTHING_HERE = {
  queue: "No verdict is in doubt. Press 2 to see all pages.",
  corrected: "Nothing has been confirmed or corrected yet.",
};
const POLL_MS = 1500;
const TYPING_MS = 200;

const filters = $("#filters").elements;
const query = { view: "queue", q: "", kind: "", text: "", like: "" };
let beforeLookalikes = null;
let lastCommand = Promise.resolve();

const list = new PageList({
  onSelect: (page) => (page ? detail.show(page.id) : detail.showMessage("")),
  onOpen: () => document.body.classList.add("reading"),
  onEmpty() {
    const isFiltered = query.q || query.kind || query.like;
    const message = (!isFiltered && NOTHING_HERE[query.view]) || "No page matches.";
    $("#list-end").textContent = message;
    detail.showMessage(message);
  },
});
const detail = new Detail({
  judge: (choice, group) => inTurn(() => judge(choice, group)),
  correct: (id, makeLabel) => inTurn(() => correct(id, makeLabel())),
  showLookalikes: () => inTurn(toggleLookalikes),
  showSite: (origin) => inTurn(() => search({ view: "all", q: `${origin}/`, kind: "", like: "" })),
  onFocusLost: () => list.focus(),
  back: backToList,
});

/** Commands wait for each other, so that keys typed ahead act on the pages they were meant for. */
function inTurn(command) {
  lastCommand = lastCommand.then(command).catch(complain);
}

function complain(error) {
  toast(error.message, { isError: true });
}

async function search(changes) {
  Object.assign(query, changes);
  const state = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  history.replaceState(null, "", `#${state}`);
  if (document.activeElement !== filters.q) filters.q.value = query.q;
  filters.kind.value = query.kind;
  filters.text.checked = Boolean(query.text);
  $("#ungroup").hidden = !query.like;
  for (const tab of $("#views").children) tab.ariaPressed = tab.name === query.view;
  document.body.classList.remove("reading");
  await list.load({ ...query });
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

async function judge(choice, group) {
  const page = list.selected;
  if (!page) return;
  const problems = problemsAfter(choice, page);
  const ids = await change("labels", { type: "page", id: page.id, problems, group });
  const verdict = problems.map(nameOf).join(", ") || "OK";
  toast(`${counted(ids.size, "page")} ${choice === CONFIRM ? "confirmed" : "marked"} as ${verdict}`);
  const isNext = (other) => !ids.has(other.id) && !(query.view === "queue" && isJudged(other));
  if (choice.isFlag || !list.advance(isNext)) await detail.show(page.id);
}

async function correct(id, label) {
  await change("labels", { ...label, id });
  toast(`${label.type === "link" ? "Link" : "Block"} ${label.kept ? "kept" : "dropped"}`);
  if (list.selected?.id === id) await detail.show(id);
}

async function undo() {
  const ids = await change("undo");
  toast(ids.size ? `Undone, on ${counted(ids.size, "page")}` : "Nothing to undo");
  list.goToAny(ids);
  if (list.selected) await detail.show(list.selected.id);
}

/** Return the ids of the pages that it has changed. */
async function change(route, body) {
  const ids = new Set((await post(route, body)).ids);
  await list.refresh(ids);
  setTimeout(showStatus, TYPING_MS);
  return ids;
}

async function showStatus() {
  const status = await get("status").catch((error) => ({ trouble: error.message }));
  $("#trouble").hidden = !status.trouble;
  $("#trouble").textContent = status.trouble ?? "";
  if (!status.counts) return;
  const count = (name) => (status.counts[name] ?? 0).toLocaleString("en") + (status.is_counting ? "+" : "");
  $("#name").textContent = status.name;
  document.title = `${status.name} · crawlsift review`;
  for (const tab of $("#views").children) tab.lastChild.textContent = count(tab.name);
  for (const option of [...filters.kind.options].slice(1)) {
    const text = `${nameOf(option.value)} (${count(option.value)})`;
    if (option.text !== text) option.text = text;
  }
}

function backToList() {
  document.body.classList.remove("reading");
  list.focus();
}

function move(step) {
  (detail.blocks?.hasFocus ? detail.blocks : list).move(step);
}

async function goToBlocks() {
  document.body.classList.add("reading");
  await detail.shown;
  (detail.blocks ?? $("#detail")).focus();
}

function commandFor(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const choice = CHOICES.find((entry) => entry.key === key);
  // A key that is held down must not judge pages that nobody has seen.
  if (choice) return event.repeat ? null : () => judge(choice, event.shiftKey);
  const view = Object.keys(VIEWS)[Number(key) - 1];
  if (view) return () => search({ view, like: "" });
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
    d: () => detail.shown.then(() => detail.blocks?.toggleFolds()),
    "?": () => $("#keys").showModal(),
  }[key];
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#keys").open) return;
  if (event.target === filters.q || event.target === filters.kind) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    list.focus();
  } else if (event.key === "/") {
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
  filters.kind.append(...KINDS.map(({ kind, name }) => h("option", { value: kind }, name)));
  $("#ungroup").addEventListener("click", () => inTurn(toggleLookalikes));
}

function wireHeader() {
  for (const [view, title] of Object.entries(VIEWS)) {
    const click = () => inTurn(() => search({ view, like: "" }));
    $("#views").append(h("button", { name: view, click }, title, h("span", { class: "count" })));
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
addEventListener("unhandledrejection", (event) => complain(event.reason));
setInterval(() => document.hidden || showStatus(), POLL_MS);
showStatus();
list.focus();
inTurn(() => search(Object.fromEntries(new URLSearchParams(location.hash.slice(1)))));
