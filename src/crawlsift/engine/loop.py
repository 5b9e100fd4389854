"""A URL's way from the queue to its record.

    scheduler -> fetcher -> (browser) -> archive -> analysis pool -> settlement -> queue

One thread owns the collection and walks this loop. Transfers, renderings and analyses happen
elsewhere, and ring a bell when they finish.
"""

import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.result import Analysis
from crawlsift.api.job import Progress
from crawlsift.engine.archive import Archive
from crawlsift.engine.batcher import Backlog
from crawlsift.engine.fetch_source import Settlement
from crawlsift.engine.recorder import SiteJudge
from crawlsift.engine.scheduler import Scheduler, Walled
from crawlsift.engine.workers import AnalysisPool
from crawlsift.events import Event, Notice
from crawlsift.features.browser.stage import RenderStage
from crawlsift.fetch.schemes import Fetchers
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.membership import Team
from crawlsift.jobs.browsing import Browsing
from crawlsift.jobs.crawl.browser_network import BrowserNetwork
from crawlsift.jobs.crawl.fetched import Fetched
from crawlsift.jobs.crawl.revisits import Revisits
from crawlsift.page import Page, Role
from crawlsift.store.rereading import with_payload
from crawlsift.summary.counts import Stop

_LONGEST_SLEEP = 0.25
_LAST_WAIT = 1.0
_COMMIT_INTERVAL = 1.0
# Counting a queue of millions takes a while, and may cost one part in a hundred.
_WORK_PER_COUNTING = 100
_URLS_COUNTED_A_SECOND = 10**7


class CrawlLoop:
    def __init__(
        self,
        frontier: Frontier,
        team: Team,
        *,
        fetcher: Fetchers,
        browsing: Browsing | None,
        archive: Archive,
        pool: AnalysisPool,
        judge: SiteJudge,
        progress: Progress,
    ) -> None:
        self._frontier = frontier
        self._archive = archive
        self._pool = pool
        self._judge = judge
        self._progress = progress
        self._bell: SimpleQueue[object] = SimpleQueue()
        self._commit_at = 0.0
        seconds_to_count = frontier.collection.queue.last_id() / _URLS_COUNTED_A_SECOND
        self._recount_at = time.time() + _WORK_PER_COUNTING * seconds_to_count
        options, ring = frontier.options, self._bell.put
        self._scheduler = Scheduler(frontier, team, fetcher, ring)
        self._stage = None
        if browsing is not None:
            renders_all = options.browser == "always"
            network = BrowserNetwork(self._scheduler, frontier.scope, options)
            self._stage = RenderStage(browsing, network, pool, renders_all=renders_all, ring=ring)
        self._revisits = Revisits(frontier.collection)
        self._backlog = Backlog(pool, ring)
        self._settlement = Settlement(frontier, judge)

    def run(self, stop_from_outside: Callable[[], Stop | None]) -> Generator[Event, None, Stop]:
        """Return why URLs are left in the queue, should any be."""
        try:
            yield from self._replay()
            stop = yield from self._crawl(stop_from_outside)
            if self._frontier.collection.is_shared:
                yield from self._replay()  # For runs that have died meanwhile.
        except GeneratorExit:
            self._wind_up(Stop.INTERRUPT)
            raise
        self._wind_up(stop)
        return stop

    def _replay(self) -> Iterator[Page]:
        """Settle what a dead run archived but did not get to commit."""
        for archived in self._archive.unsettled():
            capture = with_payload(self._frontier.collection, archived)
            task = self._frontier.collection.queue.find_queued(capture.url)
            fetched = Fetched(capture, task if task and task.role is capture.role else None)
            if page := self._settle(fetched, self._pool.submit([capture]).result()[0]):
                yield page

    def _crawl(self, stop_from_outside: Callable[[], Stop | None]) -> Generator[Event, None, Stop]:
        while True:
            yield from self._take_in_captures()
            yield from self._settle_backlog(wait=False)
            if stop := stop_from_outside() or self._limit_reached():
                if stop is Stop.TIME_LIMIT:
                    yield from self._await_flights()
                yield from self._settle_backlog(wait=True)
                return stop
            now = time.time()
            if now >= self._commit_at:
                yield from self._judge.take_new_labels()
                self._commit()
            wake_at = now + _LONGEST_SLEEP
            if self._backlog.has_room:
                self._scheduler.start_requests(now)
                is_idle = not (self._backlog or self._stage) and self._scheduler.is_finished(now)
                if not self._frontier.course.advance(now, is_idle=is_idle) and is_idle:
                    return self._reason_for_leftovers()
                wake_at = min(wake_at, self._scheduler.next_start_at())
            self._sleep(wake_at - now)

    def _await_flights(self) -> Iterator[Notice]:
        """An answer that is nearly here should not have to be asked for again."""
        until = time.time() + _LAST_WAIT
        while self._scheduler.has_flights and time.time() < until:
            self._sleep(_LONGEST_SLEEP)
            yield from self._take_in_captures()

    def _take_in_captures(self) -> Iterator[Notice]:
        for report in self._scheduler.collect():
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
        capture = self._frontier.tracker.interpret(fetched.capture, fetched.task)
        capture = self._archive.write(self._revisits.recognize(capture))
        self._backlog.add(fetched._replace(capture=capture))
        if fetched.capture.role is Role.ROBOTS:
            self._commit_at = 0  # A replay must find the robots.txt that its pages obeyed.

    def _settle_backlog(self, *, wait: bool) -> Iterator[Event]:
        for fetched, analysis in self._backlog.analysed(wait=wait):
            if fetched.was_requested and fetched.task and fetched.task.may_be_page:
                self._frontier.budget.release(fetched.task.seed_id)
            if self._stage is not None:
                self._stage.learn(fetched.capture, analysis)
            page = self._settle(fetched, analysis)
            self._scheduler.take_verdict(fetched, page or analysis.page, is_final=page is not None)
            if page is not None:
                yield page
        while self._settlement.notices:
            yield self._settlement.notices.popleft()

    def _settle(self, fetched: Fetched, analysis: Analysis) -> Page | None:
        self._archive.secure(fetched.capture)
        page = self._settlement.settle(fetched, analysis, time.time())
        self._archive.mark_settled(fetched.capture)
        if page is None:
            return None
        self._progress.count(page)
        if fetched.capture.lacks_payload:
            return page
        return with_reading(page, fetched.capture, self._pool.settings)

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
            self._progress.queued = self._frontier.collection.queue.count_queued()
            self._recount_at = now + _WORK_PER_COUNTING * (time.time() - now)

    def _wind_up(self, stop: Stop) -> None:
        self._scheduler.end_visits(time.time())
        self._frontier.course.end(is_interrupted=stop is Stop.INTERRUPT)
        self._recount_at = 0
        self._commit()

    def _limit_reached(self) -> Stop | None:
        size = self._archive.size - self._frontier.course.size_at_start
        return Stop.SIZE_LIMIT if size >= (self._frontier.options.size_limit or math.inf) else None

    def _reason_for_leftovers(self) -> Stop:
        budget, seeds = self._frontier.budget, self._frontier.scope.seeds
        if budget.is_spent:
            return Stop.PAGE_LIMIT
        if any(map(budget.is_spent_for, seeds)):
            return Stop.PAGE_LIMIT_PER_SEED
        return Stop.RESTING_HOSTS
