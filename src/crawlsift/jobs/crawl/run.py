"""One run of a crawl: a URL's way from the queue to its record.

    scheduler -> fetcher -> (browser) -> archive -> analysis pool -> settlement -> queue

One thread owns the collection and walks this loop. Transfers and analyses happen elsewhere and
ring a bell when they finish.
"""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.result import Analysis
from crawlsift.errors import UsageError
from crawlsift.fetch.addresses import AddressGuard, Resolver, system_resolver
from crawlsift.fetch.http import HttpFetcher
from crawlsift.fetch.request import ClientSettings
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.scope import Scope
from crawlsift.frontier.seeds import SeedList
from crawlsift.jobs.archive import Archive
from crawlsift.jobs.browsing import Browsing
from crawlsift.jobs.crawl.backlog import Backlog
from crawlsift.jobs.crawl.browser_network import BrowserNetwork
from crawlsift.jobs.crawl.discovery import Discovery
from crawlsift.jobs.crawl.economy import Economies, Economy
from crawlsift.jobs.crawl.fetched import Fetched
from crawlsift.jobs.crawl.mirror_watch import MirrorWatch
from crawlsift.jobs.crawl.render_stage import RenderStage
from crawlsift.jobs.crawl.revisits import Revisits
from crawlsift.jobs.crawl.robots_cache import RobotsCache
from crawlsift.jobs.crawl.scheduler import Scheduler, Walled
from crawlsift.jobs.crawl.settlement import Settlement
from crawlsift.jobs.job import Event, Job, Notice
from crawlsift.jobs.options import CrawlOptions
from crawlsift.jobs.site_judge import SiteJudge
from crawlsift.jobs.trap_watch import TrapWatch
from crawlsift.jobs.url_rule_watch import UrlRuleWatch
from crawlsift.jobs.workers import AnalysisPool, Analyzer, usable_cores
from crawlsift.outputs.summary import Stop, summarize_crawl
from crawlsift.page import Page, Role
from crawlsift.store import Collection
from crawlsift.urls import split

_LONGEST_SLEEP = 0.25
_COMMIT_INTERVAL = 1.0


