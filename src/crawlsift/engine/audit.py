"""The audit: archives and HTML files in, page records out. It never touches the network."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from crawlsift.analysis.reading import with_reading
from crawlsift.analysis.result import Analysis
from crawlsift.analysis.soft_errors import PageSummary
from crawlsift.api.flag_warnings import changed_judging
from crawlsift.api.job import Job, contained
from crawlsift.capture import Capture
from crawlsift.engine.audit_files import AuditInput, Batch
from crawlsift.engine.recorder import SiteJudge
from crawlsift.engine.workers import AnalysisPool
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.events import Event, Notice
from crawlsift.features.focus.topics import settings_with_topic
from crawlsift.frontier.plugins.traps import TrapWatch
from crawlsift.frontier.plugins.url_rules import UrlRuleWatch
from crawlsift.jobs.audit.rendering import render_from_archive
from crawlsift.jobs.browsing import Browsing
from crawlsift.options.declarations import Options
from crawlsift.options.settings import need_to_render
from crawlsift.page import Outcome, Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, with_payload
from crawlsift.summary.counts import DamagedInput, Stop, summarize_audit

_BATCHES_PER_WORKER = 3
# Pages are held back for a while, so that what follows them in the archive can still tell on them.
_HELD_CAPTURES = 1000
_HELD_BYTES = 32 * 2**20


class AuditJob(Job):
    def __init__(self, paths: Sequence[Path], options: Options) -> None:
        if not paths:
            raise UsageError("nothing to audit; give at least one file or folder")
        if not any(path.exists() for path in paths):
            raise CrawlsiftError(f"no such file or folder: {', '.join(map(str, paths))}")
        super().__init__()
        self._paths = [path.resolve() for path in paths]
        self._options = options
        self._browsing = (
            None if options.browser == "never" else Browsing(options, close_popups=False)
        )
        self._held: list[tuple[Capture, Analysis]] = []
        self._held_bytes = 0
        self._notices: list[Notice] = []

    def events(self) -> Generator[Event, None, None]:
        with ExitStack() as job:
            collection = job.enter_context(
                Collection.open_to_write(self._options.collection, self._options.store)
            )
            settings = settings_with_topic(collection, self._options, self._check)
            yield from changed_judging(collection, settings, judges_anew=True)
            self._pool = job.enter_context(AnalysisPool(settings, self._options.workers))
            self._collection = collection
            self._input = AuditInput(collection, self._paths, settings)
            self._judge = SiteJudge(collection, settings, self._pool)
            self._watches = TrapWatch(collection), UrlRuleWatch(collection)
            yield from self._read()
            yield from self._release_held()
            if not self._is_interrupted:
                yield from self._rendered()
            if not self._is_interrupted:
                yield from self._revisits()
                self._judge.review_sites(lambda: self._is_interrupted)
            yield from self._notices
            collection.commit()
            stopped_by = Stop.INTERRUPT if self._is_interrupted else None
            sources = list(self._input.sources)
            summary = summarize_audit(collection, stopped_by, sources, self._options.fail_on)
            self._conclude(collection, summary)

    def _check(self, targets: list[str]) -> Iterator[Event]:
        from crawlsift.api.check import check

        if any("://" in target for target in targets):
            raise UsageError("--topic: an audit is offline, so its examples must be files")
        return check(targets, Options(extensions=self._options.extensions))

    def _read(self) -> Iterator[Event]:
        analysed = self._analyse_here()
        if self._options.dask is not None:
            from crawlsift.features.cluster.audit import analyse_on_cluster

            analysed = analyse_on_cluster(self._options.dask, self._input, self._pool.settings)
        with closing(analysed):
            for batch, analyses in analysed:
                yield from self._settle(batch, analyses)
                if self._is_interrupted:
                    return

    def _analyse_here(self) -> Generator[tuple[Batch, list[Analysis]], None, None]:
        pending: deque[tuple[Batch, Future[list[Analysis]]]] = deque()
        for batch in chain(self._input.batches(), [None]):
            if batch is not None:
                pending.append((batch, self._pool.submit(batch.captures)))
                batch.drop_analysed_bodies(self._pool.settings)
            while len(pending) > (_BATCHES_PER_WORKER * self._pool.size if batch else 0):
                oldest, future = pending.popleft()
                yield oldest, future.result()

    def _settle(self, batch: Batch, analyses: list[Analysis]) -> Iterator[Event]:
        for damage in batch.damage:
            yield Notice("damage", str(DamagedInput(batch.source, damage.offset, damage.message)))
        for capture, analysis in zip(batch.captures, analyses, strict=True):
            self._collection.records.put(capture, analysis)
            self._held.append((capture, analysis))
        self._held_bytes += batch.size
        self._input.mark_settled(batch)
        self.progress.share_done = self._input.share_done
        if len(self._held) >= _HELD_CAPTURES or self._held_bytes >= _HELD_BYTES:
            yield from self._release_held()

    def _release_held(self) -> Iterator[Page]:
        """Commit only what was yielded, so that a loop which was left misses nothing next time."""
        self._judge.forget()
        for capture, analysis in self._held:
            page = analysis.page
            if page.role is Role.PAGE and page.outcome in (Outcome.CONTENT, Outcome.FAILED):
                capture, analysis = self._judge.catch_up(capture, analysis)
                if analysis.rendering_need < need_to_render(self._options):
                    yield self._judged(capture, analysis)
        self._held, self._held_bytes = [], 0
        self._notices += self._judge.take_new_labels()
        self._collection.commit()

    def _rendered(self) -> Iterator[Page]:
        """This comes after all reading, because a page's scripts may lie in any file."""
        if self._browsing is None:
            return
        need = need_to_render(self._options)
        with closing(
            render_from_archive(self._collection, self._browsing, self._pool, need)
        ) as pages:
            for capture, analysis in pages:
                if analysis.page.outcome is not Outcome.REDIRECT:
                    yield self._judged(capture, analysis)
                if self._is_interrupted:
                    return

    def _judged(self, capture: Capture, analysis: Analysis) -> Page:
        page = self._in_site(PageSummary(analysis.page, analysis.length, analysis.pictures))
        return with_reading(page, capture, self._pool.settings) if capture.body else page

    def _revisits(self) -> Iterator[Page]:
        for row in self._collection.records.resolve_revisits():
            if row.page.role is Role.PAGE and (
                row.page.has_content or not self._is_refresh(row.page)
            ):
                yield self._in_site(row.summary)

    def _is_refresh(self, revisit: Page) -> bool:
        """Where a refresh leads depends on the URL, so its revisit needs an analysis of its own."""
        capture = reread(self._collection, revisit)
        if capture is None or (capture := with_payload(self._collection, capture)).lacks_payload:
            return False
        analysis = self._pool.submit([capture]).result()[0]
        self._collection.records.put(capture, analysis)
        return analysis.page.outcome is Outcome.REDIRECT

    def _in_site(self, seen: PageSummary) -> Page:
        page = seen.page
        with contained(page.url, self._notices):
            page = self._judge.judge_new(seen)
            for watch in self._watches:
                watch.learn(page)
        self.progress.count(page)
        return page
