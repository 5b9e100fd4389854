"""What each record needs, and the gaps that were found when that was held against the archive."""

import json
from collections.abc import Iterator, Sequence
from enum import IntEnum

from crawlsift.analysis.completeness.verdict import Gap, Lack
from crawlsift.analysis.needs import Need, Weight
from crawlsift.page import MissingResource
from crawlsift.store.database import Database, Frequent, compact_json
from crawlsift.urls import duplicate_key
from crawlsift.wire.compression import zstd

_BATCH_SIZE = 200
_PUT = Frequent("""
INSERT INTO needs VALUES (?, ?, ?)
ON CONFLICT (seq) DO UPDATE SET state = excluded.state, data = excluded.data""")


class NeedState(IntEnum):
    UNCHECKED = 0
    COMPLETE = 1
    HAS_GAPS = 2
    WITHOUT_ASSETS = 3
    """Its archive has none at all, so all its needs are missing, and none has a row of its own."""
    OF_A_FILE = 4
    NOT_WANTED = 5
    """It was crawled without assets."""


class NeedTable:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._compressor = zstd.ZstdCompressor(level=1)

    def put(self, seq: int, needs: Sequence[Need], *, is_page: bool) -> None:
        data = compact_json(needs).encode()
        self._database.execute_soon(
            _PUT,
            (
                seq,
                (NeedState.UNCHECKED if is_page else NeedState.OF_A_FILE).value,
                self._compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME),
            ),
        )

    def lend(self, original_seq: int, revisit_seq: int) -> None:
        self._database.execute(
            f"""INSERT INTO needs
                SELECT ?, CASE WHEN state = {NeedState.OF_A_FILE} THEN state ELSE 0 END, data
                FROM needs WHERE seq = ? ON CONFLICT (seq) DO UPDATE SET state = excluded.state""",
            (revisit_seq, original_seq),
        )

    def unchecked(self) -> Iterator[tuple[int, list[Need]]]:
        query = f"""SELECT seq, data FROM needs WHERE {_in(NeedState.UNCHECKED)}
                    AND seq > ? ORDER BY seq LIMIT {_BATCH_SIZE}"""
        seq = 0
        while rows := self._database.execute(query, (seq,)).fetchall():
            for seq, data in rows:
                yield seq, unpack_needs(data)

    def reopen(self, after_seq: int, *, has_new_assets: bool) -> None:
        """Have the pages checked again for whose gaps records have come since."""
        self._database.execute(
            f"""UPDATE needs SET state = {NeedState.UNCHECKED} WHERE seq IN (
                    SELECT gaps.seq FROM records JOIN gaps ON gaps.key = records.key
                    WHERE records.seq > ?)""",
            (after_seq,),
        )
        if has_new_assets:
            self._database.execute(
                f"""UPDATE needs SET state = {NeedState.UNCHECKED}
                    WHERE {_in(NeedState.WITHOUT_ASSETS)}"""
            )

    def conclude(self, seq: int, state: NeedState, gaps: Sequence[Gap] = ()) -> None:
        rows = [
            (
                duplicate_key(url),
                url,
                each.kind if url == each.url else None,
                each.reason,
                each.is_major,
            )
            for each, way in gaps
            for url in way
        ]
        self._database.execute("DELETE FROM gaps WHERE seq = ?", (seq,))
        self._database.executemany(
            "INSERT INTO gaps VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(seq, position, *row) for position, row in enumerate(rows)],
        )
        self._database.execute("UPDATE needs SET state = ? WHERE seq = ?", (state.value, seq))

    def count_without_assets(self) -> int:
        query = f"SELECT count(*) FROM needs WHERE {_in(NeedState.WITHOUT_ASSETS)}"
        return int(self._database.execute(query).fetchone()[0])


def _in(state: NeedState) -> str:
    """Spelled so that SQLite sees that the partial index serves."""
    return f"state IN (0, 3) AND state = {state}"


def unpack_needs(data: bytes) -> list[Need]:
    entries = json.loads(zstd.decompress(data))
    return [Need(kind, Weight(weight), tuple(urls)) for kind, weight, urls in entries]


def all_missing(needs: Sequence[Need]) -> tuple[MissingResource, ...]:
    wanted = (need for need in needs if need.weight > Weight.IF_REQUESTED)
    return tuple(MissingResource(n.urls[0], n.kind, Lack.NEVER_REQUESTED.value) for n in wanted)


def read_missing(
    database: Database, seq: int, state: int | None, data: bytes | None
) -> tuple[MissingResource, ...] | None:
    """Take the columns of a record's row in ``needs``, if it has one."""
    if state == NeedState.HAS_GAPS:
        rows = database.execute(
            """SELECT url, kind, reason, is_major FROM gaps
               WHERE seq = ? AND kind IS NOT NULL ORDER BY position""",
            (seq,),
        )
        return tuple(MissingResource(url, kind, why, bool(major)) for url, kind, why, major in rows)
    if state == NeedState.WITHOUT_ASSETS and data:
        return all_missing(unpack_needs(data))
    return () if state == NeedState.COMPLETE else None
