"""The frontier on a real store, with no network and no waiting."""

import time
from contextlib import contextmanager

import pytest

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.capture import Capture, Reason
from crawlsift.frontier.plugin import Result, Skip
from crawlsift.frontier.politeness import Throttle
from crawlsift.frontier.resuming import start_frontier
from crawlsift.options.parsing import parse_options
from crawlsift.page import Role
from crawlsift.request import Request
from crawlsift.seeds import SeedList
from crawlsift.store.address import StoreAddress
from crawlsift.store.collection import Collection
from tests.support.clock import FastForward
from tests.support.server import html

SITE = "http://a.test/"


@pytest.fixture
def started(tmp_path, store):
    @contextmanager
    def start(plugins=(), clock=None, **given):
        options, seeds = parse_options(given | {"sitemaps": False}, "crawl"), SeedList((SITE,), ())
        with Collection.open_to_write(tmp_path, store and StoreAddress.parse(store)) as collection:
            yield start_frontier(
                collection, seeds, options, clock or FastForward(), plugins=plugins
            )
            collection.commit()

    return start


def link(path, depth=1, role=Role.PAGE, **rest):
    return Request(SITE + path, role, seed_id=1, depth=depth, **rest)


def lease(frontier):
    host_id = frontier.collection.hosts.id_of("a.test")
    return frontier.lease(host_id, frontier.clock.time(), 1) and frontier.pop(host_id)


def drain(frontier):
    return [request.url.removeprefix(SITE) for request in iter(lambda: lease(frontier), None)]


def answer(frontier, request, *links):
    body = html(*links, title=request.url).encode()
    capture = Capture(
        record_id=request.url, url=request.url, role=request.role, status=200, body=body
    )
    return frontier.done(Result(request, analyze_capture(capture)), capture, was_sent=True)


def test_assets_and_redirects_go_first_and_then_the_nearest_pages(started):
    with started() as frontier:
        frontier.add([link("far", 3), link("near", 2), link("hop", 5, hops=1)])
        frontier.add([link("style", role=Role.ASSET), link("near", 5), link("later", 2)])
        assert drain(frontier) == ["style", "", "hop", "near", "later", "far"]


def test_a_url_is_served_once_but_a_shorter_way_moves_it_up(started):
    with started() as frontier:
        frontier.add([link("a", 2), link("b", 3)])
        frontier.add([link("b", 1)])
        assert drain(frontier) == ["", "b", "a"]
        frontier.add([link("a"), link("b")])
        assert drain(frontier) == []


def test_what_was_only_archived_is_fetched_again_to_be_read(started):
    with started() as frontier:
        frontier.add([link("x", role=Role.ASSET)])
        assert drain(frontier) == ["x", ""]
        frontier.add([link("x", role=Role.FILE)])
        assert drain(frontier) == []
        frontier.add([link("x")])
        assert drain(frontier) == ["x"]


def test_what_the_scope_leaves_out_is_counted_and_comes_back_with_a_wider_one(started):
    with started(depth=1, exclude="private") as frontier:
        frontier.add([link("deep", 2), link("private"), link("private"), link("deep", 2)])
        counts = frontier.collection.omissions.filtered_by_seed()[1]
        assert counts == {"too_deep": 1, "excluded": 1}
    with started(exclude="private") as frontier:
        assert drain(frontier) == ["", "deep"]


def test_a_plug_in_adds_within_the_scope_and_skips_until_its_rule_falls(started):
    class Shy:
        def __init__(self, frontier):
            pass

        def before_request(self, request):
            return Skip(Reason.TRAP, "all is a trap", "shy")

        def after_page(self, result):
            return [result.link_to(f"{SITE}guess"), result.link_to("http://other.test/")]

    with started(plugins=[Shy]) as frontier:
        seed = lease(frontier)
        assert frontier.before_request(seed) is None
        answer(frontier, seed)
        assert frontier.collection.omissions.filtered_by_seed()[1] == {"out_of_scope": 1}
        assert frontier.before_request(lease(frontier)).rule == "shy"
        assert (frontier.collection.omissions.count_suspended("shy"), drain(frontier)) == (1, [])
        frontier.requeue("shy")
        assert drain(frontier) == ["guess"]


def test_a_defect_of_a_plug_in_costs_no_link(started):
    class Broken:
        def __init__(self, frontier):
            pass

        def after_page(self, result):
            raise KeyError("oops")

    with started(plugins=[Broken]) as frontier:
        (notice,) = answer(frontier, lease(frontier), "/a")
        assert (notice.topic, drain(frontier)) == ("defect", ["a"])


def test_the_budget_counts_what_is_under_way_and_always_pays_for_assets(started):
    with started(page_limit=1) as frontier:
        frontier.add([link("a"), link("b")])
        seed, other = lease(frontier), lease(frontier)
        assert (frontier.reserve(seed), frontier.reserve(other)) == (True, False)
        answer(frontier, seed)
        frontier.add([link("style", role=Role.ASSET)])
        assert (drain(frontier), frontier.reason_for_leftovers()) == (["style"], "page_limit")


def test_retries_wait_longer_each_time(started, clock):
    with started(clock=clock) as frontier:
        request = lease(frontier)._replace(attempts=5)
        frontier.retry(request)
        assert lease(frontier) is None
        clock.sleep(32)
        assert lease(frontier).attempts == 6


def test_what_a_dead_run_held_comes_back_with_its_gap(started):
    with started() as frontier:
        assert len(frontier.collection.hosts.lease(time.time(), 5)) == 1
        assert drain(frontier) == [""]
    began_at = time.time()
    with started() as frontier:
        (host,) = frontier.collection.hosts.lease(2e9, 5)
        assert Throttle(*host.throttle).answered_at > began_at + 0.9
        assert drain(frontier) == [""]
