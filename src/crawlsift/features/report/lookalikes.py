"""Problem pages in groups, so that a thousand copies of one notice are one finding."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crawlsift.features.report.listing import Fault, major_problems
from crawlsift.page import Page
from crawlsift.store.database import Database
from crawlsift.store.rows import page_without_text

_MOST_GROUPS = 20_000
_MOST_EXAMPLES = 3


class Sample(NamedTuple):
    page: Page
    """It is without text."""
    has_rendering: bool


@dataclass(slots=True)
class _Group:
    sample: Fault
    size: int = 0
    sites: set[str] = field(default_factory=set)
    examples: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Lookalikes:
    kind: str
    sample: Sample
    size: int
    sites: set[str]
    examples: list[str]

    def __str__(self) -> str:
        title = f' "{self.sample.page.title:.80}"' if self.sample.page.title else ""
        return f"{self.size:,} {self.kind}{title}, as at {next(iter(self.examples), '')}"

    @property
    def evidence(self) -> list[str]:
        problems = sorted(major_problems(self.sample.page), key=lambda p: p.kind != self.kind)
        return [line for problem in problems for line in problem.evidence]

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "status": self.sample.page.status,
            "title": self.sample.page.title,
            "pages": self.size,
            "sites": len(self.sites),
            "evidence": self.evidence,
            "examples": self.examples,
        }


class Grouping:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._groups: dict[int, _Group] = {}

    def add(self, fault: Fault) -> None:
        if fault.look is None:
            return
        if fault.look not in self._groups and len(self._groups) >= _MOST_GROUPS:
            self._forget_the_smaller_half()
        group = self._groups.get(fault.look) or self._groups.setdefault(fault.look, _Group(fault))
        group.size += 1
        group.sites.add(fault.site)
        if len(group.examples) < _MOST_EXAMPLES and fault.url and fault.url not in group.examples:
            group.examples.append(fault.url)
        if fault.has_rendering and not group.sample.has_rendering:
            group.sample = fault

    def largest(self, most: int) -> list[Lookalikes]:
        """Each kind's largest comes first, so that a hundred kinds of 404 hide no CAPTCHA."""
        by_size = sorted(self._groups.values(), key=lambda group: -group.size)
        leaders = {group.sample.kind: group for group in reversed(by_size)}
        ranked = sorted(by_size, key=lambda group: leaders[group.sample.kind] is not group)
        return list(map(self._with_page, ranked[:most]))

    def _with_page(self, group: _Group) -> Lookalikes:
        query, fault = "SELECT record, correction FROM records WHERE seq = ?", group.sample
        page = page_without_text(*self._database.execute(query, (fault.seq,)).fetchone())
        sample = Sample(page, bool(fault.has_rendering))
        return Lookalikes(fault.kind, sample, group.size, group.sites, group.examples)

    def _forget_the_smaller_half(self) -> None:
        by_size = sorted(self._groups.items(), key=lambda item: -item[1].size)
        self._groups = dict(by_size[: _MOST_GROUPS // 2])
