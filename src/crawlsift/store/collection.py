"""A collection: a folder, and its state in a file there or in a shared store."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from crawlsift.errors import CollectionError, UsageError, require_extra
from crawlsift.labels import LABELS_FILE
from crawlsift.store import sqlite
from crawlsift.store.address import StoreAddress
from crawlsift.store.census import Census
from crawlsift.store.cookies import CookieTable
from crawlsift.store.corrections import CorrectionTable
from crawlsift.store.database import Database
from crawlsift.store.duplicates import DuplicateTable
from crawlsift.store.exclusions import StandingExclusions
from crawlsift.store.failures import FailureTable
from crawlsift.store.files import ArchiveLedger, SourceLedger
from crawlsift.store.histories import HistoryTable
from crawlsift.store.hosts import HostTable
from crawlsift.store.links import LinkTable
from crawlsift.store.memos import Memos
from crawlsift.store.needs import NeedTable
from crawlsift.store.notes import NoteTable
from crawlsift.store.omissions import Omissions
from crawlsift.store.queue import UrlQueue
from crawlsift.store.records import RecordTable
from crawlsift.store.rules import RuleTable
from crawlsift.store.seeds import SeedTable
from crawlsift.store.selection import Selections
from crawlsift.store.sites import SiteTable
from crawlsift.store.spellings import ARCHIVE, EXCLUSIONS_FILE, LAST_CRAWL_FILE, MODELS
from crawlsift.store.versions import Versions

STORAGE_ERRORS = (OSError, sqlite.Error)
_DATABASE = "state/collection.sqlite"
_LOCK = "state/lock"
_OWN_FILES = (ARCHIVE, "state", MODELS, LABELS_FILE, LAST_CRAWL_FILE, EXCLUSIONS_FILE)


def is_collection(path: Path) -> bool:
    return (path / _DATABASE).is_file() or StoreAddress.noted_in(path) is not None


def is_own_file(path: Path, collection: Path) -> bool:
    """Whether writing to a resolved path would harm this collection, or any that it lies in."""
    folders = [collection, *filter(is_collection, path.parents)]
    # Most file systems of Windows and macOS ignore case.
    own = {str((folder / name).resolve()).lower() for folder in folders for name in _OWN_FILES}
    return any(str(place).lower() in own for place in (path, *path.parents))


class Collection:
    """Changes are sure to last only once :meth:`commit` is called."""

    def __init__(self, path: Path, database: Database, *, is_temporary: bool = False) -> None:
        self.path = path
        self.archive_folder = path / ARCHIVE
        self.report_folder = path / "reports"
        self.is_temporary = is_temporary
        self.is_shared, self.run = database.is_shared, database.run
        self.seeds = SeedTable(database)
        self.hosts = HostTable(database)
        self.queue = UrlQueue(database, self.hosts)
        self.omissions = Omissions(database, self.queue)
        self.failures = FailureTable(database)
        self.histories = HistoryTable(database)
        self.notes = NoteTable(database)
        self.memos = Memos(database)
        self.census = Census(database, self.memos)
        self.exclusions = StandingExclusions(database, self.notes, path)
        self.cookies = CookieTable(database)
        self.sites = SiteTable(database)
        self.links = LinkTable(database)
        self.needs = NeedTable(database)
        self.records = RecordTable(database, self.sites, self.links, self.needs)
        self.selections = Selections(database, self.omissions)
        self.duplicates = DuplicateTable(database)
        self.corrections = CorrectionTable(database)
        self.rules = RuleTable(database)
        self.versions = Versions(self.rules, self.omissions)
        self.archives = ArchiveLedger(database, path)
        self.sources = SourceLedger(database)
        self.database = database
        """For the queries that a feature keeps in its own folder."""

    def archive_size(self) -> int:
        size = 0
        for path in self.archive_folder.glob("*"):
            with suppress(FileNotFoundError):  # Another run has just sealed it.
                size += path.stat().st_size
        return size

    def commit(self) -> None:
        self.database.commit()

    def live_runs(self) -> list[int]:
        return self.database.live_runs()

    def is_alive(self) -> bool:
        return self.database.is_alive()

    def finalising(self) -> AbstractContextManager[None]:
        """Let one run at a time go over the whole collection."""
        return self.database.locked(0)

    @contextmanager
    def claim_files_of(self, run: int) -> Iterator[bool]:
        """Tell whether a run's WARCs are free. A run that has lost its leases may still write."""
        if not self.is_shared:
            yield True
            return
        lock = self.path / f"{_LOCK}-{run:08x}"
        with sqlite.file_lock(lock) as is_free:
            yield is_free
        if is_free:
            with suppress(PermissionError):  # On Windows, while another run is trying the lock.
                lock.unlink(missing_ok=True)

    @contextmanager
    def private_copy(self) -> Iterator[Self]:
        """Give a reader a copy of the state to change."""
        if not isinstance(self.database, sqlite.SqliteDatabase):
            raise CollectionError("cannot put the labels into effect: the store is read-only")
        with closing(self.database.copy()) as copy:
            yield type(self)(self.path, copy)

    @classmethod
    @contextmanager
    def open_to_write(
        cls, path: Path | None, store: StoreAddress | None = None, *, patience: float = 2
    ) -> Iterator[Self]:
        """Open or create a collection. Without a path it vanishes afterwards.

        ``patience`` is the seconds to wait for another writer, who may only be applying labels.
        """
        if store and path is None:
            raise UsageError("a shared store needs a collection, as the folder for its WARCs")
        with ExitStack() as stack:
            folder = path or Path(stack.enter_context(tempfile.TemporaryDirectory("-crawlsift")))
            try:
                (folder / _DATABASE).parent.mkdir(parents=True, exist_ok=True)
                if store := store or StoreAddress.noted_in(folder):
                    yield cls(folder, stack.enter_context(_shared(folder, store, to_write=True)))
                    return
                if not stack.enter_context(sqlite.file_lock(folder / _LOCK, patience)):
                    raise CollectionError(
                        f"the collection {folder} is in use by another crawl or audit; wait for"
                        " that to end, or use another collection"
                    )
                if _has_warcs(folder) and sqlite.is_empty(folder / _DATABASE):
                    raise _damaged(folder, "is empty")
                file = sqlite.open_to_write(folder / _DATABASE, str(folder), is_temporary=not path)
                yield cls(folder, stack.enter_context(file), is_temporary=not path)
            except STORAGE_ERRORS as error:
                if sqlite.is_damage(error):
                    raise _damaged(folder, f"is damaged ({error})") from error
                raise CollectionError(
                    f"cannot write to the collection {folder}: {sqlite.cause_of(error)}. Nothing"
                    " stored is lost; once that is fixed, the same command continues."
                ) from error

    @classmethod
    @contextmanager
    def open_scratch(cls) -> Iterator[Self]:
        """For a job that keeps nothing, and whose output has errors of its own to raise."""
        try:
            with tempfile.TemporaryDirectory("-crawlsift") as folder, sqlite.open_scratch() as file:
                yield cls(Path(folder), file, is_temporary=True)
        except sqlite.Error as error:
            raise CollectionError(
                f"cannot write a temporary file: {sqlite.cause_of(error)}; set TMPDIR to a folder"
                " with more room"
            ) from error

    @classmethod
    @contextmanager
    def open_to_read(cls, path: Path, store: StoreAddress | None = None) -> Iterator[Self]:
        if store := store or StoreAddress.noted_in(path):
            with _shared(path, store, to_write=False) as shared:
                yield cls(path, shared)
            return
        if not is_collection(path):
            if _has_warcs(path) or (path / _LOCK).exists():
                raise _damaged(path, "is missing")
            raise CollectionError(f"{path} is not a collection; `crawl` and `audit` make one")
        try:
            with ExitStack() as stack:
                database = stack.enter_context(closing(sqlite.connect_to_read(path / _DATABASE)))
                if database.needs_migration(str(path)):
                    cls._try_to_migrate(path, database)
                # The folder is read-only, or an earlier release is at work in it.
                if database.needs_migration(str(path)):
                    database = stack.enter_context(closing(database.copy()))
                    database.migrate(str(path))
                yield cls(path, database)
        except sqlite.Error as error:
            if sqlite.is_damage(error):
                raise _damaged(path, f"is damaged ({error})") from error
            cause = sqlite.cause_of(error)
            raise CollectionError(f"cannot read the collection {path}: {cause}") from error

    @classmethod
    def _try_to_migrate(cls, path: Path, reader: sqlite.SqliteDatabase) -> None:
        if reader.version() == 0:
            # Tables made now would pass for a collection without pages. A writer makes its own.
            with sqlite.file_lock(path / _LOCK, patience=2):
                if reader.version() == 0:
                    raise _damaged(path, "is empty")
            if not reader.needs_migration(str(path)):
                return
        with suppress(CollectionError), cls.open_to_write(path):
            pass


