"""What a report asks about a whole collection. Nothing here writes."""

from collections import Counter
from typing import NamedTuple

from crawlsift.page import Role
from crawlsift.store.census import UNSETTLED, Group
from crawlsift.store.collection import Collection
from crawlsift.store.queue import OF_ANY_SEED
from crawlsift.store.spellings import ROLES, UrlState

_PROBE = ROLES.index(Role.PROBE)
_IN_ANY_STATE = f"{OF_ANY_SEED} AND state IN ({', '.join(map(str, UrlState))})"
_DATED_PAGES = "census WHERE is_page AND fetched_us > 0"
_VISITS = "census INDEXED BY visits WHERE is_visit AND site = :site"


class Period(NamedTuple):
    """A number of alike pages that were captured at about one time."""

    start_us: int
    end_us: int
    ok: bool
    kinds: str
    size: int


class ReportQueries:
    """They go by the census, and by ranges of indexes. None reads every record."""

    def __init__(self, collection: Collection) -> None:
        self._database = collection.database
        self.groups: list[Group] = collection.census.groups()

    def urls_without_record(self) -> dict[str, int]:
        """Count them under their refusals, as "shelved" and as "queued"."""
        counts = self._all_urls()
        if not counts:
            return {}
        for group in self.groups:
            if group.url_state > UNSETTLED:
                counts[_standing(group.url_state, None)] -= group.size
        for state, refusal, size in self._database.execute(
            f"""SELECT state, refusal, count(*) FROM census CROSS JOIN records CROSS JOIN urls
                WHERE url_state = {UNSETTLED} AND records.seq = census.seq
                AND urls.key = records.key AND urls.role != {_PROBE} GROUP BY 1, 2"""
        ):
            counts[_standing(state, refusal)] -= size
        return dict(sorted((+counts).items()))

    def _all_urls(self) -> Counter[str]:
        """To group the queued ones would take ten times as long as to subtract the others."""
        counts = Counter(queued=self._database.execute("SELECT count(*) FROM urls").fetchone()[0])
        for condition in (
            f"{_IN_ANY_STATE} AND refusal > ''",
            f"{_IN_ANY_STATE} AND refusal IS NULL AND role = {_PROBE}",
            f"""{OF_ANY_SEED} AND state = {UrlState.SUSPENDED} AND refusal IS NULL
                AND role != {_PROBE}""",
        ):
            for state, refusal, role, size in self._database.execute(
                f"""SELECT state, refusal, role, count(*) FROM urls WHERE {condition}
                    GROUP BY seed_id, state, refusal, role"""
            ):
                counts["queued"] -= size
                counts[_standing(state, refusal)] += size * (role != _PROBE)
        return +counts

    def span(self) -> tuple[int, int] | None:
        """Return the times of the first and the last page."""
        ends = (
            self._database.execute(
                f"SELECT {end}(fetched_us) FROM {_DATED_PAGES} AND ok = ?", (ok,)
            ).fetchone()[0]
            for end in ("min", "max")
            for ok in (False, True)
        )
        moments = list(filter(None, ends))
        return (min(moments), max(moments)) if moments else None

    def pages_between(self, start_us: int, end_us: int) -> tuple[int, dict[str, int]]:
        """Count the good ones, and the others by their kinds."""
        pages = "census WHERE is_page AND ok = ? AND fetched_us >= ? AND fetched_us < ?"
        span = max(start_us, 1), end_us
        good = self._database.execute(f"SELECT count(*) FROM {pages}", (True, *span)).fetchone()
        query = f"SELECT kinds, count(*) FROM {pages} GROUP BY kinds ORDER BY kinds"
        return good[0], dict(self._database.execute(query, (False, *span)).fetchall())

    def last_periods(self, site: str, length_us: int, good_pages: int) -> list[Period]:
        """Return a site's last ones in order: enough to hold more than so many good pages."""
        (start_us,) = self._database.execute(
            f"SELECT fetched_us FROM {_VISITS} AND ok ORDER BY fetched_us DESC LIMIT 1 OFFSET :n",
            {"site": site, "n": good_pages},
        ).fetchone() or (0,)
        rows = self._database.execute(
            f"""SELECT min(fetched_us), max(fetched_us), ok, kinds, count(*) FROM {_VISITS}
                AND fetched_us >= :start GROUP BY fetched_us / {length_us:d}, ok, kinds
                ORDER BY 1, ok, kinds""",
            {"site": site, "start": start_us - start_us % length_us},
        )
        return [Period(*row) for row in rows]


def _standing(state: int, refusal: str | None) -> str:
    return refusal or ("shelved" if state == UrlState.SUSPENDED else "queued")
