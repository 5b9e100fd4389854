"""A collection's seeds, each with the scope under which it was last named."""

import json
from dataclasses import astuple
from typing import NamedTuple

from crawlsift.seeds import ScopeRules, ScopeType
from crawlsift.store.database import Database, Frequent
from crawlsift.store.spellings import SCOPE_KEYS
from crawlsift.urls import duplicate_key

_COUNT = Frequent(
    "UPDATE seeds SET pages = pages + ?, invalid_links = invalid_links + ? WHERE id = ?"
)


class StoredSeed(NamedTuple):
    id: int
    url: str
    rules: ScopeRules


class SeedTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, url: str, rules: ScopeRules) -> bool:
        """Add a seed or change its rules. Return whether anything changed."""
        cursor = self._database.execute(
            """INSERT INTO seeds (key, url, rules) VALUES (?, ?, ?)
               ON CONFLICT (key) DO UPDATE SET rules = excluded.rules
               WHERE seeds.rules != excluded.rules""",
            (
                duplicate_key(url),
                url,
                json.dumps(dict(zip(SCOPE_KEYS, astuple(rules), strict=True))),
            ),
        )
        return cursor.rowcount > 0

    def all(self) -> list[StoredSeed]:
        rows = self._database.execute("SELECT id, url, rules FROM seeds ORDER BY id")
        return [StoredSeed(seed_id, url, _rules(text)) for seed_id, url, text in rows]

    def last_id(self) -> int | None:
        last: int | None = self._database.execute("SELECT max(id) FROM seeds").fetchone()[0]
        return last

    def count(self, seed_id: int, *, pages: int = 0, invalid_links: int = 0) -> None:
        self._database.execute_soon(_COUNT, (pages, invalid_links, seed_id))

    def pages(self) -> dict[int, int]:
        return dict(self._database.execute("SELECT id, pages FROM seeds"))

    def invalid_links(self) -> dict[int, int]:
        return dict(self._database.execute("SELECT id, invalid_links FROM seeds"))


def _rules(text: str) -> ScopeRules:
    stored = json.loads(text)
    stored["scope_type"] = ScopeType(stored["scope_type"])
    stored["include"], stored["exclude"] = tuple(stored["include"]), tuple(stored["exclude"])
    return ScopeRules(*(stored[key] for key in SCOPE_KEYS))
