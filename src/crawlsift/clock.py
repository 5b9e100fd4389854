"""Time is passed in, so that policy is tested without sleeping."""

from typing import Protocol


class Clock(Protocol):
    """The module ``time`` is one."""

    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...
