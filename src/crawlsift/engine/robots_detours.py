"""Requests for robots.txt that were redirected to another host, and wait for that host's turn."""

from collections import deque
from collections.abc import Callable

from crawlsift.frontier.robots_cache import RobotsCache
from crawlsift.urls import split


class RobotsDetours:
    def __init__(self, robots: RobotsCache, rouse: Callable[[str], None]) -> None:
        """``rouse`` tells a host that it has something to do."""
        self._robots, self._rouse = robots, rouse
        self.origins_by_host: dict[str, deque[str]] = {}
        """For each host, the origins whose robots.txt is to be asked of it."""
        self.stalled: set[str] = set()
        """The hosts that can do nothing until another has answered."""

    def next_origin(self, host: str, now: float) -> str | None:
        """Return an origin for which this host must send a request."""
        while origins := self.origins_by_host.get(host):
            if not self._robots.settle_without_request(origins[0], now):
                return origins[0]
            self.pass_on(origins[0], host)
        return None

    def pass_on(self, origin: str, from_host: str) -> None:
        """Hand an origin to the host of its next request, or back to its own if there is none."""
        if origin in (origins := self.origins_by_host.get(from_host, deque())):
            origins.remove(origin)
            if not origins:
                del self.origins_by_host[from_host]
        own, wanted = split(f"{origin}/").host, self._robots.wanted_for(origin)
        host = split(wanted.url).host if wanted else own
        if host == own:
            self.stalled.discard(own)
        else:
            self.origins_by_host.setdefault(host, deque()).append(origin)
        self._rouse(host)
