"""Rendering archived pages, with the archive as the only network."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.result import Analysis, RenderingNeed
from crawlsift.capture import Capture
from crawlsift.engine.archive import Archive
from crawlsift.engine.workers import AnalysisPool
from crawlsift.jobs.browsing import Browsing, rendering_capture
from crawlsift.options.declarations import Options
from crawlsift.page import Outcome, Page
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, with_context


def render_from_archive(
    collection: Collection, browsing: Browsing, pool: AnalysisPool, need: RenderingNeed
) -> Generator[tuple[Capture, Analysis], None, None]:
    """Render, archive and analyse anew each stored page that has at least this need."""
    with browsing, Archive(collection, max_file_size=Options().warc_size, info={}) as archive:
        for row in collection.records.unrendered(need):
            capture = reread(collection, row.page)
            if capture is None:  # Its file has gone since an earlier audit.
                continue
            rendering = browsing.render(capture, partial(_archived, collection, row.page))
            stored = archive.write(rendering_capture(capture, rendering))
            collection.records.put(stored, analyze_capture(stored))
            archive.mark_settled(stored)
            capture = replace(with_context(collection, capture), rendering=rendering)
            analysis = pool.submit([capture]).result()[0]
            collection.records.put(capture, analysis)
            yield capture, analysis
            archive.commit()


def _archived(collection: Collection, page: Page, url: str) -> Capture | None:
    """Answer as a replay tool does: with the capture nearest in time to the page's."""
    row = collection.records.nearest(url, page.fetched_at)
    if row is not None and row.page.outcome is Outcome.UNCHANGED:
        row = collection.records.original_of(row)
    return reread(collection, row.page) if row else None
