"""Honest but awkward sites lose no page, and a crawl that leaves any out says so."""

import json

import pytest

from crawlsift.store.collection import Collection
from tests.support.prose import article, prose
from tests.support.running import invoke, run_crawl, run_recrawl
from tests.support.server import HANG_UP, in_turn, reply

MISSING = reply(status=404)


def plain(title, body, *links):
    anchors = "".join(f'<a href="{link}">go</a> ' for link in links)
    return reply(f"<title>{title}</title><main><h1>{title}</h1>{body}</main><nav>{anchors}</nav>")


def chapters(count=40):
    """Each has words of its own, and only the one before it links to it."""
    routes = {f"/ch/{n}": article(n, *[f"/ch/{n + 1}"] * (n < count)) for n in range(1, count + 1)}
    return routes | {"/": article("home", "/ch/1")}


def good_paths(result):
    return {path for path, page in zip(result.paths, result.pages, strict=True) if page.ok}


def seed_of(result):
    return result.summary["seeds"][0]


@pytest.mark.parametrize(
    "picture",
    ["/iiif/f{:04}/full/800,/0/default.jpg", "/image.php?id={}", "/comics/2024/{0}/{0}.png"],
)
@pytest.mark.parametrize("is_endless", [False, True], ids=["with an end", "Next for ever"])
def test_a_chain_of_scans_is_fetched_whole(serve, picture, is_endless):
    def answer(request):
        _, is_scan, number = request.target.partition("/scan/")
        if not is_scan or (int(number) > 100 and not is_endless):
            return MISSING
        image = f'<img src="{picture.format(int(number))}">'
        return plain("Parish register", image, f"/scan/{int(number) + 1}")

    pictures = {picture.format(n): reply(b"GIF89a", media_type="image/gif") for n in range(1, 101)}
    site = serve(pictures, default=answer)
    result = run_crawl(f"{site.url}scan/1", probes=True, page_limit=400)
    assert {f"/scan/{n}" for n in range(1, 101)} <= set(site.targets)
    assert len(site.requests) <= 200 + 100
    assert seed_of(result)["outcome"] == ("partial" if is_endless else "complete")


def test_a_generator_of_pictures_is_a_trap_too(serve):
    def answer(request):
        kind, _, number = request.target[1:].partition("/")
        if kind == "chart":
            return reply(f"GIF89a{number}", media_type="image/gif")
        image = f'<img src="/chart/{number}">'
        return plain("Chart", image, f"/n/{int(number) + 1}") if kind == "n" else MISSING

    site = serve(default=answer)
    assert run_crawl(f"{site.url}n/1", probes=True, page_limit=400).summary["traps"]
    assert len(site.requests) <= 100


def test_pages_of_figures_go_on_for_as_long_as_they_have_more_than_an_invented_one(serve):
    def answer(request):
        _, is_day, number = request.target.partition("/day/")
        if not is_day:
            return MISSING
        day = int(number)
        figures = f"<p>Rain {day * 37 % 911} mm, wind {day % 9} kn</p>" if day <= 150 else ""
        return plain(f"Day {day}", figures, f"/day/{day + 1}")

    site = serve(default=answer)
    run_crawl(f"{site.url}day/1", probes=True, page_limit=400)
    assert "/day/150" in site.targets
    assert len(site.requests) <= 150 + 100


@pytest.mark.parametrize("gap", [48, 90])
def test_a_blog_is_followed_across_years_without_a_post(serve, gap):
    now = 12 * 2026
    posts = {*range(now - 11, now + 1), *range(now - 12 - gap - 30, now - 12 - gap)}

    def month(count):
        return f"/{count // 12:04}/{count % 12 + 1:02}/"

    def answer(request):
        try:
            year, number = map(int, request.target.strip("/").split("/"))
        except ValueError:
            return MISSING
        count = 12 * year + number - 1
        body = f"<p>{prose(count)}</p>" if count in posts else "<p>We wrote nothing this month.</p>"
        return plain(f"Archive {year}-{number}", body, month(count - 1), month(count + 1))

    site = serve({"/": article("home", month(now))}, default=answer)
    result = run_crawl(site.url, probes=True, page_limit=900)
    assert set(map(month, posts)) <= good_paths(result)
    assert result.summary["stopped_by"] is None


@pytest.mark.parametrize("status", [200, 404, 500])
def test_the_links_of_junk_are_followed(serve, clock, status):
    soon = '<title>Coming soon</title><h1>Coming soon</h1><a href="/ch/6">Next</a>'
    site = serve(chapters() | {"/ch/5": reply(soon, status)})
    result = run_crawl(site.url, clock=clock)
    assert good_paths(result) == set(chapters()) - {"/ch/5"}


def test_junk_that_leads_to_more_junk_has_a_budget_and_what_is_left_is_counted(serve, tmp_path):
    def junk(request):
        links = "".join(f'<a href="{request.target}{digit}">more</a>' for digit in "12")
        return reply(f"<title>Not found</title>{links * (len(request.target) < 8)}", 404)

    site = serve({"/": article("home", "/x")}, default=junk)
    seed = seed_of(run_crawl(site.url, collection=tmp_path))
    assert len(site.targets) < 30
    assert f"{seed['skipped']['junk_link']} URLs left out by a guess" in seed["reason"]
    assert (seed["outcome"], "--no-guessing" in seed["next_step"]) == ("partial", True)

    again = run_crawl(site.url, collection=tmp_path, no_guessing=True)
    assert (len(site.targets), seed_of(again)["outcome"]) == (2**7, "complete")


