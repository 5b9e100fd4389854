import json
from itertools import pairwise

import pytest

from tests.support.running import exported, invoke, run_crawl, unused_port
from tests.support.server import PROSE, html, page, redirect, reply, text_file

CHALLENGE = (
    "<title>Just a moment...</title><h1>Verify you are human</h1>"
    '<p>Complete the CAPTCHA below to continue.</p><a href="/never">Help</a>'
)
PARKED = (
    "<title>This domain is for sale</title><h1>Buy this domain</h1>"
    "<p>This domain name may be for sale. Make an offer today.</p>"
)
MISSING = '<title>Page not found</title><h1>Page not found</h1><a href="/never">Home</a>'
NUMBERS = [f"/{n}" for n in range(60)]


def test_the_links_of_a_challenge_are_not_followed_and_its_page_counts_as_left_out(serve):
    site = serve({"/": page("/a"), "/a": reply(CHALLENGE)})
    (seed,) = run_crawl(site.url).summary["seeds"]
    assert site.targets == ["/", "/a"]
    assert (seed["outcome"], "--only captcha" in seed["next_step"]) == ("partial", True)


def test_the_links_of_junk_come_last(serve):
    site = serve({"/": page("/b", "/c"), "/b": reply(MISSING), "/c": page("/d", title="Weirs")})
    run_crawl(site.url)
    assert site.targets == ["/", "/b", "/c", "/d", "/never"]


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("wall", [reply(CHALLENGE), reply(html(), 403)], ids=["captcha", "403"])
def test_a_host_that_puts_up_a_wall_is_slowed_then_rested(serve, clock, tmp_path, wall, workers):
    def until_the_tenth(request):
        is_open = len(site.targets) <= 10 or not is_guarded
        return page(*NUMBERS, title=f"River {request.target}") if is_open else wall

    is_guarded = True
    site, other = serve(default=until_the_tenth, clock=clock), serve({"/": page()}, clock=clock)
    options = {"collection": tmp_path, "no_sitemaps": True, "workers": workers, "page_limit": 62}
    blocked, complete = run_crawl(site.url, other.url, **options, clock=clock).summary["seeds"]
    assert (blocked["outcome"], blocked["queued"], complete["outcome"]) == (
        "blocked",
        51,
        "complete",
    )
    assert "--delay" in blocked["next_step"]
    assert len(site.targets) <= 10 + 9
    assert max(b.received_at - a.answered_at for a, b in pairwise(site.requests)) >= 1

    is_guarded = False
    assert run_crawl(site.url, **options, clock=clock).summary["ok"] == 62


@pytest.mark.parametrize(
    "wall",
    [redirect("/sorry/captcha"), redirect("/login?next=1"), reply(PARKED)],
    ids=["to a challenge", "to a login", "parked"],
)
def test_other_walls_keep_the_queue_too(serve, clock, tmp_path, wall):
    gates = {"/sorry/captcha": reply(CHALLENGE), "/login?next=1": reply(CHALLENGE)}
    site = serve(
        gates, default=lambda _: wall if 5 < len(site.targets) < lifted else page(*NUMBERS)
    )
    lifted, options = 1000, {"collection": tmp_path, "no_sitemaps": True}
    assert run_crawl(site.url, **options, clock=clock).summary["seeds"][0]["outcome"] == "blocked"
    assert len(site.targets) < 20
    lifted = 0
    assert run_crawl(site.url, **options, clock=clock).summary["ok"] == 61


@pytest.mark.parametrize(
    ("notice", "outcome"),
    [
        ("Down for maintenance", "unreachable"),
        ("Fehler beim Aufbau einer Datenbankverbindung", "unreachable"),
        ("Доступ запрещен", "blocked"),
        ("Seite nicht gefunden", "gone"),
    ],
)
def test_a_seed_with_a_soft_error_is_judged_by_its_words(serve, notice, outcome):
    site = serve({"/": reply(f"<title>{notice}</title><h1>{notice}</h1>")})
    assert run_crawl(site.url).summary["seeds"][0]["outcome"] == outcome


def test_a_line_of_plain_text_may_be_a_notice_unless_it_is_a_file(serve):
    notice = text_file("Too many requests. Your IP has been blocked.")
    result = run_crawl(serve({"/": page("/a", "/a.txt"), "/a": notice, "/a.txt": notice}).url)
    assert (result["/a"].ok, result["/a.txt"].ok) == (False, True)


def test_a_closed_section_is_not_mistaken_for_a_wall(serve, clock):
    closed = [f"/staff{number}" for number in NUMBERS[:9]]
    site = serve({"/": page(*closed, "/last"), "/last": page()}, default=reply(html(), 403))
    result = run_crawl(site.url, no_sitemaps=True, clock=clock)
    assert (result["/last"].ok, result.summary["seeds"][0]["outcome"]) == (True, "partial")
    assert "9 HTTP 403" in result.summary["seeds"][0]["reason"]


def test_a_rested_host_is_tried_again_while_the_run_lasts(serve, clock):
    site = serve(
        default=lambda _: reply(CHALLENGE) if 2 < len(site.targets) < 9 else page(*NUMBERS)
    )
    slow = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 400")}, default=page("/a"))
    first, _ = run_crawl(site.url, slow.url, no_sitemaps=True, clock=clock).summary["seeds"]
    assert (first["outcome"], first["ok"]) == ("complete", 61)


