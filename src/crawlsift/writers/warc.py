"""One WARC with the chosen captures. What can be is copied byte for byte."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO

from isal import isal_zlib

from crawlsift.capture import Capture, Truncation
from crawlsift.page import WarcLocation
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import source_of
from crawlsift.store.spellings import Note
from crawlsift.urls import without_fragment
from crawlsift.warc.digests import payload_digest
from crawlsift.warc.provenance import provenance_fields
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.writer import packed_record, warc_date, warcinfo_block
from crawlsift.wire.compression import GZIP_MAGIC
from crawlsift.writers.decoding import decoded
from crawlsift.writers.replay import ReplayPart

UNDATED = datetime(1970, 1, 1, tzinfo=UTC)
_PIECE_SIZE = 2**20
_GZIP_CONTAINER = 31


class WarcExport:
    def __init__(self, collection: Collection, file: IO[bytes], *, is_gzipped: bool) -> None:
        self._collection = collection
        self._file = file
        self._is_gzipped = is_gzipped
        self._info = collection.notes.get(Note.WARC_INFO) or ()
        self._size = 0

    def write(self, part: ReplayPart) -> Capture:
        """Return the capture as it was written, with its place."""
        if not self._size:
            self._append(iter([_warcinfo(part.capture, self._info)]))
        offset, capture = self._size, decoded(part.capture) or part.capture
        if capture is part.capture:
            self._append(self._stored_member(part))
        if self._size == offset:
            self._append(iter([_rebuilt(capture)]))
        location = WarcLocation("", offset, self._size - offset)
        if capture.method != "GET":
            self._append(iter([_request(capture)]))
        return replace(capture, warc=location)

    def close(self) -> None:
        if not self._size:  # An empty file is no WARC.
            self._append(iter([_warcinfo(Capture(record_id="", url=""), self._info)]))

    def _append(self, member: Iterator[bytes]) -> None:
        unpacker = isal_zlib.decompressobj(_GZIP_CONTAINER)
        for piece in member:
            self._size += self._file.write(
                piece if self._is_gzipped else unpacker.decompress(piece)
            )

    def _stored_member(self, part: ReplayPart) -> Iterator[bytes]:
        """Yield nothing unless the capture is a sound WARC record in a gzip member of its own."""
        source, location = source_of(self._collection, part.holder), part.holder.warc
        if not (part.is_as_stored and source and location and location.length):
            return
        with source.open() as file:
            record = next(read_records(file, location.offset), None)
            is_warc = isinstance(record, Record) and record.fields.get("warc-record-id")
            file.seek(location.offset)
            if is_warc and file.read(2) == GZIP_MAGIC:
                file.seek(location.offset)
                for done in range(0, location.length, _PIECE_SIZE):
                    yield file.read(min(_PIECE_SIZE, location.length - done))


def _warcinfo(first: Capture, info: Sequence[tuple[str, str]]) -> bytes:
    """Its id and date come from the first capture, so that the same input gives the same bytes."""
    fields = {
        "WARC-Type": "warcinfo",
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_OID, f'export {first.id}').urn}>",
        "WARC-Date": warc_date(first.fetched_at or UNDATED),
        "Content-Type": "application/warc-fields",
    }
    if not any(name.lower() == "description" for name, _ in info):
        info = [("description", "an export"), *info]
    return packed_record(fields, warcinfo_block(info))


def _record_id(capture: Capture) -> str:
    # Ids that were made from the content, as for ARC records, are not unique.
    has_id = not capture.record_id.startswith("urn:sha1:")
    return f"<{capture.record_id if has_id else uuid.uuid5(uuid.NAMESPACE_OID, capture.id).urn}>"


def _request(capture: Capture) -> bytes:
    """Indexers take a response for the answer to a GET, unless such a record comes next."""
    fields = {
        "WARC-Type": "request",
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_OID, f'request {capture.id}').urn}>",
        "WARC-Date": warc_date(capture.fetched_at or UNDATED),
        "WARC-Target-URI": without_fragment(capture.url),
        "WARC-Concurrent-To": _record_id(capture),
        "Content-Type": "application/http; msgtype=request",
    }
    return packed_record(fields, capture.request_head, capture.request_body)


def _rebuilt(capture: Capture) -> bytes:
    is_http = bool(capture.response_head)
    is_cut = "too large to read in full" in capture.notes
    fields = {
        "WARC-Type": "response" if is_http else "resource",
        "WARC-Record-ID": _record_id(capture),
        "WARC-Date": warc_date(capture.fetched_at or UNDATED),
        "WARC-Target-URI": without_fragment(capture.url),
        "WARC-IP-Address": None if capture.address == "-" else capture.address,
        "WARC-Payload-Digest": payload_digest(capture),
        "WARC-Truncated": Truncation.LENGTH if is_cut else capture.truncated,
        **provenance_fields(capture),
        "Content-Type": "application/http; msgtype=response"
        if is_http
        else capture.headers.get("content-type"),
    }
    return packed_record(fields, capture.response_head, capture.body)
