"""An audit's files, and how far each has been read."""

import hashlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.engine.archive_source import EndOfFile, Entry, Lull, position_after, read_entries
from crawlsift.engine.audit_streams import AuditStreams
from crawlsift.engine.background import in_background
from crawlsift.errors import CrawlsiftError
from crawlsift.events import DamagedInput, Notice, Unfinished
from crawlsift.labels import LabelFile
from crawlsift.store.collection import Collection, is_collection
from crawlsift.streams.downloads import Download
from crawlsift.streams.inputs import Input
from crawlsift.streams.lists import local_entries, read_list
from crawlsift.streams.pipes import Pipe
from crawlsift.warc.sources import (
    NEIGHBOURS_SEARCHED,
    InputFile,
    Segments,
    SourceError,
    find_sources,
    has_source_name,
)
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import OPEN_SUFFIX

_Planned = InputFile | Download | Pipe | str
"""Text is a URL from a list."""


class Unread(NamedTuple):
    name: str
    position: int
    among: Segments


class AuditFiles:
    def __init__(
        self,
        collection: Collection,
        inputs: Sequence[Input],
        settings: AnalysisSettings,
        timeout: float = 60,
    ) -> None:
        self._collection, self._timeout = collection, timeout
        self._ledger = collection.sources
        self._settings_digest = _digest(settings)
        self.sources: dict[str, InputFile] = {}
        """Downloads and pipes join them in their turn."""
        self.unfinished: dict[str, Unfinished] = {}
        self.has_given_up = False
        self.notices: list[Notice] = []
        self._sizes: dict[str, int] = {}
        self._size_done = self._position = 0
        self._plan = self._planned(inputs)
        self._streams = AuditStreams(self._ledger, self._settings_digest)
        self._is_local = all(isinstance(each, InputFile) for each in self._plan)
        self._total_size = sum(self._sizes.values())
        if not self._plan:
            listed = ", ".join(map(str, inputs))
            causes = "".join(f"; {notice.message}" for notice in self.notices)
            raise CrawlsiftError(f"found no WARC, ARC, WACZ or HTML file in {listed}{causes}")

    @property
    def share_done(self) -> float | None:
        done = self._size_done + self._position
        return done / (self._total_size or 1) if self._is_local else None

    def unread(self) -> Iterator[Unread | Unfinished | Lull]:
        """Yield each source that is not finished, and where to go on in it."""
        return self._unread(self._plan)

    def local_inputs(self) -> list[InputFile]:
        """Also those of earlier audits, which may hold a record's other segments."""
        return [source for source in self._ledger.inputs() if source.is_local]

    def entries(self) -> Generator[Entry | Lull, None, None]:
        for turn in self.unread():
            if isinstance(turn, Unread):
                source = self.sources[turn.name]
                entries = read_entries(source, *turn)
                yield from entries if source.is_local else in_background(entries)
            else:
                yield turn

    def mark_read(self, entries: Iterable[Entry]) -> None:
        positions = {}
        ended = []
        for entry in entries:
            if isinstance(entry, DamagedInput):
                self._ledger.put_damage(entry.file, Damage(entry.offset, entry.message))
            elif isinstance(entry, Unfinished):
                self.unfinished.setdefault(entry.file, entry)
            elif isinstance(entry, EndOfFile):
                ended.append(entry.file)
                if entry.signature:
                    self._ledger.put_signature(entry.signature)
                self._size_done += self._sizes.get(entry.file, 0)
                self._position = 0
            elif entry.file is not None:
                positions[entry.file] = self._position = position_after(entry.capture)
        for name, position in positions.items():
            self._ledger.advance(name, position)
        for name in ended:
            self._ledger.finish(name)

    def _unread(self, plan: Sequence[_Planned]) -> Iterator[Unread | Unfinished | Lull]:
        for place, planned in enumerate(plan):
            if isinstance(planned, InputFile):
                yield from self._unless_finished(self._name(planned), self._ledger.segments)
            elif self._streams.is_hopeless:
                self.has_given_up = True
            else:
                near = plan[max(place - NEIGHBOURS_SEARCHED, 0) : place + NEIGHBOURS_SEARCHED + 1]
                stream = Download(planned, self._timeout) if isinstance(planned, str) else planned
                among = Segments(partial(_downloads, near, planned, stream, self._timeout))
                try:
                    yield from self._unread_of(stream, among, is_listed=isinstance(planned, str))
                except SourceError as error:
                    self._streams.note_failure(error)
                    yield Unfinished(stream.name, error.offset, str(error))
                    yield Lull.FLUSH

    def _unread_of(
        self, stream: Download | Pipe, among: Segments, *, is_listed: bool
    ) -> Iterator[Unread | Unfinished | Lull]:
        if isinstance(stream, Download) and stream.name in self.sources:
            return
        sources = yield from self._streams.finished(stream, is_listed=is_listed)
        if not (sources or is_listed) and (listed := (yield from self._streams.listed_in(stream))):
            yield from self._unread(self._planned(listed, may_be_lists=False))
            return
        for source in sources or (yield from self._streams.open(stream)):
            self.sources[source.name] = source
            yield from self._unless_finished(source.name, among)

    def _unless_finished(self, name: str, among: Segments) -> Iterator[Unread]:
        progress = self._ledger.progress(name)
        if progress.finished:
            self._size_done += self._sizes.get(name, 0)
        else:
            yield Unread(name, progress.position, among)

    def _planned(
        self, inputs: Iterable[Input | str], *, may_be_lists: bool = True
    ) -> list[_Planned]:
        """Local files are registered at once, since any may hold segments of another's records."""
        plan: list[_Planned] = []
        has_news = False
        for given in self._expand(inputs, may_be_lists=may_be_lists):
            if not isinstance(given, Path):
                plan.append(given)
                continue
            for source in find_sources(given):
                if (name := self._name(source)) not in self.sources:
                    has_news |= self._register(name, source)
                    plan.append(source)
        if has_news:
            self._ledger.start_over_if_lacking_segments(self.sources)
        return plan

    def _register(self, name: str, source: InputFile) -> bool:
        assert isinstance(source.path, Path)
        self.sources[name] = source
        size, state = _size_and_state(source.path)
        self._sizes.setdefault(name, size)
        if source.members:
            self._sizes[self._name(InputFile(source.path))] = 0  # Its WARCs stand for its size.
            state += " hashed"  # Earlier releases finished the WARCs of a WACZ without that.
        return self._ledger.register(name, source.path, f"{state} {self._settings_digest}")

    def _expand(
        self, inputs: Iterable[Input | str], *, may_be_lists: bool
    ) -> Iterator[Input | str]:
        """A collection stands for all that it was made from, and a list for what it names."""
        for given in inputs:
            if not isinstance(given, Path):
                yield given
            elif not is_collection(path := given.resolve()):
                listed = _listed_in(path) if may_be_lists else None
                yield from self._expand(listed, may_be_lists=False) if listed else [path]
            elif path == self._collection.path.resolve():
                self._ledger.start_over_if_finished()
                yield from self._inputs_of(self._collection)
            else:
                LabelFile(self._collection.path).adopt(path)
                with Collection.open_to_read(path) as other:
                    yield from self._inputs_of(other)

    def _inputs_of(self, collection: Collection) -> Iterator[Path | str]:
        own = collection.archive_folder.resolve()
        yield from [own] * own.is_dir()
        for origin in collection.sources.outside_origins(own.name):
            if isinstance(origin, Pipe):
                message = f"the pages of {origin.name} are not scored again, since it was a pipe"
                self.notices.append(Notice("input", message))
            else:
                yield origin.name if isinstance(origin, Download) else origin

    def _name(self, source: InputFile) -> str:
        """A collection's own files go by relative names, so that it can be moved."""
        folder, path = self._collection.archive_folder, source.path
        if isinstance(path, Path) and path.parent == folder.resolve() and not source.members:
            return f"{folder.name}/{path.name.removesuffix(OPEN_SUFFIX)}"
        return source.name


def _listed_in(path: Path) -> list[str | Path] | None:
    entries = None
    with suppress(OSError):  # Reading it as an archive will report why.
        if path.is_file() and not has_source_name(path.name):
            with path.open("rb") as file:
                entries = read_list(file, str(path))
    return local_entries(entries, str(path), path.parent) if entries else None


def _downloads(
    near: Sequence[_Planned], own: _Planned, stream: Download | Pipe, timeout: float
) -> Iterator[InputFile]:
    for each in near:
        if each is own:
            yield InputFile(stream)
        elif isinstance(each, str | Download):
            yield InputFile(Download(each if isinstance(each, str) else each.url, timeout))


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
