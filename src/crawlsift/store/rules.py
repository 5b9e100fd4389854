"""What a collection has learnt: closed traps, URL rules and volatile text."""

import json
from typing import NamedTuple

from crawlsift.store.database import LONGEST_NAME, Database


class Rule(NamedTuple):
    kind: str
    """For a rule that skips URLs, the reason with which it does."""
    name: str
    definition: list[str]
    examples: list[str]


class RuleTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, rule: Rule) -> None:
        self._database.execute(
            """INSERT INTO rules (kind, name, definition, examples) VALUES (?, ?, ?, ?)
               ON CONFLICT (name) DO UPDATE
               SET definition = excluded.definition, examples = excluded.examples, holds = TRUE""",
            (
                rule.kind,
                rule.name[:LONGEST_NAME],
                json.dumps(rule.definition),
                json.dumps(rule.examples),
            ),
        )

    def withdraw(self, name: str) -> None:
        self._database.execute(
            "UPDATE rules SET holds = FALSE WHERE name = ?", (name[:LONGEST_NAME],)
        )

    def definition_of(self, name: str) -> list[str] | None:
        query = "SELECT definition FROM rules WHERE name = ?"
        row = self._database.execute(query, (name[:LONGEST_NAME],)).fetchone()
        return json.loads(row[0]) if row else None

    def of_kind(self, kind: str, *, holds: bool = True) -> list[Rule]:
        rows = self._database.execute(
            "SELECT name, definition, examples FROM rules WHERE kind = ? AND holds = ? ORDER BY 1",
            (kind, holds),
        )
        return [Rule(kind, name, json.loads(parts), json.loads(urls)) for name, parts, urls in rows]
