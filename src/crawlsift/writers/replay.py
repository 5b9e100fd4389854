"""The captures that it takes to replay a page."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.resources.import_maps import MappedImports
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture, Reason
from crawlsift.media import role_of_link
from crawlsift.page import Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.opt_outs import OptOuts
from crawlsift.store.rereading import reread, with_context
from crawlsift.store.rows import Row
from crawlsift.store.selection import Selection
from crawlsift.urls import duplicate_key
from crawlsift.writers.criteria import OPT_OUT, Criteria
from crawlsift.writers.earlier_requests import EarlierRequests

_WITH_ASSETS = AnalysisSettings(with_assets=True)
_DESCRIBING_THE_BODY = ("content-length", "content-encoding", "transfer-encoding")


class ReplayPart(NamedTuple):
    """A capture that replays on its own. A revisit has been given its original's payload."""

    capture: Capture
    holder: Page
    """The record in which the payload is stored."""

    @property
    def is_as_stored(self) -> bool:
        return self.holder.id == self.capture.id


class _Need(NamedTuple):
    key: str
    may_be_page: bool = False


class Replay:
    """Gives out each capture once."""

    def __init__(
        self, collection: Collection, criteria: Criteria, withhold: Callable[[Row], None]
    ) -> None:
        """``withhold`` is told of the files and assets that are left out for their opt-out."""
        self.unreadable = 0
        """How many of the needed captures are no longer in their place."""
        self._collection = collection
        self._criteria = criteria
        self._withhold, self._opt_outs = withhold, OptOuts(collection, criteria.before)
        self._requests = EarlierRequests(collection)
        self._taken = bytearray()
        self._imports = MappedImports()
        self._redirects_to: dict[str, list[str]] = defaultdict(list)
        for redirect in collection.links.redirects():
            self._redirects_to[duplicate_key(redirect.location)].append(redirect.key)

    def read(self, row: Row) -> ReplayPart | None:
        if row.page.reason == Reason.DAMAGED:  # Written anew, it would get digests that fit.
            return None
        if (capture := reread(self._collection, row.page)) is None:
            return None
        capture = self._requests.restore(row, capture)
        if not capture.lacks_payload:
            return ReplayPart(capture, row.page)
        records = self._collection.records
        holder = records.original_of(row) or records.with_payload(capture)
        original = holder and reread(self._collection, holder.page)
        if holder and original:
            return ReplayPart(_with_payload_of(original, capture), holder.page)
        return ReplayPart(capture, row.page) if capture.is_redirect else None

    def with_needs(self, row: Row, part: ReplayPart) -> Iterator[ReplayPart]:
        """Yield a part, what it loads, the files that it links to, and the redirects to these."""
        first, pending = row, deque([(row, False)] if self._take(row) else [])
        while pending:
            row, may_be_page = pending.popleft()
            # Each is read only in its turn, since a page may link to gigabytes of files.
            if (found := part if row is first else self.read(row)) is None:
                self.unreadable += row.page.reason is None
                continue
            yield found
            needs = self._needs(row.page, found.capture, may_lead_to_page=may_be_page)
            redirects = ((redirect, False) for redirect in self._redirecting_to(row))
            needed = (*self._meeting(needs, row), *redirects)
            pending.extend(each for each in needed if self._take(each[0]))

    def _take(self, row: Row) -> bool:
        self._taken.extend(bytes(max(0, row.seq + 1 - len(self._taken))))
        was_taken, self._taken[row.seq] = self._taken[row.seq], True
        return not was_taken

    def _meeting(self, needs: Iterator[_Need], row: Row) -> Iterator[tuple[Row, bool]]:
        for key, may_be_page in dict.fromkeys(needs):
            found = self._collection.records.nearest(key, row.page.fetched_at)
            if found is None or self._is_dropped(found):
                continue
            # A missing image that is answered with a page must not bring that page in.
            if may_be_page or found.page.role is not Role.PAGE or found.page.location:
                yield found, may_be_page

    def _is_dropped(self, row: Row) -> bool:
        row = self._opt_outs.on_row(row) if self._criteria.drops_opt_outs else row
        reason = self._criteria.dropped_kind(row.page)
        # Of the others the selection tells itself.
        is_untold = self._criteria.selection is Selection.KEPT and row.page.role is not Role.PAGE
        if reason == OPT_OUT and is_untold and self._take(row):
            self._withhold(row)
        return reason is not None

    def _needs(self, page: Page, capture: Capture, *, may_lead_to_page: bool) -> Iterator[_Need]:
        if page.location:
            yield _Need(duplicate_key(page.location), may_lead_to_page)
        if not page.has_content:
            return
        yield from self._named_in(capture)
        if page.role is not Role.PAGE:
            return
        known = with_context(self._collection, capture)
        yield from (_Need(duplicate_key(url)) for url in known.context.resources)
        if rendering := known.rendering:
            # What a browser got it needs again, even if that is a page in its own right.
            keys = (*map(duplicate_key, rendering.resources), *rendering.posts)
            yield from (_Need(key, may_be_page=True) for key in keys)
            yield from self._named_in(known)

    def _named_in(self, capture: Capture) -> Iterator[_Need]:
        analysis = analyze_capture(capture, _WITH_ASSETS)
        outlinks = analysis.outlinks
        files = (url for url in analysis.page.links if role_of_link(url) is Role.FILE)
        for url in (*outlinks.assets, *self._imports.modules_for(outlinks), *files):
            yield _Need(duplicate_key(url))
        yield from (_Need(duplicate_key(url), may_be_page=True) for url in outlinks.frames)

    def _redirecting_to(self, row: Row) -> Iterator[Row]:
        for key in self._redirects_to.pop(row.key, ()):
            found = self._collection.selections.of_key(key, Selection.LATEST, self._criteria.before)
            if found and found.page.location and not found.page.problems:
                yield found


def _with_payload_of(original: Capture, revisit: Capture) -> Capture:
    """The revisit's own head stays if it fits the payload as that is stored."""
    fits = revisit.status not in (None, 304) and all(
        revisit.headers.get(name) == original.headers.get(name) for name in _DESCRIBING_THE_BODY
    )
    answer = revisit if fits else original
    return replace(
        original,
        record_id=revisit.record_id,
        url=revisit.url,
        fetched_at=revisit.fetched_at,
        role=revisit.role,
        seed=revisit.seed,
        address=revisit.address,
        request_head=revisit.request_head,
        request_body=revisit.request_body,
        status=answer.status,
        headers=answer.headers,
        response_head=answer.response_head,
    )
