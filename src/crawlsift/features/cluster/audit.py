"""An audit whose files are read and analysed by Dask's workers, several files at once.

A task only computes. The audit's own process stores its results, so a task can safely run twice.
"""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from crawlsift.analysis.result import Analysis
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.engine.audit_files import AuditInput, Batch, read_batches
from crawlsift.engine.workers import AnalysisPool
from crawlsift.errors import CrawlsiftError
from crawlsift.features.cluster.connection import dask_client, worker_count
from crawlsift.warc.sources import InputFile

Analysed = tuple[Batch, list[Analysis]]

# A whole file's results would not fit into one message.
_STRETCH_BYTES = 256 * 2**20
_STRETCH_CAPTURES = 5000
_TASKS_PER_WORKER = 2


def analyse_on_cluster(
    address: str, audited: AuditInput, settings: AnalysisSettings
) -> Generator[Analysed, None, None]:
    """Yield each file's batches in their order."""
    unread = deque(audited.unread())
    with dask_client(address) as client:
        from distributed import as_completed

        running: Any = as_completed(loop=client.loop)
        while unread or not running.is_empty():
            most = _TASKS_PER_WORKER * worker_count(client)
            while unread and running.count() < most:
                name, position = unread.popleft()
                task = (audited.sources[name], name, position, settings)
                running.add(client.submit(analyse_stretch, *task, pure=False))
            stretch: list[Analysed] = next(running).result()
            if not (last := stretch[-1][0]).is_last:
                unread.appendleft((last.source, last.end))
            yield from stretch


def analyse_stretch(
    source: InputFile, name: str, position: int, settings: AnalysisSettings
) -> list[Analysed]:
    """The task of a Dask worker. Its own pool keeps a page from crashing the worker."""
    if not source.path.exists():
        raise CrawlsiftError(f"a Dask worker cannot see {source.path}; each needs it at that path")
    stretch: list[Analysed] = []
    size = captures = 0
    with (
        AnalysisPool(settings, 1) as pool,
        closing(read_batches(source, name, position)) as batches,
    ):
        for batch in batches:
            analyses = pool.submit(batch.captures).result()
            size, captures = size + batch.size, captures + len(analyses)
            bare = [replace(capture, body=b"", rendering=None) for capture in batch.captures]
            stretch.append((replace(batch, captures=bare, size=0), analyses))
            if batch.ends_at_a_record and (size > _STRETCH_BYTES or captures > _STRETCH_CAPTURES):
                break
    return stretch
