"""Small pictures of look-alikes and seeds, where the collection has screenshots."""

import base64
from collections.abc import Iterable
from typing import NamedTuple

from crawlsift.features.report.lookalikes import Lookalikes
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, with_context
from crawlsift.store.rows import Row
from crawlsift.summary.covers import first_screen


class _Size(NamedTuple):
    width: int
    file_format: str
    quality: int
    most_bytes: int


_OF_A_GROUP, _OF_A_SEED = _Size(480, "JPEG", 75, 50_000), _Size(224, "WEBP", 45, 10_000)
_MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}


def thumbnails(collection: Collection, groups: Iterable[Lookalikes]) -> dict[str, str]:
    """Return data URLs by the ids of the groups' samples. A report must be fit to be mailed."""
    found = {}
    for sample in (group.sample for group in groups):
        may_have_one = sample.has_rendering or sample.page.warc is None
        if not may_have_one or any(problem.kind is Kind.ADULT for problem in sample.page.problems):
            continue
        capture = reread(collection, sample.page)
        rendering = with_context(collection, capture).rendering if capture else None
        if picture := _data_url(rendering.screenshot if rendering else None, _OF_A_GROUP):
            found[sample.page.id] = picture
    return found


def small_picture(collection: Collection, row: Row) -> str | None:
    """Return a data URL of which a report can hold hundreds."""
    return _data_url(first_screen(collection, row), _OF_A_SEED)


def _data_url(image: bytes | None, size: _Size) -> str | None:
    """Without Pillow it stays as it is, and is shown only if that is small enough."""
    if not image:
        return None
    from crawlsift.analysis.screenshots import can_read_images, thumbnail

    if can_read_images():
        image = thumbnail(image, size.width, size.file_format, size.quality) or b""
    if image[:3] not in _MEDIA_TYPES or len(image) > size.most_bytes:
        return None
    return f"data:{_MEDIA_TYPES[image[:3]]};base64,{base64.b64encode(image).decode()}"
