"""A URL to fetch, from the moment it is found until it has its answer."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from crawlsift.discovery import UNKNOWN, Discovery, Hop
from crawlsift.page import Role
from crawlsift.urls import request_key


class Priority:
    """A host's queue is served lowest first. ``frontier.priority`` decides where a URL goes,
    with the run's ``Strategy``: breadth first, or that of the focus or the recrawl.

    Collections store these numbers, so they cannot change.
    """

    ASSET = 0
    URGENT = 1
    RECRAWL = range(2, 10**9)
    FOCUSED = range(10**9, 10**9 + 1000)
    BREADTH_FIRST = range(10**9 + 1000, 2 * 10**9)
    LATE_PLACES = 1000
    """The end of the recrawl's band, and of the last, is for what a guess has postponed."""

    @classmethod
    def lateness(cls, priority: int) -> int:
        """Return 0 for a URL that is not postponed, and else how far it is."""
        band = cls.RECRAWL if priority in cls.RECRAWL else cls.BREADTH_FIRST
        return max(0, priority - band[-1] + cls.LATE_PLACES)


class FilterReason(StrEnum):
    """Why a URL that was found is not queued."""

    OUT_OF_SCOPE = "out_of_scope"
    EXCLUDED = "excluded"
    TOO_DEEP = "too_deep"
    OFF_TOPIC = "off_topic"
    UNSAFE = "unsafe"
    STREAM_LIMIT = "stream_limit"
    NOFOLLOW = "nofollow"
    CAPTCHA_LINK = "captcha_link"
    INVALID = "invalid"
    """An error page's relative link, which names another URL wherever that page is shown."""
    WALL_TARGET = "wall_target"
    """Where a host sent a URL while it was putting up walls."""
    DECLINED = "declined"
    """By the caller's ``follow``. It holds for that run alone."""


UNFOLLOWED = (
    FilterReason.NOFOLLOW,
    FilterReason.CAPTCHA_LINK,
    FilterReason.INVALID,
    FilterReason.WALL_TARGET,
)
"""These lie with the page that had the link. What any other page says of the URL goes first."""


class SitemapHints(NamedTuple):
    lastmod: datetime | None = None
    changefreq: str | None = None
    priority: float | None = None


class Request(NamedTuple):
    """A tuple, since a page makes hundreds, and a frozen dataclass takes four times as long."""

    url: str
    role: Role

    # How it was found.
    seed_id: int = 0
    seed: str | None = None
    referrer_id: int | None = None
    referrer: str | None = None
    """For the Referer header, and so the same all along a chain of redirects."""
    depth: int = 0
    """Links from the seed. For a sitemap or an asset, how deeply it is nested in its kind."""
    hops: int = 0
    """Redirects that led here."""
    is_trusted: bool = True
    """False if only pages with nothing new link to it."""
    tunnelling_depth: int = 0
    """How many pages in a row on the way to it were off the topic."""
    hints: SitemapHints | None = None
    discovery: Discovery = UNKNOWN

    # What the frontier made of it.
    filtered: FilterReason | None = None
    priority: int = Priority.URGENT
    id: int | None = None
    """Its row in the queue. Requests for robots.txt and those of a browser have none."""
    attempts: int = 0
    not_before: float = 0
    is_revisit: bool = False
    """Whether the URL has a history of visits."""

    # How it is sent.
    method: Literal["GET", "HEAD", "POST"] = "GET"
    body: bytes = b""
    headers: tuple[tuple[str, str], ...] = ()
    """Further fields, with lower-case names."""
    max_body_size: int = 0

    @property
    def key(self) -> str:
        return request_key(self.url, self.method, self.body)

    @property
    def may_be_page(self) -> bool:
        return self.role in (Role.PAGE, Role.FILE)

    @property
    def is_seed(self) -> bool:
        """True also of where a seed redirects to."""
        return self.depth == 0 and self.may_be_page

    def leads_to(self, hop: Hop, depth: int | None = None) -> Discovery:
        """Return the discovery of what is found here. Without a depth, it has this one's."""
        return self.discovery.then(hop, self.url, self.id, depth)

    def as_probe(self) -> "Request":
        """Return the request that asks for this URL once more, past the queue."""
        return Request(
            self.url, Role.PROBE, seed=self.seed, referrer=self.referrer, discovery=self.discovery
        )
