"""Corrections as they lie on records.

One lies beside the model's record and text and replaces neither, so it can be taken off again.
Only the columns to select by follow it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from crawlsift.page import Page
from crawlsift.store.database import Database
from crawlsift.store.rows import Overlay, Row, kinds_column, read_rows

_IDS_AT_ONCE = 500


class CorrectionTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def row(self, record_id: str) -> Row | None:
        return next(iter(read_rows(self._database, "records.id = :id", {"id": record_id})), None)

    def history(self, key: str) -> list[Row]:
        """Return the captures of one page, oldest first."""
        condition = "key = :key AND role = 'page' ORDER BY fetched_us, seq"
        return read_rows(self._database, condition, {"key": key})

    def keys_of(self, record_ids: Iterable[str]) -> set[str]:
        return {key for _, key in self._look_up(record_ids)}

    def unknown(self, record_ids: Sequence[str]) -> set[str]:
        return set(record_ids) - {name for name, _ in self._look_up(record_ids)}

    def corrected_keys(self) -> set[str]:
        query = "SELECT key FROM records WHERE correction IS NOT NULL"
        return {key for (key,) in self._database.execute(query)}

    def put(self, page: Page, overlay: Overlay | None) -> None:
        """``page`` is the record as it reads under the overlay, or without one."""
        self._database.execute(
            "UPDATE records SET ok = ?, kinds = ?, correction = ? WHERE id = ?",
            (page.ok, kinds_column(page), overlay and overlay.pack(), page.id),
        )

    def _look_up(self, record_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
        # A file that people edit may hold anything, even what no database takes.
        rest = filter(str.isalnum, record_ids)
        while ids := list(islice(rest, _IDS_AT_ONCE)):
            query = f"SELECT id, key FROM records WHERE id IN ({', '.join('?' * len(ids))})"
            yield from self._database.execute(query, ids).fetchall()
