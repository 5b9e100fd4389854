"""The URLs whose latest record may be a failure. ``frontier.last_tries`` says which may pass."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlsift.page import Page
from crawlsift.request import Request
from crawlsift.store.database import Database
from crawlsift.store.rows import page_without_text
from crawlsift.store.selection import NOW, has_later
from crawlsift.store.spellings import ROLES, UrlState

_BATCH_SIZE = 5000
_FAILURES = f"""
SELECT records.seq, record, correction, coalesce(urls.url, urls.key), urls.role, seed_id, depth,
    urls.id, attempts, histories.digest IS NOT NULL
FROM records INDEXED BY setbacks JOIN urls ON urls.key = records.key
    JOIN hosts ON hosts.id = host_id LEFT JOIN histories ON url_id = urls.id
WHERE records.seq > :last AND NOT ok AND records.role IN ('page', 'file', 'asset', 'sitemap')
    AND (outcome = 'failed' OR status IN (403, 408, 429) OR status >= 500
        OR (status = 200 AND kinds NOT IN ('', 'error')))
    AND state IN ({UrlState.DONE}, {UrlState.DEFERRED}) AND NOT {has_later("records")}
"""


class FailedUrl(NamedTuple):
    request: Request
    """It is a revisit only if the URL has once had its content."""
    page: Page


class FailureTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> Iterator[FailedUrl]:
        return self._read("TRUE", {})

    def on_hosts_that_serve(self, now: float) -> Iterator[FailedUrl]:
        """Leave out those whose host is backed off, or has asked for a rest."""
        return self._read("trouble IS NULL AND rest_until < :soon", {"soon": now + 60})

    def _read(self, condition: str, values: dict[str, float]) -> Iterator[FailedUrl]:
        query, last = f"{_FAILURES} AND {condition} ORDER BY records.seq LIMIT {_BATCH_SIZE}", 0
        while rows := self._database.execute(query, NOW | values | {"last": last}).fetchall():
            last = rows[-1][0]
            for _, record, correction, url, role, seed_id, depth, url_id, tries, was_good in rows:
                request = Request(
                    url,
                    ROLES[role],
                    seed_id,
                    depth=depth,
                    id=url_id,
                    attempts=tries,
                    is_revisit=bool(was_good),
                )
                yield FailedUrl(request, page_without_text(record, correction))
