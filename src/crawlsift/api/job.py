"""What the command line and the library see of any job."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, MutableSequence
from contextlib import contextmanager
from dataclasses import dataclass

from crawlsift.errors import CrawlsiftError
from crawlsift.events import Event, Notice
from crawlsift.features.report.contents import Report
from crawlsift.features.report.writing import write_report
from crawlsift.page import Outcome, Page
from crawlsift.store.collection import STORAGE_ERRORS, Collection
from crawlsift.summary.counts import Summary


@contextmanager
def contained(url: str | None, notices: MutableSequence[Notice]) -> Iterator[None]:
    """Let a defect that one page sets off cost only that page, and not every later run too."""
    try:
        yield
    except (CrawlsiftError, *STORAGE_ERRORS):
        raise
    except Exception as error:  # noqa: BLE001
        notices.append(Notice("defect", f"{url} was not fully processed: {error!r}"))


@dataclass(slots=True)
class Progress:
    """Counts of the present run, which another thread may read."""

    pages: int = 0
    problems: int = 0
    queued: int | None = None
    share_done: float | None = None

    def count(self, page: Page) -> None:
        if page.outcome is not Outcome.SKIPPED:
            self.pages += 1
            self.problems += not page.ok


class Job(ABC):
    """Works only while its events are being asked for, and stops when the generator is closed."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.summary: Summary | None = None
        """There once the events have run out."""
        self.report: Report | None = None
        """Likewise, if the collection is kept."""
        self._is_interrupted = False

    @abstractmethod
    def events(self) -> Generator[Event, None, None]: ...

    def interrupt(self) -> None:
        """Ask for an early, orderly end. Safe in a signal handler and from any thread."""
        self._is_interrupted = True

    def _conclude(self, collection: Collection, summary: Summary) -> None:
        self.summary = summary
        if not collection.is_temporary:
            self.report = write_report(collection, summary)
