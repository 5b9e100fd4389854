"""A collection's own WARCs, and what a crash leaves in them.

The order is archive, fsync, commit. So the database never names a record that is not on disk, and
whatever is archived but not committed can be read back instead of being fetched again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

from crawlsift.capture import Capture
from crawlsift.page import Role
from crawlsift.store import Collection
from crawlsift.warc.captures import read_captures
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.writer import OPEN_SUFFIX, WarcWriter, seal_file


class Archive:
    def __init__(
        self, collection: Collection, *, max_file_size: int, info: Mapping[str, str]
    ) -> None:
        self._collection = collection
        self._folder = collection.archive_folder
        self._writer = WarcWriter(self._folder, max_file_size=max_file_size, info=info)
        self._size_before = 0

    def __enter__(self) -> Self:
        """Seal what a dead run left open."""
        self._folder.mkdir(exist_ok=True)
        settled = self._collection.archives.settled()
        for path in self._folder.glob(f"crawlsift-*.warc.gz{OPEN_SUFFIX}"):
            seal_file(path, _end_of_last_record(path, settled.get(self._name(path), 0)))
        self._size_before = self._collection.archive_size()
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.seal()

    @property
    def size(self) -> int:
        """Bytes on disk; or, where nothing is kept, bytes received."""
        return self._size_before + self._writer.bytes_written

    def write(self, capture: Capture) -> Capture:
        if capture.failure is not None:
            return capture
        if self._collection.is_temporary:
            self._size_before += len(capture.response_head) + len(capture.body)
            return capture
        return self._writer.write(capture)

    def mark_settled(self, capture: Capture) -> None:
        """Note that the database holds this capture, and so all that were written before it."""
        if (location := capture.warc) is not None:
            self._collection.archives.settle(
                location.file, location.offset + (location.length or 0)
            )

    def commit(self) -> None:
        self._writer.sync()
        self._collection.commit()

    def unsettled(self) -> Iterator[Capture]:
        """Yield the captures that a dead run archived but did not get to commit."""
        for capture, following in pairwise(chain(self._read_unsettled(), [None])):
            assert capture is not None
            is_rendered = following and following.role is Role.RENDERING
            if following and is_rendered and following.refers_to == capture.id:
                capture = replace(capture, rendering=following.rendering)
            yield capture
        for path in self._folder.glob("crawlsift-*.warc.gz"):
            self._collection.archives.settle(self._name(path), path.stat().st_size)

    def _read_unsettled(self) -> Iterator[Capture]:
        settled = self._collection.archives.settled()
        for path in sorted(self._folder.glob("crawlsift-*.warc.gz")):
            name = self._name(path)
            if (start := settled.get(name, 0)) < path.stat().st_size:
                with path.open("rb") as file:
                    items = read_captures(file, name, start)
                    yield from (item for item in items if isinstance(item, Capture))

    def _name(self, path: Path) -> str:
        return f"{self._folder.name}/{path.name.removesuffix(OPEN_SUFFIX)}"


def _end_of_last_record(path: Path, start: int) -> int:
    end = min(start, path.stat().st_size)
    with path.open("rb") as file:
        for record in read_records(file, start):
            if isinstance(record, Record) and record.length is not None:
                end = record.offset + record.length
    return end
