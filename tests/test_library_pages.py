"""What spares a program a second fetch or a subprocess: HTML, headers, follow and export."""

import asyncio
import gc
import gzip
import json
import pickle
import weakref
from datetime import UTC, datetime

import pytest

from crawlsift import Page, UsageError, analyze, audit, crawl, export, recrawl
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import exported, invoke, printed
from tests.support.server import html, in_turn, redirect, reply, text_file

QUICK = {"delay": 0, "workers": 0, "retries": 0, "no_probes": True}
RUSSIAN = html(title="Река")


def paths(pages, site):
    return sorted(page.url.removeprefix(site.origin) for page in pages)


@pytest.mark.parametrize(
    ("source", "codec", "headers"),
    [
        (RUSSIAN, "cp1251", {"Content-Type": "text/html; charset=windows-1251"}),
        (f"<!--{'x' * 2000}--><meta charset=koi8-r>{RUSSIAN}", "koi8-r", {}),
        ("<meta charset=iso-8859-1><p>5 €", "cp1252", {}),
        ("<meta charset=shift_jis><p>①川", "cp932", {}),
        (RUSSIAN, "utf-16", {"Content-Type": "text/html; charset=nonsense"}),
        (RUSSIAN, "utf-8-sig", {}),
    ],
)
def test_html_is_decoded_as_the_text_was(source, codec, headers):
    assert analyze(source.encode(codec), headers=headers).html == source
    assert analyze(source, headers=headers).html == source


def test_headers_are_those_given_and_stay_out_of_the_record():
    page = analyze(RUSSIAN, headers=[("Vary", "a"), ("vary", "b")])
    assert dict(page.headers) == {"vary": "a, b"}
    assert (page.headers["VARY"], page.headers.get_all("Vary")) == ("a, b", ["a", "b"])
    assert pickle.loads(pickle.dumps(page)).html == RUSSIAN
    assert not {"html", "headers"} & page.to_dict().keys()
    restored = Page.from_dict(page.to_dict())
    assert (restored.html, restored.headers) == (None, {})


def test_pages_from_everywhere_have_what_was_served_once(serve, tmp_path, store):
    source = html("/notes.txt", title="Река")
    packed = reply(gzip.compress(source.encode()), Content_Encoding="gzip", ETag='"1"', X_Turn=1)
    site = serve(
        {"/": in_turn(packed, reply(status=304, X_Turn=2)), "/notes.txt": text_file("Some notes.")}
    )
    folder = tmp_path / "c"
    crawled = list(crawl(site.url, collection=folder, store=store, **QUICK))
    for home, notes in (crawled, list(audit(folder, workers=0)), list(export(folder))):
        assert (home.html, home.headers["x-turn"]) == (source, "1")
        assert (notes.html, notes.headers["Content-Type"]) == (None, "text/plain")
    assert site.targets == ["/", "/notes.txt"]
    revisited = list(recrawl(folder, delay=0, workers=0))
    for pages in (revisited, list(audit(folder, workers=0)), list(export(folder))):
        (home,) = (page for page in pages if (page.url, page.outcome) == (site.url, "unchanged"))
        assert (home.html, home.headers["x-turn"], home.headers["etag"]) == (source, "2", '"1"')


def test_nothing_holds_a_body_once_the_loop_has_gone_on(tmp_path, monkeypatch):
    monkeypatch.setattr("crawlsift.engine.audit._LOOKAHEAD", 5)
    records = (warc_record(f"http://a.test/{n}", article(n)) for n in range(20))
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    pages = iter(audit(tmp_path / "a.warc", workers=0))
    first = weakref.ref(next(pages)._response.capture)
    while next(pages).url != "http://a.test/15":
        pass
    gc.collect()
    assert first() is None
    pages.close()


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": article("home", "/a", "/old/b", "/moved", extra='<img src="/old/logo.png">'),
            "/a": article("a", "/old/b"),
            "/moved": redirect("/old/c"),
            "/old/b": article("b", "/d"),
            "/sitemap.xml": text_file("/old/listed"),
        },
        default=lambda request: article(request.target),
    )


