"""What a page costs in the store, as a count."""

import threading
from collections import Counter

import pytest

from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from crawlsift.store.database import Frequent
from crawlsift.store.sqlite import SqliteDatabase
from tests.support.prose import article
from tests.support.running import run_crawl

PAGES = 60
NOTE = Frequent("INSERT INTO notes VALUES (:name, :name || :suffix)")


def counted(monkeypatch, method):
    counts, real = Counter(), getattr(SqliteDatabase, method)

    def counting(database, statement, *values):
        counts[statement] += 1
        return real(database, statement, *values)

    monkeypatch.setattr(SqliteDatabase, method, counting)
    return counts


def per_page(counts):
    """How often the loop looks for hosts depends on the timing, and not on the pages."""
    return sum(count // PAGES for statement, count in counts.items() if " hosts " not in statement)


def test_a_page_takes_few_statements_and_fewer_answers(serve, tmp_path, monkeypatch):
    site = serve()
    site.routes = {f"/{n}": article(n) for n in range(1, PAGES)}
    site.routes["/"] = article(0, *site.routes)
    single, many, unawaited = (
        counted(monkeypatch, method) for method in ("execute", "executemany", "execute_soon")
    )
    assert [page.ok for page in run_crawl(site.url, collection=tmp_path).pages] == [True] * PAGES
    assert 0 < per_page(single + many) <= 11
    assert 0 < per_page(unawaited) <= 8


@pytest.fixture
def opened(tmp_path, store):
    return lambda: Collection.open_to_write(tmp_path, store and StoreAddress.parse(store))


def notes(database):
    return dict(database.execute("SELECT name, value FROM notes WHERE name LIKE 'x%'").fetchall())


def test_changes_that_travel_later_keep_their_order_and_are_committed(opened):
    with opened() as collection:
        database = collection.database
        database.execute_soon(NOTE, {"name": "x1", "suffix": "'s 100%s"})
        assert notes(database) == {"x1": "x1's 100%s"}
        database.execute_soon(NOTE, {"name": "x2", "suffix": ""})
        database.executemany("UPDATE notes SET value = ? WHERE name = 'x2'", [("a",), ("b",)])
        for number in range(3, 500):
            database.execute_soon(NOTE, {"name": f"x{number}", "suffix": ""})
        database.commit()
    with opened() as collection:
        stored = notes(collection.database)
    assert (len(stored), stored["x2"], stored["x499"]) == (499, "b", "x499")


def test_the_next_holder_of_a_lock_sees_all_changes_made_under_it(tmp_path, shared_store):
    seen = []

    def look(database):
        with database.locked(7):
            seen.append(notes(database))

    def joined():
        return Collection.open_to_write(tmp_path, StoreAddress.parse(shared_store))

    with joined() as one, joined() as other:
        waiting = threading.Thread(target=look, args=[other.database])
        with one.database.locked(7):
            waiting.start()
            one.database.execute_soon(NOTE, {"name": "x", "suffix": "!"})
        waiting.join()
    assert seen == [{"x": "x!"}]
