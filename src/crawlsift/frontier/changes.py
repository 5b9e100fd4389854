"""Asking for a known page as cheaply as its server allows, and learning from the answer."""

from collections import Counter
from typing import NamedTuple

from crawlsift.capture import Capture
from crawlsift.events import Notice
from crawlsift.frontier.priority import recrawl_priority
from crawlsift.media import may_be_html
from crawlsift.page import Page, Role
from crawlsift.request import Request
from crawlsift.store.collection import Collection
from crawlsift.store.history import ChangeRecord, History, LastStatus, Validators, VisitOutcome
from crawlsift.store.rereading import have_same_bytes, reread, stored_answer
from crawlsift.store.rows import Row
from crawlsift.urls import duplicate_key, split
from crawlsift.values import changed
from crawlsift.wire.head import parse_http_date


class Visit(NamedTuple):
    """One answer for a URL, compared with the one before."""

    history: History
    outcome: VisitOutcome
    belies_validators: bool
    """Whether the page has changed although its server would have said that it had not."""


class _Doubt(NamedTuple):
    """A visit that counts as a change until a second request shows otherwise."""

    request: Request
    earlier: Page
    page: Page
    visit: Visit
    if_volatile: Visit


class ChangeTracker:
    def __init__(self, collection: Collection, *, renders_all: bool) -> None:
        self._collection = collection
        self._histories = collection.histories
        self._versions = collection.versions
        self._renders_all = renders_all
        self._doubts: dict[str, _Doubt] = {}
        self._second_looks: list[Request] = []
        self.assets_to_check: set[int | None] = set()
        """The ids of those that a recrawl has queued again."""
        self.outcomes: Counter[str] = Counter()
        """Of each visit in this run. The store keeps only a URL's last."""

    def conditional(self, request: Request) -> Request:
        history = self._history(request)
        if history is None or (self._renders_all and request.may_be_page):
            return request
        if self._has_lost_payload(history):
            return request
        validators = history.usable_validators
        if conditions := validators.conditions:
            return request._replace(headers=conditions)
        return (
            request._replace(method="HEAD")
            if validators.checksum and request.may_be_page
            else request
        )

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
            revisit = changed(capture, payload_digest=history.digest, is_revisit=True)
            row = self._collection.records.with_payload(revisit, in_own_archive=True)
            if row and not self._collection.archives.has_lost(row.page.warc):
                return changed(revisit, refers_to=row.page.url, original=row.as_original)
        self._histories.demand_bodies([request.id or 0])
        self.assets_to_check.discard(request.id)
        return changed(capture, role=Role.PROBE)

    def compare(self, request: Request, capture: Capture, page: Page, now: float) -> Visit:
        before = self._history(request)
        good = (
            self._histories.last_good(request.url, page.role, page.id)
            if before and page.ok
            else None
        )
        earlier = good.page if good else None
        if before is None or not page.ok or not self._has_changed(before, capture, good, page):
            return _visit(before, capture, page, now, is_changed=False)
        visit = _visit(before, capture, page, now, is_changed=True)
        # A probe is neither rendered nor given to the reader of a document.
        is_comparable = may_be_html(page.media_type) and not page.rendered
        if earlier and is_comparable and self._versions.may_be_volatile(earlier, page):
            if_volatile = _visit(before, capture, page, now, is_changed=False)
            self._doubts[request.key] = _Doubt(request, earlier, page, visit, if_volatile)
            self._second_looks.append(request.as_probe())
            return visit._replace(belies_validators=False)
        return visit

    def second_looks(self) -> list[Request]:
        """Hand over the requests that are to show whether a change is mere variation."""
        requests, self._second_looks = self._second_looks, []
        return requests

    def take_second_look(self, again: Page) -> list[Notice]:
        """Take a probe's answer. A page stays changed unless that explains every difference."""
        notices: list[Notice] = []
        if (doubt := self._doubts.pop(duplicate_key(again.url or ""), None)) is None:
            return notices
        request, earlier, page, visit, if_volatile = doubt
        if again.ok and again.text:
            self._versions.learn(earlier, page, again)
        latest = self._histories.get(request.id or 0)
        if latest is None or latest.visited_at != visit.history.visited_at:
            return notices
        self.outcomes[visit.outcome] -= 1
        final = visit if self._versions.has_changed(earlier, page) else if_volatile
        if doubtful := self.record(request, final, notices):
            ranks = ((url_id, recrawl_priority(n)) for n, url_id in enumerate(doubtful))
            self._collection.queue.revisit(ranks)
        return notices

    def record(self, request: Request, visit: Visit, notices: list[Notice]) -> list[int]:
        """Store a visit. Return the URLs for which a lying host's word was taken."""
        self.outcomes[visit.outcome] += 1
        stated = visit.history.validators.last_modified
        modified = stated and parse_http_date(stated)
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
        if request.role is Role.ASSET:
            return self._history_of_asset(request) if request.id in self.assets_to_check else None
        is_known = request.may_be_page and request.is_revisit
        return self._histories.get(request.id) if request.id and is_known else None

    def _history_of_asset(self, request: Request) -> History | None:
        """None is stored, since the archive has all that it takes."""
        row = self._histories.last_good(request.url, Role.ASSET)
        is_sound = not self._histories.is_distrusted(split(request.url).host)
        if not (row and is_sound and (answer := reread(self._collection, row.page))):
            return None
        validators = Validators.of(answer.headers)
        if not validators.conditions and (original := stored_answer(self._collection, row)):
            validators = Validators.of(original.headers)  # A 304 need not repeat them.
        digest = self._collection.records.transfer_of(row).digest
        return History(status=LastStatus.OK, visited_at=0, digest=digest, validators=validators)

    def _has_changed(
        self, before: History, capture: Capture, earlier: Row | None, page: Page
    ) -> bool:
        is_rendered = page.rendered or (earlier is not None and earlier.page.rendered)
        if capture.payload_digest == before.digest and not is_rendered:
            return False
        if earlier is None or page.text is not None:
            return earlier is None or self._versions.has_changed(earlier.page, page)
        new = self._histories.last_good(capture.url, page.role)
        return new is None or not have_same_bytes(self._collection, earlier, new)

    def _has_lost_payload(self, history: History) -> bool:
        archives = self._collection.archives
        return bool(archives.known_losses) and archives.has_lost(
            self._histories.payload_location(history)
        )


