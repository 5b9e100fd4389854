"""A collection's standing exclusions, which ``crawlsift exclude`` changes while a crawl runs.

A shared store keeps them for all machines. SQLite has one writer, and that is the crawl, so there
they lie in a file beside it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from crawlsift.errors import CollectionError, UsageError
from crawlsift.store.database import Database
from crawlsift.store.notes import NoteTable
from crawlsift.store.small_files import replace_file
from crawlsift.store.spellings import EXCLUSIONS_FILE, Note
from crawlsift.store.sqlite import Error, cause_of, file_lock
from crawlsift.units import parse_pattern

_LOCK, _LOCK_IN_A_SHARED_STORE = "state/lock-exclusions", 2**31 - 2
_PATIENCE = 10


class Standing(NamedTuple):
    """Each with the time since which it holds."""

    patterns: dict[str, str]
    seeds: dict[str, str]


class StandingExclusions:
    def __init__(self, database: Database, notes: NoteTable, folder: Path) -> None:
        self._database, self._notes, self._folder = database, notes, folder
        self._file = folder / EXCLUSIONS_FILE

    def read(self) -> Standing:
        if self._database.is_shared:
            return Standing(*self._notes.get(Note.STANDING_EXCLUSIONS) or ({}, {}))
        try:
            stored = json.loads(self._file.read_bytes())
            standing = Standing(dict(stored["patterns"]), dict(stored["seeds"]))
            for pattern in standing.patterns:
                parse_pattern(pattern)
        except FileNotFoundError:
            return Standing({}, {})
        except (OSError, ValueError, TypeError, KeyError, UsageError) as error:
            raise CollectionError(
                f"cannot read {self._file} ({error}); mend it, or remove it and set the exclusions"
                " again with `crawlsift exclude`"
            ) from error
        return standing

    @contextmanager
    def changing(self) -> Iterator[Standing]:
        """Store what the block makes of them, unless it raises."""
        if self._database.is_shared:
            with self._database.locked(_LOCK_IN_A_SHARED_STORE):
                yield (standing := self.read())
                self._notes.put(Note.STANDING_EXCLUSIONS, standing)
                self._database.commit()
            return
        try:
            with file_lock(self._folder / _LOCK, _PATIENCE) as is_held:
                if not is_held:
                    raise CollectionError(f"another command is changing {self._file}; try again")
                yield (standing := self.read())
                replace_file(self._file, json.dumps(standing._asdict(), indent=2) + "\n")
        except (OSError, Error) as error:
            raise CollectionError(f"cannot write {self._file}: {cause_of(error)}") from error
