"""An audit's files, cut into batches, and how far each has been read."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from crawlsift.analysis.pipeline import needs_parser
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.errors import CrawlsiftError
from crawlsift.labels import LabelFile
from crawlsift.store.collection import Collection, is_collection
from crawlsift.warc.sources import InputFile, find_sources
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import OPEN_SUFFIX

# Large enough that handing a batch over costs little beside analysing it.
_BATCH_CAPTURES = 32
_BATCH_BYTES = 2**20


@dataclass(slots=True)
class Batch:
    """A stretch of one source."""

    source: str
    captures: list[Capture] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    size: int = 0
    is_last: bool = False

    def add(self, item: Capture | Damage) -> None:
        if isinstance(item, Damage):
            self.damage.append(item)
        else:
            self.captures.append(item)
            self.size += item.size

    def drop_analysed_bodies(self, settings: AnalysisSettings) -> None:
        """Once it is submitted, only the bodies of pages are needed again."""
        self.captures = [
            capture
            if needs_parser(capture, settings)
            else replace(capture, body=b"", rendering=None)
            for capture in self.captures
        ]
        self.size = sum(capture.size for capture in self.captures)

    @property
    def end(self) -> int:
        """Where to read on. A record without a length is reached only from its member's start."""
        location = self.captures[-1].warc
        return location.offset + (location.length or 0) if location else 0

    @property
    def ends_at_a_record(self) -> bool:
        location = self.captures[-1].warc if self.captures else None
        return location is not None and location.length is not None

    @property
    def is_full(self) -> bool:
        return len(self.captures) + len(self.damage) >= _BATCH_CAPTURES or self.size >= _BATCH_BYTES


class AuditInput:
    def __init__(
        self, collection: Collection, paths: Sequence[Path], settings: AnalysisSettings
    ) -> None:
        self._collection = collection
        self._ledger = collection.sources
        found = (source for path in self._expand(paths) for source in find_sources(path))
        self.sources = {self._name(source): source for source in found}
        if not self.sources:
            listed = ", ".join(map(str, paths))
            raise CrawlsiftError(f"found no WARC, ARC, WACZ or HTML file in {listed}")
        self._sizes = {}
        settings_digest = _digest(settings)
        for name, source in self.sources.items():
            self._sizes[name], state = _size_and_state(source.path)
            self._ledger.register(name, source.path, f"{state} {settings_digest}")
        self._total_size = sum(self._sizes.values())
        self._size_done = self._position = 0

    @property
    def share_done(self) -> float:
        return (self._size_done + self._position) / (self._total_size or 1)

    def unread(self) -> Iterator[tuple[str, int]]:
        """Yield the name of each source that is not finished, and where to go on in it."""
        for name in self.sources:
            progress = self._ledger.progress(name)
            if progress.finished:
                self._size_done += self._sizes[name]
            else:
                yield name, progress.position

    def batches(self) -> Iterator[Batch]:
        for name, position in self.unread():
            yield from read_batches(self.sources[name], name, position)

    def mark_settled(self, batch: Batch) -> None:
        for damage in batch.damage:
            self._ledger.put_damage(batch.source, damage)
        if batch.captures:
            self._position = batch.end
            self._ledger.advance(batch.source, self._position)
        if batch.is_last:
            self._ledger.finish(batch.source)
            self._size_done, self._position = self._size_done + self._sizes[batch.source], 0

    def _expand(self, paths: Sequence[Path]) -> Iterator[Path]:
        """A collection stands for all that it was made from."""
        for path in paths:
            if not is_collection(path):
                yield path
            elif path == self._collection.path.resolve():
                self._ledger.start_over_if_finished()
                yield from _inputs_of(self._collection)
            else:
                LabelFile(self._collection.path).adopt(path)
                with Collection.open_to_read(path) as other:
                    yield from _inputs_of(other)

    def _name(self, source: InputFile) -> str:
        """A collection's own files go by relative names, so that it can be moved."""
        folder = self._collection.archive_folder
        if source.path.parent == folder.resolve() and not source.members:
            return f"{folder.name}/{source.path.name.removesuffix(OPEN_SUFFIX)}"
        return source.name


def read_batches(source: InputFile, name: str, position: int) -> Generator[Batch, None, None]:
    batch = Batch(name)
    with closing(source.read(position, name=name)) as items:
        for item in items:
            batch.add(item)
            if batch.is_full:
                yield batch
                batch = Batch(name)
    batch.is_last = True
    yield batch


def _inputs_of(collection: Collection) -> list[Path]:
    own = collection.archive_folder.resolve()
    outside = collection.sources.outside_paths(own.name)
    return [own, *outside] if own.is_dir() else outside


def _size_and_state(path: Path) -> tuple[int, str]:
    try:
        status = path.stat()
    except OSError:
        return 0, "missing"
    # With the mode in it, a file that could not be read is tried again once that is mended.
    return status.st_size, f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"


def _digest(settings: AnalysisSettings) -> str:
    """Other settings give other verdicts, so under them a file counts as unread."""
    plain = replace(settings, adult_domains=frozenset(), readers=(), detectors=())
    extensions = [type(each).__qualname__ for each in (*settings.readers, *settings.detectors)]
    described = f"{plain} {sorted(settings.adult_domains)} {extensions}"
    return hashlib.blake2b(described.encode(), digest_size=6).hexdigest()
