import gc
import gzip
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from crawlsift.capture import Capture
from tests.support.prose import article
from tests.support.running import run_command, run_crawl
from tests.support.server import html, page, reply, text_file


def binary_tree(request):
    path = request.target
    return article(path, *([path + "0", path + "1"] if len(path) < 5 else []))


def sitemap(*urls, tag="url", extra=""):
    entries = "".join(f"<{tag}><loc>{url}</loc>{extra}</{tag}>" for url in urls)
    return f"<?xml version='1.0'?><urlset>{entries}</urlset>".encode()


@pytest.mark.parametrize("workers", [0, 2])
def test_the_crawl_is_breadth_first_and_unlimited_by_default(serve, workers):
    site = serve(default=binary_tree)
    run_crawl(site.url, workers=workers)
    assert len(site.targets) == 31
    assert site.targets == sorted(site.targets, key=len)


def test_depth_can_be_raised_later_and_a_trap_excluded(serve, tmp_path):
    site = serve(default=binary_tree)
    first = run_crawl(site.url, collection=tmp_path, depth=1)
    assert (first.paths, first.summary["skipped"]) == (["/", "/0", "/1"], {"too_deep": 4})
    assert run_crawl(site.url, collection=tmp_path, depth=2, exclude="/1.?$").paths == [
        "/00",
        "/01",
    ]


@pytest.mark.parametrize("workers", [0, 2])
def test_the_page_limit_is_exact_and_counts_per_collection(serve, tmp_path, workers):
    sites = [serve(default=binary_tree) for _ in range(3)]
    seeds = [site.url for site in sites]
    for limit, new in [(10, 10), (10, 0), (12, 2)]:
        result = run_crawl(*seeds, collection=tmp_path, page_limit=limit, workers=workers)
        assert (len(result.pages), result.summary["stopped_by"]) == (new, "page_limit")
        assert sum(len(site.targets) for site in sites) == limit


def test_the_limit_per_seed_leaves_other_seeds_and_assets_alone(serve):
    large = serve(default=lambda r: page(r.target + "x", body=f'<img src="{r.target}.png">'))
    small = serve({"/": page()})
    summary = run_crawl(large.url, small.url, page_limit_per_seed=2).summary
    assert sorted(large.targets) == ["/", "/.png", "/x", "/x.png"]
    assert [seed["outcome"] for seed in summary["seeds"]] == ["limited", "complete"]
    assert summary["stopped_by"] == "page_limit_per_seed"


@pytest.mark.parametrize("limit", [{"size_limit": "20kB"}, {"time_limit": 1, "delay": 0.1}])
def test_size_and_time_limits_end_a_crawl(serve, tmp_path, limit):
    site = serve(default=lambda request: page(request.target[:500] + "x"))
    result = run_crawl(site.url, collection=tmp_path, **limit)
    assert result.summary["stopped_by"] == next(iter(limit))
    assert len(result.pages) < 20


def test_spellings_of_one_url_are_fetched_once(serve):
    site = serve(default=page("/p?a=1&b=2", "/x/../p?b=2&a=1#top", "/%70?a=1&b=2&utm_source=x"))
    run_crawl(site.url)
    assert site.targets == ["/", "/p?a=1&b=2"]


def test_a_broken_link_costs_only_itself_and_text_is_not_guessed_to_be_a_link(serve):
    head = (
        '<meta property="og:site_name" content="Shop.com"><script>f("gtm.start", "/a.js")</script>'
    )
    site = serve({"/": page("http://[bad", "/ok", head=head)}, default=page())
    assert run_crawl(site.url).summary["skipped"] == {"invalid": 1}
    assert site.targets == ["/", "/ok"]


def test_overlapping_seeds_lose_no_page(serve):
    routes = {"/": page("/docs/"), "/docs/": page("/only-linked-from-docs")}
    site = serve(routes, default=page())
    assert "/only-linked-from-docs" in run_crawl(f"{site.url}docs/", site.url).paths


