"""Asking each origin for its tdmrep.json, before its first page and at most once a day."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from crawlsift.capture import Capture, Reason
from crawlsift.discovery import Hop
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.politeness import back_off, is_worth_retrying
from crawlsift.media import TDMREP_PATH
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.robots import ROBOTS_LIFETIME
from crawlsift.store.opt_outs import may_be_site_file
from crawlsift.urls import is_http, split

_MOST_REDIRECTS = 5
_MOST_REMEMBERED = 50_000


class TdmrepRequests:
    """The answers become records like any other. ``store/opt_outs.py`` reads them there."""

    def __init__(self, frontier: Frontier, send: Callable[[Request], Future[Capture]]) -> None:
        """``send`` puts a request before its host's queue, under robots.txt and politeness."""
        self._frontier, self._send = frontier, send
        self._hosts = frontier.collection.hosts
        self._asked_at: dict[str, float] = {}

    def ask_before(self, request: Request, now: float) -> bool:
        """Tell whether the request must wait for one that was sent off just now."""
        if not (request.may_be_page and self._frontier.strategy.reads_tdmrep):
            return False
        url = split(request.url).origin + TDMREP_PATH
        if now < self._asked_at.get(url, 0) + ROBOTS_LIFETIME or not is_http(url):
            return False
        if len(self._asked_at) >= _MOST_REMEMBERED:
            del self._asked_at[next(iter(self._asked_at))]
        answered_at, _ = self._hosts.robots(url) or (0, b"")
        is_due = now >= answered_at + ROBOTS_LIFETIME
        self._asked_at[url] = now if is_due else answered_at
        if is_due:
            discovery = request.leads_to(Hop.PREREQUISITE)
            self._ask(url, Request(url, Role.ROBOTS, seed=request.seed, discovery=discovery))
        return is_due

    def _ask(self, first_url: str, request: Request) -> None:
        self._send(request).add_done_callback(partial(self._receive, first_url, request))

    def _receive(self, first_url: str, request: Request, answer: Future[Capture]) -> None:
        if answer.cancelled():  # It is excluded.
            return
        capture, now = answer.result(), self._frontier.clock.time()
        target = capture.redirect_target
        if target and may_be_site_file(target) and request.hops < _MOST_REDIRECTS:
            discovery = request.leads_to(Hop.REDIRECT)
            self._ask(
                first_url, request._replace(url=target, hops=request.hops + 1, discovery=discovery)
            )
        elif self._may_retry(request, capture):
            self._ask(first_url, request._replace(attempts=1, not_before=now + back_off(0)))
        elif capture.status in (404, 410) or 0 < (capture.status or 0) < 400:
            self._hosts.put_robots(first_url, now, b"")  # After any other, the next run asks again.

    def _may_retry(self, request: Request, capture: Capture) -> bool:
        """The host's pages are waiting, so there is one more try, and none after a timeout."""
        is_slow = capture.failure is not None and capture.failure.reason is Reason.TIMEOUT
        has_try = request.attempts < min(self._frontier.options.retries, 1)
        return has_try and is_worth_retrying(capture) and not is_slow
