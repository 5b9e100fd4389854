"""From archive records to captures."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, pairwise
from typing import IO

from crawlsift.capture import Capture, Truncation, content_id
from crawlsift.discovery import UNKNOWN, Discovery
from crawlsift.media import HTML_TYPES
from crawlsift.page import Role, WarcLocation
from crawlsift.urls import web_url, without_fragment
from crawlsift.warc.digests import digest_matches, normalize_digest, sha1_digest
from crawlsift.warc.provenance import (
    CAPTURE_FIELD,
    ROLE_FIELD,
    with_heritrix_metadata,
    with_provenance,
)
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.renderings import add_record, parse_rendering_uri
from crawlsift.warc.unpacking import Damage
from crawlsift.wire.chunks import without_framing
from crawlsift.wire.head import BLANK_LINE, MAX_HEAD_SIZE, Headers, Response, parse_response

_CAPTURED_SCHEMES = ("http:", "https:", "ftp:", "file:")
_DATE = re.compile(r"(\d{4})-?(\d\d)?-?(\d\d)?[T ]?(\d\d)?:?(\d\d)?:?(\d\d)?(?:\.(\d+))?")
_REFERRER = re.compile(rb"^referer:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_TRUNCATIONS = {truncation.value: truncation for truncation in Truncation}


def read_captures(file: IO[bytes], name: str, offset: int = 0) -> Iterator[Capture | Damage]:
    """Yield the responses, resources and revisits of a WARC or ARC file, and its damage."""
    # A capture is held back until the records that may belong to it have gone by.
    held: Capture | None = None
    request: Record | None = None
    for record in read_records(file, offset):
        if isinstance(record, Damage):
            yield from filter(None, (held, record))
            held = None
        elif record.type == "request":
            # Some tools write a request before its response, and others after.
            answered = held and _with_request(held, record)
            held, request = answered, record if answered is held else None
        elif record.type == "metadata" and held and _target(record) == held.url:
            held = with_heritrix_metadata(held, record.block[:MAX_HEAD_SIZE])
        elif shown := parse_rendering_uri(_target(record)):
            if not _continues_rendering(held, shown, record):
                yield from filter(None, [held])
                held = None
            held = _with_rendering_record(held or _new_rendering(shown, record, name), record)
        elif _is_capture(record):
            yield from filter(None, [held])
            location = WarcLocation(name, record.offset, record.length)
            held, intact = _check_digests(_to_capture(record, location), record)
            if request and _is_answer_to(request, held):
                held, request = _with_request(held, request), None
            if len(held.response_head) > MAX_HEAD_SIZE:
                note = f"only the first {MAX_HEAD_SIZE:,} bytes of the header were read"
                held = _noted(held, note)
            if not intact:
                yield Damage(record.offset, f"the record of {held.url} fails its block digest")
    yield from filter(None, [held])


def _target(record: Record) -> str:
    return _unbracketed(record.fields.get("warc-target-uri") or "")


def _is_capture(record: Record) -> bool:
    has_content = record.type in ("response", "resource", "revisit")
    is_ours = record.fields.get(ROLE_FIELD.lower()) is not None
    return has_content and (is_ours or _target(record).lower().startswith(_CAPTURED_SCHEMES))


def _new_rendering(url: str, record: Record, name: str) -> Capture:
    fields = record.fields
    capture = Capture(
        record_id=_unbracketed(fields.get("warc-record-id") or content_id(record.block)),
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
    return replace(
        capture,
        rendering=add_record(capture.rendering, _target(record), record.block),
        warc=replace(capture.warc, length=length),
    )


def _with_request(capture: Capture, request: Record) -> Capture:
    """In other tools' archives, the Referer tells what led here, and which page loaded an asset."""
    if capture.request_head or not _is_answer_to(request, capture):
        return capture
    blank_line = BLANK_LINE.search(request.block)
    end = blank_line.end() if blank_line else len(request.block)
    capture = replace(capture, request_head=request.block[:end], request_body=request.block[end:])
    field = None if capture.role else _REFERRER.search(capture.request_head)
    if (referrer := web_url(field[1].decode("latin-1")) if field else None) is None:
        return capture
    if capture.discovery is UNKNOWN:
        capture = replace(capture, discovery=Discovery(referrer))
    is_page = capture.headers.media_type in HTML_TYPES
    return capture if is_page else replace(capture, loaded_by=referrer)


