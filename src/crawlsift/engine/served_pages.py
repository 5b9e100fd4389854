"""What the server sent for a record, from the capture in hand or else from the archive."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crawlsift.analysis.limits import TooLargeError
from crawlsift.analysis.served import Served
from crawlsift.capture import Capture
from crawlsift.media import may_be_html
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import stored_answer

_MOST_READ = 256
_MOST_HELD = 32


class ServedPages:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._read: OrderedDict[str, Served] = OrderedDict()
        self._held: OrderedDict[str, Capture] = OrderedDict()

    def hold(self, capture: Capture) -> None:
        """Spare a look into the archive, which may be far away, or a stream that is gone."""
        if capture.body:
            self._held[capture.id] = capture
            if len(self._held) > _MOST_HELD:
                self._held.popitem(last=False)

    @contextmanager
    def holding(self, capture: Capture | None) -> Iterator[None]:
        if capture is None:
            yield
            return
        self.hold(capture)
        try:
            yield
        finally:
            self._held.pop(capture.id, None)

    def __call__(self, page: Page) -> Served | None:
        """Return None if it is no HTML, or its file has gone."""
        if page.id not in self._read and may_be_html(page.media_type):
            self._read_anew(page)
        if (served := self._read.get(page.id)) is not None:
            self._read.move_to_end(page.id)
        return served

    def _read_anew(self, page: Page) -> None:
        # Imported here so that a crawl of hosts with honest 404s never loads the parser itself.
        from crawlsift.analysis.served_html import read_served

        capture = self._held.pop(page.id, None) or _stored(self._collection, page)
        if capture is not None and capture.body:
            with suppress(TooLargeError):
                self._read[page.id] = read_served(capture, page.url or "")
            if len(self._read) > _MOST_READ:
                self._read.popitem(last=False)


def stored_look(collection: Collection, page: Page) -> int | None:
    """Return None if it is no HTML page, or its file has gone."""
    from crawlsift.analysis.served_html import read_look

    is_html = page.text is not None and may_be_html(page.media_type)
    capture = _stored(collection, page) if is_html else None
    return read_look(capture) if capture and capture.body else None


def _stored(collection: Collection, page: Page) -> Capture | None:
    row = collection.records.with_id(page.id)
    return stored_answer(collection, row) if row else None
