import { get } from "./api.js";
import { archivedPage, screenshots } from "./archived.js";
import { BlockList } from "./blocks.js";
import { $, counted, h, moment } from "./dom.js";
import * as verdicts from "./verdicts.js";

const TABS = { page: "Page", screenshot: "Screenshot", text: "Text" };

/** The selected page: its verdict with the evidence, the archived page, its screenshots and its text. */
export class Detail {
  blocks = null;
  /** Settles once the page that was last asked for is there. */
  shown = Promise.resolve();
  /** The one that the user chose. A page that lacks it shows its first. */
  tab = "page";
  #panes = {};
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
    this.#panes = {};
    this.#element.ariaBusy = false;
    this.#element.replaceChildren(h("p", { class: "message" }, message));
  }

  reveal() {
    this.#element.classList.toggle("revealed");
  }

  /** Whom the next verdict is for: "lookalikes", "results", or only this page. */
  get scope() {
    return this.#element.querySelector(".group :checked")?.name;
  }

  /** A pane is filled when it is first shown, so that no page is loaded that nobody looks at. */
  showTab(wanted) {
    this.tab = wanted;
    const names = Object.keys(this.#panes);
    const chosen = names.includes(wanted) ? wanted : names[0];
    for (const [name, { button, element, fill }] of Object.entries(this.#panes)) {
      button.ariaPressed = name === chosen;
      element.hidden = name !== chosen;
      if (name === chosen && !element.firstChild) element.append(...[fill()].flat());
    }
    this.#actions.onTab();
  }

  nextTab() {
    const names = Object.keys(this.#panes);
    const shown = names.findIndex((name) => !this.#panes[name].element.hidden);
    if (names.length) this.showTab(names[(shown + 1) % names.length]);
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
      this.showTab(this.tab);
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
      moment(fetched),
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
    const { judge, showLookalikes, isSearching } = this.#actions;
    const forAll = h("input", { type: "checkbox", name: "lookalikes", change: () => (forResults.checked = false) });
    const forResults = h("input", { type: "checkbox", name: "results", change: () => (forAll.checked = false) });
    const buttons = verdicts.CHOICES.map((choice) => {
      const isConfirm = choice === verdicts.CONFIRM;
      const tone = choice === verdicts.OK ? "ok" : choice.isFlag ? "flag" : "junk";
      const attributes = {
        class: isConfirm ? "primary" : tone,
        "aria-pressed": isConfirm ? null : String(verdicts.holds(choice, page)),
        "aria-keyshortcuts": choice.key,
        // The second half of a double click would land on the next page, which nobody has seen.
        click: (event) => event.detail > 1 || judge(choice, event.shiftKey, page.id),
      };
      return h("button", attributes, choice.name, h("kbd", { "aria-hidden": "true" }, choice.key));
    });
    const group = h(
      "p",
      { class: "group" },
      page.lookalikes > 1 && [
        h("label", {}, forAll, `for all ${counted(page.lookalikes, "look-alike")}`, h("kbd", {}, "Shift")),
        h("button", { class: "plain", click: showLookalikes }, "list them", h("kbd", {}, "g")),
      ],
      isSearching() && h("label", {}, forResults, "for all results", h("kbd", {}, "*")),
    );
    const attributes = { class: "choices", role: "group", "aria-label": "Your verdict" };
    return h("div", attributes, buttons, group);
  }

  #body(page) {
    const correct = (makeLabel) => this.#actions.correct(page.id, makeLabel);
    this.blocks = page.blocks?.length ? new BlockList(page.blocks, correct) : null;
    const fillers = {
      page: page.replay && page.is_html && !page.is_capture_gone && (() => archivedPage(page)),
      screenshot: page.screenshots.length > 0 && (() => screenshots(page)),
      text: () => this.#text(page),
    };
    this.#panes = {};
    for (const [name, fill] of Object.entries(fillers).filter(([, fill]) => fill)) {
      const button = h("button", { name, click: () => this.showTab(name) }, TABS[name]);
      this.#panes[name] = { button, fill, element: h("div", { class: "pane" }) };
    }
    const panes = Object.values(this.#panes);
    const reveal = h("button", { class: "reveal", click: () => this.reveal() }, "Adult content: show or blur", h("kbd", {}, "s"));
    return h(
      "div",
      { class: "body" },
      findings(page),
      h("nav", { class: "tabs", "aria-label": "What to show" }, panes.map((pane) => pane.button), h("kbd", {}, "v"), reveal),
      panes.map((pane) => pane.element),
    );
  }

  #text(page) {
    const hint = page.is_capture_gone
      ? `${page.why_gone}. So the page and its blocks cannot be shown.`
      : this.blocks && "Click a block or a link to keep or drop it.";
    const whole = h("p", { class: "whole", dir: "auto" }, page.record.text || "No text.");
    return [h("p", { class: "options" }, h("small", {}, hint)), h("div", { class: "text sensitive" }, this.blocks?.element ?? whole)];
  }
}

function okInWords(page) {
  if (page.kinds.includes("incomplete")) return "The text is there, but the archive lacks some of what the page needs.";
  return `This capture ${page.doubts.length ? "seems to hold" : "holds"} the page's real content.`;
}

function retrainingInWords({ before, after, added, dropped, is_applied, is_sample }) {
  const [old, now] = [before, after].map((kinds) => kinds.map(verdicts.nameOf).join(", ") || "OK");
  return [
    !is_applied && "From the next audit on:",
    old !== now && `Verdict: from ${old} to ${now}`,
    ...added.map((text) => `Added: ${text}`),
    ...dropped.map((text) => `Dropped: ${text}`),
    is_sample && "Only a sample of the pages was compared, so others change too.",
  ].filter(Boolean);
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
    page.ok && line(verdicts.okBadge(), [okInWords(page)]),
    page.doubts.length > 0 && line(h("span", { class: "badge flag" }, "In doubt"), page.doubts, `certainty ${page.certainty}`),
    problemLines,
    page.retraining && line(h("span", { class: "badge flag" }, "Retrained"), retrainingInWords(page.retraining)),
    page.ok && page.not_exported && line(h("span", { class: "badge flag" }, "Not exported"), [page.not_exported]),
    remarks.length > 0 && line(verdicts.stateBadge(page) || h("span", { class: "badge" }, "notes"), remarks),
  );
}
