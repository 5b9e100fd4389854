"""A file object for bytes that can be asked for by their offset."""

import io
from collections.abc import Callable
from typing import IO, Any


def as_file(name: str, read_at: Callable[[int, int], bytes], size: Callable[[], int]) -> IO[bytes]:
    """``read_at`` takes an offset and the most that it may return."""
    return io.BufferedReader(_Cursor(name, read_at, size))


class _Cursor(io.RawIOBase):
    def __init__(
        self, name: str, read_at: Callable[[int, int], bytes], size: Callable[[], int]
    ) -> None:
        self.name = name
        self._read_at, self._size = read_at, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = self._size() if whence == io.SEEK_END else (0, self._position)[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        data = self._read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
