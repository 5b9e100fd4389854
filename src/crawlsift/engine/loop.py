"""The one run loop, which crawls, recrawls, audits and checks.

    source -> archive -> analysis -> (browser -> archive -> analysis) -> record -> source

One thread owns the collection and walks this loop. Transfers, analyses and renderings happen
elsewhere, and wake it when they finish.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from crawlsift.analysis.pipeline import as_archived
from crawlsift.clock import Clock
from crawlsift.engine.batcher import Batcher
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import RenderStage, Source, WorkItem
from crawlsift.events import Event, Notice, Progress

# Checking a saved page needs no collection, and somebody is waiting.
if TYPE_CHECKING:
    from crawlsift.engine.archive import Archive
    from crawlsift.engine.recorder import Recorder

_LONGEST_WAIT = 0.25
_CHECKPOINT_INTERVAL = 1.0


@dataclass(slots=True)
class Engine:
    """Without a recorder, nothing is stored."""

    batcher: Batcher
    wakeup: Wakeup
    clock: Clock
    recorder: Recorder | None = None
    archive: Archive | None = None
    browser: RenderStage | None = None
    progress: Progress = field(default_factory=Progress)
    _checkpoint_at: float = 0

    def run(self, source: Source) -> Iterator[Event]:
        for event in self._events(source):
            self.progress.count(event)
            yield event

    def checkpoint(self) -> list[Notice]:
        """Archive, fsync, then commit: the store never names a record that is not on disk."""
        self._checkpoint_at = self.clock.time() + _CHECKPOINT_INTERVAL
        if self.archive:
            self.archive.sync()
        return self.recorder.commit() if self.recorder else []

    @property
    def has_room(self) -> bool:
        return self.batcher.has_room

    @property
    def takes_pages(self) -> bool:
        return self.browser is None or self.browser.has_room

    @property
    def is_idle(self) -> bool:
        return self.batcher.is_idle and (self.browser is None or self.browser.is_idle)

    def _events(self, source: Source) -> Iterator[Event]:
        while not source.is_finished:
            yield from self._take_in(source)
            yield from self._checkpoint_if_due(source)
            for item in self.batcher.done():
                yield from self._finish(item, source)
            yield from self._checkpoint_if_due(source)
            due_at = source.advance(self)
            if not source.is_finished:
                self.wakeup.wait(min(max(due_at - self.clock.time(), 0), _LONGEST_WAIT))
        for _ in range(2):  # What the browser has no need to see comes back from it at once.
            self._take_from_browser()
            for item in self.batcher.done(wait=True):
                yield from self._finish(item, source)

    def _take_in(self, source: Source) -> Iterator[Event]:
        for item in source.poll(self):
            if not isinstance(item, WorkItem):
                yield item
            elif self.browser and self.browser.reserve(item):
                self.batcher.submit(item)  # A rendering must follow its page in the archive.
            else:
                self.batcher.submit(self._archived(item))
        self._take_from_browser()

    def _take_from_browser(self) -> None:
        for item in self.browser.poll() if self.browser else ():
            self.batcher.submit(self._archived(item))

    def _archived(self, item: WorkItem) -> WorkItem:
        if self.archive and item.is_new:
            item.capture = self.archive.write(item.capture)
            item.analysis = item.analysis and as_archived(item.analysis, item.capture)
            if item.commits_at_once:
                self._checkpoint_at = 0
        return item

    def _finish(self, item: WorkItem, source: Source) -> Iterator[Event]:
        if self.browser and self.browser.take(item):
            return
        assert item.analysis is not None
        if self.archive:
            self.archive.prepare_to_record(item.capture)
        if self.recorder and item.needs_record:
            self.recorder.save(item.capture, item.analysis)
        yield from source.done(item)
        yield from self._checkpoint_if_due(source)

    def _checkpoint_if_due(self, source: Source) -> list[Notice]:
        is_due = self.clock.time() >= self._checkpoint_at and not source.holds_pages
        return self.checkpoint() if is_due else []
