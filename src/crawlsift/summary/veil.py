"""What a contact sheet must not show, and a report that may be mailed not spell out or link to."""

from collections import Counter
from functools import cached_property

from crawlsift.page import Kind, Role
from crawlsift.store.collection import Collection
from crawlsift.urls import duplicate_key, origin_of

# One explicit page does not take a newspaper's links away.
_SHARE_OF_AN_ADULT_SITE = 0.25


class Veil:
    """It covers adult pages, what redirects to them, and all of a site that has many.

    The collection must be :func:`~crawlsift.store.counting.counted`.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def covers(self, url: str | None) -> bool:
        if not (url and self._origins):
            return False
        chain = self._collection.records.redirect_chain(url)
        keys = map(duplicate_key, (url, *(page.location for page in chain if page.location)))
        return any(self._origins.get(origin_of(key)) or self._is_adult(key) for key in keys)

    def name(self, url: str) -> str:
        """A path can be as explicit as a title, so only the host is told."""
        return (origin_of(duplicate_key(url)) or "").partition("://")[2]

    def _is_adult(self, key: str) -> bool:
        query = "SELECT kinds FROM records WHERE key = ?"
        rows = self._collection.database.execute(query, (key,)).fetchall()
        return any(Kind.ADULT in kinds.split() for (kinds,) in rows)

    @cached_property
    def _origins(self) -> dict[str | None, bool]:
        """Those with an adult page, and whether they are covered as a whole."""
        adult, pages = Counter[str | None](), Counter[str | None]()
        for group in self._collection.census.groups():
            is_adult = Kind.ADULT in group.kinds.split()
            if group.role == Role.PAGE and (group.ok or is_adult):
                pages[group.origin or None] += group.size
                adult[group.origin or None] += group.size * is_adult
        return {o: count >= _SHARE_OF_AN_ADULT_SITE * pages[o] for o, count in (+adult).items()}
