"""The pages that are most worth a visit, of however many are offered."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawlsift.features.recrawl.freshness import Floats, best
from crawlsift.features.recrawl.queries import RecrawlCandidates

Visits = NDArray[Any]
_VISIT = np.dtype(
    [("id", "i8"), ("gain", "f8"), ("site", "i4"), ("on_trust", "i4"), ("is_announced", "?")]
)


class Shortlist:
    """It holds 25 bytes for each page, and at most twice as many pages as are asked for."""

    def __init__(self, most: int) -> None:
        self.offered = 0
        self._most = most
        self._parts: list[Visits] = [np.empty(0, _VISIT)]

    def offer(self, batch: RecrawlCandidates, gains: Floats, is_wanted: NDArray[np.bool_]) -> None:
        pages = batch.pages
        columns = [batch.ids, gains, pages.site, batch.visits_on_trust, pages.is_announced]
        self._parts.append(np.rec.fromarrays(columns, _VISIT)[is_wanted])
        self.offered += len(self._parts[-1])
        if sum(map(len, self._parts)) > 2 * self._most:
            self.best_first()

    def best_first(self) -> Visits:
        visits = np.concatenate(self._parts)
        self._parts.clear()
        self._parts.append(visits[best(visits["gain"], self._most)])
        return self._parts[0]
