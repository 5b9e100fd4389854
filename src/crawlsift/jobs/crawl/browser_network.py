"""The browser's way out: errands of the scheduler, under robots.txt, politeness and the guard."""

from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field

from crawlsift.analysis.side_effects import is_unsafe_link
from crawlsift.capture import Capture
from crawlsift.engine.scheduler import Scheduler
from crawlsift.fetch.request import Request
from crawlsift.frontier.politeness import is_worth_retrying
from crawlsift.frontier.scope import Scope
from crawlsift.jobs.browsing import Wish
from crawlsift.options.declarations import Options
from crawlsift.options.settings import secrets_of
from crawlsift.page import Role
from crawlsift.urls import web_url

_CACHE_BYTES = 48 * 2**20
# Who we are, and how the bytes travel, is not for a page's scripts to say.
_OUR_OWN_FIELDS = frozenset(
    {
        *("host", "user-agent", "cookie", "referer", "connection", "upgrade", "range", "te"),
        *("accept-encoding", "content-length", "transfer-encoding", "proxy-authorization"),
    }
)
# A request that differs only in these gets the same answer often enough.
_INCIDENTAL_FIELDS = ("accept", "origin")

_Key = tuple[str, tuple[tuple[str, str], ...]]


@dataclass(slots=True)
class _Errand:
    answer: Future[Capture]
    wishes: list[Wish] = field(default_factory=list)


class BrowserNetwork:
    """Remembers answers, since every page of a site asks for the same styles and scripts."""

    def __init__(self, scheduler: Scheduler, scope: Scope, options: Options) -> None:
        self._scheduler = scheduler
        self._seeds = {seed.url: seed for seed in scope.seeds.values()}
        self._max_body_size, self._secrets = options.max_body_size, secrets_of(options)
        self._errands: dict[_Key, _Errand] = {}
        self._cache: OrderedDict[_Key, Capture] = OrderedDict()
        self._cached_bytes = 0

    def serve(self, wishes: Iterable[Wish]) -> None:
        for wish in wishes:
            self._take(wish)
        for key, errand in list(self._errands.items()):
            if errand.answer.done():
                self._remember(key, capture := errand.answer.result())
                for wish in self._errands.pop(key).wishes:
                    wish.grant(capture)
            elif all(wish.answer.done() for wish in errand.wishes):
                self._errands.pop(key).answer.cancel()

    def _take(self, wish: Wish) -> None:
        url = web_url(wish.request.url)
        if url is None or self._seeds[wish.page.seed or ""].excludes(url) or self._is_unsafe(url):
            wish.grant(None)
            return
        headers = tuple(
            (name, value)
            for name, value in wish.request.headers
            if name not in _OUR_OWN_FIELDS and f"{name}{value}".isprintable()
        )
        key = (url, tuple(header for header in headers if header[0] not in _INCIDENTAL_FIELDS))
        if key in self._cache:
            self._cache.move_to_end(key)
            wish.grant(self._cache[key])
            return
        if key not in self._errands:
            request = Request(
                url=url,
                role=Role.ASSET,
                max_body_size=self._max_body_size,
                seed=wish.page.seed,
                referrer=web_url(wish.request.referrer or ""),
                headers=headers,
            )
            self._errands[key] = _Errand(self._scheduler.run_errand(request))
        self._errands[key].wishes.append(wish)

    def _is_unsafe(self, url: str) -> bool:
        return self._secrets.has_any_for(url) and is_unsafe_link(url)

    def _remember(self, key: _Key, capture: Capture) -> None:
        if is_worth_retrying(capture):
            return
        self._cache[key] = capture
        self._cached_bytes += _weight(capture)
        while self._cached_bytes > _CACHE_BYTES:
            self._cached_bytes -= _weight(self._cache.popitem(last=False)[1])


def _weight(capture: Capture) -> int:
    return len(capture.body) + 4096  # About what its headers and objects take.
