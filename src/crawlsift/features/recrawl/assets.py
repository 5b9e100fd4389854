"""Asking again for what the revisited pages load."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Result
from crawlsift.page import Outcome, Page, Role
from crawlsift.request import Priority, Request
from crawlsift.store.history import LastStatus
from crawlsift.store.rereading import have_same_bytes, stored_answer
from crawlsift.store.selection import Selection
from crawlsift.store.spellings import UrlState
from crawlsift.urls import duplicate_key

ASSET_FINDINGS = ("unchanged", "changed", "gone", "failed")

_WITH_ASSETS = AnalysisSettings(with_assets=True)
_CONTINUOUS_ROUND = 24 * 3600
_MOST_REMEMBERED = 200_000


class AssetChecks:
    """Each asset is asked for once in a run; in one that runs on and on, once a day."""

    def __init__(self, frontier: Frontier, began_at: float) -> None:
        self._frontier, self._collection = frontier, frontier.collection
        # Records are dated by the real clock, whichever one the run is given.
        self._since = time.time() - (frontier.clock.time() - began_at)
        self._met: set[str] = set()
        self.findings: Counter[str] = Counter()

    def before_request(self, request: Request) -> None:
        return None

    def after_page(self, result: Result) -> list[Request]:
        request, page = result.request, result.page
        if request.role is Role.ASSET:
            self._frontier.changes.assets_to_check.discard(request.id)
            self._count(page)
        if self._frontier.options.only:
            return []
        if request.role is Role.ASSET:
            self._check(self._named_by_asset(result))
        elif page.role is Role.PAGE and page.ok:
            self._check(self._collection.links.of_page(request.key))
        return []

    def _named_by_asset(self, result: Result) -> Iterable[str]:
        page, outlinks = result.page, result.analysis.outlinks
        if page.location:
            return [page.location]
        if page.status != 200 and page.outcome is Outcome.UNCHANGED:  # So nothing was analysed.
            row = self._collection.histories.last_good(result.request.url, Role.ASSET)
            if row and (answer := stored_answer(self._collection, row)):
                answer = replace(answer, url=result.request.url)
                outlinks = analyze_capture(answer, _WITH_ASSETS).outlinks
        return (*outlinks.assets, *outlinks.frames)

    def _check(self, urls: Iterable[str]) -> None:
        if self._frontier.options.continuous and time.time() > self._since + _CONTINUOUS_ROUND:
            self._since, self._met = time.time(), set()
        if len(self._met) > _MOST_REMEMBERED:
            self._met.clear()
        unmet = {duplicate_key(url): url for url in urls if url not in self._met}
        self._met.update(unmet.values())
        due = [
            known.id
            for key, known in self._collection.queue.look_up(unmet).items()
            if known.role is Role.ASSET
            and known.state in (UrlState.DONE, UrlState.REDIRECTED)
            and self._is_due(unmet[key])
        ]
        if due:
            self._frontier.changes.assets_to_check.update(due)
            self._frontier.revisit((url_id, Priority.ASSET) for url_id in due)

    def _is_due(self, url: str) -> bool:
        """The browser may have loaded it, or the run that this one continues."""
        request, last = self._collection.queue.find(url), self._collection.records.latest(url)
        is_fresh = last and last.fetched_at and last.fetched_at.timestamp() >= self._since
        return not (is_fresh or request is None or self._frontier.scope.excludes(request))

    def _count(self, page: Page) -> None:
        histories, url = self._collection.histories, page.url or ""
        if page.location or (old := histories.last_good(url, Role.ASSET, page.id)) is None:
            return
        if old.fetched_us / 1e6 >= self._since:  # A browser has asked for it twice.
            return
        if page.ok and (new := histories.last_good(url, Role.ASSET)):
            is_same = have_same_bytes(self._collection, old, new)
            self.findings["unchanged" if is_same else "changed"] += 1
        elif LastStatus.of(page) is not LastStatus.GONE:
            self.findings["failed"] += 1
        elif self._collection.selections.of_key(old.key, Selection.KEPT_FILES, self._start):
            self.findings["gone"] += 1

    @property
    def _start(self) -> datetime:
        return datetime.fromtimestamp(self._since, UTC)
