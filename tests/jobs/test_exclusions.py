"""Answering a complaint: exclusions bind every request of every run."""

import json
import time

import pytest

from crawlsift import crawl
from tests.support.browser import javascript, require_browser
from tests.support.prose import article
from tests.support.running import (
    invoke,
    printed,
    run_command,
    run_crawl,
    run_recrawl,
    start_command,
)
from tests.support.server import redirect, reply


def library(name, pages=4):
    links = [f"/{part}/{n}" for n in range(pages) for part in ("open", "closed")]
    routes = {link: article((name, link), extra=f'<img src="{link}.png">') for link in links}
    return {"/": article(name, *links), **routes}


def closed(site):
    return [target for target in site.targets if "closed" in target]


def outcomes(crawled):
    return [seed["outcome"] for seed in crawled.summary["seeds"]]


def test_the_flag_binds_the_seeds_of_earlier_runs_and_the_recrawl(serve, tmp_path):
    old, new = serve(library("old")), serve(library("new"))
    run_crawl(old.url, collection=tmp_path, page_limit=3)
    assert closed(old) == ["/closed/0", "/closed/0.png"]
    crawled = run_crawl(new.url, collection=tmp_path, exclude="closed")
    assert (outcomes(crawled), crawled.summary["skipped"]) == (["complete"] * 2, {"excluded": 7})
    run_recrawl(tmp_path)
    assert (len(closed(old)), closed(new)) == (2, [])
    assert "lifts --exclude closed" in run_crawl(new.url, collection=tmp_path).notices[0].message
    assert len(closed(old)) == len(closed(new)) == 8


def test_a_host_that_complains_gets_no_request_at_all(serve, tmp_path):
    angry = serve(library("angry"), name="angry.test")
    linking = serve({"/": article("home", "/away", extra=f'<img src="{angry.url}a.png">')})
    linking.routes["/away"] = redirect(angry.url)
    delegating = serve({"/robots.txt": redirect(f"{angry.url}robots.txt"), "/": article("other")})
    seeds = (angry.url, linking.url, delegating.url)
    crawled = run_crawl(*seeds, exclude=r"//angry\.test", probes=True, scope_type="any")
    assert outcomes(crawled) == ["excluded", "complete", "unreachable"]
    assert angry.requests == []
    assert run_crawl(angry.url, exclude="angry").summary["failure"] == "every seed is excluded"


def test_a_pattern_for_text_files_does_not_lift_robots_txt(serve):
    rules = serve({"/robots.txt": reply("User-agent: *\nDisallow: /closed")}, name="a.test")
    site = serve(library("a") | {"/robots.txt": redirect(f"{rules.url}robots.txt")}, name="a.test")
    assert run_crawl(site.url, exclude=r"\.txt$").summary["ok"] == 5
    assert closed(site) == []


def test_a_pattern_may_be_spelled_as_an_address_bar_shows_it(serve):
    site = serve({"/": article("home", "/büro/", "/my files/", "/a%3Fb")}, default=article("any"))
    run_crawl(site.url, exclude=["/büro/", "/my files/", r"\?"])
    assert site.targets == ["/", "/a%3Fb"]


def test_standing_exclusions_outlast_runs_until_they_are_removed(serve, tmp_path, store):
    site = serve(library("a"))
    run_crawl(site.url, collection=tmp_path, store=store, page_limit=3)
    assert invoke("exclude", tmp_path, "/closed/").stdout.split()[1:] == ["pattern", "/closed/"]
    assert invoke("exclude", tmp_path).stdout.count("\n") == 1
    assert outcomes(run_crawl(site.url, collection=tmp_path, include="closed")) == ["complete"]
    # The oldest page is an excluded one, and must not use up the budget.
    assert len(run_recrawl(tmp_path, page_limit=5, policy="uniform").pages) == 5
    assert closed(site) == ["/closed/0", "/closed/0.png"]
    assert "No standing" in invoke("exclude", tmp_path, "--remove", "/closed/").stderr
    assert run_crawl(collection=tmp_path).summary["ok"] == 9


def test_a_retired_seed_is_left_alone_unless_another_stands_for_its_pages(serve, tmp_path):
    gone, kept = serve(library("gone")), serve(library("kept"))
    seeds = (gone.url, f"{kept.url}open/0", kept.url)
    kept.routes["/open/0"] = article("first", "/open/hidden")
    kept.routes["/open/hidden"] = article("hidden")
    run_crawl(*seeds, collection=tmp_path, page_limit_per_seed=1)
    invoke("exclude", tmp_path, "--seed", gone.url.removeprefix("http://"), "--seed", seeds[1])
    before = len(gone.requests)
    crawled = run_crawl(*seeds, collection=tmp_path, probes=True, fail_on="bad-seeds>0")
    assert (outcomes(crawled), crawled.summary["broken_gates"]) == (
        ["excluded"] * 2 + ["complete"],
        [],
    )
    run_recrawl(tmp_path)
    assert (len(gone.requests), kept.targets.count("/open/0")) == (before, 1)
    assert "/open/hidden" in kept.targets
    invoke("exclude", tmp_path, "--remove", "--seed", gone.url)
    assert run_crawl(collection=tmp_path).summary["seeds"][0]["ok"] == 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["good", "("], "not a regular expression"),
        (["good", "*.pdf"], "for *.pdf"),
        (["good", ""], "matches every URL"),
        (["good", "^http"], "matches every URL"),
        (["good", "a|"], "matches every URL"),
        (["good", "--seed", "http://127.0.0.1:1/"], "did you mean"),
        (["--remove", "first", "firts"], "is no standing exclusion"),
        (["--remove"], "needs a pattern"),
    ],
)
def test_a_slip_changes_nothing(serve, tmp_path, arguments, cause):
    run_crawl(serve({"/": article("home")}).url, collection=tmp_path)
    before = invoke("exclude", tmp_path, "first").stdout
    assert cause in invoke("exclude", tmp_path, *arguments, status=2).stderr
    assert invoke("exclude", tmp_path).stdout == before


