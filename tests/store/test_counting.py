"""The counts and lists that a collection keeps must be those that a full count gives."""

import csv
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import pytest

from crawlsift import audit
from crawlsift.engine.recorder import Recorder
from crawlsift.features.mirrors.keeping import Mirror
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.features.mirrors.sites import Root
from crawlsift.features.report import listing
from crawlsift.features.report.writing import write_report
from crawlsift.labels import LabelFile, PageLabel
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from crawlsift.store.counting import counted
from crawlsift.store.schema import DERIVED_TABLES
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import exported, invoke, run_crawl, run_recrawl
from tests.support.server import HANG_UP, redirect, reply

PATHS = [f"/{n}" for n in range(12)]
FOOTER = "<p>This article may be shared with a link to its source, and not be changed.</p>"
GONE = reply("<title>Not found</title>", 404)


def report_of(collection, folder):
    """Return all that it says, but for what depends on the clock."""
    said = json.loads(invoke("report", collection, "-o", folder, "--json").stdout)
    sheets = {path.name: path.read_bytes() for path in folder.glob("*.csv")}
    return said | sheets | {"report": None, "outlook": None}


def counted_anew(collection, folder):
    """Make the report as another release would, and put the kept state back afterwards."""
    with Collection.open_to_write(collection) as opened:
        execute, tables = opened.database.execute, DERIVED_TABLES
        for table in tables:
            execute(f"CREATE TABLE kept_{table} AS SELECT * FROM {table}")
            execute(f"DELETE FROM {table}")
        opened.commit()
    said = report_of(collection, folder)
    with Collection.open_to_write(collection) as opened:
        execute = opened.database.execute
        for table in tables:
            execute(f"DELETE FROM {table}")
            execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")
            execute(f"DROP TABLE kept_{table}")
        opened.commit()
    return said


class KilledError(Exception):
    pass


class World:
    """Two sites that change, and all that can be done to a collection of them."""

    def __init__(self, serve, folder, store, clock, seed):
        # A shared store goes by the server's clock, and there the test would wait out each failure.
        self.time, self.failures = ({}, 0) if store else ({"clock": clock}, 1)
        self.chance, self.folder, self.collection = random.Random(seed), folder, folder / "c"
        routes = {path: self.answer() for path in PATHS} | {"/": article("home", *PATHS[:8])}
        self.sites, self.limit, self.store = [serve(routes), serve(routes)], 0, store

    def answer(self):
        chance = self.chance
        links = (*chance.sample(PATHS, 3), "http://elsewhere.test/")
        extra = FOOTER + '<img src="/lost.png">' * (chance.random() < 0.2)
        robots = '<meta name="robots" content="noindex">' * (chance.random() < 0.1)
        page = article(chance.randrange(14), *links, extra=extra, head=robots)
        others = [GONE, reply("Forbidden", 403), [HANG_UP], redirect(chance.choice(PATHS))]
        return chance.choices([page, *others], [12, 3, self.failures, self.failures, 2])[0]

    def crawl(self):
        self.limit += 9
        seeds = (site.url for site in self.sites)
        run_crawl(
            *seeds, collection=self.collection, store=self.store, page_limit=self.limit, **self.time
        )

    def recrawl(self):
        for path in self.chance.sample(PATHS, 5):
            self.chance.choice(self.sites).routes[path] = self.answer()
        run_recrawl(self.collection, page_limit=14, **self.time)

    def unfinished_recrawl(self):
        def die(*_):
            raise KilledError

        with pytest.MonkeyPatch.context() as patch, suppress(KilledError):
            patch.setattr(Recorder, "finalize", die)
            self.recrawl()

    def correct(self):
        records = [record for record in exported(self.collection, "--all") if record["text"]]
        kinds = [frozenset(), frozenset({Kind.ERROR}), frozenset({Kind.ADULT})]
        LabelFile(self.collection).add(
            PageLabel(id=record["id"], problems=self.chance.choice(kinds))
            for record in self.chance.sample(records, 4)
        )

    def exclude(self):
        invoke("exclude", self.collection, f"{self.chance.choice(PATHS)}$")

    def audit_another_archive(self):
        url = self.chance.choice(self.sites).url
        records = (
            warc_record(f"{url}{n}", self.chance.choice([GONE, article(n, "/1")]), date=date)
            for n in self.chance.sample(range(16), 3)
            for date in [self.chance.choice(["2001-01-01", "2002-01-01"])]
        )
        path = self.folder / f"{self.chance.random()}.warc"
        path.write_bytes(b"".join(records))
        list(audit(path, collection=self.collection, workers=0))

    def judge_again(self):
        threshold = f"error={self.chance.choice([0.01, 1])}"
        invoke(
            "audit", self.collection, "-c", self.collection, "--workers=0", "--threshold", threshold
        )

    def confirm_or_drop_a_mirror(self):
        with Collection.open_to_write(self.collection) as collection:
            queries = MirrorQueries(collection)
            if known := list(queries.mirrors()):
                queries.drop_mirror(known[0])
            else:
                roots = (Root.parse(site.url) for site in self.chance.sample(self.sites, 2))
                queries.put_mirror(Mirror(*roots, "it was chosen"), 0)
            collection.commit()


