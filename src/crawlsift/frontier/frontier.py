"""The frontier of one run. It alone owns scope, budget and queue.

add -> lease -> before_request, reserve -> (the request is sent) -> retry or done
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from crawlsift.capture import GUESSES, Capture
from crawlsift.clock import Clock
from crawlsift.discovery import OF_A_SEED, Discovery
from crawlsift.events import Notice, Stop
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.changes import ChangeTracker
from crawlsift.frontier.defects import contained
from crawlsift.frontier.last_tries import LastTries, may_pass
from crawlsift.frontier.links import LinkExtractor
from crawlsift.frontier.membership import SeedsChangedError
from crawlsift.frontier.novelty import Novelty, SiteMemory
from crawlsift.frontier.outcomes import final_state, has_history
from crawlsift.frontier.plugin import CrawlPlugin, Postponement, Result, Skip
from crawlsift.frontier.politeness import back_off
from crawlsift.frontier.priority import (
    VARIANT_LATENESS,
    Strategy,
    breadth_first,
    is_new_page,
    lateness_of,
    recrawl_priority,
    rediscovered,
    with_priority,
)
from crawlsift.frontier.rescoping import Rescoping, as_seed
from crawlsift.frontier.robots_cache import RobotsCache
from crawlsift.frontier.scope import Scope
from crawlsift.frontier.walls import may_be_wall
from crawlsift.media import role_of_link
from crawlsift.options.declarations import Options
from crawlsift.options.settings import secrets_of
from crawlsift.page import Page, Role
from crawlsift.request import FilterReason, Priority, Request
from crawlsift.store.collection import Collection
from crawlsift.store.history import VisitOutcome
from crawlsift.store.omissions import FilteredUrls, SuspendedUrl
from crawlsift.store.queue import QueueWindow
from crawlsift.store.spellings import UrlState, rule_name
from crawlsift.urls import split, web_url

PluginFactory = Callable[["Frontier"], CrawlPlugin]
StrategyFactory = Callable[["Frontier"], Strategy]


@dataclass(slots=True)
class _LeasedUrls:
    """The front of a host's queue, while this run holds the host."""

    requests: deque[Request] = field(default_factory=deque)
    spent_seeds: set[int] = field(default_factory=set)


