"""Links that lead to nothing, and the pages that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse, groupby
from typing import Any

from crawlsift.features.report.link_index import BLOCK, LinkIndex, number_of
from crawlsift.features.report.listing import CHANGED, Fault, Listing
from crawlsift.store.database import Database
from crawlsift.store.links import unpack_links

_MOST_EXAMPLES = 3
_TARGETS_AT_ONCE = 500
_HOLDERS = f"""SELECT target, group_concat(page, :separator) FROM broken_links WHERE target > :last
    GROUP BY target ORDER BY target LIMIT {_TARGETS_AT_ONCE}"""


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
    """The table ``broken_links`` has each dead URL, by its number, with each page that names it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._index = LinkIndex(database)
        self._dead: dict[str, BrokenLink] = {}
        self._by_number: dict[int, BrokenLink] = {}

    def consider(self, fault: Fault) -> None:
        if fault.cause:
            self._dead[fault.key] = BrokenLink(fault.url or fault.key, fault.cause)

    def follow_redirects(self, listing: Listing) -> None:
        """Once all faults are considered."""
        ends = list(self._dead)
        while ends:
            redirects, ends = listing.redirects_to(ends), []
            for key, url, target in redirects:
                if key not in self._dead:
                    self._dead[key] = BrokenLink(url, self._dead[target].fault, is_redirect=True)
                    ends.append(key)
        self._by_number = {number_of(key): link for key, link in self._dead.items()}

    def update(self, since: int, were_dead: set[int]) -> list[int]:
        """Read the links of the pages that changed after a turn, or whose targets have died.

        Return the numbers of the URLs that are dead by now.
        """
        dead = self._by_number.keys()
        self._database.executemany(
            "DELETE FROM broken_links WHERE target = ?", [(each,) for each in were_dead - dead]
        )
        changed = {seq for (seq,) in self._database.execute(CHANGED, {"since": since})}
        pages = sorted(changed.union(self._index.may_link_to(dead - were_dead)))
        for block, numbers in groupby(pages, key=lambda seq: seq // BLOCK):
            in_block = list(numbers)
            targets = self._trace(in_block)
            if not changed.isdisjoint(in_block):
                self._index.add(block, targets)
        return list(dead)

    def holders(self) -> Iterator[tuple[BrokenLink, list[str]]]:
        """Yield each broken link with the pages that hold it, and are not dead themselves."""
        values = {"last": -1, "separator": "\n"}
        while rows := self._database.execute(_HOLDERS, values).fetchall():
            values["last"] = rows[-1][0]
            for target, keys in rows:
                pages = sorted(filterfalse(self._dead.__contains__, keys.split("\n")))
                if pages and (link := self._by_number.get(target)):
                    link.pages, link.examples = len(pages), pages[:_MOST_EXAMPLES]
                    yield link, pages

    def most_linked(self) -> list[BrokenLink]:
        linked = (link for link in self._dead.values() if link.pages)
        return sorted(linked, key=lambda link: (-link.pages, link.url))

    def _trace(self, numbers: list[int]) -> list[tuple[int, set[int]]]:
        """Store the broken links of some records' URLs. Return the targets of all their links."""
        records = f"records WHERE seq IN ({', '.join(map(str, numbers))})"
        rows = self._database.execute(
            f"""SELECT seq, key, data
                FROM (SELECT min(seq) AS seq, key FROM {records} GROUP BY key) AS pages
                JOIN links USING (key)"""
        ).fetchall()
        targets = [set(map(self._index.number_of_url, unpack_links(data))) for *_, data in rows]
        self._database.execute(
            f"DELETE FROM broken_links WHERE page IN (SELECT key FROM {records})"
        )
        self._database.executemany(
            "INSERT INTO broken_links VALUES (?, ?)",
            [
                (target, key)
                for (_, key, _), own in zip(rows, targets, strict=True)
                for target in filter(self._by_number.__contains__, own)
            ],
        )
        return [(row[0], own) for row, own in zip(rows, targets, strict=True)]
