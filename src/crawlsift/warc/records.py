"""Finding the records of a WARC or ARC file, and the damage between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from crawlsift.warc.digests import RunningDigests
from crawlsift.warc.unpacking import Damage, UnpackedStream
from crawlsift.wire.head import BLANK_LINE, MAX_HEAD_SIZE, Headers

MAX_BLOCK_SIZE = 2**27
"""Of a larger block, such as a video, only the start is read."""

_START_OF_LARGE_BLOCK = 2**16
_LONGEST_RECORD_START = 2**14
# Some tools count a block a few bytes too short or too long.
_LENGTH_SLACK = 16
_HEAD_WINDOWS = (2**11, 2**14, 2**17, MAX_HEAD_SIZE)

_WARC_START = re.compile(rb"WARC/\d\.\d{1,2}\r{0,2}\n")
# URL, address, date, media type, five more fields in version 2, and the length.
_ARC_START = re.compile(
    rb"(?<![^\n])([a-z][a-z0-9+.-]{1,15}:[^\n]{1,8192}?) ([0-9a-fA-F.:]{2,45}|-) (\d{8,18})"
    rb" ([^\n]{0,512}?) ?(-?\d{1,18})\r?\n"
)
_LINE_END = re.compile(rb"\n")
_NOT_LINE_END = re.compile(rb"[^\r\n]")


@dataclass(frozen=True, slots=True)
class Record:
    """A WARC record. ARC records are given the fields that they would have in a WARC."""

    fields: Headers
    block: bytes = field(repr=False)
    offset: int
    length: int | None
    is_whole: bool = True
    """False if the block was too large to hold."""
    digests: frozenset[str] = frozenset()
    """Of such a block and of what follows its HTTP header, taken as they went by."""

    @property
    def target(self) -> str:
        return unbracketed(self.fields.get("warc-target-uri") or "")

    @property
    def size(self) -> int:
        return len(self.block) if self.is_whole else self.fields.content_length or 0

    @property
    def type(self) -> str:
        return (self.fields.get("warc-type") or "").lower()


def unbracketed(uri: str) -> str:
    """WARC 1.0's grammar put target URIs in angle brackets, and wget 1.19 followed it."""
    return uri.removeprefix("<").removesuffix(">") if uri.startswith("<") else uri


class _BrokenRecordError(Exception):
    """The bytes at hand are not a whole record."""


def read_records(file: IO[bytes], offset: int = 0) -> Iterator[Record | Damage]:
    """Yield every whole record from an offset on, and one Damage for each broken stretch."""
    stream = UnpackedStream(file)
    stream.skip_to(_NOT_LINE_END, 0)
    is_arc = stream.peek(9) == b"filedesc:"
    stream = UnpackedStream(file, offset)
    in_damage = False
    for item in _RecordReader(stream, is_arc=is_arc).read():
        is_damage = isinstance(item, Damage)
        if not (is_damage and in_damage):
            yield item
        in_damage = is_damage


