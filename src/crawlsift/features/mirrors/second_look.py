"""Whether two texts differ because their pages do, or only because the model wavered.

A mirror's banner shifts the scores of all blocks a little, so that a borderline one stays on one
host and goes on the other. The HTML shows that both have it.
"""

from collections import OrderedDict
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from crawlsift.analysis.reading import Reading
from crawlsift.analysis.volatile import lasting_words
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reading_of, with_payload
from crawlsift.store.rows import Row, read_rows
from crawlsift.urls import origin_of

if TYPE_CHECKING:
    from crawlsift.analysis.content import Extraction

_MOST_BYTES_REMEMBERED = 32 * 2**20
_WITNESSES, _WITNESSES_TRIED = 3, 20
_LATEST_OF_SITE = f"""ok AND seq IN (
    SELECT seq FROM records WHERE origin = :origin AND likeness IS NOT NULL
    ORDER BY seq DESC LIMIT {_WITNESSES_TRIED}
) ORDER BY seq DESC"""


class Stored(NamedTuple):
    row: Row
    collection: Collection


class Evened(NamedTuple):
    pages: tuple[Page, Page]
    """With one choice among the blocks that both have."""
    banners: set[str]
    """The lines of one text that only its site has, and on its other pages too."""


class _Shown(NamedTuple):
    extraction: "Extraction"
    blocks: dict[int, str]
    """Those that are not hidden, by row."""


class SecondLook:
    def __init__(self) -> None:
        self._recent: OrderedDict[str, Reading] = OrderedDict()
        self._bytes = 0

    def remember(self, page: Page) -> None:
        """Hold the latest pages of a crawl that archives nothing."""
        if isinstance(page._reading, Reading) and page.id not in self._recent:
            self._recent[page.id] = page._reading
            self._bytes += len(page._reading.capture.body)
        while self._bytes > _MOST_BYTES_REMEMBERED:
            self._bytes -= len(self._recent.popitem(last=False)[1].capture.body)

    def evened(self, one: Stored, other: Stored) -> Evened | None:
        """Return None unless both pages are at hand, with their common blocks in one order."""
        pages = one.row.uncorrected, other.row.uncorrected
        ours, theirs = (set((page.text or "").splitlines()) - {""} for page in pages)
        if ours.isdisjoint(theirs) or not (first := self._read(one)):
            return None
        if not (second := self._read(other)):
            return None
        common = set(first.blocks.values()) & set(second.blocks.values())
        rows, other_rows = (
            [row for row, text in shown.blocks.items() if text in common]
            for shown in (first, second)
        )
        if [first.blocks[row] for row in rows] != [second.blocks[row] for row in other_rows]:
            return None
        stays = (first.extraction.chosen[rows] | second.extraction.chosen[other_rows]).tolist()

        def even(page: Page, shown: _Shown, places: list[int]) -> Page:
            choices = dict(zip(places, stays, strict=True))
            return replace(page, text=shown.extraction.overruled(choices, frozenset()).text)

        return Evened(
            (even(pages[0], first, rows), even(pages[1], second, other_rows)),
            self._banners(one, first, common) | self._banners(other, second, common),
        )

    def _banners(self, stored: Stored, shown: _Shown, common: set[str]) -> set[str]:
        """Return the page's own kept blocks that some pages with other texts all have too."""
        chosen = shown.extraction.chosen
        lines = {text for row, text in shown.blocks.items() if chosen[row]} - common
        seen, values = {stored.row.likeness}, {"origin": origin_of(stored.row.key)}
        for row in read_rows(stored.collection.database, _LATEST_OF_SITE, values) if lines else ():
            is_new = row.key != stored.row.key and row.likeness not in seen
            if is_new and (witness := self._read(Stored(row, stored.collection))):
                seen.add(row.likeness)
                there = set(map(lasting_words, witness.blocks.values()))
                lines = {line for line in lines if lasting_words(line) in there}
                if not lines or len(seen) > _WITNESSES:
                    return {line for block in lines for line in block.splitlines()}
        return set()

    def _read(self, stored: Stored) -> _Shown | None:
        row, collection = stored
        reading = self._recent.get(row.page.id) or reading_of(collection, row, keep_repeated=True)
        if reading is None:
            return None
        whole = replace(reading, capture=with_payload(collection, reading.capture))
        extraction = whole.html_page().extract()
        # Otherwise the text came from something else, such as a rendering that has gone.
        if extraction.text != row.uncorrected.text:
            return None
        blocks = enumerate(extraction.blocks())
        return _Shown(extraction, {n: b.text for n, b in blocks if b.reason != "hidden"})
