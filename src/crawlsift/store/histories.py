"""The history of each page and file that a crawl has asked for."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from crawlsift.frontier.history import Evidence, Finding, History, Standing, Validators
from crawlsift.page import Outcome, Page
from crawlsift.store.database import Database
from crawlsift.store.queue import State
from crawlsift.store.rows import read_rows
from crawlsift.store.selection import NOW, Selection
from crawlsift.urls import duplicate_key

if TYPE_CHECKING:
    from crawlsift.frontier.freshness import Floats, Indices, KnownPages, Outlook

_BATCH_SIZE = 50_000
_DAY = 86400
_SECONDS_BETWEEN_CHANGES = {
    "always": 600,
    "hourly": 3600,
    "daily": _DAY,
    "weekly": 7 * _DAY,
    "monthly": 30 * _DAY,
    "yearly": 365 * _DAY,
    "never": 3650 * _DAY,
}
_WEIGHTS = {Standing.OK: 1, Standing.FAILED: 1, Standing.JUNK: 0.3}
_WEIGHT_OF_THE_ABSENT = 0.05


def _cases(values: dict[str, int] | dict[Standing, float]) -> str:
    return " ".join(f"WHEN '{name}' THEN {value}" for name, value in values.items())


# Without a changefreq, the time for which a page had lain unchanged stands in for it.
_STOCK = f"""
SELECT url_id, host_id, visited_at, changes, changed_time, unchanged_time, visits_on_trust,
    CASE changefreq {_cases(_SECONDS_BETWEEN_CHANGES)}
        ELSE visited_at - coalesce(lastmod, modified_at) END,
    lastmod > visited_at AND lastmod < :now + {_DAY} OR lastmod > lastmod_at_visit,
    (0.5 + coalesce(priority, 0.5))
        * CASE standing {_cases(_WEIGHTS)} ELSE {_WEIGHT_OF_THE_ABSENT} END,
    standing = '{Standing.OK}', state IN ({State.DONE}, {State.REDIRECTED})
