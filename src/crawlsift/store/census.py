"""Which records count as a collection's pages.

The terminal, the report, the review page and ``export --kind`` all go by what is defined here.
"""

from typing import NamedTuple

from crawlsift.page import Page, Role
from crawlsift.store.database import Database
from crawlsift.store.selection import NOW, RejectReason, Selection, has_later


def _at_present(condition: str) -> str:
    return condition.replace(":before", str(NOW["before"]))


IS_PAGE = "(role = 'page' AND outcome IN ('content', 'unchanged') AND reason IS NULL)"
"""A redirect is no page, even if it is dead, and neither is a failed request."""
IS_CURRENT = _at_present(f"NOT ({has_later('records')} AND EXISTS (SELECT 1 FROM seeds))")
"""In a crawl that is a URL's latest record, so that a page which a retry fixed counts as good.
In an audit it is every record: an old capture that is bad is a finding too."""
IS_COUNTED = f"({IS_PAGE} AND {IS_CURRENT})"


def is_page(page: Page) -> bool:
    """:data:`IS_PAGE`, for a record that has been read."""
    return page.role is Role.PAGE and page.has_content


class RecordGroup(NamedTuple):
    """A number of records that are alike."""

    site: str
    role: str
    outcome: str
    reason: str | None
    ok: bool
    kinds: str
    is_page: bool
    is_current: bool
    rejection: RejectReason | None
    """Why the default export leaves them out, if they are pages."""
    size: int


def record_groups(database: Database) -> list[RecordGroup]:
    rows = database.execute(
        f"""SELECT site, role, outcome, reason, ok, kinds, {IS_PAGE}, {IS_CURRENT},
                CASE WHEN {Selection.KEPT.candidates} THEN {Selection.KEPT.reason} END, count(*)
            FROM records WHERE {Selection.LATEST.candidates} GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9""",
        NOW,
    )
    return [
        RecordGroup._make([*columns, rejection and RejectReason(rejection), size])
        for *columns, rejection, size in rows
    ]
