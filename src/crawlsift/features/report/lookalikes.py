"""Problem pages in groups, so that a thousand copies of one notice are one finding."""

from dataclasses import dataclass, field
from typing import Any

from crawlsift.features.report.queries import ProblemRecord
from crawlsift.page import Page, Problem, Severity
from crawlsift.store.lookalikes import leading_kind, problem_group
from crawlsift.store.rows import kinds_column

_MOST_GROUPS = 20_000
_MOST_EXAMPLES = 3


@dataclass(slots=True)
class Lookalikes:
    kind: str
    sample: ProblemRecord
    size: int = 0
    sites: set[str] = field(default_factory=set)
    examples: list[str] = field(default_factory=list)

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
    def __init__(self) -> None:
        self._groups: dict[int, Lookalikes] = {}

    def add(self, fault: ProblemRecord) -> None:
        page = fault.page
        kind, signature = leading_kind(kinds_column(page)), problem_group(page, fault.key)
        if signature not in self._groups and len(self._groups) >= _MOST_GROUPS:
            self._forget_the_smaller_half()
        group = self._groups.setdefault(signature, Lookalikes(kind, fault))
        group.size += 1
        group.sites.add(fault.site)
        if len(group.examples) < _MOST_EXAMPLES and page.url and page.url not in group.examples:
            group.examples.append(page.url)
        if fault.has_rendering and not group.sample.has_rendering:
            group.sample = fault

    def largest(self, most: int) -> list[Lookalikes]:
        """Each kind's largest comes first, so that a hundred kinds of 404 hide no CAPTCHA."""
        by_size = sorted(self._groups.values(), key=lambda group: -group.size)
        leaders = {group.kind: id(group) for group in reversed(by_size)}
        return sorted(by_size, key=lambda group: leaders[group.kind] != id(group))[:most]

    def _forget_the_smaller_half(self) -> None:
        by_size = sorted(self._groups.items(), key=lambda item: -item[1].size)
        self._groups = dict(by_size[: _MOST_GROUPS // 2])


def major_problems(page: Page) -> list[Problem]:
    return [problem for problem in page.problems if problem.severity is Severity.MAJOR]
