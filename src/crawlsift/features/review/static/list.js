import { get, post } from "./api.js";
import { $, counted, h } from "./dom.js";
import { badge, isAdult, okBadge, stateBadge } from "./verdicts.js";

const LOOKAHEAD = 20;

/** The pages that a query finds. It asks for more whenever its end comes near. */
export class PageList {
  #element = $("#pages");
  #end = $("#list-end");
  #pages = [];
  #index = -1;
  #search = null;
  #isEndInSight = true;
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

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  /** Resolves with the first answer, though the search may go on. */
  async load(query) {
    const search = (this.#search = { query, after: null, isBusy: true });
    const answer = await get("pages", query);
    if (search !== this.#search) return;
    this.#pages = [];
    this.#element.replaceChildren();
    this.#select(-1);
    this.#take(search, answer);
    search.isBusy = false;
    this.#fill();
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
  async refresh(ids) {
    const listed = this.#pages.map((page) => page.id).filter((id) => ids.has(id));
    for (const page of await post("listings", { ids: listed })) {
      const index = this.#pages.findIndex((old) => old.id === page.id);
      if (index < 0) continue;
      this.#pages[index] = page;
      this.#element.children[index].replaceChildren(...contents(page));
    }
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

  #take(search, { pages, after }) {
    search.after = after;
    for (const page of pages) {
      const index = this.#pages.push(page) - 1;
      const click = () => {
        this.#select(index);
        this.#handlers.onOpen();
      };
      this.#element.append(h("li", { role: "option", id: `page-${index}`, click }, contents(page)));
    }
    this.#end.textContent = after ? "Searching…" : counted(this.#pages.length, "page");
    if (this.#index < 0 && this.#pages.length) this.#select(0);
    else if (!after && !this.#pages.length) this.#handlers.onEmpty();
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
      stateBadge(page),
      isDoubtful && h("span", { class: "certainty" }, `certainty ${page.certainty}`),
    ),
  ];
}