FROM histories JOIN urls ON urls.id = url_id
WHERE url_id > :last ORDER BY url_id LIMIT {_BATCH_SIZE}
"""


class Stock(NamedTuple):
    """All pages that have a history, as columns."""

    ids: "Indices"
    pages: "KnownPages"
    visits_on_trust: "Floats"
    is_ok: "Floats"
    is_idle: "Floats"
    """Neither queued nor shelved."""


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
            standing=Standing(row[0]),
            visited_at=row[1],
            compared_at=row[2],
            digest=row[3],
            visits_on_trust=row[4],
            needs_body=bool(row[5]),
            evidence=Evidence(*row[6:9]),
            validators=Validators(*row[9:]),
        )

    def put(
        self, url_id: int, history: History, finding: Finding, modified_at: float | None
    ) -> None:
        columns = {
            "standing": history.standing.value,
            "finding": finding.value,
            "visited_at": history.visited_at,
            "compared_at": history.compared_at,
            "digest": history.digest,
            "visits_on_trust": history.visits_on_trust,
            "needs_body": history.needs_body,
            "modified_at": modified_at,
            **history.evidence._asdict(),
            **history.validators._asdict(),
        }
        updates = (f"{name} = excluded.{name}" for name in (*columns, "lastmod_at_visit"))
        self._database.execute(
            f"""INSERT INTO histories (url_id, lastmod_at_visit, {", ".join(columns)})
                VALUES (:id, (SELECT lastmod FROM urls WHERE id = :id), :{", :".join(columns)})
                ON CONFLICT (url_id) DO UPDATE SET {", ".join(updates)}""",
            columns | {"id": url_id},
        )

    def last_good_page(self, before: Page) -> Page | None:
        rows = read_rows(
            self._database,
            "key = :key AND ok AND role = :role AND records.id != :id"
            " ORDER BY fetched_us DESC LIMIT 1",
            {"key": duplicate_key(before.url or ""), "role": before.role.value, "id": before.id},
        )
        return rows[0].page if rows else None

    def begin_for_redirects(self) -> None:
        """A crawl gives them none. With one they are visited again, but for those in mid-chain."""
        self._database.execute(
            f"""INSERT INTO histories (url_id, standing, finding, visited_at, needs_body,
                    changes, changed_time, unchanged_time, visits_on_trust)
                SELECT urls.id, '{Standing.MOVED}', '{Finding.NEW}', max(fetched_us) / 1e6, FALSE,
                    0, 0, 0, 0
                FROM records JOIN urls USING (key)
                WHERE outcome = 'redirect' AND records.role IN ('page', 'file')
                    AND state = {State.REDIRECTED} AND (hops = 0 OR depth = 0)
                GROUP BY urls.id ON CONFLICT DO NOTHING"""
        )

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

    def stock(self, now: float) -> Stock:
        # Only a recrawl and a report need these, and a crawl's own process is smaller without.
        import numpy as np

        from crawlsift.frontier.freshness import KnownPages

        batches, last = [np.zeros((0, 12))], -1
        while rows := self._database.execute(_STOCK, {"now": now, "last": last}).fetchall():
            batches.append(np.array(rows, dtype=np.float64))
            last = rows[-1][0]
        ids, host, visited_at, *evidence, trust, pause, announced, weight, ok, idle = (
            np.concatenate(batches).T
        )
        pages = KnownPages(
            site=host.astype(np.intp),
            waited=np.maximum(now - visited_at, 0),
            changes=evidence[0],
            changed_time=evidence[1],
            unchanged_time=evidence[2],
            hinted_rate=1 / np.maximum(pause, 600),
            is_announced=announced == 1,
            weight=weight,
        )
        return Stock(ids.astype(np.intp), pages, trust, ok, idle)

    def outlook(self, now: float) -> "Outlook | None":
        from crawlsift.frontier.freshness import outlook

        stock = self.stock(now)
        return outlook(stock.pages, stock.is_ok == 1) if stock.is_ok.any() else None

    def has_revisits(self) -> bool:
        query = "SELECT 1 FROM histories WHERE changed_time + unchanged_time > 0 LIMIT 1"
        return self._database.execute(query).fetchone() is not None

    def note_late_junk(self, record_id: str) -> None:
        """A page that passed for good when it came has turned out to be a soft error."""
        self._database.execute(
            """UPDATE histories SET standing = 'junk', etag = NULL, last_modified = NULL,
                   checksum = NULL,
                   finding = CASE finding WHEN 'changed' THEN 'now_junk'
                       WHEN 'mended' THEN 'still_bad' ELSE finding END
               WHERE url_id IN (SELECT urls.id FROM records JOIN urls USING (key)
                                WHERE records.id = ? AND NOT is_followed)""",
            (record_id,),
        )

    def findings(self, since: float) -> Counter[str]:
        query = "SELECT finding, count(*) FROM histories WHERE visited_at >= ? GROUP BY finding"
        return Counter(dict(self._database.execute(query, (since,)).fetchall()))

    def troubled(self, faults: Iterable[str]) -> set[int]:
        """Return the URLs whose latest record has one of some kinds or reasons, or leads to one."""
        wanted = set(faults)
        rows = self._database.execute(
            f"""SELECT urls.id, key, ok, kinds, outcome, reason, record
                FROM (SELECT key, ok, kinds, outcome, reason, record FROM records
                      WHERE (NOT ok OR kinds != '') AND {Selection.LATEST.condition}) AS latest
                JOIN urls USING (key)""",
            NOW,
        )
        found, sources = [], defaultdict(list)
        for url_id, key, ok, kinds, outcome, reason, record in rows:
            if wanted & {*kinds.split(), outcome, reason, "junk" if kinds and not ok else None}:
                found.append((url_id, key))
            elif outcome == Outcome.REDIRECT:
                sources[duplicate_key(json.loads(record)["location"] or "")].append((url_id, key))
        for _, key in found:  # It grows, and so follows each chain back to its start.
            found += sources.pop(key, ())
        return {url_id for url_id, _ in found}