def test_every_bad_seed_has_an_outcome_a_reason_and_a_next_step(serve):
    seeds = {
        "blocked": serve({"/": reply(CHALLENGE, 403)}).url,
        "parked": serve({"/": reply(PARKED)}).url,
        "gone": serve().url,
        "unreachable": f"http://127.0.0.1:{unused_port()}/",
        "forbidden": serve({"/robots.txt": text_file("User-agent: *\nDisallow: /")}).url,
    }
    summaries = run_crawl(*seeds.values()).summary["seeds"]
    assert [seed["outcome"] for seed in summaries] == list(seeds)
    assert all(seed["reason"] and seed["next_step"] for seed in summaries)


@pytest.mark.parametrize(
    ("gate", "is_broken"),
    [
        ("captcha>0", True),
        ("captcha>1", False),
        ("junk>49%", True),
        ("junk>50%", False),
        ("bad-seeds>0", False),
    ],
)
def test_gates(serve, gate, is_broken):
    site = serve({"/": page("/a", "/b", "/c"), "/a": page(), "/b": reply(CHALLENGE)})
    assert bool(run_crawl(site.url, fail_on=gate).summary["broken_gates"]) is is_broken


def test_gates_thresholds_and_dropping_on_the_command_line(tmp_path):
    (tmp_path / "a.html").write_text(html())
    (tmp_path / "b.html").write_text(CHALLENGE)
    (tmp_path / "c.html").write_text("<title>Shop</title><h1>Coming soon</h1>")

    def audit(*flags, status=0):
        common = ("-c", tmp_path / "c", "--workers=0", "--json")
        return invoke("audit", *tmp_path.glob("*.html"), *common, *flags, status=status).stdout

    summary = json.loads(audit("--fail-on", "error>0", "--fail-on", "captcha>10%", status=3))
    assert (summary["broken_gates"], summary["ok"]) == (["captcha>10%: 1 of 3"], 1)
    assert len(exported(tmp_path / "c", "--all", "--drop", "captcha")) == 2
    assert json.loads(audit("--threshold", "placeholder=1"))["ok"] == 2
    for flags in (["--fail-on", "captcha"], ["--threshold", "captcha=2"], ["--threshold", "x=1"]):
        audit(*flags, status=2)


def test_a_resumed_crawl_tells_a_closed_section_from_a_wall_too(serve, clock, tmp_path):
    routes = {"/d/": page(*(f"/d/staff{n}" for n in range(6)), "/d/last"), "/d/last": page()}
    site = serve(routes, default=reply(html(), 403))
    run_crawl(f"{site.url}d/", collection=tmp_path, page_limit=1, clock=clock)
    assert run_crawl(f"{site.url}d/", collection=tmp_path, clock=clock)["/d/last"].ok


def test_a_seed_that_leads_nowhere_says_why(serve):
    shy = serve({"/": page("/a", head='<meta name="robots" content="nofollow">')})
    closed = serve({"/": reply("<title>Wiki</title><h1>Permission Denied</h1>")})
    first, second = run_crawl(shy.url, closed.url).summary["seeds"]
    assert "--ignore-robots" in first["next_step"]
    assert second["outcome"] == "blocked"


def test_a_site_that_loses_its_database_is_down_and_not_blocking(serve, clock):
    down = reply("<h1>Error establishing a database connection</h1>", 500)
    routes = {"/1": text_file(PROSE)}  # Static files need no database.
    site = serve(routes, default=lambda _: down if len(site.targets) > 1 else page(*NUMBERS))
    (seed,) = run_crawl(site.url, no_sitemaps=True, clock=clock).summary["seeds"]
    assert (seed["outcome"], seed["next_step"]) == ("unreachable", "Run the same command later.")


def test_a_host_that_only_errs_is_rested_before_its_retries_run_out(serve, clock):
    start = page(*(f"/{n}" for n in range(100)))
    site = serve(default=lambda _: reply(status=500) if len(site.targets) > 1 else start)
    summary = run_crawl(site.url, retries=3, no_sitemaps=True, clock=clock).summary
    assert len(set(site.targets)) < 25
    assert (summary["stopped_by"], summary["queued"]) == ("resting_hosts", 100)


def test_a_broken_section_does_not_rest_its_host(serve, clock):
    routes = {f"/broken/{n}": reply(status=500) for n in range(20)}
    site = serve({"/": page(*routes, "/last"), "/last": page(), **routes})
    summary = run_crawl(site.url, retries=1, no_sitemaps=True, clock=clock).summary
    assert (summary["pages"], summary["ok"], summary["queued"]) == (22, 2, 0)


def test_a_rest_that_the_host_asked_for_is_named_in_later_runs_too(serve, tmp_path):
    site = serve({"/": page("/a", "/b"), "/a": reply("Back soon", 503, Retry_After="3600")})
    run_crawl(site.url, collection=tmp_path, no_sitemaps=True)
    later = run_crawl(site.url, collection=tmp_path, no_sitemaps=True)
    assert "is left alone for" in later.notices[0].message
    assert "asks to be left alone until" in later.summary["seeds"][0]["reason"]


def test_a_request_for_a_password_is_answered_with_the_way_to_give_one(serve):
    site = serve({"/": reply("<h1>401 Authorization Required</h1>", 401)})
    assert "--auth" in run_crawl(site.url).summary["seeds"][0]["next_step"]
