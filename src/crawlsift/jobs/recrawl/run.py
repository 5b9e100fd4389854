"""The recrawl as a job."""

import time
from collections.abc import Generator
from dataclasses import replace
from typing import Any

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.api.crawl import CrawlJob
from crawlsift.engine.recorder import SiteJudge
from crawlsift.engine.workers import AnalysisPool
from crawlsift.errors import CollectionError, UsageError
from crawlsift.events import Event
from crawlsift.features.recrawl.queries import RecrawlQueries
from crawlsift.features.recrawl.strategy import Rounds
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.membership import Team
from crawlsift.frontier.priority import Course
from crawlsift.options.declarations import Options
from crawlsift.seeds import SeedList
from crawlsift.store.collection import Collection
from crawlsift.store.history import VisitOutcome
from crawlsift.summary.counts import Outlook, RecrawlSummary, Stop, Summary


class RecrawlJob(CrawlJob):
    """Its seeds keep the scope that their crawl gave them."""

    def __init__(self, options: Options, **parts: Any) -> None:
        if options.collection is None:
            raise UsageError("a recrawl needs the folder of a collection")
        with Collection.open_to_read(options.collection, options.store) as collection:
            seeds = collection.seeds.all()
        if not seeds:
            raise CollectionError(
                f"{options.collection} holds an audit but no crawl; to fetch its pages, give their"
                " URLs to `crawlsift crawl --seed-file`"
            )
        options = replace(options, assets=any(seed.rules.assets for seed in seeds))
        self._recrawl_options = options
        super().__init__(SeedList(tuple(seed.url for seed in seeds), ()), options, **parts)

    def _put_seeds(self, collection: Collection) -> bool:
        return False

    def _course(self, collection: Collection, settings: AnalysisSettings) -> Course:
        self._rounds = Rounds(collection, self._recrawl_options)
        collection.hosts.expire_robots()
        return self._rounds

    def _crawl(
        self, frontier: Frontier, team: Team, pool: AnalysisPool, judge: SiteJudge
    ) -> Generator[Event, None, Stop]:
        self._findings_by_visit = frontier.tracker.findings
        return super()._crawl(frontier, team, pool, judge)

    def _summarize(self, collection: Collection, stopped_by: Stop | None) -> Summary:
        if self._recrawl_options.continuous:  # A page's next visit would hide its change.
            counts = self._findings_by_visit
        else:
            counts = RecrawlQueries(collection).findings(since=self._rounds.began_at)
        outlook = RecrawlQueries(collection).outlook(time.time()) or Outlook(0.0, 0.0)
        recrawl = RecrawlSummary({name.value: counts[name] for name in VisitOutcome}, outlook)
        summary = super()._summarize(collection, stopped_by)
        has_only_failed = counts and counts[VisitOutcome.FAILED] == counts.total()
        is_down = has_only_failed and not self._recrawl_options.only
        return replace(
            summary,
            recrawl=recrawl,
            stopped_by=stopped_by if self._rounds.left_work else None,
            failure="no page could be reached" if is_down else summary.failure,
        )
