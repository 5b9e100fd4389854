"""The history of each page and file that a crawl has asked for."""

from collections.abc import Iterable
from functools import cache

from crawlsift.page import Role, WarcLocation
from crawlsift.store.database import Database, Frequent
from crawlsift.store.history import ChangeRecord, History, LastStatus, Validators, VisitOutcome
from crawlsift.store.rows import Row, read_rows
from crawlsift.store.selection import NOW, has_later
from crawlsift.urls import duplicate_key


@cache
def _upsert(*columns: str) -> Frequent:
    updates = (f"{name} = excluded.{name}" for name in (*columns, "lastmod_at_visit"))
    return Frequent(
        f"""INSERT INTO histories (url_id, lastmod_at_visit, {", ".join(columns)})
            VALUES (?, (SELECT lastmod FROM urls WHERE id = ?){", ?" * len(columns)})
            ON CONFLICT (url_id) DO UPDATE SET {", ".join(updates)}"""
    )


class HistoryTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, url_id: int) -> History | None:
        row = self._database.execute(
            """SELECT standing, visited_at, compared_at, digest, visits_on_trust,
                   needs_body OR has_false_validators,
                   changes, changed_time, unchanged_time, etag, last_modified, checksum
               FROM histories JOIN urls ON urls.id = url_id JOIN hosts ON hosts.id = host_id
               WHERE url_id = ?""",
            (url_id,),
        ).fetchone()
        if row is None:
            return None
        return History(
            status=LastStatus(row[0]),
            visited_at=row[1],
            compared_at=row[2],
            digest=row[3],
            visits_on_trust=row[4],
            needs_body=bool(row[5]),
            changes=ChangeRecord(*row[6:9]),
            validators=Validators(*row[9:]),
        )

    def put(
        self, url_id: int, history: History, finding: VisitOutcome, modified_at: float | None
    ) -> None:
        columns = {
            "standing": history.status.value,
            "finding": finding.value,
            "visited_at": history.visited_at,
            "compared_at": history.compared_at,
            "digest": history.digest,
            "visits_on_trust": history.visits_on_trust,
            "needs_body": history.needs_body,
            "modified_at": modified_at,
            **history.changes._asdict(),
            **history.validators._asdict(),
        }
        self._database.execute_soon(_upsert(*columns), (url_id, url_id, *columns.values()))

    def last_good(self, url: str, role: Role, other_than: str = "") -> Row | None:
        rows = read_rows(
            self._database,
            "key = :key AND ok AND role = :role AND records.id != :id"
            " ORDER BY fetched_us DESC LIMIT 1",
            {"key": duplicate_key(url), "role": role.value, "id": other_than},
        )
        return rows[0] if rows else None

    def is_distrusted(self, host: str) -> bool:
        query = "SELECT 1 FROM hosts WHERE name = ? AND has_false_validators"
        return self._database.execute(query, (host,)).fetchone() is not None

    def payload_location(self, history: History) -> WarcLocation | None:
        """Return where the payload lies to which a "not modified" would refer."""
        condition = "records.digest = :digest AND has_payload ORDER BY seq LIMIT 1"
        rows = read_rows(self._database, condition, {"digest": history.digest or ""})
        return rows[0].page.warc if rows else None

    def forget(self, url_id: int) -> None:
        self._database.execute("DELETE FROM histories WHERE url_id = ?", (url_id,))

    def demand_bodies(self, url_ids: Iterable[int]) -> None:
        self._database.executemany(
            "UPDATE histories SET needs_body = TRUE WHERE url_id = ?",
            [(int(url_id),) for url_id in url_ids],
        )

    def distrust(self, host: str) -> list[int] | None:
        """Never take a host's word again. If that is news, return the pages for which it was."""
        is_news = self._database.execute(
            """UPDATE hosts SET has_false_validators = TRUE
               WHERE name = ? AND NOT has_false_validators""",
            (host,),
        ).rowcount
        if not is_news:
            return None
        rows = self._database.execute(
            """SELECT url_id FROM histories JOIN urls ON urls.id = url_id
               WHERE visits_on_trust > 0 AND host_id = (SELECT id FROM hosts WHERE name = ?)""",
            (host,),
        )
        return [url_id for (url_id,) in rows]

    def has_revisits(self) -> bool:
        query = "SELECT 1 FROM histories WHERE changed_time + unchanged_time > 0 LIMIT 1"
        return self._database.execute(query).fetchone() is not None

    def note_late_junk(self, record_id: str) -> None:
        """A page that passed for good when it came has turned out to be a soft error."""
        self._database.execute(
            f"""UPDATE histories SET standing = 'junk', etag = NULL, last_modified = NULL,
                   checksum = NULL,
                   finding = CASE finding WHEN 'changed' THEN 'now_junk'
                       WHEN 'mended' THEN 'still_bad' ELSE finding END
               WHERE url_id IN (SELECT urls.id FROM records JOIN urls USING (key)
                                WHERE records.id = :id AND NOT {has_later("records")})""",
            NOW | {"id": record_id},
        )