def test_ascending_finds_unlinked_folders_within_the_scope(serve):
    site = serve({"/a/": page("/a/b/c/leaf"), "/a/b/": page("/a/b/hidden")}, default=page())
    assert len(run_crawl(f"{site.url}a/").pages) == 2
    result = run_crawl(f"{site.url}a/", ascend=True)
    assert set(result.paths) == {"/a/", "/a/b/c/leaf", "/a/b/c/", "/a/b/", "/a/b/hidden"}


def test_all_that_a_page_needs_to_replay_is_fetched_from_any_host(serve):
    css = reply('@import "more.css"; p { background: url(../bg.png) }', media_type="text/css")
    font = reply("@font-face { src: url(/f.woff2) }", media_type="text/css")
    cdn = serve({"/s/a.css": css, "/s/more.css": font, "/embed": page("/not-followed")})
    head = f'<link rel="stylesheet" href="{cdn.url}s/a.css"><script src="/a.js"></script>'
    body = (
        '<img src="/1.png" srcset="/w,2.png 2x,/3.png 3x"><p style="background: url(/4.png)">'
        f'<style>i {{ background: url("/5.png") }}</style><iframe src="{cdn.url}embed"></iframe>'
    )
    site = serve({"/docs/": page(head=head, body=body)})
    assert run_crawl(f"{site.url}docs/").paths == ["/docs/"]
    assert set(site.targets) == {
        "/docs/",
        "/a.js",
        "/1.png",
        "/w,2.png",
        "/3.png",
        "/4.png",
        "/5.png",
    }
    assert set(cdn.targets) == {"/s/a.css", "/s/more.css", "/bg.png", "/f.woff2", "/embed"}
    assert site.requests_for("/1.png")[0].headers["referer"] == f"{site.url}docs/"

    site.requests.clear()
    run_crawl(f"{site.url}docs/", no_assets=True)
    assert site.targets == ["/docs/"]


def test_the_media_type_has_the_last_word_on_what_is_a_page(serve):
    routes = {
        "/wiki/File:Map.png": page(),
        "/download": reply(b"PK\3\4", media_type="application/zip"),
        "/mislabelled": reply(b"%PDF-1.4"),
        "/untyped": reply(html(), media_type=None),
    }
    result = run_crawl(serve({"/": page(*routes), **routes}).url)
    assert result.paths == ["/", "/wiki/File:Map.png", "/untyped"]
    assert result.summary["files"] == 2


def test_a_url_first_met_as_an_asset_is_still_read_as_a_page(serve):
    routes = {"/": page("/a", body='<img src="/both">'), "/a": page("/both"), "/both": page("/b")}
    assert "/b" in run_crawl(serve(routes).url).paths


@pytest.mark.parametrize("packed_file", [False, True])
@pytest.mark.parametrize("packed_transfer", [False, True])
def test_the_bytes_decide_whether_a_sitemap_is_gzipped(serve, packed_file, packed_transfer):
    body = sitemap("/listed")
    for _ in range(packed_file + packed_transfer):
        body = gzip.compress(body)
    answer = reply(body, Content_Encoding="gzip" if packed_transfer else None)
    routes = {"/robots.txt": text_file("Sitemap: /s.xml.gz"), "/s.xml.gz": answer}
    assert run_crawl(serve(routes, default=page()).url).paths == ["/", "/listed"]


def test_sitemap_entries_obey_the_scope_and_keep_their_hints(serve, tmp_path):
    hints = "<lastmod>1970-01-02</lastmod><changefreq>daily</changefreq><priority>0.3</priority>"
    routes = {
        "/sitemap.xml": reply(sitemap("/part.xml", "/sitemap.xml", tag="sitemap")),
        "/part.xml": reply(sitemap("/docs/", "/docs/a", "/blog/b", extra=hints)),
    }
    site = serve(routes, default=page())
    assert run_crawl(f"{site.url}docs/", collection=tmp_path).paths == ["/docs/", "/docs/a"]
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database:
        query = "SELECT lastmod, changefreq, priority FROM urls WHERE key LIKE '%/docs/%'"
        assert database.execute(query).fetchall() == [(86400, "daily", 0.3)] * 2


def test_a_stopped_sitemap_crawl_goes_on(serve, tmp_path):
    site = serve({"/sitemap.xml": reply(sitemap(*(f"/{n}" for n in range(20))))}, default=page())
    run_crawl(site.url, collection=tmp_path, page_limit=8)
    assert len(run_crawl(site.url, collection=tmp_path).pages) == 13
    assert len(site.targets) == 21


