"""How far each file has been taken into the database."""

import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from crawlsift.warc.unpacking import Damage


class ArchiveLedger:
    """The collection's own WARCs."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def settled(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT name, settled FROM archives"))

    def settle(self, name: str, end: int) -> None:
        self._database.execute("INSERT OR REPLACE INTO archives VALUES (?, ?)", (name, end))


class SourceProgress(NamedTuple):
    position: int
    has_records: bool
    finished: bool


class SourceLedger:
    """The files that audits read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def register(self, name: str, path: Path, fingerprint: str) -> None:
        """Note a file. If it has changed since it was read, it starts over."""
        changed = self._database.execute(
            """INSERT INTO sources (name, path, fingerprint) VALUES (?, ?, ?)
               ON CONFLICT (name) DO UPDATE
               SET fingerprint = excluded.fingerprint, position = 0, has_records = 0, finished = 0
               WHERE sources.fingerprint != excluded.fingerprint""",
            (name, os.fsencode(path), fingerprint),
        ).rowcount
        if changed:
            self._database.execute("DELETE FROM damage WHERE source = ?", (name,))

    def start_over_if_finished(self) -> None:
        """Have everything read again, unless that is what an interrupted audit was doing."""
        if not self._database.execute("SELECT 1 FROM sources WHERE NOT finished").fetchone():
            self._database.execute("UPDATE sources SET position = 0, finished = 0")

    def outside_paths(self, own_folder: str) -> list[Path]:
        """Return the audited files, but for those named after the collection's own folder."""
        rows = self._database.execute(
            "SELECT path FROM sources WHERE name NOT GLOB ? GROUP BY path ORDER BY min(rowid)",
            (f"{own_folder}/*",),
        )
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def path_of(self, name: str) -> Path | None:
        row = self._database.execute("SELECT path FROM sources WHERE name = ?", (name,)).fetchone()
        return Path(os.fsdecode(row[0])) if row else None

    def progress(self, name: str) -> SourceProgress:
        query = "SELECT position, has_records, finished FROM sources WHERE name = ?"
        return SourceProgress(*self._database.execute(query, (name,)).fetchone())

    def advance(self, name: str, position: int) -> None:
        self._database.execute(
            "UPDATE sources SET position = ?, has_records = 1 WHERE name = ?", (position, name)
        )

    def finish(self, name: str) -> None:
        self._database.execute("UPDATE sources SET finished = 1 WHERE name = ?", (name,))

    def put_damage(self, name: str, damage: Damage) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO damage VALUES (?, ?, ?)", (name, damage.offset, damage.message)
        )

    def damage(self, name: str) -> list[Damage]:
        query = "SELECT position, message FROM damage WHERE source = ? ORDER BY position"
        return [Damage(*row) for row in self._database.execute(query, (name,))]
