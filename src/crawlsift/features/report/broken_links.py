"""Links that lead to nothing, and the pages that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from crawlsift.capture import Reason
from crawlsift.features.report.lookalikes import major_problems
from crawlsift.features.report.queries import ProblemRecord
from crawlsift.page import Kind, Outcome, Page
from crawlsift.store.links import LinkTable
from crawlsift.urls import duplicate_key

_MOST_EXAMPLES = 3
_MOST_REMEMBERED = 200_000
# These say something about the crawler or its welcome, and nothing about the link.
_REFUSING_STATUSES = (401, 403, 407, 429, 451)
_OWN_FAILURES = (
    Reason.ANALYSIS,
    Reason.TOO_LARGE,
    Reason.DECODE,
    Reason.PROXY,
    Reason.ROBOTS_UNAVAILABLE,
)


@dataclass(slots=True)
class BrokenLink:
    url: str
    fault: str
    is_redirect: bool = False
    pages: int = 0
    examples: list[str] = field(default_factory=list)

    @property
    def cause(self) -> str:
        return f"{self.fault} after a redirect" if self.is_redirect else self.fault

    def __str__(self) -> str:
        others = f" and {self.pages - 1:,} more" if self.pages > 1 else ""
        return f"{self.url} ({self.cause}), on {self.examples[0]}{others}"

    def to_dict(self) -> dict[str, Any]:
        return {"url": self.url, "cause": self.cause, "pages": self.pages, "on": self.examples}


class BrokenLinks:
    def __init__(self) -> None:
        self._dead: dict[str, BrokenLink] = {}

    def consider(self, fault: ProblemRecord) -> None:
        if fault.is_latest and (cause := _cause(fault.page)):
            self._dead[fault.key] = BrokenLink(fault.page.url or fault.key, cause)

    def trace(self, links: LinkTable) -> Iterator[tuple[BrokenLink, str]]:
        """Yield each broken link with each page that holds it, once all faults are considered."""
        if not self._dead:
            return
        for key, url, location in links.redirects():
            if key not in self._dead and (end := self._dead.get(duplicate_key(location))):
                self._dead[key] = BrokenLink(url, end.fault, is_redirect=True)
        sound: set[str] = set()  # Most links are a site's navigation, and need one look only.
        for page, urls in links.by_page():
            keys = {url: duplicate_key(url) for url in urls if url not in sound}
            if len(sound) > _MOST_REMEMBERED:
                sound.clear()
            sound.update(url for url, key in keys.items() if key not in self._dead)
            if page not in self._dead:
                yield from ((self._held(key, page), page) for key in self._dead_among(keys))

    def most_linked(self) -> list[BrokenLink]:
        linked = (link for link in self._dead.values() if link.pages)
        return sorted(linked, key=lambda link: (-link.pages, link.url))

    def _dead_among(self, keys: dict[str, str]) -> list[str]:
        return [key for key in dict.fromkeys(keys.values()) if key in self._dead]

    def _held(self, key: str, page: str) -> BrokenLink:
        link = self._dead[key]
        link.pages += 1
        if len(link.examples) < _MOST_EXAMPLES:
            link.examples.append(page)
        return link


def _cause(page: Page) -> str | None:
    if page.outcome is Outcome.FAILED:
        return None if page.reason in _OWN_FAILURES else page.reason
    kinds = {problem.kind for problem in major_problems(page)}
    if page.status in _REFUSING_STATUSES or kinds & {Kind.CAPTCHA, Kind.LOGIN_WALL}:
        return None
    if (page.status or 200) >= 400:
        return f"HTTP {page.status}"
    if Kind.PLACEHOLDER in kinds:
        return "placeholder"
    return "soft error" if Kind.ERROR in kinds else None
