"""From archive records to captures."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO

from crawlsift.capture import Capture, Truncation, content_id
from crawlsift.page import Role, WarcLocation
from crawlsift.warc.digests import digest_matches, normalize_digest, sha1_digest
from crawlsift.warc.records import Record, read_records
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.writer import ROLE_FIELD, SEED_FIELD
from crawlsift.wire.chunks import without_framing
from crawlsift.wire.head import Headers, Response, parse_response

_CAPTURED_SCHEMES = ("http:", "https:", "ftp:", "file:")
_DATE = re.compile(r"(\d{4})-?(\d\d)?-?(\d\d)?[T ]?(\d\d)?:?(\d\d)?:?(\d\d)?(?:\.(\d+))?")
_ROLES = {role.value: role for role in Role}
_TRUNCATIONS = {truncation.value: truncation for truncation in Truncation}


def read_captures(file: IO[bytes], name: str, offset: int = 0) -> Iterator[Capture | Damage]:
    """Yield the responses, resources and revisits of a WARC or ARC file, and its damage."""
    for record in read_records(file, offset):
        if isinstance(record, Damage):
            yield record
            continue
        url = _unbracketed(record.fields.get("warc-target-uri") or "")
        is_capture = record.type in ("response", "resource", "revisit")
        if not (is_capture and url.lower().startswith(_CAPTURED_SCHEMES)):
            continue
        capture = _to_capture(record, url, WarcLocation(name, record.offset, record.length))
        capture, intact = _check_digests(capture, record)
        if not intact:
            yield Damage(record.offset, f"the record of {url} does not match its block digest")
        yield capture


def _to_capture(record: Record, url: str, location: WarcLocation) -> Capture:
    fields = record.fields
    response = _response(record)
    is_revisit = record.type == "revisit"
    truncated = None
    # A revisit that keeps only the headers is marked as truncated, which is no defect.
    if (mark := fields.get("warc-truncated")) and not is_revisit:
        truncated = _TRUNCATIONS.get(mark.lower(), Truncation.UNSPECIFIED)
    return Capture(
        record_id=_unbracketed(fields.get("warc-record-id") or content_id(record.block)),
        url=url,
        fetched_at=_parse_date(fields.get("warc-date") or ""),
        role=_ROLES.get(fields.get(ROLE_FIELD.lower()) or ""),
        seed=fields.get(SEED_FIELD.lower()),
        status=response.status or None,
        headers=response.headers,
        body=response.body,
        address=fields.get("warc-ip-address"),
        truncated=truncated,
        payload_digest=normalize_digest(fields.get("warc-payload-digest")),
        is_revisit=is_revisit,
        refers_to=_unbracketed(fields.get("warc-refers-to-target-uri") or "") or None,
        warc=location,
    )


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
        return replace(capture, notes=("too large to read in full",)), True
    payload = without_framing(capture.body, chunked=capture.headers.is_chunked)
    stated = capture.payload_digest
    if stated is None:
        capture = replace(capture, payload_digest=sha1_digest(payload))
    elif digest_matches(stated, payload):
        return capture, True
    elif digest_matches(stated, capture.body):
        # Against the specification, but wget and warcprox do it.
        return replace(capture, notes=("payload digest covers the chunk framing",)), True
    else:
        capture = replace(capture, notes=("payload digest does not match",))
    block_digest = normalize_digest(record.fields.get("warc-block-digest"))
    return capture, block_digest is None or digest_matches(block_digest, record.block)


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
