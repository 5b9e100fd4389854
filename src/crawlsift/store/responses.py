"""A page's HTML and headers, read from the archives when somebody asks for them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from crawlsift.analysis.response import has_html, served_html
from crawlsift.capture import Capture
from crawlsift.page import Outcome, Page
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import read_capture, reading_of, source_of
from crawlsift.store.rows import Row
from crawlsift.values import changed
from crawlsift.warc.sources import InputFile, Segments, SourceError
from crawlsift.warc.writer import OPEN_SUFFIX
from crawlsift.wire.head import Headers


class _Place(NamedTuple):
    file: InputFile
    record: Page

    def read(self) -> Capture | None:
        file, path = self.file, self.file.path
        if isinstance(path, Path) and path.name.endswith(OPEN_SUFFIX) and not path.exists():
            file = replace(file, path=path.with_suffix(""))  # It is sealed by now.
        try:
            return read_capture(file, self.record, Segments([file].copy))
        except SourceError:
            return None


@dataclass(frozen=True, slots=True)
class ArchivedResponse:
    """It knows only places in files, and so outlasts the opening of its collection."""

    own: _Place | None
    original: _Place | None
    """Of a 304 or a revisit."""
    rendering: _Place | None
    has_html: bool

    def headers(self) -> Headers:
        own = self.own and self.own.read()
        if own and own.status not in (None, 304):
            return own.headers
        # A 304 only updates the fields of the stored response (RFC 9111, section 3.2).
        updates = [f for f in (own.headers.fields if own else ()) if f[0] != "content-length"]
        original, updated = self.original and self.original.read(), dict(updates)
        stored = original.headers.fields if original else ()
        return Headers((*(field for field in stored if field[0] not in updated), *updates))

    def html(self) -> str | None:
        if self.rendering and (capture := self.rendering.read()) and capture.rendering:
            return capture.rendering.dom
        holder = self.original or self.own
        capture = holder.read() if holder and self.has_html else None
        return served_html(capture) if capture and not capture.lacks_payload else None


def stored_page(collection: Collection, row: Row, *, keep_repeated: bool) -> Page:
    """Return a record's page with its Markdown at hand, like one that a crawl yields."""
    page = with_archived_response(collection, row.page)
    reading = reading_of(collection, row, keep_repeated=keep_repeated) if page.text else None
    if reading and keep_repeated and row.has_corrected_text:  # That is stored without the template.
        page = changed(page, text=reading.extraction().text)
    return changed(page, _reading=reading)


def with_archived_response(collection: Collection, page: Page) -> Page:
    is_revisit = page.outcome is Outcome.UNCHANGED
    row = collection.records.with_id(page.id) if is_revisit else None
    original = collection.records.original_of(row) if row else None
    records = (page, original and original.page, _rendering(collection, page, original))
    own, holder, rendering = (_place(collection, record) for record in records)
    return changed(page, _response=ArchivedResponse(own, holder, rendering, has_html(page)))


def _rendering(collection: Collection, page: Page, original: Row | None) -> Page | None:
    if not page.rendered:
        return None
    own = collection.sites.rendering_of(page)
    return own or (collection.sites.rendering_of(original.page) if original else None)


def _place(collection: Collection, record: Page | None) -> _Place | None:
    if record is None or (file := source_of(collection, record)) is None:
        return None
    return _Place(file, Page(id=record.id, url=record.url, role=record.role, warc=record.warc))
