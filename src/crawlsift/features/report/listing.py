"""The records with problems, and the redirects, as the report has last read them.

Only those that the census has counted since are read again.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawlsift.capture import Reason
from crawlsift.page import Kind, Outcome, Page, Problem, Severity
from crawlsift.store.database import Database
from crawlsift.store.lookalikes import is_grouped_by_problem, leading_kind, problem_group
from crawlsift.store.rows import kinds_column, page_without_text
from crawlsift.store.selection import NOW, has_later
from crawlsift.urls import duplicate_key
from crawlsift.writers.spreadsheet import csv_line

FAULT_COLUMNS = (
    "url",
    "site",
    "fetched_at",
    "role",
    "status",
    "problem",
    "title",
    "evidence",
    "id",
)
CHANGED = "SELECT seq FROM census WHERE turn > :since"

_BATCH_SIZE = 1000
_IS_CONTENT = "role IN ('page', 'file', 'asset')"
_FAULTS = f"""
SELECT seq, key, site, record, correction, NOT {has_later("records")}, EXISTS (
    SELECT 1 FROM records AS shown WHERE shown.key = records.key AND shown.role = 'rendering'
) FROM records"""
# These say something about the crawler or its welcome, and nothing about the link.
_REFUSING_STATUSES = (401, 403, 407, 429, 451)
_OWN_FAILURES = (
    Reason.ANALYSIS,
    Reason.TOO_LARGE,
    Reason.DECODE,
    Reason.PROXY,
    Reason.ROBOTS_UNAVAILABLE,
)


class Fault(NamedTuple):
    """A record with a major problem, or of a failure."""

    seq: int
    key: str
    url: str | None
    site: str
    cause: str | None
    """Why a link to it is broken, if it is."""
    look: int | None
    """Its group of look-alikes."""
    kind: str
    has_rendering: bool
    line: bytes
    """Its row of problems.csv."""


class Listing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, since: int) -> None:
        """``since`` is a turn of the census."""
        for table in ("listed_faults", "listed_redirects"):
            self._database.execute(
                f"DELETE FROM {table} WHERE seq IN ({CHANGED})", {"since": since}
            )
        is_fault = "is_current AND (kinds != '' OR outcome = 'failed')"
        for rows in self._changed(since, is_fault, f"{_FAULTS} WHERE TRUE"):
            self._database.executemany(
                "INSERT INTO listed_faults VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [_fault(*row) for row in rows],
            )
        query = f"SELECT seq, key, record FROM records WHERE NOT {has_later('records')}"
        for rows in self._changed(since, "outcome = 'redirect'", query):
            self._database.executemany(
                "INSERT INTO listed_redirects VALUES (?, ?, ?, ?)",
                [_redirect(*row) for row in rows],
            )

    def faults(self) -> Iterator[Fault]:
        query = f"SELECT * FROM listed_faults WHERE seq > ? ORDER BY seq LIMIT {_BATCH_SIZE}"
        seq = 0
        while rows := self._database.execute(query, (seq,)).fetchall():
            seq = rows[-1][0]
            yield from map(Fault._make, rows)

    def redirects_to(self, keys: list[str]) -> Iterator[tuple[str, str, str]]:
        """Yield the key, the URL and the target's key of each."""
        for start in range(0, len(keys), _BATCH_SIZE):
            batch = keys[start : start + _BATCH_SIZE]
            yield from self._database.execute(
                f"""SELECT key, url, target FROM listed_redirects
                    WHERE target IN ({", ".join("?" * len(batch))}) ORDER BY seq DESC""",
                batch,
            ).fetchall()

    def _changed(self, since: int, condition: str, query: str) -> Iterator[list[Any]]:
        found = self._database.execute(
            f"{CHANGED} AND {_IS_CONTENT} AND {condition}", {"since": since}
        )
        numbers = [str(seq) for (seq,) in found]
        for start in range(0, len(numbers), _BATCH_SIZE):
            batch = ", ".join(numbers[start : start + _BATCH_SIZE])
            yield self._database.execute(f"{query} AND seq IN ({batch})", NOW).fetchall()


def major_problems(page: Page) -> list[Problem]:
    return [problem for problem in page.problems if problem.severity is Severity.MAJOR]


def _fault(
    seq: int, key: str, site: str, record: str, correction: str | None, *flags: bool
) -> Fault:
    page, (is_latest, has_rendering) = page_without_text(record, correction), map(bool, flags)
    cause = _cause(page) if is_latest else None
    look = problem_group(page, key) if is_grouped_by_problem(page) else None
    kind = leading_kind(kinds_column(page))
    url = page.url and _storable(page.url)
    return Fault(seq, key, url, site, cause, look, kind, has_rendering, _line(page, site))


def _redirect(seq: int, key: str, record: str) -> tuple[int, str, str, str]:
    page = json.loads(record)
    return seq, key, _storable(page["url"]), duplicate_key(page["location"] or "")


def _storable(url: str) -> str:
    """An archive's URL may have bytes that are no UTF-8."""
    return url.encode(errors="replace").decode()


def _line(page: Page, site: str) -> bytes:
    problems = major_problems(page)
    moment = page.fetched_at and f"{page.fetched_at.isoformat()[:19]}Z"
    what = page.reason or " ".join(problem.kind for problem in problems)
    evidence = page.detail or "; ".join(line for problem in problems for line in problem.evidence)
    return csv_line(
        (page.url, site, moment, page.role, page.status, what, page.title, evidence, page.id)
    )


def _cause(page: Page) -> str | None:
    if page.outcome is Outcome.FAILED:
        return None if page.reason in _OWN_FAILURES else page.reason
    kinds = {problem.kind for problem in major_problems(page)}
    if page.status in _REFUSING_STATUSES or kinds & {Kind.CAPTCHA, Kind.LOGIN_WALL}:
        return None
    if (page.status or 200) >= 400:
        return f"HTTP {page.status}"
    if Kind.PLACEHOLDER in kinds:
        return "placeholder"
    return "soft error" if Kind.ERROR in kinds else None
