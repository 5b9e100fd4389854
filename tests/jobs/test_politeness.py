"""Asserted on what the server saw. Only lower bounds on time, which a slow machine keeps too."""

import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from crawlsift.media import TDMREP_PATH
from tests.support.clock import FastForward
from tests.support.running import exported, run_crawl
from tests.support.server import HANG_UP, html, in_turn, page, redirect, reply, text_file

FORBID_ALL = "User-agent: *\nDisallow: /\n"


def gaps(requests):
    return [later.received_at - earlier.answered_at for earlier, later in pairwise(requests)]


def test_requests_to_a_host_never_overlap_and_keep_the_delay(serve):
    sites = [serve(default=page("/a", "/b", "/c")) for _ in range(2)]
    run_crawl(*(site.url for site in sites), f"{sites[0].url}second-seed", delay=0.2)
    for site in sites:
        assert min(gaps(site.requests)) >= 0.2
    assert sites[1].requests[0].received_at < sites[0].requests[-1].received_at


def test_the_delay_holds_when_the_loop_is_held_up(serve):
    class Slow:
        """Each reading is out of date by the time it is used."""

        sleep = staticmethod(time.sleep)

        def time(self):
            now = time.time()
            time.sleep(0.03 * (threading.current_thread() is loop))
            return now

    def slowly(_):
        time.sleep(0.01)
        return page("/a", "/b", "/c")

    site, loop = serve(default=slowly), threading.current_thread()
    run_crawl(site.url, delay=0.3, no_sitemaps=True, clock=Slow())
    assert min(gaps(site.requests)) >= 0.3


def test_a_slow_server_gets_longer_gaps(serve):
    def slowly(_):
        time.sleep(0.3)
        return page("/a")

    site = serve(default=slowly)
    run_crawl(site.url, delay=0.01, no_sitemaps=True)
    assert min(gaps(site.requests)) >= 0.55


def test_crawl_delay_holds_at_a_delay_of_zero_and_across_runs(serve, clock, tmp_path):
    routes = {"/robots.txt": text_file("User-agent: *\nCrawl-delay: 40")}
    site = serve(routes, default=page("/a", body='<img src="/i.png">'), clock=clock)
    run_crawl(site.url, collection=tmp_path, page_limit=1, clock=clock)
    run_crawl(site.url, collection=tmp_path, clock=clock)
    assert len(site.requests_for("/robots.txt")) == 1
    assert site.targets == ["/", "/i.png", "/a"]
    assert min(gaps(site.requests)) >= 40


@pytest.mark.parametrize("as_date", [False, True])
def test_429_rests_that_host_while_others_go_on(serve, as_date):
    has_refused = threading.Event()

    def throttle(_):
        busy.routes["/a"] = page()
        # A date loses the fraction of its second.
        when = formatdate(time.time() + 4.5, usegmt=True) if as_date else 3
        yield reply(status=429, Retry_After=when)
        has_refused.set()

    busy = serve({"/": page("/a", "/b"), "/a": throttle, "/b": page()})
    calm = serve(default=page("/1", "/2", "/3", "/4"))
    calm.routes["/1"] = lambda _: has_refused.wait(50) and page()  # Or it might be done by then.
    result = run_crawl(busy.url, calm.url, retries=1, no_sitemaps=True)
    refused, resumed = busy.requests[3:5]
    assert resumed.received_at - refused.answered_at >= 3
    assert any(refused.answered_at < r.received_at < resumed.received_at for r in calm.requests)
    assert (result.summary["pages"], result.summary["ok"]) == (8, 8)


def test_a_long_rest_ends_the_run_and_binds_the_next_one(serve, tmp_path):
    site = serve({"/": page("/a", "/b"), "/a": reply(status=503, Retry_After=86400)})
    for _ in range(2):
        summary = run_crawl(site.url, collection=tmp_path, retries=1, no_sitemaps=True).summary
        assert (summary["stopped_by"], summary["queued"]) == ("resting_hosts", 2)
    assert site.targets == ["/", "/a"]


