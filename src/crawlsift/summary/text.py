"""The closing summary in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from crawlsift.summary.counts import RecrawlSummary, SeedSummary, Summary
from crawlsift.summary.seed_outcome import SeedOutcome
from crawlsift.summary.tally import Tally
from crawlsift.terminal import printable
from crawlsift.units import breakdown, format_count

_MOST_LISTED = 25


def describe_summary(summary: Summary) -> str:
    seeds = summary.worst_first()
    # A user chose each seed and wants to see it; an archive may hold a million sites.
    shown = seeds if summary.is_of_crawl else seeds[:_MOST_LISTED]
    lines = [line for seed in shown for line in _seed_lines(seed)]
    if len(shown) < len(seeds):
        lines.append(f"... and {len(seeds) - len(shown):,} more sites; --json lists them all")
    if len(seeds) > 1 or (not seeds and summary.total.pages):
        # Of hundreds of seeds, the bad ones have long left the screen.
        outcomes = Counter(str(seed.verdict.outcome) for seed in seeds if seed.verdict)
        lines.append(click.style("Total", bold=True))
        lines += [f"  {'seeds':<9}{breakdown(outcomes)}"] if outcomes else []
        lines += _tally_lines(summary.total)
    if summary.recrawl:
        lines += _recrawl_lines(summary.recrawl)
    lines += listed("Closed traps (--include reopens one)", summary.traps)
    lines += listed("URL rules", summary.url_rules)
    lines += listed("Bad seeds", summary.bad_seeds)
    lines += listed("Damaged input", summary.damage)
    lines += listed("Not read to the end", summary.unfinished)
    lines += listed("Signatures", summary.signatures)
    lines += listed("Broken gates", summary.broken_gates)
    if summary.stopped_by:
        lines.append(summary.stopped_by.in_words)
    return "\n".join(lines or ["No pages."])


def _seed_lines(seed: SeedSummary) -> Iterator[str]:
    heading = click.style(printable(seed.seed), bold=True)
    outcome, reason, next_step, _ = seed.verdict or (None, "", None, False)
    colour = "red" if seed.is_bad else "green" if outcome is SeedOutcome.COMPLETE else "yellow"
    yield f"{heading}  {click.style(outcome, colour)}" if outcome else heading
    if next_step:
        yield f"  {printable(reason)}"
    yield from _tally_lines(seed.tally)
    if next_step:
        yield f"  {'next':<9}{printable(next_step)}"


def _tally_lines(tally: Tally) -> Iterator[str]:
    left_out = breakdown(tally.set_aside + tally.outdated)
    others = {"asset": tally.assets, "file": tally.files, "redirect": tally.redirects}
    pages = f"{tally.ok:,} of {tally.pages:,} ok" if tally.pages else ""
    facts = {
        "pages": f"{pages} (not exported: {left_out})" if left_out else pages,
        "export": describe_kept(tally) if left_out or tally.earlier else "",
        "problems": _problems(tally),
        "opt-out": describe_opt_outs(tally) if tally.opt_out else "",
        "failed": breakdown(tally.failed),
        "skipped": breakdown(tally.skipped),
        "archived": ", ".join(format_count(count, noun) for noun, count in others.items() if count),
        "broken": f"{tally.broken_files:,} of the assets and files" if tally.broken_files else "",
    }
    yield from (f"  {name:<9}{text}" for name, text in facts.items() if text)


def describe_kept(tally: Tally) -> str:
    kept = format_count(tally.kept, "page")
    if not tally.earlier:
        return kept
    earlier = format_count(tally.earlier, "URL")
    return f"{kept}; for {earlier} whose latest capture is not ok, an earlier one stands"


def describe_opt_outs(tally: Tally) -> str:
    unknown = f"; not known of {tally.opt_out_unknown:,}" if tally.opt_out_unknown else ""
    return f"{tally.opt_out:,} of the ok pages ({breakdown(tally.opt_out_signals)}){unknown}"


def _problems(tally: Tally) -> str:
    kinds = breakdown(tally.problems)
    if several := tally.of_several_kinds:
        kinds += f" ({format_count(several, 'page')} of several kinds, counted under each)"
    dead = tally.dead_redirects and f"{tally.dead_redirects:,} dead_redirect, not among the pages"
    return "; ".join(text for text in (kinds, dead) if text)


def _recrawl_lines(recrawl: RecrawlSummary) -> Iterator[str]:
    yield click.style("Recrawl", bold=True)
    yield f"  {'found':<9}{recrawl}"
    if assets := breakdown(+Counter(recrawl.assets)):
        yield f"  {'assets':<9}{assets}"
    yield f"  {'expected':<9}{recrawl.outlook}"


def listed(heading: str, entries: Sequence[object]) -> Iterator[str]:
    if entries:
        yield click.style(heading, bold=True)
    yield from (f"  {printable(str(entry))}" for entry in entries[:_MOST_LISTED])
    if len(entries) > _MOST_LISTED:
        yield f"  ... and {len(entries) - _MOST_LISTED:,} more; --json lists them all"
