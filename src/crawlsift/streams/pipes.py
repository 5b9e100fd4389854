"""What can be read only once: standard input, a named pipe, or a program's open file."""

import weakref
from pathlib import Path
from typing import IO

from crawlsift.streams.spool import Spool
from crawlsift.warc.sources import SourceError

_PIECE_SIZE = 2**18
_IS_GONE = "it came through a pipe, and was not kept; save it, and audit that file"
_HAS_GONE_BY = "this part has gone by, and is needed again; save the input, and audit that file"


class Pipe:
    is_pipe = True

    def __init__(self, name: str, origin: IO[bytes] | Path | None = None) -> None:
        """Without an origin, it is one that an earlier audit has read."""
        self.name = name
        self._feed = None if origin is None else _PipeFeed(origin)
        self._spool: Spool | None = None

    def open(self, *, as_a_whole: bool = False) -> IO[bytes]:
        if self._feed is None:
            raise SourceError(_IS_GONE)
        self._feed.keeps_all |= as_a_whole
        self._spool = self._spool or Spool(self._feed)
        return self._spool.open(self.name)

    def release(self) -> None:
        self._feed = self._spool = None


class _PipeFeed:
    def __init__(self, origin: IO[bytes] | Path) -> None:
        self.size: int | None = None
        self.keeps_all = False
        self._origin = origin
        self._position = 0

    def piece_towards(self, offset: int) -> tuple[int, bytes]:
        if offset < self._position:
            raise SourceError(_HAS_GONE_BY, offset)
        try:
            data = self._read()
        except Exception as error:  # A program's file may be a download, with errors of its own.
            raise SourceError(f"reading failed: {error!s:.200}", self._position) from error
        start, self._position = self._position, self._position + len(data)
        if not data:
            self.size = start
        return start, data

    def _read(self) -> bytes:
        if isinstance(self._origin, Path):  # Opening waits for the writer.
            self._origin = self._origin.open("rb", buffering=0)
            weakref.finalize(self, self._origin.close)
        data: bytes | None = getattr(self._origin, "read1", self._origin.read)(_PIECE_SIZE)
        if data is None:
            raise BlockingIOError("the file is in non-blocking mode")
        # The standard library's HTTP responses end in silence when their connection breaks.
        if not data and (lacking := getattr(self._origin, "length", 0)) and self._is_response():
            raise EOFError(f"the connection was closed {lacking:,} bytes before the end")
        return data

    def _is_response(self) -> bool:
        from http.client import HTTPResponse

        return isinstance(self._origin, HTTPResponse)
