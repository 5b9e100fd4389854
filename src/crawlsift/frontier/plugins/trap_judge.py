"""When a URL pattern counts as a trap.

A trap feeds itself. So a closed pattern stops only URLs to which no page with words of its own
links; whatever such a page or a sitemap names is fetched, however it is spelled.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from crawlsift.frontier.numbered_urls import Series
from crawlsift.frontier.plugins.invented_pages import InventedPage
from crawlsift.frontier.plugins.trap_patterns import Pattern

_MOST_REMEMBERED = 100_000
_PAGES_BEFORE_A_PROBE = 10
_EMPTY_SHARE_OF_PATIENCE = 0.4
# With --no-probes, or behind robots.txt, no evidence will come.
_PATIENCE_WITHOUT_EVIDENCE = 1000
# A manual in twenty versions has each title twenty times; a trap repeats one for ever.
_COMMON_TITLE = 30
_UNTRIED_SHAPES_LET_THROUGH = 8
_ENTRIES_OF_A_LIST = 8
_EXAMPLES = 3


@dataclass(slots=True)
class Tally:
    """What a pattern has yielded."""

    real: int = 0
    listed: int = 0
    """The pages with words of their own, and of other shapes, that it has led to."""
    wordless_pages: int = 0
    """Since its last page with words of its own."""
    doubtful: int = 0
    """Requests since the last one that was surely worth it."""
    wasted: int = 0
    """The last of those, which surely were not."""
    probed: set[int] = field(default_factory=set)
    """The directions in which a URL was invented. A name has the direction 0."""
    has_an_end: bool = False
    invented: InventedPage | None = None
    tips: dict[int, Series] = field(default_factory=dict)
    """How far its chains have got, in each direction."""
    untried_let_through: int = 0
    examples: deque[str] = field(default_factory=lambda: deque(maxlen=_EXAMPLES))

    @property
    def is_a_list(self) -> bool:
        return self.listed >= _ENTRIES_OF_A_LIST

    def is_spent(self, patience: int) -> bool:
        if self.doubtful >= patience and self.wasted >= _EMPTY_SHARE_OF_PATIENCE * patience:
            return True
        has_evidence = self.has_an_end or self.invented
        return self.doubtful >= _PATIENCE_WITHOUT_EVIDENCE and not has_evidence


class TrapJudge:
    def __init__(self, closed: set[str]) -> None:
        self.closed = closed
        self._tallies: dict[str, Tally] = {}
        self._titles: Counter[int] = Counter()

    def tally(self, name: str) -> Tally:
        if name not in self._tallies and len(self._tallies) >= _MOST_REMEMBERED:
            self._tallies = {key: old for key, old in self._tallies.items() if old.doubtful > 1}
        return self._tallies.get(name) or self._tallies.setdefault(name, Tally())

    def invented_pages(self, patterns: list[Pattern]) -> list[InventedPage]:
        tallies = filter(None, (self._tallies.get(pattern.name) for pattern in patterns))
        return [tally.invented for tally in tallies if tally.invented]

    def is_common_title(self, title: object) -> bool:
        """Count a page that has nothing new."""
        if len(self._titles) >= _MOST_REMEMBERED:
            self._titles.clear()
        self._titles[hash(title)] += 1
        return self._titles[hash(title)] > _COMMON_TITLE

    def count_real(self, patterns: list[Pattern], *, has_words: bool) -> list[str]:
        """Return the closed patterns that this reopens."""
        for pattern in patterns:
            tally = self.tally(pattern.name)
            tally.real += 1
            tally.doubtful = tally.wasted = tally.untried_let_through = 0
            tally.wordless_pages *= not has_words
        reopened = [pattern.name for pattern in patterns if pattern.name in self.closed]
        self.closed.difference_update(reopened)
        return reopened

    def count_doubtful(
        self, patterns: list[Pattern], url: str, requests: int, *, is_wasted: bool
    ) -> list[str]:
        """Return the patterns that this closes."""
        closing = []
        for pattern in patterns:
            tally = self.tally(pattern.name)
            tally.wordless_pages += 1
            tally.doubtful += requests
            tally.wasted = tally.wasted + requests if is_wasted else 0
            tally.examples.append(url)
            if tally.is_spent(pattern.patience) and pattern.name not in self.closed:
                closing.append(pattern.name)
        self.closed.update(closing)
        return closing

    def claim_probe(self, patterns: list[Pattern], direction: int) -> bool:
        """True once for a direction, when a pattern's pages have long had no words of their own."""
        tallies = [self.tally(pattern.name) for pattern in patterns]
        is_due = any(
            tally.wordless_pages >= _PAGES_BEFORE_A_PROBE
            and direction not in tally.probed
            and not tally.invented
            for tally in tallies
        )
        for tally in tallies if is_due else ():
            tally.probed.add(direction)
        return is_due

    def closed_pattern(self, patterns: list[Pattern]) -> str | None:
        """Return the trap in which a URL lies, if any."""
        name = next((pattern.name for pattern in patterns if pattern.name in self.closed), None)
        if name is None or name == patterns[0].name:
            return name
        # A wide pattern may hold a real one, as a calendar holds its events.
        exact, wide = self._tallies.get(patterns[0].name), self.tally(name)
        if exact is None:
            wide.untried_let_through += 1
            return None if wide.untried_let_through <= _UNTRIED_SHAPES_LET_THROUGH else name
        return None if exact.real > 1 and exact.doubtful == 0 else name
