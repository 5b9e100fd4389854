"""What the review page can ask for. Each answer is ready for ``json.dumps``."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from crawlsift.analysis.corrections import corrected
from crawlsift.engine.corrections import correction_of
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.features.review import views
from crawlsift.features.review.background import BackgroundSync
from crawlsift.features.review.queries import Catalog
from crawlsift.features.review.query import Query
from crawlsift.labels import Label, LabelFile, PageLabel, parse_label
from crawlsift.media import may_be_html
from crawlsift.page import Role
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reading_of
from crawlsift.store.rows import Overlay, Row

_PAGES_AT_ONCE = 50
_SECONDS_OF_A_SEARCH = 0.05
_MOST_COUNTED_LOOKALIKES = 100_000


class NotFoundError(CrawlsiftError):
    pass


class ReviewService:
    """It only reads the database, and lays the labels over what it reads.

    So it answers at once and is never behind the labels file, whoever holds the write lock.
    """

    def __init__(self, collection: Path) -> None:
        self._path = collection
        self._labels = LabelFile(collection)
        self._labels_lock = threading.RLock()
        self._background = BackgroundSync(collection)

    def __enter__(self) -> Self:
        with self._opened():
            self._background.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._background.stop()

    def stray_labels(self) -> list[str]:
        """Return the ids in the labels file that name no record."""
        with self._opened() as collection:
            return sorted(collection.corrections.unknown(self._labels.ids()))

    def status(self) -> dict[str, Any]:
        page_counts = self._background.page_counts
        return {
            "name": self._path.resolve().name,
            "counts": page_counts.counts,
            "is_counting": not page_counts.is_complete,
            "trouble": self._background.trouble,
        }

    def find(self, query: Query) -> dict[str, Any]:
        """Return what a moment's search finds, and the place to go on from if there is more."""
        deadline = time.monotonic() + _SECONDS_OF_A_SEARCH
        found: list[Row] = []
        place = query.after
        with self._opened() as collection:
            while True:
                rows, place = Catalog(collection).search(query.search, place, _PAGES_AT_ONCE)
                found += filter(query.admits, (self._current(collection, row) for row in rows))
                if place is None or len(found) >= _PAGES_AT_ONCE or time.monotonic() > deadline:
                    return {"pages": list(map(views.listing, found)), "after": place}

    def listings(self, ids: object) -> list[dict[str, Any]]:
        if not isinstance(ids, list):
            raise UsageError('"ids" must be a list')
        with self._opened() as collection:
            return [views.listing(self._row(collection, str(name))) for name in ids]

    def detail(self, record_id: str) -> dict[str, Any]:
        with self._opened() as collection:
            row = self._row(collection, record_id)
            reading = reading_of(collection, row)
            lookalikes = Catalog(collection).count_lookalikes(row, _MOST_COUNTED_LOOKALIKES)
        has_blocks = row.page.text is not None and may_be_html(row.page.media_type)
        blocks = (
            views.blocks(reading.extraction(), row.correction) if reading and has_blocks else None
        )
        return views.listing(row) | {
            "record": row.page.to_dict() | ({"text": None} if blocks else {}),
            "lookalikes": lookalikes,
            "blocks": blocks,
            "is_capture_gone": has_blocks and reading is None,
            "screenshots": list(views.screenshots(reading)),
        }

    def screenshot(self, record_id: str, name: str) -> tuple[bytes, str]:
        with self._opened() as collection:
            reading = reading_of(collection, self._row(collection, record_id))
        if found := views.screenshots(reading).get(name):
            return found
        raise NotFoundError("the archive holds no such screenshot")

    def label(self, entry: object, *, group: bool) -> dict[str, Any]:
        """Add a label, given as in the file; with ``group``, to the page's look-alikes too."""
        label = parse_label(entry)
        if group and not isinstance(label, PageLabel):
            raise UsageError("only a verdict can be given to a whole group")
        with self._opened() as collection, self._labels_lock:
            row = self._row(collection, label.id)
            label = replace(label, url=row.page.url)
            if isinstance(label, PageLabel):
                others = Catalog(collection).lookalikes(row) if group else []
                label = replace(label, also=tuple(others))
            self._labels.add([label])
        return self._changed([label])

    def undo(self) -> dict[str, Any]:
        with self._labels_lock, self._opened():
            labels = self._labels.last_step()
            if labels and (step := labels[0].step):
                self._labels.undo(step)
        return self._changed(labels)

    def _changed(self, labels: Sequence[Label]) -> dict[str, Any]:
        self._background.wake()
        return {"ids": [page for label in labels for page in label.ids]}

    @contextmanager
    def _opened(self) -> Iterator[Collection]:
        with Collection.open_to_read(self._path) as collection:
            with self._labels_lock:
                self._labels.refresh()
            yield collection

    def _row(self, collection: Collection, record_id: str) -> Row:
        row = collection.corrections.row(record_id) if record_id.isalnum() else None
        if row is None or row.page.role is not Role.PAGE:
            raise NotFoundError("the collection holds no page with that id")
        return self._current(collection, row)

    def _current(self, collection: Collection, row: Row) -> Row:
        with self._labels_lock:
            said = correction_of(collection, self._labels, row)
        if said == row.correction:
            return row
        page = corrected(row.uncorrected, said, row.uncorrected.text)
        return row._replace(page=page, overlay=Overlay(said) if said else None)
