"""What a recrawl adds to the summary."""

from dataclasses import replace

from crawlsift.events import Stop
from crawlsift.features.recrawl.assets import ASSET_FINDINGS
from crawlsift.features.recrawl.queries import RecrawlQueries
from crawlsift.features.recrawl.strategy import Recrawl
from crawlsift.frontier.frontier import Frontier
from crawlsift.store.history import VisitOutcome
from crawlsift.summary.counts import Outlook, RecrawlSummary, Summary


def with_recrawl(summary: Summary, frontier: Frontier, stop: Stop) -> Summary:
    strategy, options = frontier.strategy, frontier.options
    assert isinstance(strategy, Recrawl)
    queries = RecrawlQueries(frontier.collection)
    # When it runs on and on, a page's next visit would hide its change.
    counts = (
        frontier.changes.outcomes if options.continuous else queries.findings(strategy.began_at)
    )
    outlook = queries.outlook(frontier.clock.time()) or Outlook(0.0, 0.0)
    is_down = counts and counts[VisitOutcome.FAILED] == counts.total() and not options.only
    return replace(
        summary,
        recrawl=RecrawlSummary(
            {name.value: counts[name] for name in VisitOutcome},
            outlook,
            {name: strategy.assets.findings[name] for name in ASSET_FINDINGS},
        ),
        stopped_by=stop if strategy.left_work else None,
        failure="no page could be reached" if is_down else summary.failure,
    )
