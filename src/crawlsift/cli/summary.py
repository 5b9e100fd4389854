"""The closing summary in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from crawlsift.cli.terminal import printable
from crawlsift.outputs.seed_outcome import SeedOutcome
from crawlsift.outputs.summary import RecrawlSummary, SeedSummary, Stop, Summary, Tally
from crawlsift.units import format_count

_MOST_LISTED = 25
_STOPS = {
    Stop.PAGE_LIMIT: "Stopped at the page limit.",
    Stop.PAGE_LIMIT_PER_SEED: "Stopped at the page limit per seed.",
    Stop.SIZE_LIMIT: "Stopped at the size limit.",
    Stop.TIME_LIMIT: "Stopped at the time limit.",
    Stop.RESTING_HOSTS: "Stopped with hosts that are down, blocking, or ask for a long rest.",
    Stop.INTERRUPT: "Stopped on request.",
}
_USUAL_FINDINGS = ("unchanged", "changed", "new", "gone", "now_junk")
_COLOURS = {SeedOutcome.COMPLETE: "green", SeedOutcome.LIMITED: "yellow"}


def describe_summary(summary: Summary) -> str:
    seeds = sorted(summary.seeds, key=_badness, reverse=True)
    # A user chose each seed and wants to see it; an archive may hold a million sites.
    listed = seeds if all(seed.verdict for seed in seeds) else seeds[:_MOST_LISTED]
    lines = [line for seed in listed for line in _seed_lines(seed)]
    if len(listed) < len(seeds):
        lines.append(f"... and {len(seeds) - len(listed):,} more sites; --json lists them all")
    if len(seeds) > 1:
        lines += [click.style("Total", bold=True), *_tally_lines(summary.total)]
    if summary.recrawl:
        lines += _recrawl_lines(summary.recrawl)
    lines += _listing("Closed traps (--include reopens one)", summary.traps)
    lines += _listing("URL rules", summary.url_rules)
    lines += _listing("Bad seeds", summary.bad_seeds)
    lines += _listing("Damaged input", summary.damage)
    lines += _listing("Broken gates", summary.broken_gates)
    if summary.stopped_by:
        lines.append(_STOPS[summary.stopped_by])
    return "\n".join(lines or ["No pages."])


def _badness(seed: SeedSummary) -> tuple[bool, int, int]:
    is_troubled = seed.verdict is not None and seed.verdict.outcome.is_bad
    return is_troubled, seed.tally.pages - seed.tally.ok, seed.tally.pages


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
    facts = {
        "pages": f"{tally.ok:,} of {tally.pages:,} ok"
        + (f" (not exported: {left_out})" if left_out else ""),
        "problems": breakdown(tally.problems + Counter(dead)),
        "failed": breakdown(tally.failed),
        "skipped": breakdown(tally.skipped),
        "archived": ", ".join(format_count(count, noun) for noun, count in others.items() if count),
        "broken": f"{tally.broken_files:,} of the assets and files" if tally.broken_files else "",
    }
    yield from (f"  {name:<9}{text}" for name, text in facts.items() if text)


def _recrawl_lines(recrawl: RecrawlSummary) -> Iterator[str]:
    findings = (
        f"{count:,} {name.replace('_', ' ')}"
        for name, count in recrawl.findings.items()
        if count or name in _USUAL_FINDINGS
    )
    yield click.style("Recrawl", bold=True)
    yield f"  {'found':<9}{', '.join(findings)}"
    yield f"  {'expected':<9}{recrawl.outlook}"


def breakdown(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())


def _listing(heading: str, entries: Sequence[object]) -> Iterator[str]:
    if entries:
        yield click.style(heading, bold=True)
    yield from (f"  {printable(str(entry))}" for entry in entries[:_MOST_LISTED])
    if len(entries) > _MOST_LISTED:
        yield f"  ... and {len(entries) - _MOST_LISTED:,} more; --json lists them all"
