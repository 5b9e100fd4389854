"""Page limits that are met exactly, although many pages are under way at once."""

from collections import Counter
from collections.abc import Mapping

from crawlsift.request import ASSET_RANK, BREADTH_FIRST_RANKS


class PageBudget:
    """Whether a request yields a page shows only later, so each one reserves a place."""

    def __init__(
        self,
        pages_by_seed: Mapping[int, int],
        *,
        limit: int | None,
        limit_per_seed: int | None,
        own_limits: Mapping[int, int] | None = None,
    ) -> None:
        self.limit = limit
        self._limit_per_seed = limit_per_seed
        self._own_limits = own_limits or {}
        self.highest_rank = BREADTH_FIRST_RANKS[-1]
        """URLs further back in their queues are not paid for."""
        self._pages = Counter(pages_by_seed)
        self.pages = self._pages.total()
        self._reserved: Counter[int] = Counter()
        self._total_reserved = 0

    @property
    def is_spent(self) -> bool:
        return _reaches(self.pages, self.limit)

    @property
    def is_limited(self) -> bool:
        return bool(self.limit or self._limit_per_seed or self._own_limits)

    @property
    def reach(self) -> int:
        """The highest rank that is paid for now. The assets of paid pages always are."""
        return ASSET_RANK if self.is_spent else self.highest_rank

    def recount(self, pages_by_seed: Mapping[int, int]) -> None:
        self._pages = Counter(pages_by_seed)
        self.pages = self._pages.total()

    def allow(self, pages: int, *, at_most: int | None) -> None:
        """Move the limit to so many pages beyond those that are done or under way."""
        self.limit = self.pages + self._total_reserved + pages
        self.limit = min(self.limit, at_most or self.limit)

    def is_spent_for(self, seed_id: int) -> bool:
        return self.is_spent or _reaches(self._pages[seed_id], self._limit_of(seed_id))

    def reserve(self, seed_id: int) -> bool:
        """Take a place, unless all that are left are reserved."""
        for_seed = self._pages[seed_id] + self._reserved[seed_id]
        in_all = self.pages + self._total_reserved
        if _reaches(in_all, self.limit) or _reaches(for_seed, self._limit_of(seed_id)):
            return False
        self._reserved[seed_id] += 1
        self._total_reserved += 1
        return True

    def release(self, seed_id: int) -> None:
        self._reserved[seed_id] -= 1
        self._total_reserved -= 1

    def count_pages(self, seed_id: int, pages: int) -> None:
        self._pages[seed_id] += pages
        self.pages += pages

    def _limit_of(self, seed_id: int) -> int | None:
        return self._own_limits.get(seed_id, self._limit_per_seed)


def _reaches(count: int, limit: int | None) -> bool:
    return limit is not None and count >= limit
