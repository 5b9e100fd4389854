"""What the browser asks of whoever fetches for it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from crawlsift.capture import Capture


@dataclass(frozen=True, slots=True)
class BrowserRequest:
    """A GET request for an http(s) URL. Each hop of a redirect is a request of its own."""

    url: str
    referrer: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    """Those that a script set, and Origin, on which the answer's CORS headers depend."""


Network = Callable[[BrowserRequest], Future[Capture | None]]
"""Must return at once. None blocks the request; an answer no longer needed is cancelled."""


def no_network(_: BrowserRequest) -> Future[Capture | None]:
    blocked: Future[Capture | None] = Future()
    blocked.set_result(None)
    return blocked
