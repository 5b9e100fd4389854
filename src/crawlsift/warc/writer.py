"""Writing WARC 1.1: one gzip member per record, one file per writer at a time."""

import os
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from isal import isal_zlib

from crawlsift.capture import Capture, Original, Truncation
from crawlsift.page import Role, WarcLocation
from crawlsift.rendering import Rendering
from crawlsift.urls import without_fragment
from crawlsift.values import changed
from crawlsift.version import PRODUCT_TOKEN, SOFTWARE
from crawlsift.warc.digests import payload_digest, sha1_digest
from crawlsift.warc.provenance import CAPTURE_FIELD, provenance_fields
from crawlsift.warc.renderings import rendering_records

OPEN_SUFFIX = ".open"
_GZIP_CONTAINER = 31
_RENAMING_PAUSES = (0, 0.1, 0.5, 2)


class WarcWriter:
    """Appends captures to ``*.warc.gz.open`` in a folder, and drops the suffix on sealing.

    A write that fails leaves the file ending at its last whole record.
    """

    def __init__(
        self,
        folder: Path,
        number: int,
        *,
        max_file_size: int,
        info: Iterable[tuple[str, str]] = (),
        prefix: str = PRODUCT_TOKEN,
    ) -> None:
        self.bytes_written = 0
        self._folder = folder
        self._number = number
        self._max_file_size = max_file_size
        self._info = warcinfo_block(info)
        self._prefix = prefix
        self._file: FileIO | None = None
        self._name = ""
        self._size = 0
        self._warcinfo_id = ""

    def write(self, capture: Capture) -> Capture:
        """Archive an exchange or a rendering, and return it with its location and digest."""
        if self._size >= self._max_file_size:
            self.seal()
        file = self._file or self._start_file()
        if capture.role is Role.RENDERING:
            request, response = b"", b"".join(self._rendering_records(capture))
        else:
            if not capture.payload_digest:
                capture = changed(capture, payload_digest=payload_digest(capture))
            request, response = self._exchange_records(capture)
        offset = self._size + len(request)
        self._append(file, request + response)
        name = f"{self._folder.name}/{self._name}"
        return changed(capture, warc=WarcLocation(name, offset, len(response)))

    def sync(self) -> None:
        if self._file is not None:
            os.fsync(self._file.fileno())

    def seal(self) -> None:
        """Finish the current file. The next write starts another."""
        if self._file is None:
            return
        with self._file:
            self.sync()
        self._file = None
        seal_file(self._folder / (self._name + OPEN_SUFFIX), self._size)
        self._size = 0

    def _start_file(self) -> FileIO:
        now = datetime.now(UTC)
        self._name = f"{self._prefix}-{now:%Y%m%d%H%M%S%f}-{self._number:08x}.warc.gz"
        self._warcinfo_id = f"<{uuid.uuid4().urn}>"
        self._file = FileIO(self._folder / (self._name + OPEN_SUFFIX), "x")
        fields = {
            "WARC-Type": "warcinfo",
            "WARC-Record-ID": self._warcinfo_id,
            "WARC-Date": warc_date(now),
            "WARC-Filename": self._name,
            "Content-Type": "application/warc-fields",
        }
        self._append(self._file, packed_record(fields, self._info))
        return self._file

    def _exchange_records(self, capture: Capture) -> tuple[bytes, bytes]:
        shared = {
            "WARC-Date": warc_date(capture.fetched_at or datetime.now(UTC)),
            "WARC-Target-URI": without_fragment(capture.url),
            "WARC-Warcinfo-ID": self._warcinfo_id,
            "WARC-IP-Address": capture.address,
        }
        request = {
            "WARC-Type": "request",
            "WARC-Record-ID": f"<{uuid.uuid4().urn}>",
            **shared,
            "WARC-Concurrent-To": f"<{capture.record_id}>",
            "Content-Type": "application/http; msgtype=request",
        }
        response = {
            "WARC-Type": "response",
            "WARC-Record-ID": f"<{capture.record_id}>",
            **shared,
            # pywb's indexer sees a request only if the later record of the two names the earlier.
            "WARC-Concurrent-To": None if capture.method == "GET" else request["WARC-Record-ID"],
            "WARC-Payload-Digest": capture.payload_digest,
            "WARC-Truncated": capture.truncated,
            **provenance_fields(capture),
            "Content-Type": "application/http; msgtype=response",
        }
        body = capture.body
        if capture.status is None:  # From a fetcher for another scheme.
            kind = {"WARC-Type": "resource", "Content-Type": capture.headers.get("content-type")}
            return b"", packed_record(response | kind, body)
        if (original := capture.original) is not None:
            body, response = b"", response | _revisit_fields(original, capture.status)
        return packed_record(request, capture.request_head, capture.request_body), packed_record(
            response, capture.response_head, body
        )

    def _rendering_records(self, capture: Capture) -> Iterator[bytes]:
        record_id = capture.record_id
        for uri, media_type, block in rendering_records(
            capture.url, capture.rendering or Rendering()
        ):
            fields = {
                "WARC-Type": "resource",
                "WARC-Record-ID": f"<{record_id}>",
                "WARC-Date": warc_date(capture.fetched_at or datetime.now(UTC)),
                "WARC-Target-URI": uri,
                "WARC-Warcinfo-ID": self._warcinfo_id,
                "WARC-Payload-Digest": sha1_digest(block),
                **provenance_fields(changed(capture, role=None)),
                CAPTURE_FIELD: capture.refers_to,
                "Content-Type": media_type,
            }
            yield packed_record(fields, block)
            record_id = uuid.uuid4().urn

    def _append(self, file: FileIO, records: bytes) -> None:
        try:
            unwritten = memoryview(records)
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError:
            with suppress(OSError):
                file.truncate(self._size)
                file.seek(self._size)
            raise
        self._size += len(records)
        self.bytes_written += len(records)


