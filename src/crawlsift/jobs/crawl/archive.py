"""The crawl's WARCs, and what a crash leaves in them.

The order is archive, fsync, commit. So the database never names a record that is not on disk, and
whatever is archived but not committed can be read back instead of being fetched again.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from crawlsift.capture import Capture
from crawlsift.jobs.options import CrawlOptions
from crawlsift.store import Collection
from crawlsift.warc.captures import read_captures
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.writer import OPEN_SUFFIX, WarcWriter, seal_file


class CrawlArchive:
    def __init__(self, collection: Collection, options: CrawlOptions) -> None:
        self._collection = collection
        self._folder = collection.archive_folder
        self._folder.mkdir(exist_ok=True)
        ignored = ", ".join(options.ignore_robots)
        info = {
            "http-header-user-agent": options.user_agent,
            "robots": f"obey, except on {ignored}" if ignored else "obey",
        }
        self._writer = WarcWriter(self._folder, max_file_size=options.warc_size, info=info)
        self.size = sum(path.stat().st_size for path in self._folder.iterdir())
        """Bytes on disk; or, where nothing is kept, bytes received."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.seal()

    def write(self, capture: Capture) -> Capture:
        if capture.failure is not None:
            return capture
        if self._collection.is_temporary:
            self.size += len(capture.response_head) + len(capture.body)
            return capture
        written_before = self._writer.bytes_written
        capture = self._writer.write(capture)
        self.size += self._writer.bytes_written - written_before
        return capture

    def mark_settled(self, capture: Capture) -> None:
        """Note that the database holds this capture, and so all that were written before it."""
        if (location := capture.warc) is not None:
            self._collection.archives.settle(
                location.file, location.offset + (location.length or 0)
            )

    def commit(self) -> None:
        self._writer.sync()
        self._collection.commit()

    def recover(self) -> Iterator[Capture]:
        """Seal what a dead run left open, and yield the captures that it did not settle."""
        settled = self._collection.archives.settled()
        for path in self._folder.glob(f"crawlsift-*.warc.gz{OPEN_SUFFIX}"):
            start = settled.get(self._name(path), 0)
            seal_file(path, _end_of_last_record(path, start))
        for path in sorted(self._folder.glob("crawlsift-*.warc.gz")):
            name = self._name(path)
            if (start := settled.get(name, 0)) < path.stat().st_size:
                with path.open("rb") as file:
                    items = read_captures(file, name, start)
                    yield from (item for item in items if isinstance(item, Capture))
                self._collection.archives.settle(name, path.stat().st_size)

    def _name(self, path: Path) -> str:
        return f"{self._folder.name}/{path.name.removesuffix(OPEN_SUFFIX)}"


def _end_of_last_record(path: Path, start: int) -> int:
    end = min(start, path.stat().st_size)
    with path.open("rb") as file:
        for record in read_records(file, start):
            if isinstance(record, Record) and record.length is not None:
                end = record.offset + record.length
    return end
