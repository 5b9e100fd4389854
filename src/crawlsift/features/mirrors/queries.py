"""The records as replica detection sees them, and the mirrors that a crawl skips."""

import json
from collections.abc import Iterator, Set
from itertools import groupby

from crawlsift.capture import Reason
from crawlsift.features.mirrors.keeping import Contender, Mirror
from crawlsift.features.mirrors.sites import Root, Site
from crawlsift.store.collection import Collection
from crawlsift.store.spellings import UrlState, rule_name

# A page without words has the fingerprint 0, and is like any other such page.
_HAS_TEXT = "role = 'page' AND ok AND fingerprint != 0"
_IS_MISSING = """role IN ('page', 'file') AND (
    status IN (404, 410) OR status = 200 AND (kinds LIKE '%error%' OR kinds LIKE '%placeholder%')
)"""
# A failure or a wall says nothing of what a site holds.
_ANSWERS = f"""
SELECT substr(key, length(:start) + 1), CASE WHEN {_HAS_TEXT} THEN fingerprint END, address
FROM records WHERE ({_HAS_TEXT} OR {_IS_MISSING})
"""
_UNDER = "key >= :start AND key < :start || '\x7f'"
_CANONICALS_READ = 50
_BATCH_SIZE = 20_000


class MirrorQueries:
    def __init__(self, collection: Collection) -> None:
        self._database = collection.database

    def sites(self, hosts: Set[str] | None = None) -> Iterator[Site]:
        """Yield each host with the latest answer for each path, whatever the scheme."""
        for host, origins in groupby(self._origins(), key=lambda origin: origin.partition("//")[2]):
            if hosts is not None and host not in hosts:
                continue
            pages: dict[str, int | None] = {}
            best, most, address = "", 0, None
            for origin in origins:
                rows = self._answers_under(f"{origin}/")
                pages.update((f"/{path}", fingerprint) for path, fingerprint, _ in rows)
                if rows and len(rows) >= most:
                    best, most, address = origin, len(rows), rows[-1][2]
            if pages:
                yield Site(best, pages, address)

    def answers(self, root: Root, most: int) -> dict[str, int | None]:
        return {path: value for path, value, _ in self._answers_under(root.url, most)}

    def answer(self, key: str, since: float = 0) -> tuple[bool, int | None]:
        """Return whether a URL has had an answer, and the fingerprint if that was a page."""
        row = self._database.execute(
            f"{_ANSWERS} AND key = :start AND fetched_us >= :since ORDER BY fetched_us DESC",
            {"start": key, "since": since * 1e6},
        ).fetchone()
        return (True, row[1]) if row else (False, None)

    def first_pages(self, most_per_origin: int) -> Iterator[tuple[str, int]]:
        for origin in self._origins():
            yield from self._database.execute(
                f"""SELECT key, fingerprint FROM records WHERE {_UNDER} AND {_HAS_TEXT}
                    ORDER BY +seq LIMIT :most""",
                {"start": f"{origin}/", "most": most_per_origin},
            ).fetchall()

    def duplicates(self) -> Iterator[tuple[str, str]]:
        """Yield the key of each duplicate page with that of the page that is kept for it."""
        last_seq = 0
        while rows := self._database.execute(
            f"""SELECT page.seq, page.key, kept.key
                FROM records AS page JOIN records AS kept ON kept.id = page.duplicate_of
                WHERE page.seq > ? AND page.key LIKE 'http%://%' AND kept.key LIKE 'http%://%'
                ORDER BY page.seq LIMIT {_BATCH_SIZE}""",
            (last_seq,),
        ).fetchall():
            last_seq = rows[-1][0]
            yield from (row[1:] for row in rows)

    def contender(self, root: Root) -> Contender:
        """Return what speaks for keeping a root."""
        query, start = f"FROM records WHERE {_UNDER} AND {_HAS_TEXT}", {"start": root.url}
        records = self._database.execute(f"SELECT record {query} LIMIT {_CANONICALS_READ}", start)
        seeds = self._database.execute(
            f"SELECT min(id) FROM seeds WHERE {_UNDER}",
            {"start": root._replace(prefix="/").url},
        )
        pages = self._database.execute(f"SELECT count(DISTINCT key) {query}", start)
        canonicals = [json.loads(record)["canonical"] or "" for (record,) in records]
        return Contender(root, canonicals, seeds.fetchone()[0], pages.fetchone()[0])

    def referrer_of(self, key: str) -> str | None:
        query = "SELECT key FROM urls WHERE id = (SELECT referrer_id FROM urls WHERE key = ?)"
        row = self._database.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def is_on_its_way(self, key: str) -> bool:
        """What a learnt rule has suspended is there under another URL; what is forbidden is not."""
        query = "SELECT state, rule FROM urls WHERE key = ?"
        state, rule = self._database.execute(query, (key,)).fetchone() or (None, "")
        if state == UrlState.SUSPENDED:
            return not rule.startswith(
                (rule_name(Reason.ROBOTS), rule_name(Reason.PRIVATE_ADDRESS))
            )
        return state in (UrlState.QUEUED, UrlState.LEASED)

    def mirrors(self) -> dict[Mirror, float]:
        """Return the mirrors that are being skipped, with the times of their confirmation."""
        rows = self._database.execute("SELECT copy, kept, reason, confirmed_at FROM mirrors")
        return {Mirror(Root.parse(c), Root.parse(k), reason): at for c, k, reason, at in rows}

    def put_mirror(self, mirror: Mirror, now: float) -> None:
        self._database.execute(
            """INSERT INTO mirrors VALUES (?, ?, ?, ?) ON CONFLICT (copy) DO UPDATE SET
               kept = excluded.kept, reason = excluded.reason, confirmed_at = excluded.confirmed_at
            """,
            (mirror.copy.url, mirror.kept.url, mirror.reason, now),
        )

    def drop_mirror(self, mirror: Mirror) -> None:
        self._database.execute("DELETE FROM mirrors WHERE copy = ?", (mirror.copy.url,))

    def _origins(self) -> list[str]:
        """Both schemes of a host stand together, HTTPS last."""
        rows = self._database.execute("SELECT origin FROM sites WHERE origin != ''")
        return sorted((origin for (origin,) in rows), key=lambda origin: origin.split("//")[::-1])

    def _answers_under(self, start: str, most: int = 2**62) -> list[tuple[str, int | None, str]]:
        return self._database.execute(
            f"{_ANSWERS} AND {_UNDER} ORDER BY key, fetched_us LIMIT :most",
            {"start": start, "most": most},
        ).fetchall()
