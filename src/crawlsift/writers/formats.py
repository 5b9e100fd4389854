"""The formats, and how a file's name tells which is meant."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from crawlsift.errors import UsageError
from crawlsift.units import parse_size


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    PARQUET = "parquet"
    MARKDOWN = "markdown"
    TEXT = "text"
    WARC = "warc"
    WACZ = "wacz"
    CDXJ = "cdxj"
    CRAWL_LOG = "crawl-log"

    @property
    def is_table(self) -> bool:
        return self in (Format.JSONL, Format.CSV, Format.PARQUET)

    @property
    def is_folder(self) -> bool:
        return self in (Format.MARKDOWN, Format.TEXT)

    @property
    def is_lines(self) -> bool:
        return self in (Format.JSONL, Format.CSV, Format.CDXJ, Format.CRAWL_LOG)


_BY_EXTENSION = {
    **dict.fromkeys(("", ".jsonl", ".ndjson", ".json"), Format.JSONL),
    ".csv": Format.CSV,
    ".parquet": Format.PARQUET,
    ".md": Format.MARKDOWN,
    ".txt": Format.TEXT,
    ".warc": Format.WARC,
    ".wacz": Format.WACZ,
    ".cdxj": Format.CDXJ,
    ".log": Format.CRAWL_LOG,
}
_COMPRESSIONS = {".gz": ".gz", ".zst": ".zst", ".zstd": ".zst"}
_LEAST_SHARD_SIZE = 1000


@dataclass(frozen=True, slots=True)
class Target:
    path: Path | None
    """None is standard output."""
    format: Format
    compression: str = ""
    """``.gz``, ``.zst`` or nothing."""
    shard_size: int | None = None
    """With it, the path is a folder of shards."""

    @property
    def is_replaced(self) -> bool:
        """Whether it appears whole or not at all, unlike a pipe or a device."""
        path = self.path
        return path is not None and (path.is_file() or path.is_dir() or not path.exists())

    @classmethod
    def parse(
        cls, name: str | None, format_name: str | None = None, shard_size: int | str | None = None
    ) -> Self:
        path = None if name in (None, "-") else Path(name or "").expanduser()
        compression = _COMPRESSIONS.get(path.suffix.lower(), "") if path else ""
        size = None if shard_size is None else _shard_size(shard_size)
        form = Format(format_name) if format_name else _format_of(name or "", size is not None)
        if form.is_folder and path is None:
            raise UsageError(f"the format {form} is a folder of files; name it with -o")
        if compression == ".gz" and not (form.is_lines or form is Format.WARC):
            raise UsageError(f"the format {form} cannot be gzipped; leave out .gz")
        if compression == ".zst" and not form.is_lines:
            raise UsageError(f"the format {form} cannot be compressed with zstd; leave out .zst")
        if size and not form.is_table:
            raise UsageError(f"--shard-size is for jsonl, csv and parquet, not for {form}")
        if size and path is None:
            raise UsageError("shards lie in a folder; name it with -o")
        return cls(path, form, compression, size)


def _shard_size(given: int | str) -> int:
    try:
        size = parse_size(given)
    except UsageError as error:
        raise UsageError(f"--shard-size: {error}") from None
    if size < _LEAST_SHARD_SIZE:
        raise UsageError(f"--shard-size counts bytes, and {size} are too few; write it like 500MB")
    return size


def _format_of(name: str, is_sharded: bool) -> Format:
    if not is_sharded and (name.endswith(("/", os.sep)) or (name and Path(name).is_dir())):
        return Format.MARKDOWN
    path = Path(name.lower())
    extension = Path(path.stem).suffix if path.suffix in _COMPRESSIONS else path.suffix
    if extension not in _BY_EXTENSION:
        known = ", ".join(filter(None, _BY_EXTENSION))
        raise UsageError(f"{extension} names no format; end {name} in {known}, or give --format")
    return _BY_EXTENSION[extension]
