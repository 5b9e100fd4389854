"""What a server sent, whether just now or to another crawler years ago."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from crawlsift.discovery import UNKNOWN, Discovery
from crawlsift.page import Role, WarcLocation
from crawlsift.rendering import Rendering
from crawlsift.urls import request_key, route_of, web_url
from crawlsift.wire.head import Headers

UNVERIFIED_NOTE = "the certificate was not verified (--insecure)"

_NO_RENDERING = Rendering()
_REQUEST_LINE = re.compile(rb"([A-Z]{3,20}) ")
_RANGE_REQUEST = re.compile(rb"^range:", re.IGNORECASE | re.MULTILINE)
_RANGE_FROM_START = re.compile(r"bytes[ =]0-([0-9]{1,18})/([0-9]{1,18})", re.IGNORECASE)
_REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})


class Reason(StrEnum):
    """Why a URL has no content."""

    DNS = "dns"
    CONNECT = "connect"
    TLS = "tls"
    PROXY = "proxy"
    TIMEOUT = "timeout"
    DISCONNECT = "disconnect"
    PROTOCOL = "protocol"
    DECODE = "decode"
    DAMAGED = "damaged"
    ANALYSIS = "analysis"
    TOO_LARGE = "too_large"
    BAD_REDIRECT = "bad_redirect"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    ROBOTS_UNAVAILABLE = "robots_unavailable"
    ORIGINAL_MISSING = "original_missing"
    ROBOTS = "robots"
    PRIVATE_ADDRESS = "private_address"
    TRAP = "trap"
    URL_RULE = "url_rule"
    MIRROR = "mirror"
    FORM = "form"
    JUNK_LINK = "junk_link"

    @property
    def is_our_choice(self) -> bool:
        """Whether the URL was skipped on purpose, as opposed to having failed."""
        return self in (Reason.ROBOTS, Reason.PRIVATE_ADDRESS, Reason.MIRROR, *GUESSES)


GUESSES = (Reason.TRAP, Reason.URL_RULE, Reason.JUNK_LINK, Reason.FORM)
"""The skips that --no-guessing turns off."""


class Truncation(StrEnum):
    """The values of WARC-Truncated."""

    LENGTH = "length"
    TIME = "time"
    DISCONNECT = "disconnect"
    UNSPECIFIED = "unspecified"


@dataclass(frozen=True, slots=True)
class Failure:
    reason: Reason
    detail: str
    transient: bool = False
    """Whether trying again may help."""


@dataclass(frozen=True, slots=True)
class Original:
    """The record that holds a revisit's payload."""

    record_id: str
    url: str
    fetched_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class PageContext:
    """What the rest of a collection knows about a page."""

    offsite_redirects: frozenset[str] = frozenset()
    """The duplicate keys of those of its links that redirect to another site."""
    resources: tuple[str, ...] = ()
    """What it loaded from other sites."""
    template: frozenset[int] = frozenset()

    def __len__(self) -> int:
        return len(self.offsite_redirects) + len(self.resources)


@dataclass(frozen=True, kw_only=True)
class Capture:
    """One exchange: a response, possibly partial, or the failure to get one."""

    record_id: str
    url: str
    """That of a script application's page ends in its route, which the server never sees."""
    fetched_at: datetime | None = None
    """When the exchange began, in UTC."""
    role: Role | None = None
    """Why the URL was requested, if that is known."""
    seed: str | None = None
    discovery: Discovery = UNKNOWN
    status: int | None = None
    headers: Headers = field(default_factory=Headers)
    body: bytes = field(default=b"", repr=False)
    """As received: still chunked, still compressed."""
    response_head: bytes = field(default=b"", repr=False)
    request_head: bytes = field(default=b"", repr=False)
    request_body: bytes = field(default=b"", repr=False)
    address: str | None = None
    latency: float | None = None
    """Seconds from the request to the first byte of the response."""
    duration: float | None = None
    """Seconds from ``fetched_at`` to the end of the exchange."""
    truncated: Truncation | None = None
    failure: Failure | None = None
    payload_digest: str | None = None
    is_revisit: bool = False
    refers_to: str | None = None
    """The URL of a revisit's original, or the id of the capture that a rendering shows."""
    original: Original | None = None
    rendering: Rendering | None = None
    loaded_by: str | None = None
    """The page for which a browser fetched this."""
    context: PageContext = PageContext()
    notes: tuple[str, ...] = ()
    warc: WarcLocation | None = None

    @property
    def id(self) -> str:
        """The same in every audit. Some tools reuse record ids, so URL and date take part."""
        name = f"{self.record_id} {self.url} {self.fetched_at}"
        return hashlib.blake2b(name.encode(errors="replace"), digest_size=10).hexdigest()

    @property
    def method(self) -> str:
        """An archive without request records is taken to hold answers to GET."""
        line = _REQUEST_LINE.match(self.request_head)
        return line[1].decode() if line else "GET"

    @property
    def key(self) -> str:
        method = self.method
        # Players ask for nothing but ranges, so these are all there is of a recording.
        is_played = (self.headers.media_type or "").startswith(("video/", "audio/"))
        if self.is_side_answer and (method == "HEAD" or (method == "GET" and not is_played)):
            method = f"{method}-{self.status}"
        return request_key(self.url, method, self.request_body)

    @property
    def is_side_answer(self) -> bool:
        """Whether another tool asked for something else than the whole content of the URL.

        crawlsift's own captures have a role, which says what they were asked for.
        """
        if self.role is not None or self.status == 304:
            return False
        return self.method != "GET" or (self.status in (206, 416) and self._answers_range)

    @property
    def _answers_range(self) -> bool:
        if (stated := self.headers.get("content-range")) is None:
            is_multipart = self.headers.media_type == "multipart/byteranges"
            return is_multipart or bool(_RANGE_REQUEST.search(self.request_head))
        span = _RANGE_FROM_START.fullmatch(stated)
        return not (span and int(span[1]) + 1 == int(span[2]))

    @property
    def lacks_payload(self) -> bool:
        """Whether it only says that the content is that of an earlier capture."""
        return self.status == 304 or (self.is_revisit and not self.body)

    @property
    def size(self) -> int:
        """Roughly the memory that it takes."""
        rendering = self.rendering or _NO_RENDERING
        pictures = filter(None, (rendering.screenshot, rendering.screenshot_whole))
        return len(self.body) + len(rendering.dom) + sum(map(len, pictures))

    @property
    def body_size(self) -> int | None:
        """Bytes of the body as it was sent, also where a revisit has left it out."""
        if self.failure is not None:
            return None
        is_left_out = self.is_revisit and not self.body and self.status != 304
        return self.headers.content_length if is_left_out else len(self.body)

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECT_STATUSES and bool(self.headers.get("location"))

    @property
    def redirect_target(self) -> str | None:
        """Where a redirect leads, if that is a URL which can be requested."""
        if not self.is_redirect:
            return None
        target = web_url(self.headers.get("location") or "", self.url)
        return target and target + route_of(self.url)  # Browsers carry a fragment along.


def content_id(content: bytes) -> str:
    """Return a record id for a capture that came without one."""
    return f"urn:sha1:{hashlib.sha1(content, usedforsecurity=False).hexdigest()}"