class _RecordReader:
    def __init__(self, stream: UnpackedStream, *, is_arc: bool) -> None:
        self._stream = stream
        self._is_arc = is_arc
        self._record_start = _ARC_START if is_arc else _WARC_START

    def read(self) -> Iterator[Record | Damage]:
        stream = self._stream
        while True:
            stream.skip_to(_NOT_LINE_END, 0)
            offset = stream.mark()
            if not stream.peek(1):
                if (fault := stream.pass_fault()) is None:
                    return
                yield fault
                continue
            try:
                yield from self._read_record(offset)
            except _BrokenRecordError as error:
                at_fault = stream.fault is not None and stream.fault.offset == offset
                yield stream.fault if stream.fault and at_fault else Damage(offset, str(error))
                # A wrong length may have swallowed sound records, so search from the start.
                if stream.rewind():
                    stream.read(1)
                stream.skip_to(self._record_start, _LONGEST_RECORD_START)

    def _read_record(self, offset: int) -> Iterator[Record | Damage]:
        stream = self._stream
        fields = self._read_arc_head() if self._is_arc else self._read_warc_head()
        size = fields.content_length
        if size is None:
            raise _BrokenRecordError("a record has no valid length")
        block, present = b"", stream.known_rest
        running: list[RunningDigests] = []
        if present is None or present >= size:
            block = stream.read(size if size <= MAX_BLOCK_SIZE else _START_OF_LARGE_BLOCK)
            running = _running_digests(fields, block) if size > MAX_BLOCK_SIZE else []
            present = len(block) + stream.skip(size - len(block), *(r.update for r in running))
        if present < size:
            raise _BrokenRecordError(f"a record is cut off after {present:,} of {size:,} bytes")
        is_whole = len(block) == size
        trailer = stream.read(_leading_line_ends(stream.peek(_LENGTH_SLACK)))
        if trailer.count(b"\n") < (1 if self._is_arc else 2):
            ahead = stream.peek(_LONGEST_RECORD_START)
            if ahead and not self._record_start.match(ahead):
                block = self._mend_length(block + trailer)
                yield Damage(offset, f"a record of {len(block):,} bytes claims to have {size:,}")
            elif not (ahead or stream.is_compressed or self._is_arc):
                # A sound gzip member vouches for its own end, and ARC needs no trailer there.
                yield Damage(offset, "the file ends before the end of its last record")
        length = stream.length_since_mark()
        if stream.fault is not None and stream.fault.offset == offset and not stream.peek(1):
            raise _BrokenRecordError(stream.fault.message)
        digests = frozenset(digest for each in running for digest in each.result())
        yield Record(fields, block, offset, length, is_whole, digests)

    def _read_warc_head(self) -> Headers:
        if not _WARC_START.match(self._stream.peek(16)):
            raise _BrokenRecordError("no WARC record starts here")
        # Looking a little way first keeps a run of cut headers from costing a megabyte each.
        for window in _HEAD_WINDOWS:
            head = self._stream.read_through(BLANK_LINE, window)
            seen = head or self._stream.peek(window)
            if _WARC_START.search(seen, 1) or (head is None and len(seen) < window):
                raise _BrokenRecordError("a record's header is cut off")
            if head is not None:
                return Headers.parse(head)
        raise _BrokenRecordError(f"a record's header has over {MAX_HEAD_SIZE:,} bytes")

    def _read_arc_head(self) -> Headers:
        line = _ARC_START.match(self._stream.read_through(_LINE_END, MAX_HEAD_SIZE) or b"")
        if line is None:
            raise _BrokenRecordError("no ARC record starts here")
        url, address, date, media_type, size = line.groups()
        return Headers.from_pairs(
            [
                ("warc-type", "warcinfo" if url.startswith(b"filedesc:") else "response"),
                ("warc-target-uri", url),
                ("warc-ip-address", address),
                ("warc-date", date),
                ("content-type", media_type.partition(b" ")[0]),
                ("content-length", size),
            ]
        )

    def _mend_length(self, block: bytes) -> bytes:
        """Return the true block if the next record, or the end, is within a few bytes."""
        stream = self._stream
        tail = block[-_LENGTH_SLACK:]
        ahead = stream.peek(2 * _LENGTH_SLACK)
        next_record = _WARC_START.search(tail + ahead)
        if self._is_arc or (next_record is None and len(ahead) > _LENGTH_SLACK):
            raise _BrokenRecordError("a record does not end where its length says")
        end = next_record.start() if next_record else len(tail + ahead)
        stream.move(end - len(tail))
        return (block[: len(block) - len(tail)] + (tail + ahead)[:end]).removesuffix(b"\r\n\r\n")


def _running_digests(fields: Headers, start: bytes) -> list[RunningDigests]:
    of_block, of_payload = (fields.get_all(f"warc-{part}-digest") for part in ("block", "payload"))
    blank_line = (
        BLANK_LINE.search(start) if start.startswith((b"HTTP/", b"POST ", b"PUT ")) else None
    )
    if blank_line is None:
        return [RunningDigests(of_block + of_payload, start)]
    return [RunningDigests(of_block, start), RunningDigests(of_payload, start[blank_line.end() :])]


def _leading_line_ends(data: bytes) -> int:
    return len(data) - len(data.lstrip(b"\r\n"))
