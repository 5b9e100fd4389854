"""How long to leave a host alone, and what is worth asking for again."""

from dataclasses import dataclass

from crawlsift.capture import Capture, Truncation
from crawlsift.page import Role
from crawlsift.wire.head import parse_http_date

LONG_REST = 30
"""A rest of so many seconds is worth telling the user of."""
LONGEST_WAIT = 15 * 60
"""A run does not wait longer than this for a host; its queue is kept for the next run."""

# 522 and 524 are Cloudflare's words for an origin that did not answer in time.
_TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504, 522, 524})
# Rate limiters answer with 403, and with Twitter's 420, too.
_REFUSING_STATUSES = frozenset({403, 408, 413, 420, 429})
# A browser asks for a page's assets all at once, and they are cheap to serve.
_ASSET_SHARE_OF_GAP = 0.25
# Waiting twice as long as the server worked keeps our share of one of its workers at a third.
_GAP_PER_LATENCY = 2.0
_LONGEST_ADAPTIVE_GAP = 30.0
_LONGEST_BACK_OFF = 60.0
TIME_ON_THE_WAY = 1.0
_LONGEST_RETRY_AFTER = 7 * 24 * 3600.0
_FAILURES_BEFORE_REST = 3
_FAILURES_BEFORE_A_CANARY = 5
_FAILURES_BEFORE_GIVING_UP = 8


@dataclass(slots=True)
class Throttle:
    """What a host's past answers say about the next request. Times are Unix seconds."""

    answered_at: float = 0.0
    rest_until: float = 0.0
    """Set by Retry-After and by back-off. No option shortens it."""
    crawl_delay: float = 0.0
    latency: float = 0.0
    slowdown: float = 1.0
    """Doubles with each 429, and wears off with each good answer."""
    failures: int = 0
    """How many URLs in a row got no answer, or a refusal to serve."""

    @property
    def has_stopped_answering(self) -> bool:
        return self.failures >= _FAILURES_BEFORE_GIVING_UP

    @property
    def wants_canary(self) -> bool:
        """Whether it is time to tell a run of broken URLs from a broken host."""
        return self.failures == _FAILURES_BEFORE_A_CANARY

    def gap(self, role: Role, delay: float) -> float:
        gap = delay
        if delay > 0:
            adaptive = max(delay * self.slowdown, self.latency * _GAP_PER_LATENCY)
            gap = max(delay, min(adaptive, _LONGEST_ADAPTIVE_GAP))
        return max(gap * _ASSET_SHARE_OF_GAP if role is Role.ASSET else gap, self.crawl_delay)

    def next_request_at(self, role: Role, delay: float) -> float:
        return max(self.rest_until, self.answered_at + self.gap(role, delay))

    def abandon_request(self, now: float) -> None:
        """Nobody will hear the answer to the last request, which may still be on its way."""
        self.answered_at = now + TIME_ON_THE_WAY

    def observe(self, capture: Capture, now: float, *, attempt: int) -> None:
        """Learn from an exchange that just ended. ``attempt`` counts from 0."""
        if capture.failure and capture.failure.reason.is_our_choice:
            return
        self.answered_at = now
        if capture.latency is not None:
            # Quick to slow down and slow to speed up: a struggling server's errors come fast.
            self.latency = max(capture.latency, 0.7 * self.latency + 0.3 * capture.latency)
        rest = rest_asked_for(capture, now)
        is_refusal = capture.status == 429 or (capture.status == 503 and rest is not None)
        self.slowdown = min(self.slowdown * 2, 64) if is_refusal else max(1, self.slowdown * 0.9)
        if is_refusal and rest is None:
            rest = back_off(attempt)
        if not (is_refusal or capture.failure):
            self.failures = 0
        elif attempt == 0:
            # Retries do not count: a few broken URLs, retried last, are not a broken host.
            self.failures += 1
            if self.failures >= _FAILURES_BEFORE_REST:
                rest = max(rest or 0, back_off(self.failures - _FAILURES_BEFORE_REST))
        if rest is not None:
            self.rest_until = max(self.rest_until, now + rest)


def back_off(attempt: int) -> float:
    """Return the seconds to wait after a failed attempt: 1, 2, 4 and so on."""
    return min(2.0 ** min(attempt, 10), _LONGEST_BACK_OFF)


def is_worth_retrying(capture: Capture) -> bool:
    if capture.failure is not None:
        return capture.failure.transient
    return capture.status in _TRANSIENT_STATUSES or capture.truncated is Truncation.DISCONNECT


def rest_asked_for(capture: Capture, now: float) -> float | None:
    """Only a refusal speaks for the host. On a 404 or a redirect, Retry-After is about one URL."""
    is_refusal = capture.status in _REFUSING_STATUSES or (capture.status or 0) >= 500
    return retry_after(capture, now) if is_refusal else None


def retry_after(capture: Capture, now: float) -> float | None:
    """Return the seconds that a response asks to wait (RFC 9110, 10.2.3)."""
    value = capture.headers.get("retry-after")
    if not value:
        return None
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), _LONGEST_RETRY_AFTER)
    until = parse_http_date(value)
    if until is None:
        return None
    # The server's clock may be off, so measure from its own Date where it gives one.
    sent = parse_http_date(capture.headers.get("date") or "")
    seconds = until.timestamp() - (sent.timestamp() if sent else now)
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER)
