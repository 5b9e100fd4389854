"""Which records count as a collection's pages.

The terminal, the report, the review page and ``export --kind`` all go by what is defined here.

The counts are kept, so that a run pays only for what it has changed. Triggers note each record that
a statement touches, in the same transaction, and :meth:`Census.update` counts those anew. A full
count is the same update with every record noted.
"""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.page import Page, Role
from crawlsift.store.database import Database
from crawlsift.store.memos import Memos
from crawlsift.store.selection import BESIDE, NOW, Selection, has_later, stands
from crawlsift.store.spellings import ROLES, UrlState
from crawlsift.version import SOFTWARE


def _at_present(condition: str) -> str:
    return condition.replace(":before", str(NOW["before"]))


IS_PAGE = "(role = 'page' AND outcome IN ('content', 'unchanged') AND reason IS NULL)"
"""A redirect is no page, even if it is dead, and neither is a failed request."""
IS_CURRENT = _at_present(f"NOT ({has_later('records')} AND EXISTS (SELECT 1 FROM seeds))")
"""In a crawl that is a URL's latest record, so that a page which a retry fixed counts as good.
In an audit it is every record: an old capture that is bad is a finding too."""
IS_COUNTED = f"({IS_PAGE} AND {IS_CURRENT})"
STANDS = _at_present(f"({stands('records')})")
"""It holds its URL's text, though an error or a wall may have come after it."""

NOT_THE_LAST, UNSETTLED = -1, 0
"""The values of :attr:`Group.url_state` that are no state of the queue."""

_CENSUS = "census"
_TAKEN = "SELECT seq FROM changes WHERE is_taken"


def is_page(page: Page) -> bool:
    """:data:`IS_PAGE`, for a record that has been read."""
    return page.role is Role.PAGE and page.has_content


class Group(NamedTuple):
    """A number of records that are alike. Where they have no such text, it is empty."""

    site: str
    origin: str
    role: str
    outcome: str
    reason: str
    ok: bool
    kinds: str
    is_page: bool
    is_current: bool
    rejection: str
    """Why the default export leaves them out, if they are pages."""
    is_fate: bool
    """Each is the latest record of a URL that has no text."""
    is_visit: bool
    """Each is a page with a date, and if it is missing then it was once there."""
    url_state: int
    """For the last record of each URL, the state in which the queue is done with that."""
    copy_of: str
    """The origin of the page that they duplicate, if that is another."""
    size: int

    @property
    def is_content(self) -> bool:
        return self.role in (Role.PAGE, Role.FILE, Role.ASSET)


_TRAITS = ", ".join(Group._fields[:-1])
_IS_FATE = f"""role NOT IN {BESIDE} AND NOT (role = 'page' AND ok) AND NOT {has_later("records")}
AND NOT EXISTS (
    SELECT 1 FROM records AS good WHERE good.key = records.key AND {stands("good")})"""
_IS_VISIT = f"""{IS_PAGE} AND fetched_us > 0
AND (coalesce(status, 200) NOT IN (404, 410) OR EXISTS (
    SELECT 1 FROM records AS good
    WHERE good.key = records.key AND good.fetched_us < records.fetched_us AND good.ok))"""
# No trigger watches a URL until it has come this far, since most never do.
_URL_STATE = f"""CASE WHEN role IN {BESIDE} OR is_followed AND EXISTS (
    SELECT 1 FROM records AS later WHERE later.key = records.key AND later.role NOT IN {BESIDE}
    AND (later.fetched_us, later.seq) > (records.fetched_us, records.seq)
) THEN {NOT_THE_LAST} ELSE coalesce((
    SELECT state FROM urls WHERE urls.key = records.key AND state >= {UrlState.DEFERRED}
    AND refusal IS NULL AND urls.role != {ROLES.index(Role.PROBE)}
), {UNSETTLED}) END"""
_COPY_OF = """SELECT head.origin FROM records AS head
    WHERE head.id = records.duplicate_of AND head.origin != records.origin"""
