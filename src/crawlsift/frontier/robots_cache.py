"""Getting and keeping each origin's robots.txt (RFC 9309, sections 2.3 and 2.4)."""

from dataclasses import dataclass

from crawlsift.capture import Capture, Failure, Reason, Truncation
from crawlsift.frontier.politeness import back_off, is_worth_retrying
from crawlsift.frontier.robots import (
    MAX_ROBOTS_REDIRECTS,
    MAX_ROBOTS_SIZE,
    ROBOTS_LIFETIME,
    RobotsRules,
)
from crawlsift.options.declarations import Options
from crawlsift.options.settings import ignores_robots_of
from crawlsift.store.collection import Collection
from crawlsift.urls import is_http, split
from crawlsift.wire.codings import decode_body

_CACHE_SIZE = 2000
# A host's whole queue hangs on this one file, so a server that is only unwell gets extra chances.
_EXTRA_RETRIES_FOR_SERVER_ERRORS = 1
_SECONDS_UNAVAILABLE = 600


@dataclass(slots=True)
class RobotsRequest:
    """The next step in getting an origin's robots.txt."""

    url: str
    redirects: int = 0
    attempt: int = 0
    not_before: float = 0


class RobotsCache:
    def __init__(self, collection: Collection, options: Options) -> None:
        self._hosts, self._queue = collection.hosts, collection.queue
        self._options = options
        self._known: dict[str, tuple[float, RobotsRules | Failure]] = {}
        self._wanted: dict[str, RobotsRequest] = {}

    def lookup(self, origin: str, now: float) -> RobotsRules | Failure | RobotsRequest:
        """Return the rules, or why there are none to be had, or what to request first."""
        if not is_http(origin):
            return RobotsRules()
        if origin not in self._known and (stored := self._hosts.robots(origin)):
            fetched_at, content = stored
            self._remember(origin, fetched_at + ROBOTS_LIFETIME, RobotsRules(content))
        if origin in self._known and now < self._known[origin][0]:
            return self._known[origin][1]
        return self._wanted.setdefault(origin, RobotsRequest(f"{origin}/robots.txt"))

    def receive(self, origin: str, capture: Capture, now: float) -> None:
        """Take in the answer to the request that :meth:`lookup` asked for."""
        request = self._wanted[origin]
        target = capture.redirect_target
        if target and request.redirects < MAX_ROBOTS_REDIRECTS:
            request.url, request.redirects = target, request.redirects + 1
            return
        content = _robots_content(capture)
        if isinstance(content, bytes):
            if (earlier := self._hosts.robots(origin)) and earlier[1] != content:
                self._queue.reopen(f"{Reason.ROBOTS} {split(f'{origin}/').host}")
            self._hosts.put_robots(origin, now, content)
            self._remember(origin, now + ROBOTS_LIFETIME, RobotsRules(content))
        elif self._may_retry(request, capture):
            not_before = now + back_off(request.attempt)
            self._wanted[origin] = RobotsRequest(request.url, 0, request.attempt + 1, not_before)
        else:
            self._remember(origin, now + _SECONDS_UNAVAILABLE, self._fallback(origin, content))

    def _may_retry(self, request: RobotsRequest, capture: Capture) -> bool:
        retries = self._options.retries
        if capture.failure is not None:
            return is_worth_retrying(capture) and request.attempt < retries
        if ignores_robots_of(self._options, request.url) or not retries:
            return False
        is_server_error = (capture.status or 0) >= 429
        return request.attempt < retries + is_server_error * _EXTRA_RETRIES_FOR_SERVER_ERRORS

    def _fallback(self, origin: str, failure: Failure) -> RobotsRules | Failure:
        if stored := self._hosts.robots(origin):
            return RobotsRules(stored[1])
        return RobotsRules() if ignores_robots_of(self._options, f"{origin}/") else failure

    def _remember(self, origin: str, expires: float, answer: RobotsRules | Failure) -> None:
        self._wanted.pop(origin, None)
        self._known.pop(origin, None)
        if len(self._known) >= _CACHE_SIZE:
            del self._known[next(iter(self._known))]
        self._known[origin] = (expires, answer)


def _robots_content(capture: Capture) -> bytes | Failure:
    """A missing file allows everything; a failing one allows nothing."""
    if capture.failure is not None:
        return capture.failure
    status = capture.status or 0
    if status >= 500 or status == 429:
        return Failure(Reason.ROBOTS_UNAVAILABLE, f"robots.txt answers with status {status}")
    if status >= 300:
        return b""
    content = decode_body(capture.headers, capture.body)
    if capture.truncated is Truncation.TIME:
        return Failure(Reason.TIMEOUT, "robots.txt did not arrive in time")
    if content.error or capture.truncated is Truncation.DISCONNECT:
        return Failure(Reason.ROBOTS_UNAVAILABLE, f"robots.txt: {content.error or 'cut off'}")
    if capture.truncated or len(content.data) > MAX_ROBOTS_SIZE:
        # Half a rule says something else than the whole.
        return content.data[:MAX_ROBOTS_SIZE].rpartition(b"\n")[0]
    return content.data
