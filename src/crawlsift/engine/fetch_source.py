"""The source of a crawl: requests go out by the scheduler, and their results to the frontier."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from crawlsift.analysis.pipeline import failed_analysis
from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.engine.recorder import Recorder
from crawlsift.engine.scheduler import Scheduler, unsent_capture
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import Load, WorkItem
from crawlsift.events import Event, Notice, Progress, Stop
from crawlsift.fetch.cookies import Cookie, cookies_set_by
from crawlsift.fetch.schemes import Fetchers
from crawlsift.fetch.secrets import REDACTED
from crawlsift.frontier.defects import contained
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.links import MAX_REDIRECTS
from crawlsift.frontier.outcomes import should_retry
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.politeness import is_worth_retrying
from crawlsift.page import Outcome, Page, Role, Sign, signs_of
from crawlsift.request import Request
from crawlsift.store.rules import Rule
from crawlsift.store.spellings import BLOCKED_POST, rule_name
from crawlsift.values import changed

# An answer that is nearly here should not have to be asked for again.
_GRACE_AT_A_TIME_LIMIT = 1.0
# Counting a queue of millions takes a while, and may cost one part in a hundred.
_WORK_PER_COUNTING = 100
_URLS_COUNTED_A_SECOND = 10**7


class FetchSource:
    holds_pages = False

    def __init__(
        self,
        frontier: Frontier,
        fetchers: Fetchers,
        wakeup: Wakeup,
        recorder: Recorder,
        progress: Progress,
        should_stop: Callable[[], Stop | None],
    ) -> None:
        self.frontier, self.scheduler = frontier, Scheduler(frontier, fetchers, wakeup)
        self._fetchers = fetchers
        self._loaded: dict[str | None, list[tuple[Result, Capture]]] = defaultdict(list)
        """By page, what the browser has loaded. It may yet ask for what that names in turn."""
        self.is_finished = False
        self.stopped_by: Stop | None = None
        """Why URLs are left in the queue, should any be."""
        self._recorder = recorder
        self._progress = progress
        self._should_stop = should_stop
        self._clock, self._queue = frontier.clock, frontier.collection.queue
        self._ends_at = math.inf
        seconds_to_count = self._queue.last_id() / _URLS_COUNTED_A_SECOND
        self._count_at = self._clock.time() + _WORK_PER_COUNTING * seconds_to_count

    def poll(self, load: Load) -> Iterator[WorkItem | Notice]:
        for item in self.scheduler.collect():
            if isinstance(item, WorkItem):
                request = item.request
                item.capture = self.frontier.changes.interpret(item.capture, request)
                # Every response has a record, as it would in an audit; of failures only the last.
                is_queued = request is not None and request.role is not Role.PROBE
                is_last = item.capture.method == "POST" or (
                    is_queued and not self._will_retry(item)
                )
                item.needs_record = item.capture.failure is None or is_last
            yield item

    def done(self, item: WorkItem) -> list[Event]:
        """All is stored before anything is yielded, since the caller may stop at any page."""
        assert item.analysis is not None
        capture, request, analysis = item.capture, item.request, item.analysis
        if capture.lacks_payload:
            analysis = self._recorder.resolve_revisit(analysis)
        self._keep_cookies(capture)
        events: list[Event] = []
        if request is None:
            if capture.role is Role.ASSET and capture.method != "POST":
                self._take_asset_of_browser(capture, analysis)
            elif capture.role is Role.PROBE:
                events += self.frontier.changes.take_second_look(analysis.page)
        elif self._will_retry(item):
            self.frontier.retry(request)
        elif capture.role is Role.PROBE and request.role is not Role.PROBE:
            self.frontier.retry(request, at_once=True)  # It was a HEAD, or a gate that is now open.
        else:
            events = [*self._follow_loaded(request.url), *self._conclude(item, request, analysis)]
            for probe in self.frontier.changes.second_looks():
                self.scheduler.request_out_of_turn(probe)
        final = next((event for event in events if isinstance(event, Page)), None)
        page = final or analysis.page
        for record_id in self.scheduler.take_verdict(item, page, is_final=final is not None):
            self._recorder.mark_as_wall(record_id)
        return events

    def advance(self, load: Load) -> float:
        now = self._clock.time()
        if self.stopped_by is None and (stop := self._should_stop()):
            grace = _GRACE_AT_A_TIME_LIMIT if stop is Stop.TIME_LIMIT else 0
            self.stopped_by, self._ends_at = stop, now + grace
        if self.stopped_by:
            self.is_finished = now >= self._ends_at or not self.scheduler.awaits_responses
            return self._ends_at
        if now >= self._count_at:
            self._count_queue()
        if not load.has_room:
            return math.inf
        self.scheduler.start_requests(now, takes_pages=load.takes_pages)
        if load.is_idle and self._loaded:  # They came after their page had stopped waiting.
            for page_url in list(self._loaded):
                self._follow_loaded(page_url)
            return now
        is_idle = load.is_idle and self.scheduler.is_finished(now)
        if not self.frontier.refill(now, is_idle=is_idle) and is_idle:
            self.is_finished, self.stopped_by = True, self.frontier.reason_for_leftovers()
        return self.scheduler.next_start_at()

    def add_cookies(self, cookies: Sequence[Cookie]) -> None:
        """Take those that a page's scripts have set."""
        self._fetchers.add_cookies(cookies)
        has_login = self.frontier.scope.secrets.has_any_for
        self.frontier.collection.cookies.put(c for c in cookies if not has_login(c.url))

    def close(self) -> None:
        """End the run in good order. One that was not finished counts as interrupted."""
        self.scheduler.release_all(self._clock.time())
        is_interrupted = not self.is_finished or self.stopped_by is Stop.INTERRUPT
        self.frontier.strategy.end(is_interrupted=is_interrupted)
        self._count_queue()

    def _keep_cookies(self, capture: Capture) -> None:
        """Those of a host with a login are as secret as the login."""
        if not (capture.headers.get("set-cookie") and capture.fetched_at):
            return
        if not self.frontier.scope.secrets.has_any_for(capture.url):
            cookies = cookies_set_by(capture.headers, capture.url, capture.fetched_at.timestamp())
            # What a crash left in the archive may be from a run that had one.
            self.frontier.collection.cookies.put(c for c in cookies if c.value != REDACTED.decode())

    def _take_asset_of_browser(self, capture: Capture, analysis: Analysis) -> None:
        """What it did not get is left to the queue, which tries again or records why not."""
        self.frontier.add_asset_of_browser(capture.url, capture.seed, capture.discovery)
        if capture.failure or is_worth_retrying(capture):
            return
        if request := self.frontier.mark_fetched(capture):
            loaded = Result(request, analysis), changed(capture, body=b"")
            self._loaded[capture.discovery.via].append(loaded)

    def _follow_loaded(self, page_url: str | None) -> list[Notice]:
        notices: list[Notice] = []
        for result, capture in self._loaded.pop(page_url, ()):
            self.frontier.follow_links(result, capture, notices)
        return notices

    def _will_retry(self, item: WorkItem) -> bool:
        request, retries = item.request, self.frontier.options.retries
        return (
            request is not None and not item.skip and should_retry(request, item.capture, retries)
        )

    def _conclude(self, item: WorkItem, request: Request, analysis: Analysis) -> list[Event]:
        notices: list[Notice] = []
        result = Result(request, analysis)
        if analysis.page.role is Role.PAGE:
            with contained(request.url, notices):
                site = self._recorder.site_of(analysis.page)
                page = self._recorder.judge(analysis, item.capture, site)
                result = Result(request, changed(analysis, page=page), site.lookalikes)
        if not (item.skip and item.skip.rule):  # The frontier has suspended that one already.
            notices += self.frontier.done(result, item.capture, was_sent=not item.skip)
        page = result.page
        if item.capture.rendering:
            self._note_blocked_posts(request, page)
        if page.outcome is Outcome.REDIRECT and request.hops >= MAX_REDIRECTS:
            page = self._give_up_on_redirects(request)
        is_told = page.outcome is not Outcome.REDIRECT and (
            page.role is Role.PAGE or request.is_seed
        )
        is_told = is_told and not self.frontier.has_failed_again(request, page)
        if is_told and page.role is not Role.PAGE:
            page = self._recorder.as_told(page, item.capture)
        return [page, *notices] if is_told else [*notices]

    def _note_blocked_posts(self, request: Request, page: Page) -> None:
        rules, name = self.frontier.collection.rules, rule_name(BLOCKED_POST, str(request.seed_id))
        if Sign.POST_BLOCKED in signs_of(page):
            rules.put(Rule(BLOCKED_POST, name, [request.seed or ""], [request.url]))
        elif self.frontier.options.browser_post:
            rules.withdraw(name)

    def _give_up_on_redirects(self, request: Request) -> Page:
        failure = Failure(Reason.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects")
        capture = unsent_capture(request, failure)
        self._recorder.save(capture, analysis := failed_analysis(capture, failure))
        return analysis.page

    def _count_queue(self) -> None:
        began_at = self._clock.time()
        self._progress.queued = self._queue.count_queued()
        self._count_at = began_at + max(1, _WORK_PER_COUNTING * (self._clock.time() - began_at))
