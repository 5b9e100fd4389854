"""What the review page can ask for. Each answer is ready for ``json.dumps``."""

import secrets
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from crawlsift.analysis.corrections import corrected
from crawlsift.engine.corrections import correction_of
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.features.review import explanations, sheet, views
from crawlsift.features.review.background import BackgroundSync
from crawlsift.features.review.queries import Catalog
from crawlsift.features.review.query import Query
from crawlsift.features.review.replay import Glimpse, Replay, Showings
from crawlsift.labels import Label, LabelFile, PageLabel, parse_label
from crawlsift.media import may_be_html
from crawlsift.page import Role
from crawlsift.store.collection import Collection
from crawlsift.store.lookalikes import LookalikeFinder
from crawlsift.store.model_changes import read_changes
from crawlsift.store.rereading import reading_of, why_unreadable
from crawlsift.store.rows import Overlay, Row

_PAGES_AT_ONCE = 50
_SECONDS_OF_A_SEARCH = 0.05
_MATCHES_AT_ONCE = 2000
_MOST_COMPARED_CAPTURES = 200


class NotFoundError(CrawlsiftError):
    pass


class ReviewService:
    """It only reads the database, and lays the labels over what it reads.

    So it answers at once and is never behind the labels file, whoever holds the write lock.
    """

    def __init__(self, collection: Path) -> None:
        self.replay_root = f"/replay/{secrets.token_urlsafe(18)}/"
        self._showings = Showings()
        self._lookalikes = LookalikeFinder()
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
            "last_record": page_counts.last_seq,
            "trouble": self._background.trouble,
        }

    def find(self, query: Query) -> dict[str, Any]:
        """Return what a moment's search finds, and the place to go on from if there is more."""
        return self._search(query, _PAGES_AT_ONCE)

    def matches(self, query: Query) -> dict[str, Any]:
        """The same in larger steps, for whoever wants them all."""
        return self._search(query, _MATCHES_AT_ONCE)

    def seeds(self, start: str) -> dict[str, Any]:
        if not (start.isdecimal() and len(start) < 10):
            raise UsageError('"from" must be a number')
        with self._opened() as collection:
            return sheet.contact_sheet(collection, int(start)) | {"replay": self.replay_root}

    def listings(self, ids: object) -> list[dict[str, Any]]:
        if not isinstance(ids, list):
            raise UsageError('"ids" must be a list')
        with self._opened() as collection:
            return [views.listing(self._row(collection, str(name))) for name in ids]

    def detail(self, record_id: str) -> dict[str, Any]:
        with self._opened() as collection:
            row = self._row(collection, record_id)
            reading = reading_of(collection, row)
            why_gone = next(iter(why_unreadable(collection)), "The archive has moved or changed")
            lookalikes = 1 + len(self._lookalikes.others(collection.database, row))
            not_exported = explanations.why_not_exported(collection, row)
            captures = [
                views.capture(self._current(collection, other))
                for other in collection.corrections.history(row.key)[-_MOST_COMPARED_CAPTURES:]
                if other.page.has_content
            ]
        has_blocks = row.page.text is not None and may_be_html(row.page.media_type)
        blocks = (
            views.blocks(reading.extraction(), row.correction) if reading and has_blocks else None
        )
        return views.listing(row) | {
            "record": row.page.to_dict() | ({"text": None} if blocks else {}),
            "lookalikes": lookalikes,
            "retraining": views.retraining(row, read_changes(self._path)),
            "blocks": blocks,
            "is_capture_gone": has_blocks and reading is None,
            "why_gone": why_gone,
            "screenshots": list(views.screenshots(reading)),
            "replay": self.replay_root if row.page.has_content else None,
            "is_html": may_be_html(row.page.media_type),
            "missing": views.missing(row.page),
            "captures": captures,
            "not_exported": not_exported,
            "doubts": list(explanations.doubts(row, reading)),
        }

    def screenshot(self, record_id: str, name: str) -> tuple[bytes, str]:
        with self._opened() as collection:
            reading = reading_of(collection, self._row(collection, record_id))
        if found := views.screenshots(reading).get(name):
            return found
        raise NotFoundError("the archive holds no such screenshot")

    def thumbnail(self, record_id: str) -> tuple[bytes, str]:
        with self._opened() as collection:
            if found := sheet.thumbnail(collection, self._row(collection, record_id)):
                return found
        raise NotFoundError("the archive holds no screenshot of that page")

    @contextmanager
    def replay(self, record_id: str, *, in_small: bool = False) -> Iterator[Replay]:
        with self._opened() as collection:
            row = self._row(collection, record_id)
            showing = self._showings.of(record_id)
            yield (Glimpse if in_small else Replay)(collection, row, self.replay_root, showing)

    def gaps(self, record_id: str) -> list[dict[str, str]]:
        """Return what a page's frame has asked for in vain."""
        gaps = self._showings.of(record_id).gaps.copy()
        return [{"url": url, "kind": use, "reason": why} for url, (use, why) in gaps.items()]

    def label(self, entry: Mapping[str, object], *, group: bool) -> dict[str, Any]:
        """Add a label, given as in the file; with ``group``, to the page's look-alikes too."""
        label = parse_label(entry)
        if group and not isinstance(label, PageLabel):
            raise UsageError("only a verdict can be given to a whole group")
        with self._opened() as collection, self._labels_lock:
            row = self._row(collection, label.id)
            label = replace(label, url=row.page.url)
            if isinstance(label, PageLabel):
                others = self._lookalikes.others(collection.database, row) if group else []
                label = replace(label, also=tuple(others))
                return self._give(collection, [label], entry.get("earlier", "replace"))
            self._labels.add([label])
        return self._changed([label])

    def judge_all(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Add several verdicts, each for any number of pages, so that one undo takes all back."""
        entries = given.get("labels")
        labels = list(map(parse_label, entries)) if isinstance(entries, list) else []
        verdicts = [label for label in labels if isinstance(label, PageLabel)]
        if not verdicts or len(verdicts) < len(labels):
            raise UsageError('"labels" must be a list of verdicts')
        with self._opened() as collection, self._labels_lock:
            if collection.corrections.unknown([name for label in labels for name in label.ids]):
                raise NotFoundError("the collection holds no page with that id")
            return self._give(collection, verdicts, given.get("earlier", "ask"))

    def undo(self) -> dict[str, Any]:
        with self._labels_lock, self._opened():
            labels = self._labels.last_step()
            if labels and (step := labels[0].step):
                self._labels.undo(step)
        return self._changed(labels)

    def _search(self, query: Query, enough: int) -> dict[str, Any]:
        deadline = time.monotonic() + _SECONDS_OF_A_SEARCH
        found: list[Row] = []
        place = query.after
        with self._opened() as collection:
            while True:
                rows, place = Catalog(collection).search(query.search, place, enough)
                found += filter(query.admits, (self._current(collection, row) for row in rows))
                if place is None or len(found) >= enough or time.monotonic() > deadline:
                    return {"pages": list(map(views.listing, found)), "after": place}

    def _give(
        self, collection: Collection, labels: list[PageLabel], earlier: object
    ) -> dict[str, Any]:
        """Add verdicts as one step.

        Where people have judged otherwise before, ``earlier`` says whether to keep that, to
        replace it, or to change nothing and tell how many such pages there are.
        """
        if earlier not in ("ask", "keep", "replace"):
            raise UsageError('"earlier" must be "ask", "keep" or "replace"')
        at_odds = set() if earlier == "replace" else self._judged_otherwise(collection, labels)
        if at_odds and earlier == "ask":
            return {"ids": [], "at_odds": len(at_odds)}
        given = [
            replace(label, id=ids[0], also=ids[1:], url=self._row(collection, ids[0]).page.url)
            for label in labels
            if (ids := tuple(name for name in label.ids if name not in at_odds))
        ]
        if given:
            self._labels.add(given)
        return self._changed(given)

    def _judged_otherwise(self, collection: Collection, labels: list[PageLabel]) -> set[str]:
        """A later capture of a URL may have inherited a verdict, so whole URLs are looked at."""
        keys = collection.corrections.keys_of(self._labels.ids())
        suspects = {name for key in keys for name in collection.corrections.ids_of(key)}
        return {
            name
            for label in labels
            for name in suspects.intersection(label.ids)
            if self._row(collection, name).correction.problems not in (None, label.problems)
        }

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
