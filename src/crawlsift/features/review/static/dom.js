export const $ = (selector) => document.querySelector(selector);

/** Make an element. Strings become text nodes, so nothing from an archive is ever markup. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

let fading;

export function toast(message, { isError = false } = {}) {
  const element = $("#toast");
  element.textContent = message;
  element.className = isError ? "shown error" : "shown";
  clearTimeout(fading);
  fading = setTimeout(() => element.classList.remove("shown"), isError ? 8000 : 2500);
}
