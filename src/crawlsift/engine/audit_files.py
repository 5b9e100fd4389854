"""An audit's files, and how far each has been read."""

import hashlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.engine.archive_source import EndOfFile, Entry, position_after, read_entries
from crawlsift.errors import CrawlsiftError
from crawlsift.events import DamagedInput
from crawlsift.labels import LabelFile
from crawlsift.store.collection import Collection, is_collection
from crawlsift.warc.sources import InputFile, find_sources
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import OPEN_SUFFIX


class AuditFiles:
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
        has_news = False
        for name, source in self.sources.items():
            self._sizes[name], state = _size_and_state(source.path)
            # Earlier releases finished the WARCs of a WACZ without hashing them.
            state += " hashed" * bool(source.members)
            has_news |= self._ledger.register(name, source.path, f"{state} {settings_digest}")
        if has_news:
            self._ledger.start_over_if_lacking_segments(self.sources)
        for package in {source.path for source in self.sources.values() if source.members}:
            self._sizes[self._name(InputFile(package))] = 0  # Its WARCs stand for its size.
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

    def all_inputs(self) -> list[InputFile]:
        """Also those of earlier audits, which may hold a record's other segments."""
        return self._ledger.inputs()

    def entries(self) -> Generator[Entry, None, None]:
        for name, position in self.unread():
            yield from read_entries(self.sources[name], name, position, self._ledger.segments)

    def mark_read(self, entries: Iterable[Entry]) -> None:
        positions = {}
        ended = []
        for entry in entries:
            if isinstance(entry, DamagedInput):
                self._ledger.put_damage(entry.file, Damage(entry.offset, entry.message))
            elif isinstance(entry, EndOfFile):
                ended.append(entry.file)
                if entry.signature:
                    self._ledger.put_signature(entry.signature)
                self._size_done, self._position = self._size_done + self._sizes[entry.file], 0
            elif entry.file is not None:
                positions[entry.file] = self._position = position_after(entry.capture)
        for name, position in positions.items():
            self._ledger.advance(name, position)
        for name in ended:
            self._ledger.finish(name)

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


def _inputs_of(collection: Collection) -> list[Path]:
    own = collection.archive_folder.resolve()
    outside = collection.sources.outside_paths(own.name)
    return [own, *outside] if own.is_dir() else outside


def _size_and_state(path: Path) -> tuple[int, str]:
    try:
        status = path.stat()
    except OSError:
        return 0, "missing"
    # With the mode in it, a file that could not be read is tried again once that is fixed.
    return status.st_size, f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"


def _digest(settings: AnalysisSettings) -> str:
    """Other settings give other verdicts, so under them a file counts as unread."""
    plain = replace(settings, adult_domains=frozenset(), readers=(), detectors=())
    extensions = [type(each).__qualname__ for each in (*settings.readers, *settings.detectors)]
    described = f"{plain} {sorted(settings.adult_domains)} {extensions}"
    return hashlib.blake2b(described.encode(), digest_size=6).hexdigest()