def _is_answer_to(request: Record, capture: Capture) -> bool:
    """Where a request names its response, only that counts: one URL may get several in a row."""
    named = list(map(_unbracketed, request.fields.get_all("warc-concurrent-to")))
    is_same_url = without_fragment(_target(request)) == without_fragment(capture.url)
    return is_same_url and (not named or capture.record_id in named)


def _to_capture(record: Record, location: WarcLocation) -> Capture:
    fields = record.fields
    response = _response(record)
    is_revisit = record.type == "revisit"
    truncated = None
    # A revisit that keeps only the headers is marked as truncated, which is no defect.
    if (mark := fields.get("warc-truncated")) and not is_revisit:
        truncated = _TRUNCATIONS.get(mark.lower(), Truncation.UNSPECIFIED)
    capture = Capture(
        record_id=_unbracketed(fields.get("warc-record-id") or content_id(record.block)),
        url=_target(record),
        fetched_at=_parse_date(fields.get("warc-date") or ""),
        status=response.status or None,
        headers=response.headers,
        body=b"" if is_revisit else response.body,
        response_head=response.head,
        address=fields.get("warc-ip-address"),
        truncated=truncated,
        payload_digest=normalize_digest(fields.get("warc-payload-digest")),
        is_revisit=is_revisit,
        refers_to=_unbracketed(fields.get("warc-refers-to-target-uri") or "") or None,
        warc=location,
    )
    return with_provenance(capture, fields)


def _response(record: Record) -> Response:
    """Resource records, and responses from before HTTP/1.0, have a body but no head."""
    if record.type != "resource" and (response := parse_response(record.block)):
        return response
    media_type = record.fields.get("content-type") or "application/http"
    describes_body = not media_type.startswith("application/http")
    headers = Headers((("content-type", media_type),) if describes_body else ())
    return Response(0, headers, b"", record.block)


def _check_digests(capture: Capture, record: Record) -> tuple[Capture, bool]:
    """Return the capture with notes on its digests, and whether its bytes are as written."""
    if capture.is_revisit:
        return capture, True
    if not record.is_whole:
        return _noted(capture, "too large to read in full"), True
    payload = without_framing(capture.body, chunked=capture.headers.is_chunked)
    stated = capture.payload_digest
    if stated is None:
        capture = replace(capture, payload_digest=sha1_digest(payload))
    elif digest_matches(stated, payload):
        return capture, True
    elif digest_matches(stated, capture.body):
        # Against the specification, but wget and warcprox do it.
        return _noted(capture, "payload digest covers the chunk framing"), True
    else:
        capture = _noted(capture, "payload digest does not match")
    block_digest = normalize_digest(record.fields.get("warc-block-digest"))
    return capture, block_digest is None or digest_matches(block_digest, record.block)


def _noted(capture: Capture, note: str) -> Capture:
    return replace(capture, notes=(*capture.notes, note))


def _unbracketed(uri: str) -> str:
    """WARC 1.0's grammar put target URIs in angle brackets, and wget 1.19 followed it."""
    return uri.removeprefix("<").removesuffix(">") if uri.startswith("<") else uri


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


def with_renderings(items: Iterable[Capture | Damage]) -> Iterator[Capture | Damage]:
    """Give each page its rendering, which crawlsift archives right after it."""
    for item, after in pairwise(chain(items, [None])):
        assert item is not None
        shown = after if isinstance(after, Capture) and after.role is Role.RENDERING else None
        if shown and isinstance(item, Capture) and shown.refers_to == item.id:
            item = replace(item, rendering=shown.rendering)
        yield item
