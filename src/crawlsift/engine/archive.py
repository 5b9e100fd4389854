"""A collection's own WARCs, and what a crash leaves in them.

The order is archive, fsync, commit. So the database never names a record that is not on disk, and
whatever is archived but not committed can be read back instead of being fetched again.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from crawlsift.capture import Capture
from crawlsift.engine.payloads import KnownPayloads
from crawlsift.options.declarations import Options
from crawlsift.store.collection import Collection
from crawlsift.warc.captures import read_captures, with_renderings
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.writer import OPEN_SUFFIX, WarcWriter, seal_file, writer_of


class Archive:
    def __init__(
        self, collection: Collection, options: Options, info: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._collection = collection
        self._folder = collection.archive_folder
        self._writer = WarcWriter(
            self._folder,
            collection.run,
            max_file_size=options.warc_size,
            info=info,
            prefix=options.warc_prefix,
        )
        self._size_before = 0
        self._unsynced: set[str] = set()
        self._unrecorded: set[str] = set()
        self._recorded: dict[str, int] = {}
        self._payloads = KnownPayloads(collection)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._folder.mkdir(exist_ok=True)
        self._size_before = self._collection.archive_size()
        self._stack.enter_context(self._collection.claim_files_of(self._collection.run))
        self._stack.callback(self._writer.seal)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def size(self) -> int:
        """Bytes on disk; or, where nothing is kept, bytes received."""
        return self._size_before + self._writer.bytes_written

    def write(self, capture: Capture) -> Capture:
        """Return the capture with its location, and as a revisit if its payload is there."""
        if capture.failure is not None:
            return capture
        if self._collection.is_temporary:
            self._size_before += len(capture.response_head) + len(capture.body)
            return capture
        self._unsynced.add(capture.record_id)
        self._unrecorded.add(capture.record_id)
        return self._writer.write(self._payloads.recognize(capture))

    def prepare_to_record(self, capture: Capture) -> None:
        """Captures are recorded in the order of their writing, so one offset tells how far."""
        # A shared store waits for no commit.
        if self._collection.is_shared and capture.record_id in self._unsynced:
            self._writer.sync()
            self._unsynced.clear()
        if (location := capture.warc) and capture.record_id in self._unrecorded:
            self._unrecorded.remove(capture.record_id)
            self._recorded[location.file] = location.offset + (location.length or 0)

    def sync(self) -> None:
        """Put all on disk, and note in the store how far it is recorded."""
        self._writer.sync()
        self._unsynced.clear()
        while self._recorded:
            self._collection.archives.put_offset(*self._recorded.popitem())

    def uncommitted(self) -> Iterator[Capture]:
        """Seal what dead runs left open, and yield what they did not get to commit."""
        committed = self._collection.archives.offsets()
        for path in sorted(self._folder.glob("*.warc.gz*")):
            run, start = writer_of(path), committed.get(self._name(path), 0)
            if run is None or run == self._collection.run or _is_committed(path, start):
                continue
            with self._collection.claim_files_of(run) as is_free:
                if is_free and path.exists():
                    yield from self._recover(path, start)

    def _recover(self, path: Path, start: int) -> Iterator[Capture]:
        name = self._name(path)
        if path.name.endswith(OPEN_SUFFIX):
            seal_file(path, _end_of_last_record(path, start))
        path = self._collection.path / name
        if not path.exists():
            return
        with path.open("rb") as file:
            for item in with_renderings(read_captures(file, name, start)):
                if isinstance(item, Capture):
                    self._unrecorded.add(item.record_id)
                    yield item
        # A file that has lost committed records must go on counting as cut.
        self._recorded[name] = max(start, path.stat().st_size)

    def _name(self, path: Path) -> str:
        return f"{self._folder.name}/{path.name.removesuffix(OPEN_SUFFIX)}"


def _is_committed(path: Path, committed: int) -> bool:
    with suppress(FileNotFoundError):  # Its writer has just sealed it.
        return not path.name.endswith(OPEN_SUFFIX) and committed >= path.stat().st_size
    return True


def _end_of_last_record(path: Path, start: int) -> int:
    end = min(start, path.stat().st_size)
    with path.open("rb") as file:
        for record in read_records(file, start):
            if isinstance(record, Record) and record.length is not None:
                end = record.offset + record.length
    return end
