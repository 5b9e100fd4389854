"""Corrections as they lie on records.

One lies beside the model's record and text and replaces neither, so it can be taken off again.
Only the columns to select by follow it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from crawlsift.labels import Correction
from crawlsift.page import Page
from crawlsift.store.database import Database
from crawlsift.store.rows import Overlay, Row, kinds_column, read_rows

_VALUES_AT_ONCE = 500


class CorrectionTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def row(self, record_id: str) -> Row | None:
        return next(iter(read_rows(self._database, "records.id = :id", {"id": record_id})), None)

    def history(self, key: str) -> list[Row]:
        """Return the captures of one page, oldest first."""
        condition = "key = :key AND role = 'page' ORDER BY fetched_us, seq"
        return read_rows(self._database, condition, {"key": key})

    def ids_of(self, key: str) -> list[str]:
        rows = self._database.execute("SELECT id FROM records WHERE key = ?", (key,))
        return [record_id for (record_id,) in rows]

    def keys_of(self, record_ids: Iterable[str]) -> set[str]:
        return {key for _, key in self._look_up(record_ids)}

    def unknown(self, record_ids: Sequence[str]) -> set[str]:
        return set(record_ids) - {name for name, _ in self._look_up(record_ids)}

    def corrected_keys(self) -> set[str]:
        query = "SELECT key FROM records WHERE correction IS NOT NULL"
        return {key for (key,) in self._database.execute(query)}

    def of_lone_captures(self, keys: Iterable[str]) -> Iterator[tuple[str, str, Correction]]:
        """Yield key, id and correction of the keys that have one record. It reads no record."""
        query = """SELECT key, min(id), min(correction) FROM records WHERE key IN ({})
                   GROUP BY key HAVING count(*) = 1"""
        for key, record_id, packed in self._in_batches(query, keys):
            yield key, record_id, Overlay.unpack(packed).correction if packed else Correction()

    def put(self, page: Page, overlay: Overlay | None) -> None:
        """``page`` is the record as it reads under the overlay, or without one."""
        self._database.execute(
            "UPDATE records SET ok = ?, kinds = ?, correction = ? WHERE id = ?",
            (page.ok, kinds_column(page), overlay and overlay.pack(), page.id),
        )

    def _look_up(self, record_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
        # A file that people edit may hold anything, even what no database takes.
        ids = filter(str.isalnum, record_ids)
        return self._in_batches("SELECT id, key FROM records WHERE id IN ({})", ids)

    def _in_batches(self, query: str, values: Iterable[str]) -> Iterator[Any]:
        rest = iter(values)
        while batch := list(islice(rest, _VALUES_AT_ONCE)):
            marks = ", ".join("?" * len(batch))
            yield from self._database.execute(query.format(marks), batch).fetchall()
