"""From archive records to captures."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import chain, pairwise
from typing import IO, TypeVar

from crawlsift.capture import Capture, Failure, Reason, Truncation, content_id
from crawlsift.discovery import UNKNOWN, Discovery
from crawlsift.media import HTML_TYPES
from crawlsift.page import Role, WarcLocation
from crawlsift.urls import web_url
from crawlsift.values import changed
from crawlsift.warc.digests import normalize_digest, payload_digest
from crawlsift.warc.exchanges import DistantRequests, is_answer
from crawlsift.warc.fixity import Fixity, check_block, check_payload, has_digest
from crawlsift.warc.provenance import (
    CAPTURE_FIELD,
    ROLE_FIELD,
    with_heritrix_metadata,
    with_provenance,
)
from crawlsift.warc.records import Record, read_records, unbracketed
from crawlsift.warc.renderings import add_record, parse_rendering_uri
from crawlsift.warc.segments import (
    LACKS_SEGMENT,
    FindSegment,
    SegmentIndex,
    join_segments,
    segment_name,
)
from crawlsift.warc.unpacking import Damage
from crawlsift.wire.head import BLANK_LINE, MAX_HEAD_SIZE, Headers, Response, parse_response

_CAPTURED_SCHEMES = ("http:", "https:", "ftp:", "file:")
_DATE = re.compile(r"(\d{4})-?(\d\d)?-?(\d\d)?[T ]?(\d\d)?:?(\d\d)?:?(\d\d)?(?:\.(\d+))?")
_REFERRER = re.compile(rb"^referer:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_Other = TypeVar("_Other")
_MOST_DAMAGE_HELD = 100
_TRUNCATIONS = {truncation.value: truncation for truncation in Truncation}


def read_captures(
    file: IO[bytes],
    name: str,
    offset: int = 0,
    *,
    find_segment: FindSegment | None = None,
    seeks_requests: bool = True,
    file_fault: Callable[[], str | None] | None = None,
) -> Iterator[Capture | Damage]:
    """Yield the responses, resources and revisits of a WARC or ARC file, and its damage."""
    borrow = partial(_borrowed, file)
    requests = DistantRequests(borrow) if seeks_requests else None
    reader = _CaptureReader(name, find_segment or SegmentIndex(borrow).find, requests, file_fault)
    for record in read_records(file, offset):
        yield from reader.take(record)
    yield from reader.release()


@contextmanager
def _borrowed(file: IO[bytes]) -> Iterator[IO[bytes]]:
    position = file.tell()
    try:
        yield file
    finally:
        file.seek(position)


class _CaptureReader:
    """Holds a capture back until the records that may belong to it have gone by."""

    def __init__(
        self,
        name: str,
        find: FindSegment,
        distant: DistantRequests | None,
        file_fault: Callable[[], str | None] | None,
    ) -> None:
        self._name, self._find_segment, self._distant = name, find, distant
        self._file_fault = file_fault
        self._held: Capture | None = None
        self._unpaired: tuple[Record, Response] | None = None
        self._damage_behind: list[Damage] = []
        self._request: Record | None = None

    def take(self, record: Record | Damage) -> Iterator[Capture | Damage]:
        if isinstance(record, Damage):
            yield from self.release()
            yield record
            return
        record, fixity = self._whole(record)
        if _is_capture(record):
            yield from self.release()
            yield from self._hold(record, fixity)
            return
        fault = fixity.fault or check_payload(record).fault
        if record.type == "request":
            self._take_request(record)
        elif not fault:
            yield from self._take_addition(record)
        if fault:
            self._damage_behind.append(_damage(record, fault))
            if self._held is None or len(self._damage_behind) > _MOST_DAMAGE_HELD:
                yield from self.release()

    def release(self) -> Iterator[Capture | Damage]:
        if held := self._held:
            is_foreign = self._unpaired and held.role is None and held.status
            if self._unpaired and self._distant and is_foreign:
                block = self._distant.find(*self._unpaired)
                held = _with_request(held, block) if block else held
            yield held
        yield from self._damage_behind
        self._held, self._unpaired, self._damage_behind = None, None, []

    def _whole(self, record: Record) -> tuple[Record, Fixity]:
        if (segment := segment_name(record)) is None:
            return record, check_block(record)
        if record.type != "continuation":
            whole, fault = join_segments(record, segment.origin, self._find_segment)
            return whole, Fixity(fault)
        if self._find_segment(segment._replace(number=1)) is None:
            return record, Fixity(f"{LACKS_SEGMENT} 1")
        return record, check_block(record)

    def _hold(self, record: Record, fixity: Fixity) -> Iterator[Damage]:
        response = _response(record)
        capture = _to_capture(
            record, response, WarcLocation(self._name, record.offset, record.length)
        )
        of_payload = fixity if fixity.fault else check_payload(record, response)
        notes = [*fixity.notes, *of_payload.notes]
        if not (record.is_whole or capture.is_revisit):
            notes.append("too large to read in full")
        if len(capture.response_head) > MAX_HEAD_SIZE:
            notes.append(f"only the first {MAX_HEAD_SIZE:,} bytes of the header were read")
        if notes:
            capture = changed(capture, notes=(*capture.notes, *notes))
        if capture.payload_digest is None and record.is_whole and not capture.is_revisit:
            capture = changed(capture, payload_digest=payload_digest(capture))
        if of_payload.fault:
            failure = Failure(Reason.DAMAGED, f"its record {of_payload.fault}")
            capture = changed(capture, failure=failure)
            yield _damage(record, of_payload.fault)
        elif self._file_fault and not has_digest(record) and (fault := self._file_fault()):
            failure = Failure(Reason.DAMAGED, f"its record has no digest, and {fault}")
            capture = changed(capture, failure=failure)
        self._held, self._unpaired = capture, (record, response)
        if self._request and self._pair(self._request):
            self._request = None

    def _take_request(self, request: Record) -> None:
        """Some tools write a request before its response, and others after."""
        if self._distant:
            self._distant.file_has_requests = True
        self._request = None if self._pair(request) else request

    def _pair(self, request: Record) -> bool:
        if not (self._held and self._unpaired):
            return False
        if not is_answer(self._unpaired[0], request, has_body=bool(self._held.body)):
            return False
        self._held, self._unpaired = _with_request(self._held, request.block), None
        return True

    def _take_addition(self, record: Record) -> Iterator[Capture | Damage]:
        if record.type == "metadata" and self._held and record.target == self._held.url:
            self._held = with_heritrix_metadata(self._held, record.block[:MAX_HEAD_SIZE])
        elif record.type != "continuation" and (shown := parse_rendering_uri(record.target)):
            if not _continues_rendering(self._held, shown, record):
                yield from self.release()
            rendering = self._held or _new_rendering(shown, record, self._name)
            self._held = _with_rendering_record(rendering, record)


def _damage(record: Record, fault: str) -> Damage:
    kind = "" if _is_capture(record) else f"{record.type:.20} "
    of_url = f" of {record.target:.300}" if record.target else ""
    return Damage(record.offset, f"the {kind}record{of_url} {fault}")


def _is_capture(record: Record) -> bool:
    has_content = record.type in ("response", "resource", "revisit")
    is_ours = record.fields.get(ROLE_FIELD.lower()) is not None
    if not has_content or parse_rendering_uri(record.target):
        return False
    return is_ours or record.target.lower().startswith(_CAPTURED_SCHEMES)


def _new_rendering(url: str, record: Record, name: str) -> Capture:
    fields = record.fields
    capture = Capture(
        record_id=unbracketed(fields.get("warc-record-id") or content_id(record.block)),
        url=url,
        fetched_at=_parse_date(fields.get("warc-date") or ""),
        role=Role.RENDERING,
        refers_to=fields.get(CAPTURE_FIELD.lower()),
        warc=WarcLocation(name, record.offset, None),
    )
    return with_provenance(capture, fields)


def _continues_rendering(held: Capture | None, url: str, record: Record) -> bool:
    """A rendering is a run of records: the DOM, screenshots, the layout."""
    if held is None or held.role is not Role.RENDERING:
        return False
    return (held.url, held.refers_to) == (url, record.fields.get(CAPTURE_FIELD.lower()))


def _with_rendering_record(capture: Capture, record: Record) -> Capture:
    assert capture.warc is not None
    length = record.length and record.offset + record.length - capture.warc.offset
    return changed(
        capture,
        rendering=add_record(capture.rendering, record.target, record.block),
        warc=changed(capture.warc, length=length),
    )


def _with_request(capture: Capture, request: bytes) -> Capture:
    """In other tools' archives, the Referer tells what led here, and which page loaded an asset."""
    blank_line = BLANK_LINE.search(request)
    end = blank_line.end() if blank_line else len(request)
    capture = changed(capture, request_head=request[:end], request_body=request[end:])
    field = None if capture.role else _REFERRER.search(capture.request_head)
    if (referrer := web_url(field[1].decode("latin-1")) if field else None) is None:
        return capture
    if capture.discovery is UNKNOWN:
        capture = changed(capture, discovery=Discovery(referrer))
    is_page = capture.headers.media_type in HTML_TYPES
    return capture if is_page else changed(capture, loaded_by=referrer)


