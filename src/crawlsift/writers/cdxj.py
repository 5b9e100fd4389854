"""CDXJ, the sorted index by which replay tools find a capture."""

import heapq
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import IO
from urllib.parse import quote, unquote_to_bytes

from crawlsift.capture import Capture
from crawlsift.page import WarcLocation
from crawlsift.urls import split, web_url, without_fragment
from crawlsift.writers.request_query import body_as_query, lookup_url
from crawlsift.writers.warc import UNDATED

_LINES_IN_MEMORY = 100_000
_ALIAS = b"\t\n"
"""Ends a line that repeats another under a second key."""
_WWW = re.compile(r"^www\d*\.")
_UNESCAPED = "!\"$&'()*+,-./:;<=>?@[\\]^_`{|}~"
_SESSION_IN_PATH = re.compile(r"/\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)(?=/.+\.aspx)")
_SESSION_IN_QUERY = re.compile(
    r"""(?: (?:jsessionid|phpsessid|sid)=[0-9a-z]{32} | aspsessionid[a-z]{8}=[a-z]{24}
          | cfid=[^&]+&cftoken=[^&]+ ) (?:&|$)""",
    re.VERBOSE,
)


class CdxjIndex:
    """Sorts on disk what does not fit in memory."""

    def __init__(self, *, with_aliases: bool = False) -> None:
        self._with_aliases = with_aliases
        self._lines: list[bytes] = []
        self._runs: list[IO[bytes]] = []
        self._files = ExitStack()

    def add(self, capture: Capture, location: WarcLocation) -> None:
        fields = {
            "url": without_fragment(capture.url),
            "mime": capture.headers.media_type or "unk",
            "status": str(capture.status or 200),
            "digest": capture.payload_digest or "-",
            "length": str(location.length),
            "offset": str(location.offset),
            "filename": location.file,
        }
        if capture.method != "GET":
            fields |= {"method": capture.method, "requestBody": body_as_query(capture)}
        entry = f"{capture.fetched_at or UNDATED:%Y%m%d%H%M%S} {json.dumps(fields)}"
        key = surt(lookup_url(capture))
        self._lines.append(f"{key} {entry}\n".encode())
        if self._with_aliases and (alias := _literal_surt(lookup_url(capture))) not in (None, key):
            self._lines.append(f"{alias} {entry}".encode() + _ALIAS)
        if len(self._lines) >= _LINES_IN_MEMORY:
            run = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            run.writelines(sorted(self._lines))
            run.seek(0)
            self._lines, self._runs = [], [*self._runs, run]

    def lines(self) -> Iterator[bytes]:
        return heapq.merge(sorted(self._lines), *self._runs)

    def blocks(self, size: int) -> Iterator[list[bytes]]:
        """ReplayWeb.page picks a block by its own key, so an entry must be in that block too."""
        lines = self.lines()
        while block := list(islice(lines, size)):
            entries = {_entry(line) for line in block if not line.endswith(_ALIAS)}
            # A block's first key is what it is found by.
            yield [
                line.rstrip() + b"\n"
                for line in block
                if line is block[0] or not (line.endswith(_ALIAS) and _entry(line) in entries)
            ]

    def close(self) -> None:
        self._files.close()


def surt(url: str) -> str:
    """Return the key under which pywb looks a URL up, which is laxer than CDXJ's own text."""
    resolved = web_url(url)
    if resolved is None:
        return quote(url.replace("file:///", "file:/", 1), _UNESCAPED + "%")
    parts = split(resolved)
    labels = _WWW.sub("", parts.hostname.strip(".[]")).split(".")
    port = parts.host[len(parts.hostname) :]
    path = _SESSION_IN_PATH.sub("", _without_dots(_escaped_once(parts.path)))
    query = _SESSION_IN_QUERY.sub("", _escaped_once(parts.query.removeprefix("?")))
    query = "&".join(sorted(query.split("&"), key=lambda argument: argument.split("=", 1)))
    return f"{','.join(reversed(labels))}{port}){path}{'?' if query else ''}{query}"


def _literal_surt(url: str) -> str | None:
    """Return ReplayWeb.page's key, which keeps a final slash and the escapes as they are."""
    if (resolved := web_url(url)) is None:
        return None
    parts = split(resolved.lower())
    labels = _WWW.sub("", parts.hostname).split(".")
    port = parts.host[len(parts.hostname) :]
    query = "&".join(sorted(parts.query.removeprefix("?").split("&")))
    return f"{','.join(reversed(labels))}{port}){parts.path}{'?' if query else ''}{query}"


def _entry(line: bytes) -> bytes:
    return line.partition(b" ")[2].rstrip()


def _escaped_once(text: str) -> str:
    data = text.encode()
    while data != (plainer := unquote_to_bytes(data)):
        data = plainer
    return quote(data, _UNESCAPED).lower()


def _without_dots(path: str) -> str:
    segments: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == ".." and segments:
            segments.pop()
        elif segment != ".":
            segments.append(segment)
    return "/" + "/".join(filter(None, segments))