def test_after_any_work_the_report_is_that_of_a_full_count(serve, tmp_path, store, clock):
    world = World(serve, tmp_path, store, clock, seed=f"0 {bool(store)}")
    steps = [
        *(world.crawl, world.recrawl, world.correct, world.confirm_or_drop_a_mirror) * 2,
        *(world.unfinished_recrawl, world.exclude, world.audit_another_archive, world.judge_again),
    ]
    world.chance.shuffle(steps)
    for step in (world.crawl, world.crawl, *steps):
        step()
        said = report_of(world.collection, tmp_path / "kept")
        assert said == counted_anew(world.collection, tmp_path / "anew"), step.__name__
        assert said["kept"] == len(exported(world.collection))
        with Collection.open_to_read(world.collection) as collection:
            query = """SELECT key FROM urls WHERE role != 4
                UNION SELECT key FROM records WHERE role NOT IN ('probe', 'rendering')"""
            assert said["funnel"]["seen"] == len(collection.database.execute(query).fetchall())


def add_pages(collection, store, **pages):
    """Audit them, and end before anything is counted."""
    path = collection.with_name(f"{'-'.join(pages)}.warc")
    date = f"{2000 + len(list(collection.parent.glob('*.warc')))}-01-01"
    records = (warc_record(f"http://a.test/{n}", page, date=date) for n, page in pages.items())
    path.write_bytes(b"".join(records))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Recorder, "finalize", lambda self, _: self.collection.commit())
        patch.setattr("crawlsift.api.audit.summarize_audit", lambda *_, **__: None)
        patch.setattr("crawlsift.api.job.Job.conclude", lambda *_: None)
        list(audit(path, collection=collection, store=store, workers=0))


def broken_links(said):
    return {link["url"][14:]: [page[14:] for page in link["on"]] for link in said["broken_links"]}


@pytest.fixture
def changed(tmp_path, store):
    """A collection in which a page has died since the last report."""
    pages = {"a": article("a", "/b"), "b": article("b"), "c": article("c", "/to-b", "/a")}
    add_pages(tmp_path / "c", store, **pages, **{"to-b": redirect("/b")})
    assert broken_links(report_of(tmp_path / "c", tmp_path / "before")) == {}
    add_pages(tmp_path / "c", store, b=GONE)
    return tmp_path / "c"


def is_behind(collection):
    with Collection.open_to_read(collection) as opened:
        return opened.census.is_behind()


def test_links_of_old_pages_break_and_mend(changed, tmp_path, store):
    assert broken_links(report_of(changed, tmp_path / "r")) == {"b": ["a"], "to-b": ["c"]}
    add_pages(changed, store, a=article("a"))
    assert broken_links(report_of(changed, tmp_path / "r")) == {"to-b": ["c"]}
    add_pages(changed, store, b=article("b"), d=GONE)
    assert broken_links(report_of(changed, tmp_path / "r")) == {}


