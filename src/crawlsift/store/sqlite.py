"""The default store: one SQLite file, with one writer and any number of readers."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from random import SystemRandom

from crawlsift.store import schema

Error = sqlite3.Error


class SqliteDatabase(sqlite3.Connection):
    is_shared = False
    clock_lead = (0.0, 0.0)
    run = 0

    def live_runs(self) -> list[int]:
        return [self.run]

    def is_alive(self) -> bool:
        return True

    def locked(self, key: int) -> AbstractContextManager[None]:
        return nullcontext()

    def needs_migration(self, name: str) -> bool:
        return bool(schema.migrations_after(self._version(), name))

    def copy(self) -> "SqliteDatabase":
        """It lies in a temporary file."""
        copy = _connect("")
        self.backup(copy)
        return copy

    def _version(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def open_to_write(file: Path, name: str, *, is_temporary: bool) -> Iterator[SqliteDatabase]:
    with closing(_connect(_uri(file, "mode=rwc"))) as database:
        migrations = schema.migrations_after(database._version(), name)
        database.run = SystemRandom().randrange(1, 2**31)
        database.execute("PRAGMA journal_mode = WAL")
        # A power cut may then lose the last commits, which the archive makes good.
        database.execute(f"PRAGMA synchronous = {'OFF' if is_temporary else 'NORMAL'}")
        database.execute("PRAGMA cache_size = -32000")
        for version, script in migrations:
            database.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT;")
        yield database


def connect_to_read(file: Path) -> SqliteDatabase:
    database = _connect(_uri(file, "mode=rw"))
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        # A write-ahead log needs a writable folder; where there is none, nobody writes either.
        database.close()
        return _connect(_uri(file, "immutable=1"))
    except sqlite3.Error:
        database.close()
        raise
    return database


@contextmanager
def file_lock(file: Path, patience: float = 0) -> Iterator[bool]:
    """Tell whether the lock was had.

    SQLite's own lock works on every system and between threads, and dies with its process.
    """
    with closing(_connect(_uri(file, "mode=rwc"), timeout=patience)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        yield lock.in_transaction


def cause_of(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    is_io_error = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_IOERR
    return f"{error} (is the disk full?)" if is_io_error else str(error)


def _uri(file: Path, parameters: str) -> str:
    return f"{file.absolute().as_uri()}?{parameters}"


def _connect(uri: str, timeout: float = 30) -> SqliteDatabase:
    # A loop over pages may be resumed on another thread, though never on two at once.
    return sqlite3.connect(
        uri, uri=True, timeout=timeout, check_same_thread=False, factory=SqliteDatabase
    )
