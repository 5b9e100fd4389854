"""One more try for failures that may pass: at the end of a run, and of each of the next few."""

from crawlsift.capture import Reason
from crawlsift.frontier.politeness import back_off
from crawlsift.page import Page, Sign, signs_of
from crawlsift.request import Request
from crawlsift.store.collection import Collection

LAST_TRIES = 6
_PASSING_REASONS = (
    Reason.DNS,
    Reason.TLS,
    Reason.CONNECT,
    Reason.TIMEOUT,
    Reason.DISCONNECT,
    Reason.PROTOCOL,
    Reason.PROXY,
)
_LONGEST_BACK_OFF_STEP = 3


def may_pass(page: Page) -> bool:
    """Whether the server or the network kept a page from us, as opposed to its not being there."""
    if page.ok or Sign.TEXT_OF_MADE_UP_URL in signs_of(page):
        return False
    return (
        page.reason in _PASSING_REASONS
        or Sign.CONNECTION_LOST in signs_of(page)
        or page.status in (403, 408, 429)
        or (page.status or 0) >= 500
    )


class LastTries:
    def __init__(self, collection: Collection, retries: int) -> None:
        self._collection = collection
        self._retries = retries
        self._tried: set[int | None] = set()

    def due(self, now: float) -> list[Request]:
        """Return the failures that have not had their last try in this run."""
        due = []
        for failure in self._collection.failures.on_hosts_that_serve(now):
            request, page = failure.request, failure.page
            has_tries = request.attempts < self._retries + LAST_TRIES
            if has_tries and request.id not in self._tried and may_pass(page):
                pause = back_off(min(request.attempts, _LONGEST_BACK_OFF_STEP))
                failed_at = page.fetched_at.timestamp() if page.fetched_at else now
                due.append(
                    request._replace(
                        not_before=failed_at + pause,
                        # It is one try, whatever the failure, and no new round of retries.
                        attempts=max(request.attempts, self._retries - 1),
                    )
                )
        self._tried.update(request.id for request in due)
        return due

    def was_due(self, request: Request) -> bool:
        return request.id in self._tried
