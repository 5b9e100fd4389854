"""Traps: URL patterns that go on yielding pages, but nothing new.

A trap feeds itself. So a closed pattern stops only URLs to which nothing but near-duplicates link;
whatever a page with new content or a sitemap names is fetched, however it is spelled.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlsift.frontier.novelty import Novelty, repeats_folders
from crawlsift.urls import domain_of, split, without_www

_VARIABLE_SEGMENT = re.compile(r"(?<![\w=;()-])(?=[^/.]{0,200}\d)[\w=;()-]{12,}")
_NUMBER = re.compile(r"\d+")
_MOST_PATTERNS = 100_000
# A pattern that has had novel pages gets more patience, but a calendar's past must not buy it all.
_MOST_EARNED_PATIENCE = 25
_UNTRIED_SHAPES_LET_THROUGH = 10
_EXAMPLES = 3
_SLIGHT_PAGES_BEFORE_A_PROBE = 40


class Pattern(NamedTuple):
    name: str
    patience: int
    """How many near-duplicates in a row close it."""


class Bulk(NamedTuple):
    """How much a page has to show."""

    characters: int
    assets: int

    def exceeds(self, other: "Bulk") -> bool:
        return self.characters > 1.2 * other.characters + 10 or self.assets > other.assets


def patterns_of(url: str, seed_url: str) -> list[Pattern]:
    """Return the patterns that a URL falls under, its exact shape first."""
    parts = split(url)
    domain = domain_of(url)
    shape = _NUMBER.sub("<n>", _VARIABLE_SEGMENT.sub("*", parts.path))
    names = sorted({pair.partition("=")[0] for pair in parts.query[1:].split("&") if pair})
    query = "?" + "&".join(f"{_NUMBER.sub('<n>', name)}=*" for name in names) if names else ""
    patterns = [Pattern(f"{domain}{shape}{query}", 25)]
    segments = [segment for segment in parts.path.split("/") if segment]
    if len(segments) > 1:
        patterns.append(Pattern(f"{domain}/{shape.split('/')[1]}/**", 40))
    elif names:
        patterns.append(Pattern(f"{domain}{shape}?**", 40))
    if repeats_folders(url):
        patterns.append(Pattern(f"{domain}/** with repeating folders", 8))
    # Each new host costs a robots.txt besides its page.
    if without_www(parts.host) not in (domain, without_www(split(seed_url).host)):
        patterns.append(Pattern(f"*.{domain}", 15))
    return patterns


@dataclass(slots=True)
class _Yield:
    novel: int = 0
    repetition_run: float = 0
    slight_run: int = 0
    is_probed: bool = False
    generated: Bulk | None = None
    """What the pattern yields for any number, if it has proved endless."""
    untried_let_through: int = 0
    examples: deque[str] = field(default_factory=lambda: deque(maxlen=_EXAMPLES))


class TrapJudge:
    def __init__(self, closed: set[str]) -> None:
        self.closed = closed
        self._yields: dict[str, _Yield] = {}

    def count_novel(self, patterns: list[Pattern]) -> list[str]:
        """Return the closed patterns that this reopens."""
        for pattern in patterns:
            tally = self._yield_of(pattern.name)
            tally.novel, tally.repetition_run, tally.slight_run = tally.novel + 1, 0, 0
        reopened = [pattern.name for pattern in patterns if pattern.name in self.closed]
        self.closed.difference_update(reopened)
        return reopened

    def count_repetition(
        self, patterns: list[Pattern], url: str, novelty: Novelty, bulk: Bulk
    ) -> list[str]:
        """Return the patterns that this closes."""
        shape = self._yield_of(patterns[0].name)
        shape.slight_run += novelty is Novelty.SLIGHT
        if shape.generated and not bulk.exceeds(shape.generated):
            novelty = Novelty.NONE
        closing = []
        for pattern in patterns:
            tally = self._yield_of(pattern.name)
            tally.repetition_run += novelty.value
            tally.examples.append(url)
            patience = pattern.patience + min(tally.novel, _MOST_EARNED_PATIENCE)
            if tally.repetition_run >= patience and pattern.name not in self.closed:
                closing.append(pattern.name)
        self.closed.update(closing)
        return closing

    def is_due_for_a_probe(self, shape: Pattern) -> bool:
        """True once, when a shape's pages have long differed in next to nothing."""
        tally = self._yield_of(shape.name)
        if tally.is_probed or tally.slight_run < _SLIGHT_PAGES_BEFORE_A_PROBE:
            return False
        tally.is_probed = True
        return True

    def note_endless(self, shape: Pattern, generated: Bulk) -> None:
        self._yield_of(shape.name).generated = generated

    def examples(self, name: str) -> list[str]:
        return list(self._yield_of(name).examples)

    def closed_pattern(self, patterns: list[Pattern]) -> str | None:
        """Return the trap in which a URL lies, if any."""
        name = next((pattern.name for pattern in patterns if pattern.name in self.closed), None)
        if name is None or name == patterns[0].name:
            return name
        # A wide pattern may hold a real one, as a calendar holds its events.
        exact, wide = self._yields.get(patterns[0].name), self._yield_of(name)
        if exact is None:
            wide.untried_let_through += 1
            return None if wide.untried_let_through <= _UNTRIED_SHAPES_LET_THROUGH else name
        return None if exact.novel > 1 and exact.repetition_run == 0 else name

    def _yield_of(self, name: str) -> _Yield:
        if name not in self._yields and len(self._yields) >= _MOST_PATTERNS:
            self._yields = {
                key: kept for key, kept in self._yields.items() if kept.repetition_run > 1
            }
        return self._yields.get(name) or self._yields.setdefault(name, _Yield())
