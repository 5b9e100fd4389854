"""What the browser asks of whoever fetches for it."""

from collections.abc import Callable
from concurrent.futures import Future

from crawlsift.capture import Capture
from crawlsift.request import Request

Network = Callable[[Request], Future[Capture | None]]
"""Takes GET requests, each hop of a redirect on its own, and must return at once.

None blocks the request; an answer no longer needed is cancelled.
"""


def no_network(_: Request) -> Future[Capture | None]:
    blocked: Future[Capture | None] = Future()
    blocked.set_result(None)
    return blocked
