"""Clusters of duplicate pages. Each is named after its head, which is its earliest page.

Only heads are in the index, so a new page is compared with a few candidates however many pages,
and however many copies of one, the collection holds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from crawlsift.analysis.duplicates import are_duplicates
from crawlsift.page import Page
from crawlsift.store.database import Database
from crawlsift.store.rows import Row, read_rows
from crawlsift.urls import duplicate_key

_HEADS_OF_A_BAND = "SELECT * FROM (SELECT seq FROM bands WHERE band = ? LIMIT 8) AS heads"
_MOST_COMPARISONS = 4
_IS_FITTING_HEAD = "ok AND cluster = records.id AND pictures = :pictures"
_UNASSIGNED = "ok AND role = 'page' AND cluster IS NULL"


class _Entry(NamedTuple):
    seq: int
    key: str
    fetched_us: int
    digest: str | None
    text_id: int | None
    bands: str
    pictures: int


class DuplicateTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def assign(self, page: Page) -> Page:
        """Put a stored, ok page into a cluster, and return it with its ``duplicate_of``."""
        entry = _Entry._make(
            self._database.execute(
                f"SELECT {', '.join(_Entry._fields)} FROM records WHERE id = ?", (page.id,)
            ).fetchone()
        )
        # Or two runs that store copies at the same moment would each make theirs a head.
        with self._database.locked(int(entry.bands.partition(" ")[0] or 1)):
            return self._assign(page, entry)

    def _assign(self, page: Page, entry: _Entry) -> Page:
        head = self._find_head(page, entry)
        if head is None or (entry.fetched_us, entry.seq) < (head.fetched_us, head.seq):
            self._lead(page, entry, head)
            return replace(page, duplicate_of=None) if page.duplicate_of else page
        # The same URL at another time is the same page, not a duplicate of it.
        duplicate_of = head.page.id if head.key != entry.key else None
        self._database.execute(
            "UPDATE records SET cluster = ?, duplicate_of = ? WHERE seq = ?",
            (head.page.id, duplicate_of, entry.seq),
        )
        return replace(page, duplicate_of=duplicate_of)

    def dissolve(self, page: Page) -> list[str]:
        """Junk forms no clusters. Return the ids of the page and of those that it led."""
        rows = self._database.execute(
            """UPDATE records SET cluster = NULL, duplicate_of = NULL
               WHERE cluster = :id OR id = :id RETURNING id""",
            {"id": page.id},
        )
        return [record_id for (record_id,) in rows.fetchall()]

    def assign_each(self, record_ids: Iterable[str]) -> None:
        """Assign, earliest first, those of some pages that need it."""
        query = f"SELECT fetched_us, seq FROM records WHERE id = ? AND {_UNASSIGNED}"
        found = {self._database.execute(query, (name,)).fetchone() for name in record_ids}
        for _, seq in sorted(found - {None}):
            self.assign(read_rows(self._database, "seq = :seq", {"seq": seq})[0].uncorrected)

    def unassigned(self) -> Iterator[Page]:
        """Yield, earliest first, the pages that :meth:`assign` must still be called for."""
        condition = f"{_UNASSIGNED} ORDER BY fetched_us LIMIT 100"
        while rows := read_rows(self._database, condition, {}):
            yield from (row.uncorrected for row in rows)

    def of_origin(self, origin: str, most: int) -> list[tuple[str, str]]:
        """Return the keys and clusters of some of an origin's pages."""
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

    def key_of(self, cluster: str) -> str:
        query = "SELECT key FROM records WHERE id = ?"
        key: str = self._database.execute(query, (cluster,)).fetchone()[0]
        return key

    def _find_head(self, page: Page, entry: _Entry) -> Row | None:
        canonical = duplicate_key(page.canonical) if page.canonical else entry.key
        # A page without text can only be known by its bytes.
        lookups: list[tuple[str, str | int | None]]
        lookups = [("id", self._cluster_where("digest", entry.digest, entry))]
        if page.text:
            lookups.append(("id", self._cluster_where("text_id", entry.text_id, entry)))
            lookups.append(("id", self.of_key(canonical) if canonical != entry.key else None))
            lookups += [("seq", seq) for seq in self._sharing_bands(entry)]
        tried = {entry.seq}
        for number, (column, value) in enumerate(lookups):
            condition = f"records.{column} = :value AND {_IS_FITTING_HEAD}"
            values = {"value": value, "pictures": entry.pictures}
            for head in read_rows(self._database, condition, values) if value else ():
                if head.seq in tried:
                    continue
                tried.add(head.seq)
                # Copies stay copies when a person corrects the text of one.
                other = head.uncorrected
                has_same_bytes = number == 0 and other.text == page.text
                is_hinted = canonical == head.key or other.canonical == page.url
                if has_same_bytes or are_duplicates(page, other, is_canonical=is_hinted):
                    return head
        return None

    def _cluster_where(self, column: str, value: str | int | None, entry: _Entry) -> str | None:
        row = self._database.execute(
            f"""SELECT cluster FROM records WHERE {column} = ? AND cluster IS NOT NULL
                AND seq != ? AND pictures = ? LIMIT 1""",
            (value, entry.seq, entry.pictures),
        ).fetchone()
        return row[0] if row else None

    def _sharing_bands(self, entry: _Entry) -> list[int]:
        bands = list(map(int, entry.bands.split()))
        if not bands:
            return []
        rows = self._database.execute(
            f"""SELECT seq FROM ({" UNION ALL ".join([_HEADS_OF_A_BAND] * len(bands))}) AS found
                GROUP BY seq ORDER BY count(*) DESC, seq LIMIT {_MOST_COMPARISONS}""",
            bands,
        )
        return [seq for (seq,) in rows]

    def _lead(self, page: Page, entry: _Entry, former_head: Row | None) -> None:
        self._database.execute(
            """UPDATE records SET cluster = :id, duplicate_of = CASE WHEN key != :key THEN :id END
               WHERE seq = :seq OR cluster = :former""",
            {
                "id": page.id,
                "key": entry.key,
                "seq": entry.seq,
                "former": former_head and former_head.page.id,
            },
        )
        self._database.executemany(
            "INSERT INTO bands VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(int(band), entry.seq) for band in entry.bands.split()],
        )
