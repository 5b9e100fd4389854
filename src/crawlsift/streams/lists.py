"""Lists of archives, a path or a URL on each line, such as Common Crawl's warc.paths.gz."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import IO
from urllib.parse import quote

from crawlsift.errors import UsageError
from crawlsift.streams.addresses import is_url, is_web_url
from crawlsift.streams.downloads import Download
from crawlsift.warc.sources import has_source_name
from crawlsift.warc.unpacking import UnpackedStream
from crawlsift.wire.text import decode_typed_text

MAX_LIST_SIZE = 2**26
_SAMPLE_SIZE = 2**12
_OTHER_STARTS = (b"WARC/", b"filedesc:", b"PK\x03\x04", b"PK\x05\x06", b"%PDF")
_OTHER_CONTENT = re.compile(r"WARC/[01]\.\d|<[!?/]?[a-z]+[\s>]|^MIME-Version:", re.I | re.M)
_PATH = re.compile(r"[^\s<>]+/[^\s<>]+\.\w+")
_HEADING = re.compile(
    r"(?:(?:warc|file|archive)[ _-]?)?(?:paths?|urls?|files?|names?)|sep=.?|```\w*", re.I
)
_WITH_COLUMNS = re.compile(r"""\.(?:w?arc(?:\.gz|\.zst)?|wacz)["']?[,;\t]""", re.IGNORECASE)
# Spreadsheets add quotes and empty cells, and text from web pages has invisible characters.
_AROUND_AN_ENTRY = " \t\xa0\ufeff\u200b\x1a\"'“”‘’,;"


def read_list(file: IO[bytes], name: str) -> list[str] | None:
    """Return None if the file is something else."""
    stream = UnpackedStream(file)
    if stream.peek(9).startswith(_OTHER_STARTS):
        return None
    sample = decode_typed_text(stream.peek(_SAMPLE_SIZE))
    if _OTHER_CONTENT.search(sample) or not any(_is_entry(line) for _, line in _lines(sample)):
        return None
    content = stream.read(MAX_LIST_SIZE + 1)
    if stream.fault:
        raise UsageError(f"the list {name} is damaged: {stream.fault.message}")
    if len(content) > MAX_LIST_SIZE:
        raise UsageError(f"the list {name} has over {MAX_LIST_SIZE:,} bytes; split it")
    lines = _lines(decode_typed_text(content))
    for number, line in lines:
        if _WITH_COLUMNS.search(line) or not (_is_entry(line) or "/" in line):
            raise UsageError(
                f"{name}, line {number}: this is no archive's path or URL; a list has one on each"
                " line and no other columns, and a comment starts with #"
            )
    return [line for _, line in lines]


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate((line.strip(_AROUND_AN_ENTRY) for line in re.split(r"\r*\n|\r|\0", text)), 1)
    return [(n, line) for n, line in lines if line[:1] not in "#" and not _HEADING.fullmatch(line)]


def _is_entry(line: str) -> bool:
    return (
        is_url(line)
        or has_source_name(line)
        or bool(_PATH.fullmatch(line) or _WITH_COLUMNS.search(line))
    )


def local_entries(entries: Sequence[str], name: str, folder: Path) -> list[str | Path]:
    """Relative paths start at the list's folder, at one above it, or at the working directory."""
    paths = [each for each in entries if not is_url(each)]
    relative = [path for path in paths if not _at(Path(), path).is_absolute()]
    shared = _overlap(folder.parts[1:], Path(relative[0]).parts) if relative else 0
    for base in (folder.parents[shared - 1] if shared else folder, folder, Path.cwd()):
        if not relative or any(os.path.exists(_at(base, path)) for path in relative):  # noqa: PTH110
            return [each if is_url(each) else _at(base, each) for each in entries]
    raise UsageError(
        f"the files of the list {name}, such as {relative[0]}, are not here. If they lie on a"
        " server, give the list's URL, or put the server's before each line"
    )


def _at(base: Path, entry: str) -> Path:
    """An accent is one character as it is typed, and often two in a name that was made on a Mac."""
    spellings = (entry, *(unicodedata.normalize(form, entry) for form in ("NFC", "NFD")))
    # By way of bytes, since the locale may have no such letters.
    names = (os.path.expanduser(os.fsdecode(each.encode())) for each in dict.fromkeys(spellings))  # noqa: PTH111
    paths = [base / name for name in names]
    return next(filter(os.path.exists, paths), paths[0]) if len(paths) > 1 else paths[0]


def remote_entries(entries: Sequence[str], listing: Download) -> list[str]:
    """Relative paths start at the list's folder, at one above it, or at the server's root."""
    place = listing.url.partition("?")[0]
    scheme, _, rest = place.rpartition("://")
    host, *folders = rest.split("/")[:-1] or [""]
    root = f"{scheme}://{host}"

    def url(base: Sequence[str], entry: str) -> str:
        if is_url(entry):
            # Or a server could have this machine's files read, or its keys to a cloud used.
            is_alike = entry.startswith(f"{scheme}://") and "::" not in entry
            if not (is_web_url(entry) or is_alike):
                raise UsageError(f"the list {listing.name} names files of another protocol")
            return entry
        entry = quote(entry, safe="/%?&=:+,@~") if is_web_url(place) else entry
        return "/".join([root, *([] if entry[0] == "/" else base), entry.lstrip("/")])

    base = folders
    if first := next((each for each in entries if not is_url(each) and each[0] != "/"), None):
        if shared := _overlap(folders, first.split("/")):
            base = folders[:-shared]
        elif folders and not Download(url(folders, first), listing.timeout).look():
            base = [] if Download(url([], first), listing.timeout).look() else folders
    return [url(base, entry.removeprefix("./")) for entry in entries]


def _overlap(folders: Sequence[str], path: Sequence[str]) -> int:
    """Common Crawl's list in crawl-data/CC-MAIN-2024-10/ has paths that start with just that."""
    counts = range(min(len(folders), len(path) - 1), 0, -1)
    return next((n for n in counts if list(folders[-n:]) == list(path[:n])), 0)
