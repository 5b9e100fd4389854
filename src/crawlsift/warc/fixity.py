"""Whether a record's bytes are those that its digests were taken of."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.warc.digests import digest_matches, is_checkable, normalize_digest
from crawlsift.warc.provenance import ROLE_FIELD
from crawlsift.warc.records import Record
from crawlsift.wire.chunks import without_framing
from crawlsift.wire.codings import decode_body
from crawlsift.wire.head import BLANK_LINE, Response, parse_response


class Fixity(NamedTuple):
    fault: str | None = None
    """What is wrong with the record, in words that follow its name."""
    notes: tuple[str, ...] = ()


def check_block(record: Record) -> Fixity:
    notes = []
    for stated in record.fields.get_all("warc-block-digest"):
        if not is_checkable(stated):
            notes.append("block digest not checked: unknown algorithm")
        elif _fits(stated, record.block, record):
            continue
        elif record.type == "revisit" and not record.fields.get(ROLE_FIELD.lower()):
            # wget and pywb take it before they cut the response down to its header.
            notes.append("block digest not checked: it may cover the payload that was left out")
        else:
            return Fixity("fails its block digest")
    return Fixity(notes=tuple(notes))


def check_payload(record: Record, response: Response | None = None) -> Fixity:
    """Pass the record's response, if it has been parsed already."""
    if record.type in ("revisit", "continuation"):  # Their payload lies in other records.
        return Fixity()
    notes = []
    for stated in record.fields.get_all("warc-payload-digest"):
        if not is_checkable(stated):
            notes.append("payload digest not checked: unknown algorithm")
            continue
        if record.type == "request" and _is_only_misspelt(stated, record):
            continue
        fitting = (
            note for data, note in _conventions(record, response) if _fits(stated, data, record)
        )
        if (note := next(fitting, None)) is None and (note := _excuse(record, response)) is None:
            return Fixity("fails its payload digest")
        notes.append(note)
    return Fixity(notes=tuple(filter(None, notes)))


def has_digest(record: Record) -> bool:
    stated = (record.fields.get(f"warc-{part}-digest") for part in ("payload", "block"))
    return any(map(normalize_digest, stated))


def _fits(stated: str, data: bytes, record: Record) -> bool:
    if (digest := normalize_digest(stated)) is None:
        return False
    return digest_matches(digest, data) if record.is_whole else digest in record.digests


def _is_only_misspelt(stated: str, record: Record) -> bool:
    """A value that is no digest in any spelling cannot outweigh a block digest that fits."""
    of_block = record.fields.get("warc-block-digest") or ""
    return normalize_digest(stated) is None and _fits(of_block, record.block, record)


def _conventions(record: Record, response: Response | None) -> Iterator[tuple[bytes, str]]:
    """Yield what tools take for the payload, the specification's reading first."""
    if response := response or parse_response(record.block):
        headers, body = response.headers, response.body
        yield without_framing(body, chunked=headers.is_chunked), ""
        # Against the specification, but wget and warcprox do it.
        yield body, "payload digest covers the chunk framing"
        yield without_framing(body, chunked=True), ""
        yield decode_body(headers, body).data, "payload digest covers the decoded body"
    yield record.block, "payload digest covers the header too" if response else ""
    # A request, a status line that is none, or a final response behind a 100 Continue.
    if blank_line := BLANK_LINE.search(record.block):
        rest = record.block[blank_line.end() :]
        yield rest, ""
        yield without_framing(rest, chunked=True), ""
    elif record.type == "request":
        yield b"", ""


def _excuse(record: Record, response: Response | None) -> str | None:
    """WARC 1.1, section 5.9: the digest is of the whole payload, which a record need not hold."""
    if record.fields.get("warc-truncated"):
        return "payload digest not checked: it may cover what was cut off"
    is_coded = response and (
        response.headers.is_chunked or response.headers.get("content-encoding")
    )
    if not record.is_whole and (is_coded or not record.digests):
        return "payload digest not checked: the record is too large"
    return None