_COUNT = _at_present(f"""
INSERT INTO census (seq, turn, fetched_us, {_TRAITS})
SELECT seq, :turn, fetched_us, site, coalesce(origin, ''), role, outcome, coalesce(reason, ''), ok,
    kinds, {IS_PAGE}, {IS_CURRENT},
    coalesce(CASE WHEN {Selection.KEPT.candidates} THEN {Selection.KEPT.reason} END, ''),
    {_IS_FATE}, {_IS_VISIT}, {_URL_STATE}, coalesce(({_COPY_OF}), '')
FROM records WHERE seq IN ({_TAKEN})""")
# How a record counts depends on the others of its URL, and on the records of its duplicates' URLs.
_TAKE_OTHERS_OF_URLS = f"""
INSERT INTO changes (seq, is_taken) SELECT seq, TRUE FROM records
WHERE key IN (SELECT key FROM records WHERE seq IN ({_TAKEN}))"""
_TAKE_DUPLICATES = f"""
INSERT INTO changes (seq, is_taken) SELECT seq, TRUE FROM records WHERE cluster IN (
    SELECT cluster FROM changes WHERE is_taken
    UNION SELECT cluster FROM records WHERE seq IN ({_TAKEN})
)"""
_ADD_TO_TOTALS = f"""
INSERT INTO totals SELECT {_TRAITS}, :sign * count(*) FROM census WHERE seq IN ({_TAKEN})
GROUP BY {_TRAITS} ON CONFLICT ({_TRAITS}) DO UPDATE SET size = totals.size + excluded.size"""


class Census:
    """Read it inside :func:`crawlsift.store.counting.counted`."""

    def __init__(self, database: Database, memos: Memos) -> None:
        self._database = database
        self._memos = memos

    @property
    def turn(self) -> int:
        """It rises with each update, and marks the rows that this one has counted."""
        return int(self._memos.value(_CENSUS) or 0)

    def turn_of(self, origin: str) -> int:
        """Return when any record of an origin was last counted."""
        query = "SELECT max(turn) FROM census WHERE origin = ?"
        return int(self._database.execute(query, (origin,)).fetchone()[0] or 0)

    def count_sites(self) -> int:
        return int(self._database.execute("SELECT count(DISTINCT site) FROM totals").fetchone()[0])

    def each_group(self) -> Iterator[Group]:
        return map(Group._make, self._database.execute(f"SELECT {_TRAITS}, size FROM totals"))

    def groups(self) -> list[Group]:
        query = f"SELECT {_TRAITS}, size FROM totals ORDER BY {_TRAITS}"
        return list(map(Group._make, self._database.execute(query)))

    def is_behind(self) -> bool:
        has_changes = self._database.execute("SELECT 1 FROM changes LIMIT 1").fetchone()
        return has_changes is not None or self._memos.stamp(_CENSUS) != self._basis()

    def update(self) -> None:
        """One that is cut short leaves no basis, and so the next counts everything."""
        execute, basis, turn = self._database.execute, self._basis(), self.turn + 1
        is_sound = self._memos.stamp(_CENSUS) == basis
        self._memos.put(_CENSUS, None, turn)
        execute("UPDATE changes SET is_taken = TRUE")  # Other runs may go on adding to them.
        if is_sound:
            execute(_TAKE_OTHERS_OF_URLS)
            execute(_TAKE_DUPLICATES)
            execute(_ADD_TO_TOTALS, {"sign": -1})
            execute(f"DELETE FROM census WHERE seq IN ({_TAKEN})")
        else:
            execute("INSERT INTO changes (seq, is_taken) SELECT seq, TRUE FROM records")
            execute("DELETE FROM memos WHERE name != ?", (_CENSUS,))
            execute("DELETE FROM totals")
            execute("DELETE FROM census")
        execute(_COUNT, {"turn": turn})
        execute(_ADD_TO_TOTALS, {"sign": 1})
        execute("DELETE FROM totals WHERE size = 0")
        execute("DELETE FROM changes WHERE is_taken")
        self._memos.put(_CENSUS, basis, turn)

    def _basis(self) -> list[object]:
        """What all counts rest on: a release's definitions, and whether this is a crawl."""
        has_seeds = self._database.execute("SELECT 1 FROM seeds LIMIT 1").fetchone() is not None
        return [SOFTWARE, has_seeds]
