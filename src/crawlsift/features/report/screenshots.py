"""Small pictures of look-alikes, where the collection has screenshots."""

import base64
import io
from collections.abc import Iterable

from crawlsift.features.report.lookalikes import Lookalikes
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import reread, with_context

_BOX = (480, 300)
_MOST_BYTES = 50_000
_MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg"}


def thumbnails(collection: Collection, groups: Iterable[Lookalikes]) -> dict[str, str]:
    """Return data URLs by the ids of the groups' samples. A report must be fit to be mailed."""
    found = {}
    for sample in (group.sample for group in groups):
        may_have_one = sample.has_rendering or sample.page.warc is None
        if not may_have_one or any(problem.kind is Kind.ADULT for problem in sample.page.problems):
            continue
        capture = reread(collection, sample.page)
        rendering = with_context(collection, capture).rendering if capture else None
        image = _shrunk(rendering.screenshot) if rendering and rendering.screenshot else b""
        if image[:3] in _MEDIA_TYPES and len(image) <= _MOST_BYTES:
            data = base64.b64encode(image).decode()
            found[sample.page.id] = f"data:{_MEDIA_TYPES[image[:3]]};base64,{data}"
    return found


def _shrunk(image: bytes) -> bytes:
    """Without Pillow it stays as it is, and is shown only if that is small enough."""
    from crawlsift.analysis.screenshots import can_read_images, read_pixels

    if not can_read_images():
        return image
    from PIL import Image

    if (pixels := read_pixels(image)) is None:
        return b""
    picture = Image.fromarray(pixels)
    picture.thumbnail(_BOX)
    picture.save(packed := io.BytesIO(), "JPEG", quality=75)
    return packed.getvalue()
