"""Asking for a known page as cheaply as its server allows, and learning from the answer."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from crawlsift.analysis.changes import has_changed
from crawlsift.analysis.template import strip_template
from crawlsift.capture import Capture
from crawlsift.events import Notice
from crawlsift.page import Page, Role
from crawlsift.request import Request
from crawlsift.store.collection import Collection
from crawlsift.store.history import ChangeRecord, History, LastStatus, Validators, VisitOutcome
from crawlsift.urls import duplicate_key, origin_of, split
from crawlsift.wire.head import parse_http_date


class Visit(NamedTuple):
    """One answer for a URL, compared with the one before."""

    history: History
    outcome: VisitOutcome
    belies_validators: bool
    """Whether the page has changed although its server would have said that it had not."""


class ChangeTracker:
    def __init__(self, collection: Collection, *, renders_all: bool) -> None:
        self._collection = collection
        self._histories = collection.histories
        self._renders_all = renders_all
        self.outcomes: Counter[str] = Counter()
        """Of each visit in this run. The store keeps only a URL's last."""

    def conditional(self, request: Request) -> Request:
        history = self._history(request)
        if history is None or self._renders_all or not request.may_be_page:
            return request
        validators = history.usable_validators
        if conditions := validators.conditions:
            return request._replace(headers=conditions)
        return request._replace(method="HEAD") if validators.checksum else request

    def interpret(self, capture: Capture, request: Request | None) -> Capture:
        """Make a revisit of a "no change". Any other answer to HEAD is only a probe."""
        is_head = capture.request_head.startswith(b"HEAD ") and capture.failure is None
        is_not_modified = capture.status == 304 and b"\nIf-" in capture.request_head
        if request is None or not (is_head or is_not_modified):
            return capture
        history = self._history(request)
        if history is None:
            return capture
        is_same = history.validators.checksum == Validators.of(capture.headers).checksum
        if capture.status == 304 or (capture.status == 200 and is_same):
            revisit = replace(capture, payload_digest=history.digest, is_revisit=True)
            if row := self._collection.records.with_payload(revisit, in_own_archive=True):
                return replace(revisit, refers_to=row.page.url, original=row.as_original)
        self._histories.demand_bodies([request.id or 0])
        return replace(capture, role=Role.PROBE)

    def compare(self, request: Request, capture: Capture, page: Page, now: float) -> Visit:
        before, status = self._history(request), LastStatus.of(page)
        is_changed = before is not None and page.ok and self._has_changed(before, capture, page)
        outcome = VisitOutcome.of(before.status if before else None, status, has_changed=is_changed)
        history = replace(
            before or History(status=status, visited_at=now), status=status, visited_at=now
        )
        if page.ok:
            history = _with_content(history, capture, page, is_changed=is_changed)
        elif capture.status == 200:
            # "Not modified" would now vouch for the junk.
            history = replace(history, validators=Validators())
        belies = (
            before is not None and is_changed and before.validators.vouch_for(history.validators)
        )
        return Visit(history, outcome, belies)

    def record(self, request: Request, visit: Visit, notices: list[Notice]) -> list[int]:
        """Store a visit. Return the URLs for which a lying host's word was taken."""
        self.outcomes[visit.outcome] += 1
        modified = parse_http_date(visit.history.validators.last_modified or "")
        modified_at = modified.timestamp() if modified else None
        self._histories.put(request.id or 0, visit.history, visit.outcome, modified_at)
        host = split(request.url).host
        if not visit.belies_validators or (doubtful := self._histories.distrust(host)) is None:
            return []
        message = f"{host} calls changed pages unchanged; they are fetched in full from now on"
        notices.append(Notice("host", message))
        return doubtful

    def forget(self, request: Request) -> None:
        """Undo a first visit, which only met a wall."""
        if request.id and not request.is_revisit:
            self._histories.forget(request.id)

    def _history(self, request: Request) -> History | None:
        return self._histories.get(request.id) if request.id and request.is_revisit else None

    def _has_changed(self, before: History, capture: Capture, page: Page) -> bool:
        earlier = self._collection.histories.last_good_page(page)
        is_rendered = page.rendered or (earlier is not None and earlier.rendered)
        if capture.payload_digest == before.digest and not is_rendered:
            return False
        if earlier is None or page.text is None:
            return True
        template = self._collection.omissions.repeated_blocks(origin_of(duplicate_key(capture.url)))
        texts = (strip_template(text or "", template) for text in (earlier.text, page.text))
        return has_changed(earlier.text, page.text) and has_changed(*texts)


def _with_content(history: History, capture: Capture, page: Page, *, is_changed: bool) -> History:
    now, changes = history.visited_at, ChangeRecord()
    if history.compared_at is not None:
        changes = history.changes.after(max(now - history.compared_at, 0), has_changed=is_changed)
    history = replace(history, compared_at=now, changes=changes, needs_body=False)
    if capture.lacks_payload:
        return replace(history, visits_on_trust=history.visits_on_trust + 1)
    # A script shell stays the same whatever its scripts load.
    validators = Validators() if page.rendered else Validators.of(capture.headers)
    return replace(history, digest=capture.payload_digest, validators=validators, visits_on_trust=0)
