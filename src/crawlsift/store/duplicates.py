"""Groups of duplicate pages, each named after its head, and the index that finds them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

from crawlsift.page import Page
from crawlsift.store.database import Database, Frequent
from crawlsift.store.rows import Row, read_rows

_MOST_COMPARISONS = 4
_IS_HEAD = "ok AND cluster = records.id"
# No text has a negative band. This one lists the pages that are to be grouped once more.
_PROVISIONAL = -1
_UNASSIGNED = "ok AND role = 'page' AND cluster IS NULL"


class Signature(NamedTuple):
    """What a stored page is compared by."""

    seq: int
    key: str
    fetched_us: int
    digest: str | None
    text_id: int | None
    bands: str
    pictures: int


class Candidates(NamedTuple):
    """What a page may be a duplicate of."""

    group_with_same_bytes: str | None
    group_with_same_text: str | None
    heads_sharing_bands: list[int]
    """Their seqs. Those that share most come first."""


_SIGNATURE = Frequent(f"SELECT {', '.join(Signature._fields)} FROM records WHERE id = ?")


class DuplicateTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def signature(self, record_id: str) -> Signature:
        return Signature._make(self._database.execute(_SIGNATURE, (record_id,)).fetchone())

    def locked(self, signature: Signature) -> AbstractContextManager[None]:
        """Or two runs that store copies at the same moment would each make theirs a head."""
        return self._database.locked(int(signature.bands.partition(" ")[0] or 1))

    def head(self, column: str, value: str | int) -> Row | None:
        """Return the record with some id or seq, if it leads a group."""
        condition = f"records.{column} = :value AND {_IS_HEAD}"
        return next(iter(read_rows(self._database, condition, {"value": value})), None)

    def mark_provisional(self, signature: Signature) -> None:
        """Note that a page's group rests on what was known of some site at the time."""
        self.index_head(signature._replace(bands=str(_PROVISIONAL)))

    def dissolve_provisional(self) -> None:
        marked = f"SELECT seq FROM bands WHERE band = {_PROVISIONAL}"
        for condition in (
            f"cluster IN (SELECT id FROM records WHERE seq IN ({marked}))",
            f"seq IN ({marked})",
        ):
            self._database.execute(
                f"UPDATE records SET cluster = NULL, duplicate_of = NULL WHERE {condition}"
            )
        self._database.execute(f"DELETE FROM bands WHERE band = {_PROVISIONAL}")

    def index_head(self, signature: Signature) -> None:
        if bands := signature.bands.split():
            values = [value for band in bands for value in (int(band), signature.seq)]
            self._database.execute_soon(_index(len(bands)), values)

    def unassigned_among(self, record_ids: Iterable[str]) -> Iterator[Page]:
        """Yield, earliest first, those of some pages that are ok and in no group."""
        query = f"SELECT fetched_us, seq FROM records WHERE id = ? AND {_UNASSIGNED}"
        found = {self._database.execute(query, (name,)).fetchone() for name in record_ids}
        for _, seq in sorted(found - {None}):
            yield read_rows(self._database, "seq = :seq", {"seq": seq})[0].uncorrected

    def dissolve(self, page: Page) -> list[str]:
        """Junk forms no groups. Return the ids of the page and of those that it led."""
        rows = self._database.execute(
            """UPDATE records SET cluster = NULL, duplicate_of = NULL
               WHERE cluster = :id OR id = :id RETURNING id""",
            {"id": page.id},
        )
        return [record_id for (record_id,) in rows.fetchall()]

    def unassigned(self) -> Iterator[Page]:
        """Yield, earliest first, all pages that are ok and in no group."""
        condition = f"{_UNASSIGNED} ORDER BY fetched_us LIMIT 100"
        while rows := read_rows(self._database, condition, {}):
            yield from (row.uncorrected for row in rows)

    def of_origin(self, origin: str, most: int) -> list[tuple[str, str]]:
        """Return the keys and groups of some of an origin's pages."""
        return self._database.execute(
            """SELECT key, cluster FROM records
               WHERE key >= :origin || '/' AND key < :origin || '0' AND cluster IS NOT NULL
               LIMIT :most""",
            {"origin": origin, "most": most},
        ).fetchall()

    def of_key(self, key: str) -> str | None:
        row = self._database.execute(
            """SELECT cluster FROM records WHERE key = ? AND cluster IS NOT NULL
               ORDER BY fetched_us DESC LIMIT 1""",
            (key,),
        ).fetchone()
        return row[0] if row else None

    def key_of_head(self, group: str) -> str:
        query = "SELECT key FROM records WHERE id = ?"
        key: str = self._database.execute(query, (group,)).fetchone()[0]
        return key

    def candidates(self, own: Signature) -> Candidates:
        bands = list(map(int, own.bands.split()))
        values = own.digest, own.seq, own.pictures, own.text_id, own.seq, own.pictures, *bands
        rows = self._database.execute(_candidates(len(bands)), values).fetchall()
        groups = {column: group for column, group, _ in rows}
        shared = Counter(seq for column, _, seq in rows if column is None and seq != own.seq)
        heads = sorted(shared, key=lambda seq: (-shared[seq], seq))[:_MOST_COMPARISONS]
        return Candidates(groups.get("digest"), groups.get("text_id"), heads)


@cache
def _candidates(bands: int) -> Frequent:
    groups = [
        f"""SELECT '{column}', cluster, seq FROM records WHERE {column} = ?
            AND cluster IS NOT NULL AND seq != ? AND pictures = ? LIMIT 1"""
        for column in ("digest", "text_id")
    ]
    heads = ["SELECT NULL, NULL, seq FROM bands WHERE band = ? LIMIT 8"] * bands
    parts = (f"SELECT * FROM ({query}) AS part" for query in groups + heads)
    return Frequent(" UNION ALL ".join(parts))


@cache
def _index(bands: int) -> Frequent:
    rows = ", ".join(["(?, ?)"] * bands)
    return Frequent(f"INSERT OR FAIL INTO bands VALUES {rows} ON CONFLICT DO NOTHING")
