import { h } from "./dom.js";

/** The window in which crawlsift renders pages. */
export const SCREEN = { width: 1366, height: 768 };
// A longer page scrolls within its frame.
const TALLEST = 200_000;
const GOES_WITH_THE_WINDOW = [
  ...["height", "top", "font-size"],
  ...["margin-top", "margin-bottom", "padding-top", "padding-bottom"],
];

/** Nothing runs in it. It shares this page's origin only so that it can be measured from here. */
export function sandboxedFrame(source, attributes = {}) {
  const sealed = { sandbox: "allow-same-origin", referrerpolicy: "no-referrer", tabindex: -1 };
  return h("iframe", { title: "The archived page", ...attributes, ...sealed, src: source });
}

/** Show a page at full length: as on a desktop, scaled to fit, or else as wide as there is room. */
export function wholePage(source, { asDesktop, onLoad }) {
  const frame = sandboxedFrame(source);
  const holder = h("div", { class: "frame" }, frame);
  let height = SCREEN.height;
  let isMeasured = false;
  const fit = () => {
    if (!holder.clientWidth) return;
    if (!frame.style.width) frame.style.width = `${asDesktop ? SCREEN.width : holder.clientWidth}px`;
    const scale = Math.min(1, holder.clientWidth / frame.offsetWidth);
    frame.style.transform = `scale(${scale})`;
    frame.style.height = `${height}px`;
    holder.style.height = `${Math.ceil(height * scale)}px`;
    if (isMeasured || !holder.dataset.loaded) return;
    isMeasured = true;
    height = stretch(frame);
    fit();
  };
  frame.addEventListener("load", async () => {
    await frame.contentDocument?.fonts.ready;
    holder.dataset.loaded = "true";
    fit();
    onLoad();
  });
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(holder);
  return holder;
}

/**
 * Make a frame as tall as its page, and return that height. What a page measures by the window,
 * such as a banner of 100vh or a dialog in its middle, is held as it was on one screen.
 */
function stretch(frame) {
  const page = frame.contentDocument;
  if (!page?.body) return SCREEN.height;
  const height = Math.min(TALLEST, Math.max(page.documentElement.scrollHeight, page.body.scrollHeight));
  if (height <= SCREEN.height) return SCREEN.height;
  if (height < TALLEST) page.documentElement.style.setProperty("scrollbar-width", "none");
  const elements = [...page.querySelectorAll("html, body, body *")].filter((element) => element.style);
  const measure = (element) => {
    const style = frame.contentWindow.getComputedStyle(element);
    return GOES_WITH_THE_WINDOW.map((name) => style.getPropertyValue(name));
  };
  const before = elements.map(measure);
  frame.style.height = `${height}px`;
  elements.map(measure).forEach((after, index) => {
    GOES_WITH_THE_WINDOW.forEach((name, at) => {
      if (after[at] === before[index][at]) return;
      for (const held of name === "height" ? [name, "min-height", "max-height"] : [name]) {
        elements[index].style.setProperty(held, before[index][at], "important");
      }
    });
  });
  return height;
}
