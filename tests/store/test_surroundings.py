"""Databases that are old, read-only, oddly placed or set up otherwise than by default."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import PureWindowsPath

import pytest

from crawlsift import CollectionError, UsageError
from crawlsift.store import sqlite
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CollectionError, match=r"needs 3\.35"), Collection.open_to_write(tmp_path):
        pass


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"C:\a b\c#d", "file:///C:/a%20b/c%23d?x"), (r"\\nas\share\c", "file:////nas/share/c?x")],
)
def test_paths_of_windows_are_spelt_as_sqlite_wants_them(path, uri):
    assert sqlite._uri(PureWindowsPath(path), "x") == uri


def test_a_read_only_copy_is_read_whole_or_not_at_all(tmp_path):
    def read_only_copy(name):
        (folder := tmp_path / name).mkdir()
        for file in (tmp_path / "a", *tmp_path.glob("a-wal")):
            shutil.copy(file, folder)
        # Permissions do not stop root, but this too keeps SQLite from making its index.
        (folder / "a-shm").symlink_to("missing/file")
        return folder / "a"

    with sqlite.open_to_write(tmp_path / "a", "a", is_temporary=False):
        unfinished = read_only_copy("unfinished")
    with closing(sqlite.connect_to_read(read_only_copy("finished"))) as database:
        assert not database.needs_migration("a")
    with pytest.raises(sqlite.Error, match="copy it to a writable folder"):
        sqlite.connect_to_read(unfinished)


@contextmanager
def connected(url):
    from crawlsift.store.postgres import PostgresDatabase

    with closing(PostgresDatabase(StoreAddress.parse(url))) as database:
        database.prepare(to_write=True)
        yield database


def test_other_defaults_of_the_server_change_nothing(shared_store, monkeypatch):
    settings = "extra_float_digits=0 lock_timeout=1 default_transaction_isolation=serializable"
    monkeypatch.setenv("PGOPTIONS", " ".join(f"-c {setting}" for setting in settings.split()))
    moment = 1_800_000_000.123456
    with connected(shared_store) as database:
        query = "SELECT ?::float8, current_setting(?), current_setting(?)"
        row = database.execute(query, (moment, "lock_timeout", "transaction_isolation")).fetchone()
    assert row == (moment, "0", "read committed")


def test_a_refused_row_does_not_spoil_the_connection(shared_store):
    with connected(shared_store) as database:
        with pytest.raises(CollectionError, match="duplicate key"):
            database.executemany("INSERT INTO archives VALUES (?, ?)", [("a", 1), ("a", 2)])
        assert database.execute("SELECT settled FROM archives").fetchall() == [(1,)]


def test_a_database_that_cannot_hold_every_script_is_refused_at_once(postgresql):
    store = postgresql.new_store("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    with pytest.raises(CollectionError, match="ENCODING 'UTF8'"), connected(store):
        pass


def test_the_password_of_a_key_is_not_taken_into_the_folder():
    with pytest.raises(UsageError, match=r"remember sslpassword; put it in ~/\.pg_service"):
        StoreAddress.parse("postgresql://db.test/a?sslkey=a.key&sslpassword=secret")
