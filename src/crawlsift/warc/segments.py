"""Records that were written in parts (WARC 1.1, section 7), which may lie in any file."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import count
from typing import IO, NamedTuple

from crawlsift.warc.fixity import check_block
from crawlsift.warc.records import MAX_BLOCK_SIZE, Record, read_records, unbracketed
from crawlsift.wire.head import Headers

LACKS_SEGMENT = "lacks its segment"
"""Stands in the message of all damage that another file can mend."""


class SegmentName(NamedTuple):
    origin: str
    """The id of the first segment."""
    number: int


FindSegment = Callable[[SegmentName], Record | None]


class Joined(NamedTuple):
    record: Record
    fault: str | None = None


class SegmentIndex:
    """The segments in one file, which is searched when the first is asked for."""

    def __init__(self, open_file: Callable[[], AbstractContextManager[IO[bytes]]]) -> None:
        self._open_file = open_file
        self._offsets: dict[SegmentName | None, int] | None = None

    def find(self, name: SegmentName) -> Record | None:
        if self._offsets is None:
            with self._open_file() as file:
                self._offsets = {
                    segment_name(record): record.offset
                    for record in read_records(file)
                    if isinstance(record, Record)
                }
        if name not in self._offsets:
            return None
        with self._open_file() as file:
            records = (r for r in read_records(file, self._offsets[name]) if isinstance(r, Record))
            return next((record for record in records if segment_name(record) == name), None)


def segment_name(record: Record) -> SegmentName | None:
    if (number := _number(record, "warc-segment-number")) is None:
        return None
    field = "warc-segment-origin-id" if record.type == "continuation" else "warc-record-id"
    return SegmentName(unbracketed(record.fields.get(field) or ""), number)


def join_segments(first: Record, origin: str, find: FindSegment) -> Joined:
    """Return the record as it would be unsegmented, as far as its segments are at hand."""
    blocks: list[bytes] = []
    segment, size, is_whole, fault = first, 0, True, None
    for number in count(2):
        size += segment.size
        if is_whole:
            blocks.append(segment.block)
        is_whole = is_whole and segment.is_whole and size <= MAX_BLOCK_SIZE
        if broken := check_block(segment).fault:
            fault = fault or f"{broken} in segment {number - 1}"
        if (total := _number(segment, "warc-segment-total-length")) is not None:
            if total != size:
                fault = fault or f"has {size:,} bytes in its segments, but claims {total:,}"
            break
        if (following := find(SegmentName(origin, number))) is None:
            fault = fault or f"{LACKS_SEGMENT} {number}"
            break
        segment = following
    kept = (field for field in first.fields.fields if field[0] != "warc-block-digest")
    cut = (field for field in segment.fields.fields if field[0] == "warc-truncated")
    # Without a length, nobody takes the first segment's bytes for the whole record.
    whole = replace(first, fields=Headers((*kept, *cut)), block=b"".join(blocks), length=None)
    return Joined(replace(whole, is_whole=is_whole, digests=frozenset()), fault)


def _number(record: Record, field: str) -> int | None:
    text = record.fields.get(field) or ""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
