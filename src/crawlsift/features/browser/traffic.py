"""Deciding on the requests of one page, and counting them."""

import asyncio
import base64
import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future

from crawlsift.analysis.side_effects import is_unsafe_link
from crawlsift.capture import Capture
from crawlsift.features.browser.answers import (
    Command,
    Event,
    captured_response,
    main_response,
    preflight_response,
    refusal,
)
from crawlsift.features.browser.cookies import ScriptCookies
from crawlsift.media import MHTML_TYPE
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.urls import is_http, split, without_fragment

_MOST_REQUESTS = 500
MOST_POSTS, LARGEST_POST = 100, 2**20
# A script that asks one address more often than this is polling, and will never be done.
_MOST_AWAITED_REPEATS = 8
# Redirects count too. A page that goes on beyond this would never hold still to be read.
MOST_NAVIGATIONS = 12
# Streams do not end, and the others show nothing.
_UNWANTED_TYPES = frozenset({"EventSource", "Ping", "Prefetch", "CSPViolationReport"})
_FROM_SCRIPTS = frozenset({"XHR", "Fetch"})
_VITAL_TYPES = frozenset({"Script", "Stylesheet", *_FROM_SCRIPTS})
_BROWSERS_OWN_HEADER = re.compile(
    r"sec-.*|user-agent|referer|cookie|accept-(?:encoding|language)|upgrade-insecure-requests"
    r"|cache-control|pragma|priority|range|if-.*"
)
ANEW = ("cache-control", "no-cache")
"""The field of a request for which an earlier answer will not do."""

Network = Callable[[Request], Future[Capture | None]]
"""Takes each hop of a redirect on its own, and must return at once.

None blocks the request; an answer no longer needed is cancelled. The role is that of an asset, but
that of a probe if the page reloads itself, and of a file for a recording, which is not waited for.
"""


