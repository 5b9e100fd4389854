"""The chunked transfer coding (RFC 9112, section 7.1)."""

import re
from typing import NamedTuple

MAX_CHUNKS = 2**19

_SIZE_LINE = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]{1,16})[ \t]*(?:;[^\n]{0,1024})?\r?\n")
_CUT_SIZE_LINE = re.compile(rb"\r?\n?[0-9A-Fa-f]{0,16}\r?")


class Dechunked(NamedTuple):
    payload: bytes
    complete: bool
    """Whether the closing zero chunk was there."""
    is_over_limit: bool = False


def dechunk(body: bytes) -> Dechunked | None:
    """Remove chunk framing, or return None if the body has none, whatever its headers say."""
    chunks: list[bytes] = []
    position = 0
    while size_line := _SIZE_LINE.match(body, position):
        size = int(size_line[1], 16)
        if size == 0:
            return Dechunked(b"".join(chunks), complete=True)
        if len(chunks) == MAX_CHUNKS:
            return Dechunked(b"".join(chunks), complete=False, is_over_limit=True)
        position = min(size_line.end() + size, len(body))
        chunks.append(body[size_line.end() : position])
    # A plain body can start with a line of hex digits by chance, but no second one will follow.
    if len(chunks) > 1 or (chunks and _CUT_SIZE_LINE.fullmatch(body, position)):
        return Dechunked(b"".join(chunks), complete=False)
    return None


def framed_size(body: bytes, payload_size: int) -> int:
    """Return how much of a chunked body holds no more than this much payload."""
    position = 0
    for _ in range(MAX_CHUNKS):
        size_line = _SIZE_LINE.match(body, position)
        if size_line is None or not (size := int(size_line[1], 16)):
            return len(body)
        if size > payload_size:
            return size_line.end() + payload_size
        position, payload_size = size_line.end() + size, payload_size - size
    return position


def without_framing(body: bytes, *, chunked: bool) -> bytes:
    """Return the payload in WARC's sense: framing removed, content coding kept."""
    dechunked = dechunk(body) if chunked else None
    return body if dechunked is None else dechunked.payload
