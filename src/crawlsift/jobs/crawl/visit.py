"""One lease of a host, and what is to be requested during it."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlsift.capture import Capture
from crawlsift.fetch.request import Request
from crawlsift.frontier.robots_cache import RobotsRequest
from crawlsift.request import Task
from crawlsift.store.hosts import Lease


class Errand(NamedTuple):
    """A request that somebody is waiting for. It goes before the queue, under the same rules."""

    request: Request
    answer: Future[Capture]


@dataclass(slots=True, eq=False)
class Visit:
    lease: Lease
    ends_at: float
    tasks: deque[Task] = field(default_factory=deque)
    spent_seeds: set[int] = field(default_factory=set)
    cleared: Task | None = None
    """The task to which no economy objects."""
    on_trial_in: str | None = None
    """The domain, while the visit is for URLs for which nothing vouches."""


class Flight(NamedTuple):
    visit: Visit
    request: Request
    purpose: Task | Errand | RobotsRequest
    origin: str
    """Of the URL at hand, which robots.txt may have redirected away from."""

    @property
    def attempt(self) -> int:
        match self.purpose:
            case Task(attempts=attempt) | RobotsRequest(attempt=attempt):
                return attempt
        return 0
