"""What may take long, on a thread of its own: applying labels, and counting pages."""

import threading
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from crawlsift.engine.corrections import Corrector
from crawlsift.errors import CrawlsiftError
from crawlsift.features.review.queries import Catalog
from crawlsift.store.collection import Collection
from crawlsift.store.model_changes import ModelChanges, read_changes

_WINDOW = 10_000
_SECONDS_BETWEEN_ROUNDS = 1.0
_MOST_LOOKUPS = 200


class BackgroundSync:
    def __init__(self, collection: Path) -> None:
        self.trouble: str | None = None
        self.page_counts = PageCounts()
        self._path = collection
        self._corrector = Corrector(collection)
        self._unapplied: set[str] = set()
        self._wake_up, self._is_over = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="crawlsift-review", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake_up.set()

    def stop(self) -> None:
        """A label that is not applied yet is safe in its file, and the next reader applies it."""
        self._is_over = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while not self._is_over:
            self._wake_up.clear()
            try:
                with Collection.open_to_read(self._path) as collection:
                    self._apply_labels(collection)
                    self.page_counts.advance(collection, self._wake_up.is_set)
                self.trouble = None
            except CrawlsiftError as error:
                self.trouble = str(error)
            self._wake_up.wait(_SECONDS_BETWEEN_ROUNDS)

    def _apply_labels(self, collection: Collection) -> None:
        self._unapplied |= self._corrector.refresh(collection)
        if self._corrector.try_to_apply(collection):
            self.page_counts.expire(collection, self._unapplied)
            self._unapplied.clear()


class PageCounts:
    """Counts pages by windows of records, so that a change costs one window and not all."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.is_complete = False
        self._windows: dict[int, Counter[str]] = {}
        """The one that was counted longest ago comes first."""
        self._due: set[int] = set()
        self.last_seq = 0
        self._changes: ModelChanges | None = None

    def expire(self, collection: Collection, ids: set[str]) -> None:
        if len(ids) > _MOST_LOOKUPS:
            self._due.update(self._windows)
        else:
            rows = filter(None, map(collection.corrections.row, ids))
            self._due.update(row.seq // _WINDOW for row in rows)

    def advance(self, collection: Collection, should_pause: Callable[[], bool]) -> None:
        if (last_seq := Catalog(collection).last_seq()) > self.last_seq:
            self._due.update(range(self.last_seq // _WINDOW, last_seq // _WINDOW + 1))
            self.last_seq = last_seq
        if (changes := read_changes(collection.path)) is not self._changes:
            self._changes = changes
            self._due.update(self._windows)
        # An audit may change any record, so each window has its turn.
        self._due.update(islice(self._windows, 1))
        while self._due and not should_pause():
            number = self._due.pop()
            counts = _count(collection, range(number * _WINDOW, (number + 1) * _WINDOW), changes)
            self.counts = self.counts - self._windows.pop(number, Counter()) + counts
            self._windows[number] = counts
        self.is_complete |= not self._due


def _count(collection: Collection, seqs: range, changes: ModelChanges | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for tally in Catalog(collection).tally(seqs):
        views = ["all", "ok" if tally.ok else "junk"] if tally.is_counted else ["uncounted"]
        views += ["corrected"] * tally.is_corrected + ["queue"] * tally.is_doubtful
        kinds = tally.kinds.split()
        names = [*views, *(f"{view} {kind}" for view in views for kind in kinds)]
        counts.update(dict.fromkeys(names + (kinds if tally.is_counted else []), tally.size))
    for column in Catalog(collection).kinds_of(changes.pages, seqs) if changes else ():
        counts.update(["retrained", *(f"retrained {kind}" for kind in column.split())])
    return counts
