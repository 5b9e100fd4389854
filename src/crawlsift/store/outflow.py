"""Which records of a scratch collection have been written out."""

from collections.abc import Iterator

from crawlsift.store.database import Database
from crawlsift.store.rows import Row
from crawlsift.store.selection import NOW, Selection, Selections

# What is written cannot be taken back, so it stands for its group even if a better copy comes.
_HAS_WRITTEN_TWIN = """EXISTS (SELECT 1 FROM records AS copy JOIN written ON written.seq = copy.seq
    WHERE copy.cluster = records.cluster)"""


class Outflow:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_seq = 0
        database.execute("CREATE TABLE written (seq INTEGER PRIMARY KEY)")

    def rewind(self) -> None:
        self._last_seq = 0

    def take(self, selections: Selections) -> Iterator[Row]:
        """Yield the kept pages that are new, and note them as written."""
        condition = f"""seq NOT IN (SELECT seq FROM written) AND {Selection.KEPT.condition}
                        AND NOT {_HAS_WRITTEN_TWIN}"""
        for row in selections.where(condition, self._last_seq):
            yield row
            self._database.execute("INSERT INTO written VALUES (?)", (row.seq,))
        (self._last_seq,) = self._database.execute(
            "SELECT coalesce(max(seq), 0) FROM records"
        ).fetchone()

    def count_regretted(self) -> int:
        """Count the written pages that later records have shown to be junk or out of date."""
        query = f"""SELECT count(*) FROM records WHERE seq IN (SELECT seq FROM written)
            AND {Selection.KEPT.reason} IS NOT NULL AND NOT EXISTS (
                SELECT 1 FROM records AS copy WHERE copy.cluster = records.cluster
                AND copy.seq != records.seq AND copy.ok)"""
        return int(self._database.execute(query, NOW).fetchone()[0])
