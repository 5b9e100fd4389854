"""A file for each page, in folders like those of its URL."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote

from crawlsift.writers.entries import Change
from crawlsift.writers.json_lines import json_line
from crawlsift.writers.tables import Record

INDEX_NAME = "index.jsonl"

_FRONT_MATTER = (
    *("url", "title", "lang", "author", "date", "fetched_at"),
    *("headline", "site_name", "license"),
)
_NOT_IN_A_NAME = re.compile(r"[^\w-]+")
_NOT_IN_A_HOST = re.compile(r"[^a-z0-9.-]+")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_HTML_EXTENSION = re.compile(r"\.(?:[xs]?html?|php|aspx?|jsp)$")
# With these, a path stays within the 260 characters of Windows in all but the worst cases.
_MOST_FOLDERS = 4
_MOST_BYTES_IN_A_NAME = 48


class FolderWriter:
    def __init__(self, folder: Path, index: IO[bytes], *, as_markdown: bool) -> None:
        self._folder = folder
        self._index = index
        self._as_markdown = as_markdown

    def write(self, record: Record, key: str, *, identity: str) -> None:
        """Records with the same ``key`` need another ``identity`` each."""
        name = f"{file_stem(key, identity)}{'.md' if self._as_markdown else '.txt'}"
        if record.get("change") != Change.REMOVED:
            content = _markdown(record) if self._as_markdown else record["text"]
            path = self._folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(f"{content}\n".encode(errors="replace"))
        listed = {field: record[field] for field in record if field not in ("text", "markdown")}
        self._index.write(json_line({"file": name, **listed}))


def file_stem(url: str, identity: str) -> PurePosixPath:
    """Return a relative path that is valid on every system, and that no other identity has."""
    host, _, path = url.lower().partition("://")[2].partition("/")
    *folders, name = path.partition("?")[0].split("/")
    host = _NOT_IN_A_HOST.sub("_", host)[: 2 * _MOST_BYTES_IN_A_NAME].strip(".")
    folders = [host or "local", *filter(None, map(_safe_name, folders))][: _MOST_FOLDERS + 1]
    folders = [f"_{f}" if _WINDOWS_DEVICE.match(f) or f == INDEX_NAME else f for f in folders]
    mark = hashlib.blake2b(identity.encode(errors="replace"), digest_size=6).hexdigest()
    return PurePosixPath(*folders, f"{_safe_name(_HTML_EXTENSION.sub('', name)) or 'index'}-{mark}")


def _safe_name(segment: str) -> str:
    name = _NOT_IN_A_NAME.sub("_", unquote(segment).lower()).strip("_-")
    return name.encode()[:_MOST_BYTES_IN_A_NAME].decode(errors="ignore")


def _markdown(record: Record) -> str:
    """JSON's strings are YAML's too."""
    stated = [(name, record[name]) for name in _FRONT_MATTER if record[name] is not None]
    lines = "".join(f"{name}: {json_line(value).decode()}" for name, value in stated)
    return f"---\n{lines}---\n\n{(record['markdown'] or record['text']).rstrip()}"
