"""From sites to findings, by a method of the user's choice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from zlib import crc32

from crawlsift.errors import CrawlsiftError
from crawlsift.features.mirrors.candidates import find_candidates
from crawlsift.features.mirrors.comparison import LIMITS, Comparison, compare, count_agreement
from crawlsift.features.mirrors.sites import Site
from crawlsift.units import format_count

QUESTIONS_PER_PAIR = 10


class Method(StrEnum):
    AGREEMENT = "agreement"
    PAPER = "paper"
    LEARNED = "learned"
    """The paper's PU training, on paths and content."""


@dataclass(frozen=True, slots=True)
class ReplicaPair:
    sites: tuple[Site, Site]
    comparison: Comparison
    score: float
    is_replica: bool
    evidence: tuple[str, ...]
    was_answered: bool = False
    """Whether the sites have given more pages on request."""
    has_other_texts: bool = False
    """Whether pages with similar fingerprints have proved to be no duplicates."""

    @property
    def is_suspect(self) -> bool:
        """Whether it is a replica, or might prove one if more of its pages were known."""
        tally = self.comparison.tally
        is_likely = self.comparison.is_substantial and tally.agreeing >= max(1, tally.differing)
        return self.is_replica or is_likely


def detect(
    sites: Sequence[Site],
    method: Method = Method.AGREEMENT,
    *,
    threshold: float | None = None,
) -> list[ReplicaPair]:
    """Return replicas and suspects, best first. ``threshold`` is the global one of the learners."""
    if method is Method.AGREEMENT:
        findings = _by_agreement(sites)
    else:
        findings = _by_learning(sites, method, threshold)
    return sorted((f for f in findings if f.is_suspect), key=lambda finding: -finding.score)


def questions(finding: ReplicaPair) -> list[str]:
    """Return the paths, below the roots, whose answers would say most about a suspect.

    First come those that only the smaller site is known to have: if the larger has them too, the
    smaller adds nothing. A hash picks among them, so that they come from all over the site.
    """
    if not finding.comparison.is_by_path:
        return []
    smaller, larger = sorted(_pages(finding.sites, finding.comparison), key=len)
    known = {path for pages in (smaller, larger) for path in pages if pages[path] is not None}
    unasked = known - (smaller.keys() & larger.keys())
    return sorted(unasked, key=lambda p: (p in larger, crc32(p.encode()), p))[:QUESTIONS_PER_PAIR]


def with_answers(
    finding: ReplicaPair, asked: Sequence[str], sites: tuple[Site, Site]
) -> ReplicaPair:
    """Judge again, given the two sites as they are known after the asking."""
    ours, theirs = _pages(sites, finding.comparison)
    shared = sorted(ours.keys() & theirs.keys())
    sample = count_agreement((ours[path], theirs[path]) for path in shared if path in asked)
    if not sample.compared:
        note = "asking for more pages brought no answer" if asked else "nothing was left to ask"
        return replace(finding, evidence=(*finding.evidence, note))
    whole = count_agreement((ours[path], theirs[path]) for path in shared)
    # A fair sample stands for the pages that are not known, so coverage no longer matters.
    is_telling = sample.compared >= LIMITS.pages
    is_replica = whole.shows_copy() and (
        sample.shows_copy() if is_telling else finding.comparison.shows_copy()
    )
    note = f"asked for {format_count(len(asked), 'more page')}: {sample.agreeing} agree"
    evidence = (*finding.evidence, note)
    return ReplicaPair(sites, finding.comparison, whole.score, is_replica, evidence, True)


def _pages(sites: tuple[Site, Site], comparison: Comparison) -> list[dict[str, int | None]]:
    return [site.pages(root.prefix) for site, root in zip(sites, comparison.roots, strict=True)]


def _by_agreement(sites: Sequence[Site]) -> Iterator[ReplicaPair]:
    for first, second in find_candidates(sites):
        pair = sites[first], sites[second]
        found = compare(*pair)
        yield ReplicaPair(pair, found, found.tally.score, found.shows_copy(), _describe(found))


def _by_learning(
    sites: Sequence[Site], method: Method, threshold: float | None
) -> Iterator[ReplicaPair]:
    from crawlsift.features.mirrors import (
        paper,  # It loads numpy, which a crawl's report can do without.
    )

    pairs = find_candidates(sites, by_paths_too=True)
    if not pairs:
        return
    comparisons = {(a, b): compare(sites[a], sites[b]) for a, b in pairs}
    examples = paper.gather_examples(sites, {p: c.tally.score for p, c in comparisons.items()})
    if not examples.is_named_alike.any():
        raise CrawlsiftError(
            f"--method {method} learns from hosts whose names differ only by www. or by their"
            " public suffix, and this collection has none; use --method agreement"
        )
    if method is Method.PAPER:
        names, rank = paper.PAPER_FEATURES, paper.rank_by_both
    else:
        names, rank = paper.CONTENT_FEATURES, paper.rank_by_pu
    ranking = rank(examples, names, threshold)
    for (a, b), features, score, is_replica in zip(
        pairs, examples.candidates, *(column.tolist() for column in ranking), strict=True
    ):
        values = ", ".join(f"{name} {getattr(features, name):.2g}" for name in names)
        found = comparisons[a, b]
        yield ReplicaPair(
            (sites[a], sites[b]), found, score, is_replica, (values, *_describe(found))
        )


def _describe(comparison: Comparison) -> tuple[str, ...]:
    tally = comparison.tally
    if not comparison.is_by_path:
        return (f"{tally.agreeing:,} of {tally.compared:,} pages are there under other paths",)
    return (
        f"{tally.agreeing:,} of {tally.compared:,} shared paths have the same or nearly the"
        " same text",
        f"the shared paths cover {comparison.coverage:.0%} of the smaller site's known pages",
    )
