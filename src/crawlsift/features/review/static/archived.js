import { address, get } from "./api.js";
import { counted, h, moment } from "./dom.js";
import { wholePage } from "./frame.js";
import { isAdult, nameOf } from "./verdicts.js";

const CAPTIONS = { before: "Before pop-ups were closed", final: "Screenshot" };
const LONGEST_OPEN_LIST = 5;

let asDesktop = !matchMedia("(max-width: 760px)").matches;

/** The page as the archive has it, with what it lacks, and on request another capture beside it. */
export function archivedPage(page) {
  const others = alternatives(page);
  const frames = h("div", { class: "frames" });
  const beside = h(
    "select",
    { name: "beside", "aria-label": "Another capture to show beside this one", change: () => draw() },
    h("option", {}, `Compare with… (${others.length})`),
    others.map(({ caption }) => h("option", {}, caption)),
  );
  const switchWidth = (event) => {
    asDesktop = event.target.checked;
    draw();
  };
  const draw = () => {
    const other = others[beside.selectedIndex - 1];
    const own = { ...page, caption: other && `This one: ${captionOf({ ...page.record, ...page })}` };
    frames.replaceChildren(column(page.replay, own, page.record.missing));
    if (other) frames.append(column(page.replay, other, other.missing));
    beside.blur();
  };
  draw();
  const width = h("input", { type: "checkbox", checked: asDesktop && "", change: switchWidth });
  return [
    h(
      "p",
      { class: "options" },
      others.length > 0 && beside,
      h("label", {}, width, "desktop width"),
      h("small", {}, "From the archive alone. Scripts do not run, and links lead nowhere."),
    ),
    frames,
  ];
}

export function screenshots(page) {
  const figures = page.screenshots.map((name) => {
    const source = address(`pages/${page.id}/screenshot`, { name });
    const picture = h("img", { src: source, alt: CAPTIONS[name] });
    const whole = h("a", { href: source, target: "_blank", title: "Open in full size" }, picture);
    return h("figure", {}, h("figcaption", {}, CAPTIONS[name]), whole);
  });
  return h("div", { class: "pictures sensitive" }, figures);
}

function alternatives(page) {
  const others = page.captures.filter((other) => other.id !== page.id).reverse();
  const asSent = { id: page.id, kinds: page.kinds, asSent: true, caption: "As sent, before its scripts ran" };
  const named = others.map((other) => ({ ...other, caption: captionOf(other) }));
  return page.record.rendered ? [...named, asSent] : named;
}

function captionOf({ fetched_at: fetched, status, kinds, ok }) {
  const verdict = [ok && "OK", ...kinds.map(nameOf)];
  return [moment(fetched), status && `HTTP ${status}`, ...verdict].filter(Boolean).join(" · ");
}

function column(root, capture, known) {
  let list = missingList(known ?? [], []);
  const onLoad = async () => {
    if (!list.isConnected) return;
    const whole = missingList(known ?? [], await get(`pages/${capture.id}/gaps`));
    list.replaceWith(whole);
    list = whole;
  };
  const source = `${root}${capture.id}${capture.asSent ? "?as=sent" : ""}`;
  return h(
    "section",
    { class: isAdult(capture) && capture.caption ? "adult-capture" : null },
    capture.caption && h("h3", {}, capture.caption),
    h("div", { class: "gaps" }, list),
    wholePage(source, { asDesktop, onLoad }),
  );
}

/** The record knows of scripts too, which the frame never asks for. */
function missingList(known, asked) {
  const byUrl = new Map([...asked, ...known].map((entry) => [entry.url, entry]));
  const entries = [...byUrl.values()].sort((one, other) => Boolean(other.is_major) - Boolean(one.is_major));
  if (!entries.length) return h("div", { hidden: "" });
  const lines = entries.map(({ url, kind, reason, is_major: isMajor }) =>
    h(
      "li",
      {},
      h("span", { class: `badge ${isMajor ? "flag" : ""}`, title: isMajor && "A visitor would notice" }, kind),
      h("span", { class: "address" }, url),
      h("span", { class: "reason" }, reason.replaceAll("_", " ")),
    ),
  );
  return h(
    "details",
    { class: "missing", open: entries.length <= LONGEST_OPEN_LIST && "" },
    h("summary", {}, h("b", {}, `${counted(entries.length, "resource")} missing`)),
    h("ul", { class: "sensitive" }, lines),
  );
}
