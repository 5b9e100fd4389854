"""What the command line and the library see of any job."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

from crawlsift.events import Event, Progress
from crawlsift.features.report.contents import Report
from crawlsift.features.report.writing import write_report
from crawlsift.store.collection import Collection
from crawlsift.summary.counts import Summary

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class Job:
    """Works only while its events are being asked for, and stops when the generator is closed."""

    def __init__(self, work: Callable[["Job"], Generator[Event, None, None]]) -> None:
        self.progress = Progress()
        self.summary: Summary | None = None
        """There once the events have run out."""
        self.report: Report | None = None
        """Likewise, if the collection is kept."""
        self.lacks_captures = False
        """Whether it has written records without what it was to read again for them."""
        self.loop: AbstractEventLoop | None = None
        """That of the caller's ``async for``."""
        self._work = work
        self._is_interrupted = False

    def events(self) -> Generator[Event, None, None]:
        return self._work(self)

    def interrupt(self) -> None:
        """Ask for an early, orderly end. Safe in a signal handler and from any thread."""
        self._is_interrupted = True

    def is_interrupted(self) -> bool:
        return self._is_interrupted

    def conclude(self, collection: Collection, summary: Summary) -> None:
        self.summary = summary
        if not collection.is_temporary:
            self.report = write_report(collection, summary)
