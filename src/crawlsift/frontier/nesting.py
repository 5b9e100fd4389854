"""How deeply assets may name further assets.

An asset's depth in the queue lies in one of several bands, and only grows along a chain. So the
queue remembers, through a crash too, whether HTML was asked for as a frame or came in place of a
picture, and each kind of chain has its own bound. Collections store these numbers.
"""

from crawlsift.analysis.uses import Use

FRAMES = range(6)
SCRIPTS = range(10, 74)
"""Unbundled modules import one another in far longer chains than style sheets do."""
OTHERS = range(80, 85)
SEGMENTS = range(90, 91)

_BANDS = {Use.FRAME: FRAMES, Use.SCRIPT: SCRIPTS, Use.ON_DEMAND: SCRIPTS, Use.SEGMENT: SEGMENTS}


def nesting_of(use: Use, parent: int) -> int:
    """Return the depth of what is named at depth ``parent``, which is 0 for a page."""
    return max(parent + 1, _BANDS.get(use, OTHERS).start)


def is_too_deep(nesting: int) -> bool:
    return not any(nesting in band for band in (OTHERS, SCRIPTS, FRAMES, SEGMENTS))
