"""An audit whose files are read and analysed by Dask's workers, several files at once.

A task only computes. The audit's own engine stores its results, so a task can safely run twice.
"""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.engine.archive_source import Entry, Lull, position_after, read_entries
from crawlsift.engine.audit_files import AuditFiles, Unread
from crawlsift.engine.batcher import Batcher
from crawlsift.engine.wakeup import Wakeup
from crawlsift.engine.work import WorkItem
from crawlsift.engine.workers import WorkerPool
from crawlsift.errors import CrawlsiftError
from crawlsift.features.cluster.connection import dask_client, worker_count
from crawlsift.warc.sources import InputFile, Segments

# A whole file's results would not fit into one message.
_STRETCH_BYTES = 256 * 2**20
_STRETCH_CAPTURES = 5000
_TASKS_PER_WORKER = 2


def analysed_entries(
    address: str, files: AuditFiles, settings: AnalysisSettings
) -> Generator[Entry | Lull, None, None]:
    """Yield each file's entries in their order, with their analyses and without their bodies."""
    unread = files.unread()
    with dask_client(address) as client:
        from distributed import as_completed

        # Each worker gets the list of files once, and keeps what it has found in them.
        among = client.submit(Segments, files.local_inputs().copy, pure=False)
        running: Any = as_completed(loop=client.loop)

        def submit(name: str, position: int) -> None:
            task = (files.sources[name], name, position, settings, among)
            running.add(client.submit(analyse_stretch, *task, pure=False))

        while True:
            most = max(_TASKS_PER_WORKER * worker_count(client), 1)
            while running.count() < most and (turn := next(unread, None)):
                if isinstance(turn, Unread):
                    submit(turn.name, turn.position)
                else:
                    yield turn
            if running.is_empty():
                return
            stretch: list[Entry] = next(running).result()
            if isinstance(last := stretch[-1], WorkItem):
                submit(last.file or "", position_after(last.capture))
            yield from stretch


def analyse_stretch(
    file: InputFile,
    name: str,
    position: int,
    settings: AnalysisSettings,
    among: Segments | None = None,
) -> list[Entry]:
    """The task of a Dask worker. Its own pool keeps a page from crashing the worker."""
    if isinstance(file.path, Path) and not file.path.exists():
        raise CrawlsiftError(f"a Dask worker cannot see {file.path}; each needs it at that path")
    stretch: list[Entry] = []

    def items(entries: Iterable[Entry]) -> Iterator[WorkItem]:
        size = 0
        for entry in entries:
            stretch.append(entry)
            if isinstance(entry, WorkItem):
                size, location = size + entry.capture.size, entry.capture.warc
                yield entry
                is_full = size > _STRETCH_BYTES or len(stretch) > _STRETCH_CAPTURES
                if is_full and location and location.length is not None:
                    return

    entries = read_entries(file, name, position, among)
    with WorkerPool(settings, 1) as pool, closing(entries):
        for item in Batcher(pool, Wakeup(time)).map(items(entries)):
            item.capture = replace(item.capture, body=b"", rendering=None)
    return stretch
