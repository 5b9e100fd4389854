"""A training, and what it changes, in a terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from crawlsift.features.train.preview import Preview, SiteChanges, Stratum, by_site
from crawlsift.features.train.run import Training
from crawlsift.features.train.training_set import DecisionFit
from crawlsift.units import format_count

_MOST_SITES, _MOST_QUOTES = 20, 3


def describe_learning(training: Training) -> Iterator[str]:
    yield f"Read {format_count(training.pages, 'labelled page')}."
    if training.unread:
        unread = format_count(training.unread, "labelled page")
        yield f"Left out {unread}: not in the collection or its archives, or no HTML."
    if not training.results:
        yield "The shipped models agree with every label that they have a say in."
        return
    yield "Each page is judged by a model that was trained without it:"
    yield f"  {'':14}{'labels':>7}{'right before':>14}{'right after':>13}"
    for decision, result in training.results.items():
        tally = result.held_out
        labels = tally.mistakes + tally.confirmations
        after = tally.confirmations + tally.mended - tally.broken
        yield f"  {decision:14}{labels:7,}{tally.confirmations:14,}{after:13,}"
    for decision, result in training.results.items():
        if decision not in training.adopted:
            yield f"Not adopted for {decision}: {_objection(result)}, or use --force."


def describe_preview(preview: Preview) -> Iterator[str]:
    yield "What changes once the collection is audited again:"
    for stratum in preview.strata:
        if stratum.pages:
            yield from _stratum_lines(stratum)
    if preview.is_sample:
        yield "--all-pages compares every page."


def describe_outcome(training: Training, collection: Path, *, is_undo: bool) -> Iterator[str]:
    folder = shlex.quote(str(collection))
    if is_undo:
        yield f"This collection uses {training.model or 'the shipped models'} again."
    else:
        yield f"Wrote {training.file}, which this collection uses from now on."
    yield f"To judge its pages again: crawlsift audit {folder}"
    yield f'To see those that change: crawlsift review {folder}, under "Retrained"'
    if not is_undo:
        yield f"To go back: crawlsift train {folder} --undo"


def _stratum_lines(stratum: Stratum) -> Iterator[str]:
    pages = format_count(stratum.pages, "page")
    if stratum.is_sample:
        extent = f"a random sample of {stratum.compared:,} of their {pages}"
    else:
        extent = f"{stratum.compared:,} of their {pages}" if stratum.unread else f"all {pages}"
    found = f"{format_count(stratum.verdicts, 'verdict')} and {format_count(stratum.texts, 'text')}"
    yield f"  {stratum.name}, {extent}: {found} change"
    if stratum.is_sample:
        verdicts, texts = (
            "{:,} to {:,}".format(*stratum.among_all(count))
            for count in (stratum.verdicts, stratum.texts)
        )
        yield f"    So among all, {verdicts} verdicts and {texts} texts do (95% confidence)."
    if stratum.unread:
        unread = format_count(stratum.unread, "page")
        yield f"    Not compared: {unread} whose archive or model has gone."
    sites = by_site(stratum.changes)
    for site in sites[:_MOST_SITES]:
        yield from _site_lines(site)
    if len(sites) > _MOST_SITES:
        yield f"    ... and {len(sites) - _MOST_SITES:,} more sites; --json lists every page"


def _site_lines(site: SiteChanges) -> Iterator[str]:
    yield f"    {site.site}"
    for turn, count in site.turns.most_common():
        example = next(page.url for page in site.pages if page.turn == turn)
        yield f"      {format_count(count, 'page')} from {turn}, as at {example}"
    yield from _block_lines("added to", site.added, sum(bool(p.added) for p in site.pages))
    yield from _block_lines("dropped from", site.dropped, sum(bool(p.dropped) for p in site.pages))


def _block_lines(verb: str, blocks: Counter[str], pages: int) -> Iterator[str]:
    if blocks:
        counts = format_count(blocks.total(), "block"), format_count(pages, "text")
        yield f"      {counts[0]} {verb} {counts[1]}, such as"
    for block, count in blocks.most_common(_MOST_QUOTES):
        yield f'        {count:,} x "{block:.70}"'


def _objection(result: DecisionFit) -> str:
    if result.pages == 1:
        return "one corrected page cannot show that it helps on others. Correct another"
    if result.held_out.mended > result.held_out.broken:
        return "it drops more of the other paragraphs than it fixes. Correct those too"
    return "it did no better than the shipped model. Correct more such pages"
