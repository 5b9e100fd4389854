"""What an export of several collections must remember, in a file that vanishes afterwards."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from crawlsift.store.collection import Collection
from crawlsift.store.rows import Row, microseconds
from crawlsift.store.selection import NOW, RejectReason, Selection

_BATCH_SIZE = 2000
_MOST_COMPARISONS = 4
_SCHEMA = """
CREATE TABLE latest (
    key TEXT, is_gone INTEGER, fetched_us INTEGER, member INTEGER, id TEXT,
    PRIMARY KEY (key, is_gone)
) WITHOUT ROWID;
CREATE TABLE kept_groups (
    member INTEGER, cluster TEXT, PRIMARY KEY (member, cluster)
) WITHOUT ROWID;
CREATE TABLE bands (
    band INTEGER, member INTEGER, seq INTEGER, PRIMARY KEY (band, member, seq)
) WITHOUT ROWID;
CREATE TABLE waiting (member INTEGER, seq INTEGER);
"""
# For each selection: the records that displace earlier ones, and which of them say "gone".
_DISPLACING = {
    Selection.KEPT: ("role IN ('page', 'file') AND (ok OR status IN (404, 410))", "NOT ok"),
    Selection.LATEST: (Selection.LATEST.candidates, "FALSE"),
}


class Place(NamedTuple):
    member: int
    """The collection's number."""
    seq: int


class UnionIndex:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(f"PRAGMA cache_size = -32000; {_SCHEMA}")

    def close(self) -> None:
        self._database.close()

    def note_captures(
        self, member: int, collection: Collection, selection: Selection, before: datetime | None
    ) -> None:
        """Of captures at one moment, that of the collection which is noted first stands."""
        condition, is_gone = _DISPLACING[selection]
        query = f"""SELECT seq, key, {is_gone}, fetched_us, id FROM records
            WHERE seq > :seq AND fetched_us < :before AND {condition}
            ORDER BY seq LIMIT {_BATCH_SIZE}"""
        values = ({"before": microseconds(before)} if before else NOW) | {"seq": 0}
        while rows := collection.database.execute(query, values).fetchall():
            values["seq"] = rows[-1][0]
            self._database.executemany(
                f"""INSERT INTO latest VALUES (?, ?, ?, {member}, ?) ON CONFLICT DO UPDATE
                    SET fetched_us = excluded.fetched_us, member = {member}, id = excluded.id
                    WHERE excluded.fetched_us > fetched_us""",
                [row[1:] for row in rows],
            )

    def displacement(self, member: int, row: Row) -> RejectReason | None:
        """Say what another collection knows of a record's URL that puts the record out of date."""
        query = """SELECT is_gone, fetched_us, id FROM latest
                   WHERE key = ? AND member != ? AND fetched_us >= ? ORDER BY is_gone"""
        values = row.key, member, row.fetched_us
        for is_gone, fetched_us, record_id in self._database.execute(query, values).fetchall():
            if not is_gone:
                is_same = record_id == row.page.id
                return RejectReason.DUPLICATE if is_same else RejectReason.SUPERSEDED
            if fetched_us > row.fetched_us:
                return RejectReason.GONE
        return None

    def keep_group(self, member: int, cluster: str | None) -> None:
        self._database.execute("INSERT OR IGNORE INTO kept_groups VALUES (?, ?)", (member, cluster))

    def has_group(self, member: int, cluster: str | None) -> bool:
        query = "SELECT 1 FROM kept_groups WHERE member = ? AND cluster = ?"
        return self._database.execute(query, (member, cluster)).fetchone() is not None

    def put_bands(self, place: Place, bands: Iterable[int]) -> None:
        rows = [(band, *place) for band in bands]
        self._database.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?, ?)", rows)

    def sharing(self, bands: Iterable[int], members: int) -> list[Place]:
        """Return pages of the first so many collections. Those that share most come first."""
        query = "SELECT member, seq FROM bands WHERE band = ? AND member < ? LIMIT 8"
        shared = Counter(
            place for band in bands for place in self._database.execute(query, (band, members))
        )
        return [Place(*place) for place, _ in shared.most_common(_MOST_COMPARISONS)]

    def postpone(self, place: Place) -> None:
        self._database.execute("INSERT INTO waiting VALUES (?, ?)", place)

    def postponed(self) -> Iterator[Place]:
        return map(Place._make, self._database.execute("SELECT * FROM waiting ORDER BY rowid"))
