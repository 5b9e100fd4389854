"""Requests that are archived before their responses, where reading a record again misses them."""

from dataclasses import replace

from crawlsift.capture import Capture
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import source_of
from crawlsift.store.rows import Row
from crawlsift.warc.sources import InputFile


class EarlierRequests:
    """Goes through a file once, and only if it may hold answers to more than GET."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._by_file: dict[InputFile, dict[str, tuple[bytes, bytes]]] = {}

    def restore(self, row: Row, capture: Capture) -> Capture:
        may_be_head = not (capture.body or capture.lacks_payload) and capture.headers.content_length
        if capture.request_head or not (may_be_head or row.key != capture.key):
            return capture
        if (source := source_of(self._collection, row.page)) is None:
            return capture
        if source not in self._by_file:
            self._by_file[source] = {
                item.id: (item.request_head, item.request_body)
                for item in source.read()
                if isinstance(item, Capture) and item.method != "GET"
            }
        head, body = self._by_file[source].get(capture.id, (b"", b""))
        return replace(capture, request_head=head, request_body=body)
