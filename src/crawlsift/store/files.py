"""How far each file has been taken into the database."""

import os
from pathlib import Path
from typing import NamedTuple

from crawlsift.store.database import LONGEST_NAME, Database
from crawlsift.warc.unpacking import Damage


class ArchiveLedger:
    """The collection's own WARCs, each with the offset up to which it is committed."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def offsets(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT name, settled FROM archives"))

    def put_offset(self, name: str, end: int) -> None:
        self._database.execute(
            """INSERT INTO archives VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET settled = excluded.settled""",
            (name, end),
        )


class SourceProgress(NamedTuple):
    position: int
    has_records: bool
    finished: bool


class SourceLedger:
    """The files that audits read."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, name: str, path: Path, fingerprint: str) -> None:
        """Note a file. If it has changed since it was read, it starts over."""
        changed = self._database.execute(
            """INSERT INTO sources (name, path, fingerprint) VALUES (?, ?, ?)
               ON CONFLICT (name) DO UPDATE
               SET fingerprint = excluded.fingerprint, position = 0,
                   has_records = FALSE, finished = FALSE
               WHERE sources.fingerprint != excluded.fingerprint""",
            (name, os.fsencode(path), fingerprint),
        ).rowcount
        if changed:
            self._database.execute("DELETE FROM damage WHERE source = ?", (name,))

    def start_over_if_finished(self) -> None:
        """Have everything read again, unless that is what an interrupted audit was doing."""
        if not self._database.execute("SELECT 1 FROM sources WHERE NOT finished").fetchone():
            self._database.execute("UPDATE sources SET position = 0, finished = FALSE")

    def outside_paths(self, own_folder: str) -> list[Path]:
        """Return the audited files, but for those named after the collection's own folder."""
        rows = self._database.execute(
            """SELECT path FROM sources WHERE substr(name, 1, length(:own)) != :own
               GROUP BY path ORDER BY min(id)""",
            {"own": f"{own_folder}/"},
        )
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def names(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT name FROM sources ORDER BY 1")]

    def path_of(self, name: str) -> Path | None:
        row = self._database.execute("SELECT path FROM sources WHERE name = ?", (name,)).fetchone()
        return Path(os.fsdecode(row[0])) if row else None

    def progress(self, name: str) -> SourceProgress:
        query = "SELECT position, has_records, finished FROM sources WHERE name = ?"
        return SourceProgress(*self._database.execute(query, (name,)).fetchone())

    def advance(self, name: str, position: int) -> None:
        self._database.execute(
            "UPDATE sources SET position = ?, has_records = TRUE WHERE name = ?", (position, name)
        )

    def finish(self, name: str) -> None:
        self._database.execute("UPDATE sources SET finished = TRUE WHERE name = ?", (name,))

    def put_damage(self, name: str, damage: Damage) -> None:
        self._database.execute(
            "INSERT INTO damage VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            (name, damage.offset, damage.message[:LONGEST_NAME]),
        )

    def damage(self, name: str) -> list[Damage]:
        query = "SELECT position, message FROM damage WHERE source = ? ORDER BY position"
        return [Damage(*row) for row in self._database.execute(query, (name,))]