class CrawlJob(Job):
    def __init__(
        self,
        seeds: SeedList,
        options: CrawlOptions,
        *,
        resolver: Resolver = system_resolver,
        analyzer: Analyzer | None = None,
        trusted_hosts: Iterable[str] | None = None,
    ) -> None:
        """``trusted_hosts`` may be at private addresses. By default, the hosts of the seeds."""
        if not seeds.urls:
            causes = "".join(f"\n  {bad}" for bad in seeds.bad[:20])
            raise UsageError(f"no usable seed; give at least one http or https URL{causes}")
        super().__init__()
        self._seeds = seeds
        self._options = options
        self._resolver = resolver
        self._trusted_hosts = trusted_hosts
        # This process keeps a core busy too.
        self._workers = max(1, usable_cores() - 1) if options.workers is None else options.workers
        self._settings = replace(options.analysis_settings, with_assets=options.assets)
        self._analyzer = analyzer or partial(analyze_capture, settings=self._settings)
        self._browsing = (
            None if options.browser == "never" else Browsing(options, close_popups=True)
        )
        self._stage: RenderStage | None = None
        self._bell: SimpleQueue[object] = SimpleQueue()
        self._commit_at = self._recount_at = 0.0

    def events(self) -> Generator[Event, None, None]:
        options = self._options
        deadline = time.time() + (options.time_limit or math.inf)
        yield from (Notice("bad seed", str(bad)) for bad in self._seeds.bad)
        with (
            Collection.open_to_write(options.collection) as collection,
            AnalysisPool(self._analyzer, self._workers) as self._pool,
        ):
            scope = self._prepare(collection)
            with ExitStack() as stack:
                self._start_parts(scope, stack)
                try:
                    yield from self._replay()
                    stopped_by = yield from self._crawl(deadline)
                except GeneratorExit:
                    self._wind_up()
                    raise
                self._wind_up()
            self._judge.review_sites(lambda: self._is_interrupted)
            collection.commit()
            self.summary = summarize_crawl(collection, stopped_by, self._seeds.bad, options.fail_on)

    def _prepare(self, collection: Collection) -> Scope:
        """Bring the stored frontier in line with this command."""
        options = self._options
        collection.queue.resume()
        changes = [collection.seeds.put(url, options.scope_rules) for url in self._seeds.urls]
        scope = Scope(collection.seeds.all())
        discovery = Discovery(collection, scope)
        if any(changes):
            collection.queue.reopen_all()
            discovery.apply_changed_scope()
            discovery.add_seeds()
        collection.hosts.resume(time.time())
        collection.commit()
        self._collection = collection
        self._budget = PageBudget(
            collection.seeds.pages(),
            limit=options.page_limit,
            limit_per_seed=options.page_limit_per_seed,
        )
        self._robots = RobotsCache(collection.hosts, options)
        self._judge = SiteJudge(collection, self._settings, self._pool)
        self._revisits = Revisits(collection)
        traps = TrapWatch(collection)
        members: list[Economy] = [traps, UrlRuleWatch(collection)]
        if options.skip_mirrors:
            request = discovery.request_soon
            members.append(MirrorWatch(collection, keep=options.keep_site, request=request))
        else:
            collection.queue.reopen_all("mirror ")
        self._economies = Economies(collection, scope, members)
        self._settlement = Settlement(
            collection,
            discovery,
            self._budget,
            self._robots,
            self._judge,
            self._economies,
            traps,
            options,
        )
        return scope

    def _start_parts(self, scope: Scope, stack: ExitStack) -> None:
        collection, options, ring = self._collection, self._options, self._bell.put
        ignored = ", ".join(options.ignore_robots)
        info = {
            "http-header-user-agent": options.user_agent,
            "robots": f"obey, except on {ignored}" if ignored else "obey",
        }
        archive = Archive(collection, max_file_size=options.warc_size, info=info)
        self._archive = stack.enter_context(archive)
        fetcher = stack.enter_context(self._fetcher(scope))
        self._scheduler = Scheduler(
            collection, scope, self._budget, self._robots, self._economies, fetcher, options, ring
        )
        self._backlog = Backlog(self._pool, ring)
        if self._browsing is not None:
            self._stage = RenderStage(
                stack.enter_context(self._browsing),
                BrowserNetwork(self._scheduler, scope, max_body_size=options.max_body_size),
                self._pool,
                renders_all=options.browser == "always",
                ring=ring,
            )

    def _fetcher(self, scope: Scope) -> HttpFetcher:
        options = self._options
        settings = ClientSettings(
            user_agent=options.user_agent,
            timeout=options.timeout,
            proxy=options.proxy,
            ca_file=str(options.ca_file) if options.ca_file else None,
        )
        trusted = self._trusted_hosts
        if trusted is None:
            trusted = (split(seed.url).hostname for seed in scope.seeds.values())
        guard = AddressGuard(trusted, allow_private=options.allow_private)
        return HttpFetcher(settings, guard, self._resolver)

    def _replay(self) -> Iterator[Page]:
        """Settle what the last run archived but did not get to commit."""
        for capture in map(self._revisits.restore, self._archive.unsettled()):
            task = self._collection.queue.find_queued(capture.url)
            fetched = Fetched(capture, task if task and task.role is capture.role else None)
            if page := self._settle(fetched, self._pool.submit([capture]).result()[0]):
                yield page

    def _crawl(self, deadline: float) -> Generator[Event, None, Stop]:
        while not (stop := self._reason_to_stop(deadline)):
            yield from self._take_in_captures()
            yield from self._settle_backlog(wait=False)
            now = time.time()
            if now >= self._commit_at:
                self._commit()
            wake_at = now + _LONGEST_SLEEP
            if self._backlog.has_room and not self._reason_to_stop(deadline):
                self._scheduler.start_requests(now)
                if not (self._backlog or self._stage) and self._scheduler.is_finished(now):
                    return self._reason_for_leftovers()
                wake_at = min(wake_at, self._scheduler.next_start_at())
            self._sleep(wake_at - now)
        yield from self._take_in_captures()
        yield from self._settle_backlog(wait=True)
        return stop

    def _take_in_captures(self) -> Iterator[Notice]:
        for report in self._scheduler.collect(time.time()):
            if isinstance(report, Notice):
                yield report
            elif isinstance(report, Walled):
                self._settlement.give_back(report.tasks)
            elif self._stage is None or not self._stage.offer(report):
                self._take_in(report)
        if self._stage is not None:
            for fetched in self._stage.advance():
                self._take_in(fetched)
            self._scheduler.takes_pages = self._stage.has_room

    def _take_in(self, fetched: Fetched) -> None:
        capture = self._archive.write(self._revisits.recognize(fetched.capture))
        self._backlog.add(fetched._replace(capture=capture))
        if fetched.capture.role is Role.ROBOTS:
            self._commit_at = 0  # A replay must find the robots.txt that its pages obeyed.

    def _settle_backlog(self, *, wait: bool) -> Iterator[Event]:
        for fetched, analysis in self._backlog.analysed(wait=wait):
            if fetched.was_requested and fetched.task and fetched.task.may_be_page:
                self._budget.release(fetched.task.seed_id)
            if self._stage is not None:
                self._stage.learn(fetched.capture, analysis)
            page = self._settle(fetched, analysis)
            self._scheduler.take_verdict(fetched, page or analysis.page, is_final=page is not None)
            if page is not None:
                yield page
        while self._economies.notices:
            yield self._economies.notices.popleft()

    def _settle(self, fetched: Fetched, analysis: Analysis) -> Page | None:
        page = self._settlement.settle(fetched, analysis, time.time())
        self._archive.mark_settled(fetched.capture)
        if page is None:
            return None
        self.progress.count(page)
        return with_reading(page, fetched.capture, analysis.favor)

    def _sleep(self, seconds: float) -> None:
        with suppress(Empty):
            self._bell.get(timeout=max(seconds, 0))
        while not self._bell.empty():
            self._bell.get()

    def _commit(self) -> None:
        self._archive.commit()
        now = time.time()
        self._commit_at = now + _COMMIT_INTERVAL
        if now >= self._recount_at:
            self.progress.queued = self._collection.queue.count_queued()
            # Counting millions takes a while, and may cost one part in a hundred.
            self._recount_at = now + 100 * (time.time() - now)

    def _wind_up(self) -> None:
        self._scheduler.end_visits(time.time())
        self._recount_at = 0
        self._commit()

    def _reason_to_stop(self, deadline: float) -> Stop | None:
        if self._is_interrupted:
            return Stop.INTERRUPT
        if self._archive.size >= (self._options.size_limit or math.inf):
            return Stop.SIZE_LIMIT
        return Stop.TIME_LIMIT if time.time() >= deadline else None

    def _reason_for_leftovers(self) -> Stop:
        """Say why URLs are still queued although nothing is left to do, should any be."""
        if self._budget.is_spent:
            return Stop.PAGE_LIMIT
        if any(map(self._budget.is_spent_for, self._collection.seeds.pages())):
            return Stop.PAGE_LIMIT_PER_SEED
        return Stop.RESTING_HOSTS