def _has_warcs(folder: Path) -> bool:
    return any((folder / ARCHIVE).glob("*.warc.gz*"))


def _damaged(folder: Path, condition: str) -> CollectionError:
    state = (folder / _DATABASE).parent
    first_step = f"Move {state} away, and run" if state.exists() else "Run"
    message = (
        f"the state database {folder / _DATABASE} {condition}. {first_step} the crawl or audit"
        " that made the collection again"
    )
    if _has_warcs(folder):
        message += (
            f": a crawl reads back what {folder / ARCHIVE} holds, and fetches only the rest."
            f" Or stay offline, with `crawlsift audit {folder / ARCHIVE} -c NEW_FOLDER`"
        )
    return CollectionError(f"{message}.")


@contextmanager
def _shared(folder: Path, store: StoreAddress, *, to_write: bool) -> Iterator[Database]:
    if (folder / _DATABASE).exists():
        raise UsageError(f"{folder} has a store of its own; give --store another folder")
    require_extra("cluster", "psycopg", needed_by="--store")
    from crawlsift.store.postgres import PostgresDatabase

    with closing(PostgresDatabase(store)) as database:
        database.prepare(to_write=to_write)
        try:
            store.note_in(folder)
        except OSError as error:
            raise CollectionError(f"cannot write to {folder}: {error.strerror}") from error
        yield database
