"""Several collections as one: a URL's latest capture stands, and a text is written once."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import closing

from crawlsift.analysis.duplicates import are_duplicates, have_other_pictures
from crawlsift.analysis.site_frame import SiteFrame
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row
from crawlsift.store.selection import RejectReason, Selection, Selections
from crawlsift.store.union import Place, UnionIndex
from crawlsift.urls import duplicate_key
from crawlsift.values import changed
from crawlsift.writers import entries
from crawlsift.writers.criteria import Criteria
from crawlsift.writers.entries import ExportEntry

Member = tuple[Collection, Selections]
_DUPLICATE = str(RejectReason.DUPLICATE)


def united(
    members: Sequence[Member], criteria: Criteria
) -> Iterator[tuple[Collection, ExportEntry]]:
    if criteria.selection is Selection.ALL:
        for collection, selections in members:
            yield from ((collection, entry) for entry in entries.candidates(selections, criteria))
        return
    with closing(UnionIndex()) as index:
        for number, (collection, _) in enumerate(members):
            index.note_captures(number, collection, criteria.selection, criteria.before)
        for number, entry in _Union(members, criteria, index).entries():
            yield members[number][0], entry


class _Union:
    """A page is the duplicate only of one that was written, so a filter never costs a text."""

    def __init__(self, members: Sequence[Member], criteria: Criteria, index: UnionIndex) -> None:
        self._collections, self._selections = zip(*members, strict=True)
        self._criteria, self._index = criteria, index

    def entries(self) -> Iterator[tuple[int, ExportEntry]]:
        for member, selections in enumerate(self._selections):
            for entry in entries.candidates(selections, self._criteria):
                row, rejection = entry.row, entry.rejection
                if rejection not in (None, _DUPLICATE):
                    yield member, entry
                elif reason := self._index.displacement(member, row):
                    yield member, ExportEntry(row, str(reason))
                elif rejection:
                    # The page that its own collection keeps for it may be out of date.
                    self._index.postpone(Place(member, row.seq))
                elif self._criteria.selection is Selection.KEPT:
                    yield member, self._unless_written(member, row, among=member)
                else:
                    yield member, entry
        yield from self._duplicates()

    def _duplicates(self) -> Iterator[tuple[int, ExportEntry]]:
        for member, seq in self._index.postponed():
            row = self._selections[member].with_seq(seq)
            if self._index.has_group(member, self._selections[member].cluster_of(row)):
                yield member, ExportEntry(row, _DUPLICATE)
            elif objection := self._criteria.objection(row):
                yield member, ExportEntry(row, objection)
            else:
                yield member, self._unless_written(member, row, among=len(self._collections))

    def _unless_written(self, member: int, row: Row, *, among: int) -> ExportEntry:
        collection, page = self._collections[member], row.uncorrected
        self._index.keep_group(member, self._selections[member].cluster_of(row))
        signature = collection.duplicates.signature(page.id)
        # A page without text can only be known by its bytes.
        content = _band(page.text or signature.digest or page.id, page.title, row.pictures)
        bands = list(map(int, signature.bands.split()))
        canonical = [_band(duplicate_key(page.canonical))] if page.canonical else []
        found = (self._index.sharing(each, among) for each in ([content], canonical, bands))
        for other, seq in dict.fromkeys(place for places in found for place in places):
            written = self._selections[other].with_seq(seq)
            if self._are_duplicates(collection, row, self._collections[other], written):
                marked = changed(row.page, duplicate_of=written.page.id)
                return ExportEntry(row._replace(page=marked), _DUPLICATE)
        self._index.put_bands(Place(member, row.seq), [content, _band(row.key), *bands])
        return ExportEntry(row)

    @staticmethod
    def _are_duplicates(home: Collection, row: Row, other_home: Collection, other: Row) -> bool:
        pages = row.uncorrected, other.uncorrected

        def frame_of(page: Page) -> SiteFrame:
            return (home if page is pages[0] else other_home).sites.frame_of(page)

        pictures_differ = have_other_pictures(pages[0], row.pictures, other.pictures)
        if pages[0].text == pages[1].text and not pictures_differ:
            digest = home.records.transfer_of(row).digest
            if digest and digest == other_home.records.transfer_of(other).digest:
                return True
        is_hinted = any(
            page.canonical and duplicate_key(page.canonical) == key
            for page, key in zip(pages, (other.key, row.key), strict=True)
        )
        return are_duplicates(
            *pages, is_canonical=is_hinted, pictures_differ=pictures_differ, frame_of=frame_of
        )


def _band(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=7).digest())
