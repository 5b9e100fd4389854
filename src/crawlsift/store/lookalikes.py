"""Groups of look-alikes, as the report lists them and as the review page judges them.

Pages with a major problem are alike if they share kind, status and the pattern of their title.
Their groups have negative numbers. Any other record goes by its likeness, which is never negative.
"""

import hashlib
import re

from crawlsift.analysis.corrections import major_kinds
from crawlsift.analysis.volatile import without_echo, without_stamps
from crawlsift.page import Kind, Page
from crawlsift.store.census import IS_COUNTED, is_page
from crawlsift.store.database import Database
from crawlsift.store.rows import Row, kinds_column, page_without_text
from crawlsift.urls import origin_of, split, without_www

IS_GROUPED_BY_PROBLEM = f"kinds != '' AND kinds != '{Kind.INCOMPLETE}' AND {IS_COUNTED}"

_NUMBER = re.compile(r"\d+")
# A page of these kinds has its own title. One of the others is a notice, whose title tells which.
_WITH_OWN_TITLE = (Kind.TRUNCATED, Kind.ADS, Kind.POPUP, Kind.ADULT, Kind.UNRENDERED, Kind.PAYWALL)
_MOST_REMEMBERED = 500_000
_RECORDS_AT_ONCE = 500


def leading_kind(kinds: str) -> str:
    """Of a page's major problems, return the one that says best why it is junk."""
    vague: tuple[str, ...] = (Kind.ERROR, Kind.TRUNCATED, Kind.ADULT, Kind.POPUP, Kind.INCOMPLETE)
    return min(kinds.split(), key=lambda k: vague.index(k) if k in vague else -1, default="unknown")


def is_grouped_by_problem(page: Page) -> bool:
    """That the archive lacks a page's pictures says nothing of what the page is like."""
    return is_page(page) and bool(major_kinds(page) - {Kind.INCOMPLETE})


def problem_group(page: Page, key: str) -> int:
    kind = leading_kind(kinds_column(page))
    mark = _title_pattern(page, key) if kind not in _WITH_OWN_TITLE else None
    signature = f"{kind}\n{page.status}\n{mark or page.seed or origin_of(key)}"
    digest = hashlib.blake2b(signature.encode(errors="replace"), digest_size=7).digest()
    return ~int.from_bytes(digest)


def group_of(row: Row) -> int | None:
    return problem_group(row.page, row.key) if is_grouped_by_problem(row.page) else row.likeness


class LookalikeFinder:
    """No column holds a problem page's group, so each record is read once and then remembered."""

    def __init__(self) -> None:
        self._groups: dict[int, int] = {}

    def others(self, database: Database, row: Row) -> list[str]:
        """Return the ids of the other records in a record's group."""
        group = group_of(row)
        if group is None or group >= 0:
            query = "SELECT id FROM records WHERE likeness = ? AND seq != ? ORDER BY key"
            return [name for (name,) in database.execute(query, (group, row.seq))]
        candidates = database.execute(
            f"""SELECT id, kinds, likeness FROM records WHERE {IS_GROUPED_BY_PROBLEM} AND seq != ?
                AND coalesce(status, 0) = ? AND kinds LIKE ?""",
            (row.seq, row.page.status or 0, f"%{leading_kind(kinds_column(row.page))}%"),
        )
        # A record's group can change only with its kinds or its title, which is in its likeness.
        states = {candidate[0]: hash(tuple(candidate)) for candidate in candidates}
        known = self._groups if len(self._groups) < _MOST_REMEMBERED else {}
        unread = [name for name, state in states.items() if state not in known]
        for start in range(0, len(unread), _RECORDS_AT_ONCE):
            names = unread[start : start + _RECORDS_AT_ONCE]
            for name, key, record, correction in database.execute(
                f"""SELECT id, key, record, correction FROM records
                    WHERE id IN ({", ".join("?" * len(names))})""",
                names,
            ).fetchall():
                known[states[name]] = problem_group(page_without_text(record, correction), key)
        self._groups = known
        return [name for name, state in states.items() if known[state] == group]


def _title_pattern(page: Page, key: str) -> str:
    """Return the title without what differs between hosts, URLs and requests."""
    title = without_stamps(without_echo(page.title or "", page.url)).lower()
    if origin_of(key):
        hostname = split(key).hostname
        title = title.replace(hostname, "").replace(without_www(hostname), "")
    return _NUMBER.sub("0", title).strip()[:200]
