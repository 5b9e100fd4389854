"""Decompressors for gzip, deflate, brotli and zstd, all behind the interface of the standard
library's ``lzma``: output comes in bounded pieces, so a bomb cannot exhaust memory."""

import sys
from typing import Any, Protocol

import brotli
from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["zstd"]

GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
CORRUPT_DATA: tuple[Any, ...] = (igzip_lib.IsalError, zstd.ZstdError, brotli.error)


class Decompressor(Protocol):
    """Unpacks one gzip member, one zstd frame or one stream."""

    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...

    @property
    def eof(self) -> bool: ...

    @property
    def needs_input(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...


def gzip_decompressor() -> Decompressor:
    return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)


def deflate_decompressor(start: bytes) -> Decompressor:
    """RFC 9110 asks for a zlib wrapper, but some servers omit it; the first bytes tell."""
    wrapped = len(start) >= 2 and start[0] & 0x0F == 8 and int.from_bytes(start[:2]) % 31 == 0
    return igzip_lib.IgzipDecompressor(
        igzip_lib.DECOMP_ZLIB if wrapped else igzip_lib.DECOMP_DEFLATE
    )


class BrotliDecompressor:
    unused_data = b""

    def __init__(self) -> None:
        self._decompressor = brotli.Decompressor()
        self.needs_input = True

    def decompress(self, data: bytes, /, max_length: int) -> bytes:
        output: bytes = self._decompressor.process(data, output_buffer_limit=max_length)
        self.needs_input = not output
        return output

    @property
    def eof(self) -> bool:
        return bool(self._decompressor.is_finished())
