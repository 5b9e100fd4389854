"""Opening a collection: one writer at a time, and any number of readers beside it."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from crawlsift.errors import CollectionError
from crawlsift.store import schema
from crawlsift.store.browsing import Catalog
from crawlsift.store.clusters import ClusterTable
from crawlsift.store.corrections import CorrectionTable
from crawlsift.store.files import ArchiveLedger, SourceLedger
from crawlsift.store.findings import Findings
from crawlsift.store.histories import HistoryTable
from crawlsift.store.hosts import HostTable
from crawlsift.store.links import LinkTable
from crawlsift.store.notes import NoteTable
from crawlsift.store.queue import UrlQueue
from crawlsift.store.records import RecordTable
from crawlsift.store.replicas import ReplicaTable
from crawlsift.store.rules import RuleTable
from crawlsift.store.seeds import SeedTable
from crawlsift.store.selection import Selections
from crawlsift.store.sites import SiteTable

STORAGE_ERRORS = (OSError, sqlite3.Error)
_DATABASE = "state/collection.sqlite"
_LOCK = "state/lock"


def is_collection(path: Path) -> bool:
    return (path / _DATABASE).is_file()


class Collection:
    """Changes last only once :meth:`commit` is called; leaving without it discards them."""

    def __init__(self, path: Path, database: sqlite3.Connection, *, is_temporary: bool) -> None:
        self.path = path
        self.archive_folder = path / "archive"
        self.report_folder = path / "reports"
        self.is_temporary = is_temporary
        self.seeds = SeedTable(database)
        self.hosts = HostTable(database)
        self.queue = UrlQueue(database, self.hosts)
        self.histories = HistoryTable(database)
        self.notes = NoteTable(database)
        self.sites = SiteTable(database)
        self.links = LinkTable(database)
        self.records = RecordTable(database, self.sites, self.links)
        self.selections = Selections(database, self.sites)
        self.findings = Findings(database)
        self.clusters = ClusterTable(database)
        self.corrections = CorrectionTable(database)
        self.catalog = Catalog(database)
        self.replicas = ReplicaTable(database)
        self.rules = RuleTable(database)
        self.archives = ArchiveLedger(database)
        self.sources = SourceLedger(database)
        self._database = database

    def archive_size(self) -> int:
        return sum(path.stat().st_size for path in self.archive_folder.glob("*"))

    def commit(self) -> None:
        self._database.commit()

    @contextmanager
    def private_copy(self) -> Iterator[Self]:
        """Give a reader a copy of the state to change. It lies in a temporary file."""
        with closing(sqlite3.connect("", check_same_thread=False)) as copy:
            self._database.backup(copy)
            yield type(self)(self.path, copy, is_temporary=False)

    @classmethod
    @contextmanager
    def open_to_write(cls, path: Path | None, *, patience: float = 2) -> Iterator[Self]:
        """Open or create a collection. Without a path it vanishes afterwards.

        ``patience`` is the seconds to wait for another writer, who may only be applying labels.
        """
        with ExitStack() as stack:
            folder = path or Path(stack.enter_context(tempfile.TemporaryDirectory("-crawlsift")))
            try:
                (folder / _DATABASE).parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(_exclusive_use(folder, patience))
                database = stack.enter_context(closing(_connect(folder / _DATABASE, "mode=rwc")))
                schema.stored_version(database, str(folder))
                database.execute("PRAGMA journal_mode = WAL")
                # A power cut may then lose the last commits, which the archive makes good.
                database.execute(f"PRAGMA synchronous = {'NORMAL' if path else 'OFF'}")
                schema.migrate(database, str(folder))
                yield cls(folder, database, is_temporary=path is None)
            except STORAGE_ERRORS as error:
                raise CollectionError(
                    f"cannot write to the collection {folder}: {_cause(error)}. Nothing stored is"
                    " lost; once that is mended, the same command continues."
                ) from error

    @classmethod
    @contextmanager
    def open_to_read(cls, path: Path) -> Iterator[Self]:
        if not is_collection(path):
            raise CollectionError(f"{path} is not a collection; `crawl` and `audit` make one")
        try:
            with closing(_connect_to_read(path / _DATABASE)) as database:
                if schema.stored_version(database, str(path)) < schema.FORMAT_VERSION:
                    with cls.open_to_write(path):
                        pass
                yield cls(path, database, is_temporary=False)
        except sqlite3.Error as error:
            raise CollectionError(f"cannot read the collection {path}: {_cause(error)}") from error


@contextmanager
def _exclusive_use(folder: Path, patience: float) -> Iterator[None]:
    """SQLite's own lock works on every system and between threads, and dies with its process."""
    with closing(_connect(folder / _LOCK, "mode=rwc", timeout=patience)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise CollectionError(
                f"the collection {folder} is in use by another crawl or audit; wait for that to"
                " end, or use another collection"
            ) from None
        yield


def _connect(file: Path, parameters: str, timeout: float = 30) -> sqlite3.Connection:
    # A loop over pages may be resumed on another thread, though never on two at once.
    uri = f"{file.absolute().as_uri()}?{parameters}"
    return sqlite3.connect(uri, uri=True, timeout=timeout, check_same_thread=False)


def _connect_to_read(file: Path) -> sqlite3.Connection:
    database = _connect(file, "mode=rw")
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        # A write-ahead log needs a writable folder; where there is none, nobody writes either.
        database.close()
        return _connect(file, "immutable=1")
    return database


def _cause(error: OSError | sqlite3.Error) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    is_io_error = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_IOERR
    return f"{error} (is the disk full?)" if is_io_error else str(error)
