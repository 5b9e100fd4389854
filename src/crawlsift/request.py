"""URLs on their way through the frontier."""

from dataclasses import dataclass

from crawlsift.frontier.scope import ScopeReason
from crawlsift.frontier.sitemaps import SitemapHints
from crawlsift.page import Role

# A host's queue is served lowest rank first: finish what was begun, then follow the run's course.
ASSET_RANK = 0
URGENT_RANK = 1
RECRAWL_RANKS = range(2, 10**9)
FOCUS_RANKS = range(10**9, 10**9 + 1000)
BREADTH_FIRST_RANKS = range(FOCUS_RANKS.stop, 2 * 10**9)


def recrawl_rank(number: int, turn: int) -> int:
    """Revisits have one turn, 0 or 1, and new links the other. Sitemaps go before both."""
    return RECRAWL_RANKS[1 + 2 * number + turn]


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
    refusal: ScopeReason | None = None
    hints: SitemapHints | None = None
    is_vouched: bool = True
    """False if only a page with nothing new links to it."""
    detour: int = 0
    """How many pages in a row on the way to it were off the topic."""
    place: int | None = None
    """Its rank, if that is not to follow from its depth."""

    @property
    def rank(self) -> int:
        if self.role is Role.ASSET:
            return ASSET_RANK
        if self.hops or not self.depth:
            return URGENT_RANK
        return self.place or BREADTH_FIRST_RANKS[self.depth]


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
    detour: int = 0
    is_revisit: bool = False

    @property
    def may_be_page(self) -> bool:
        return self.role in (Role.PAGE, Role.FILE)