def test_it_takes_effect_in_a_crawl_under_way(serve, tmp_path, store):
    """The server takes its time only once the exclusion is set, so no speed can spoil this."""
    site, set_at = serve(library("a", pages=30)), []
    answer = site.routes["/open/2"]

    def complain(_):
        folder = tmp_path / ("elsewhere" if store else "c")
        run_command("exclude", folder, "/closed/", *flags, check=True)
        time.sleep(1.1)
        set_at.append(len(site.requests))
        return answer

    site.routes["/open/2"] = complain
    flags = ("--store", store) if store else ()
    process = start_command("crawl", site.url, "-c", tmp_path / "c", "--delay=0", "--json", *flags)
    output, warnings = process.communicate()
    assert [r.target for r in site.requests[set_at[0] :] if "closed" in r.target] == []
    assert (json.loads(output)["ok"], json.loads(output)["queued"]) == (33, 0)
    assert "exclusions: they have changed" in warnings


def test_a_paused_loop_neither_blocks_the_command_nor_misses_it(serve, tmp_path):
    site = serve(library("a", pages=30))
    pages = iter(crawl(site.url, collection=tmp_path, delay=0, workers=0))
    next(pages)
    invoke("exclude", tmp_path, "/closed/")
    time.sleep(1.1)
    before = len(closed(site))
    assert sum("open" in page.url for page in pages) == 30
    assert len(closed(site)) <= before + 1  # One may have been on its way.


def test_a_broken_file_stops_a_start_and_lifts_nothing_in_a_run(serve, tmp_path):
    site = serve(library("a"))
    run_crawl(site.url, collection=tmp_path, page_limit=1)
    invoke("exclude", tmp_path, "/closed/")
    pages = iter(crawl(collection=tmp_path, page_limit=None))
    next(pages)
    (tmp_path / "exclusions.json").write_text("{")
    time.sleep(1.1)
    assert len(list(pages)) == 3
    assert "exclusions.json" in invoke("crawl", "-c", tmp_path, status=1).stderr
    assert closed(site) == []


def test_the_browser_is_bound_too_and_why_tells_of_it(serve, tmp_path):
    require_browser()
    script = javascript("fetch('/closed/data'); fetch('/open/data')")
    routes = {
        "/": article("home", "/app"),
        "/app": article("app", head='<script src="/a.js"></script>'),
    }
    site = serve(routes | {"/a.js": script, "/open/data": reply("1")})
    run_crawl(site.url, collection=tmp_path, page_limit=1)
    invoke("exclude", tmp_path, "/closed/")
    run_crawl(site.url, collection=tmp_path, browser="always")
    assert closed(site) == []
    for path, outcome in {"closed/data": "skipped", "open/data": "content"}.items():
        (answer,) = printed("why", tmp_path, site.url + path, "--json")
        assert answer["outcome"] == outcome
        assert [step["hop"] for step in answer["chain"]] == ["seed", "link", "embed"]


def test_a_canary_that_is_excluded_is_not_sent(serve, clock):
    site = serve({"/": reply("no", 403)}, default=reply("no", 403))
    seeds = [f"{site.url}{n}" for n in range(8)]
    run_crawl(*seeds, exclude=r"\d/$", clock=clock)
    assert ("/" in site.targets, len({*site.targets})) == (False, 8)


def test_an_escape_does_not_slip_past_a_pattern(serve):
    site = serve({"/": article("home", "/%7Ebob/1", "/caf%c3%a9/1")}, default=article("any"))
    run_crawl(site.url, exclude=["/~bob/", "/caf%C3%A9/"])
    assert site.targets == ["/"]


def test_redirects_to_an_excluded_page(serve):
    site = serve(
        {"/robots.txt": redirect("/login"), "/": article("home"), "/away": redirect("/login")}
    )
    assert outcomes(run_crawl(site.url, f"{site.url}away", exclude="/login")) == [
        "complete",
        "excluded",
    ]
    assert "/login" not in site.targets


def test_the_flag_of_a_run_without_seeds_holds_for_the_next_and_no_warning_is_false(
    serve, tmp_path
):
    site = serve(library("a"))
    run_crawl(site.url, collection=tmp_path, page_limit=1, exclude="/open/3")
    (tmp_path / "last-crawl.toml").unlink()
    run_crawl(collection=tmp_path, exclude="closed", probes=True)
    run_recrawl(tmp_path)
    assert closed(site) == []
    (notice,) = run_crawl(serve(library("b")).url, collection=tmp_path).notices
    assert ("closed" in notice.message, "/open/3" in notice.message) == (True, False)
    assert "/open/3" not in site.targets