def writer_of(path: Path) -> int | None:
    """Return the number of the writer that named a file."""
    match = re.fullmatch(r".+-\d{20}-([0-9a-f]{8})\.warc\.gz(?:\.open)?", path.name)
    return int(match[1], 16) if match else None


def seal_file(path: Path, size: int) -> None:
    """Cut an open WARC to the end of its last whole record, and give it its final name."""
    if size == 0:
        path.unlink()
        return
    os.truncate(path, size)
    # Windows renames no file that a reader or a virus scanner has open. If that lasts, the file
    # stays as a crash would leave it: readers find it, and the next run seals it.
    for pause in _RENAMING_PAUSES:
        time.sleep(pause)
        with suppress(PermissionError):
            path.rename(path.with_name(path.name.removesuffix(OPEN_SUFFIX)))
            return


def _revisit_fields(original: Original, status: int | None) -> dict[str, str | None]:
    profile = "server-not-modified" if status == 304 else "identical-payload-digest"
    # The standard asks for the mark on a record that keeps the headers and drops a payload.
    truncated = None if status == 304 else Truncation.LENGTH
    return {
        "WARC-Type": "revisit",
        "WARC-Profile": f"http://netpreserve.org/warc/1.1/revisit/{profile}",
        "WARC-Refers-To": f"<{original.record_id}>",
        "WARC-Refers-To-Target-URI": without_fragment(original.url),
        "WARC-Refers-To-Date": warc_date(original.fetched_at) if original.fetched_at else None,
        "WARC-Truncated": truncated,
    }


def packed_record(fields: Mapping[str, str | None], *block: bytes) -> bytes:
    framing = {
        "WARC-Block-Digest": sha1_digest(*block),
        "Content-Length": str(sum(map(len, block))),
    }
    parts = (b"WARC/1.1\r\n", field_lines({**fields, **framing}), b"\r\n", *block, b"\r\n\r\n")
    return isal_zlib.compress(b"".join(parts), wbits=_GZIP_CONTAINER)


def field_lines(fields: Mapping[str, str | None]) -> bytes:
    return "".join([f"{name}: {value}\r\n" for name, value in fields.items() if value]).encode()


def warcinfo_block(info: Iterable[tuple[str, str]]) -> bytes:
    """A name may repeat, as for several operators."""
    fields = [("software", SOFTWARE), ("format", "WARC File Format 1.1"), *info]
    return b"".join(field_lines({name: value}) for name, value in fields)


def warc_date(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%S.%f}Z"
