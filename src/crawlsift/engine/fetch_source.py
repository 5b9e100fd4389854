"""What follows from an analysed capture: its record, its URL's fate, and more URLs."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from crawlsift.analysis.pipeline import failed_analysis
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import PageSummary, is_made_up
from crawlsift.api.job import contained
from crawlsift.capture import Capture, Failure, Reason
from crawlsift.engine.recorder import SiteJudge
from crawlsift.events import Notice
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.politeness import back_off, is_worth_retrying
from crawlsift.frontier.priority import is_new_page
from crawlsift.frontier.robots import RobotsRules
from crawlsift.frontier.walls import follows_links_of, may_be_wall
from crawlsift.jobs.crawl.fetched import Fetched, unrequested_capture
from crawlsift.media import may_be_html
from crawlsift.options.settings import ignores_robots_of
from crawlsift.page import Outcome, Page, Role
from crawlsift.request import Task
from crawlsift.store.history import VisitOutcome
from crawlsift.store.queue import State
from crawlsift.urls import duplicate_key, split

MAX_REDIRECTS = 20
"""As in browsers (Fetch standard, section 4.4)."""


class Settlement:
    def __init__(self, frontier: Frontier, judge: SiteJudge) -> None:
        self.notices: deque[Notice] = deque()
        self._frontier = frontier
        self._collection, self._discovery = frontier.collection, frontier.discovery
        self._judge = judge

    def settle(self, fetched: Fetched, analysis: Analysis, now: float) -> Page | None:
        """Store a capture's consequences. Return its record if that is the last word on a page."""
        capture, task, was_requested, is_shelved = fetched
        will_retry = was_requested and task is not None and self._should_retry(task, capture)
        # Every response has a record, as it would in an audit; of failures only the last does.
        is_wanted = task is not None and task.role is not Role.PROBE and not will_retry
        if capture.failure is None or is_wanted:
            analysis = self._store(capture, analysis)
        if task is None:
            if capture.role is Role.ASSET and not is_worth_retrying(capture):
                self._discovery.note_loaded(capture)
        elif will_retry:
            self._collection.queue.retry(task, now + back_off(task.attempts))
        elif capture.role is Role.PROBE and task.may_be_page:
            self._collection.queue.retry(task, now)  # HEAD has shown that GET is needed.
        else:
            with contained(task.url, self.notices):
                analysis = replace(analysis, page=self._judged(task, analysis))
            page = analysis.page if is_shelved else self._conclude(task, fetched, analysis, now)
            if page and (page.role is Role.PAGE or (task.may_be_page and task.depth == 0)):
                return page
        return None

    def give_back(self, tasks: Iterable[Task]) -> None:
        """Queue URLs again that got a wall in place of their page."""
        for task in tasks:
            self._collection.queue.put_back([task])
            if not task.is_revisit:
                self._collection.histories.forget(task.id)
            if task.depth and (page := self._collection.records.latest(task.url)):
                self._count(task, page, -1)

    def _store(self, capture: Capture, analysis: Analysis) -> Analysis:
        self._collection.records.put(capture, analysis)
        if not capture.lacks_payload:
            return analysis
        row = self._collection.records.resolve_revisit(capture.id)
        return replace(analysis, page=row.page, length=row.length, pictures=row.pictures)

    def _conclude(
        self, task: Task, fetched: Fetched, analysis: Analysis, now: float
    ) -> Page | None:
        """The URL's own state changes last, so that a crash in between loses no link."""
        page, queue = analysis.page, self._collection.queue
        if page.outcome is Outcome.REDIRECT and page.location:
            # A redirect only gets a history where it has taken a page's place.
            if task.is_revisit:
                self._take_note(task, fetched.capture, page, now)
            return self._redirect(task, page, page.location)
        if page.role is Role.PAGE:
            self.notices += self._frontier.economies.observe(task, analysis, now)
        elif page.role is Role.PROBE:
            self._frontier.traps.observe_probe(task, analysis)
        with contained(task.url, self.notices):
            self._follow(task, fetched.capture, analysis, now)
        is_deferred = _deserves_another_run(task, page, was_requested=fetched.was_requested)
        if task.is_revisit or not is_deferred:
            self._take_note(task, fetched.capture, page, now)
        if page.outcome is Outcome.SKIPPED and not is_deferred:
            queue.shelve(task, f"{page.reason} {split(task.url).host}")
        else:
            queue.finish(task, State.DEFERRED if is_deferred else State.DONE)
        return page

    def _take_note(self, task: Task, capture: Capture, page: Page, now: float) -> None:
        if task.may_be_page and page.outcome is not Outcome.SKIPPED:
            finding, notices = self._frontier.tracker.track(task, capture, page, now)
            self.notices += notices
            self._count(task, page, 1)
            if finding is VisitOutcome.CHANGED:
                self._discovery.probe_after_change(task, page, self._judge.knowledge(page))

    def _count(self, task: Task, page: Page, pages: int) -> None:
        if self._frontier.course.spends_budget(task, page):
            self._frontier.budget.count_pages(task.seed_id, pages)
        if is_new_page(task, page):
            self._collection.seeds.count(task.seed_id, pages=pages)

    def _should_retry(self, task: Task, capture: Capture) -> bool:
        # A server error is a fair answer to a made-up URL.
        is_answered_probe = task.role is Role.PROBE and capture.status == 500
        has_tries_left = task.attempts < self._frontier.options.retries
        return has_tries_left and is_worth_retrying(capture) and not is_answered_probe

    def _judged(self, task: Task, analysis: Analysis) -> Page:
        page = analysis.page
        if page.role is Role.PROBE or (page.location and task.url.endswith("/")):
            self._judge.forget()
        if task.role is Role.PROBE and page.ok and page.text and is_made_up(task.url):
            self._discovery.probe_again(task)
        if page.role is not Role.PAGE:
            return page
        knowledge = self._judge.knowledge(page)
        page = self._judge.judge_new(
            PageSummary(page, analysis.length, analysis.pictures), knowledge
        )
        self._discovery.probe_if_in_doubt(task, page, knowledge)
        return page

    def _redirect(self, task: Task, page: Page, location: str) -> Page | None:
        if task.role is Role.PROBE and not is_made_up(split(location).path):
            self._collection.queue.finish(task, State.DONE)  # Where it leads is the answer.
            return None
        if task.hops < MAX_REDIRECTS:
            self._discovery.follow_redirect(task, location)
            self._collection.queue.finish(task, State.REDIRECTED)
            if duplicate_key(location) == duplicate_key(task.url):  # Only now can it be queued.
                self._discovery.follow_redirect(task, location)
            return None
        self._collection.queue.finish(task, State.DONE)
        failure = Failure(Reason.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects")
        capture = unrequested_capture(task.url, task.role, page.seed, failure)
        failed = failed_analysis(capture, failure)
        self._collection.records.put(capture, failed)
        return failed.page if failed.page.role is Role.PAGE else None

    def _follow(self, task: Task, capture: Capture, analysis: Analysis, now: float) -> None:
        vouches = not self._frontier.traps.last_was_barren
        is_trusted = task.may_be_page and (vouches or task.is_vouched)
        is_trusted &= analysis.page.outcome is not Outcome.FAILED
        if is_trusted and self._discovery.wants_sitemaps(task):
            self._discovery.add_sitemaps(task, self._announced_sitemaps(task, now))
        if not follows_links_of(analysis.page, is_seed=task.depth == 0):
            return
        # A sitemap that a page links to as well was queued as a page.
        is_file = not may_be_html(analysis.page.media_type) and self._frontier.options.sitemaps
        if task.role is Role.SITEMAP or (
            is_file and task.url in self._announced_sitemaps(task, now)
        ):
            self.notices += self._discovery.follow_sitemap(task, capture)
        else:
            self._discovery.follow_links(
                task, analysis, self._links(task, analysis), vouches=vouches
            )

    def _links(self, task: Task, analysis: Analysis) -> list[str]:
        if analysis.outlinks.nofollow and not ignores_robots_of(self._frontier.options, task.url):
            return []
        return [*analysis.page.links, *self._frontier.forms.requests_for(analysis.outlinks.forms)]

    def _announced_sitemaps(self, task: Task, now: float) -> list[str]:
        origin = split(task.url).origin
        rules = self._frontier.robots.lookup(origin, now)
        return rules.sitemaps(origin) if isinstance(rules, RobotsRules) else []


def _deserves_another_run(task: Task, page: Page, *, was_requested: bool) -> bool:
    """True of a URL behind a failing robots.txt, and of a seed that got no page or a wall."""
    is_seed = task.depth == 0 and task.may_be_page
    if page.outcome is Outcome.FAILED:
        return is_seed or not was_requested
    return is_seed and (page.outcome is Outcome.SKIPPED or may_be_wall(page))
