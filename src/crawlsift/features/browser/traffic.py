"""Answering the requests of one page through the DevTools protocol's Fetch domain."""

import asyncio
import base64
import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from crawlsift.capture import Capture
from crawlsift.media import HTML_TYPES, MHTML_TYPE
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.wire.codings import decode_body

Event = dict[str, Any]
Command = tuple[str, dict[str, Any]]

_MOST_REQUESTS = 500
# A script that asks one address more often than this is polling, and will never be done.
_MOST_AWAITED_REPEATS = 8
# Redirects count too. A page that goes on beyond this would never hold still to be read.
MOST_NAVIGATIONS = 12
# Streams do not end, and the others show nothing.
_UNWANTED_TYPES = frozenset({"Media", "EventSource", "Ping", "Prefetch", "CSPViolationReport"})
_VITAL_TYPES = frozenset({"Script", "Stylesheet", "XHR", "Fetch"})
_BROWSERS_OWN_HEADER = re.compile(
    r"sec-.*|user-agent|referer|cookie|accept-(?:encoding|language)|upgrade-insecure-requests"
    r"|cache-control|pragma|priority|range|if-.*"
)
# The body is handed over decoded, and nothing may make the browser connect, prompt or save.
_DROPPED_HEADER = re.compile(
    r"(?:content|transfer)-encoding|content-(?:length|disposition)|alt-svc|link|nel|report-to"
    r"|reporting-endpoints|speculation-rules|(?:www|proxy)-authenticate|(?:accept|critical)-ch"
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")

Network = Callable[[Request], Future[Capture | None]]
"""Takes GET requests, each hop of a redirect on its own, and must return at once.

None blocks the request; an answer no longer needed is cancelled.
"""


class Traffic:
    def __init__(self, capture: Capture, network: Network) -> None:
        self._main: Capture | None = capture
        self._network = network
        self._repeats: Counter[str] = Counter()
        self._url = capture.url
        self._main_frame: str | None = None
        self._navigations = 0
        self.start_url = _start_url(capture)
        self.loaded: dict[str, None] = {}
        self.outstanding = 0
        self.answered = 0
        self.blocked = 0
        self.allows_navigation = True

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
        request = event["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if self._main is not None and event["resourceType"] == "Document":
            main, self._main, self._main_frame = self._main, None, event.get("frameId")
            return _main_response(main)
        if event["resourceType"] == "Document" and event.get("frameId") == self._main_frame:
            self._navigations += 1
            if self.is_restless:
                return refusal(event)
        if request["method"] == "OPTIONS" and headers.get("access-control-request-method") == "GET":
            return _preflight_response(headers)
        capture = await self._fetch(event, headers) if self._is_wanted(event, headers) else None
        if capture is None or capture.status is None or capture.failure is not None:
            self.blocked += event["resourceType"] in _VITAL_TYPES
            return refusal(event)
        if event["resourceType"] == "Document" and not self.allows_navigation:
            return refusal(event)  # It was asked for in time, but the page is now being read.
        content = decode_body(capture.headers, capture.body)
        if content.error or not 200 <= capture.status < 600:
            return refusal(event)
        self.loaded[request["url"]] = None
        return _response(capture.status, list(capture.headers.fields), content.data)

    def _is_wanted(self, event: Event, headers: dict[str, str]) -> bool:
        request, kind = event["request"], event["resourceType"]
        is_icon = kind == "Other" and headers.get("accept", "").startswith("image/")
        return (
            request["method"] == "GET"
            and request["url"].startswith(("http://", "https://"))
            and kind not in _UNWANTED_TYPES
            and not is_icon
            and headers.get("accept") != "text/event-stream"
            and "prefetch" not in headers.get("sec-purpose", "")
            and (self.allows_navigation or kind != "Document")
            and self._repeats.total() < _MOST_REQUESTS
        )

    async def _fetch(self, event: Event, headers: dict[str, str]) -> Capture | None:
        url = event["request"]["url"]
        is_from_script = event["resourceType"] in ("XHR", "Fetch")
        address = url.partition("?")[0] if is_from_script else url
        self._repeats[address] += 1
        is_awaited = self._repeats[address] <= _MOST_AWAITED_REPEATS
        passed_on = tuple(
            (name, value)
            for name, value in headers.items()
            if not _BROWSERS_OWN_HEADER.fullmatch(name)
            and (name != "accept" or (is_from_script and value != "*/*"))
        )
        self.outstanding += is_awaited
        try:
            request = Request(url, Role.ASSET, referrer=headers.get("referer"), headers=passed_on)
            return await asyncio.wrap_future(self._network(request))
        finally:
            self.outstanding -= is_awaited
            self.answered += is_awaited


def refusal(event: Event) -> Command:
    # An aborted navigation leaves the page in place; any other failure shows an error page.
    reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
    return "Fetch.failRequest", {"errorReason": reason}


def _start_url(capture: Capture) -> str:
    """Neither made-up address is ever opened: the first request is answered with the capture."""
    if capture.headers.media_type == MHTML_TYPE:
        return "file:///page.mhtml"  # From any other scheme, Chromium would download it.
    is_web_url = capture.url.startswith(("http://", "https://"))
    return capture.url if is_web_url else "http://page.invalid/"


def _main_response(capture: Capture) -> Command:
    fields = list(capture.headers.fields)
    if capture.headers.media_type not in HTML_TYPES:
        fields = [field for field in fields if field[0] != "content-type"]
        fields.append(("content-type", "text/html"))
    body = decode_body(capture.headers, capture.body).data
    if capture.headers.media_type == MHTML_TYPE and b"\r\n" not in body[:1000]:
        body = body.replace(b"\n", b"\r\n")  # Chromium shows nothing unless lines end so.
    # With some statuses Chromium would show a page of its own.
    return _response(200, fields, body)


def _preflight_response(headers: dict[str, str]) -> Command:
    """Only GET is ever sent, and the server still has its say in the answer to that."""
    fields = [
        ("access-control-allow-origin", headers.get("origin", "*")),
        ("access-control-allow-headers", headers.get("access-control-request-headers", "")),
        ("access-control-allow-credentials", "true"),
    ]
    return _response(204, fields, b"")


def _response(status: int, fields: list[tuple[str, str]], body: bytes) -> Command:
    headers = [
        {"name": name, "value": _CONTROL_CHARACTER.sub(" ", value)}
        for name, value in fields
        if _HEADER_NAME.fullmatch(name) and not _DROPPED_HEADER.fullmatch(name)
    ]
    return "Fetch.fulfillRequest", {
        "responseCode": status,
        "responsePhrase": "Status",  # Without one, Chromium rejects codes that it does not know.
        "responseHeaders": headers,
        "body": base64.b64encode(body).decode(),
    }
