"""What passes through the engine, and what the engine asks of its source and its browser."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture
from crawlsift.events import Event
from crawlsift.frontier.plugin import Skip
from crawlsift.request import Request


@dataclass(slots=True, eq=False)
class WorkItem:
    """A capture on its way to a record. Each stage fills in its part."""

    capture: Capture
    analysis: Analysis | None = None
    """An item that comes with one is not analysed again."""
    request: Request | None = None
    """The queued request that it answers."""
    skip: Skip | None = None
    """Why that request was not sent."""
    file: str | None = None
    """The audited file that it was read from."""
    is_new: bool = False
    """Whether it is still to be archived."""
    needs_record: bool = True
    commits_at_once: bool = False
    """Whether it has taught the run something that a crash must not make it forget."""


class Load(Protocol):
    """How much more the engine can take."""

    @property
    def has_room(self) -> bool: ...

    @property
    def takes_pages(self) -> bool:
        """False while the browser is full, and only its own requests should go out."""

    @property
    def is_idle(self) -> bool: ...


class Source(Protocol):
    is_finished: bool

    @property
    def holds_pages(self) -> bool:
        """Whether records are stored that it has not yielded yet. They must not be committed."""

    def poll(self, load: Load) -> Iterable[WorkItem | Event]:
        """Give what has come in."""

    def done(self, item: WorkItem) -> Iterable[Event]:
        """Take back an item whose record is stored."""

    def advance(self, load: Load) -> float:
        """Start what is due. Return when to be asked again, unless something finishes first."""


class RenderStage(Protocol):
    @property
    def has_room(self) -> bool: ...

    @property
    def is_idle(self) -> bool: ...

    def reserve(self, item: WorkItem) -> bool:
        """Tell whether an item may be rendered. It is then not archived before that is decided."""

    def take(self, item: WorkItem) -> bool:
        """Take an analysed item if it was reserved."""

    def poll(self) -> Iterable[WorkItem]:
        """Give items back: as they were, or rendered and to be analysed anew."""
