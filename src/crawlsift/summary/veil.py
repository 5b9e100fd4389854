"""What a contact sheet must not show, and a report that may be mailed not spell out or link to."""

from functools import cached_property

from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from crawlsift.urls import duplicate_key, origin_of

# One explicit page does not take a newspaper's links away.
_SHARE_OF_AN_ADULT_SITE = 0.25
_IS_ADULT = f"(kinds != '' OR outcome = 'failed') AND kinds LIKE '%{Kind.ADULT}%'"


class Veil:
    """It covers adult pages, what redirects to them, and all of a site that has many."""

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
        rows = self._collection.database.execute(
            f"""SELECT origin, avg(CASE WHEN {_IS_ADULT} THEN 1.0 ELSE 0.0 END) FROM records
                WHERE role = 'page' AND (ok OR {_IS_ADULT}) AND coalesce(origin, '') IN (
                    SELECT coalesce(origin, '') FROM records WHERE {_IS_ADULT}
                ) GROUP BY origin"""
        )
        return {origin: share >= _SHARE_OF_AN_ADULT_SITE for origin, share in rows}