def test_a_host_that_dies_keeps_its_queue_for_the_next_run(serve, clock, tmp_path):
    home = page(*(f"/{n}" for n in range(30)))
    site = serve({"/": in_turn(home, [HANG_UP])}, default=[HANG_UP])
    site.routes["/robots.txt"] = text_file("")
    first = run_crawl(site.url, collection=tmp_path, retries=9, no_sitemaps=True, clock=clock)
    assert first.summary["queued"] == 30
    assert "has stopped serving" in first.notices[0].message
    site.default = page()
    assert (
        run_crawl(site.url, collection=tmp_path, no_sitemaps=True, clock=clock).summary["ok"] == 31
    )


def test_a_run_of_broken_urls_is_no_dead_host(serve, clock):
    routes = {"/": page(*(f"/{n}" for n in range(12)), "/last"), "/last": page(title="Last")}
    site = serve(routes | {"/robots.txt": text_file("")}, default=[HANG_UP])
    summary = run_crawl(site.url, retries=0, no_sitemaps=True, clock=clock).summary
    assert (summary["ok"], summary["failed"], summary["queued"]) == (2, {"disconnect": 12}, 0)


def test_a_byte_order_mark_does_not_hide_the_first_group(serve):
    site = serve({"/robots.txt": text_file(b"\xef\xbb\xbf" + FORBID_ALL.encode())}, default=page())
    result = run_crawl(site.url)
    assert [request.target for request in site.requests] == ["/robots.txt"]
    assert result.summary["seeds"][0]["outcome"] == "forbidden"


def test_urls_wait_while_robots_txt_fails(serve, clock):
    robots = in_turn(reply(html(), 503), reply(status=429), text_file(""))
    site = serve({"/robots.txt": robots, "/": page()})
    assert run_crawl(site.url, retries=2, clock=clock)["/"].ok
    assert [request.target for request in site.requests[:4]] == ["/robots.txt"] * 3 + [TDMREP_PATH]


def test_a_site_whose_robots_txt_stays_down_is_tried_by_the_next_run(serve, tmp_path):
    site = serve({"/robots.txt": reply(status=500), "/": page()})
    assert run_crawl(site.url, collection=tmp_path)["/"].reason == "robots_unavailable"
    assert site.targets == []
    site.routes["/robots.txt"] = reply(status=403)
    assert run_crawl(site.url, collection=tmp_path).summary["seeds"][0]["outcome"] == "complete"


def test_robots_txt_is_followed_through_redirects_to_another_host(serve):
    hops = {f"/{n}": redirect(f"/{n + 1}") for n in range(4)}
    other = serve({**hops, "/4": text_file(FORBID_ALL)})
    site = serve({"/robots.txt": redirect(f"{other.url}0")})
    assert run_crawl(site.url)["/"].reason == "robots"


def test_robots_are_ignored_only_for_the_named_host(serve):
    routes = {"/robots.txt": text_file(FORBID_ALL), "/": page()}
    ours, theirs = serve(routes, name="a.test"), serve(routes, name="b.test")
    run_crawl(ours.url, theirs.url, ignore_robots="a.test")
    assert (ours.targets, theirs.targets) == (["/"], [])


def test_nofollow_is_obeyed_and_noindex_is_counted_but_not_exported(serve, tmp_path):
    routes = {
        "/meta": page("/never", title="Meta", head='<meta name="ROBOTS" content="nofollow">'),
        "/header": reply(html("/never", body='<img src="/a.png">'), X_Robots_Tag="none"),
        "/noindex": page("/behind", head='<meta name="crawlsift" content="noindex">'),
    }
    site = serve({"/": page(*routes), **routes, "/behind": page(title="Behind")})
    assert run_crawl(site.url, collection=tmp_path).summary["noindex"] == 2
    assert set(site.targets) == {"/", *routes, "/behind", "/a.png"}
    assert [r["url"].removeprefix(site.url) for r in exported(tmp_path)] == ["", "meta", "behind"]


