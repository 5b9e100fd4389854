"""From a body as it was received to the bytes that the server meant."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from crawlsift.wire import compression
from crawlsift.wire.chunks import MAX_CHUNKS, dechunk
from crawlsift.wire.compression import GZIP_MAGIC, ZSTD_MAGIC, Decompressor
from crawlsift.wire.head import Headers

ACCEPT_ENCODING = "gzip"
"""The one coding that replays: ReplayWeb.page reads no deflate, pywb no br, neither zstd."""
MAX_DECODED_SIZE = 64 * 2**20
MAX_MEMBERS = 2**14
_MAX_CODINGS = 4
_STEP = 2**16

_DECOMPRESSORS: dict[str, Callable[[bytes], Decompressor]] = {
    "gzip": lambda _: compression.gzip_decompressor(),
    "deflate": compression.deflate_decompressor,
    "br": lambda _: compression.BrotliDecompressor(),
    "zstd": lambda _: compression.zstd.ZstdDecompressor(),
}
_MAGIC = {"gzip": GZIP_MAGIC, "zstd": ZSTD_MAGIC}


@dataclass(frozen=True, slots=True)
class Content:
    data: bytes
    cut: str | None = None
    """Why this is only the start of the content."""
    error: str | None = None
    """Why the content cannot be read at all."""
    notes: tuple[str, ...] = ()
    """Where the headers were wrong about the body."""


def decode_body(headers: Headers, body: bytes) -> Content:
    """Undo the transfer and content codings that the headers name and the body really has."""
    content = _unframe(headers, body)
    for coding in reversed(codings_of(headers)[-_MAX_CODINGS:]):
        if content.data and not content.error:
            content = decompress(content, coding)
    return content


def codings_of(headers: Headers) -> list[str]:
    codings = headers.tokens("content-encoding") + headers.tokens("transfer-encoding")
    # Browsers ignore made-up codings such as "none" and "utf-8".
    return [name for coding in codings if (name := coding.removeprefix("x-")) in _DECOMPRESSORS]


def decompress(content: Content, coding: str) -> Content:
    """Undo one coding, keeping as much as can be read."""
    packed = content.data
    if coding == "deflate" and packed.startswith(GZIP_MAGIC):
        coding = "gzip"
    data, fault = b"", f"the body is not {coding} data"
    if packed.startswith(_MAGIC.get(coding, b"")):
        data, fault = _unpack(packed, coding)
    if fault and (not data or coding not in _MAGIC) and _is_plain(packed):
        # Many archivers store the decoded body under the original headers.
        return replace(content, notes=(*content.notes, f"declared {coding}, but is not"))
    if fault and not data and not content.cut:
        return replace(content, data=b"", error=fault)
    return replace(content, data=data, cut=content.cut or fault or None)


def _unframe(headers: Headers, body: bytes) -> Content:
    if not (body and headers.is_chunked):
        return Content(body)
    dechunked = dechunk(body)
    if dechunked is None:
        return Content(body, notes=("declared chunked, but is not",))
    if dechunked.is_over_limit:
        return Content(dechunked.payload, cut=f"the body has over {MAX_CHUNKS:,} chunks")
    cut = None if dechunked.complete else "the chunked body has no final chunk"
    return Content(dechunked.payload, cut=cut)


def _unpack(packed: bytes, coding: str) -> tuple[bytes, str]:
    """Return the unpacked data, and what was wrong with it if anything."""
    output = bytearray()
    decompressor = _DECOMPRESSORS[coding](packed)
    position, members = 0, 1
    while len(output) <= MAX_DECODED_SIZE:
        if decompressor.eof:
            position -= len(decompressor.unused_data)
            # Browsers ignore what follows the data, unless it is another member or frame.
            if coding not in _MAGIC or not packed.startswith(_MAGIC[coding], position):
                return bytes(output), ""
            if (members := members + 1) > MAX_MEMBERS:
                return bytes(output), f"the {coding} data has over {MAX_MEMBERS:,} parts"
            decompressor = _DECOMPRESSORS[coding](packed)
        piece = packed[position : position + _STEP] if decompressor.needs_input else b""
        starved = decompressor.needs_input and not piece
        position += len(piece)
        try:
            unpacked = decompressor.decompress(piece, 16 * _STEP)
        except compression.CORRUPT_DATA:
            return _despite_trailer(packed, coding, bytes(output), f"the {coding} data is corrupt")
        if starved and not unpacked and not decompressor.eof:
            return _despite_trailer(packed, coding, bytes(output), f"the {coding} data ends early")
        output += unpacked
    return bytes(output[:MAX_DECODED_SIZE]), f"the body unpacks to over {MAX_DECODED_SIZE:,} bytes"


def _despite_trailer(packed: bytes, coding: str, data: bytes, fault: str) -> tuple[bytes, str]:
    """Browsers do not check gzip's checksum and length, and some servers get them wrong."""
    header_size = 10
    if coding == "gzip" and packed[3:4] == b"\0":  # No flags, so no optional header fields.
        inflated, still_faulty = _unpack(packed[header_size:], "deflate")
        if not still_faulty:
            return inflated, ""
    return data, fault


def _is_plain(data: bytes) -> bool:
    """Compressed data is full of control bytes from the start; text has next to none."""
    start = data[:512]
    return sum(byte < 9 or 13 < byte < 27 for byte in start) * 200 <= len(start)
