"""The source of everything that is read: an audit, a saved page, and what a crash left behind."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from crawlsift.capture import Capture
from crawlsift.engine.work import Load, WorkItem
from crawlsift.events import DamagedInput, Event, Signature, Unfinished
from crawlsift.values import changed
from crawlsift.warc.captures import with_renderings
from crawlsift.warc.sources import InputFile, Segments, SourceError
from crawlsift.warc.unpacking import Damage

_MOST_HELD_BYTES = 32 * 2**20


class EndOfFile(NamedTuple):
    file: str
    signature: Signature | None = None


class Lull(Enum):
    """Stands among the entries of a source that has nothing to give for now."""

    WAIT = auto()
    FLUSH = auto()
    """All that has come is to be finished first."""


Entry = WorkItem | DamagedInput | Unfinished | EndOfFile


class ArchiveSource:
    """Gives its entries to ``finish`` in their order, once their records are stored.

    With a ``lookahead``, so many are stored first, since what follows a page in an archive can
    tell on it. Without, each is finished before the next is read.
    """

    def __init__(
        self,
        entries: Iterable[Entry | Lull],
        finish: Callable[[list[Entry]], Iterable[Event]],
        *,
        lookahead: int = 0,
        should_stop: Callable[[], object] = lambda: False,
    ) -> None:
        self.is_finished = False
        self._entries = iter(entries)
        self._finish = finish
        self._lookahead = lookahead
        self._should_stop = should_stop
        self._is_read = self._is_flushing = False
        self._unstored: deque[Entry] = deque()
        self._held: list[Entry] = []
        self._held_bytes = 0

    @property
    def holds_pages(self) -> bool:
        return bool(self._held)

    def poll(self, load: Load) -> Iterator[WorkItem | Event]:
        while self._may_read(load):
            entry = None if self._should_stop() else next(self._entries, None)
            if entry is None:
                self._is_read = True
                break
            if isinstance(entry, Lull):
                self._is_flushing = entry is Lull.FLUSH
                break
            self._unstored.append(entry)
            yield from [entry] if isinstance(entry, WorkItem) else self._hold_markers()
        if (self._is_read or self._is_flushing) and load.is_idle:
            yield from self._release()
            self.is_finished, self._is_flushing = self._is_read, False

    def done(self, item: WorkItem) -> Iterator[Event]:
        if not self._unstored or item is not self._unstored[0]:
            return  # A rendering that the browser has added.
        if self._lookahead and not (item.analysis and item.analysis.page.text is not None):
            # Only a page's is needed.
            item.capture = changed(item.capture, body=b"", rendering=None)
        self._held.append(self._unstored.popleft())
        self._held_bytes += item.capture.size
        yield from self._hold_markers()

    def advance(self, load: Load) -> float:
        return 0 if load.is_idle or self._may_read(load) else math.inf

    def _may_read(self, load: Load) -> bool:
        if self._is_read or self._is_flushing:
            return False
        if not self._lookahead:
            return load.is_idle
        return load.has_room and len(self._unstored) < self._lookahead

    def _hold_markers(self) -> Iterator[Event]:
        """Damage and the end of a file wait only for the captures before them."""
        while self._unstored and not isinstance(self._unstored[0], WorkItem):
            self._held.append(self._unstored.popleft())
        if len(self._held) >= self._lookahead or self._held_bytes >= _MOST_HELD_BYTES:
            yield from self._release()

    def _release(self) -> Iterator[Event]:
        yield from self._finish(self._held)
        self._held, self._held_bytes = [], 0


def read_entries(
    file: InputFile, name: str, position: int = 0, among: Segments | None = None
) -> Generator[Entry, None, None]:
    signature = None
    try:
        with closing(file.audit(position, name, among)) as items:
            for item in with_renderings(items):
                if isinstance(item, Damage):
                    yield DamagedInput(name, item.offset, item.message)
                elif isinstance(item, Signature):
                    signature = replace(item, file=name)
                else:
                    yield WorkItem(item, file=name)
    except SourceError as error:
        yield Unfinished(InputFile(file.path).name, error.offset, str(error))
    else:
        yield EndOfFile(name, signature)


def position_after(capture: Capture) -> int:
    """Where to read on. A record without a length is reached only from its member's start."""
    location = capture.warc
    return location.offset + (location.length or 0) if location else 0
