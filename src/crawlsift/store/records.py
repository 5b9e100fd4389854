"""Page records, and their texts."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from crawlsift.page import Outcome, Page, Role, Severity
from crawlsift.urls import duplicate_key, split, web_url
from crawlsift.wire.compression import zstd

_LATER = """
SELECT 1 FROM records AS later
WHERE later.key = records.key AND (later.fetched_us, later.seq) > (records.fetched_us, records.seq)
"""
_PAGES = "SELECT seq, record, data FROM records LEFT JOIN texts ON texts.id = text_id"
# A reader that stayed open for a whole export would keep the writer's log from being reused.
_BATCH_SIZE = 200


class Selection(Enum):
    ALL = "TRUE"
    LATEST = f"role NOT IN ('robots', 'sitemap') AND NOT EXISTS ({_LATER})"
    KEPT = f"""role = 'page' AND ok AND NOT noindex
               AND NOT EXISTS ({_LATER} AND (later.ok OR later.status IN (404, 410)))"""


class RecordGroup(NamedTuple):
    """A number of records that are alike."""

    site: str
    role: str
    outcome: str
    reason: str | None
    ok: bool
    noindex: bool
    kinds: str
    size: int


class RecordTable:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._compressor = zstd.ZstdCompressor(level=1)

    def put(self, page: Page, *, digest: str | None = None, refers_to: str | None = None) -> None:
        """Store a record, or replace the one with its id. ``digest`` is the payload's."""
        url = page.url or ""
        fetched_us = round(page.fetched_at.timestamp() * 1e6) if page.fetched_at else 0
        verdict = self._verdict_columns(page)
        self._database.execute(
            f"""INSERT INTO records
                (id, key, fetched_us, site, digest, refers_to, {", ".join(verdict)})
                VALUES (?, ?, ?, ?, ?, ?{", ?" * len(verdict)})
                ON CONFLICT (id) DO UPDATE
                SET {", ".join(f"{name} = excluded.{name}" for name in verdict)}""",
            (
                page.id,
                duplicate_key(url),
                fetched_us,
                page.seed or _origin(url),
                digest,
                refers_to and duplicate_key(refers_to),
                *verdict.values(),
            ),
        )

    def select(self, selection: Selection) -> Iterator[Page]:
        """Yield records in the order in which they were first stored."""
        return (page for _, page in self._page_through(selection.value))

    def latest(self, url: str) -> Page | None:
        row = self._database.execute(
            f"{_PAGES} WHERE key = ? ORDER BY fetched_us DESC, seq DESC LIMIT 1",
            (duplicate_key(url),),
        ).fetchone()
        return _page(*row[1:]) if row else None

    def groups(self, selection: Selection) -> list[RecordGroup]:
        rows = self._database.execute(
            f"""SELECT site, role, outcome, reason, ok, noindex, kinds, count(*) FROM records
                WHERE {selection.value} GROUP BY 1, 2, 3, 4, 5, 6, 7"""
        )
        return [RecordGroup(*row) for row in rows]

    def resolve_revisits(self) -> Iterator[Page]:
        """Give each 304 and revisit its original's verdict and text. Yield them, resolved or not.

        This comes after all reading, because an original may lie in any file.
        """
        for seq, page in self._page_through("reason = 'original_missing'"):
            if original := self._original_of(seq):
                page = _revisit_of(original, page)
                self.put(page)
            yield page

    def _original_of(self, seq: int) -> Page | None:
        digest, key, fetched_us, status = self._database.execute(
            """SELECT digest, coalesce(refers_to, key), fetched_us, status
               FROM records WHERE seq = ?""",
            (seq,),
        ).fetchone()
        parameters = {"digest": digest, "key": key, "before": fetched_us, "status": status}
        row = self._database.execute(
            f"""{_PAGES} WHERE outcome = 'content' AND records.digest = :digest
                AND :status IS NOT 304
                ORDER BY status IS NOT :status, key != :key, fetched_us, records.id LIMIT 1""",
            parameters,
        ).fetchone()
        if row is None and (status in (None, 304) or digest is None):
            # "Not modified" vouches for the last answer, whatever its digest.
            row = self._database.execute(
                f"""{_PAGES} WHERE outcome = 'content' AND key = :key AND fetched_us <= :before
                    AND status < 300 ORDER BY fetched_us DESC LIMIT 1""",
                parameters,
            ).fetchone()
        return _page(*row[1:]) if row else None

    def _page_through(self, condition: str) -> Iterator[tuple[int, Page]]:
        seq = 0
        query = f"{_PAGES} WHERE seq > ? AND {condition} ORDER BY seq LIMIT {_BATCH_SIZE}"
        while rows := self._database.execute(query, (seq,)).fetchall():
            for seq, record, data in rows:
                yield seq, _page(record, data)

    def _verdict_columns(self, page: Page) -> dict[str, str | int | None]:
        major = (problem.kind for problem in page.problems if problem.severity is Severity.MAJOR)
        return {
            "role": page.role.value,
            "outcome": page.outcome.value,
            "reason": page.reason,
            "status": page.status,
            "ok": page.ok,
            "noindex": page.noindex,
            "kinds": " ".join(sorted(major)),
            "text_id": None if page.text is None else self._text_id(page.text),
            "record": json.dumps(page.to_dict() | {"text": None}, separators=(",", ":")),
        }

    def _text_id(self, text: str) -> int:
        data = text.encode(errors="replace")
        digest = hashlib.sha1(data, usedforsecurity=False).digest()
        row = self._database.execute("SELECT id FROM texts WHERE digest = ?", (digest,)).fetchone()
        if row is not None:
            return int(row[0])
        packed = self._compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)
        insert = "INSERT INTO texts (digest, data) VALUES (?, ?)"
        return self._database.execute(insert, (digest, packed)).lastrowid or 0


def _page(record: str, packed_text: bytes | None) -> Page:
    text = None if packed_text is None else zstd.decompress(packed_text).decode()
    return Page.from_dict(json.loads(record) | {"text": text})


def _revisit_of(original: Page, revisit: Page) -> Page:
    return replace(
        original,
        id=revisit.id,
        url=revisit.url,
        seed=revisit.seed,
        fetched_at=revisit.fetched_at,
        role=original.role if revisit.role in (Role.PAGE, Role.FILE) else revisit.role,
        outcome=Outcome.UNCHANGED,
        status=revisit.status or original.status,
        notes=revisit.notes,
        warc=revisit.warc,
    )


def _origin(url: str) -> str:
    resolved = web_url(url)
    return f"{split(resolved).origin}/" if resolved else url.partition(":")[0] + ":"
