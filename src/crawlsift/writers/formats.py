"""The formats, and how a file's name tells which is meant."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from crawlsift.errors import UsageError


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


@dataclass(frozen=True, slots=True)
class Target:
    path: Path | None
    """None is standard output."""
    format: Format
    is_gzipped: bool = False

    @classmethod
    def parse(cls, name: str | None, format_name: str | None = None) -> Self:
        path = None if name in (None, "-") else Path(name or "").expanduser()
        is_gzipped = path is not None and path.suffix.lower() == ".gz"
        form = Format(format_name) if format_name else _format_of(name or "")
        if form.is_folder and path is None:
            raise UsageError(f"the format {form} is a folder of files; name it with -o")
        if is_gzipped and not (form.is_lines or form is Format.WARC):
            raise UsageError(f"the format {form} cannot be gzipped; leave out .gz")
        return cls(path, form, is_gzipped)


def _format_of(name: str) -> Format:
    if name.endswith(("/", os.sep)) or (name and Path(name).is_dir()):
        return Format.MARKDOWN
    extension = Path(name.lower().removesuffix(".gz")).suffix
    if extension not in _BY_EXTENSION:
        known = ", ".join(filter(None, _BY_EXTENSION))
        raise UsageError(f"{extension} names no format; end {name} in {known}, or give --format")
    return _BY_EXTENSION[extension]
