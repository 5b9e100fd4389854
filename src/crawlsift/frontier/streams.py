"""A stream is one video in many files, and gets the bytes that it would get in one."""

from collections import Counter

from crawlsift.capture import Capture
from crawlsift.events import Notice
from crawlsift.frontier.nesting import SEGMENTS
from crawlsift.page import Role
from crawlsift.request import Request


class StreamBudget:
    """Counts what the segments of each playlist have taken in this run."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._taken: Counter[int | None] = Counter()

    def count(self, request: Request, capture: Capture) -> list[Notice]:
        if not _is_segment(request) or self.is_spent_for(request):
            return []
        self._taken[request.referrer_id] += capture.body_size or 0
        message = f"{request.referrer} has reached --max-body-size; further segments are left out"
        return [Notice("stream", message)] * self.is_spent_for(request)

    def is_spent_for(self, request: Request) -> bool:
        return _is_segment(request) and 0 < self._most_bytes <= self._taken[request.referrer_id]


def _is_segment(request: Request) -> bool:
    return request.role is Role.ASSET and request.depth in SEGMENTS
