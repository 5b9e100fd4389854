"""Page records as JSON Lines."""

import gzip
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from crawlsift.errors import CrawlsiftError
from crawlsift.page import Page

# JSON lets these stand bare, but terminals obey the first range and some readers end a line at
# the other two.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029]")


def json_line(record: dict[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    if not text.isascii() or "\x7f" in text:
        text = _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="replace") + b"\n"


def write_json_lines(pages: Iterable[Page], output: IO[bytes] | gzip.GzipFile) -> int:
    count = 0
    for page in pages:
        output.write(json_line(page.to_dict()))
        count += 1
    return count


def export_to_file(pages: Iterable[Page], path: Path) -> int:
    """Write a file that appears whole or not at all, gzipped if its name says so."""
    try:
        with _replacing(path) as file:
            if path.suffix.lower() != ".gz":
                return write_json_lines(pages, file)
            # Without name and time in the header, the same records give the same bytes.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                return write_json_lines(pages, packed)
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
