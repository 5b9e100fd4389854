"""The crawl as a job: its parts are started here, and :mod:`.loop` drives them."""

import math
import time
from collections.abc import Generator, Iterable
from contextlib import ExitStack, nullcontext
from dataclasses import replace

from crawlsift.analysis.safety import Analyzer
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.api.flag_warnings import misfits_of_crawl
from crawlsift.api.job import Job
from crawlsift.engine.archive import Archive
from crawlsift.engine.loop import CrawlLoop
from crawlsift.engine.recorder import SiteJudge
from crawlsift.engine.workers import AnalysisPool, usable_cores
from crawlsift.errors import UsageError
from crawlsift.events import Event, Notice
from crawlsift.features.focus.strategy import Focus
from crawlsift.features.focus.topics import settings_with_topic
from crawlsift.fetch.addresses import AddressGuard, Resolver, system_resolver
from crawlsift.fetch.http import HttpFetcher
from crawlsift.fetch.request import ClientSettings
from crawlsift.fetch.schemes import Fetchers
from crawlsift.fetch.trust import trusted_certificates
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.membership import SeedsChangedError, Team
from crawlsift.frontier.politeness import LONG_REST
from crawlsift.frontier.priority import Course
from crawlsift.jobs.browsing import Browsing
from crawlsift.options.declarations import Options
from crawlsift.options.settings import other_fetchers, scope_rules, secrets_of
from crawlsift.seeds import SeedList
from crawlsift.store.collection import Collection
from crawlsift.store.database import StoreUnreachableError
from crawlsift.summary.counts import Stop, Summary, summarize_crawl
from crawlsift.urls import split

_STORE_PATIENCE = 15 * 60


