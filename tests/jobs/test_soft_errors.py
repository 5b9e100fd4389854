"""Soft errors without telling words, which only knowledge of the site can find."""

import random
from itertools import count

import pytest

from crawlsift import audit, recrawl
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import exported, run_crawl
from tests.support.server import page, redirect, reply

SAME_AS_MADE_UP = "same text as this host's reply to a made-up URL"

BLURB = (
    "Our workshop has made wooden toys for three generations, and ships them to shops all over the"
    " country. Have a look around, and write to us if you would like a catalogue."
)


def bland(request=None, links=("products/",)):
    """A fallback page that says nothing of being one, and echoes the URL and the time."""
    echo = f"{request.target} {random.getrandbits(64):016x}" if request else ""
    anchors = "".join(f'<a href="{link}">Toys</a>' for link in links)
    return reply(f"<title>Toys</title><p>{BLURB} {echo}</p>{anchors}")


def junk_paths(collection, site):
    records = (r for r in exported(collection, "--latest") if r["problems"] and r["role"] == "page")
    return {record["url"].removeprefix(site.origin) for record in records}


@pytest.mark.parametrize("workers", [0, 2])
def test_a_soft_404_with_a_relative_link_is_no_endless_site(serve, tmp_path, workers):
    routes = {
        "/": page("/a", "/dead/", body='<img src="/img/img/img/a.png">'),
        "/a": page("/b", "/old/x", title="A"),
        "/b": page(title="B"),
        "/img/img/img/a.png": reply(b"\x89PNG", media_type="image/png"),
    }
    site = serve(routes, default=bland, is_soft=True)
    result = run_crawl(site.url, collection=tmp_path, probes=True, workers=workers)
    assert set(site.targets) == {*routes, "/dead/", "/old/x"}
    assert len(site.requests) - len(routes) <= 7
    assert {path for path in result.paths if not result[path].ok} == {"/dead/", "/old/x"}
    assert result["/dead/"].problems[0].evidence == (SAME_AS_MADE_UP,)

    audited = {found.url: found.problems for found in audit(tmp_path / "archive", workers=0)}
    assert audited == {found.url: found.problems for found in result.pages}


def test_the_real_home_page_stays_ok_where_it_is_the_fallback(serve):
    home = bland(links=("/index.html", "/about", "/gone"))
    site = serve({"/about": page()}, default=home, is_soft=True)
    result = run_crawl(site.url, probes=True)
    assert [path for path in result.paths if not result[path].ok] == ["/gone"]


def test_a_folder_is_asked_when_its_pages_look_alike(serve, tmp_path):
    def only_the_shop_is_soft(request):
        return bland(request) if request.target.startswith("/shop/") else reply(status=404)

    routes = {"/": page("/shop/", "/shop/sold/"), "/shop/": page(title="Shop")}
    site = serve(routes, default=only_the_shop_is_soft, is_soft=True)
    assert run_crawl(site.url, collection=tmp_path, probes=True).summary["ok"] == 2
    assert len(site.requests) <= 15
    assert "/shop/sold/" in junk_paths(tmp_path, site)


def test_a_seed_that_gets_the_fallback_is_gone(serve):
    site = serve(default=bland, is_soft=True)
    (seed,) = run_crawl(f"{site.url}exhibition/", probes=True).summary["seeds"]
    assert (seed["outcome"], seed["ok"]) == ("gone", 0)


def test_redirects_that_stand_for_a_404(serve, tmp_path):
    routes = {
        "/": page("/sold", "/2009/post", "/logout", "/moved"),
        "/2009/post": redirect("/"),
        "/logout": redirect("/"),
        "/moved": redirect("/new"),
        "/new": page(title="New"),
        "/catalogue": page(title="Catalogue"),
    }
    site = serve(routes, default=redirect("/catalogue"), is_soft=True)
    assert run_crawl(site.url, collection=tmp_path, probes=True).summary["dead_redirects"] == 2
    assert junk_paths(tmp_path, site) == {"/sold", "/2009/post"}


def test_copies_on_a_site_with_honest_404s_are_no_errors(serve):
    paths = ("/red", "/green", "/blue", "/cyan", "/pink", "/grey")
    site = serve({"/": page(*paths, title="Home")} | dict.fromkeys(paths, bland(links=())))
    assert run_crawl(site.url, probes=True).summary["ok"] == 7


