import { counted, h } from "./dom.js";

const SHORTEST_FOLD = 5;

/** A page's blocks, each kept or dropped. `correct` gets the label that a click amounts to. */
export class BlockList {
  element = h("div", { class: "blocks" });
  #blocks;
  #rows;
  #correct;

  constructor(blocks, correct) {
    this.#blocks = blocks;
    this.#correct = correct;
    this.#rows = blocks.map((_, index) => this.#row(index));
    this.update(blocks);
    for (const run of runsOfDropped(blocks)) {
      const rows = run.map((index) => this.#rows[index]);
      const dropped = run.map((index) => blocks[index]);
      this.element.append(...(run.length < SHORTEST_FOLD ? rows : [fold(dropped, rows)]));
    }
  }

  /** Change the rows in place, so that focus, folds and scrolling stay as they are. */
  update(blocks) {
    this.#blocks = blocks;
    blocks.forEach((block, index) => {
      const row = this.#rows[index];
      const [mark, text, reason] = row.children;
      row.className = `block ${block.kept ? "kept" : "dropped"}`;
      row.classList.toggle("by-person", block.is_corrected);
      mark.setAttribute("aria-checked", block.kept);
      reason.textContent = block.is_corrected
        ? `${block.kept ? "kept" : "dropped"} by a person`
        : [block.reason, block.score.toFixed(2)].filter(Boolean).join(" · ");
      text.querySelectorAll(".link").forEach((element, number) => {
        const { kept } = block.links[number];
        element.setAttribute("aria-checked", kept ?? block.kept);
        element.classList.toggle("by-person", kept !== null);
      });
    });
  }

  get hasFocus() {
    return this.element.contains(document.activeElement);
  }

  focus() {
    this.#stops()[0]?.focus();
  }

  move(step) {
    const stops = this.#stops();
    const here = document.activeElement.closest(".block")?.firstChild ?? document.activeElement;
    stops[stops.indexOf(here) + step]?.focus();
  }

  moveSideways(step) {
    const row = document.activeElement.closest(".block");
    const stops = [...(row?.querySelectorAll("[role=checkbox]") ?? [])];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  }

  toggleFolds() {
    const folds = [...this.element.querySelectorAll("details")];
    const open = folds.some((element) => !element.open);
    for (const element of folds) element.open = open;
  }

  #stops() {
    const stops = this.element.querySelectorAll("summary, .mark");
    return [...stops].filter((stop) => !stop.matches("details:not([open]) .mark"));
  }

  #row(index) {
    const { text, occurrence } = this.#blocks[index];
    const click = (event) => {
      const isSelecting = event.detail > 0 && !getSelection().isCollapsed;
      if (isSelecting) return;
      this.#correct(() => ({ type: "block", text, occurrence, kept: !this.#blocks[index].kept }));
    };
    const label = `Keep: ${text.slice(0, 80)}`;
    return h(
      "div",
      { click },
      h("button", { class: "mark", role: "checkbox", tabindex: -1, "aria-label": label }),
      h("p", { dir: "auto" }, this.#withLinks(index)),
      h("span", { class: "reason" }),
    );
  }

  #withLinks(index) {
    const pieces = [];
    let rest = this.#blocks[index].text;
    this.#blocks[index].links.forEach((link, number) => {
      const words = link.text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+");
      const match = new RegExp(words.slice(0, 5000).replace(/\\$/, "")).exec(rest);
      pieces.push(match ? rest.slice(0, match.index) : " ");
      pieces.push(this.#link(index, number, match?.[0] ?? "↗"));
      if (match) rest = rest.slice(match.index + match[0].length);
    });
    return [...pieces, rest];
  }

  /** It has no `href`: an archived page's link leads nowhere from here. */
  #link(index, number, text) {
    const { url } = this.#blocks[index].links[number];
    const click = (event) => {
      event.stopPropagation();
      this.#correct(() => {
        const block = this.#blocks[index];
        return { type: "link", link: url, kept: !(block.links[number].kept ?? block.kept) };
      });
    };
    const keydown = (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      click(event);
    };
    const attributes = { class: "link", role: "checkbox", tabindex: -1, title: url };
    return h("span", { ...attributes, click, keydown }, text);
  }
}

/** Group the blocks' numbers: neighbours that the model dropped together, all others alone. */
function runsOfDropped(blocks) {
  const isPlainlyDropped = (block) => block && !block.kept && !block.is_corrected;
  const runs = [];
  blocks.forEach((block, index) => {
    if (isPlainlyDropped(block) && isPlainlyDropped(blocks[index - 1])) runs.at(-1).push(index);
    else runs.push([index]);
  });
  return runs;
}

function fold(blocks, rows) {
  const reasons = [...new Set(blocks.map((block) => block.reason))].slice(0, 3).join(", ");
  const beginnings = blocks.slice(0, 12).map((block) => block.text.slice(0, 60));
  const summary = h(
    "summary",
    {},
    h("b", {}, `${counted(blocks.length, "block")} dropped`),
    h("span", { class: "peek" }, beginnings.join(" · ")),
    h("span", { class: "reason" }, reasons),
  );
  return h("details", {}, summary, rows);
}
