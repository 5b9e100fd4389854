"""Opening a WARC inside a WACZ so that seeking in it is cheap, and checking it on the way."""

import io
import struct
import zipfile
import zlib
from typing import IO

from crawlsift.warc.digests import new_hash, spell_digest
from crawlsift.warc.random_access import as_file

# zipfile raises RuntimeError for an encrypted member, and its subclass for an unknown method.
UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_PIECE_SIZE = 2**20
# The lengths of the name and of the extra field end a member's local header.
_LOCAL_HEADER = struct.Struct("<26xHH")


def open_member(archive: zipfile.ZipFile, file: IO[bytes], name: str) -> IO[bytes]:
    """Before Python 3.12, zipfile seeks by reading all that lies between."""
    entry, member = archive.getinfo(name), archive.open(name)
    if entry.compress_type != zipfile.ZIP_STORED:
        return member
    member.close()
    file.seek(entry.header_offset)
    lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    start = file.tell() + sum(lengths)

    def read_at(offset: int, most: int) -> bytes:
        file.seek(start + offset)
        return file.read(max(0, min(most, entry.file_size - offset)))

    return as_file(name, read_at, lambda: entry.file_size)


class CheckedMember(io.BufferedIOBase):
    """Hashes a member while it is read. Without a stated digest, the ZIP file's CRC serves."""

    def __init__(self, member: IO[bytes], entry: zipfile.ZipInfo, digest: str | None) -> None:
        self.name = entry.filename
        self._member, self._entry, self._digest = member, entry, digest
        self._hash = new_hash(digest) if digest else None
        self._crc = self._hashed = 0

    def read(self, size: int | None = -1, /) -> bytes:
        start = self._member.tell()
        data = self._member.read(-1 if size is None else size)
        if start <= self._hashed < start + len(data):
            news = memoryview(data)[self._hashed - start :]
            self._hashed += len(news)
            if self._hash:
                self._hash.update(news)
            else:
                self._crc = zlib.crc32(news, self._crc)
        return data

    read1 = read

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._member.seek(offset, whence)

    def close(self) -> None:
        self._member.close()
        super().close()

    def fault(self) -> str | None:
        """Read what has not gone by yet, as after an interruption, and say what is wrong."""
        if self._hashed < self._entry.file_size:
            position = self._member.tell()
            self.seek(self._hashed)
            while self.read(_PIECE_SIZE):
                pass
            self.seek(position)
        if self._hash is None:
            return None if self._crc == self._entry.CRC else f"{self.name} fails its ZIP checksum"
        is_intact = spell_digest(self._hash.name, self._hash.digest()) == self._digest
        return None if is_intact else f"{self.name} fails its hash in datapackage.json"
