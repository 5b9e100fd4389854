"""Storing a payload once: its later captures become revisit records."""

from collections import OrderedDict

from crawlsift.capture import Capture, Original
from crawlsift.page import Role
from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row
from crawlsift.values import changed
from crawlsift.warc.digests import payload_digest

# More than can be archived and not yet in the database.
_RECENT_PAYLOADS = 5000


class KnownPayloads:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._recent: OrderedDict[tuple[object, ...], Original] = OrderedDict()

    def recognize(self, capture: Capture) -> Capture:
        """Return the capture with its digest, and as a revisit if its payload is archived."""
        is_whole = capture.status == 200 and capture.body and capture.truncated is None
        # Pages that render differently can share their bytes, as the routes of an application do.
        is_content = capture.role in (Role.PAGE, Role.FILE, Role.ASSET) and not capture.rendering
        if self._collection.is_temporary or not (is_whole and is_content):
            return capture
        capture = changed(capture, payload_digest=payload_digest(capture))
        kind = (capture.payload_digest, capture.role, capture.headers.media_type)
        original = self._recent.get(kind)
        if original is None:
            row = self._collection.records.with_payload(capture, in_own_archive=True)
            # Readers look for a payload in its first record, so no later copy can stand in.
            if row and self._collection.archives.has_lost(row.page.warc):
                return capture
            original = _as_original(row, capture)
        if original is not None:
            return changed(capture, is_revisit=True, refers_to=original.url, original=original)
        self._recent[kind] = Original(capture.record_id, capture.url, capture.fetched_at)
        if len(self._recent) > _RECENT_PAYLOADS:
            self._recent.popitem(last=False)
        return capture


def _as_original(row: Row | None, capture: Capture) -> Original | None:
    if row is None or row.page.url is None or row.page.role is not capture.role:
        return None
    if row.page.media_type != capture.headers.media_type or row.page.rendered:
        return None
    return row.as_original
