"""Opening a WARC inside a WACZ so that seeking in it is cheap."""

import io
import struct
import zipfile
from typing import IO, Any

# The lengths of the name and of the extra field end a member's local header.
_LOCAL_HEADER = struct.Struct("<26xHH")


def open_member(archive: zipfile.ZipFile, file: IO[bytes], name: str) -> IO[bytes]:
    """Before Python 3.12, zipfile seeks by reading all that lies between."""
    entry, member = archive.getinfo(name), archive.open(name)
    # The direct way passes over the ZIP file's checksum, and only gzip brings its own.
    if entry.compress_type != zipfile.ZIP_STORED or not name.endswith(".gz"):
        return member
    member.close()
    file.seek(entry.header_offset)
    lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    return io.BufferedReader(_Window(file, file.tell() + sum(lengths), entry.file_size, name))


class _Window(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, size: int, name: str) -> None:
        self.name = name
        self._file = file
        self._start = start
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        self._file.seek(self._start + self._position)
        data = self._file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