UNRELATED = ("/about", "/shop/boat", "/2009/05/fair", "/contact.php", "/jobs/")


def audit_of(tmp_path, blocks, *, years=None, collection=None):
    years = years or [2020] * len(blocks)
    records = (
        warc_record(f"http://a.test{path}", block, date=f"{year}-01-01T00:00:00Z")
        for (path, block), year in zip(blocks.items(), years, strict=True)
    )
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    pages = audit(tmp_path / "a.warc", workers=0, collection=collection)
    return {found.url.removeprefix("http://a.test") for found in pages if not found.ok}


def test_an_audit_distrusts_one_text_under_many_unrelated_urls(tmp_path):
    blocks = dict.fromkeys((*UNRELATED, "/"), bland()) | {"/real": page()}
    assert audit_of(tmp_path, blocks) == set(UNRELATED)


def test_but_not_under_related_urls_nor_over_many_years(tmp_path):
    assert audit_of(tmp_path, {f"/photo/{n}": bland() for n in range(20)}) == set()
    assert audit_of(tmp_path, dict.fromkeys(UNRELATED, bland()), years=range(2010, 2015)) == set()


def test_nor_under_different_pictures(tmp_path):
    gallery = {path: page(body=f'<p>{BLURB}</p><img src="{path}.jpg">') for path in UNRELATED}
    assert audit_of(tmp_path, gallery) == set()


def test_the_verdict_does_not_depend_on_the_order_of_audits(tmp_path):
    for path in UNRELATED:
        audit_of(tmp_path, {path: bland()}, collection=tmp_path / "c")
    assert [record["ok"] for record in exported(tmp_path / "c", "--all")] == [False] * 5


@pytest.mark.parametrize("line", ["You are visitor number {n}.", "Toy of the day: the {toy}."])
def test_a_fallback_may_differ_each_time(serve, line):
    numbers = count(1000)

    def fallback(_):
        varying = line.format(n=(n := next(numbers)), toy="".join(chr(49 + ord(d)) for d in str(n)))
        return page("a/", "b/", "c/", title="Toys", body=f"<p>{BLURB}</p><p>{varying}</p>")

    site = serve({"/": page("/old/", title="Home")}, default=fallback, is_soft=True)
    result = run_crawl(site.url, probes=True, page_limit=50)
    assert [path for path in result.paths if not result[path].ok] == ["/old/"]
    assert len(site.requests) <= 8


def test_a_page_that_adds_little_to_a_steady_fallback_is_real(serve):
    def with_blurb(own=""):
        return reply(f"<title>Toys</title>{own}<p>{BLURB}</p>")

    routes = {"/yoyo": with_blurb("<h1>Yoyo</h1>"), "/1": with_blurb('<img src="/1.jpg">')}
    site = serve({"/": page(*routes, "/gone")} | routes, default=with_blurb(), is_soft=True)
    result = run_crawl(site.url, probes=True, no_assets=True)
    assert [path for path in result.paths if not result[path].ok] == ["/gone"]


def test_the_page_to_which_a_folder_leads_stays_ok_where_it_is_the_fallback(serve):
    intro = bland(links=("/docs/gone",))
    routes = {"/": page("/docs/"), "/docs/": redirect("/docs/intro")}
    site = serve(routes, default=intro, is_soft=True)
    result = run_crawl(site.url, probes=True)
    assert [path for path in result.paths if not result[path].ok] == ["/docs/gone"]


def test_a_recrawl_keeps_the_good_texts_of_a_site_that_now_falls_back(serve, tmp_path):
    articles = {f"/{name}": article(name) for name in "abcde"}
    site = serve({"/": page(*articles)} | articles, is_soft=True)
    run_crawl(site.url, collection=tmp_path, probes=True)
    before = exported(tmp_path)
    site.routes, site.default = {"/": site.routes["/"]}, bland(links=())
    list(again := recrawl(tmp_path, delay=0, workers=0))
    assert (again.summary["recrawl"]["now_junk"], again.summary["recrawl"]["changed"]) == (5, 0)
    assert sorted(r["text"] for r in exported(tmp_path)) == sorted(r["text"] for r in before)
