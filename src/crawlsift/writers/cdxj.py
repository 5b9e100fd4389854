"""CDXJ, the sorted index by which replay tools find a capture."""

import heapq
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO
from urllib.parse import quote, unquote_to_bytes

from crawlsift.capture import Capture
from crawlsift.page import WarcLocation
from crawlsift.urls import split, web_url
from crawlsift.writers.warc import UNDATED

_LINES_IN_MEMORY = 100_000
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

    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._runs: list[IO[bytes]] = []
        self._files = ExitStack()

    def add(self, capture: Capture, location: WarcLocation) -> None:
        fields = {
            "url": capture.url,
            "mime": capture.headers.media_type or "unk",
            "status": str(capture.status or 200),
            "digest": capture.payload_digest or "-",
            "length": str(location.length),
            "offset": str(location.offset),
            "filename": location.file,
        }
        moment = capture.fetched_at or UNDATED
        line = f"{surt(capture.url)} {moment:%Y%m%d%H%M%S} {json.dumps(fields)}\n"
        self._lines.append(line.encode())
        if len(self._lines) >= _LINES_IN_MEMORY:
            run = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            run.writelines(sorted(self._lines))
            run.seek(0)
            self._lines, self._runs = [], [*self._runs, run]

    def lines(self) -> Iterator[bytes]:
        return heapq.merge(sorted(self._lines), *self._runs)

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
