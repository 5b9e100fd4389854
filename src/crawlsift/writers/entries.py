"""The records that an export considers, each with the decision on it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, Self

from crawlsift.page import Page, Role
from crawlsift.store.collection import Collection
from crawlsift.store.opt_outs import OptOuts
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
    if criteria.drops_opt_outs:  # A duplicate may have to stand in.
        return candidates(selections, criteria)
    rows = selections.rows(criteria.selection, criteria.before)
    return (ExportEntry(row, criteria.objection(row)) for row in rows)


def candidates(selections: Selections, criteria: Criteria) -> Iterator[ExportEntry]:
    """Like :func:`selected`, but with the records that the selection itself leaves out."""
    for row, reason in _with_reasons(selections, criteria, criteria.selection, criteria.before):
        if reason is RejectReason.NOT_OK:
            yield ExportEntry(row, _defect(row.page))
        else:
            yield ExportEntry(row, str(reason) if reason else criteria.objection(row))


def selections_of(
    collection: Collection, moment: datetime | None, *, keep_repeated: bool
) -> Selections:
    """Their records have the opt-outs that were known at some moment, or are by now."""
    return Selections(
        collection.database,
        collection.omissions,
        keep_repeated=keep_repeated,
        with_opt_out=OptOuts(collection, moment).on_row,
    )


def _with_reasons(
    selections: Selections, criteria: Criteria, selection: Selection, before: datetime | None
) -> Iterator[tuple[Row, RejectReason | None]]:
    """A page that is left out for its opt-out displaces no duplicate, as with noindex."""

    @lru_cache(maxsize=4096)
    def first_without_opt_out(cluster: str | None) -> int | None:
        twins = selections.best_first(cluster, before)
        return next((twin.seq for twin in twins if not twin.page.opt_out), None)

    for row, reason in selections.candidates(selection, before):
        is_in_doubt = criteria.drops_opt_outs and reason is RejectReason.DUPLICATE
        stands_alone = is_in_doubt and (
            row.page.opt_out or first_without_opt_out(selections.cluster_of(row)) == row.seq
        )
        yield row, None if stands_alone else reason


class _KeptAt:
    """The records that a selection keeps at one time."""

    def __init__(
        self, selections: Selections, criteria: Criteria, kept: Selection, moment: datetime | None
    ) -> None:
        self.selections, self.kept, self.moment = selections, kept, moment

    def apart_from(self, other: Self) -> Iterator[Row]:
        return self.selections.kept_only_at(self.kept, self.moment, other.moment)

    def of_key(self, key: str) -> Row | None:
        return self.selections.of_key(key, self.kept, self.moment)


class _KeptUnderOptOuts(_KeptAt):
    """A site's word changes what is kept without any new record of its pages."""

    def __init__(
        self, selections: Selections, criteria: Criteria, kept: Selection, moment: datetime | None
    ) -> None:
        super().__init__(selections, criteria, kept, moment)
        self._states = bytearray()
        """For each record: 0 if it is not kept, 1 if it is, and 2 if it is but objects."""
        for row, reason in _with_reasons(selections, criteria, kept, moment):
            self._states.extend(bytes(row.seq - len(self._states)))
            self._states.append(0 if reason else 1 + bool(row.page.opt_out))

    def apart_from(self, other: Self) -> Iterator[Row]:
        for seq, state in enumerate(self._states):
            if state and state != other._state(seq):
                yield self.selections.with_seq(seq)

    def of_key(self, key: str) -> Row | None:
        return next((row for row in self.selections.of_url(key) if self._state(row.seq)), None)

    def _state(self, seq: int) -> int:
        return self._states[seq] if seq < len(self._states) else 0


def changes(
    collection: Collection, criteria: Criteria, *, keep_repeated: bool
) -> Iterator[ExportEntry]:
    """Yield what turns the export as of ``since`` into that as of ``before``, or of now.

    Files and assets follow, as a recrawl's summary counts them: so an asset is never just added.
    """

    def has_other_text(old: Row, new: Row) -> bool:
        is_same = old.page.text == new.page.text
        return not is_same and collection.versions.has_changed(_whole(old), _whole(new))

    def has_other_bytes(old: Row, new: Row) -> bool:
        return not have_same_bytes(collection, old, new)

    def at(moment: datetime | None, kept: Selection) -> _KeptAt:
        selections = selections_of(collection, moment, keep_repeated=keep_repeated)
        view = _KeptUnderOptOuts if criteria.drops_opt_outs else _KeptAt
        return view(selections, criteria, kept, moment)

    then, now = criteria.since, criteria.before
    pages, files = Selection.KEPT, Selection.KEPT_FILES
    yield from _changes(at(then, pages), at(now, pages), criteria, has_other_text)
    for entry in _changes(at(then, files), at(now, files), criteria, has_other_bytes):
        is_new_asset = entry.change is Change.ADDED and entry.row.page.role is Role.ASSET
        if entry.change and not is_new_asset:
            yield entry


def _changes(
    then: _KeptAt, now: _KeptAt, criteria: Criteria, differ: Callable[[Row, Row], bool]
) -> Iterator[ExportEntry]:
    for row in now.apart_from(then):
        old = then.of_key(row.key)
        if objection := criteria.objection(row):
            yield ExportEntry(row, objection)
        elif old is None or criteria.objection(old):
            yield ExportEntry(row, change=Change.ADDED)
        elif differ(old, row):
            yield ExportEntry(row, change=Change.CHANGED)
        else:
            yield ExportEntry(row, "unchanged")
    for old in then.apart_from(now):
        new = now.of_key(old.key)
        if not criteria.objection(old) and (new is None or criteria.objection(new)):
            last = now.selections.of_key(old.key, Selection.LATEST, now.moment) or old
            has_other_role = last.page.ok and last.page.role is not old.page.role
            if has_other_role and now.kept is not Selection.KEPT:
                continue  # It was an asset, and has turned out to be a page.
            # The reader knows the page by its old spelling, and must not take in a 404's text.
            page = replace(last.page, url=old.page.url, text=None)
            yield ExportEntry(last._replace(page=page), change=Change.REMOVED)


def _whole(row: Row) -> Page:
    """With its site's repeated blocks, as the recrawl compared it."""
    return row.page if row.has_corrected_text else row.uncorrected


def _defect(page: Page) -> str:
    junk = (problem.kind for problem in page.problems if problem.makes_junk)
    return str(page.reason or next(junk, page.outcome))
