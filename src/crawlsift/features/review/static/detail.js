import { address, get } from "./api.js";
import { BlockList } from "./blocks.js";
import { $, counted, h } from "./dom.js";
import * as verdicts from "./verdicts.js";

const CAPTIONS = { before: "Before pop-ups were closed", final: "Screenshot" };

/** The selected page: its verdict with the evidence, its screenshots and its text. */
export class Detail {
  blocks = null;
  /** Settles once the page that was last asked for is there. */
  shown = Promise.resolve();
  #element = $("#detail");
  #page = null;
  #requests = 0;
  #actions;

  constructor(actions) {
    this.#actions = actions;
  }

  show(id) {
    const request = ++this.#requests;
    this.#element.ariaBusy = true;
    this.shown = get(`pages/${id}`).then(
      (page) => request === this.#requests && this.#draw(page),
      (error) => request === this.#requests && this.showMessage(error.message),
    );
    return this.shown;
  }

  showMessage(message) {
    this.#requests++;
    this.#page = this.blocks = null;
    this.#element.ariaBusy = false;
    this.#element.replaceChildren(h("p", { class: "message" }, message));
  }

  reveal() {
    this.#element.classList.toggle("revealed");
  }

  #draw(page) {
    const hadFocus = this.#element.contains(document.activeElement);
    if (page.id === this.#page?.id && page.blocks?.length === this.#page.blocks?.length) {
      this.#element.firstChild.replaceWith(this.#head(page));
      this.#element.querySelector(".findings").replaceWith(findings(page));
      this.blocks?.update(page.blocks);
    } else {
      this.#element.classList.remove("revealed");
      this.#element.replaceChildren(this.#head(page), this.#body(page));
      this.#element.scrollTop = 0;
    }
    this.#page = page;
    this.#element.classList.toggle("adult", verdicts.isAdult(page));
    this.#element.ariaBusy = false;
    if (hadFocus && !this.#element.contains(document.activeElement)) this.#actions.onFocusLost();
  }

  #head(page) {
    const { back, showSite } = this.#actions;
    const { status, lang, fetched_at: fetched, rendered } = page.record;
    const facts = [
      status && `HTTP ${status}`,
      fetched?.replace("T", " ").replace(/:\d\dZ/, " UTC"),
      lang,
      rendered && "rendered",
      page.is_duplicate && "duplicate",
    ];
    const origin = /^https?:\/\/[^/]+/.exec(page.url)?.[0];
    return h(
      "header",
      {},
      h("button", { class: "back", click: back }, "← Pages"),
      h("h2", { class: "sensitive", dir: "auto" }, page.title || "No title"),
      h("p", { class: "url sensitive" }, page.url),
      h(
        "p",
        { class: "facts" },
        facts.filter(Boolean).map((fact) => h("span", {}, fact)),
        origin && h("button", { class: "plain", click: () => showSite(origin) }, "this site's pages"),
      ),
      this.#choices(page),
    );
  }

  #choices(page) {
    const { judge, showLookalikes } = this.#actions;
    const forAll = h("input", { type: "checkbox" });
    const buttons = verdicts.CHOICES.map((choice) => {
      const isConfirm = choice === verdicts.CONFIRM;
      const tone = choice === verdicts.OK ? "ok" : choice.isFlag ? "flag" : "junk";
      const attributes = {
        class: isConfirm ? "primary" : tone,
        "aria-pressed": isConfirm ? null : String(verdicts.holds(choice, page)),
        "aria-keyshortcuts": choice.key,
        click: (event) => judge(choice, forAll.checked || event.shiftKey),
      };
      return h("button", attributes, choice.name, h("kbd", { "aria-hidden": "true" }, choice.key));
    });
    const group = h(
      "p",
      { class: "group" },
      h("label", {}, forAll, `for all ${counted(page.lookalikes, "look-alike")}`, h("kbd", {}, "Shift")),
      h("button", { class: "plain", click: showLookalikes }, "list them", h("kbd", {}, "g")),
    );
    const attributes = { class: "choices", role: "group", "aria-label": "Your verdict" };
    return h("div", attributes, buttons, page.lookalikes > 1 && group);
  }

  #body(page) {
    const correct = (makeLabel) => this.#actions.correct(page.id, makeLabel);
    this.blocks = page.blocks?.length ? new BlockList(page.blocks, correct) : null;
    const pictures = page.screenshots.map((name) => screenshot(page, name));
    const hint = page.is_capture_gone
      ? "The archive has moved or changed, so its blocks cannot be shown."
      : this.blocks && "Click a block or a link to keep or drop it.";
    return h(
      "div",
      { class: "body" },
      findings(page),
      h(
        "button",
        { class: "reveal", click: () => this.reveal() },
        "Adult content: show or blur",
        h("kbd", {}, "s"),
      ),
      pictures.length > 0 && h("div", { class: "pictures sensitive" }, pictures),
      h("h3", {}, "Text", h("small", {}, hint)),
      h(
        "div",
        { class: "text sensitive" },
        this.blocks?.element ?? h("p", { class: "whole", dir: "auto" }, page.record.text || "No text."),
      ),
    );
  }
}

function screenshot(page, name) {
  const source = address(`pages/${page.id}/screenshot`, { name });
  const picture = h("img", { src: source, alt: CAPTIONS[name] });
  const whole = h("a", { href: source, target: "_blank", title: "Open in full size" }, picture);
  return h("figure", {}, whole, h("figcaption", {}, CAPTIONS[name]));
}

function findings(page) {
  const { problems, notes, actions, location, detail } = page.record;
  const line = (label, lines, aside) =>
    h(
      "div",
      {},
      h("dt", {}, label),
      h("dd", { class: "sensitive" }, lines.map((text) => h("p", { dir: "auto" }, text))),
      h("dd", { class: "reason" }, aside),
    );
  const problemLines = problems.map(({ kind, severity, score, evidence }) => {
    const minor = h("span", { class: "badge" }, verdicts.nameOf(kind));
    const label = severity === "major" ? verdicts.badge(kind) : minor;
    return line(label, evidence, `${severity} · ${score.toFixed(2)}`);
  });
  const remarks = [location && `redirects to ${location}`, detail, ...actions, ...notes].filter(Boolean);
  return h(
    "dl",
    { class: "findings" },
    page.ok && line(verdicts.okBadge(), ["This capture holds the page's real content."]),
    problemLines,
    remarks.length > 0 && line(verdicts.stateBadge(page) || h("span", { class: "badge" }, "notes"), remarks),
  );
}
