import { address, get } from "./api.js";
import { $, counted, h } from "./dom.js";
import { SCREEN, sandboxedFrame } from "./frame.js";
import { badge } from "./verdicts.js";

// A browser opens six connections to a server, and each page has its pictures to fetch.
const FRAMES_AT_ONCE = 3;

/** A picture of each seed: its screenshot, or else the archived page itself in small. */
export class ContactSheet {
  #element = $("#sheet");
  #tiles = $("#tiles");
  #more = $("#more-seeds");
  #sources = new WeakMap();
  #waiting = new Set();
  #loading = new Set();
  #observer;
  #onOpen;

  constructor({ onOpen, onScroll }) {
    this.#onOpen = onOpen;
    const options = { root: this.#element, rootMargin: "100% 0px" };
    this.#observer = new IntersectionObserver((entries) => this.#follow(entries), options);
    this.#more.addEventListener("click", () => this.#extend());
    this.#element.addEventListener("scrollend", () => onScroll(this.#firstInSight()));
    new ResizeObserver(() => this.#scale()).observe(this.#tiles);
  }

  /** Load it anew, and scroll to the seed with this number. */
  async load(place) {
    this.#observer.disconnect();
    this.#waiting.clear();
    this.#loading.clear();
    this.#tiles.replaceChildren();
    $("#sheet-title").textContent = "Counting…";
    do await this.#extend();
    while (!this.#more.hidden && this.#tiles.children.length <= place);
    if (place) this.#tiles.children[place]?.scrollIntoView();
    this.#element.focus({ preventScroll: true });
  }

  async #extend() {
    this.#more.hidden = true;
    const { total, seeds, replay } = await get("seeds", { from: this.#tiles.children.length });
    this.#tiles.append(...seeds.map((seed) => this.#tile(seed, replay)));
    this.#more.hidden = this.#tiles.children.length >= total;
    $("#sheet-title").textContent = `${counted(total, seeds[0]?.outcome ? "seed" : "site")}, the worst first`;
    this.#scale();
  }

  #tile(seed, replay) {
    const words = seed.is_adult ? [h("b", {}, "Adult page")] : [h("b", {}, seed.title), seed.opening];
    const picture = h("span", { class: `thumbnail ${seed.page && !seed.is_adult ? "" : "none"}` }, h("span", { dir: "auto" }, words));
    if (seed.page && !seed.is_adult) {
      const page = seed.is_html && `${replay}${seed.page.id}?as=thumbnail`;
      const show = () => {
        if (!page) return;
        this.#sources.set(picture, page);
        this.#observer.observe(picture);
      };
      const error = (event) => {
        event.target.remove();
        show();
      };
      const source = address(`pages/${seed.page.id}/thumbnail`);
      if (seed.has_screenshot) picture.append(h("img", { loading: "lazy", src: source, alt: "", error }));
      else show();
    }
    return h(
      "button",
      { class: `tile ${seed.tone}`, click: () => this.#onOpen(seed) },
      picture,
      h("strong", { class: seed.is_adult && "veiled" }, seed.seed.replace(/^https?:\/\/|\/$/g, "")),
      h(
        "span",
        { class: "badges" },
        seed.outcome && h("span", { class: "badge" }, seed.outcome),
        seed.page?.kinds.map(badge),
        h("span", { class: "certainty" }, `${seed.ok.toLocaleString("en")} of ${seed.pages.toLocaleString("en")} ok`),
      ),
    );
  }

  /** Only the pages near the screen have a frame, so that a thousand seeds cost no more than fifty. */
  #follow(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) {
        this.#waiting.add(target);
      } else {
        this.#waiting.delete(target);
        this.#loading.delete(target);
        target.querySelector("iframe")?.remove();
      }
    }
    this.#loadNext();
  }

  #loadNext() {
    // In reading order, and last what has been scrolled past.
    const distance = (picture) => {
      const { bottom } = picture.getBoundingClientRect();
      return bottom > 0 ? bottom : 3 * innerHeight - bottom;
    };
    const nearest = [...this.#waiting].sort((one, other) => distance(one) - distance(other));
    for (const picture of nearest.slice(0, FRAMES_AT_ONCE - this.#loading.size)) {
      this.#waiting.delete(picture);
      this.#loading.add(picture);
      const load = (event) => {
        event.target.classList.add("loaded");
        this.#loading.delete(picture);
        this.#loadNext();
      };
      picture.append(sandboxedFrame(this.#sources.get(picture), { ...SCREEN, load, inert: "", scrolling: "no" }));
    }
  }

  #scale() {
    const width = this.#tiles.querySelector(".thumbnail")?.clientWidth;
    if (width) this.#tiles.style.setProperty("--scale", width / SCREEN.width);
  }

  #firstInSight() {
    const { top } = this.#element.getBoundingClientRect();
    return [...this.#tiles.children].findIndex((tile) => tile.getBoundingClientRect().bottom > top + 40);
  }
}
