"""A resource that a page or a file needs. The store keeps these, so their values cannot change."""

from enum import IntEnum
from typing import NamedTuple

MAX_NEEDS = 2000
"""Of one page or file."""


class Weight(IntEnum):
    IF_REQUESTED = 0
    """It may well be unused, and counts as minor only if it was requested in vain."""
    MINOR = 1
    MAJOR = 2
    """Of what a file needs: as much as that file itself."""


class Need(NamedTuple):
    kind: str
    """``style``, ``script``, ``picture``, ``media``, ``frame``, ``font`` or ``data``."""
    weight: Weight
    urls: tuple[str, ...]
    """Any one will do, as of the sizes of a picture."""
