"""Asking for a known page as cheaply as its server allows, and learning from the answer."""

from collections import Counter
from dataclasses import replace

from crawlsift.analysis.changes import has_changed
from crawlsift.analysis.template import strip_template
from crawlsift.capture import Capture, Original
from crawlsift.events import Notice
from crawlsift.fetch.request import Request
from crawlsift.page import Page, Role
from crawlsift.request import Task
from crawlsift.store.collection import Collection
from crawlsift.store.history import ChangeRecord, History, LastStatus, Validators, VisitOutcome
from crawlsift.store.rows import Row, from_microseconds
from crawlsift.urls import duplicate_key, origin_of, split
from crawlsift.wire.head import parse_http_date


class Tracker:
    def __init__(self, collection: Collection, *, renders_all: bool) -> None:
        self._collection = collection
        self._histories = collection.histories
        self._renders_all = renders_all
        self.findings: Counter[str] = Counter()
        """Of each visit in this run. The store keeps only a URL's last."""

    def conditional(self, request: Request, task: Task) -> Request:
        history = self._history(task)
        if history is None or self._renders_all:
            return request
        validators = history.usable_validators
        if conditions := validators.conditions:
            return replace(request, headers=conditions)
        return replace(request, method="HEAD") if validators.checksum else request

    def interpret(self, capture: Capture, task: Task | None) -> Capture:
        """Make a revisit of a "no change". Any other answer to HEAD is only a probe."""
        is_head = capture.request_head.startswith(b"HEAD ") and capture.failure is None
        is_not_modified = capture.status == 304 and b"\nIf-" in capture.request_head
        if task is None or not (is_head or is_not_modified):
            return capture
        history = self._history(task)
        if history is None:
            return capture
        is_same = history.validators.checksum == Validators.of(capture.headers).checksum
        if capture.status == 304 or (capture.status == 200 and is_same):
            revisit = replace(capture, payload_digest=history.digest, is_revisit=True)
            if row := self._collection.records.with_payload(revisit, in_own_archive=True):
                return replace(revisit, refers_to=row.page.url, original=original_in(row))
        self._histories.demand_bodies([task.id])
        return replace(capture, role=Role.PROBE)

    def track(
        self, task: Task, capture: Capture, page: Page, now: float
    ) -> tuple[VisitOutcome, list[Notice]]:
        before, status = self._history(task), LastStatus.of(page)
        is_changed = before is not None and page.ok and self._has_changed(before, capture, page)
        finding = VisitOutcome.of(before.status if before else None, status, has_changed=is_changed)
        self.findings[finding] += 1
        history = replace(
            before or History(status=status, visited_at=now), status=status, visited_at=now
        )
        if page.ok:
            history = _with_content(history, capture, page, is_changed=is_changed)
        elif capture.status == 200:
            # "Not modified" would now vouch for the junk.
            history = replace(history, validators=Validators())
        modified = parse_http_date(history.validators.last_modified or "")
        self._histories.put(task.id, history, finding, modified.timestamp() if modified else None)
        if before and is_changed and before.validators.vouch_for(history.validators):
            return finding, self._distrust(split(task.url).host)
        return finding, []

    def _history(self, task: Task) -> History | None:
        return self._histories.get(task.id) if task.is_revisit else None

    def _has_changed(self, before: History, capture: Capture, page: Page) -> bool:
        earlier = self._collection.histories.last_good_page(page)
        is_rendered = page.rendered or (earlier is not None and earlier.rendered)
        if capture.payload_digest == before.digest and not is_rendered:
            return False
        if earlier is None or page.text is None:
            return True
        template = self._collection.sites.template(origin_of(duplicate_key(capture.url)) or "")
        texts = (strip_template(text or "", template) for text in (earlier.text, page.text))
        return has_changed(earlier.text, page.text) and has_changed(*texts)

    def _distrust(self, host: str) -> list[Notice]:
        doubtful = self._histories.distrust(host)
        if doubtful is None:
            return []
        self._collection.queue.plan_revisits(doubtful)
        message = f"{host} calls changed pages unchanged; they are fetched in full from now on"
        return [Notice("host", message)]


def original_in(row: Row) -> Original:
    return Original(row.warc_id, row.page.url or "", from_microseconds(row.fetched_us))


def _with_content(history: History, capture: Capture, page: Page, *, is_changed: bool) -> History:
    now, evidence = history.visited_at, ChangeRecord()
    if history.compared_at is not None:
        evidence = history.changes.after(max(now - history.compared_at, 0), has_changed=is_changed)
    history = replace(history, compared_at=now, changes=evidence, needs_body=False)
    if capture.lacks_payload:
        return replace(history, visits_on_trust=history.visits_on_trust + 1)
    # A script shell stays the same whatever its scripts load.
    validators = Validators() if page.rendered else Validators.of(capture.headers)
    return replace(history, digest=capture.payload_digest, validators=validators, visits_on_trust=0)
