"""Results that are dear to work out, each kept with a stamp of all that it was made from."""

import json
from collections.abc import Callable
from typing import Any

from crawlsift.store.database import Database


class Memos:
    """Stamps and values come back as JSON has them, so a tuple as a list."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def stamp(self, name: str) -> Any:
        return self._read("stamp", name)

    def value(self, name: str) -> Any:
        return self._read("value", name)

    def put(self, name: str, stamp: object, value: object = None) -> None:
        self._database.execute(
            """INSERT INTO memos VALUES (?, ?, ?)
               ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, value = excluded.value""",
            (name, json.dumps(stamp), json.dumps(value)),
        )

    def recall(self, name: str, stamp: object, work_out: Callable[[], object]) -> Any:
        """Return what was kept under this stamp, or else work it out."""
        query = "SELECT value FROM memos WHERE name = ? AND stamp = ?"
        if row := self._database.execute(query, (name, json.dumps(stamp))).fetchone():
            return json.loads(row[0])
        value = work_out()
        if self._database.takes_writes:
            self.put(name, stamp, value)
        return json.loads(json.dumps(value))

    def _read(self, column: str, name: str) -> Any:
        query = f"SELECT {column} FROM memos WHERE name = ?"
        row = self._database.execute(query, (name,)).fetchone()
        return json.loads(row[0]) if row else None
