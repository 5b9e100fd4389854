"""Page records as JSON Lines."""

import gzip
import json
import os
import re
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from crawlsift.errors import CrawlsiftError
from crawlsift.outputs.rereading import markdown_of
from crawlsift.page import Kind, Severity
from crawlsift.store import Collection
from crawlsift.store.selection import Selection

# JSON lets these stand bare, but terminals obey the first range and some readers end a line at
# the other two.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029]")


@dataclass(slots=True)
class ExportedRecords:
    collection: Collection
    selection: Selection
    drop: Set[Kind] = frozenset()
    markdown: bool = False
    without_markdown: int = 0
    """How many records so far had text, but no capture to make Markdown from."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for row in self.collection.selections.rows(self.selection):
            if any(p.kind in self.drop and p.severity is Severity.MAJOR for p in row.page.problems):
                continue
            record = row.page.to_dict()
            if self.markdown:
                record["markdown"] = row.page.text and markdown_of(self.collection, row)
                self.without_markdown += bool(row.page.text) and record["markdown"] is None
            yield record


def json_line(record: dict[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    if not text.isascii() or "\x7f" in text:
        text = _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="replace") + b"\n"


def write_json_lines(records: Iterable[dict[str, Any]], output: IO[bytes] | gzip.GzipFile) -> int:
    count = 0
    for record in records:
        output.write(json_line(record))
        count += 1
    return count


def export_to_file(records: Iterable[dict[str, Any]], path: Path) -> int:
    """Write a file that appears whole or not at all, gzipped if its name says so."""
    try:
        with _replacing(path) as file:
            if path.suffix.lower() != ".gz":
                return write_json_lines(records, file)
            # Without name and time in the header, the same records give the same bytes.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                return write_json_lines(records, packed)
    except OSError as error:
        raise CrawlsiftError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # A pipe or a device must be written, not replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
