"""What follows from an analysed capture: its record, its URL's fate, and more URLs."""

from crawlsift.analysis.pipeline import failed_analysis
from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.frontier.budget import PageBudget
from crawlsift.frontier.politeness import back_off, is_worth_retrying
from crawlsift.frontier.robots import RobotsRules
from crawlsift.frontier.task import Task
from crawlsift.jobs.crawl.discovery import Discovery
from crawlsift.jobs.crawl.robots_cache import RobotsCache
from crawlsift.jobs.crawl.scheduler import Fetched, unrequested_capture
from crawlsift.jobs.options import CrawlOptions
from crawlsift.page import Outcome, Page, Role
from crawlsift.store import Collection
from crawlsift.store.queue import State
from crawlsift.urls import split

MAX_REDIRECTS = 20
"""As in browsers (Fetch standard, section 4.4)."""


class Settlement:
    def __init__(
        self,
        collection: Collection,
        discovery: Discovery,
        budget: PageBudget,
        robots: RobotsCache,
        options: CrawlOptions,
    ) -> None:
        self._collection = collection
        self._discovery = discovery
        self._budget = budget
        self._robots = robots
        self._options = options

    def settle(self, fetched: Fetched, analysis: Analysis, now: float) -> Page | None:
        """Store a capture's consequences. Return its record if that is the last word on a page."""
        capture, task, was_requested = fetched
        page = analysis.page
        will_retry = was_requested and task is not None and self._should_retry(task, capture)
        # Every response has a record, as it would in an audit; of failures only the last does.
        if capture.failure is None or not (will_retry or task is None):
            self._collection.records.put(page, digest=capture.payload_digest)
        if task is None:
            return None
        if will_retry:
            self._collection.queue.retry(task, now + back_off(task.attempts))
            return None
        if page.outcome is Outcome.REDIRECT and page.location:
            return self._redirect(task, page, page.location)
        is_deferred = not was_requested and page.outcome is Outcome.FAILED
        self._collection.queue.finish(task, State.DEFERRED if is_deferred else State.DONE)
        self._follow(task, capture, analysis, now)
        if page.role is Role.PAGE and page.outcome is Outcome.CONTENT:
            self._budget.count_page(task.seed_id)
            self._collection.seeds.count(task.seed_id, pages=1)
        return page if page.role is Role.PAGE or task.depth == 0 else None

    def _should_retry(self, task: Task, capture: Capture) -> bool:
        return is_worth_retrying(capture) and task.attempts < self._options.retries

    def _redirect(self, task: Task, page: Page, location: str) -> Page | None:
        if task.hops < MAX_REDIRECTS:
            self._collection.queue.finish(task, State.REDIRECTED)
            self._discovery.follow_redirect(task, location)
            return None
        self._collection.queue.finish(task, State.DONE)
        failure = Failure(Reason.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects")
        capture = unrequested_capture(task.url, task.role, page.seed, failure)
        failed = failed_analysis(capture, failure).page
        self._collection.records.put(failed)
        return failed if failed.role is Role.PAGE else None

    def _follow(self, task: Task, capture: Capture, analysis: Analysis, now: float) -> None:
        if task.may_be_page and self._discovery.wants_sitemaps(task):
            origin = split(task.url).origin
            if isinstance(rules := self._robots.lookup(origin, now), RobotsRules):
                self._discovery.add_sitemaps(task, rules.sitemaps(origin))
        if analysis.page.outcome is not Outcome.CONTENT or (capture.status or 0) >= 400:
            return
        if task.role is Role.SITEMAP:
            self._discovery.follow_sitemap(task, capture)
        else:
            obey = not self._options.ignores_robots_of(task.url)
            self._discovery.follow_links(task, analysis, obey_nofollow=obey)
