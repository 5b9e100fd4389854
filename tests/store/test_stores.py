"""What a store must do, be it SQLite or PostgreSQL."""

import random
import string

import pytest

from crawlsift import CollectionError, audit, recrawl
from crawlsift.features.review.queries import Catalog, Search
from crawlsift.labels import LabelFile, PageLabel
from crawlsift.page import Kind
from crawlsift.store import schema
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from crawlsift.store.sqlite import SqliteDatabase
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import printed, run_crawl
from tests.support.server import redirect, reply, text_file


@pytest.fixture
def opened(tmp_path, store):
    return lambda: Collection.open_to_write(tmp_path, store and StoreAddress.parse(store))


def test_a_newer_format_is_refused(opened, tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(schema, "_MIGRATIONS", (*schema._MIGRATIONS, "CREATE TABLE later (a TEXT)"))
        future.setattr(schema, "FORMAT_VERSION", schema.FORMAT_VERSION + 1)
        with opened():
            pass
    for attempt in (opened, lambda: Collection.open_to_read(tmp_path)):
        with pytest.raises(CollectionError, match="upgrade crawlsift"), attempt():
            pass


def test_odd_urls_are_stored(tmp_path, store):
    noise = "".join(random.Random(0).choices(string.ascii_letters, k=7000))
    paths = [f"{noise}1", f"{noise}2", "it's:a%20?b=%s&c=:d--", "nul\0"]
    warc = b"".join(warc_record(f"http://a.test/{path}", article(path)) for path in paths)
    (tmp_path / "a.warc").write_bytes(warc)
    list(audit(tmp_path / "a.warc", collection=tmp_path / "c", store=store, workers=0))
    assert [record["url"][14:] for record in printed("export", tmp_path / "c")] == paths


def test_the_latest_capture_counts_in_whatever_order_they_are_stored(tmp_path, store):
    captures = [(url, year) for url in "abcde" for year in range(2015, 2021)]
    random.Random(0).shuffle(captures)
    (tmp_path / "a.warc").write_bytes(
        b"".join(
            warc_record(f"http://a.test/{url}", article(f"{url}{year}"), date=f"{year}-01-01")
            for url, year in captures
        )
    )
    list(audit(tmp_path / "a.warc", collection=tmp_path / "c", store=store, workers=0))
    latest = printed("export", tmp_path / "c", "--latest")
    assert [record["fetched_at"][:4] for record in latest] == ["2020"] * 5
    funnel = printed("report", tmp_path / "c", "--json")[0]["funnel"]
    assert (funnel["seen"], funnel["kept"]) == (5, 5)


def test_every_command_works_on_it(serve, tmp_path, store):
    book = {f"/{n}": article(n) for n in range(12)}
    odd = {
        "/twin": article(1),
        "/moved": redirect("/2"),
        "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
        "/wall": reply("<title>Page not found</title><h1>404: page not found</h1>"),
    }
    routes = book | odd | {"/": article("home", *book, *odd, "/private", "/missing")}
    site, mirror = serve(routes), serve(routes)
    crawled = run_crawl(site.url, mirror.url, collection=tmp_path, store=store, probes=True)
    assert (crawled.summary["ok"], crawled.summary["duplicates"]) == (28, 15)
    kept = printed("export", tmp_path, "--markdown")
    assert len(kept) == 13
    assert set(printed("mirrors", tmp_path, "--json")[0]["sites"]) == {site.url, mirror.url}
    assert printed("report", tmp_path, "--json")[0]["problems"] == {"error": 4}

    site.routes["/3"] = article("rewritten")
    pages = recrawl(tmp_path, delay=0, workers=0, retries=0)
    assert sum(page.outcome == "content" and page.ok for page in pages) == 1
    assert pages.summary["recrawl"]["changed"] == 1
    assert [page.status for page in recrawl(tmp_path, only="junk", delay=0, workers=0)].count(
        404
    ) == 2
    assert printed("export", tmp_path, "--since", "2000-01-01") != []

    (rewritten,) = (r for r in printed("export", tmp_path) if r["url"] == f"{site.url}3")
    LabelFile(tmp_path).add([PageLabel(id=rewritten["id"], problems=frozenset({Kind.ADS}))])
    before = printed("export", tmp_path)
    assert rewritten not in before
    list(audit(tmp_path, collection=tmp_path, workers=0))
    assert [r["id"] for r in printed("export", tmp_path)] == [r["id"] for r in before]
    with Collection.open_to_read(tmp_path) as collection:
        for search in (Search(kind=Kind.ADS, key_prefix=site.url), Search(is_corrected=True)):
            assert [r.page.id for r in Catalog(collection).search(search, None, 9).rows] == [
                rewritten["id"]
            ]


def test_a_reader_waits_for_a_collection_that_is_just_being_made(tmp_path, monkeypatch):
    with Collection.open_to_write(tmp_path):
        answers = iter([True, False])  # As seen before and after the writer has made its tables.
        monkeypatch.setattr(SqliteDatabase, "needs_migration", lambda *_: next(answers))
        with Collection.open_to_read(tmp_path) as collection:
            assert collection.seeds.all() == []