def _to_capture(record: Record, response: Response, location: WarcLocation) -> Capture:
    fields = record.fields
    is_revisit = record.type == "revisit"
    truncated = None
    # A revisit that keeps only the headers is marked as truncated, which is no defect.
    if (mark := fields.get("warc-truncated")) and not is_revisit:
        truncated = _TRUNCATIONS.get(mark.lower(), Truncation.UNSPECIFIED)
    capture = Capture(
        record_id=unbracketed(fields.get("warc-record-id") or content_id(record.block)),
        url=record.target,
        fetched_at=_parse_date(fields.get("warc-date") or ""),
        status=response.status or None,
        headers=response.headers,
        body=b"" if is_revisit else response.body,
        response_head=response.head,
        address=fields.get("warc-ip-address"),
        truncated=truncated,
        payload_digest=normalize_digest(fields.get("warc-payload-digest")),
        is_revisit=is_revisit,
        refers_to=unbracketed(fields.get("warc-refers-to-target-uri") or "") or None,
        warc=location,
    )
    return with_provenance(capture, fields)


def _response(record: Record) -> Response:
    """Resource records, and responses from before HTTP/1.0, have a body but no head."""
    fields = record.fields
    declared = fields.get("content-type") or fields.get("warc-identified-payload-type")
    may_have_head = record.type != "resource" or (declared or "").startswith("application/http")
    if may_have_head and (response := parse_response(record.block)):
        return response
    media_type = declared or "application/http"
    describes_body = not media_type.startswith("application/http")
    headers = Headers((("content-type", media_type),) if describes_body else ())
    return Response(0, headers, b"", record.block)


def _parse_date(text: str) -> datetime | None:
    """Read WARC's dates, at any precision, and ARC's fourteen digits."""
    match = _DATE.match(text)
    if match is None:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    microsecond = int((match[7] or "").ljust(6, "0")[:6])
    try:
        return datetime(year, month or 1, day or 1, hour, minute, second, microsecond, UTC)
    except ValueError:
        return None


def with_renderings(items: Iterable[Capture | _Other]) -> Iterator[Capture | _Other]:
    """Give each page its rendering, which crawlsift archives right after it."""
    for item, after in pairwise(chain(items, [None])):
        assert item is not None
        shown = after if isinstance(after, Capture) and after.role is Role.RENDERING else None
        if shown and isinstance(item, Capture) and shown.refers_to == item.id:
            item = changed(item, rendering=shown.rendering)
        yield item
