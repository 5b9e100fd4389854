"""What the command line and the library see of any job."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass

from crawlsift.outputs.summary import Summary
from crawlsift.page import Outcome, Page


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the user should hear at once, and that is not a page."""

    topic: str
    """Notices of one topic can be grouped."""
    message: str


Event = Page | Notice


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
        self._is_interrupted = False

    @abstractmethod
    def events(self) -> Generator[Event, None, None]: ...

    def interrupt(self) -> None:
        """Ask for an early, orderly end. Safe in a signal handler and from any thread."""
        self._is_interrupted = True
