"""The twelve columns of Heritrix's crawl.log, which archives' scripts and report tools read."""

import re
from collections.abc import Iterator
from datetime import timedelta
from urllib.parse import quote

from crawlsift.capture import GUESSES, UNVERIFIED_NOTE, Reason
from crawlsift.page import Outcome, Page
from crawlsift.store.records import Transfer
from crawlsift.store.rows import Row, from_microseconds

# Heritrix's own codes, for a URL that has no HTTP status.
_STATUS_BY_REASON: dict[str | None, int] = {
    Reason.DNS: -6,
    **dict.fromkeys((Reason.CONNECT, Reason.TLS, Reason.PROXY), -2),
    **dict.fromkeys((Reason.DISCONNECT, Reason.PROTOCOL), -3),
    Reason.TIMEOUT: -4,
    Reason.ROBOTS_UNAVAILABLE: -61,
    **dict.fromkeys((*GUESSES, Reason.MIRROR), -4000),
    Reason.TOO_MANY_REDIRECTS: -4002,
    Reason.PRIVATE_ADDRESS: -5002,
    Reason.ROBOTS: -9998,
}
_RUNTIME_EXCEPTION = -5
_NOTHING = "-"
_THREAD = "#000"
_NOT_IN_A_COLUMN = re.compile(r"[^!-~]+")


def crawl_log_line(row: Row, transfer: Transfer) -> bytes:
    page, began = row.page, from_microseconds(row.fetched_us)
    ended = began + timedelta(seconds=transfer.duration or 0)
    timing = None
    if page.status or transfer.duration is not None:
        milliseconds = round((transfer.duration or 0) * 1000)
        timing = f"{began:%Y%m%d%H%M%S}{began.microsecond // 1000:03}+{milliseconds}"
    size = _NOTHING if transfer.body_size is None else transfer.body_size
    columns = (
        *(page.url, transfer.hop_path, page.referrer, page.media_type or "unknown", _THREAD),
        *(timing, transfer.digest, page.seed, ",".join(_annotations(page))),
    )
    start = f"{ended.isoformat(timespec='milliseconds')[:23]}Z {_status(page):5} {size:>10}"
    return f"{start} {' '.join(map(_column, columns))}\n".encode()


def _status(page: Page) -> int:
    """A resource of another scheme has none either, and Heritrix logs those of FTP as fetched."""
    if page.status or page.reason is None:
        return page.status or 200
    return _STATUS_BY_REASON.get(page.reason, _RUNTIME_EXCEPTION)


def _annotations(page: Page) -> Iterator[str]:
    if page.outcome is Outcome.UNCHANGED:
        yield "duplicate:server-not-modified" if page.status == 304 else "duplicate:digest"
    if page.reason:
        yield f"reason:{page.reason}"
    yield from (f"problem:{problem.kind}" for problem in page.problems if problem.makes_junk)
    if UNVERIFIED_NOTE in page.notes:
        yield "insecure"


def _column(text: str | None) -> str:
    """Other tools' archives hold URLs with spaces, and worse."""
    return _NOT_IN_A_COLUMN.sub(lambda run: quote(run[0], errors="replace"), text or _NOTHING)