class Traffic:
    def __init__(
        self, capture: Capture, network: Network, cookies: ScriptCookies, *, allows_post: bool
    ) -> None:
        self._main: Capture | None = capture
        self._network = network
        self._allows_post = allows_post
        self._repeats: Counter[str] = Counter()
        self._cookies_sent: dict[str, str] = {}
        self._url = capture.url
        self._main_frame: str | None = None
        self._navigations = self._posts_sent = 0
        self.cookies = cookies
        self.start_url = _start_url(capture)
        self.loaded: dict[str, None] = {}
        self.posts: dict[str, None] = {}
        self.asked = self.outstanding = self.answered = self.successes = 0
        self.blocked = self.blocked_posts = 0
        self.allows_navigation = True
        self.is_clicked = False
        """Whether crawlsift has begun to click on the page's tabs and buttons."""

    @property
    def is_restless(self) -> bool:
        """Whether the page has reloaded or moved on so often that it is now kept where it is."""
        return self._navigations > MOST_NAVIGATIONS

    def public_url(self, shown: str) -> str | None:
        """Return the URL in the address bar, unless it is one that was made up for the browser."""
        is_made_up = self.start_url != self._url and shown.startswith(self.start_url)
        return (self._url or None) if is_made_up else shown

    async def answer(self, event: Event) -> Command:
        """Return the command that lets a paused request go on."""
        kind, method = event["resourceType"], event["request"]["method"]
        headers = {name.lower(): value for name, value in event["request"]["headers"].items()}
        if self._main is not None and kind == "Document":
            main, self._main, self._main_frame = self._main, None, event.get("frameId")
            self.cookies.note_answer(main)
            return main_response(main)
        self._navigations += self._is_navigation(event)
        if method == "OPTIONS" and headers.get("access-control-request-method") in ("GET", "POST"):
            return preflight_response(headers)
        self.asked += 1
        request = self._request(event, headers) if self._is_wanted(event, headers) else None
        if request and request.role is Role.FILE:
            self.loaded[request.url] = None
            self._network(request)
            return refusal(event)
        capture = await self._fetch(request, kind, headers) if request else None
        # A document may have been asked for in time, and the page be read by now.
        is_usable = capture and capture.failure is None and self._may_navigate(event)
        response = (
            captured_response(capture, headers.get("range", "")) if capture and is_usable else None
        )
        if not (request and capture and response):
            self.blocked += kind in _VITAL_TYPES
            self.blocked_posts += (
                method == "POST" and kind in _FROM_SCRIPTS and not self._allows_post
            )
            return refusal(event)
        self.cookies.note_answer(capture)
        self.successes += 1
        if method == "POST":
            self.posts[request.key] = None
        else:
            self.loaded[request.url] = None
        return response

    def _is_navigation(self, event: Event) -> bool:
        return bool(
            event["resourceType"] == "Document" and event.get("frameId") == self._main_frame
        )

    def _may_navigate(self, event: Event) -> bool:
        """A tab may well load a frame."""
        if self._is_navigation(event):
            return self.allows_navigation and not self.is_restless
        return event["resourceType"] != "Document" or self.allows_navigation or self.is_clicked

    def _is_wanted(self, event: Event, headers: dict[str, str]) -> bool:
        url, method, kind = (
            event["request"]["url"],
            event["request"]["method"],
            event["resourceType"],
        )
        is_icon = kind == "Other" and headers.get("accept", "").startswith("image/")
        may_post = self._allows_post and kind in _FROM_SCRIPTS and self._posts_sent < MOST_POSTS
        return (
            (method == "GET" or (method == "POST" and may_post))
            and is_http(url)
            and kind not in _UNWANTED_TYPES
            and not is_icon
            and headers.get("accept") != "text/event-stream"
            and "prefetch" not in headers.get("sec-purpose", "")
            and self._may_navigate(event)
            and not ((method == "POST" or self.is_clicked) and is_unsafe_link(url))
            and self._repeats.total() < _MOST_REQUESTS
        )

    def _request(self, event: Event, headers: dict[str, str]) -> Request | None:
        url, kind = event["request"]["url"], event["resourceType"]
        passed_on = tuple(
            (name, value)
            for name, value in headers.items()
            if not _BROWSERS_OWN_HEADER.fullmatch(name)
            and (name != "accept" or (kind in _FROM_SCRIPTS and value != "*/*"))
        )
        request = Request(url, Role.ASSET, referrer=headers.get("referer"), headers=passed_on)
        if kind == "Media":
            self._repeats[url] += 1
            return request._replace(role=Role.FILE)
        if self._is_navigation(event) and url == without_fragment(self._url):
            return request._replace(role=Role.PROBE, headers=(*passed_on, ANEW))
        if event["request"]["method"] == "POST":
            if (body := _body(event)) is None:
                return None
            request = request._replace(method="POST", body=body)
            self._posts_sent += 1
        cookie = headers.get("cookie", "")
        is_repeat = request.key in self._cookies_sent
        has_new_cookies = self._cookies_sent.setdefault(request.key, cookie) != cookie
        if has_new_cookies or (is_repeat and request.method == "POST"):
            return request._replace(headers=(*passed_on, ANEW))
        return request

    async def _fetch(self, request: Request, kind: str, headers: dict[str, str]) -> Capture | None:
        # A click and a POST each ask for something of their own at one address.
        is_told_apart = self.is_clicked or request.method == "POST" or kind not in _FROM_SCRIPTS
        address = request.key if is_told_apart else request.url.partition("?")[0]
        self._repeats[address] += 1
        is_awaited = self._repeats[address] <= _MOST_AWAITED_REPEATS
        self.outstanding += is_awaited
        try:
            await self.cookies.before_request(split(request.url).origin, headers.get("cookie", ""))
            return await asyncio.wrap_future(self._network(request))
        finally:
            self.outstanding -= is_awaited
            self.answered += is_awaited


def _body(event: Event) -> bytes | None:
    """Chromium does not show a file or a stream that is being uploaded."""
    entries = event["request"].get("postDataEntries", [])
    is_whole = all("bytes" in entry for entry in entries)
    if not is_whole or (event["request"].get("hasPostData") and not entries):
        return None
    body = b"".join(base64.b64decode(entry["bytes"]) for entry in entries)
    return body if len(body) <= LARGEST_POST else None


def _start_url(capture: Capture) -> str:
    """Neither made-up address is ever opened: the first request is answered with the capture."""
    if capture.headers.media_type == MHTML_TYPE:
        return "file:///page.mhtml"  # From any other scheme, Chromium would download it.
    is_web_url = capture.url.startswith(("http://", "https://"))
    return capture.url if is_web_url else "http://page.invalid/"
