"""What a report asks about a whole collection. Nothing here writes."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.page import Page, Role
from crawlsift.store.census import IS_CURRENT, IS_PAGE
from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row, page_without_text, read_rows
from crawlsift.store.selection import BESIDE, NOW, has_later, stands
from crawlsift.store.spellings import ROLES, UrlState

_BATCH_SIZE = 1000
# The empty string has SQLite sort the keys, which is quicker than going by their index.
_URLS_WITH_RECORD = f"""(
    SELECT key || '' AS key FROM records WHERE role NOT IN {BESIDE} GROUP BY 1
) AS recorded JOIN urls USING (key)"""


class ProblemRecord(NamedTuple):
    """A record with a major problem, or of a failure. Its page is without text."""

    seq: int
    key: str
    site: str
    page: Page
    is_latest: bool
    has_rendering: bool


class Fate(NamedTuple):
    """A number of URLs whose latest records are alike."""

    role: str
    outcome: str
    reason: str | None
    ok: bool
    kinds: str
    size: int


class Period(NamedTuple):
    """A number of alike pages that were captured at about one time."""

    site: str
    start_us: int
    end_us: int
    ok: bool
    kinds: str
    size: int


class ReportQueries:
    def __init__(self, collection: Collection) -> None:
        self._database = collection.database

    def urls_without_text(self) -> list[Fate]:
        rows = self._database.execute(
            f"""SELECT role, outcome, reason, ok, kinds, count(*) FROM records
                WHERE role NOT IN {BESIDE} AND NOT (role = 'page' AND ok)
                AND NOT {has_later("records")} AND NOT EXISTS (
                    SELECT 1 FROM records AS good WHERE good.key = records.key AND {stands("good")}
                ) GROUP BY 1, 2, 3, 4, 5""",
            NOW,
        )
        return [Fate(*row) for row in rows]

    def urls_without_record(self) -> dict[str, int]:
        """Count them under their refusals, as "shelved" and as "queued"."""
        # Most URLs have none, so it is the others that are looked up.
        return self._count_urls("urls") - self._count_urls(_URLS_WITH_RECORD)

    def _count_urls(self, source: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for state, refusal, size in self._database.execute(
            f"""SELECT state, refusal, count(*) FROM {source}
                WHERE role != {ROLES.index(Role.PROBE)} GROUP BY seed_id, state, refusal"""
        ):
            counts[refusal or ("shelved" if state == UrlState.SUSPENDED else "queued")] += size
        return counts

    def faults(self) -> Iterator[ProblemRecord]:
        query = f"""
            SELECT seq, key, site, record, correction, NOT {has_later("records")}, EXISTS (
                SELECT 1 FROM records AS shown
                WHERE shown.key = records.key AND shown.role = 'rendering'
            ) FROM records
            WHERE seq > :seq AND role IN ('page', 'file', 'asset')
            AND (kinds != '' OR outcome = 'failed') AND {IS_CURRENT}
            ORDER BY seq LIMIT {_BATCH_SIZE}"""
        seq = 0
        while rows := self._database.execute(query, NOW | {"seq": seq}).fetchall():
            for seq, key, site, record, correction, *flags in rows:
                yield ProblemRecord(
                    seq, key, site, page_without_text(record, correction), *map(bool, flags)
                )

    def row(self, seq: int) -> Row:
        return read_rows(self._database, "seq = :seq", {"seq": seq})[0]

    def span(self) -> tuple[int, int] | None:
        """Return the times of the first and the last page."""
        first, last = self._database.execute(
            f"""SELECT min(fetched_us), max(fetched_us) FROM records
                WHERE {IS_PAGE} AND fetched_us > 0"""
        ).fetchone()
        return None if first is None else (first, last)

    def periods(self, length_us: int) -> list[Period]:
        """Count the pages of all sites together."""
        rows = self._database.execute(
            f"""SELECT min(fetched_us), max(fetched_us), ok, kinds, count(*) FROM records
                WHERE {IS_PAGE} AND fetched_us > 0
                GROUP BY fetched_us / {length_us:d}, ok, kinds"""
        )
        return [Period("", *row) for row in rows]

    def periods_by_site(self, length_us: int) -> Iterator[Period]:
        """Yield each site's in order. A missing page counts only if it was once there."""
        rows = self._database.execute(
            f"""SELECT site, min(fetched_us), max(fetched_us), ok, kinds, count(*) FROM records
                WHERE {IS_PAGE} AND fetched_us > 0 AND (
                    coalesce(status, 200) NOT IN (404, 410) OR EXISTS (
                        SELECT 1 FROM records AS good WHERE good.key = records.key
                        AND good.fetched_us < records.fetched_us AND good.ok
                    )
                ) GROUP BY site, fetched_us / {length_us:d}, ok, kinds ORDER BY 1, 2"""
        )
        return (Period(*row) for row in rows)
