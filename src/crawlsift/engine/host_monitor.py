"""Backing off from hosts that have stopped serving pages, and coming back to them."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator

from crawlsift.engine.work import WorkItem
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.walls import WallDetector
from crawlsift.page import Page, Role
from crawlsift.urls import split

_FIRST_BACK_OFF = 600.0
_MOST_WATCHED = 20_000


class HostMonitor:
    """A back-off never keeps a run alive. If other hosts do, the host gets another try."""

    def __init__(self, good_url_of: Callable[[str], str | None], secrets: Secrets) -> None:
        """``good_url_of`` an origin is one that had an ok page in an earlier run."""
        self._good_url_of = good_url_of
        self._secrets = secrets
        self._awaited: set[WorkItem] = set()
        self._signed_out: set[str] = set()
        self._walls: dict[str, WallDetector] = {}
        self.canaries: Counter[str] = Counter()
        """The URLs of those that await an answer. Other probes go out of turn too."""
        self._back_offs: Counter[str] = Counter()
        self._returns: list[tuple[float, str]] = []

    def walls(self, host: str) -> WallDetector:
        if host not in self._walls and len(self._walls) >= _MOST_WATCHED:
            self._walls = {name: w for name, w in self._walls.items() if w.walled or w.unjudged}
        return self._walls.get(host) or self._walls.setdefault(host, WallDetector())

    def expect_verdict(self, item: WorkItem) -> None:
        """Only pages and canaries tell of walls."""
        is_probe = item.request is None and item.capture.role is Role.PROBE
        if is_canary := is_probe and item.capture.url in self.canaries:
            self.canaries -= Counter([item.capture.url])
        if is_canary or (item.request and item.request.may_be_page and not item.skip):
            self._awaited.add(item)
            walls = self.walls(split(item.capture.url).host)
            walls.unjudged += 1
            walls.has_login = self._secrets.has_any_for(item.capture.url)

    def take_verdict(self, item: WorkItem, page: Page, *, is_final: bool) -> None:
        if item not in self._awaited:
            return
        self._awaited.remove(item)
        request, walls = item.request, self.walls(split(item.capture.url).host)
        walls.unjudged -= 1
        if request is None:
            walls.observe_canary(page)
        elif (is_final and page.role is Role.PAGE) or page.location:
            walls.observe(request, page)
        elif not is_final:
            walls.observe_retried(request, page)
        if request and walls.canary and walls.last_good is None:
            url = self._good_url_of(split(request.url).origin)
            walls.last_good = request._replace(url=url) if url else None

    def has_just_asked_to_sign_in(self, host: str) -> bool:
        is_news = self.walls(host).wants_login and host not in self._signed_out
        if is_news:
            self._signed_out.add(host)
        return is_news

    def back_off(self, host: str, now: float) -> None:
        heapq.heappush(self._returns, (now + _FIRST_BACK_OFF * 2 ** self._back_offs[host], host))
        self._back_offs[host] += 1
        walls = self.walls(host)
        self._walls[host] = WallDetector(unjudged=walls.unjudged, last_good=walls.last_good)

    def due_for_another_try(self, now: float) -> Iterator[str]:
        while self._returns and self._returns[0][0] <= now:
            yield heapq.heappop(self._returns)[1]
