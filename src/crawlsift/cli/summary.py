"""The closing summary and the report in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from crawlsift.features.report.contents import Report
from crawlsift.summary.counts import RecrawlSummary, SeedSummary, Summary, Tally, breakdown
from crawlsift.summary.seed_outcome import SeedOutcome
from crawlsift.terminal import printable
from crawlsift.units import format_count

_MOST_LISTED = 25
_MOST_LOOKALIKES = 10
_COLOURS = {SeedOutcome.COMPLETE: "green", SeedOutcome.LIMITED: "yellow"}


def describe_summary(summary: Summary) -> str:
    seeds = summary.worst_first()
    # A user chose each seed and wants to see it; an archive may hold a million sites.
    listed = seeds if summary.is_of_crawl else seeds[:_MOST_LISTED]
    lines = [line for seed in listed for line in _seed_lines(seed)]
    if len(listed) < len(seeds):
        lines.append(f"... and {len(seeds) - len(listed):,} more sites; --json lists them all")
    if len(seeds) > 1:
        # Of hundreds of seeds, the bad ones have long left the screen.
        outcomes = Counter(str(seed.verdict.outcome) for seed in seeds if seed.verdict)
        lines.append(click.style("Total", bold=True))
        lines += [f"  {'seeds':<9}{breakdown(outcomes)}"] if outcomes else []
        lines += _tally_lines(summary.total)
    if summary.recrawl:
        lines += _recrawl_lines(summary.recrawl)
    lines += _listing("Closed traps (--include reopens one)", summary.traps)
    lines += _listing("URL rules", summary.url_rules)
    lines += _listing("Bad seeds", summary.bad_seeds)
    lines += _listing("Damaged input", summary.damage)
    lines += _listing("Broken gates", summary.broken_gates)
    if summary.stopped_by:
        lines.append(summary.stopped_by.in_words)
    return "\n".join(lines or ["No pages."])


def describe_report(report: Report) -> str:
    funnel, problems = report.funnel, report.summary.total.problems
    lines = [describe_summary(report.summary)]
    lines += _listing("Sites that went bad", report.downturns)
    lines += _listing("Look-alikes", report.lookalikes[:_MOST_LOOKALIKES])
    lines += _listing("Broken links", report.broken_links)
    lines += _listing("Mirrors", report.mirrors)
    lines += _listing("Expected", [report.outlook] if report.outlook else [])
    steps = [f"{kind:<14}{report.adviser.on_kind(kind)}" for kind, _ in problems.most_common()]
    lines += _listing("Next steps", steps)
    losses = [
        f"{-reasons.total():>10,} {stage.replace('_', ' ')}: {breakdown(reasons)}"
        for stage, reasons in funnel.losses.items()
        if reasons
    ]
    lines += _listing("URLs", [f"{funnel.seen:>10,} seen", *losses, f"{funnel.kept:>10,} kept"])
    return "\n".join(lines)


def _seed_lines(seed: SeedSummary) -> Iterator[str]:
    heading = click.style(printable(seed.seed), bold=True)
    outcome, reason, next_step = seed.verdict or (None, "", None)
    yield f"{heading}  {click.style(outcome, _COLOURS.get(outcome, 'red'))}" if outcome else heading
    if next_step:
        yield f"  {printable(reason)}"
    yield from _tally_lines(seed.tally)
    if next_step:
        yield f"  {'next':<9}{next_step}"


def _tally_lines(tally: Tally) -> Iterator[str]:
    left_out = breakdown(+Counter(duplicate=tally.duplicates, noindex=tally.noindex))
    others = {"asset": tally.assets, "file": tally.files, "redirect": tally.redirects}
    dead = {"dead_redirect": tally.dead_redirects} if tally.dead_redirects else {}
    pages = f"{tally.ok:,} of {tally.pages:,} ok" if tally.pages else ""
    facts = {
        "pages": f"{pages} (not exported: {left_out})" if left_out else pages,
        "problems": breakdown(tally.problems + Counter(dead)),
        "failed": breakdown(tally.failed),
        "skipped": breakdown(tally.skipped),
        "archived": ", ".join(format_count(count, noun) for noun, count in others.items() if count),
        "broken": f"{tally.broken_files:,} of the assets and files" if tally.broken_files else "",
    }
    yield from (f"  {name:<9}{text}" for name, text in facts.items() if text)


def _recrawl_lines(recrawl: RecrawlSummary) -> Iterator[str]:
    yield click.style("Recrawl", bold=True)
    yield f"  {'found':<9}{recrawl}"
    yield f"  {'expected':<9}{recrawl.outlook}"


def _listing(heading: str, entries: Sequence[object]) -> Iterator[str]:
    if entries:
        yield click.style(heading, bold=True)
    yield from (f"  {printable(str(entry))}" for entry in entries[:_MOST_LISTED])
    if len(entries) > _MOST_LISTED:
        yield f"  ... and {len(entries) - _MOST_LISTED:,} more; --json lists them all"