class CrawlJob(Job):
    def __init__(
        self,
        seeds: SeedList,
        options: Options,
        *,
        resolver: Resolver = system_resolver,
        analyzer: Analyzer | None = None,
        trusted_hosts: Iterable[str] | None = None,
    ) -> None:
        """``trusted_hosts`` may be at private addresses. By default, the hosts of the seeds."""
        if not seeds.urls and (seeds.bad or not options.store):
            causes = "".join(f"\n  {bad}" for bad in seeds.bad[:20])
            raise UsageError(f"no usable seed; give at least one http or https URL{causes}")
        super().__init__()
        self._seeds = seeds
        self._options = options
        self._certificates = trusted_certificates(options.ca_file)
        self._resolver = resolver
        self._trusted_hosts = trusted_hosts
        # This process keeps a core busy too.
        self._workers = max(1, usable_cores() - 1) if options.workers is None else options.workers
        self._analyzer = analyzer
        self._is_connected, self._reconnect_until = False, 0.0
        self._browsing = (
            None if options.browser == "never" else Browsing(options, close_popups=True)
        )

    def events(self) -> Generator[Event, None, None]:
        """A run that loses its shared store starts again, as it would after a crash."""
        yield from (Notice("bad seed", str(bad)) for bad in self._seeds.bad)
        self._deadline = time.time() + (self._options.time_limit or math.inf)
        while True:
            try:
                return (yield from self._run())
            except SeedsChangedError:
                pass
            except StoreUnreachableError as error:
                if self._is_connected:
                    self._is_connected, self._reconnect_until = False, time.time() + _STORE_PATIENCE
                    yield Notice("store", f"{error}; trying again")
                if time.time() > self._reconnect_until or self._stop_from_outside():
                    raise
                time.sleep(1)

    def _stop_from_outside(self) -> Stop | None:
        if self._is_interrupted:
            return Stop.INTERRUPT
        return Stop.TIME_LIMIT if time.time() >= self._deadline else None

    def _run(self) -> Generator[Event, None, None]:
        options = self._options
        with ExitStack() as job:
            collection = job.enter_context(
                Collection.open_to_write(options.collection, options.store)
            )
            self._is_connected = True
            settings = settings_with_topic(collection, options, self._check, for_crawl=True)
            pool = job.enter_context(AnalysisPool(settings, self._workers, self._analyzer))
            team = Team(collection, time.time())
            has_new_seeds, course = self._put_seeds(collection), self._course(collection, settings)
            if options.dask is None:  # There the slices do it, since they have the browser.
                yield from misfits_of_crawl(collection, options, settings)
            frontier = Frontier(collection, options, course, has_new_seeds=has_new_seeds)
            judge = SiteJudge(collection, settings, pool)
            yield from _rests_from_earlier_runs(collection, time.time())
            stopped_by = yield from self._crawl(frontier, team, pool, judge)
            self._finish(collection, judge, pool, stopped_by)

    def _crawl(
        self, frontier: Frontier, team: Team, pool: AnalysisPool, judge: SiteJudge
    ) -> Generator[Event, None, Stop]:
        with (
            self._archive(frontier.collection) as archive,
            self._http_fetcher(frontier) as http,
            self._browsing or nullcontext() as browsing,
        ):
            loop = CrawlLoop(
                frontier,
                team,
                fetcher=Fetchers(http, other_fetchers(self._options), self._options.timeout),
                browsing=browsing,
                archive=archive,
                pool=pool,
                judge=judge,
                progress=self.progress,
            )
            return (yield from loop.run(self._stop_from_outside))

    def _finish(
        self, collection: Collection, judge: SiteJudge, pool: AnalysisPool, stopped_by: Stop
    ) -> None:
        judge.review_sites(lambda: self._is_interrupted)
        collection.commit()
        pool.close()  # Its memory is better used for the report.
        self._conclude(collection, self._summarize(collection, stopped_by))

    def _check(self, targets: list[str]) -> Iterable[Event]:
        from crawlsift.api.check import check

        return check(
            targets, replace(self._options, collection=None, store=None, topic=()), self._resolver
        )

    def _put_seeds(self, collection: Collection) -> bool:
        """Return whether any is new, or has a new scope."""
        if not self._seeds.urls and collection.seeds.last_id() is None:
            raise UsageError("the store has no seeds yet; give at least one http or https URL")
        rules = (
            scope_rules(self._options, self._seeds.settings.get(u, {})) for u in self._seeds.urls
        )
        return sum(map(collection.seeds.put, self._seeds.urls, rules)) > 0

    def _course(self, collection: Collection, settings: AnalysisSettings) -> Course:
        options = self._options
        budget = PageBudget(
            collection.seeds.pages(),
            limit=options.page_limit,
            limit_per_seed=options.page_limit_per_seed,
            own_limits={s.id: n for s in collection.seeds.all() if (n := s.rules.own_page_limit)},
        )
        return Focus(budget, collection, settings.topic) if settings.topic else Course(budget)

    def _summarize(self, collection: Collection, stopped_by: Stop | None) -> Summary:
        return summarize_crawl(collection, stopped_by, self._seeds.bad, self._options.fail_on)

    def _archive(self, collection: Collection) -> Archive:
        ignored = ", ".join(self._options.ignore_robots)
        info = {
            "http-header-user-agent": self._options.user_agent,
            "robots": f"obey, except on {ignored}" if ignored else "obey",
        }
        return Archive(collection, max_file_size=self._options.warc_size, info=info)

    def _http_fetcher(self, frontier: Frontier) -> HttpFetcher:
        options, scope, collection = self._options, frontier.scope, frontier.collection
        settings = ClientSettings(
            user_agent=options.user_agent,
            timeout=options.timeout,
            proxy=options.proxy,
            certificates=self._certificates,
            secrets=secrets_of(options).for_seeds(seed.url for seed in scope.seeds.values()),
            may_send=collection.is_alive if collection.is_shared else None,
        )
        trusted = self._trusted_hosts
        if trusted is None:
            trusted = (split(seed.url).hostname for seed in scope.seeds.values())
        guard = AddressGuard(trusted, allow_private=options.allow_private)
        return HttpFetcher(settings, guard, self._resolver)


def _rests_from_earlier_runs(collection: Collection, now: float) -> Iterable[Notice]:
    """Without a word, a run that waits out a Retry-After would seem to hang."""
    for host, until in collection.hosts.resting_past(now + LONG_REST).items():
        yield Notice("host", f"{host} is left alone for {until - now:,.0f} s more")


def crawl_job(seeds: SeedList, options: Options) -> CrawlJob:
    if options.dask is None:
        return CrawlJob(seeds, options)
    from crawlsift.features.cluster.crawl import DaskCrawlJob

    return DaskCrawlJob(seeds, options)
