"""How a crawl came to a URL."""

from enum import StrEnum
from typing import NamedTuple

_MOST_HOPS_SHOWN = 50


class Hop(StrEnum):
    """One step from a URL to the next, by its letter in Heritrix's hop paths."""

    LINK = "L"
    EMBED = "E"
    REDIRECT = "R"
    PREREQUISITE = "P"
    INFERRED = "I"


class Discovery(NamedTuple):
    """What is not known is None, as in other tools' archives and in collections of format 1."""

    via: str | None = None
    """The URL that first led here. Unlike a Referer header, it may be a redirect."""
    depth: int | None = None
    """Links from the seed. What a page needs or redirects to has that page's depth."""
    hop_path: str | None = None
    """A letter for each hop from the seed. A long one is cut as Heritrix does: ``12+LLL...``."""
    via_id: int | None = None
    """The row of ``via`` in the queue."""

    def then(
        self, hop: Hop, via: str, via_id: int | None = None, depth: int | None = None
    ) -> "Discovery":
        """Return the discovery of what was found at ``via``, whose own this is."""
        path = None if self.hop_path is None else _shortened(self.hop_path + hop)
        return Discovery(via, self.depth if depth is None else depth, path, via_id)


UNKNOWN = Discovery()
OF_A_SEED = Discovery(depth=0, hop_path="")


def _shortened(path: str) -> str:
    if len(path) <= _MOST_HOPS_SHOWN:
        return path
    dropped, _, letters = path.rpartition("+")
    return f"{int(dropped or 0) + 1}+{letters[1:]}"
