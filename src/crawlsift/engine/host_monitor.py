"""Resting hosts that have stopped serving pages, and coming back to them."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.walls import WallWatch
from crawlsift.jobs.crawl.fetched import Fetched
from crawlsift.page import Page, Role
from crawlsift.urls import split

_FIRST_REST = 600.0
_MOST_WATCHED = 20_000


class HostWatch:
    """A rest never keeps a run alive. If other hosts do, the rested one gets another try."""

    def __init__(self, good_url_of: Callable[[str], str | None], secrets: Secrets) -> None:
        """``good_url_of`` an origin is one that had an ok page in an earlier run."""
        self._good_url_of = good_url_of
        self._secrets = secrets
        self._signed_out: set[str] = set()
        self._walls: dict[str, WallWatch] = {}
        self._rests: Counter[str] = Counter()
        self._returns: list[tuple[float, str]] = []

    def walls(self, host: str) -> WallWatch:
        if host not in self._walls and len(self._walls) >= _MOST_WATCHED:
            self._walls = {name: w for name, w in self._walls.items() if w.walled or w.unjudged}
        return self._walls.setdefault(host, WallWatch())

    def expect_verdict(self, fetched: Fetched) -> None:
        if _is_watched(fetched):
            walls = self.walls(split(fetched.capture.url).host)
            walls.unjudged += 1
            walls.has_login = self._secrets.has_any_for(fetched.capture.url)

    def has_just_asked_to_sign_in(self, host: str) -> bool:
        is_news = self.walls(host).wants_login and host not in self._signed_out
        if is_news:
            self._signed_out.add(host)
        return is_news

    def take_verdict(self, fetched: Fetched, record: Page, *, is_final: bool) -> None:
        if not _is_watched(fetched):
            return
        walls = self.walls(split(fetched.capture.url).host)
        walls.unjudged -= 1
        if fetched.task is None:
            walls.observe_control(record)
        elif (is_final and record.role is Role.PAGE) or record.location:
            walls.observe(fetched.task, record)
        elif not is_final:
            walls.observe_retried(fetched.task, record)
        if fetched.task and walls.control and walls.last_good is None:
            url = self._good_url_of(split(fetched.task.url).origin)
            walls.last_good = replace(fetched.task, url=url) if url else None

    def begin_rest(self, host: str, now: float) -> None:
        heapq.heappush(self._returns, (now + _FIRST_REST * 2 ** self._rests[host], host))
        self._rests[host] += 1
        walls = self.walls(host)
        self._walls[host] = WallWatch(unjudged=walls.unjudged, last_good=walls.last_good)

    def rested(self, now: float) -> Iterator[str]:
        while self._returns and self._returns[0][0] <= now:
            yield heapq.heappop(self._returns)[1]


def _is_watched(fetched: Fetched) -> bool:
    if fetched.task is None:
        return fetched.capture.role is Role.PROBE
    return fetched.was_requested and fetched.task.may_be_page
