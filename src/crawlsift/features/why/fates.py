"""What became of a URL, in a word and in a sentence, from what the collection has stored."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

from crawlsift.capture import Reason
from crawlsift.features.why.queries import QueueState, WhyQueries
from crawlsift.fetch.secrets import Secrets
from crawlsift.frontier.scope import Scope, Seed
from crawlsift.page import Outcome, Page, Role
from crawlsift.request import FilterReason, Priority, Request
from crawlsift.robots import RobotsRules
from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row
from crawlsift.store.selection import RejectReason
from crawlsift.store.spellings import UrlState
from crawlsift.urls import split

_FILTERS_IN_WORDS = {
    FilterReason.OFF_TOPIC: "too many pages on the way to it were off the topic",
    FilterReason.UNSAFE: "it may sign out or delete in the user's name; --include overrides that",
    FilterReason.NOFOLLOW: "the page that links to it asks that its links not be followed",
    FilterReason.WALL_TARGET: "only a wall redirected to it, and the walled URL was queued again",
    FilterReason.DECLINED: "the program's follow function turned it down; the next run asks anew",
    FilterReason.CAPTCHA_LINK: "only a CAPTCHA page links to it",
    FilterReason.INVALID: "it is an error page's relative link, which changes with that page's URL",
}
_REJECTS_IN_WORDS = {
    RejectReason.NOINDEX: "it asks not to be indexed",
    RejectReason.MIRROR: "it is left to the site of which this one is a mirror",
}
_FLAGS_BY_ROLE = {
    Role.ASSET: "--no-assets",
    Role.SITEMAP: "--no-sitemaps",
    Role.PROBE: "--no-probes",
}


class Fate(NamedTuple):
    outcome: str
    """That of its record, or else ``skipped``, ``queued`` or ``unseen``."""
    reason: str | None
    rule: str | None
    detail: str


UNSEEN = Fate("unseen", None, None, "no page, sitemap or redirect that was read names it")


class Fates:
    def __init__(self, collection: Collection, queries: WhyQueries) -> None:
        self._collection, self._queries = collection, queries
        self._scope = Scope.of(collection, Secrets())

    def of(self, request: Request | None, row: Row | None) -> Fate:
        if request is None:
            return self._of_record(row, None) if row else UNSEEN
        seed, queue = self._scope.seeds[request.seed_id], self._queries.queue_state(request.id)
        exclusion = self._scope.exclusion_of(request.url, seed)
        waits = queue.state in (UrlState.QUEUED, UrlState.LEASED)
        if row and (row.page.status or not (waits or queue.state is UrlState.FILTERED)):
            fate = self._of_record(row, queue.rule if queue.state is UrlState.SUSPENDED else None)
            if exclusion:
                return fate._replace(
                    detail=f"{fate.detail}; {exclusion} keeps it from another visit"
                )
            will_retry = waits or queue.state is UrlState.DEFERRED
            return fate._replace(detail=fate.detail + "; it is to be tried again" * will_retry)
        if queue.state is UrlState.FILTERED and request.filtered:
            return self._of_filtered(request, request.filtered, seed, exclusion)
        if exclusion:  # No run has come to it since.
            return self._of_filtered(request, FilterReason.EXCLUDED, seed, exclusion)
        return Fate("queued", None, None, _why_waiting(request, queue))

    def _of_filtered(
        self, request: Request, reason: FilterReason, seed: Seed, exclusion: str | None
    ) -> Fate:
        rule, detail = None, _FILTERS_IN_WORDS.get(reason, "")
        if reason is FilterReason.EXCLUDED:
            rule = exclusion or (None if seed.wants(request.role) else _FLAGS_BY_ROLE[request.role])
            detail = (
                "it is excluded" if rule else "its exclusion is lifted; the next crawl queues it"
            )
        elif reason is FilterReason.OUT_OF_SCOPE:
            rule = f"--scope-type {seed.rules.scope_type}"
            detail = f"it is outside the scope of the seed {seed.url}; --include widens that"
        elif reason is FilterReason.TOO_DEEP and request.may_be_page:
            rule, detail = (
                f"--depth {seed.rules.depth}",
                f"it is {request.depth} links from its seed",
            )
        elif reason is FilterReason.TOO_DEEP:
            detail = "it is nested too deeply in other assets or sitemaps"
        elif reason is FilterReason.STREAM_LIMIT:
            rule, detail = "--max-body-size", "earlier segments of its stream took all of that"
        return Fate(Outcome.SKIPPED, reason, rule, detail)

    def _of_record(self, row: Row, rule: str | None) -> Fate:
        page = row.page
        if page.reason == Reason.ROBOTS and page.url:
            stored = self._collection.hosts.robots(split(page.url).origin)
            rule = RobotsRules(stored[1]).rule_against(page.url) if stored else None
        elif page.reason == Reason.PRIVATE_ADDRESS:
            rule = None
        if page.reason:
            return Fate(page.outcome, page.reason, rule, page.detail or page.reason)
        if junk := [problem for problem in page.problems if problem.makes_junk]:
            evidence = "; ".join(line for problem in junk for line in problem.evidence[:2])
            return Fate(page.outcome, junk[0].kind, None, f"it is archived, but not ok: {evidence}")
        if page.outcome is Outcome.REDIRECT:
            return Fate(page.outcome, None, None, f"it redirects to {page.location}")
        if page.role is not Role.PAGE:
            return Fate(page.outcome, None, None, f"it is archived, with the role {page.role}")
        if reject := self._collection.selections.reject_reason(row):
            detail = f"it is ok, but not exported: {self._reject_in_words(reject, page)}"
            return Fate(page.outcome, reject, None, detail)
        return Fate(page.outcome, None, None, "it is ok, and exported")

    def _reject_in_words(self, reject: RejectReason, page: Page) -> str:
        if reject is not RejectReason.DUPLICATE:
            return _REJECTS_IN_WORDS.get(reject, reject)
        twin = self._queries.url_of_record(page.duplicate_of) if page.duplicate_of else None
        return f"it has the text of {twin or 'another page'}"


def _why_waiting(request: Request, queue: QueueState) -> str:
    if queue.host_status:
        return "its host had stopped serving pages; the next run tries again"
    if (until := max(queue.due_at, queue.rests_until or 0)) > time.time() + 1:
        moment = datetime.fromtimestamp(until, UTC)
        return f"it must not be asked for before {moment:%Y-%m-%d %H:%M:%S} UTC"
    if Priority.lateness(request.priority):
        return "it waits at the end of the queue, since the pages that link to it had nothing new"
    return "its turn has not come; the crawl is under way, or was stopped or limited"
