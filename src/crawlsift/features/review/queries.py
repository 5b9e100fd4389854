"""Looking through a collection's pages, a short stretch at a time.

An index for every filter would tax every crawl. So a search walks one of the indexes that are
there anyway, and each step is bounded: whoever asks can stop at any time, and go on later.
"""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crawlsift.page import Kind
from crawlsift.store.census import IS_COUNTED
from crawlsift.store.collection import Collection
from crawlsift.store.lookalikes import IS_GROUPED_BY_PROBLEM
from crawlsift.store.model_changes import read_changes
from crawlsift.store.rows import Row, read_rows

SearchPosition = Sequence[int | str]
"""The values that a search is ordered by, of the last record that it looked at."""

_STRETCH, _IDS_AT_ONCE = 4000, 500
_IS_JUDGED = """role = 'page'
    AND (outcome IN ('content', 'unchanged') OR kinds != '' OR correction IS NOT NULL)"""
# A correction of the text alone begins so. See rows.Overlay.
_AWAITS_A_VERDICT = (
    "certainty IS NOT NULL AND substr(coalesce(correction, '[null'), 1, 5) = '[null'"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    is_queue: bool = False
    """Only doubtful verdicts, the least certain first."""
    is_corrected: bool = False
    is_counted: bool | None = None
    """Among the pages that the summary and the report count."""
    is_retrained: bool = False
    likeness: int | None = None
    """A group of look-alikes."""
    key_prefix: str | None = None
    ok: bool | None = None
    kind: Kind | None = None
    hints: tuple[str, ...] = ()
    """Words in small letters. Records that lack one may be passed over."""

    def is_sound(self, place: object) -> bool:
        """Tell whether the search can start at a place that came from outside."""
        if self.likeness is not None and not _fits(self.likeness, "likeness"):
            return False
        order = _index_for(self)[1]
        if not isinstance(place, list):
            return place is None
        return len(place) == len(order) and all(map(_fits, place, order))


class Stretch(NamedTuple):
    rows: list[Row]
    end: SearchPosition | None
    """None if the search is over."""


class VerdictCount(NamedTuple):
    ok: bool
    kinds: str
    is_doubtful: bool
    is_corrected: bool
    is_counted: bool
    size: int


class Catalog:
    def __init__(self, collection: Collection) -> None:
        self._database, self._path = collection.database, collection.path

    def last_seq(self) -> int:
        return int(self._database.execute("SELECT max(seq) FROM records").fetchone()[0] or 0)

    def search(self, search: Search, after: SearchPosition | None, most: int) -> Stretch:
        """Return some matches, possibly none, and the place to go on from."""
        if search.is_retrained:
            return self._retrained(search, int(after[0]) if after else 0, min(most, _IDS_AT_ONCE))
        path, order = _index_for(search)
        columns = ", ".join(order)
        values: dict[str, object] = {
            "likeness": search.likeness,
            "prefix": search.key_prefix,
            "beyond": f"{search.key_prefix}\x7f",
        }
        if after is not None:
            # Given two lower bounds, SQLite may start at the wrong one.
            path = [condition for condition in path if condition != _FROM_PREFIX]
            path.append(f"({columns}) > ({_bind(values, 'after', after)})")
        end = self._database.execute(
            f"""SELECT {columns} FROM records WHERE {" AND ".join(path)}
                ORDER BY {columns} LIMIT 1 OFFSET {_STRETCH}""",
            values,
        ).fetchone()
        if end is not None:
            path = [condition for condition in path if condition != _TO_PREFIX]
            path.append(f"({columns}) <= ({_bind(values, 'end', end)})")
        condition = " AND ".join([*path, *_filters(search, values)])
        rows = read_rows(self._database, f"{condition} ORDER BY {columns} LIMIT {most}", values)
        if len(rows) == most:
            end = [getattr(rows[-1], column) for column in order]
        return Stretch(rows, end and list(end))

    def _retrained(self, search: Search, start: int, most: int) -> Stretch:
        changes = read_changes(self._path)
        ids = list(changes.pages if changes else ())
        values: dict[str, object] = {"prefix": search.key_prefix}
        if not (batch := ids[start : start + most]):
            return Stretch([], None)
        filters = [f"records.id IN ({_bind(values, 'id', batch)})", *_filters(search, values)]
        rows = read_rows(self._database, " AND ".join(filters), values)
        rows.sort(key=lambda row: batch.index(row.page.id))
        return Stretch(rows, [start + most] if start + most < len(ids) else None)

    def kinds_of(self, ids: Container[str], seqs: range) -> list[str]:
        query = "SELECT id, kinds FROM records WHERE seq >= ? AND seq < ?"
        rows = self._database.execute(query, (seqs.start, seqs.stop))
        return [kinds for name, kinds in rows if name in ids]

    def tally(self, seqs: range) -> list[VerdictCount]:
        rows = self._database.execute(
            f"""SELECT ok, kinds, {_AWAITS_A_VERDICT}, correction IS NOT NULL, {IS_COUNTED},
                count(*) FROM records WHERE seq >= ? AND seq < ? AND {_IS_JUDGED}
                GROUP BY 1, 2, 3, 4, 5""",
            (seqs.start, seqs.stop),
        )
        return [VerdictCount(*row) for row in rows]


_FROM_PREFIX, _TO_PREFIX = "key >= :prefix", "key < :beyond"


def _index_for(search: Search) -> tuple[list[str], tuple[str, ...]]:
    """Return the conditions that an index answers, and its order."""
    if search.is_retrained:
        return [], ("position",)
    if search.likeness is not None and search.likeness < 0:
        return [IS_GROUPED_BY_PROBLEM], ("seq",)
    if search.likeness is not None:
        return ["likeness = :likeness"], ("key", "seq")
    if search.is_queue:
        return ["certainty IS NOT NULL"], ("certainty", "seq")
    if search.is_corrected:
        return ["correction IS NOT NULL"], ("key", "seq")
    if search.key_prefix is not None:
        return [_FROM_PREFIX, _TO_PREFIX], ("key", "fetched_us", "seq")
    return ["TRUE"], ("seq",)


def _filters(search: Search, values: dict[str, object]) -> list[str]:
    filters = [_IS_JUDGED]
    if search.is_counted is not None and search.likeness is None:
        filters.append(IS_COUNTED if search.is_counted else f"NOT {IS_COUNTED}")
    if search.key_prefix is not None:
        filters.append("substr(key, 1, length(:prefix)) = :prefix")
    if search.ok is not None:
        filters.append("ok" if search.ok else "NOT ok")
    if search.kind is not None:
        values["kind"] = f"%{search.kind}%"
        filters.append("kinds LIKE :kind")
    # In a stored record, all but plain ASCII is escaped. A wildcard in a word only lets more in.
    for number, word in enumerate(w for w in search.hints if json.dumps(w)[1:-1] == w):
        values[f"word{number}"] = f"%{word}%"
        filters.append(f"lower(record) LIKE :word{number}")
    return filters


def _fits(value: object, column: str) -> bool:
    if column == "key":
        return isinstance(value, str) and value.encode(errors="replace").decode() == value
    return type(value) is int and abs(value) < 2**63


def _bind(values: dict[str, object], name: str, place: SearchPosition) -> str:
    bound = {f"{name}{number}": value for number, value in enumerate(place)}
    values.update(bound)
    return ", ".join(f":{name}" for name in bound)
