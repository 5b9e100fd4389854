"""`mirrors` and `crawl --skip-mirrors`, against real servers."""

import re
import time
from itertools import pairwise

import pytest

from crawlsift import recrawl
from crawlsift.features.mirrors import plugin as mirror_economy
from crawlsift.features.mirrors.run import find_mirrors
from crawlsift.options.parsing import parse_options
from tests.support import manuals
from tests.support.archives import warc_record
from tests.support.clock import FastForward
from tests.support.needs import require
from tests.support.prose import article, prose
from tests.support.running import exported, invoke, printed, run_crawl, stand_in_resolver
from tests.support.server import reply, text_file

BANNER = "<p>Mirrored by the university on 3 May.</p>"


def book(name, pages=30, prefix="/", extra="", head=""):
    names = [f"part-{number}.html" for number in range(pages)]
    routes = {prefix + path: article((name, path), extra=extra, head=head) for path in names}
    return routes | {prefix: article(name, *names, extra=extra, head=head)}


def archive(path, **sites):
    """Each site is its origin and its routes."""
    records = (
        warc_record(origin + target, answer)
        for origin, routes in sites.values()
        for target, answer in routes.items()
    )
    (path / "sites.warc").write_bytes(b"".join(records))
    invoke("audit", path / "sites.warc", "-c", path / "audit", "--workers=0")
    return path / "audit"


def listed(collection, *flags):
    return printed("mirrors", collection, "--json", *flags)


def confirmed(collection, **options):
    options = parse_options({"delay": 0, "retries": 0, **options}, "crawl")
    return find_mirrors(collection, options, confirm=True, resolver=stand_in_resolver)


def some(routes, count):
    return dict(list(routes.items())[:count])


def test_an_audit_shows_its_replicas_and_nothing_else(tmp_path):
    collection = archive(
        tmp_path,
        original=("https://a.test", book("a") | {"/print.html": article(("a", "part-1.html"))}),
        copy=("http://b.test", book("a", 20, "/pub/a/", BANNER) | {"/": article("university")}),
        namesake=("https://www.a.test", book("another")),
    )
    [pair] = listed(collection)
    assert pair["sites"] == ["https://a.test/", "http://b.test/pub/a/"]
    assert pair["score"] > 0.85
    assert "21 of 21 shared paths" in pair["evidence"][0]
    assert listed(collection, "--keep-site", "b.test")[0]["keep"] == "http://b.test/pub/a/"

    shown = invoke("mirrors", collection).stdout
    assert "keep https://a.test/, because more of its pages are known" in shown
    assert re.search(r"within sites +1 .*\n +between sites +21 .*\n +combined +22 ", shown)


def test_the_site_that_the_copy_calls_canonical_is_kept(tmp_path):
    head = '<link rel="canonical" href="http://z.test/">'
    collection = archive(
        tmp_path,
        copy=("http://a.test", book("a", head=head)),
        original=("http://z.test", book("a", 9)),
    )
    [pair] = listed(collection)
    assert (pair["keep"], "canonical" in pair["keep_reason"]) == ("http://z.test/", True)


def test_a_crawl_and_the_audit_of_its_revisit_records_agree(serve, tmp_path):
    one, other = serve(book("a")), serve(book("a"))
    run_crawl(one.url, other.url, collection=tmp_path / "crawl")
    invoke("audit", tmp_path / "crawl/archive", "-c", tmp_path / "audit", "--workers=0")
    for name in ("crawl", "audit"):
        [pair] = listed(tmp_path / name)
        assert set(pair["sites"]) == {one.url, other.url}
        assert pair["evidence"][0].startswith("31 of 31 ")


def test_bad_usage_is_explained(tmp_path):
    assert "is not a collection" in invoke("mirrors", tmp_path, status=1).stderr
    invoke("mirrors", tmp_path, "--em-threshold", 0.5, status=2)
    invoke("crawl", "http://a.test/", "-c", tmp_path, "--keep-site", "a.test", status=2)
    collection = archive(tmp_path, a=("http://a.test", book("a")), b=("http://b.test", book("a")))
    invoke("mirrors", collection, "--keep-site", "typo.test", status=2)
    result = invoke("mirrors", collection, "--method", "paper", status=1)
    assert "use --method agreement" in result.stderr