def _visit(
    before: History | None, capture: Capture, page: Page, now: float, *, is_changed: bool
) -> Visit:
    status = LastStatus.of(page)
    outcome = VisitOutcome.of(before.status if before else None, status, has_changed=is_changed)
    history = History(status=status, visited_at=now)
    if before is not None:
        history = changed(before, status=status, visited_at=now)
    if page.ok:
        history = _with_content(history, capture, page, is_changed=is_changed)
    elif capture.status == 200:
        # "Not modified" would now vouch for the junk.
        history = changed(history, validators=Validators())
    belies = before is not None and is_changed and before.validators.vouch_for(history.validators)
    return Visit(history, outcome, belies)


def _with_content(history: History, capture: Capture, page: Page, *, is_changed: bool) -> History:
    now, changes = history.visited_at, ChangeRecord()
    if history.compared_at is not None:
        changes = history.changes.after(max(now - history.compared_at, 0), has_changed=is_changed)
    history = changed(history, compared_at=now, changes=changes, needs_body=False)
    if capture.lacks_payload:
        return changed(history, visits_on_trust=history.visits_on_trust + 1)
    # A script shell stays the same whatever its scripts load.
    validators = Validators() if page.rendered else Validators.of(capture.headers)
    return changed(history, digest=capture.payload_digest, validators=validators, visits_on_trust=0)
