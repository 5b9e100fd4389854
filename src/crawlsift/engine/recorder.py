"""The one place that writes a verdict.

``save`` stores what the analysis said of a capture alone. ``judge`` adds what the collection knows:
the page's site, people's corrections and its duplicates. ``finalize`` goes over what is new in
each site once more, so that the order of its pages leaves no trace.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile

from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.response import has_html, with_response
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import SiteContext, as_wall, judge_in_site
from crawlsift.capture import Capture
from crawlsift.engine.batcher import Batcher
from crawlsift.engine.completeness import CompletenessCheck
from crawlsift.engine.corrections import Corrector
from crawlsift.engine.duplicates import assign_group, settle_groups
from crawlsift.engine.served_pages import ServedPages
from crawlsift.engine.work import WorkItem
from crawlsift.errors import CollectionError
from crawlsift.events import Notice
from crawlsift.page import Kind, Outcome, Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.counting import count_changes
from crawlsift.store.models import keep_model
from crawlsift.store.opt_outs import OptOuts
from crawlsift.store.rereading import reread, with_context
from crawlsift.store.responses import with_archived_response
from crawlsift.store.rows import pack_page
from crawlsift.store.templates import review_template
from crawlsift.urls import duplicate_key, origin_of


class Recorder:
    def __init__(self, collection: Collection, batcher: Batcher) -> None:
        self.collection = collection
        self._sites = collection.sites
        self._batcher, self._settings = batcher, batcher.workers.settings
        self._served = ServedPages(collection)
        self._site = lru_cache(maxsize=1024)(partial(read_site, collection, served=self._served))
        if self._settings.model:
            keep_model(collection.path, self._settings.model)
        self._corrector = Corrector(collection.path)
        self._corrector.refresh(collection)
        self._corrector.apply_new(collection)
        self._complaint = ""
        self._opt_outs = OptOuts(collection)

    def save(self, capture: Capture, analysis: Analysis) -> None:
        self.collection.records.put(capture, analysis)
        page = analysis.page
        if page.role is Role.PROBE or (page.location and capture.url.endswith("/")):
            self.forget_sites()
        if page.role is Role.ROBOTS:
            self._opt_outs.site.cache_clear()
        if page.role is Role.PROBE and page.status == 200:
            self._served.hold(capture)

    def resolve_revisit(self, analysis: Analysis) -> Analysis:
        """Lend a saved 304 or revisit the verdict and text of its original, if that is known."""
        row = self.collection.records.resolve_revisit(analysis.page.id)
        if row.page.role is Role.ROBOTS:
            self._opt_outs.site.cache_clear()
        return replace(analysis, page=row.page, length=row.length, pictures=row.pictures)

    def judge(
        self, analysis: Analysis, capture: Capture | None, site: SiteContext | None = None
    ) -> Page:
        """Return a saved page's verdict by all that is known so far."""
        with self._served.holding(capture):
            page = self._in_site(analysis, site or self.site_of(analysis.page))
        if self._corrector.bears_on(page):
            page = self._corrector.apply_to(self.collection, page)
        elif page.ok:
            page = assign_group(self.collection, page)
        page = self.as_told(page, capture)
        return with_reading(page, capture, self._settings) if capture and capture.body else page

    def as_told(self, page: Page, capture: Capture | None) -> Page:
        """Add to a saved record what its caller may ask of it."""
        page = self._opt_outs.on_page(page)
        if capture is None or capture.lacks_payload or (has_html(page) and not capture.body):
            return with_archived_response(self.collection, page)
        return with_response(page, capture)

    def mark_as_wall(self, record_id: str) -> None:
        """For a capture that passed for its URL's own when it came."""
        if (row := self.collection.records.with_id(record_id)) and not row.page.location:
            self.collection.records.update(page := as_wall(row.uncorrected))
            self.collection.duplicates.dissolve(page)
            self.collection.histories.note_late_junk(record_id)

    def site_of(self, page: Page) -> SiteContext:
        origin = origin_of(duplicate_key(page.url or ""))
        if origin is None:
            return SiteContext()
        lookalikes = self._sites.lookalikes(origin, page) if page.text else []
        return replace(self._site(origin), lookalikes=lookalikes)

    def forget_sites(self) -> None:
        """Have their probes and home pages read anew."""
        self._site.cache_clear()

    def analyze_anew(self, capture: Capture) -> Analysis:
        """For a saved capture about which there is new evidence."""
        (analysis,) = self._batcher.workers.submit([capture]).result()
        self.save(capture, analysis)
        return analysis

    def commit(self) -> list[Notice]:
        notices = self._take_new_labels()
        if self.collection.is_shared:  # Other runs fetch the sites' files too.
            self._opt_outs.site.cache_clear()
        self.collection.commit()
        return notices

    def finalize(self, should_stop: Callable[[], bool]) -> None:
        with self.collection.finalising():
            self.forget_sites()
            for origin in takewhile(lambda _: not should_stop(), self._sites.stale_origins()):
                self._analyze_with_new_context(origin)
                self._judge_by_site(origin)
                count_changes(self.collection)
                review_template(self.collection, origin)
                self._sites.mark_reviewed(origin)
            self._take_new_labels()
            self._corrector.apply_all(self.collection)
            if not should_stop():
                settle_groups(self.collection)
                CompletenessCheck(self.collection).run(should_stop)
        self.collection.commit()

    def _in_site(self, analysis: Analysis, site: SiteContext) -> Page:
        threshold = self._settings.thresholds.get(Kind.ERROR, 0.0)
        page = judge_in_site(analysis, site, threshold=threshold)
        if page is not analysis.page:
            self.collection.records.update(page)
            self.collection.duplicates.dissolve(page)
        return page

    def _take_new_labels(self) -> list[Notice]:
        """A slip in the labels file must not end a night's crawl."""
        try:
            self._corrector.refresh(self.collection)
        except CollectionError as error:
            is_news, self._complaint = str(error) != self._complaint, str(error)
            return [Notice("labels", self._complaint)] if is_news else []
        self._corrector.apply_new(self.collection)
        return []

    def _analyze_with_new_context(self, origin: str) -> None:
        items = (
            WorkItem(with_context(self.collection, capture))
            for row in self._sites.with_new_context(origin)
            if (capture := reread(self.collection, row.page))
        )
        for item in self._batcher.map(items):
            assert item.analysis is not None
            self.save(item.capture, item.analysis)

    def _judge_by_site(self, origin: str) -> None:
        """Pages that were judged by the same probes and home pages need not be so again."""
        site, memos, name = self._site(origin), self.collection.memos, f"judged {origin}"
        probes = [probe.page for probe in site.probes]
        is_soft = any(p.outcome is Outcome.CONTENT and (p.status or 0) < 400 for p in probes)
        evidence = [
            sorted((pack_page(p.page), p.page.text or "", p.length) for p in site.probes),
            sorted(site.homes),
            self._settings.thresholds.get(Kind.ERROR),
        ]
        stamp = hashlib.sha256(ascii(evidence).encode()).hexdigest()
        turn = count_changes(self.collection)
        since = memos.value(name) if memos.stamp(name) == stamp else 0
        for row in self._sites.suspects(origin, since, answers_made_up_urls=is_soft):
            page = self._in_site(row.analysis, self.site_of(row.uncorrected))
            if row.uncorrected.ok and not page.ok:
                self.collection.histories.note_late_junk(page.id)
        memos.put(name, stamp, turn)


def read_site(
    collection: Collection, origin: str, served: ServedPages | None = None
) -> SiteContext:
    probes = collection.sites.probes(origin)
    homes = [page.url or "" for page in collection.records.redirect_chain(f"{origin}/")[-1:]]
    if any(probe.page.ok for probe in probes):
        homes += collection.sites.folder_homes(origin)
    served = served or ServedPages(collection)
    return SiteContext(probes=probes, homes=frozenset(map(duplicate_key, homes)), served=served)
