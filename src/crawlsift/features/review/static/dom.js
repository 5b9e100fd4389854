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

export const moment = (time) => time?.replace("T", " ").replace(/:\d\dZ/, " UTC");

/** Resolves with the name of the answer that was chosen, or with "" for none. Enter takes the first. */
export function ask(question, answers) {
  const buttons = Object.entries({ ...answers, "": "Cancel" }).map(([value, words]) => h("button", { value }, words));
  const form = h("form", { method: "dialog" }, buttons);
  const dialog = h("dialog", { id: "question", "aria-label": question }, h("p", {}, question), form);
  // The second half of a double click must not answer a question that nobody has read.
  form.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
