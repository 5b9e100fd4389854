import { get, post } from "./api.js";
import { ask, counted, toast } from "./dom.js";
import { CONFIRM, holds, problemsAfter } from "./verdicts.js";

const MOST_AT_ONCE = 100_000;

/** Judge a page with its look-alikes. Return the server's answer, or null if the user drew back. */
export function judgeGroup(page, problems) {
  return mindingEarlier((earlier) => post("labels", { type: "page", id: page.id, problems, group: true, earlier }));
}

/** Judge all that a query finds, also beyond what is listed. Each page keeps its own flags. */
export async function judgeResults(query, choice, selected) {
  const pages = await allMatches(query);
  const switchesOff = choice.isFlag && holds(choice, selected);
  const all = `all ${counted(pages.length, "result")}`;
  const question =
    choice === CONFIRM
      ? `Confirm the verdicts of ${all}?`
      : `Mark ${all} as ${switchesOff ? "not " : ""}${choice.name}?`;
  if (!pages.length || !(await ask(question, { yes: `Judge ${counted(pages.length, "page")}` }))) return null;
  const isRight = (page) => choice.isFlag && holds(choice, page) !== switchesOff;
  const byVerdict = Map.groupBy(pages, (page) => problemsAfter(isRight(page) ? CONFIRM : choice, page).join(" "));
  const labels = [...byVerdict].map(([kinds, [first, ...others]]) => ({
    type: "page",
    id: first.id,
    also: others.map((page) => page.id),
    problems: kinds.split(" ").filter(Boolean),
  }));
  return mindingEarlier((earlier) => post("verdicts", { labels, earlier }));
}

async function allMatches(query) {
  const pages = [];
  let after = null;
  do {
    const answer = await get("matches", { ...query, after: JSON.stringify(after) });
    pages.push(...answer.pages);
    after = answer.after;
    if (after) toast(`Searching: ${counted(pages.length, "result")} so far`);
    if (pages.length > MOST_AT_ONCE) {
      throw new Error(`Up to ${counted(MOST_AT_ONCE, "page")} can be judged at once. Narrow the search.`);
    }
  } while (after);
  return pages;
}

async function mindingEarlier(send) {
  const answer = await send("ask");
  if (!answer.at_odds) return answer;
  const question = `A person has already given another verdict to ${answer.at_odds.toLocaleString("en")} of these pages.`;
  const earlier = await ask(question, { keep: "Judge only the others", replace: "Overwrite" });
  return earlier ? send(earlier) : null;
}
