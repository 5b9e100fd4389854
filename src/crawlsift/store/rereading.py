"""Back from a record to its capture, for what is worked out only when it is asked for."""

from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from crawlsift.analysis.reading import Reading
from crawlsift.capture import Capture
from crawlsift.media import may_be_html
from crawlsift.page import FULL_MARKDOWN, MarkdownStyle, Outcome, Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.models import model_that_judged
from crawlsift.store.rows import Row
from crawlsift.urls import origin_of
from crawlsift.values import changed
from crawlsift.warc.sources import InputFile, Segments, SourceError
from crawlsift.warc.writer import OPEN_SUFFIX
from crawlsift.wire.codings import decode_body
from crawlsift.wire.head import Headers


def reread(collection: Collection, page: Page) -> Capture | None:
    """Return a record's capture, or None if its file has gone, changed or is out of reach."""
    source = source_of(collection, page)
    try:
        return read_capture(source, page, collection.sources.segments) if source else None
    except SourceError as error:
        assert source is not None
        collection.sources.out_of_reach[InputFile(source.path).name] = str(error)
        return None


def why_unreadable(collection: Collection) -> list[str]:
    """Say which pipes and downloads have failed :func:`reread` since the collection was opened."""
    causes = collection.sources.out_of_reach.items()
    return [f"{name} cannot be read again: {cause}" for name, cause in causes]


def read_capture(source: InputFile, page: Page, among: Segments | None) -> Capture | None:
    name, offset = (page.warc.file, page.warc.offset) if page.warc else (None, 0)
    with closing(source.read(offset, name=name, among=among)) as items:
        for item in items:
            if isinstance(item, Capture) and item.id == page.id:
                # Its own request may lie before it, so that the next one's was taken for it.
                is_mispaired = item.is_side_answer and page.role is not Role.ASSET
                return changed(item, request_head=b"", request_body=b"") if is_mispaired else item
            # Damage that the reader repairs comes before its record. Only in a file that is gzipped
            # as a whole do several records share an offset.
            place = item.warc if isinstance(item, Capture) else item
            if place is None or place.offset != offset:
                break
    return None


def with_payload(collection: Collection, capture: Capture) -> Capture:
    """Give a revisit that was read from an archive its original's payload, if that is at hand."""
    row = collection.records.with_payload(capture) if capture.is_revisit else None
    original = reread(collection, row.page) if row else None
    if original is None:
        return capture
    framing = [field for field in original.headers.fields if field[0] == "transfer-encoding"]
    fields = [field for field in capture.headers.fields if field[0] != "transfer-encoding"]
    return changed(capture, headers=Headers((*fields, *framing)), body=original.body)


def stored_answer(collection: Collection, row: Row) -> Capture | None:
    """Return the capture that holds a record's payload: its own, or a revisit's original."""
    is_revisit = row.page.outcome is Outcome.UNCHANGED
    original = collection.records.original_of(row) if is_revisit else row
    return reread(collection, original.page) if original else None


def have_same_bytes(collection: Collection, old: Row, new: Row) -> bool:
    """A digest covers a payload as it was compressed, and servers do that anew each time."""
    digests = {collection.records.transfer_of(row).digest for row in (old, new)}
    if len(digests) == 1 and None not in digests:
        return True
    before, after = (stored_answer(collection, row) for row in (old, new))
    if not (before and after):
        return False
    contents = [decode_body(capture.headers, capture.body) for capture in (before, after)]
    return contents[0].data == contents[1].data and not any(c.cut or c.error for c in contents)


def with_context(collection: Collection, capture: Capture) -> Capture:
    """Add what the rest of the collection knows about a capture."""
    capture = changed(capture, context=collection.sites.context(capture))
    record = collection.sites.rendering_of(capture)
    archived = reread(collection, record) if record else None
    return changed(capture, rendering=archived.rendering) if archived else capture


def markdown_of(
    collection: Collection,
    row: Row,
    *,
    keep_repeated: bool = False,
    style: MarkdownStyle = FULL_MARKDOWN,
) -> str | None:
    """Return the Markdown that matches a record's exported text, if its capture is at hand."""
    if not may_be_html(row.page.media_type):
        return row.page.text
    reading = reading_of(collection, row, keep_repeated=keep_repeated)
    return reading.markdown(style) if reading else None


def reading_of(collection: Collection, row: Row, *, keep_repeated: bool = False) -> Reading | None:
    if not may_be_html(row.page.media_type):
        return None
    is_revisit = row.page.outcome is Outcome.UNCHANGED
    original = collection.records.original_of(row) if is_revisit else row
    if original is None or (capture := reread(collection, original.page)) is None:
        return None
    if (model := model_that_judged(collection.path, original.page.model)) is None:
        return None
    capture = with_context(collection, capture)
    if row.page.ok and not keep_repeated:
        template = collection.omissions.repeated_blocks(origin_of(row.key))
        capture = changed(capture, context=changed(capture.context, template=template))
    return Reading(capture, original.favor, row.correction, model)


def source_of(collection: Collection, page: Page) -> InputFile | None:
    if page.warc is None:
        if not (page.url or "").startswith("file:"):
            return None
        from urllib.request import url2pathname

        return InputFile(Path(url2pathname(urlsplit(page.url or "").path)))
    name = page.warc.file
    if name.startswith(f"{collection.archive_folder.name}/"):
        sealed = collection.path / name
        return InputFile(sealed if sealed.exists() else sealed.with_name(sealed.name + OPEN_SUFFIX))
    return collection.sources.input_named(name)
