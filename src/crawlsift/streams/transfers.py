"""One attempt to read a remote file from some offset on."""

from typing import NamedTuple, Protocol


class Version(NamedTuple):
    size: int | None
    mark: str
    """An ETag or a time of change; empty if the server tells neither."""

    def __str__(self) -> str:
        return f"{self.size} {self.mark}"


class TransferError(Exception):
    def __init__(self, cause: str, *, may_pass: bool = True, pause: float = 0) -> None:
        super().__init__(cause)
        self.may_pass, self.pause = may_pass, pause


class Transfer(Protocol):
    version: Version
    start: int
    """0 if the server has ignored the offset."""
    knows_its_end: bool
    """Without a length or chunks, a broken connection looks like the end of the file."""

    def read(self) -> bytes:
        """Return the next bytes, or none at the end."""

    def close(self) -> None: ...