def test_only_what_has_changed_is_counted_and_read(changed, monkeypatch):
    read = Counter()
    original = listing.page_without_text
    monkeypatch.setattr(
        listing, "page_without_text", lambda *row: read.update([row]) or original(*row)
    )
    for _ in range(2):
        invoke("report", changed)
    with Collection.open_to_read(changed) as collection:
        query = "SELECT DISTINCT key FROM census JOIN records USING (seq) WHERE turn = ?"
        keys = collection.database.execute(query, (collection.census.turn,)).fetchall()
    assert (keys, read.total()) == ([("http://a.test/b",)], 1)


def test_an_update_may_be_cut_short_after_any_statement(changed, tmp_path, store):
    """All that it has written by then is kept, as a shared store keeps it after a kill."""
    expected, statements = None, 0
    while True:
        statements += 1
        with Collection.open_to_write(changed) as collection, pytest.MonkeyPatch.context() as patch:
            execute, left = collection.database.execute, [statements]

            def dying(statement, *values, execute=execute, left=left):
                cursor = execute(statement, *values)
                left[0] -= not statement.lstrip().startswith("SELECT")
                if left[0] == 0:
                    raise KilledError
                return cursor

            execute("UPDATE records SET ok = ok WHERE key = 'http://a.test/b'")
            patch.setattr(collection.database, "execute", dying)
            with suppress(KilledError):
                write_report(collection, folder=tmp_path / "cut")
            patch.undo()
            collection.commit()
        expected = expected or counted_anew(changed, tmp_path / "anew")
        assert report_of(changed, tmp_path / "kept") == expected
        if left[0] > 0:
            break
    assert statements > 15


@pytest.mark.parametrize("store", [None])
def test_a_reader_beside_a_writer_counts_in_private(changed, tmp_path):
    with Collection.open_to_write(changed):
        beside = report_of(changed, tmp_path / "beside")
        with Collection.open_to_read(changed) as reader:
            for _ in range(2):
                with counted(reader) as current:
                    assert not current.census.is_behind()
                assert reader.census.is_behind()
    assert broken_links(beside) == {"b": ["a"], "to-b": ["c"]}
    assert beside == report_of(changed, tmp_path / "after")
    assert not is_behind(changed)


@pytest.mark.parametrize("store", [None])
def test_a_read_only_collection_is_counted(changed, tmp_path):
    file = changed / "state/collection.sqlite"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    # Permissions do not stop root, but this too keeps SQLite from writing.
    (blocked := changed / "state/collection.sqlite-shm").symlink_to("missing/file")
    before, said = file.read_bytes(), report_of(changed, tmp_path / "read-only")
    assert file.read_bytes() == before
    blocked.unlink()
    assert is_behind(changed)
    assert said == report_of(changed, tmp_path / "writable")


@pytest.mark.parametrize("store", ["postgresql"], indirect=True)
def test_a_role_that_may_only_read_gets_the_same_report(changed, tmp_path, store):
    role = f"reader_{store.rpartition('/')[2]}"
    with Collection.open_to_write(changed) as collection:
        collection.database.execute(f"CREATE ROLE {role} IN ROLE pg_read_all_data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGOPTIONS", f"-c role={role}")
        said = report_of(changed, tmp_path / "reader")
    assert is_behind(changed)
    assert said == report_of(changed, tmp_path / "writer")


def test_odd_urls_stay_one_cell_in_the_list_of_broken_links(tmp_path):
    names = ["plain", "with,comma", "x,y,z"]
    add_pages(tmp_path / "c", None, dead=GONE, **{name: article(name, "/dead") for name in names})
    lines = report_of(tmp_path / "c", tmp_path / "r")["broken-links.csv"].decode().splitlines()
    assert [row[2][14:] for row in csv.reader(lines[1:])] == names
