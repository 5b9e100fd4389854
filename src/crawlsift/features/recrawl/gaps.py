"""``recrawl --only incomplete``: fetching what pages lack, and not the pages."""

from collections.abc import Iterable, Iterator
from itertools import chain

from crawlsift.analysis.uses import Use
from crawlsift.discovery import Hop
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.nesting import nesting_of
from crawlsift.page import Role
from crawlsift.request import FilterReason, Priority, Request
from crawlsift.store.collection import Collection
from crawlsift.store.gaps import Gaps, PageGap
from crawlsift.store.omissions import FilteredUrls
from crawlsift.store.spellings import UrlState

_USES = {use.value: use for use in Use}


def gaps_to_fill(collection: Collection) -> Iterator[PageGap]:
    """An audit's old captures count as much as its latest."""
    gaps = Gaps(collection.database)
    return chain(gaps.listed(with_stand_ins=True), gaps.of_archives_without_assets())


def queue_gaps(frontier: Frontier, gaps: Iterable[PageGap]) -> None:
    queue = frontier.collection.queue
    for page_key, site, resource in gaps:
        known, seed = queue.find(resource.url), frontier.scope.seed_at.get(site)
        if known and known.id and not known.filtered:
            # A frame may be a page that a limit has left in the queue.
            priority = Priority.ASSET if known.role is Role.ASSET else Priority.RECRAWL[0]
            if frontier.state_of(known.key) is UrlState.QUEUED:
                frontier.reprioritize({known.key: priority})
            elif not frontier.scope.excludes(known):
                frontier.revisit([(known.id, priority)])
        elif seed:
            page = queue.find(page_key) or _page_of_an_audit(frontier, page_key, seed.id)
            nesting = nesting_of(_USES.get(resource.kind, Use.PICTURE), 0)
            asset = Request(resource.url, Role.ASSET, seed.id, seed.url, page.id, depth=nesting)
            frontier.add([asset._replace(discovery=page.leads_to(Hop.EMBED))])


def _page_of_an_audit(frontier: Frontier, url: str, seed_id: int) -> Request:
    """It gets a row, to be the referrer. Many servers give a picture to no stranger."""
    page = Request(url, Role.PAGE, seed_id, depth=1, filtered=FilterReason.OUT_OF_SCOPE)
    frontier.collection.omissions.leave_out(FilteredUrls([page]))
    return frontier.collection.queue.find(url) or page
