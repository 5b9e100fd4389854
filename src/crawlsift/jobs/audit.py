"""The audit: archives and HTML files in, page records out. It never touches the network."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.result import Analysis
from crawlsift.capture import Capture
from crawlsift.errors import CrawlsiftError, UsageError
from crawlsift.jobs.job import COMMIT_INTERVAL, Event, Job, Notice
from crawlsift.jobs.options import JobOptions
from crawlsift.jobs.workers import AnalysisPool, Analyzer, for_analysis
from crawlsift.outputs.summary import DamagedInput, Stop, summarize_audit
from crawlsift.page import Outcome, Page, Role
from crawlsift.store import Collection, is_collection
from crawlsift.warc.sources import Source, find_sources
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import OPEN_SUFFIX

# Large enough that handing a batch over costs little beside analysing it.
_BATCH_CAPTURES = 32
_BATCH_BYTES = 2**20
_BATCHES_PER_WORKER = 3


@dataclass(slots=True)
class _Batch:
    """A stretch of one source."""

    source: str
    captures: list[Capture] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    size: int = 0
    is_last: bool = False

    def add(self, item: Capture | Damage) -> None:
        if isinstance(item, Damage):
            self.damage.append(item)
            return
        self.captures.append(for_analysis(item))
        self.size += len(self.captures[-1].body)

    @property
    def is_full(self) -> bool:
        return len(self.captures) + len(self.damage) >= _BATCH_CAPTURES or self.size >= _BATCH_BYTES


class AuditJob(Job):
    def __init__(
        self, paths: Sequence[Path], options: JobOptions, *, analyzer: Analyzer = analyze_capture
    ) -> None:
        if not paths:
            raise UsageError("nothing to audit; give at least one file or folder")
        if not any(path.exists() for path in paths):
            raise CrawlsiftError(f"no such file or folder: {', '.join(map(str, paths))}")
        super().__init__()
        self._paths = [path.resolve() for path in paths]
        self._options = options
        self._analyzer = analyzer
        self._commit_at = 0.0
        self._sizes: dict[str, int] = {}
        self._size_done = 0

    def events(self) -> Generator[Event, None, None]:
        with (
            Collection.open_to_write(self._options.collection) as self._collection,
            AnalysisPool(self._analyzer, self._options.workers) as pool,
        ):
            sources = self._register_sources()
            try:
                yield from self._read(sources, pool)
                if not self._is_interrupted:
                    yield from self._counted(self._collection.records.resolve_revisits())
            except GeneratorExit:
                self._collection.commit()
                raise
            self._collection.commit()
            stopped_by = Stop.INTERRUPT if self._is_interrupted else None
            self.summary = summarize_audit(self._collection, stopped_by, list(sources))

    def _register_sources(self) -> dict[str, Source]:
        found = (source for path in self._files_and_folders() for source in find_sources(path))
        sources = {self._name(source): source for source in found}
        if not sources:
            listed = ", ".join(map(str, self._paths))
            raise CrawlsiftError(f"found no WARC, ARC, WACZ or HTML file in {listed}")
        for name, source in sources.items():
            self._sizes[name], fingerprint = _size_and_fingerprint(source.path)
            self._collection.sources.register(name, source.path, fingerprint)
        self._total_size = sum(self._sizes.values())
        return sources

    def _files_and_folders(self) -> Iterator[Path]:
        """A collection stands for all that it was made from."""
        for path in self._paths:
            if not is_collection(path):
                yield path
            elif path == self._collection.path.resolve():
                self._collection.sources.start_over_if_finished()
                yield from _inputs_of(self._collection)
            else:
                with Collection.open_to_read(path) as other:
                    yield from _inputs_of(other)

    def _name(self, source: Source) -> str:
        """A collection's own files go by relative names, so that it can be moved."""
        folder = self._collection.archive_folder
        if source.path.parent == folder.resolve() and not source.members:
            return f"{folder.name}/{source.path.name.removesuffix(OPEN_SUFFIX)}"
        return source.name

    def _read(self, sources: dict[str, Source], pool: AnalysisPool) -> Iterator[Event]:
        pending: deque[tuple[_Batch, Future[list[Analysis]]]] = deque()
        for batch in self._batches(sources):
            if self._is_interrupted:
                return
            pending.append((batch, pool.submit(batch.captures)))
            while len(pending) > _BATCHES_PER_WORKER * pool.size:
                yield from self._settle(*pending.popleft())
        while pending:
            yield from self._settle(*pending.popleft())

    def _batches(self, sources: dict[str, Source]) -> Iterator[_Batch]:
        for name, source in sources.items():
            progress = self._collection.sources.progress(name)
            if progress.finished:
                self._size_done += self._sizes[name]
                continue
            batch = _Batch(name)
            for item in source.read(progress.position, name=name):
                batch.add(item)
                if batch.is_full:
                    yield batch
                    batch = _Batch(name)
            batch.is_last = True
            yield batch

    def _settle(self, batch: _Batch, future: Future[list[Analysis]]) -> Iterator[Event]:
        ledger = self._collection.sources
        for damage in batch.damage:
            ledger.put_damage(batch.source, damage)
            yield Notice("damage", str(DamagedInput(batch.source, damage.offset, damage.message)))
        position = 0
        for capture, analysis in zip(batch.captures, future.result(), strict=True):
            page = analysis.page
            self._collection.records.put(
                page, digest=capture.payload_digest, refers_to=capture.refers_to
            )
            # A record without a length of its own is reached only from its member's start.
            position = page.warc.offset + (page.warc.length or 0) if page.warc else 0
            ledger.advance(batch.source, position)
            if page.outcome is not Outcome.UNCHANGED:
                yield from self._counted([page])
        if batch.is_last:
            ledger.finish(batch.source)
            self._size_done, position = self._size_done + self._sizes[batch.source], 0
        self.progress.share_done = (self._size_done + position) / (self._total_size or 1)
        if time.monotonic() >= self._commit_at:
            self._collection.commit()
            self._commit_at = time.monotonic() + COMMIT_INTERVAL

    def _counted(self, records: Iterable[Page]) -> Iterator[Page]:
        for page in records:
            if page.role is Role.PAGE and page.outcome is not Outcome.REDIRECT:
                self.progress.count(page)
                yield page


def _inputs_of(collection: Collection) -> list[Path]:
    own = collection.archive_folder.resolve()
    outside = collection.sources.outside_paths(own.name)
    return [own, *outside] if own.is_dir() else outside


def _size_and_fingerprint(path: Path) -> tuple[int, str]:
    try:
        status = path.stat()
    except OSError:
        return 0, "missing"
    # With the mode in it, a file that could not be read is tried again once that is mended.
    return status.st_size, f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"
