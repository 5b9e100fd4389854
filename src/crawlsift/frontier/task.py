"""URLs on their way through the frontier."""

from dataclasses import dataclass

from crawlsift.frontier.scope import Refusal
from crawlsift.frontier.sitemaps import SitemapHints
from crawlsift.page import Role

ASSET_RANK = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """A URL that was found. It is remembered even if refused, so that it is counted once."""

    url: str
    key: str
    role: Role
    seed_id: int
    depth: int
    """Links from the seed. For a sitemap or an asset, how deeply it is nested in its kind."""
    hops: int = 0
    """Redirects that led here."""
    referrer_id: int | None = None
    refusal: Refusal | None = None
    hints: SitemapHints | None = None
    is_vouched: bool = True
    """False if only a page with nothing new links to it."""

    @property
    def rank(self) -> int:
        """A host's queue is served lowest first: finish what was begun, then go breadth-first."""
        if self.role is Role.ASSET:
            return ASSET_RANK
        return ASSET_RANK + 1 + (0 if self.hops else self.depth)


@dataclass(frozen=True, slots=True)
class Task:
    """A queued URL."""

    id: int
    url: str
    role: Role
    seed_id: int
    depth: int
    hops: int
    attempts: int
    referrer_id: int | None
    referrer: str | None
    is_vouched: bool = True

    @property
    def may_be_page(self) -> bool:
        return self.role in (Role.PAGE, Role.FILE)
