"""Bringing what a collection knows of a site, and what people said, to bear on its pages."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.analysis.soft_errors import PageSummary, SiteContext, judge_in_site
from crawlsift.analysis.template import learn_template
from crawlsift.capture import Capture
from crawlsift.engine.corrections import Corrector
from crawlsift.engine.workers import AnalysisPool
from crawlsift.errors import CollectionError
from crawlsift.events import Notice
from crawlsift.page import Kind, Outcome, Page
from crawlsift.store.collection import Collection
from crawlsift.store.models import keep_model
from crawlsift.store.rereading import reread, with_context
from crawlsift.summary.seed_outcome import redirect_chain
from crawlsift.urls import duplicate_key, origin_of

_PAGES_AT_ONCE = 16


class SiteJudge:
    def __init__(
        self, collection: Collection, settings: AnalysisSettings, pool: AnalysisPool
    ) -> None:
        self._collection = collection
        self._sites = collection.sites
        self._pool = pool
        self._threshold = settings.thresholds.get(Kind.ERROR, 0.0)
        self._known = lru_cache(maxsize=1024)(self._know)
        if settings.model:
            keep_model(collection.path, settings.model)
        self._corrector = Corrector(collection.path)
        self._corrector.refresh(collection)
        self._corrector.apply_new(collection)
        self._complaint = ""

    def take_new_labels(self) -> list[Notice]:
        """Call this before a commit. A slip in the labels file must not end a night's crawl."""
        try:
            self._corrector.refresh(self._collection)
        except CollectionError as error:
            is_news, self._complaint = str(error) != self._complaint, str(error)
            return [Notice("labels", self._complaint)] if is_news else []
        self._corrector.apply_new(self._collection)
        return []

    def forget(self) -> None:
        """Call this when a probe or a redirect of a site's root has been stored."""
        self._known.cache_clear()

    def knowledge(self, page: Page) -> SiteContext:
        origin = origin_of(duplicate_key(page.url or ""))
        if origin is None:
            return SiteContext()
        lookalikes = self._sites.lookalikes(origin, page) if page.text else []
        return replace(self._known(origin), lookalikes=lookalikes)

    def judge_new(self, seen: PageSummary, knowledge: SiteContext | None = None) -> Page:
        """Judge a page that was just stored by what is known so far, and find its duplicates."""
        page = self._judge(seen, knowledge)
        if self._corrector.bears_on(page):
            return self._corrector.apply_to(self._collection, page)
        return self._collection.duplicates.assign(page) if page.ok else page

    def _judge(self, seen: PageSummary, knowledge: SiteContext | None = None) -> Page:
        knowledge = knowledge or self.knowledge(seen.page)
        page = judge_in_site(seen, knowledge, threshold=self._threshold)
        if page is not seen.page:
            self._collection.records.amend(page)
            self._collection.duplicates.dissolve(page)
        return page

    def catch_up(self, capture: Capture, analysis: Analysis) -> tuple[Capture, Analysis]:
        """Analyse a stored capture again if the collection knows more about it by now."""
        informed = with_context(self._collection, capture)
        if analysis.page.text is None or informed == capture:
            return capture, analysis
        if not capture.body and (whole := reread(self._collection, analysis.page)):
            informed = replace(informed, body=whole.body)  # It was analysed on another machine.
        analysis = self._pool.submit([informed]).result()[0]
        self._collection.records.put(informed, analysis)
        return informed, analysis

    def review_sites(self, should_stop: Callable[[], bool]) -> None:
        """Go over each site that has new records, so that their order leaves no trace."""
        with self._collection.closing_review():
            self._review_sites(should_stop)

    def _review_sites(self, should_stop: Callable[[], bool]) -> None:
        self.forget()
        for origin in self._sites.stale_origins():
            if should_stop():
                break
            self._analyze_again(origin)
            probes = (probe.page for probe in self._known(origin).probes)
            is_soft = any(p.outcome is Outcome.CONTENT and (p.status or 0) < 400 for p in probes)
            for row in self._sites.suspects(origin, answers_made_up_urls=is_soft):
                page = self._judge(row.summary)
                if row.uncorrected.ok and not page.ok:
                    self._collection.histories.note_late_junk(page.id)
            self._sites.put_template(origin, learn_template(self._sites.sample_texts(origin)))
        self.take_new_labels()
        self._corrector.apply_all(self._collection)
        for page in () if should_stop() else self._collection.duplicates.unassigned():
            self._collection.duplicates.assign(page)

    def _analyze_again(self, origin: str) -> None:
        captures = (
            with_context(self._collection, capture)
            for row in self._sites.with_new_context(origin)
            if (capture := reread(self._collection, row.page))
        )
        while batch := list(islice(captures, _PAGES_AT_ONCE)):
            futures = [self._pool.submit([capture]) for capture in batch]
            for capture, future in zip(batch, futures, strict=True):
                self._collection.records.put(capture, future.result()[0])

    def _know(self, origin: str) -> SiteContext:
        probes = self._sites.probes(origin)
        homes = [page.url or "" for page in redirect_chain(self._collection, f"{origin}/")[-1:]]
        if any(probe.page.ok for probe in probes):
            homes += self._sites.folder_homes(origin)
        return SiteContext(probes=probes, homes=frozenset(map(duplicate_key, homes)))
