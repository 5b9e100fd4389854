"""The contact sheet: a picture for each seed, the worst first."""

from typing import Any

from crawlsift.features.review import views
from crawlsift.media import may_be_html
from crawlsift.store.collection import Collection
from crawlsift.store.counting import counted
from crawlsift.store.rows import Row
from crawlsift.summary.counts import summarize_collection
from crawlsift.summary.covers import Cover, cover_of, first_screen
from crawlsift.summary.veil import Veil

_SEEDS_AT_ONCE = 1000
_THUMBNAIL_WIDTH = 560


def contact_sheet(collection: Collection, start: int) -> dict[str, Any]:
    with counted(collection) as current:
        seeds, veil = summarize_collection(current).worst_first(), Veil(current)
        covers = (cover_of(current, seed, veil) for seed in seeds[start : start + _SEEDS_AT_ONCE])
        return {"total": len(seeds), "seeds": list(map(_tile, covers))}


def thumbnail(collection: Collection, row: Row) -> tuple[bytes, str] | None:
    """Without Pillow, the browser is left to scale the screenshot down."""
    from crawlsift.analysis import screenshots

    image = first_screen(collection, row)
    if image and screenshots.can_read_images():
        image = screenshots.thumbnail(image, _THUMBNAIL_WIDTH, "JPEG", quality=75)
    return views.as_picture(image)


def _tile(cover: Cover) -> dict[str, Any]:
    seed, row = cover.seed, cover.row
    return {
        "seed": seed.seed,
        "outcome": seed.verdict and seed.verdict.outcome,
        "tone": cover.tone,
        "pages": seed.tally.pages,
        "ok": seed.tally.ok,
        "title": cover.title,
        "opening": cover.opening,
        "is_adult": cover.is_adult,
        "has_screenshot": cover.has_rendering,
        "is_html": row is not None and may_be_html(row.page.media_type),
        "page": row and views.listing(row),
    }
