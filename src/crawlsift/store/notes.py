"""Single values that one run leaves for the next."""

import json
from typing import Any

from crawlsift.store.database import Database
from crawlsift.store.spellings import Note


class NoteTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: Note) -> Any:
        row = self._database.execute(
            "SELECT value FROM notes WHERE name = ?", (name.value,)
        ).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, name: Note, value: object) -> None:
        self._database.execute(
            """INSERT INTO notes VALUES (?, ?)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value""",
            (name.value, json.dumps(value)),
        )
