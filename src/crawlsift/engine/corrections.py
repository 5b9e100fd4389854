"""Bringing a collection's records in line with its labels file.

The file is the truth, and anybody may add to it. Whoever holds the collection's write lock applies
it: a crawl or an audit at each commit, and otherwise the first who wants to read.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from crawlsift.analysis.corrections import corrected, count_astray, major_kinds
from crawlsift.engine.duplicates import assign_group
from crawlsift.errors import CollectionError
from crawlsift.labels import Correction, LabelFile
from crawlsift.page import Kind, Page
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reading_of
from crawlsift.store.rows import Overlay, Row
from crawlsift.urls import duplicate_key, origin_of

# A crawl commits once a second.
_PATIENCE, _PAUSE = 3.0, 0.1


@contextmanager
def open_corrected(path: Path, store: StoreAddress | None = None) -> Iterator[Collection]:
    """Open a collection to read, with every label in effect."""
    with Collection.open_to_read(path, store) as collection:
        corrector = Corrector(path)
        deadline = time.monotonic() + _PATIENCE
        while not (is_current := corrector.try_to_apply(collection)):
            if time.monotonic() > deadline:
                break
            time.sleep(_PAUSE)
        if is_current:
            yield collection
            return
        # The writer is stalled, as under a slow loop over its pages, or the folder is read-only.
        with collection.private_copy() as copy:
            corrector.apply_all(copy)
            yield copy


class Corrector:
    def __init__(self, collection: Path) -> None:
        self.labels = LabelFile(collection)
        self._has_swept = False
        self._labelled_keys: set[str] = set()
        self._keys_to_check: set[str] = set()

    def refresh(self, collection: Collection) -> set[str]:
        """Read new labels, and return the ids of the pages that they name."""
        ids = self.labels.refresh()
        keys = collection.corrections.keys_of(ids)
        self._labelled_keys |= keys
        self._keys_to_check |= keys
        if not self._has_swept:  # Lines may have been deleted while nobody looked.
            self._keys_to_check |= self._corrected_keys(collection)
            self._has_swept = True
        return ids

    def bears_on(self, page: Page) -> bool:
        if page.id in self.labels:
            return True
        return bool(self._labelled_keys) and duplicate_key(page.url or "") in self._labelled_keys

    def try_to_apply(self, reader: Collection) -> bool:
        """Apply the labels unless somebody else is writing. Tell whether all are in effect."""
        self.refresh(reader)
        self._pass_over_applied(reader)
        while self._keys_to_check:
            key = self._keys_to_check.pop()
            if any(self._outdated(reader, key)):
                self._keys_to_check.add(key)
                break
        else:
            return True
        with suppress(CollectionError), Collection.open_to_write(reader.path, patience=0) as writer:
            self._apply(writer, self._keys_to_check)
            writer.commit()
            self._keys_to_check.clear()
        return not self._keys_to_check

    def apply_new(self, collection: Collection) -> None:
        """Apply the labels that the last refresh brought."""
        self._pass_over_applied(collection)
        self._apply(collection, self._keys_to_check)
        self._keys_to_check.clear()

    def apply_all(self, collection: Collection) -> None:
        self._keys_to_check |= collection.corrections.keys_of(self.labels.ids())
        self._keys_to_check |= self._corrected_keys(collection)
        self.apply_new(collection)

    def apply_to(self, collection: Collection, page: Page) -> Page:
        """Correct a page that was just stored, find its duplicates, and return it."""
        key = duplicate_key(page.url or "")
        self._labelled_keys.add(key)
        self._apply(collection, [key])
        _regroup(collection, [page.id])
        row = collection.corrections.row(page.id)
        assert row is not None
        reading = reading_of(collection, row) if row.has_corrected_text else None
        return replace(row.page, links=page.links, _reading=reading)

    def _pass_over_applied(self, collection: Collection) -> None:
        """A shortcut for the common case, since every export checks every label."""
        self._keys_to_check -= {
            key
            for key, name, stored in collection.corrections.of_lone_captures(self._keys_to_check)
            if not stored.changes_text and stored == Correction().then(self.labels.of(name))
        }

    def _corrected_keys(self, collection: Collection) -> set[str]:
        """Of the folders of a shared collection, only one has the labels."""
        is_elsewhere = collection.is_shared and not self.labels.path.exists()
        return set() if is_elsewhere else collection.corrections.corrected_keys()

    def _apply(self, collection: Collection, keys: Iterable[str]) -> None:
        # Groups are formed last, or each page of one would lead the rest for a moment.
        homeless: list[str] = []
        for key in keys:
            for row, correction in self._outdated(collection, key):
                page, overlay = _overlaid(collection, row, correction)
                collection.corrections.put(page, overlay)
                if page.ok != row.page.ok:
                    homeless += collection.duplicates.dissolve(page)
        _regroup(collection, homeless)

    def _outdated(self, collection: Collection, key: str) -> Iterator[tuple[Row, Correction]]:
        for row, correction in _with_corrections(collection, self.labels, key):
            if row.correction != correction or (
                row.overlay and row.overlay.template != _template_mark(collection, row, correction)
            ):
                yield row, correction


def correction_of(collection: Collection, labels: LabelFile, row: Row) -> Correction:
    """Return what the labels say of a record, whether or not that has been applied yet."""
    if not any(name in labels for name in collection.corrections.ids_of(row.key)):
        return Correction()
    history = _with_corrections(collection, labels, row.key)
    return next((said for other, said in history if other.seq == row.seq), Correction())


def _with_corrections(
    collection: Collection, labels: LabelFile, key: str
) -> Iterator[tuple[Row, Correction]]:
    """A later capture that shows the same inherits what was said."""
    said: dict[object, Correction] = {}
    for row in collection.corrections.history(key):
        look = _look_of(row)
        said[look] = said.get(look, Correction()).then(labels.of(row.page.id))
        yield row, said[look]


def _regroup(collection: Collection, record_ids: Iterable[str]) -> None:
    for page in collection.duplicates.unassigned_among(record_ids):
        assign_group(collection, page)


def _look_of(row: Row) -> object:
    """Bytes change with every request. But a rendered or a whole capture may have fixed a page."""
    page = row.uncorrected
    is_cut = Kind.TRUNCATED in major_kinds(page)
    return row.likeness or page.location or page.id, page.rendered, page.actions, is_cut


def _overlaid(collection: Collection, row: Row, said: Correction) -> tuple[Page, Overlay | None]:
    page = corrected(row.uncorrected, said)
    if not said:
        return page, None
    overlay = Overlay(said, template=_template_mark(collection, row, said))
    has_text = said.changes_text and page.text is not None
    if has_text and (reading := reading_of(collection, row._replace(page=page, overlay=overlay))):
        extraction = reading.extraction()
        overlay = overlay._replace(text=extraction.text, astray=count_astray(extraction, said))
    return page, overlay


def _template_mark(collection: Collection, row: Row, correction: Correction) -> int:
    """A corrected text is final, so it must be made again when its site's template changes."""
    return sum(collection.omissions.repeated_blocks(origin_of(row.key))) * correction.changes_text
