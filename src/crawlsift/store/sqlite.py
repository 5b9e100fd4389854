"""The default store: one SQLite file, with one writer and any number of readers."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path, PurePath
from random import SystemRandom
from urllib.parse import quote

from crawlsift.errors import CollectionError
from crawlsift.store import schema

Error = sqlite3.Error

_LEAST_VERSION = (3, 35)  # For RETURNING.


class SqliteDatabase(sqlite3.Connection):
    is_shared = False
    takes_writes = False
    clock_lead = (0.0, 0.0)
    run = 0
    execute_soon = sqlite3.Connection.execute

    def live_runs(self) -> list[int]:
        return [self.run]

    def is_alive(self) -> bool:
        return True

    def locked(self, key: int) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def scratch(self, tables: Sequence[str]) -> Iterator[None]:
        """A temporary table hides the stored one of its name."""
        self.execute("BEGIN")  # The copies must be of one moment.
        try:
            for table in tables:
                query = "SELECT sql FROM main.sqlite_master WHERE tbl_name = ? AND sql IS NOT NULL"
                creation, *indexes = (sql for (sql,) in self.execute(query, (table,)))
                self.execute(creation.replace("TABLE", "TEMP TABLE", 1))
                for index in indexes:
                    self.execute(index.replace("INDEX ", "INDEX temp.", 1))
                self.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
            self.takes_writes = True
            yield
        finally:
            self.takes_writes = False
            self.commit()
            for table in tables:
                self.execute(f"DROP TABLE IF EXISTS temp.{table}")

    def needs_migration(self, name: str) -> bool:
        return bool(schema.migrations_after(self.version(), name))

    def migrate(self, name: str) -> None:
        for version, script in schema.migrations_after(self.version(), name):
            self.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT;")

    def copy(self) -> "SqliteDatabase":
        """Return a copy in a temporary file, which vanishes on closing."""
        copy = _connect(None)
        self.backup(copy)
        copy.takes_writes = True
        return copy

    def version(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def open_to_write(file: Path, name: str, *, is_temporary: bool) -> Iterator[SqliteDatabase]:
    with closing(_connect(file, "mode=rwc")) as database:
        schema.migrations_after(database.version(), name)  # A later format must stay untouched.
        database.run = SystemRandom().randrange(1, 2**31)
        database.execute("PRAGMA journal_mode = WAL")
        # A power cut may then lose the last commits, which the archive makes good.
        database.execute(f"PRAGMA synchronous = {'OFF' if is_temporary else 'NORMAL'}")
        database.execute("PRAGMA cache_size = -32000")
        database.migrate(name)
        database.takes_writes = True
        yield database


@contextmanager
def open_scratch() -> Iterator[SqliteDatabase]:
    """Its file has no name, so that even a killed process leaves nothing."""
    with closing(_connect(None)) as database:
        database.run = 1
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000")
        database.migrate("")
        database.takes_writes = True
        yield database


def connect_to_read(file: Path) -> SqliteDatabase:
    database = _connect(file, "mode=rw")
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        database.close()
        if _code_of(error) not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
        return _connect_without_log(file)
    return database


def _connect_without_log(file: Path) -> SqliteDatabase:
    """A write-ahead log needs a writable folder; where there is none, nobody writes either."""
    log = file.with_name(f"{file.name}-wal")
    if log.is_file() and log.stat().st_size:
        raise sqlite3.OperationalError(
            "its last run was cut short, and it is read-only here; copy it to a writable folder"
        )
    return _connect(file, "immutable=1")


@contextmanager
def file_lock(file: Path, patience: float = 0) -> Iterator[bool]:
    """Tell whether the lock was had.

    SQLite's own lock works on every system and between threads, and dies with its process.
    """
    with closing(_connect(file, "mode=rwc", timeout=patience)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if _code_of(error) != sqlite3.SQLITE_BUSY:
                raise
        yield lock.in_transaction


def is_empty(file: Path) -> bool:
    return file.is_file() and file.stat().st_size == 0


def is_damage(error: OSError | sqlite3.Error) -> bool:
    codes = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return isinstance(error, sqlite3.Error) and _code_of(error) in codes


def cause_of(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    is_io_error = _code_of(error) == sqlite3.SQLITE_IOERR
    return f"{error} (is the disk full?)" if is_io_error else str(error)


def _code_of(error: sqlite3.Error) -> int:
    """The low byte of an extended result code is the primary one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _uri(file: PurePath, parameters: str) -> str:
    """``as_uri`` would make a Windows share's server the authority, which SQLite refuses."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file:///{path.removeprefix('/')}?{parameters}"


def _connect(file: Path | None, parameters: str = "", timeout: float = 30) -> SqliteDatabase:
    if sqlite3.sqlite_version_info < _LEAST_VERSION:
        raise CollectionError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and crawlsift needs 3.35 or later;"
            " the Pythons of uv and conda bring their own"
        )
    uri = _uri(file.absolute(), parameters) if file else ""
    # A loop over pages may be resumed on another thread, though never on two at once.
    return sqlite3.connect(
        uri, uri=True, timeout=timeout, check_same_thread=False, factory=SqliteDatabase
    )