class Frontier:
    """``resuming.start_frontier`` makes one that is ready to crawl."""

    def __init__(
        self,
        collection: Collection,
        options: Options,
        clock: Clock,
        strategy: StrategyFactory | None = None,
    ) -> None:
        self.collection, self.options, self.clock = collection, options, clock
        self._queue = collection.queue
        self.scope = Scope.of(collection, secrets_of(options), options.exclude)
        self.rescoping = Rescoping(collection, self.scope, options)
        self.starts_seeds = False
        """Whether this run queues the seeds, as opposed to continuing from them."""
        self.plugins: list[CrawlPlugin] = []
        self.strategy = strategy(self) if strategy else Strategy()
        self.robots = RobotsCache(collection, self.scope, options, clock, self.requeue)
        self.changes = ChangeTracker(collection, renders_all=options.browser == "always")
        self._links = LinkExtractor(
            collection, self.scope, self.robots, options, repeats_links=self.strategy.reranks_links
        )
        self._memory = SiteMemory()
        self._retries = LastTries(collection, options.retries)
        self._leased: dict[int, _LeasedUrls] = defaultdict(_LeasedUrls)
        seeds = () if self.strategy.limits_this_run else self.scope.seeds.values()
        own_limits = {seed.id: limit for seed in seeds if (limit := seed.rules.own_page_limit)}
        self._budget = PageBudget(options.page_limit, options.page_limit_per_seed, own_limits)
        self.recount_pages()

    # Into the queue.

    def add(self, requests: Iterable[Request]) -> None:
        """Queue URLs as far as the scope allows, by depth and whatever the strategy."""
        self._enqueue([self.scope.check(request) for request in requests])

    def add_seeds(self) -> None:
        for seed in self.scope.seeds.values():
            request = Request(seed.url, role_of_link(seed.url), seed.id, seed.url)
            self._enqueue([as_seed(request._replace(discovery=OF_A_SEED), self.scope)])

    def requeue(self, rule: str, *, is_prefix: bool = False) -> None:
        """Give back the URLs that were skipped under a rule."""
        self._queue.requeue_suspended(rule, is_prefix=is_prefix, cutoff=self.strategy.last_cutoff)

    def revisit(self, priorities: Iterable[tuple[int, int]]) -> None:
        """Queue fetched URLs again. Each pair is a URL's id and its priority."""
        self._queue.revisit(priorities)

    def cancel_revisits(self) -> int:
        return self._queue.cancel_revisits()

    def reprioritize(self, priorities_by_key: Mapping[str, int]) -> None:
        self._queue.reprioritize(priorities_by_key)

    def state_of(self, key: str) -> UrlState | None:
        known = self._queue.look_up([key]).get(key)
        return known.state if known else None

    def knows(self, key: str) -> bool:
        return self.state_of(key) is not None

    def _enqueue(self, requests: list[Request], found_on: Result | None = None) -> None:
        requests = [*requests, *self._links.folders_above(requests)]
        if filtered := [with_priority(r, breadth_first(r)) for r in requests if r.filtered]:
            self.collection.omissions.leave_out(FilteredUrls(filtered))
        wanted = [request for request in requests if not request.filtered]
        proposed = (
            self.strategy.priorities(wanted, found_on) if found_on else map(breadth_first, wanted)
        )
        if found_on and not found_on.is_novel:
            lateness = (lateness_of(request, found_on) for request in wanted)
            pairs = zip(lateness, list(proposed), strict=True)
            proposed = [self.strategy.postponed(late) if late else usual for late, usual in pairs]
        if wanted := list(map(with_priority, wanted, list(proposed))):
            if self._queue.insert(wanted) != len(wanted):
                self._update_known(wanted)
            self._queue.wake_hosts_of(wanted)
        self._queue.put_hints(requests)

    def _update_known(self, requests: list[Request]) -> None:
        """Each change is looked up again, since another run may have come first."""
        rows = self._queue.look_up(request.key for request in requests)
        for request in requests:
            while known := rows.get(request.key):
                if better := rediscovered(known, request):
                    self._queue.overwrite(better, if_still=known)
                elif known.state is UrlState.LEASED and request.is_trusted > known.is_trusted:
                    self._queue.trust(known.id)
                else:
                    break
                rows |= self._queue.look_up([request.key])

    # Out of the queue, for the scheduler, which holds the host.

    def lease(self, host_id: int, now: float, most: int, *, late: bool = False) -> Request | None:
        """Return a host's next request that the budget pays for. It stays next until ``pop``.

        Only with ``late`` may it be a postponed one.
        """
        leased = self._leased[host_id]
        while True:
            if not leased.requests:
                most = min(most, self.strategy.lease_size)
                window = self._window(host_id)
                if not late:
                    window = window._replace(cutoff=min(window.cutoff, self.strategy.postponed(0)))
                leased.requests.extend(self._queue.lease(window, now, most))
                if any(request.seed_id not in self.scope.seeds for request in leased.requests):
                    raise SeedsChangedError
            request = leased.requests[0] if leased.requests else None
            if request and (reason := self._late_filter(request)):
                self.rescoping.take_out([self.pop(host_id)._replace(filtered=reason)])
                continue
            if (
                not request
                or request.role is Role.ASSET
                or not self._budget.is_spent_for(request.seed_id)
            ):
                return request
            leased.spent_seeds.add(request.seed_id)
            self._queue.move([leased.requests.popleft()], UrlState.QUEUED)

    def _late_filter(self, request: Request) -> FilterReason | None:
        """It may have come to apply only since the URL was queued."""
        if self.scope.excludes(request):
            return FilterReason.EXCLUDED
        if self._links.streams.is_spent_for(request):
            return FilterReason.STREAM_LIMIT
        return FilterReason.DECLINED if self.scope.is_declined(request) else None

    def pop(self, host_id: int) -> Request:
        return self._leased[host_id].requests.popleft()

    def release(self, host_id: int) -> QueueWindow:
        """Put back what was leased and not requested. Return what ``next_due_at`` needs."""
        window = self._window(host_id)
        self._queue.move(self._leased.pop(host_id).requests, UrlState.QUEUED)
        return window

    def has_work(self, host_id: int) -> bool:
        return self.next_due_at(self._window(host_id)) is not None

    def next_due_at(self, window: QueueWindow) -> float | None:
        return self._queue.next_due_at(window)

    def before_request(self, request: Request) -> Skip | Postponement | None:
        """Ask the plug-ins. What the user has named is beyond their guesses."""
        is_named = request.depth == 0 or self.scope.seeds[request.seed_id].asks_for(request.url)
        if is_named or request.attempts or not request.may_be_page:
            return None
        if not request.is_trusted:  # A page may have named it since it was leased.
            known = self._queue.look_up([request.key])[request.key]
            request = request._replace(is_trusted=known.is_trusted)
        for plugin in self.plugins:
            skip = plugin.before_request(request)
            if isinstance(skip, Postponement):
                self._queue.postpone(request, self.strategy.postponed(VARIANT_LATENESS))
                return skip
            if skip and (self.options.guessing or skip.reason not in GUESSES):
                # At once, so that a rule that falls before the skip has its record gives this back.
                self.skip(request, rule := skip.rule or skip.reason)
                return skip._replace(rule=rule)
        return None

    def skip(self, request: Request, rule: str) -> None:
        self.collection.omissions.leave_out(SuspendedUrl(request, rule))

    def _window(self, host_id: int) -> QueueWindow:
        """The assets of pages that were paid for always are."""
        cutoff = Priority.ASSET if self._budget.is_spent else self.strategy.cutoff
        return QueueWindow(host_id, cutoff, self._leased[host_id].spent_seeds)

    def refill(self, now: float, *, is_idle: bool) -> bool:
        """Release more work if it is time. Return whether any may still come."""
        if self.strategy.refill(now, is_idle=is_idle):
            return True
        if not (is_idle and self.strategy.retries_failures) or self._budget.is_spent:
            return False
        due = [
            request
            for request in self._retries.due(now)
            if not self._budget.is_spent_for(request.seed_id)
            and not self.scope.exclusion_of(request.url, self.scope.seeds.get(request.seed_id))
        ]
        for request in due:
            self._take_back(request)
            self._queue.retry(request, request.not_before)
        return bool(due)

    def has_failed_again(self, request: Request, page: Page) -> bool:
        return self._retries.was_due(request) and may_pass(page)

    # The budget.

    def reserve(self, request: Request) -> bool:
        """Take a place in the budget, unless all that are left are spoken for."""
        return not request.may_be_page or self._budget.reserve(request)

    def allow_pages(self, pages: int) -> None:
        self._budget.allow(pages)

    @property
    def pages_spent(self) -> int:
        return self._budget.pages

    def recount_pages(self) -> None:
        """Count the pages that earlier runs have stored, and other runs meanwhile."""
        if self._budget.is_limited and not self.strategy.limits_this_run:
            self._budget.recount(self.collection.seeds.pages())

    def reason_for_leftovers(self) -> Stop:
        if self._budget.is_spent:
            return Stop.PAGE_LIMIT
        if any(map(self._budget.is_spent_for, self.scope.seeds)):
            return Stop.PAGE_LIMIT_PER_SEED
        return Stop.RESTING_HOSTS

    def _count(self, request: Request, page: Page, pages: int) -> None:
        if self.strategy.spends_budget(request, page):
            self._budget.count_pages(request.seed_id, pages)
        if is_new_page(request, page):
            self.collection.seeds.count(request.seed_id, pages=pages)

    # Back with an answer.

    def retry(self, request: Request, *, at_once: bool = False) -> None:
        self._budget.release(request)
        self._queue.retry(
            request, self.clock.time() + (0 if at_once else back_off(request.attempts))
        )

    def done(self, result: Result, capture: Capture, *, was_sent: bool) -> list[Notice]:
        """Take the last word on a URL. Its state changes last, so that a crash loses no link."""
        request, page = result.request, result.page
        self._budget.release(request)
        notices: list[Notice] = []
        state = final_state(request, page, was_sent=was_sent)
        visit = None
        if has_history(request, page, state):
            visit = self.changes.compare(request, capture, page, self.clock.time())
            result.has_changed = visit.outcome is VisitOutcome.CHANGED
        self._judge_novelty(result, notices)
        if page.role in (Role.ASSET, Role.FILE):
            result.payload = hash(capture.payload_digest or capture.body)
        self.follow_links(result, capture, notices)
        if visit is not None:
            doubtful = self.changes.record(request, visit, notices)
            if doubtful:
                self.revisit((url_id, recrawl_priority(n)) for n, url_id in enumerate(doubtful))
            self._count(request, page, 1)
        if state is UrlState.SUSPENDED:
            self.skip(request, rule_name(page.reason or "", split(request.url).host))
        else:
            self._queue.move([request], state)
        if state is UrlState.REDIRECTED:
            # A redirect to the URL itself can be queued only now.
            self._enqueue([hop for hop in result.links if hop.key == request.key])
        return notices

    def follow_links(self, result: Result, capture: Capture, notices: list[Notice]) -> None:
        with contained(result.request.url, notices):
            for links in self._links.batches(result, capture, notices):
                result.links = links
                self._follow(result, notices)

    def observe(self, result: Result) -> list[Notice]:
        """Let the plug-ins learn from an archived page. Return only the notices of defects."""
        defects: list[Notice] = []
        self._judge_novelty(result, defects)
        self._ask_plugins(result, defects)
        return defects

    def give_back(self, requests: Iterable[Request]) -> None:
        """Queue URLs again that got a wall in place of their page."""
        for request in requests:
            self._queue.move([request], UrlState.QUEUED)
            self._take_back(request)
            self._drop_hop_of(request)

    def _drop_hop_of(self, walled: Request) -> None:
        """Should the URL really lead there, its next answer queues that again."""
        page = self.collection.records.latest(walled.url)
        hop = self._queue.find_queued(page.location) if page and page.location else None
        if hop and hop.hops:
            self.rescoping.take_out([hop._replace(filtered=FilterReason.WALL_TARGET)])

    def _take_back(self, request: Request) -> None:
        """Undo a visit that brought no page."""
        self.changes.forget(request)
        page = self.collection.records.latest(request.url)
        if page and (request.depth or not may_be_wall(page)):  # A walled seed was never counted.
            self._count(request, page, -1)

    def find_queued(self, capture: Capture) -> Request | None:
        request = self._queue.find_queued(capture.url)
        return request if request and request.role is capture.role else None

    def mark_fetched(self, asset: Capture) -> Request | None:
        """Keep what a browser has loaded from being fetched again for its page's sake."""
        if queued := self.find_queued(asset):
            self._queue.move([queued], UrlState.DONE)
        request = queued or self._queue.find(asset.url)
        return request if request and request.role is Role.ASSET else None

    def add_asset_of_browser(self, url: str, seed_url: str | None, discovery: Discovery) -> None:
        """A browser's requests pass the queue by, which must still know of them."""
        if seed := self.scope.seed_at.get(seed_url or ""):
            asset = Request(url, Role.ASSET, seed.id, seed.url, depth=1, discovery=discovery)
            if self.scope.excludes(asset):
                asset = asset._replace(filtered=FilterReason.EXCLUDED)
            elif self.scope.is_unsafe(url):
                asset = asset._replace(filtered=FilterReason.UNSAFE)
            self._enqueue([asset])

    def _judge_novelty(self, result: Result, notices: list[Notice]) -> None:
        is_probe = result.page.role is Role.PROBE
        if not (result.is_page or is_probe):
            result.novelty = Novelty.NEW if result.request.is_trusted else Novelty.NONE
        elif url := web_url(result.page.url or ""):
            with contained(url, notices):
                news = self._memory.judge(result.analysis, url, remember=not is_probe)
                result.novelty, result.new_media = news

    def _follow(self, result: Result, notices: list[Notice]) -> None:
        answers = self._ask_plugins(result, notices)
        notices += [answer for answer in answers if isinstance(answer, Notice)]
        further = [answer for answer in answers if isinstance(answer, Request)]
        # A probe goes first, so that its answer is there for the page.
        if probes := [request for request in further if request.role is Role.PROBE]:
            self.add(probes)
        others = (self.scope.check(r) for r in further if r.role is not Role.PROBE)
        self._enqueue([*result.links, *others], result)

    def _ask_plugins(self, result: Result, defects: list[Notice]) -> list[Request | Notice]:
        answers: list[Request | Notice] = []
        for plugin in self.plugins:
            with contained(result.request.url, defects):
                answers += plugin.after_page(result)
        return answers
