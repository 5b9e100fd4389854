"""The resources that pages lack, ranked by how many need each, and by host."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from crawlsift.store.collection import Collection
from crawlsift.store.gaps import Gaps
from crawlsift.units import format_count
from crawlsift.urls import split

COLUMNS = ("url", "kind", "reason", "major", "on_page")
_MOST_RANKED = 100
_MOST_REMEMBERED = 200_000


@dataclass(slots=True)
class Lacked:
    """A resource, or all those of a host."""

    name: str
    kind: str
    example: str
    pages: int = 0
    noticed_on: int = 0
    """The pages on which a visitor would notice."""
    reasons: Counter[str] = field(default_factory=Counter)
    _last_page: str = ""
    _last_noticed: str = ""

    def count(self, page: str, reason: str, *, is_major: bool) -> None:
        """The gaps of one page come in a row."""
        self.pages += page != self._last_page
        self.noticed_on += is_major and page != self._last_noticed
        self.reasons[reason] += 1
        self._last_page, self._last_noticed = page, page if is_major else self._last_noticed

    @property
    def cause(self) -> str:
        return ", ".join(reason.replace("_", " ") for reason, _ in self.reasons.most_common())

    def __str__(self) -> str:
        return f"{self.name} ({self.cause}), needed by {format_count(self.pages, 'page')}"

    def to_dict(self, subject: str) -> dict[str, Any]:
        counts = {"pages": self.pages, "major_on": self.noticed_on, "example": self.example}
        return {subject: self.name, "reasons": [*self.reasons], **counts}


@dataclass(frozen=True, slots=True)
class Missing:
    resources: list[Lacked]
    hosts: list[Lacked]
    pages_without_assets: int

    @classmethod
    def gather(
        cls, collection: Collection, write_row: Callable[[Iterable[object]], None]
    ) -> "Missing":
        by_url: dict[str, Lacked] = {}
        by_host: dict[str, Lacked] = {}
        for page, _, gap in Gaps(collection.database).listed():
            write_row((gap.url, gap.kind, gap.reason, gap.is_major, page))
            if len(by_url) > _MOST_REMEMBERED:
                by_url = {each.name: each for each in _ranked(by_url, _MOST_REMEMBERED // 2)}
            for table, name in ((by_url, gap.url), (by_host, split(gap.url).host)):
                entry = table.get(name) or table.setdefault(name, Lacked(name, gap.kind, page))
                entry.count(page, gap.reason, is_major=gap.is_major)
        return cls(_ranked(by_url), _ranked(by_host), collection.needs.count_without_assets())

    @property
    def sentence(self) -> str | None:
        if not self.pages_without_assets:
            return None
        pages = format_count(self.pages_without_assets, "page")
        return (
            f"The archive holds no assets for {pages}: the text is there, but not the style"
            " sheets, pictures and scripts."
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "resources": [each.to_dict("url") | {"kind": each.kind} for each in self.resources],
            "hosts": [each.to_dict("host") for each in self.hosts],
            "pages_without_assets": self.pages_without_assets,
        }


def _ranked(table: dict[str, Lacked], most: int = _MOST_RANKED) -> list[Lacked]:
    return sorted(table.values(), key=lambda e: (-e.pages, -e.noticed_on, e.name))[:most]
