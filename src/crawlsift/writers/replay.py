"""The captures that it takes to replay a page."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.resources.import_maps import MappedImports
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture, Reason
from crawlsift.media import role_of_link
from crawlsift.page import Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, with_context
from crawlsift.store.rows import Row
from crawlsift.store.selection import Selection
from crawlsift.urls import duplicate_key
from crawlsift.writers.criteria import Criteria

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
    url: str
    may_be_page: bool = False


class Replay:
    """Gives out each capture once."""

    def __init__(self, collection: Collection, criteria: Criteria) -> None:
        self.unreadable = 0
        """How many of the needed captures are no longer in their place."""
        self._collection = collection
        self._criteria = criteria
        self._taken = bytearray()
        self._imports = MappedImports()
        self._redirects_to: dict[str, list[str]] = defaultdict(list)
        for redirect in collection.links.redirects():
            self._redirects_to[duplicate_key(redirect.location)].append(redirect.key)

    def read(self, row: Row) -> ReplayPart | None:
        if row.page.reason == Reason.DAMAGED:  # Written anew, it would get digests that fit.
            return None
        capture = reread(self._collection, row.page)
        if capture is None or not capture.lacks_payload:
            return ReplayPart(capture, row.page) if capture else None
        records = self._collection.records
        holder = records.original_of(row) or records.with_payload(capture)
        original = holder and reread(self._collection, holder.page)
        if holder and original:
            return ReplayPart(_with_payload_of(original, capture), holder.page)
        return ReplayPart(capture, row.page) if capture.is_redirect else None

    def with_needs(self, row: Row, part: ReplayPart) -> Iterator[ReplayPart]:
        """Yield a part, what it loads, the files that it links to, and the redirects to these."""
        pending = deque([(row, part)] if self._take(row) else [])
        while pending:
            row, part = pending.popleft()
            yield part
            for needed in (*self._needed_by(row, part.capture), *self._redirecting_to(row)):
                if self._take(needed):
                    if (found := self.read(needed)) is not None:
                        pending.append((needed, found))
                    else:
                        self.unreadable += needed.page.reason is None

    def _take(self, row: Row) -> bool:
        self._taken.extend(bytes(max(0, row.seq + 1 - len(self._taken))))
        was_taken, self._taken[row.seq] = self._taken[row.seq], True
        return not was_taken

    def _needed_by(self, row: Row, capture: Capture) -> Iterator[Row]:
        for url, may_be_page in self._needs(row.page, capture):
            found = self._collection.records.nearest(duplicate_key(url), row.page.fetched_at)
            if found is None or self._criteria.dropped_kind(found.page):
                continue
            # A missing image that is answered with a page must not bring that page in.
            if may_be_page or found.page.role is not Role.PAGE or found.page.location:
                yield found

    def _needs(self, page: Page, capture: Capture) -> Iterator[_Need]:
        if page.location:
            yield _Need(page.location)
        if not page.has_content:
            return
        analysis = analyze_capture(capture, _WITH_ASSETS)
        yield from map(_Need, analysis.outlinks.assets)
        yield from map(_Need, self._imports.modules_for(analysis.outlinks))
        yield from (_Need(url, may_be_page=True) for url in analysis.outlinks.frames)
        yield from (_Need(url) for url in analysis.page.links if role_of_link(url) is Role.FILE)
        if page.role is Role.PAGE:
            known = with_context(self._collection, capture)
            yield from map(_Need, known.context.resources)
            yield from map(_Need, known.rendering.resources if known.rendering else ())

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
        status=answer.status,
        headers=answer.headers,
        response_head=answer.response_head,
    )