def test_memory_does_not_grow_with_the_number_of_sitemaps(serve, tmp_path):
    def peak_bytes(files):
        parts = {
            f"/{file}.xml": reply(gzip.compress(sitemap(*(f"/{file}/{n}" for n in range(2000)))))
            for file in range(files)
        }
        site = serve({"/": page(), "/sitemap.xml": reply(sitemap(*parts, tag="sitemap")), **parts})
        tracemalloc.start()
        summary = run_crawl(site.url, collection=tmp_path / str(files), exclude=r"/\d+/").summary
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert summary["skipped"] == {"excluded": files * 2000}
        return peak

    peak_bytes(1)  # Loads the models.
    # Keeping a mere 100 bytes for each further URL would break this.
    assert peak_bytes(6) - peak_bytes(2) < 100 * 4 * 2000


def test_style_sheets_that_load_ever_more_come_to_an_end(serve):
    css = reply('@import "a/s.css"; @import "b/s.css";', media_type="text/css")
    site = serve({"/": page(head='<link rel="stylesheet" href="s.css">')}, default=css)
    assert run_crawl(site.url, no_sitemaps=True).summary["assets"] == 31


def test_a_sitemap_is_read_although_a_page_links_to_it(serve):
    routes = {"/robots.txt": text_file("Sitemap: /feed/"), "/": page("/feed/"), "/listed": page()}
    routes["/feed/"] = reply(sitemap("/listed"), media_type="application/xml")
    assert "/listed" in run_crawl(serve(routes).url).paths


def test_a_defect_in_the_crawls_own_steps_costs_only_the_page(serve, monkeypatch):
    monkeypatch.setattr("crawlsift.frontier.novelty.SiteMemory.judge", lambda *_, **__: 1 / 0)
    result = run_crawl(serve({"/": page("/a"), "/a": page()}).url)
    assert (result.paths, result.notices[0].topic) == (["/", "/a"], "defect")


def test_a_seed_can_have_its_own_scope_and_limit(serve, tmp_path):
    routes = {f"/{n}": page(f"/{n + 1}", title=f"Mill {n}") for n in range(9)}
    plain, short, single = serve(routes), serve(routes), serve(routes)
    (tmp_path / "night.toml").write_text(
        f"""seeds = ["{plain.url}0"]
            page-limit-per-seed = 4
            seed = [{{url = "{short.url}0", page-limit = 2}},
                    {{url = "{single.url}0", depth = 0}}]"""
    )
    run_command("crawl", "--config", tmp_path / "night.toml", "-c", tmp_path / "c", "--delay", 0)
    assert [len(site.targets) for site in (plain, short, single)] == [4, 2, 1]


def test_a_response_is_freed_without_waiting_for_the_cycle_collector(serve):
    """The command line lets that run seldom, so bodies held by cycles would pile up."""
    site = serve(default=binary_tree)
    gc.collect()
    gc.disable()
    try:
        run_crawl(site.url, page_limit=30)
        kept = [x for x in gc.get_objects() if type(x) is Capture and x.url.startswith(site.url)]
    finally:
        gc.enable()
    assert len(kept) < 5


@pytest.mark.parametrize(
    ("path", "listing"),
    [
        ("posts.xml", "<urlset><url><loc>{}</loc></url></urlset>"),
        ("feed", "<?xml version='1.0'?><rss version='2.0'><item><link>{}</link></item></rss>"),
        ("atom", "<feed xmlns='x'><entry><link href='{}'/></entry></feed>"),
    ],
)
def test_a_seed_that_lists_pages_is_known_by_its_content(serve, path, listing):
    site = serve({"/one": page()})
    for folder in ("/", "/maps/"):
        site.routes[folder + path] = reply(listing.format(f"{site.url}one"), media_type="text/xml")
    assert run_crawl(site.url + path)["/one"].ok
    (seed,) = run_crawl(f"{site.url}maps/{path}").summary["seeds"]
    assert "--scope-type host" in seed["next_step"]
