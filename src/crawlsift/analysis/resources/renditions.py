"""Which rendition of a stream is archived.

Replay tools cut a playlist down to one rendition before the player sees it, whatever the archive
holds. ReplayWeb.page takes the largest picture up to 720p, and pywb the highest bandwidth. Where
these differ, both are archived, or the stream would not play in one of the two.
"""

from collections.abc import Sequence
from typing import NamedTuple

MAX_SEGMENTS = 2000
"""Of one playlist. At the usual six seconds each, they play for over three hours."""
TOO_LONG = f"only the first {MAX_SEGMENTS:,} segments of the stream are archived"
LIVE = "the stream is live; only the segments that it lists now are archived"

_MOST_PIXELS, _MOST_BANDWIDTH = 1280 * 720, 2_000_000


class Quality(NamedTuple):
    pixels: int
    bandwidth: int


def chosen_for_hls(offered: Sequence[Quality]) -> list[int]:
    places = range(len(offered))
    fitting = [place for place in places if offered[place].pixels <= _MOST_PIXELS]
    smallest = min(places, key=lambda place: offered[place].pixels)
    return _with_pywb(max(fitting, key=lambda n: offered[n].pixels, default=smallest), offered)


def chosen_for_dash(offered: Sequence[Quality]) -> list[int]:
    chosen, best = None, Quality(0, 0)
    for place, quality in enumerate(offered):
        if 0 < quality.pixels <= _MOST_PIXELS:
            is_better = quality.pixels > best.pixels
        else:
            is_better = best.bandwidth < quality.bandwidth <= _MOST_BANDWIDTH
        if is_better:
            chosen, best = place, quality
    if chosen is None:  # It leaves all to the player, which falls back on the lowest.
        chosen = min(range(len(offered)), key=lambda place: offered[place].bandwidth)
    return _with_pywb(chosen, offered)


def _with_pywb(chosen: int, offered: Sequence[Quality]) -> list[int]:
    highest = max(range(len(offered)), key=lambda place: offered[place].bandwidth)
    return list(dict.fromkeys((chosen, highest)))
