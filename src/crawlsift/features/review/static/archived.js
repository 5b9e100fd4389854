import { address, get } from "./api.js";
import { counted, h, moment } from "./dom.js";
import { wholePage } from "./frame.js";
import { isAdult, nameOf } from "./verdicts.js";

const CAPTIONS = { before: "Before pop-ups were closed", final: "Screenshot" };
const LONGEST_OPEN_LIST = 5;

// Also on a phone: without its scripts, a page's narrow layout is often one unfolded menu.
let asDesktop = true;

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
    frames.replaceChildren(column(page.replay, own, page.missing));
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
  const asSent = { id: page.id, kinds: page.kinds, missing: null, asSent: true, caption: "As sent, before its scripts ran" };
  const named = others.map((other) => ({ ...other, caption: captionOf(other) }));
  return page.record.rendered ? [...named, asSent] : named;
}

function captionOf({ fetched_at: fetched, status, kinds, ok }) {
  const verdict = [ok && "OK", ...kinds.map(nameOf)];
  return [moment(fetched), status && `HTTP ${status}`, ...verdict].filter(Boolean).join(" · ");
}

function column(root, capture, known) {
  let list = missingList(known, []);
  const onLoad = async () => {
    if (!list.isConnected) return;
    const whole = missingList(known, await get(`pages/${capture.id}/gaps`));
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

/** `known` is the record's list, if it has one. The frame may ask for more, such as an icon or a font. */
function missingList(known, asked) {
  const urls = new Set(known?.map((entry) => entry.url));
  const extra = asked.filter((entry) => !urls.has(entry.url));
  const entries = [...(known ?? []).toSorted((one, other) => other.is_major - one.is_major), ...extra];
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
  const counting = known?.length ?? extra.length;
  const words = [
    counting > 0 && `${counted(counting, "resource")} missing`,
    counting < entries.length && `${counted(extra.length, "minor file")} not archived`,
  ];
  return h(
    "details",
    { class: "missing", open: counting > 0 && entries.length <= LONGEST_OPEN_LIST && "" },
    h("summary", {}, h("b", {}, words.filter(Boolean).join(", and "))),
    h("ul", { class: "sensitive" }, lines),
  );
}
