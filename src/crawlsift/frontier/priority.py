"""Where a URL goes in its host's queue, when it is first found and when it is found again."""

from collections.abc import Iterable, Sequence

from crawlsift.discovery import UNKNOWN
from crawlsift.frontier.plugin import CrawlPlugin, Result
from crawlsift.page import Page, Role
from crawlsift.request import FilterReason, Priority, Request
from crawlsift.store.queue import KnownUrl
from crawlsift.store.spellings import UrlState

# The later a role stands here, the more is done with the response.
_PROCESSING = {
    role: n for n, role in enumerate((Role.ASSET, Role.FILE, Role.SITEMAP, Role.PAGE, Role.PROBE))
}

# How late a postponed URL is. Before these come the links of pages without words of their own.
VARIANT_LATENESS, JUNK_LATENESS = 899, 900


class Strategy:
    """Breadth-first. A focused crawl and a recrawl each override a part of this."""

    lease_size = 32
    """How many of a host's URLs may be chosen at once."""
    most_unjudged = 8
    """Verdicts come later than answers. So many of a host's pages are fetched on trust."""
    reranks_links = False
    """Whether a known link can gain by being found again."""
    limits_this_run = False
    """Whether the limits on pages and size are this run's, as opposed to the collection's."""
    retries_failures = True
    """Whether what may pass is tried once more at the end of the run."""
    reads_tdmrep = True
    """Whether an origin is asked for its tdmrep.json before its first page."""
    cutoff = Priority.BREADTH_FIRST[-1]
    """URLs further back than this wait for now."""
    last_cutoff = Priority.BREADTH_FIRST[-1]
    """How far back this run will ever go."""

    @property
    def plugins(self) -> list[CrawlPlugin]:
        """Those that belong to it."""
        return []

    def priorities(self, requests: Sequence[Request], found_on: Result) -> Iterable[int]:
        return map(breadth_first, requests)

    def postponed(self, lateness: int) -> int:
        """Return the priority for a lateness. That of 0 is the last before the postponed URLs."""
        return self.last_cutoff - Priority.LATE_PLACES + lateness

    def refill(self, now: float, *, is_idle: bool) -> bool:
        """Release more work if it is time. Return whether any may still come."""
        return False

    def spends_budget(self, request: Request, page: Page) -> bool:
        return is_new_page(request, page)

    def end(self, *, is_interrupted: bool) -> None:
        """Called when a run ends in good order."""


def with_priority(request: Request, proposed: int) -> Request:
    """Finish what was begun: assets, redirects and what has no depth, such as seeds and
    probes, go before a strategy's choice.
    """
    if request.role is Role.ASSET:
        return request._replace(priority=Priority.ASSET)
    is_urgent = request.depth == 0 or request.hops > 0
    return request._replace(priority=Priority.URGENT if is_urgent else proposed)


def lateness_of(link: Request, found_on: Result) -> int:
    """The longer a run of pages has brought nothing, the later its links are followed.

    So a gap in an archive is crossed before an endless calendar beside it has cost much.
    """
    if link.is_trusted or not found_on.is_page:
        return 0
    before = Priority.lateness(found_on.request.priority)
    if found_on.is_junk:
        return min(max(before + 1, JUNK_LATENESS), Priority.LATE_PLACES)
    return 0 if found_on.request.is_trusted else min(before + 1, VARIANT_LATENESS)


def breadth_first(request: Request) -> int:
    return Priority.BREADTH_FIRST[request.depth]


def recrawl_priority(number: int, turn: int = 0) -> int:
    """Revisits have one turn, 0 or 1, and new links the other. Sitemaps go before both."""
    return Priority.RECRAWL[1 + 2 * number + turn]


def is_new_page(request: Request, page: Page) -> bool:
    return page.role is Role.PAGE and page.has_content and not request.is_revisit


def rediscovered(known: KnownUrl, found: Request) -> Request | None:
    """Return what to queue for a known URL that was found again, if that changes anything."""
    if not _is_better(known, found):
        return None
    if found.role is known.role:
        if known.state is not UrlState.FILTERED and found.depth >= known.depth:
            found = found._replace(discovery=UNKNOWN)  # The way that first led there stays.
        priority, depth = min(found.priority, known.priority), min(found.depth, known.depth)
        found = found._replace(priority=priority, depth=depth)
    return found._replace(id=known.id, is_trusted=found.is_trusted or known.is_trusted)


def _is_better(known: KnownUrl, found: Request) -> bool:
    if known.state is UrlState.FILTERED:
        # One page's words for a link are warning enough, whatever others call it.
        return known.filtered != FilterReason.UNSAFE
    if known.role is Role.PROBE and found.may_be_page:
        return True  # What was asked for by a guess has turned out to be a page.
    gain = _PROCESSING[found.role] - _PROCESSING[known.role]
    if gain > 0 and found.role is not Role.FILE:
        return True  # It was only archived, and now it must be read.
    gains_trust = gain == 0 and found.is_trusted and not known.is_trusted
    match known.state:
        case UrlState.QUEUED:
            # To a recrawl, only what is new counts.
            is_sooner = found.priority < known.priority and found.priority not in Priority.RECRAWL
            return gains_trust or (is_sooner and (gain == 0 or known.role is Role.FILE))
        case UrlState.SUSPENDED:
            # A seed and the target of a redirect are asked for by name.
            lateness = Priority.lateness(found.priority), Priority.lateness(known.priority)
            leaves_junk = lateness[0] < JUNK_LATENESS <= lateness[1]
            return gains_trust or leaves_junk or found.priority == Priority.URGENT
        case UrlState.REDIRECTED:
            # A redirect may lead back to where it began, now with a cookie or in another spelling.
            return found.hops > 0 and gain >= 0
    return False