def test_ignoring_robots_later_brings_back_what_was_skipped_or_delayed(serve, tmp_path):
    robots = text_file("User-agent: *\nDisallow: /closed")
    site = serve({"/robots.txt": robots, "/": page("/closed")}, default=page(title="Closed"))
    slow = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 3600"), "/": page()})
    seeds = (site.url, f"{site.url}closed-seed", slow.url)
    assert run_crawl(*seeds, collection=tmp_path).summary["ok"] == 1
    assert run_crawl(*seeds, collection=tmp_path, ignore_robots="127.0.0.1").summary["ok"] == 4


@pytest.mark.parametrize("is_a_seed", [True, False])
def test_redirected_robots_txt_keeps_the_crawl_delay_of_its_target(
    serve, clock, store, tmp_path, is_a_seed
):
    rules = text_file("User-agent: *\nCrawl-delay: 2\nDisallow: /rules/")
    hub = serve({"/robots.txt": rules, "/": page()}, default=text_file(""), clock=clock)
    sites = [serve({"/robots.txt": redirect(f"{hub.url}rules/{n}"), "/": page()}) for n in range(5)]
    seeds = [site.url for site in sites] + [hub.url] * is_a_seed
    crawled = run_crawl(*seeds, clock=clock, collection=tmp_path, store=store)
    assert len(crawled.pages) == len(seeds)
    assert len([target for target in hub.targets if "rules" in target]) == 5
    assert min(b.received_at - a.answered_at for a, b in pairwise(hub.requests)) >= 2


def test_one_robots_txt_serves_all_that_redirect_to_it(serve):
    hub = serve({"/robots.txt": text_file("User-agent: *\nDisallow: /")})
    sites = [serve({"/robots.txt": redirect(f"{hub.url}robots.txt")}) for _ in range(3)]
    assert {page.reason for page in run_crawl(*(site.url for site in sites)).pages} == {"robots"}
    assert len(hub.requests) == 1


def test_hosts_whose_robots_txt_lead_to_each_other_are_crawled(serve):
    one, other = serve({"/": page()}), serve({"/": page()})
    one.routes["/robots.txt"] = redirect(f"{other.url}robots.txt")
    other.routes["/robots.txt"] = redirect(f"{one.url}robots.txt")
    assert [page.ok for page in run_crawl(one.url, other.url).pages] == [True, True]


def test_a_site_waits_for_the_next_run_while_the_host_of_its_robots_txt_rests(serve, tmp_path):
    hub = serve({"/robots.txt": text_file("User-agent: *\nCrawl-delay: 3600")})
    site = serve({"/robots.txt": redirect(f"{hub.url}rules"), "/": page()})
    assert run_crawl(site.url, collection=tmp_path).summary["queued"] == 1
    assert run_crawl(collection=tmp_path, clock=FastForward(3601))["/"].ok


@pytest.mark.parametrize("status", [404, 410, 301])
def test_retry_after_on_an_answer_that_is_no_refusal_rests_no_host(serve, status):
    sitemap = reply("", status, Retry_After=3600, Location="/later.xml")
    site = serve({"/": page("/a"), "/a": page("/b"), "/b": page(), "/sitemap.xml": sitemap})
    crawled = run_crawl(site.url)
    assert (site.targets, crawled.summary["queued"]) == (["/", "/a", "/b"], int(status == 301))


@pytest.mark.parametrize(("status", "fails"), [(500, True), (503, True), (429, True), (404, False)])
def test_a_run_in_which_no_seed_was_served_has_failed(serve, clock, status, fails):
    seeds = [serve({"/": reply("sorry", status)}).url for _ in range(2)]
    assert bool(run_crawl(*seeds, clock=clock).summary["failure"]) == fails
    assert not run_crawl(*seeds, serve({"/": page()}).url, clock=clock).summary["failure"]
