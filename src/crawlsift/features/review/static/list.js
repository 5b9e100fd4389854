import { get, post } from "./api.js";
import { $, counted, h } from "./dom.js";
import { badge, isAdult, okBadge, stateBadge } from "./verdicts.js";

const LOOKAHEAD = 20;
// How far beyond its old place a page is looked for, as a crawl may have put others before it.
const DRIFT = 1000;

/** The pages that a query finds. It asks for more whenever its end comes near. */
export class PageList {
  #element = $("#pages");
  #end = $("#list-end");
  #pages = [];
  #index = -1;
  #search = null;
  #isEndInSight = true;
  #refreshes = 0;
  #handlers;

  constructor(handlers) {
    this.#handlers = handlers;
    const options = { root: $("#scroller"), rootMargin: "300px" };
    new IntersectionObserver((entries) => {
      this.#isEndInSight = entries.at(-1).isIntersecting;
      this.#fill();
    }, options).observe(this.#end);
  }

  get selected() {
    return this.#pages[this.#index];
  }

  get index() {
    return this.#index;
  }

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  /** Resolves with the first answer, or once it is back at `place`, though the search may go on. */
  async load(query, place = {}) {
    const search = (this.#search = { query, after: null, isBusy: true });
    const isFound = (pages) => !place.id || pages.some((page) => page.id === place.id);
    const isEnough = (pages) => isFound(pages) || pages.length > place.index + DRIFT;
    const answer = await this.#gather(search, isEnough);
    if (search !== this.#search) return;
    this.#pages = [];
    this.#element.replaceChildren();
    this.#select(-1);
    const found = answer.pages.findIndex((page) => page.id === place.id);
    this.#take(search, answer, found < 0 ? (place.index ?? 0) : found);
    search.isBusy = false;
    this.#fill();
  }

  /**
   * Take in what has been stored since. No page leaves the list, and the selected one stays where
   * it is on the screen. Tell whether there was time for it.
   */
  async catchUp() {
    const search = this.#search;
    if (!search || search.isBusy) return false;
    search.isBusy = true;
    try {
      const known = new Set(this.#pages.map((page) => page.id));
      const isEnough = (pages) => pages.length >= known.size && pages.length > 0;
      const answer = await this.#gather(search, isEnough);
      if (search !== this.#search) return false;
      this.#merge(answer.pages);
      this.#take(search, { pages: [], after: answer.after });
      await this.refresh(known, { isInBackground: true });
    } finally {
      search.isBusy = false;
    }
    this.#fill();
    return true;
  }

  move(step) {
    if (this.#pages[this.#index + step]) this.#select(this.#index + step);
  }

  /** Go to the next page that is wanted, and tell whether there was one. */
  advance(isWanted) {
    const index = this.#pages.findIndex((page, at) => at > this.#index && isWanted(page));
    if (index >= 0) this.#select(index);
    return index >= 0;
  }

  /** Select one of these pages, unless one is selected or none is listed. */
  goToAny(ids) {
    const index = this.#pages.findIndex((page) => ids.has(page.id));
    if (index >= 0 && !ids.has(this.selected?.id)) this.#select(index);
  }

  /** Show what has become of some pages. They stay where they are, so that nothing jumps. */
  async refresh(ids, { isInBackground = false } = {}) {
    const turn = isInBackground ? this.#refreshes : ++this.#refreshes;
    const listed = this.#pages.map((page) => page.id).filter((id) => ids.has(id));
    const fresh = new Map((await post("listings", { ids: listed })).map((page) => [page.id, page]));
    if (turn !== this.#refreshes) return; // A verdict has overtaken this answer.
    this.#pages.forEach((old, index) => {
      const page = fresh.get(old.id);
      if (!page || JSON.stringify(page) === JSON.stringify(old)) return;
      this.#pages[index] = page;
      this.#element.children[index].replaceChildren(...contents(page));
    });
  }

  async #gather(search, isEnough) {
    const pages = [];
    let after = null;
    do {
      const answer = await get("pages", { ...search.query, after: JSON.stringify(after) });
      pages.push(...answer.pages);
      after = answer.after;
    } while (after && search === this.#search && !isEnough(pages));
    return { pages, after };
  }

  /** Put each new page behind the one that it follows in the answer. */
  #merge(pages) {
    const selected = this.#element.children[this.#index];
    const top = selected?.offsetTop;
    const listed = new Set(this.#pages.map((page) => page.id));
    let at = 0;
    for (const page of pages) {
      if (listed.has(page.id)) {
        at = Math.max(at, this.#pages.findIndex((old) => old.id === page.id) + 1);
        continue;
      }
      this.#element.insertBefore(this.#item(page), this.#element.children[at] ?? null);
      this.#pages.splice(at, 0, page);
      if (at++ <= this.#index) this.#index++;
    }
    if (selected) $("#scroller").scrollTop += selected.offsetTop - top;
  }

  async #fill() {
    const search = this.#search;
    if (!search || search.isBusy) return;
    search.isBusy = true;
    try {
      while (search === this.#search && search.after && this.#wantsMore()) {
        const answer = await get("pages", { ...search.query, after: JSON.stringify(search.after) });
        if (search === this.#search) this.#take(search, answer);
      }
    } finally {
      search.isBusy = false;
    }
  }

  #wantsMore() {
    return this.#isEndInSight || this.#pages.length - this.#index < LOOKAHEAD;
  }

  #take(search, { pages, after }, first = 0) {
    search.after = after;
    const listed = new Set(this.#pages.map((page) => page.id));
    for (const page of pages.filter(({ id }) => !listed.has(id))) {
      this.#pages.push(page);
      this.#element.append(this.#item(page));
    }
    this.#end.textContent = after ? "Searching…" : counted(this.#pages.length, "page");
    if (this.#index < 0 && this.#pages.length) this.#select(Math.min(first, this.#pages.length - 1));
    else if (!after && !this.#pages.length) this.#handlers.onEmpty();
  }

  #item(page) {
    const click = () => {
      this.#select(this.#pages.findIndex((listed) => listed.id === page.id));
      this.#handlers.onOpen();
    };
    return h("li", { role: "option", id: `page-${page.id}`, click }, contents(page));
  }

  #select(index) {
    this.#element.children[this.#index]?.removeAttribute("aria-selected");
    this.#index = index;
    const item = this.#element.children[index];
    item?.setAttribute("aria-selected", "true");
    item?.scrollIntoView({ block: "nearest" });
    this.#element.setAttribute("aria-activedescendant", item?.id ?? "");
    this.#handlers.onSelect(this.selected);
    this.#fill();
  }
}

function contents(page) {
  const veil = isAdult(page) ? "veiled" : "";
  const isDoubtful = page.certainty !== null && !page.state;
  return [
    h("strong", { class: veil, dir: "auto" }, page.title || "No title"),
    h("span", { class: `url ${veil}` }, (page.url ?? "").replace(/^https?:\/\//, "")),
    h(
      "span",
      { class: "badges" },
      page.ok && okBadge(),
      page.kinds.map(badge),
      !page.ok && !page.kinds.length && h("span", { class: "badge" }, "no content"),
      page.is_duplicate && h("span", { class: "badge" }, "duplicate"),
      page.ok && page.noindex && h("span", { class: "badge", title: "It is not exported" }, "noindex"),
      stateBadge(page),
      isDoubtful && h("span", { class: "certainty" }, `certainty ${page.certainty}`),
    ),
  ];
}