def test_confirming_asks_politely_for_a_few_pages(serve, tmp_path):
    original = serve(book("a"), name="a.test")
    rules = {"/robots.txt": text_file("User-agent: *\nDisallow: /part-2")}
    copy = serve(book("a", extra=BANNER) | rules, name="b.test")
    quoter = serve(book("other") | {"/": book("a")["/"]}, name="c.test")
    run_crawl(original.url, collection=tmp_path)
    run_crawl(copy.url, quoter.url, collection=tmp_path, depth=0)
    assert listed(tmp_path) == []
    copy.requests.clear()

    [replica] = confirmed(tmp_path, delay=0.05).replicas
    assert replica.to_dict()["sites"] == [original.url, copy.url]
    assert 3 <= len(copy.targets) <= 10
    assert not any(target.startswith("/part-2") for target in copy.targets)
    assert all(b.received_at - a.answered_at >= 0.04 for a, b in pairwise(copy.requests[1:]))
    assert listed(tmp_path) == []  # The collection is as it was.


def test_an_archive_cannot_send_requests_to_private_addresses(serve, tmp_path):
    copy = serve(book("a"))
    original = serve(book("a"))
    collection = archive(
        tmp_path, a=(original.origin, book("a")), b=(copy.origin, some(book("a"), 2))
    )
    report = confirmed(collection)
    assert (copy.requests, report.replicas, report.suspects) == ([], [], 1)
    assert len(confirmed(collection, allow_private=True).replicas) == 1


def crawl_skipping(*sites, **options):
    """With a small delay the verdicts keep up with the requests, as they do on the web."""
    seeds = (getattr(site, "url", site) for site in sites)
    return run_crawl(*seeds, skip_mirrors=True, **{"delay": 0.005, **options})


def test_a_prefixed_copy_is_skipped_but_for_its_own_pages(serve, tmp_path):
    original = serve(book("a", 150))
    routes = book("a", 150, "/pub/", BANNER)
    routes["/pub/"] = article("a", *(path[5:] for path in routes), "own.html")
    copy = serve(routes | {"/pub/own.html": article("own")}, address="127.0.0.2")
    crawled = crawl_skipping(original, f"{copy.url}pub/", collection=tmp_path)

    assert set(book("a", 150)) <= set(original.targets)
    assert len(copy.targets) < 50
    assert copy.requests_for("/pub/own.html")
    assert crawled.summary["problems"] == {}  # The original was not asked for that page.
    assert sum(page.reason == "mirror" for page in crawled.pages) > 100
    assert "because it is the earlier seed" in crawled.notices[0].message
    assert listed(tmp_path)[0]["sites"] == [original.url, f"{copy.url}pub/"]


def test_what_the_kept_site_refuses_is_taken_from_the_copy(serve):
    rules = {"/robots.txt": text_file("User-agent: *\nDisallow: /part-9")}
    original = serve(book("a", 100) | rules | {"/part-80.html": reply(status=500)})
    copy = serve(book("a", 100))
    crawl_skipping(original, copy)
    assert {"/part-80.html", *(f"/part-9{n}.html" for n in range(10))} <= set(copy.targets)
    assert len(copy.targets) < 60


def test_sites_that_share_paths_an_address_and_a_few_pages_are_crawled_whole(serve):
    one = serve(book("a", 60), name="a.test")
    other = serve(book("b", 60) | some(book("a"), 5), name="www.a.test")
    crawled = crawl_skipping(one, other)
    assert (len(one.targets), len(other.targets), crawled.notices) == (61, 61, [])


def test_a_copy_that_drifts_is_crawled_whole(serve):
    original = serve(book("a", 150))
    copy = serve(book("b", 150) | some(book("a", 150), 40) | {"/": book("a", 150)["/"]})
    crawled = crawl_skipping(original, copy)
    assert set(copy.targets) == set(book("a", 150))
    assert ["drifted" in notice.message for notice in crawled.notices] == [False, True]


def test_an_edition_that_differs_in_a_word_is_no_mirror(serve, tmp_path):
    def edition(word):
        return book("a", 60, extra=f"<p>{prose('rule')} Parking there is {word}.</p>") | {
            f"/part-{n}.html": article(
                n, extra=f"<p>{prose(n)} That is {word}.</p><p>{prose(-n)}</p>"
            )
            for n in range(1, 60, 4)
        }

    one, other = serve(edition("allowed")), serve(edition("forbidden"))
    crawled = crawl_skipping(one, other, collection=tmp_path)
    assert (len(one.targets), len(other.targets), crawled.notices) == (61, 61, [])
    assert listed(tmp_path) == []


