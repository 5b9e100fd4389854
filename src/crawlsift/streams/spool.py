"""Seeking in bytes that arrive in a row, by keeping the latest in a file without a name."""

import tempfile
import threading
import weakref
from collections import OrderedDict
from typing import IO, Protocol

from crawlsift.warc.random_access import as_file
from crawlsift.warc.sources import SourceError

CAPACITY = 2**28
"""Twice the largest record that is read whole, so that the reader can go back after damage."""
CHANGED = "the file has changed since its download began"
_BLOCK_SIZE = 2**18


class Feed(Protocol):
    size: int | None
    """Known at the latest once the end has been met."""
    keeps_all: bool
    """Whether the spool is to forget nothing."""

    def piece_towards(self, offset: int) -> tuple[int, bytes]:
        """Return the next bytes and their offset, which may be short of this one."""


class Spool:
    """An audit's thread may wait for the feed while another reads an earlier record again."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        # For each block its place in the file and how much of it is there; the latest used last.
        self._blocks: OrderedDict[int, tuple[int, int]] = OrderedDict()
        self._storing, self._feeding = threading.Lock(), threading.Lock()

    def open(self, name: str) -> IO[bytes]:
        return as_file(name, self.read, self.size)

    def read(self, offset: int, size: int) -> bytes:
        """Wait for the first byte only."""
        if data := self._stored(offset, size):
            return data
        with self._feeding:
            while not (data := self._stored(offset, size)):
                if self._feed.size is not None and offset >= self._feed.size:
                    break
                block = offset // _BLOCK_SIZE
                _, length = self._blocks.get(block, (0, 0))
                self._store(*self._feed.piece_towards(block * _BLOCK_SIZE + length))
            return data

    def size(self) -> int:
        """A ZIP file is read from its end."""
        self.read(0, 1)
        if self._feed.size is None:
            self._feed.keeps_all = True
            offset = 0
            while data := self.read(offset, _BLOCK_SIZE):
                offset += len(data)
        return self._feed.size or 0

    def _stored(self, offset: int, size: int) -> bytes:
        block, start = divmod(offset, _BLOCK_SIZE)
        with self._storing:
            place, length = self._blocks.get(block, (0, 0))
            if start >= length:
                return b""
            self._blocks.move_to_end(block)
            self._file.seek(place + start)
            return self._file.read(min(size, length - start))

    def _store(self, offset: int, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            block, start = divmod(offset, _BLOCK_SIZE)
            piece, rest = rest[: _BLOCK_SIZE - start], rest[_BLOCK_SIZE - start :]
            # A download is taken up a little before its break, so that a change shows here.
            known = self._stored(offset, len(piece))
            if known != piece[: len(known)]:
                raise SourceError(CHANGED, offset)
            try:
                self._extend(block, start, piece)
            except OSError as error:
                cause = f"cannot write to {tempfile.gettempdir()}: {error.strerror}"
                raise SourceError(cause, offset) from error
            offset += len(piece)

    def _extend(self, block: int, start: int, piece: memoryview) -> None:
        with self._storing:
            if block not in self._blocks and start == 0:
                self._blocks[block] = self._free_place(), 0
            place, length = self._blocks.get(block, (0, 0))
            if start <= length < start + len(piece):
                self._file.seek(place + start)
                self._file.write(piece)
                self._file.flush()
                self._blocks[block] = place, start + len(piece)

    def _free_place(self) -> int:
        used = len(self._blocks) * _BLOCK_SIZE
        if used < CAPACITY or self._feed.keeps_all:
            return used
        # The first block tells every reader how the file is packed.
        return self._blocks.pop(next(filter(None, self._blocks)))[0]
