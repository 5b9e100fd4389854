"""The sections of the HTML report. Each shows the start of a list that a CSV file has in full."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import NamedTuple

from crawlsift.features.report.advice import MEANINGS, Step
from crawlsift.features.report.charts import bar, colour_of, over_time
from crawlsift.features.report.contents import Report
from crawlsift.features.report.funnel import Stage
from crawlsift.features.report.lookalikes import Lookalikes
from crawlsift.features.report.markup import Content, Markup, link, table, tag
from crawlsift.summary.counts import SeedSummary, breakdown
from crawlsift.summary.seed_outcome import SeedOutcome
from crawlsift.units import format_count

_MOST_SEEDS = 1000
_MOST_ROWS = 100
_MOST_UNFOLDED = 8
_MOST_EVIDENCE = 3
_BEFORE_THE_LOSS = {
    Stage.NOT_FETCHED: "URLs seen",
    Stage.FAILED: "Requested",
    Stage.NOT_A_PAGE: "Answered",
    Stage.JUNK: "Pages",
    Stage.SET_ASIDE: "Good pages",
}


class Section(NamedTuple):
    anchor: str
    title: str
    body: Content


def sections(report: Report, thumbnails: Mapping[str, str]) -> Iterator[Section]:
    """Yield those that have something to say, the most urgent first."""
    groups = [_lookalikes(g, thumbnails.get(g.sample.page.id)) for g in report.lookalikes]
    candidates = (
        Section("run", "This run", _run(report)),
        Section("seeds", "Seeds" if report.summary.is_of_crawl else "Sites", _seeds(report)),
        Section("went-bad", "Sites that went bad", _downturns(report)),
        Section("damage", "Damaged files", _damage(report)),
        Section("problems", "Problems", _problems(report)),
        Section("time", "Over time", over_time(report.timeline) if report.timeline[1:] else None),
        Section("lookalikes", "Look-alikes", groups and tag("div", groups, class_="cards")),
        Section("links", "Broken links", _broken_links(report)),
        Section("rules", "Mirrors, traps and URL rules", _rules(report)),
        Section("funnel", "From seen to kept", _funnel(report)),
    )
    return (section for section in candidates if section.body)


def _run(report: Report) -> Content:
    summary = report.summary
    lines = [summary.stopped_by.in_words] if summary.stopped_by else []
    if summary.recrawl:
        lines.append(f"The recrawl found: {summary.recrawl}.")
    lines += [f"Broken gate: {gate}" for gate in summary.broken_gates]
    lines += [f"Bad seed: {seed}" for seed in summary.bad_seeds[:_MOST_ROWS]]
    if len(summary.bad_seeds) > _MOST_ROWS:
        lines.append(f"{len(summary.bad_seeds) - _MOST_ROWS:,} more seeds are bad.")
    return lines and tag("ul", (tag("li", line) for line in lines), class_="plain")


def _seeds(report: Report) -> Content:
    seeds = report.summary.worst_first()
    if not seeds:
        return None
    rows = [_seed_row(seed, report.adviser.on_seed(seed)) for seed in seeds[:_MOST_SEEDS]]
    headings = ("Seed" if report.summary.is_of_crawl else "Site", "Good pages", "Why", "Next")
    unfolded = max(_MOST_UNFOLDED, sum(seed.needs_attention for seed in seeds))
    return _folded(headings, rows, "seeds", unfolded), _source("seeds.csv", seeds, _MOST_SEEDS)


def _seed_row(seed: SeedSummary, step: Step | None) -> list[Content]:
    tally, verdict = seed.tally, seed.verdict
    is_limited = verdict is not None and verdict.outcome is SeedOutcome.LIMITED
    mood = "bad" if seed.is_bad else "mixed" if seed.needs_attention or is_limited else "ok"
    outcome = verdict and tag("span", verdict.outcome, class_=f"badge {mood}")
    share = bar({"ok": tally.ok, "bad": tally.pages - tally.ok}, tally.pages)
    faults = breakdown(tally.problems + tally.failed)
    reason = verdict.reason if verdict and (verdict.next_step or not faults) else None
    return [
        (outcome, link(seed.seed)),
        (f"{tally.ok:,} of {tally.pages:,}", share),
        [tag("div", line) for line in (reason, faults) if line],
        _step(step),
    ]


def _downturns(report: Report) -> Content:
    rows = [
        (
            link(turn.site),
            (
                tag("b", f"{turn.first_bad:%Y-%m-%d %H:%M}"),
                _note(f"last good {turn.last_good:%Y-%m-%d %H:%M}"),
            ),
            (_key(turn.kind), _note(format_count(turn.junk, "bad capture"))),
        )
        for turn in report.downturns[:_MOST_ROWS]
    ]
    source = _source("seeds.csv", report.downturns)
    return rows and (_folded(("Site", "Bad since", "As"), rows, "turns"), source)


def _damage(report: Report) -> Content:
    damage = report.summary.damage
    rows = [(link(d.file), f"offset {d.offset}", d.message) for d in damage[:_MOST_ROWS]]
    return rows and (
        _folded(("File", "Where", "What"), rows, "damage"),
        _source("damage.csv", damage),
    )


def _problems(report: Report) -> Content:
    total = report.summary.total
    most = max((*total.problems.values(), total.failed.total()))
    rows = [
        (
            (_key(kind), _note(MEANINGS.get(kind))),
            (format_count(count, "page"), bar({colour_of(kind): count}, most)),
            _step(report.adviser.on_kind(kind)),
        )
        for kind, count in total.problems.most_common()
    ]
    if failed := total.failed.total():
        amount = format_count(failed, "URL"), bar({colour_of("failed"): failed}, most)
        name = _key("failed"), _note(breakdown(total.failed))
        rows.append((name, amount, _step(report.adviser.on_failures())))
    return rows and (table(("Kind", "How many", "Next"), rows, "kinds"), _source("problems.csv"))


def _lookalikes(group: Lookalikes, thumbnail: str | None) -> Markup:
    page = group.sample.page
    extent = format_count(group.size, "page")
    extent += f" on {len(group.sites):,} sites" if len(group.sites) > 1 else ""
    extent += f", HTTP {page.status}" if page.status else ""
    return tag(
        "article",
        thumbnail and tag("img", src=thumbnail, alt="A screenshot of one of these pages"),
        tag("div", _key(group.kind), tag("span", extent, class_="note"), class_="spread"),
        tag("h3", page.title or "Without a title"),
        tag("ul", (tag("li", line) for line in group.evidence[:_MOST_EVIDENCE])),
        [_note(link(url)) for url in group.examples],
    )


def _broken_links(report: Report) -> Content:
    rows = []
    for broken in report.broken_links[:_MOST_ROWS]:
        others = broken.pages - len(broken.examples)
        holders = [tag("div", link(url)) for url in broken.examples]
        more = _note(f"and {others:,} more") if others else None
        rows.append((link(broken.url), broken.cause, (holders, more)))
    source = _source("broken-links.csv", report.broken_links)
    return rows and (_folded(("Link", "Why", "On these pages"), rows, "links"), source)


def _rules(report: Report) -> Content:
    summary = report.summary
    rows: list[tuple[Content, ...]] = [
        ("Mirror", [tag("div", link(url)) for url in pair.sites], map(_note, pair.evidence))
        for pair in report.mirrors[:_MOST_ROWS]
    ]
    for name, rules in (("Trap", summary.traps), ("URL rule", summary.url_rules)):
        for rule in sorted(rules, key=lambda rule: -rule.skipped)[:_MOST_ROWS]:
            examples = [_note(link(url)) for url in rule.examples[:2]]
            skipped = f"{format_count(rule.skipped, 'URL')} skipped" if rule.skipped else None
            rows.append((name, tag("code", rule.rule), (skipped, examples)))
    found = [*report.mirrors, *summary.traps, *summary.url_rules]
    source = _source("rules.csv", found, len(rows))
    return rows and (_folded(("Kind", "What", "Evidence"), rows, "rules"), source)


def _funnel(report: Report) -> Content:
    funnel = report.funnel
    rows, left = [], funnel.seen
    for stage, reasons in funnel.losses.items():
        if lost := reasons.total():
            shape = bar({"ok": left - lost, "lost": lost}, funnel.seen)
            loss = _note(f"less {breakdown(reasons)}")
            rows.append(((tag("b", f"{left:,}"), f" {_BEFORE_THE_LOSS[stage]}"), (shape, loss)))
            left -= lost
    command = _command(report.adviser.command("export", "-o corpus.jsonl.gz"))
    kept = bar({"ok": left}, funnel.seen), _note(command)
    rows.append(((tag("b", f"{left:,}"), " Kept"), kept))
    return table(("Stage", "Where the others went"), rows, "funnel") if funnel.seen else None


def _step(step: Step | None) -> Content:
    return step and (tag("div", step.words), step.command and _command(step.command))


def _command(line: str) -> Markup:
    """A line may break between words, but not at the dashes of a flag."""
    return tag("code", Markup(" ".join(tag("span", word) for word in line.split(" "))))


def _folded(
    headings: Sequence[str],
    rows: Sequence[Iterable[Content]],
    name: str,
    unfolded: int = _MOST_UNFOLDED,
) -> Content:
    first, rest = rows[:unfolded], rows[unfolded:]
    more = tag("summary", f"Show {len(rest):,} more"), table(headings, rest, name)
    return table(headings, first, name), tag("details", more) if rest else None


def _key(kind: str) -> Markup:
    return tag("span", kind, class_=f"key {colour_of(kind)}")


def _note(content: Content) -> Markup:
    return tag("div", content, class_="note")


def _source(name: str, entries: Sized = (), shown: int = _MOST_ROWS) -> Markup:
    extent = f"These are {shown:,} of {len(entries):,}. " if len(entries) > shown else ""
    return tag("p", extent, "The full list is in ", tag("a", name, href=name), ".", class_="note")