def test_no_guessing_fetches_what_a_trap_kept_out(serve, tmp_path):
    def answer(request):
        number = int(request.target.partition("=")[2] or 0)
        return plain("Same", f"<p>{prose('same')}</p>", *[f"/?n={number + 1}"] * (number < 150))

    site = serve(default=answer)
    command = ("crawl", site.url, "-c", tmp_path, "--delay=0", "--workers=0")
    told = invoke(*command, "--fail-on", "bad-seeds>0").output
    assert all(words in told for words in ("partial", "left out by a guess", "--no-guessing"))
    assert "/?n=149" not in site.targets
    summary = json.loads(invoke(*command, "--no-guessing", "--json").stdout)
    assert (summary["pages"], summary["seeds"][0]["outcome"]) == (151, "complete")


@pytest.mark.parametrize(
    "failure",
    [reply(status=503), reply(status=403), reply(status=429), [HANG_UP]],
    ids=["503", "403", "429", "hang-up"],
)
def test_a_failure_is_tried_again_at_the_end_and_by_the_same_command(
    serve, clock, tmp_path, failure
):
    routes = chapters()
    site = serve(routes | {"/ch/9": failure})
    options = {"collection": tmp_path, "clock": clock, "page_limit": 41, "fail_on": "bad-seeds>0"}
    first = run_crawl(site.url, **options)
    assert (seed_of(first)["outcome"], first.paths.count("/ch/9")) == ("partial", 1)
    assert "1 URL left out by a failure" in seed_of(first)["reason"]
    assert first.summary["broken_gates"]

    site.routes["/ch/9"] = routes["/ch/9"]
    second = run_crawl(site.url, **options)
    assert (second.summary["ok"], seed_of(second)["outcome"]) == (41, "complete")


def test_a_page_that_outlasts_its_retries_is_fetched_in_the_same_run(serve, clock):
    routes = chapters()
    routes["/ch/9"] = in_turn(*[reply(status=503)] * 4, routes["/ch/9"])
    assert run_crawl(serve(routes).url, retries=3, clock=clock).summary["ok"] == 41


def test_a_lasting_failure_is_tried_a_bounded_number_of_times(serve, clock, tmp_path):
    site = serve({"/": article("home", "/a"), "/a": reply(status=503)})
    for _ in range(9):
        seed = seed_of(run_crawl(site.url, collection=tmp_path, clock=clock))
    assert len(site.requests_for("/a")) == 1 + 6
    assert "recrawl with --only error" in seed["next_step"]
    site.routes["/a"] = article("a")
    assert seed_of(run_recrawl(tmp_path, clock, only="error"))["outcome"] == "complete"


def test_what_is_fetched_does_not_depend_on_the_number_of_workers(serve):
    def answer(request):
        path, _, number = request.target.partition("?page=")
        page, pages = int(number or 1), 6 if path[-2:] in ("37", "38", "39") else 1
        following = [f"{path}?page={page + 1}"] * (page < max(pages, 4))
        return article((path, min(page, pages)), *following)

    def fetched(workers):
        site = serve({"/": article("home", *(f"/t/{n}" for n in range(40)))}, default=answer)
        run_crawl(site.url, no_sitemaps=True, workers=workers)
        return set(site.targets)

    alone = fetched(0)
    assert {f"/t/{n}?page={page}" for n in (37, 38, 39) for page in range(2, 7)} <= alone
    assert fetched(2) == alone


def test_a_seed_may_be_a_sitemap(serve):
    site = serve({"/one": article("one")})
    urlset = f"<urlset><url><loc>{site.url}one</loc></url></urlset>"
    site.routes["/post-sitemap.xml"] = reply(urlset, media_type="application/xml")
    assert run_crawl(f"{site.url}post-sitemap.xml")["/one"].ok


@pytest.mark.parametrize(
    "exhibit",
    [
        '<div style="background-image: url(/plates/{}.jpg)"></div>',
        '<img src="/blank.gif" data-original="/plates/{}.jpg">',
        '<p><a href="/tables/{}.csv">Download</a></p>',
    ],
    ids=["background", "lazy", "file"],
)
def test_pages_with_one_caption_and_different_exhibits_are_no_duplicates(serve, exhibit):
    caption = f"<p>{prose('caption', 2)}</p>"
    routes = {f"/p{n}": plain("Plate", caption + exhibit.format(n)) for n in range(4)}
    summary = run_crawl(serve(routes | {"/": article("home", *routes)}).url).summary
    assert (summary["ok"], summary["duplicates"]) == (5, 0)


def test_a_page_that_broke_off_makes_its_seed_partial_until_it_is_fetched(serve, clock, tmp_path):
    routes = chapters()
    site = serve(routes | {"/ch/9": [routes["/ch/9"][:-300], HANG_UP]})
    seed = seed_of(run_crawl(site.url, collection=tmp_path, clock=clock))
    assert (seed["outcome"], "tries the failures again" in seed["next_step"]) == ("partial", True)

    site.routes["/ch/9"] = routes["/ch/9"]
    again = run_recrawl(tmp_path, clock, only="truncated")
    assert (again.summary["ok"], seed_of(again)["outcome"]) == (41, "complete")


@pytest.mark.parametrize("path", ["/", "/a"])
def test_a_body_that_broke_off_gets_a_last_try(serve, clock, tmp_path, path):
    site = serve({"/": article("home", "/a"), "/a": article("a")})
    whole = site.routes[path]
    site.routes[path] = in_turn([whole[:-200], HANG_UP], whole)
    crawled = run_crawl(site.url, collection=tmp_path, clock=clock, page_limit=3)
    assert len(site.requests_for(path)) == 2
    assert (crawled.summary["ok"], crawled.summary["seeds"][0]["outcome"]) == (2, "complete")
    with Collection.open_to_read(tmp_path) as collection:
        assert sum(collection.seeds.pages().values()) == 2
