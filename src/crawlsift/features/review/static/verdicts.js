import { h } from "./dom.js";

/** A flag goes with any verdict, and does not make a page junk. */
export const KINDS = [
  { kind: "error", key: "e", name: "Error" },
  { kind: "captcha", key: "c", name: "CAPTCHA" },
  { kind: "placeholder", key: "p", name: "Placeholder" },
  { kind: "login_wall", key: "l", name: "Login wall" },
  { kind: "consent_wall", key: "w", name: "Consent wall" },
  { kind: "paywall", key: "m", name: "Paywall" },
  { kind: "unrendered", key: "r", name: "Unrendered" },
  { kind: "truncated", key: "t", name: "Truncated" },
  { kind: "ads", key: "a", name: "Ads" },
  { kind: "popup", key: "b", name: "Pop-up", isFlag: true },
  { kind: "adult", key: "x", name: "Adult", isFlag: true },
];
/** What the archive lacks is a fact. It can be looked for, but nobody judges it. */
export const INCOMPLETE = { kind: "incomplete", name: "Incomplete", isFlag: true };
export const CONFIRM = { key: "y", name: "Confirm" };
export const OK = { key: "o", name: "OK" };
export const CHOICES = [CONFIRM, OK, ...KINDS];

const described = (kind) => [...KINDS, INCOMPLETE].find((entry) => entry.kind === kind) ?? { name: kind };

export const nameOf = (kind) => described(kind).name;

export const isAdult = (page) => page.kinds.includes("adult");

export const isJudged = (page) => page.state === "confirmed" || page.state === "corrected";

export const holds = (choice, page) => (choice === OK ? page.ok : page.kinds.includes(choice.kind));

/** Return all the major problems that a page has once a person has made this choice. */
export function problemsAfter(choice, page) {
  const kinds = page.kinds.filter((kind) => kind !== INCOMPLETE.kind);
  if (choice === CONFIRM) return kinds;
  const others = kinds.filter((kind) => kind !== choice.kind);
  if (choice.isFlag) return holds(choice, page) ? others : [...others, choice.kind];
  const flags = others.filter((kind) => described(kind).isFlag);
  return choice === OK ? flags : [choice.kind, ...flags];
}

export function badge(kind) {
  return h("span", { class: `badge ${described(kind).isFlag ? "flag" : "junk"}` }, nameOf(kind));
}

export function okBadge() {
  return h("span", { class: "badge ok" }, "OK");
}

export function stateBadge(page) {
  return page.state && h("span", { class: "badge person" }, `✓ ${page.state}`);
}
