"""What leads where: the links of each URL's latest good page, and the redirects."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crawlsift.store.database import Database, Frequent
from crawlsift.store.selection import NOW, has_later
from crawlsift.wire.compression import zstd

_BATCH_SIZE = 1000
_PUT = Frequent("""
INSERT INTO links (key, fetched_us, data) VALUES (?, ?, ?)
ON CONFLICT (key) DO UPDATE SET fetched_us = excluded.fetched_us, data = excluded.data
WHERE links.fetched_us <= excluded.fetched_us""")


class Redirect(NamedTuple):
    key: str
    url: str
    location: str


class LinkTable:
    """A page's links are one compressed value: a row for each would outweigh all other state."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._compressor = zstd.ZstdCompressor(level=1)

    def put(self, key: str, fetched_us: int, urls: Sequence[str]) -> None:
        lines = "\n".join(urls).encode(errors="replace")
        data = self._compressor.compress(lines, zstd.ZstdCompressor.FLUSH_FRAME)
        self._database.execute_soon(_PUT, (key, fetched_us, data))

    def of_page(self, key: str) -> list[str]:
        row = self._database.execute("SELECT data FROM links WHERE key = ?", (key,)).fetchone()
        return unpack_links(row[0]) if row else []

    def redirects(self) -> Iterator[Redirect]:
        """Yield the URLs that last redirected; newest first, so a chain comes end first."""
        query = f"""SELECT seq, key, record FROM records
                    WHERE seq < :seq AND outcome = 'redirect' AND role IN ('page', 'file', 'asset')
                    AND NOT {has_later("records")} ORDER BY seq DESC LIMIT {_BATCH_SIZE}"""
        seq = 2**62
        while rows := self._database.execute(query, NOW | {"seq": seq}).fetchall():
            seq = rows[-1][0]
            for _, key, text in rows:
                record = json.loads(text)
                yield Redirect(key, record["url"], record["location"] or "")


def unpack_links(data: bytes) -> list[str]:
    return zstd.decompress(data).decode().split("\n")
