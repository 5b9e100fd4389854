"""The records that an export considers, each with the decision on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from crawlsift.page import Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.rereading import have_same_bytes
from crawlsift.store.rows import Row
from crawlsift.store.selection import RejectReason, Selection, Selections
from crawlsift.writers.criteria import Criteria


class Change(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"


class ExportEntry(NamedTuple):
    row: Row
    rejection: str | None = None
    change: Change | None = None


def selected(selections: Selections, criteria: Criteria) -> Iterator[ExportEntry]:
    for row in selections.rows(criteria.selection, criteria.before):
        yield ExportEntry(row, criteria.objection(row))


def candidates(selections: Selections, criteria: Criteria) -> Iterator[ExportEntry]:
    """Like :func:`selected`, but with the records that the selection itself leaves out."""
    for row, reason in selections.candidates(criteria.selection, criteria.before):
        if reason is RejectReason.NOT_OK:
            yield ExportEntry(row, _defect(row.page))
        else:
            yield ExportEntry(row, str(reason) if reason else criteria.objection(row))


def changes(
    collection: Collection, selections: Selections, criteria: Criteria
) -> Iterator[ExportEntry]:
    """Yield what turns the export as of ``since`` into that as of ``before``, or of now.

    Files and assets follow, as a recrawl's summary counts them: so an asset is never just added.
    """

    def has_other_text(old: Row, new: Row) -> bool:
        is_same = old.page.text == new.page.text
        return not is_same and collection.versions.has_changed(_whole(old), _whole(new))

    def has_other_bytes(old: Row, new: Row) -> bool:
        return not have_same_bytes(collection, old, new)

    yield from _changes(selections, Selection.KEPT, criteria, has_other_text)
    for entry in _changes(selections, Selection.KEPT_FILES, criteria, has_other_bytes):
        is_new_asset = entry.change is Change.ADDED and entry.row.page.role is Role.ASSET
        if entry.change and not is_new_asset:
            yield entry


def _changes(
    selections: Selections, kept: Selection, criteria: Criteria, differ: Callable[[Row, Row], bool]
) -> Iterator[ExportEntry]:
    then, now = criteria.since, criteria.before
    for row in selections.kept_only_at(kept, now, then):
        old = selections.of_key(row.key, kept, then)
        if objection := criteria.objection(row):
            yield ExportEntry(row, objection)
        elif old is None or criteria.objection(old):
            yield ExportEntry(row, change=Change.ADDED)
        elif differ(old, row):
            yield ExportEntry(row, change=Change.CHANGED)
        else:
            yield ExportEntry(row, "unchanged")
    for old in selections.kept_only_at(kept, then, now):
        new = selections.of_key(old.key, kept, now)
        if not criteria.objection(old) and (new is None or criteria.objection(new)):
            last = selections.of_key(old.key, Selection.LATEST, now) or old
            if last.page.ok and last.page.role is not old.page.role and kept is not Selection.KEPT:
                continue  # It was an asset, and has turned out to be a page.
            # The reader knows the page by its old spelling, and must not take in a 404's text.
            page = replace(last.page, url=old.page.url, text=None, comments=None)
            yield ExportEntry(last._replace(page=page), change=Change.REMOVED)


def _whole(row: Row) -> Page:
    """With its site's repeated blocks, as the recrawl compared it."""
    return row.page if row.has_corrected_text else row.uncorrected


def _defect(page: Page) -> str:
    junk = (problem.kind for problem in page.problems if problem.makes_junk)
    return str(page.reason or next(junk, page.outcome))
