"""Page limits that are met exactly, although many pages are under way at once."""

from collections import Counter
from collections.abc import Mapping

from crawlsift.request import Request


class PageBudget:
    """Whether a request yields a page shows only later, so each one reserves a place."""

    def __init__(
        self, limit: int | None, limit_per_seed: int | None, own_limits: Mapping[int, int]
    ) -> None:
        self.pages = 0
        self._limit = self._overall_limit = limit
        self._limit_per_seed, self._own_limits = limit_per_seed, own_limits
        self._pages: Counter[int] = Counter()
        self._reserved: Counter[int] = Counter()
        self._reservations: set[Request] = set()

    @property
    def is_spent(self) -> bool:
        return _reaches(self.pages, self._limit)

    @property
    def is_limited(self) -> bool:
        return bool(self._limit or self._limit_per_seed or self._own_limits)

    def is_spent_for(self, seed_id: int) -> bool:
        return self.is_spent or _reaches(self._pages[seed_id], self._limit_of(seed_id))

    def recount(self, pages_by_seed: Mapping[int, int]) -> None:
        self._pages = Counter(pages_by_seed)
        self.pages = self._pages.total()

    def allow(self, pages: int) -> None:
        """Pay for so many pages beyond those done or under way, and no more for now."""
        limit = self.pages + len(self._reservations) + pages
        self._limit = min(limit, self._overall_limit or limit)

    def reserve(self, request: Request) -> bool:
        """Take a place, unless all that are left are reserved."""
        seed_id = request.seed_id
        for_seed = self._pages[seed_id] + self._reserved[seed_id]
        in_all = self.pages + len(self._reservations)
        if _reaches(in_all, self._limit) or _reaches(for_seed, self._limit_of(seed_id)):
            return False
        self._reserved[seed_id] += request not in self._reservations
        self._reservations.add(request)
        return True

    def release(self, request: Request) -> None:
        """Free the place of a request, if it has one."""
        self._reserved[request.seed_id] -= request in self._reservations
        self._reservations.discard(request)

    def count_pages(self, seed_id: int, pages: int) -> None:
        self._pages[seed_id] += pages
        self.pages += pages

    def _limit_of(self, seed_id: int) -> int | None:
        return self._own_limits.get(seed_id, self._limit_per_seed)


def _reaches(count: int, limit: int | None) -> bool:
    return limit is not None and count >= limit
