"""A transfer through fsspec: from S3, GCS, Azure, SFTP and whatever else is installed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from fsspec.core import url_to_fs

from crawlsift.streams.spool import CHANGED
from crawlsift.streams.transfers import TransferError, Version

# Each piece may be a request. The first is small, since one record may be all that is wanted.
_FIRST_PIECE, _LARGEST_PIECE = 2**18, 2**23
_MARKS = ("ETag", "etag", "generation", "blob_id", "mtime", "LastModified", "modify", "created")
_LASTING = (FileNotFoundError, IsADirectoryError, PermissionError, ImportError, ValueError)


class FilesystemTransfer:
    knows_its_end = True

    def __init__(self, url: str, offset: int) -> None:
        """Time limits are among each file system's own settings."""
        self.start = offset
        self._file: Any = None
        self._piece_size = _FIRST_PIECE
        with _as_transfer_error():
            self._filesystem, self._path = url_to_fs(url)
            self.version = self._present_version()
        self._position = offset

    def read(self) -> bytes:
        with _as_transfer_error():
            if self._file is None:
                self._file = self._filesystem.open(self._path, "rb", block_size=_FIRST_PIECE)
                self._file.seek(self.start)
            data: bytes = self._file.read(self._piece_size)
            self._position += len(data)
            # Few file systems notice by themselves that two pieces are of two files.
            is_changed = self._position == self.version.size and (
                self._present_version() != self.version
            )
        if is_changed:
            raise TransferError(CHANGED, may_pass=False)
        self._piece_size = min(2 * self._piece_size, _LARGEST_PIECE)
        return data

    def close(self) -> None:
        if self._file is not None:
            with suppress(TransferError), _as_transfer_error():
                self._file.close()

    def _present_version(self) -> Version:
        self._filesystem.invalidate_cache()
        facts = self._filesystem.info(self._path)
        if facts["type"] == "directory":
            raise IsADirectoryError("this is a folder; name its files, or give a list of them")
        return Version(facts["size"], str(next(filter(None, map(facts.get, _MARKS)), "")))


@contextmanager
def _as_transfer_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001, since each file system has errors of its own
        is_missing = isinstance(error, FileNotFoundError)
        cause = "there is no such file" if is_missing else str(error) or type(error).__name__
        raise TransferError(cause, may_pass=not isinstance(error, _LASTING)) from None
