"""What a job tells while it runs."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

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

    def count(self, event: Event) -> None:
        if isinstance(event, Page) and event.outcome is not Outcome.SKIPPED:
            self.pages += 1
            self.problems += not event.ok


class Stop(StrEnum):
    """What ended a run that had work left."""

    PAGE_LIMIT = "page_limit"
    PAGE_LIMIT_PER_SEED = "page_limit_per_seed"
    SIZE_LIMIT = "size_limit"
    TIME_LIMIT = "time_limit"
    RESTING_HOSTS = "resting_hosts"
    INTERRUPT = "interrupt"

    @property
    def in_words(self) -> str:
        return _STOPS[self]


_STOPS = {
    Stop.PAGE_LIMIT: "Stopped at the page limit.",
    Stop.PAGE_LIMIT_PER_SEED: "Stopped at the page limit per seed.",
    Stop.SIZE_LIMIT: "Stopped at the size limit.",
    Stop.TIME_LIMIT: "Stopped at the time limit.",
    Stop.RESTING_HOSTS: "Stopped with hosts that are down, blocking, or ask for a long rest.",
    Stop.INTERRUPT: "Stopped on request.",
}


@dataclass(frozen=True, slots=True)
class Signature:
    """What is known of a WACZ file's signature."""

    status: Literal["absent", "valid", "untrusted", "invalid", "unchecked"]
    detail: str
    file: str = ""

    def __str__(self) -> str:
        verdict = "" if self.status == "absent" else f"signature {self.status}: "
        return f"{self.file}: {verdict}{self.detail}"


@dataclass(frozen=True, slots=True)
class _InputFault:
    file: str
    offset: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}, offset {self.offset}: {self.message}"


class DamagedInput(_InputFault):
    """A flaw in an archive itself."""


class Unfinished(_InputFault):
    """A download or a pipe that could not be read to its end."""
