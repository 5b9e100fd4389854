"""The plain bytes of an archive file, whether it is stored as it is, gzipped or in zstd frames.

Unlike the usual readers, this one knows at which file offset each byte came from, notices when
the file ends inside a member, and can go on after a corrupt one.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from crawlsift.wire import compression
from crawlsift.wire.compression import GZIP_MAGIC, ZSTD_MAGIC, Decompressor, zstd

_READ_SIZE = 2**15
_PIECE_SIZE = 2**20
_GZIP_MEMBER_MAGIC = GZIP_MAGIC + b"\x08"
_ZSTD_DICTIONARY_MAGIC = (0x184D2A5D).to_bytes(4, "little")
_MAX_DICTIONARY_SIZE = 2**25
_LONGEST_END = 8
MAX_REREAD = 2**30
"""How much more than its own size is read again of a file, to find records behind damage."""


@dataclass(frozen=True, slots=True)
class Damage:
    offset: int
    """In the file as it is stored."""
    message: str


class _Boundary(NamedTuple):
    """A compressed member starts or ends at this file offset."""

    offset: int


class _Codec(NamedTuple):
    name: str
    magic: bytes
    decompressor: Callable[[], Decompressor]


class UnpackedStream:
    """A buffered reader that can return to its last mark.

    At a corrupt or cut member the stream seems to end and sets ``fault``; after
    :meth:`pass_fault` it goes on with the next sound member.
    """

    def __init__(self, file: IO[bytes], offset: int = 0) -> None:
        self.fault: Damage | None = None
        self._file = file
        self._may_reread = MAX_REREAD
        self._end: int | None = None
        self._cursor = self._marked_position = 0
        self._codec, first_member = _detect_codec(file)
        self._restart(max(offset, first_member))
        self._mark = (self._boundaries[0][1], 0)

    @property
    def is_compressed(self) -> bool:
        return self._codec is not None

    @property
    def known_rest(self) -> int | None:
        """How many bytes come before the end or a fault, if reading has been there before."""
        return None if self._end is None else self._end - self._start - self._cursor

    def mark(self) -> int:
        """Forget what was read so far. Return the file offset from which this place is reached."""
        self._drop_consumed()
        self._may_reread += self._start - self._marked_position
        self.peek(1)
        while len(self._boundaries) > 1 and self._boundaries[1][0] <= self._start:
            self._boundaries.popleft()
        member_start, offset = self._boundaries[0]
        into_member = self._start - member_start
        self._mark = (offset, into_member) if self._codec else (offset + into_member, 0)
        self._marked_position = self._start
        return self._mark[0]

    def rewind(self) -> bool:
        """Return to the mark, unless too much of the file has been read twice already."""
        offset, into_member = self._mark
        is_in_buffer = self._start == self._marked_position
        passed = self._start + self._cursor - self._marked_position
        cost = passed if is_in_buffer else passed + into_member
        if cost > self._may_reread:
            return False
        self._may_reread -= cost
        if is_in_buffer:
            self._cursor = 0
            return True
        end = None if self._end is None else self._end - self._marked_position + into_member
        self._restart(offset)
        self.skip(into_member)
        self._end, self._marked_position = end, into_member
        self.mark()
        return True

    def length_since_mark(self) -> int | None:
        """Return how many bytes of the file were read, if they are whole members."""
        position = self._start + self._cursor
        if self._codec is None:
            return position - self._marked_position
        self.peek(1)
        end = next((offset for at, offset in self._boundaries if at == position), None)
        return end - self._mark[0] if end is not None and self._mark[1] == 0 else None

    def peek(self, size: int) -> bytes:
        while len(self._buffer) - self._cursor < size and self._fill():
            pass
        with memoryview(self._buffer) as buffer:
            return bytes(buffer[self._cursor : self._cursor + size])

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        self._cursor += len(data)
        return data

    def move(self, distance: int) -> None:
        """Step a little way forward or back among the bytes that were read or peeked at."""
        self._cursor = max(0, self._cursor + distance)

    def read_through(self, end: re.Pattern[bytes], limit: int) -> bytes | None:
        """Read up to and including a pattern, if that comes within the limit."""
        start = self._cursor
        while True:
            if match := end.search(self._buffer, start, self._cursor + limit):
                return self.read(match.end() - self._cursor)
            start = max(start, len(self._buffer) - _LONGEST_END)
            if len(self._buffer) - self._cursor >= limit or not self._fill():
                return None

    def skip(self, size: int, *observers: Callable[[bytes], None]) -> int:
        """Pass over bytes without holding them, and return how many there were."""
        skipped = 0
        while skipped < size and (piece := self.read(min(size - skipped, _PIECE_SIZE))):
            skipped += len(piece)
            for observe in observers:
                observe(piece)
            self._drop_consumed()
        return skipped

    def skip_to(self, pattern: re.Pattern[bytes], longest_match: int) -> None:
        """Move to the next match, or else to the end."""
        while not (match := pattern.search(self._buffer, self._cursor)):
            self._cursor = max(self._cursor, len(self._buffer) - longest_match)
            self._drop_consumed()
            if not self._fill():
                self._cursor = len(self._buffer)
                return
        self._cursor = match.start()

    def pass_fault(self) -> Damage | None:
        fault, self.fault, self._end = self.fault, None, None
        return fault

    def _restart(self, offset: int) -> None:
        self._file.seek(offset)
        self._pieces: Iterator[bytes | _Boundary | Damage] = (
            _unpack_members(self._file, self._codec, offset)
            if self._codec
            else iter(lambda: _read_some(self._file, _PIECE_SIZE), b"")
        )
        self._buffer = bytearray()
        self._cursor = 0
        # Positions count unpacked bytes from the restart; the buffer begins at ``_start``.
        self._start: int = 0
        self._marked_position = 0
        self._end = None
        self._boundaries: deque[tuple[int, int]] = deque([(0, offset)])
        self.fault = None

    def _drop_consumed(self) -> None:
        del self._buffer[: self._cursor]
        self._start += self._cursor
        self._cursor = 0

    def _fill(self) -> bool:
        while self.fault is None and (piece := next(self._pieces, None)) is not None:
            if isinstance(piece, bytes):
                self._buffer += piece
                return True
            if isinstance(piece, Damage):
                self.fault = piece
            else:
                self._boundaries.append((self._start + len(self._buffer), piece.offset))
        self._end = self._start + len(self._buffer)
        return False


def _read_some(file: IO[bytes], most: int) -> bytes:
    """What a pipe has brought must not wait for more."""
    data: bytes = getattr(file, "read1", file.read)(most)
    return data


def _detect_codec(file: IO[bytes]) -> tuple[_Codec | None, int]:
    """Return how the file is packed, going by its bytes, and where its first member starts."""
    file.seek(0)
    start = file.read(8)
    if start.startswith(_ZSTD_DICTIONARY_MAGIC):
        size = int.from_bytes(start[4:], "little")
        dictionary = _zstd_dictionary(file.read(min(size, _MAX_DICTIONARY_SIZE)))
        codec = _Codec("zstd", ZSTD_MAGIC, lambda: zstd.ZstdDecompressor(dictionary))
        return codec, 8 + size if dictionary else 0
    zstd_codec = _Codec("zstd", ZSTD_MAGIC, zstd.ZstdDecompressor)
    gzip_codec = _Codec("gzip", _GZIP_MEMBER_MAGIC, compression.gzip_decompressor)
    if start.startswith(ZSTD_MAGIC):
        return zstd_codec, 0
    if start.startswith(GZIP_MAGIC):
        return gzip_codec, 0
    if start.startswith((b"WARC/", b"filedesc")):
        return None, 0
    # The first bytes are damaged, so the name is the best evidence left.
    name = str(getattr(file, "name", ""))
    return (gzip_codec if ".gz" in name[-8:] else zstd_codec if ".zst" in name[-9:] else None), 0


def _zstd_dictionary(data: bytes) -> zstd.ZstdDict | None:
    try:
        if data.startswith(ZSTD_MAGIC):
            data = zstd.ZstdDecompressor().decompress(data, _MAX_DICTIONARY_SIZE)
        return zstd.ZstdDict(data)
    except (zstd.ZstdError, ValueError):
        return None


def _unpack_members(
    file: IO[bytes], codec: _Codec, offset: int
) -> Iterator[bytes | _Boundary | Damage]:
    """``offset`` follows the first byte that no decompressor has consumed."""
    packed = b""
    while packed or (packed := _read_some(file, _READ_SIZE)):
        member = offset
        yield _Boundary(member)
        decompressor = codec.decompressor()
        fault = None
        while not (decompressor.eof or fault):
            if decompressor.needs_input and not packed:
                packed = _read_some(file, _READ_SIZE)
            starved = decompressor.needs_input and not packed
            offset += len(packed)
            try:
                piece = decompressor.decompress(packed, _PIECE_SIZE)
            except compression.CORRUPT_DATA:
                piece, fault = b"", f"corrupt {codec.name} data"
            packed = b""
            if piece:
                yield piece
            elif starved and not (decompressor.eof or fault):
                fault = f"the file ends inside a {codec.name} member"
        if fault:
            yield Damage(member, fault)
            offset = _seek_next(file, codec.magic, member + 1)
        else:
            packed = decompressor.unused_data
            offset -= len(packed)
            yield _Boundary(offset)


def _seek_next(file: IO[bytes], magic: bytes, offset: int) -> int:
    while True:
        file.seek(offset)
        window = file.read(_READ_SIZE)
        if (found := window.find(magic)) >= 0:
            return file.seek(offset + found)
        if len(window) < _READ_SIZE:
            return offset + len(window)
        offset += len(window) - len(magic) + 1