def test_what_follow_declines_is_told_and_left_to_a_later_run(site, tmp_path, store):
    asked = []
    site.routes["/sitemap.xml"] = text_file(f"{site.url}old/listed")

    def follow(url):
        asked.append(url.removeprefix(site.origin))
        return "/old/" not in url

    pages = crawl(site.url, collection=tmp_path, store=store, follow=follow, **QUICK)
    assert paths(pages, site) == ["/", "/a"]
    assert sorted(asked) == ["/a", "/moved", "/old/b", "/old/c", "/old/listed"]
    assert [target for target in site.targets if "/old/" in target] == ["/old/logo.png"]
    assert (pages.summary["skipped"], pages.summary["queued"]) == ({"declined": 3}, 0)
    (answer,) = printed("why", tmp_path, f"{site.url}old/b", "--json")
    assert (answer["reason"], answer["chain"][0]["url"]) == ("declined", site.url)
    assert paths(crawl(collection=tmp_path, follow=lambda url: "/c" in url), site) == ["/old/c"]
    rest = crawl(collection=tmp_path)
    assert paths(rest, site) == ["/d", "/old/b", "/old/listed"]
    assert rest.summary["skipped"] == {}


def test_follow_decides_on_what_an_earlier_run_has_queued(site, tmp_path):
    list(crawl(site.url, collection=tmp_path, page_limit=1, **QUICK))
    pages = crawl(collection=tmp_path, page_limit=None, follow=lambda url: url.endswith("/a"))
    assert paths(pages, site) == ["/a"]


def test_an_error_in_follow_reaches_the_caller_and_costs_no_link(site, tmp_path):
    def follow(url):
        raise FileNotFoundError(url)

    with pytest.raises(FileNotFoundError):
        list(crawl(site.url, collection=tmp_path, follow=follow, **QUICK))
    list(crawl(collection=tmp_path))
    assert paths(export(tmp_path), site) == ["/", "/a", "/d", "/old/b", "/old/c"]
    with pytest.raises(UsageError, match="takes a function"):
        crawl(site.url, follow="/old/")


def test_follow_may_be_a_coroutine_function_in_an_async_loop(site):
    async def main():
        loop, is_asked = asyncio.get_running_loop(), asyncio.Event()

        async def follow(url):
            return asyncio.get_running_loop() is loop and url.endswith("/a")

        async def never(_):
            is_asked.set()
            await asyncio.Event().wait()

        async def collect(function):
            return paths([page async for page in crawl(site.url, follow=function, **QUICK)], site)

        assert await collect(follow) == await collect(lambda url: "/a" in url) == ["/", "/a"]
        stuck = asyncio.create_task(collect(never))
        await is_asked.wait()
        stuck.cancel()
        with pytest.raises(asyncio.CancelledError):
            await stuck
        return follow

    with pytest.raises(UsageError, match="async for"):
        list(crawl(site.url, follow=asyncio.run(main()), **QUICK))


def test_a_page_scope_with_an_include_narrows_a_crawl(site):
    assert "only widens" in " ".join(invoke("crawl", "--help").stdout.split())
    pages = crawl(site.url, scope_type="page", include="/old/", **QUICK)
    assert paths(pages, site) == ["/", "/old/b"]


def test_export_writes_what_the_command_writes(site, tmp_path):
    folder, ours, theirs = tmp_path / "c", tmp_path / "ours.csv", tmp_path / "theirs.csv"
    list(crawl(site.url, collection=folder, **QUICK))
    counts = export(
        [folder],
        ours,
        exclude="/old/",
        markdown=True,
        after=datetime(2020, 1, 1, tzinfo=UTC),
        rejects=tmp_path / "rejects.jsonl",
    )
    invoke("export", folder, "-o", theirs, "--exclude=/old/", "--markdown", "--after=2020")
    assert ours.read_bytes() == theirs.read_bytes()
    assert (counts["written"], counts["rejected"]["excluded"]) == (3, 2)
    records = [page.to_dict() | {"markdown": page.markdown} for page in export(folder, all=True)]
    assert json.loads(json.dumps(records)) == exported(folder, "--all", "--markdown")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"langs": "en"}, "did you mean 'lang'"),
        ({"output": "x", "format": "xml"}, "--format"),
        ({"lang": 7}, "--lang: takes text"),
        ({"latest": True, "all": True}, "not both"),
        ({"format": "csv"}, "give output="),
    ],
)
def test_a_wrong_keyword_of_export_is_named(tmp_path, options, cause):
    with pytest.raises(UsageError, match=cause):
        export(tmp_path, **options)


def test_export_takes_several_collections_and_writes_shards(tmp_path):
    folders = [tmp_path / "one", tmp_path / "other"]
    for start, folder in enumerate(folders):
        records = (warc_record(f"http://a.test/{n}", article(n)) for n in (start, start + 1))
        (file := tmp_path / f"{start}.warc").write_bytes(b"".join(records))
        list(audit(file, collection=folder, workers=0))
    assert export(folders, tmp_path / "corpus.jsonl.zst", shard_size="1MB")["written"] == 3
    assert [path.suffix for path in (tmp_path / "corpus.jsonl.zst").iterdir()] == [".zst"]
    assert [page.title in page.html for page in export(folders)] == [True] * 3