@pytest.mark.parametrize("has_changed", [False, True])
def test_a_later_run_looks_again(serve, tmp_path, has_changed):
    original, copy = serve(book("a", 150)), serve(book("a", 150))
    last_week = FastForward(-8 * 86400)
    crawl_skipping(original, copy, collection=tmp_path, clock=last_week)
    before = len(copy.targets)
    crawl_skipping(original, copy, collection=tmp_path, clock=last_week)
    assert len(copy.targets) == before < 50

    copy.routes = book("b" if has_changed else "a", 150)
    crawl_skipping(original, copy, collection=tmp_path)
    assert len(copy.targets) == 151 if has_changed else before < len(copy.targets) < 100


def test_the_user_chooses_which_site_to_keep(serve, tmp_path):
    first, second = serve(book("a", 100)), serve(book("a", 100))
    crawl_skipping(first, second, collection=tmp_path, keep_site=second.host)
    assert (len(first.targets) < 50, len(second.targets)) == (True, 101)
    crawl_skipping(first, second, collection=tmp_path, keep_site=first.host)
    assert len(first.targets) == 101


def test_the_kept_site_is_the_one_exported_through_recrawls(serve, tmp_path, store, monkeypatch):
    first, second = serve(book("a", 40)), serve(book("a", 40))
    crawled = crawl_skipping(first, second, collection=tmp_path, store=store, keep_site=second.host)
    assert crawled.summary["seeds"][1]["duplicates"] == 0
    wanted = {second.origin + path for path in second.routes}
    assert {record["url"] for record in exported(tmp_path)} == wanted

    for edition, patience in (("b", 3600), ("c", 0)):
        monkeypatch.setattr(mirror_economy, "LOOK_AGAIN_AFTER", patience)
        first.routes = second.routes = book(edition, 40)
        pages = recrawl(tmp_path, skip_mirrors=True, delay=0.005, workers=0)
        assert any(page.reason == "mirror" for page in list(pages))
        assert pages.summary["queued"] == 0
        texts = {record["url"]: record["text"] for record in exported(tmp_path)}
        assert texts.keys() == wanted
        assert prose(((edition, "part-0.html"), 0)) in texts[f"{second.url}part-0.html"]

    list(pages := recrawl(tmp_path, delay=0, workers=0))
    assert (pages.summary["ok"], pages.summary["queued"], pages.summary["skipped"]) == (82, 0, {})
    assert {record["url"] for record in exported(tmp_path)} == wanted


def test_a_mirror_of_a_site_from_an_earlier_run_is_skipped(serve, tmp_path):
    original, copy = serve(book("a", 100)), serve(book("a", 100))
    run_crawl(original.url, collection=tmp_path)
    crawl_skipping(copy, collection=tmp_path)
    assert len(copy.targets) < 40
    run_crawl(copy.url, collection=tmp_path)
    assert len(copy.targets) == 101


def test_of_three_mirrors_one_is_crawled(serve):
    sites = [serve(book("a", 100)) for _ in range(3)]
    crawl_skipping(*sites)
    assert [len(site.targets) < 60 for site in sites] == [False, True, True]
    assert len(sites[0].targets) == 101


def from_folder(root, banner=False):
    def answer(request):
        file = root / (request.target.partition("?")[0][1:] or "index.html")
        if not file.is_file():
            return reply("no such page", 404, "text/plain")
        if file.suffix != ".html":
            return reply(file.read_bytes(), media_type="application/octet-stream")
        html = file.read_text("utf-8")
        if banner:
            note = f"<p>This is the university's mirror, last synchronised on {time.ctime()}.</p>"
            html = re.sub("(<body[^>]*>)", rf"\1{note}", html, count=1)
            html = html.replace("</body>", f"<p>Page generated on {time.ctime()}</p></body>")
        return reply(html)

    return answer


def test_a_real_manual_on_two_hosts_beside_another(serve, tmp_path):
    require(manuals.are_installed(), manuals.HOW_TO_GET_THEM)
    unrelated, manual = manuals.MANUALS  # The banner weighs more on PostgreSQL's short pages.
    original = serve(default=from_folder(manual), address="127.0.0.2")
    copy = serve(default=from_folder(manual, banner=True), address="127.0.0.3")
    other = serve(default=from_folder(unrelated), address="127.0.0.4")
    seeds = original.url, copy.url
    run_crawl(other.url, collection=tmp_path, page_limit=40, depth=1)
    invoke("crawl", *seeds, "-c", tmp_path, "--delay=0", "--workers=0", "--skip-mirrors")

    assert [pair["sites"] for pair in listed(tmp_path)] == [[original.url, copy.url]]
    # Unskipped, the copy would get the requests that the original gets.
    assert len(original.requests) > 500
    assert len(copy.requests) <= 0.2 * len(original.requests)
