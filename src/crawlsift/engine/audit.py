"""Running the engine over archives. It fetches nothing but the archives that it is given.

Scripts and originals may lie in any file, so pages to render and revisits wait until all is read.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture
from crawlsift.engine.archive import Archive
from crawlsift.engine.archive_source import ArchiveSource, Entry, Lull
from crawlsift.engine.audit_files import AuditFiles
from crawlsift.engine.loop import Engine
from crawlsift.engine.recorder import Recorder
from crawlsift.engine.work import RenderStage, WorkItem
from crawlsift.events import DamagedInput, Event, Notice, Unfinished
from crawlsift.frontier.defects import contained
from crawlsift.frontier.frontier import Frontier
from crawlsift.frontier.plugin import Result
from crawlsift.frontier.plugins.traps import Traps
from crawlsift.frontier.plugins.url_rules import UrlRules
from crawlsift.media import HTML_TYPES
from crawlsift.options.declarations import Options
from crawlsift.options.settings import need_to_render
from crawlsift.page import Outcome, Role
from crawlsift.request import Request
from crawlsift.store.rereading import reread, with_context, with_payload
from crawlsift.values import changed

_LOOKAHEAD = 1000


class Audit:
    def __init__(
        self,
        engine: Engine,
        recorder: Recorder,
        options: Options,
        should_stop: Callable[[], bool],
        *,
        finds_traps: bool = True,
    ) -> None:
        self._engine, self._recorder, self._options = engine, recorder, options
        self._collection = recorder.collection
        self._should_stop = should_stop
        self._need_to_render = need_to_render(options)
        # Nothing is queued, but the summary tells of the traps and URL rules that the pages show.
        self._frontier = Frontier(self._collection, options, engine.clock)
        if finds_traps:
            self._frontier.plugins = [Traps(self._frontier), UrlRules(self._frontier)]

    def read(
        self,
        files: AuditFiles,
        entries: Iterable[Entry | Lull],
        after_batch: Callable[[], None] = lambda: None,
    ) -> Iterator[Event]:
        def finish(held: list[Entry]) -> Iterator[Event]:
            self._recorder.forget_sites()
            for entry in held:
                if isinstance(entry, DamagedInput):
                    yield Notice("damage", str(entry))
                elif isinstance(entry, Unfinished):
                    yield Notice("unfinished", str(entry))
                elif isinstance(entry, WorkItem):
                    yield from self._finish_page(entry)
            files.mark_read(held)
            self._engine.progress.share_done = files.share_done
            after_batch()

        source = ArchiveSource(entries, finish, lookahead=_LOOKAHEAD, should_stop=self._should_stop)
        yield from self._engine.run(source)
        yield from self._engine.checkpoint()

    def render(self, browser: RenderStage) -> Iterator[Event]:
        """Render the stored pages that need it, with the archive as the only network."""
        items = (
            WorkItem(
                with_context(self._collection, capture),
                changed(row.analysis, rendering_need=self._need_to_render),
            )
            for row in self._collection.records.unrendered(self._need_to_render)
            if (capture := reread(self._collection, row.page))  # Its file may have gone since.
        )

        def finish(held: list[Entry]) -> Iterator[Event]:
            for item in held:
                assert isinstance(item, WorkItem)
                if item.analysis and item.analysis.page.outcome is not Outcome.REDIRECT:
                    yield from self._judge(item.analysis, item.capture)

        with Archive(self._collection, self._options) as archive:
            engine = replace(self._engine, archive=archive, browser=browser)
            yield from engine.run(ArchiveSource(items, finish, should_stop=self._should_stop))
            yield from engine.checkpoint()

    def resolve_revisits(self) -> Iterator[Event]:
        for row in self._collection.records.unresolved_revisits():
            analysis = self._recorder.resolve_revisit(row.analysis)
            # The same bytes may first have come as the answer to a POST.
            is_demoted = row.page.role is Role.PAGE and analysis.page.role is Role.ASSET
            if (is_demoted and analysis.page.media_type in HTML_TYPES) or (
                analysis.page.role is Role.PAGE and not analysis.page.has_content
            ):
                analysis = self._with_own_analysis(analysis)
            if analysis.page.role is Role.PAGE and analysis.page.outcome is not Outcome.REDIRECT:
                for event in self._judge(analysis, None):
                    self._engine.progress.count(event)
                    yield event

    def _with_own_analysis(self, revisit: Analysis) -> Analysis:
        """Its original may be a refresh, and where that leads depends on the URL."""
        capture = reread(self._collection, revisit.page)
        if capture is None or (capture := with_payload(self._collection, capture)).lacks_payload:
            return revisit
        return self._recorder.analyze_anew(capture)

    def _finish_page(self, item: WorkItem) -> Iterator[Event]:
        assert item.analysis is not None
        capture, analysis, page = item.capture, item.analysis, item.analysis.page
        if page.role is not Role.PAGE or page.outcome not in (Outcome.CONTENT, Outcome.FAILED):
            return
        if (
            page.text is not None
            and (informed := with_context(self._collection, capture)) != capture
        ):
            if not capture.body and (whole := reread(self._collection, page)):
                informed = changed(informed, body=whole.body)  # It was analysed on another machine.
            capture, analysis = informed, self._recorder.analyze_anew(informed)
        if analysis.rendering_need < self._need_to_render:
            yield from self._judge(analysis, capture)

    def _judge(self, analysis: Analysis, capture: Capture | None) -> list[Event]:
        page = analysis.page
        defects: list[Notice] = []
        with contained(page.url, defects):
            page = self._recorder.judge(analysis, capture)
            request = Request(page.url or "", Role.PAGE, seed=page.seed, is_trusted=False)
            defects += self._frontier.observe(Result(request, changed(analysis, page=page)))
        return [page, *defects]
