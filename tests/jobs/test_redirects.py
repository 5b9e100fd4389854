import pytest

from crawlsift.media import TDMREP_PATH
from tests.support.running import exported, run_crawl
from tests.support.server import page, redirect, reply, text_file


def test_a_redirect_to_another_spelling_of_the_same_url_is_followed(serve):
    site = serve({"/p?b=2&a=1": redirect("/p?a=1&b=2"), "/p?a=1&b=2": page()})
    assert run_crawl(f"{site.origin}/p?b=2&a=1")["/p?a=1&b=2"].ok


def test_escapes_are_sent_as_the_server_wrote_them(serve):
    site = serve({"/A_&_B": redirect("/A_%26_B", 301), "/A_%26_B": page("/%7e%c3%a9")})
    run_crawl(f"{site.origin}/A_&_B")
    assert site.targets == ["/A_&_B", "/A_%26_B", "/%7e%c3%a9"]


def test_a_cookie_set_on_the_way_is_returned(serve):
    def needs_cookie(request):
        return page() if request.headers.get("cookie") == "seen=1" else redirect("/set")

    site = serve({"/a": needs_cookie, "/set": redirect("/a", Set_Cookie="seen=1")})
    result = run_crawl(f"{site.origin}/a")
    assert site.targets == ["/a", "/set", "/a"]
    assert result.summary["seeds"][0]["outcome"] == "complete"
    assert result["/a"].ok


def test_a_redirect_out_of_scope_is_not_followed(serve, tmp_path):
    other = serve(default=page(*(f"/{n}" for n in range(100))))
    site = serve({"/": page("/out"), "/out": redirect(other.url)})
    run_crawl(site.url, collection=tmp_path)
    assert other.requests == []
    assert [r["location"] for r in exported(tmp_path, "--latest")] == [None, other.url]


def test_robots_and_the_delay_hold_on_every_hop(serve):
    other = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /secret\nCrawl-delay: 0.5")})
    hops = {"/1": redirect(f"{other.url}secret"), "/2": redirect(f"{other.url}open")}
    result = run_crawl(serve({"/": page(*hops), **hops}).url, scope_type="any", no_sitemaps=True)
    _, tdmrep, opened = other.requests
    assert (opened.target, result["/secret"].reason) == ("/open", "robots")
    assert opened.received_at - tdmrep.answered_at >= 0.5


def test_a_seed_that_moves_to_www_is_crawled(serve):
    def by_host(request):
        www = f"http://www.a.test:{site.port}"
        is_www = request.headers["host"].startswith("www.")
        return page(f"{www}/a", f"{www}/b") if is_www else redirect(www + request.target, 301)

    site = serve(name="a.test", default=by_host)
    assert run_crawl(site.url).paths == ["/", "/a", "/b"]


def test_a_seed_that_moves_elsewhere_yields_one_page_and_says_so(serve):
    other = serve(default=page("/a", "/b"))
    result = run_crawl(serve({"/": redirect(other.url, 301)}).url)
    assert [found.url for found in result.pages] == [other.url]
    assert [request.target for request in other.requests] == ["/robots.txt", TDMREP_PATH, "/"]
    (seed,) = result.summary["seeds"]
    assert seed["outcome"] == "moved"
    assert other.url in seed["reason"]


def test_loops_and_endless_chains_end_with_a_reason(serve):
    routes = {"/": page("/a", "/x"), "/a": redirect("/b"), "/b": redirect("/a")}
    routes["/robots.txt"] = text_file("")
    site = serve(routes, default=lambda request: redirect(request.target + "x"))
    result = run_crawl(site.url, no_sitemaps=True)
    assert result.summary["failed"] == {"too_many_redirects": 2}
    assert len(site.targets) == 1 + 2 * 21


def test_many_ways_to_one_page_fetch_it_once(serve):
    site = serve({"/": page("/a", "/b", "/new"), "/new": page()}, default=redirect("/new"))
    site.routes["/robots.txt"] = text_file("")
    run_crawl(site.url, no_sitemaps=True)
    assert site.targets.count("/new") == 1


def test_refreshes_and_unusual_locations(serve):
    routes = {
        "/header": reply(Refresh="0; url=/one"),
        "/meta": page(head='<meta http-equiv="refresh" content="0;url=two">'),
        "/raw": redirect("/drei ü#part"),
        "/file": redirect("file:///etc/passwd"),
    }
    result = run_crawl(serve({"/": page(*routes), **routes}, default=page()).url)
    assert set(result.paths) == {"/", "/one", "/two", "/drei%20%C3%BC", "/file"}
    assert result["/file"].reason == "bad_redirect"


@pytest.mark.parametrize(("sent", "asked"), [(b"\xfc", "%FC"), ("ü".encode(), "%C3%BC")])
def test_the_bytes_of_a_location_are_asked_for_as_they_came(serve, sent, asked):
    site = serve({"/": redirect("/b#cher?q=#").replace(b"#", sent)})
    run_crawl(site.url)
    assert site.targets == ["/", f"/b{asked}cher?q={asked}"]


def test_redirects_by_script_are_followed_and_their_circles_told(serve):
    def to(target):
        return reply(f"<script>location.replace('{target}')</script>")

    routes = {"/old": to("/new"), "/a": to("/b"), "/b": to("/a"), "/self": to("/self")}
    site = serve({"/": page("/old", "/a", "/self"), "/new": page(), **routes})
    result = run_crawl(site.url, no_sitemaps=True)
    assert result["/new"].ok
    assert result["/self"].problems[0].kind == "error"
    assert result.summary["failed"] == {"too_many_redirects": 1}
