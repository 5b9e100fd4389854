"""Answering what a page asks for in the browser: from the web, from an archive, or not at all."""

from collections import OrderedDict
from collections.abc import Iterable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import NamedTuple

from crawlsift.capture import Capture
from crawlsift.discovery import Hop
from crawlsift.engine.fetch_source import FetchSource
from crawlsift.features.browser.traffic import ANEW
from crawlsift.frontier.politeness import is_worth_retrying
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import stored_answer
from crawlsift.urls import is_same_site, split, web_url

_CACHE_BYTES = 48 * 2**20
# Who we are, and how the bytes travel, is not for a page's scripts to say.
_OUR_OWN_FIELDS = frozenset(
    {
        *("host", "user-agent", "cookie", "referer", "connection", "upgrade", "range", "te"),
        *(
            "accept-encoding",
            "content-length",
            "transfer-encoding",
            "proxy-authorization",
            "expect",
        ),
    }
)
# A request that differs only in these gets the same answer often enough.
_INCIDENTAL_FIELDS = ("accept", "origin")

_Key = tuple[str, tuple[tuple[str, str], ...]]


class Subresource(NamedTuple):
    """A request of the browser, waiting for its answer."""

    request: Request
    page: Capture
    answer: Future[Capture | None]

    def fulfil(self, capture: Capture | None) -> None:
        """None, or a capture that failed, blocks the request."""
        with suppress(InvalidStateError):  # The page has stopped waiting.
            self.answer.set_result(capture if capture and capture.failure is None else None)


def block_all(subresources: Iterable[Subresource]) -> None:
    for subresource in subresources:
        subresource.fulfil(None)


def serve_from_archive(collection: Collection, subresources: Iterable[Subresource]) -> None:
    """Answer as a replay tool does: with the capture nearest in time to the page's."""
    for subresource in subresources:
        asked, moment = subresource.request, subresource.page.fetched_at
        row = None if asked.role is Role.FILE else collection.records.nearest(asked.key, moment)
        subresource.fulfil(stored_answer(collection, row) if row else None)


class LiveSubresources:
    """Fetched by the scheduler, under robots.txt, politeness and the address guard.

    Answers are remembered, since every page of a site asks for the same styles and scripts.
    """

    def __init__(self, source: FetchSource) -> None:
        self._scheduler, self._frontier = source.scheduler, source.frontier
        self._pending: dict[_Key, tuple[Future[Capture], list[Subresource]]] = {}
        self._cache: OrderedDict[_Key, Capture] = OrderedDict()
        self._cached_bytes = 0

    def serve(self, subresources: Iterable[Subresource]) -> None:
        for subresource in subresources:
            self._take(subresource)
        for key, (answer, waiting) in list(self._pending.items()):
            if answer.cancelled():  # It has been excluded meanwhile.
                block_all(self._pending.pop(key)[1])
            elif answer.done():
                del self._pending[key]
                self._remember(key, answer.result())
                for subresource in waiting:
                    subresource.fulfil(answer.result())
            elif all(subresource.answer.done() for subresource in waiting):
                del self._pending[key]
                answer.cancel()

    def _take(self, subresource: Subresource) -> None:
        asked, page, scope = subresource.request, subresource.page, self._frontier.scope
        if (url := web_url(asked.url)) is None or self._is_forgery(asked, page):
            subresource.fulfil(None)
            return
        row = self._frontier.collection.queue.look_up([page.key]).get(page.key)
        discovery = page.discovery.then(Hop.EMBED, page.url, row.id if row else None)
        request = asked._replace(
            url=url,
            seed=page.seed,
            referrer=web_url(asked.referrer or ""),
            discovery=page.discovery if asked.role is Role.PROBE else discovery,
        )
        if asked.role is Role.FILE or scope.excludes(request) or scope.is_unsafe(url):
            self._frontier.add_asset_of_browser(url, page.seed, discovery)
            subresource.fulfil(None)
        else:
            self._fetch(request, subresource)

    def _is_forgery(self, request: Request, page: Capture) -> bool:
        """One site must not act on another with the user's login, or with the guard's leave."""
        if request.method != "POST" or is_same_site(request.url, page.url):
            return False
        scope, hostname = self._frontier.scope, split(request.url).hostname
        is_named = any(split(url).hostname == hostname for url in scope.seed_at)
        return is_named or scope.secrets.has_any_for(request.url)

    def _fetch(self, request: Request, subresource: Subresource) -> None:
        headers = tuple(
            (name, value)
            for name, value in subresource.request.headers
            if name not in _OUR_OWN_FIELDS and f"{name}{value}".isprintable()
        )
        telling = tuple(field for field in headers if field[0] not in _INCIDENTAL_FIELDS)
        key = (request.key if request.method == "POST" else request.url, telling)
        if key in self._cache:
            self._cache.move_to_end(key)
            subresource.fulfil(self._cache[key])
            return
        if key not in self._pending:
            request = request._replace(headers=headers)
            self._pending[key] = self._scheduler.request_out_of_turn(request), []
        self._pending[key][1].append(subresource)

    def _remember(self, key: _Key, capture: Capture) -> None:
        if is_worth_retrying(capture) or ANEW in key[1]:
            return
        self._cache[key] = capture
        self._cached_bytes += _weight(capture)
        while self._cached_bytes > _CACHE_BYTES:
            self._cached_bytes -= _weight(self._cache.popitem(last=False)[1])


def _weight(capture: Capture) -> int:
    return len(capture.body) + 4096  # About what its headers and objects take.
