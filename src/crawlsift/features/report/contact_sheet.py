"""A tile for each seed, in a report that must stay small and be written without a browser.

A seed with a screenshot shows that. For any other, the tile is a sketch made from its record alone:
the title and the first words, which is what tells a parked domain or a wall from the real site.
"""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.features.report.screenshots import small_picture
from crawlsift.store.collection import Collection
from crawlsift.summary.counts import Summary
from crawlsift.summary.covers import Cover, cover_of
from crawlsift.summary.veil import Veil

_MOST_TILES = 1000
# Some 3,000 bytes a picture. Once this is spent, the seeds that fared best go without.
_BYTES_FOR_PICTURES = 2_000_000


class Tile(NamedTuple):
    cover: Cover
    picture: str | None
    """A data URL."""


def contact_sheet(collection: Collection, summary: Summary, veil: Veil) -> Iterator[Tile]:
    bytes_left = _BYTES_FOR_PICTURES
    for seed in summary.worst_first()[:_MOST_TILES]:
        cover, picture = cover_of(collection, seed, veil), None
        if cover.row and cover.has_rendering and not cover.is_adult and bytes_left > 0:
            picture = small_picture(collection, cover.row)
            bytes_left -= len(picture or "")
        yield Tile(cover, picture)
