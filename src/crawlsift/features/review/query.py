"""What the list on the review page is to show."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from crawlsift.analysis.corrections import major_kinds
from crawlsift.errors import UsageError
from crawlsift.features.review.queries import Search, SearchPosition
from crawlsift.page import Kind
from crawlsift.store.lookalikes import group_of
from crawlsift.store.rows import Row
from crawlsift.urls import duplicate_key

_VIEWS = ("queue", "all", "ok", "junk", "corrected", "uncounted", "retrained")
_IS_COUNTED = {"all": True, "ok": True, "junk": True, "uncounted": False}
_URL = re.compile(r"(?:https?|file)://.", re.IGNORECASE)
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_MOST_TERMS = 12


@dataclass(frozen=True, slots=True)
class Query:
    search: Search
    words: tuple[str, ...]
    in_text: bool
    after: SearchPosition | None

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        if (view := given.get("view", "all")) not in _VIEWS:
            raise UsageError(f"the view must be one of {', '.join(_VIEWS)}")
        terms = ["".join(parts) for parts in _TERM.findall(given.get("q", ""))][:_MOST_TERMS]
        url = next(filter(_URL.match, terms), None)
        words = tuple(term.lower() for term in terms if term != url)
        in_text = bool(given.get("text"))
        search = Search(
            is_queue=view == "queue",
            is_corrected=view == "corrected",
            is_counted=_IS_COUNTED.get(view),
            is_retrained=view == "retrained",
            ok={"ok": True, "junk": False}.get(view),
            kind=Kind.parse(given["kind"]) if given.get("kind") else None,
            likeness=_decoded(given, "like"),
            key_prefix=url and duplicate_key(url),
            hints=() if in_text else words,
        )
        after = _decoded(given, "after")
        if not search.is_sound(after):
            raise UsageError("that is no place in this list; load the page again")
        return cls(search, words, in_text, after)

    def admits(self, row: Row) -> bool:
        """The store goes by hints, and by labels that have been applied. This is the last word."""
        search, page, is_judged = self.search, row.page, row.correction.problems is not None
        if search.is_queue and (is_judged or row.certainty is None):
            return False
        if search.is_corrected and not row.correction:
            return False
        if search.ok not in (None, page.ok) or search.kind not in (None, *major_kinds(page)):
            return False
        if (search.likeness or 0) < 0 and group_of(row) != search.likeness:
            return False
        evidence = (line for problem in page.problems for line in problem.evidence)
        places = (page.id, page.url, page.title, *evidence, page.text if self.in_text else None)
        haystack = "\n".join(filter(None, places)).lower()
        return all(word in haystack for word in self.words)


def _decoded(given: Mapping[str, str], name: str) -> Any:
    try:
        return json.loads(given.get(name) or "null")
    except (ValueError, RecursionError):
        raise UsageError(f"{name} is not JSON") from None
