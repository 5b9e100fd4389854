"""Crawling by topic. How well it does on real sites is for benchmarks/focus.py to say."""

import pytest

from crawlsift import UsageError, audit, recrawl
from tests.support.prose import article
from tests.support.running import exported, run_crawl
from tests.support.server import silence

BEES = "<p>The keeper takes honey from the beehive, and the bees fill the comb with honey.</p>" * 9


def link(target, words):
    return f'<a href="{target}">{words}</a> '


def village():
    streets = {f"/street-{letter}": article(letter) for letter in "abcdefghijklmnopqrst"}
    hives = {f"/p{n}": article(n, f"/p{n + 1}", extra=BEES) for n in range(6)}
    home = article("home", *streets, extra=link("/p0", "Honey from our gardens"))
    return streets | hives | {"/": home}


@pytest.mark.parametrize("by", ["words", "file", "url"])
def test_the_relevant_pages_come_first(serve, tmp_path, by):
    site, example = serve(village()), serve({"/": article("example", extra=BEES * 2)})
    (tmp_path / "bees.html").write_text(BEES)
    topic = {"words": "beehives, honey", "file": tmp_path / "bees.html", "url": example.url}[by]
    crawled = run_crawl(site.url, topic=topic, page_limit=12)
    assert {f"/p{n}" for n in range(6)} <= set(crawled.paths)
    assert crawled["/p3"].relevance > crawled["/street-a"].relevance >= 0


def test_a_few_irrelevant_pages_are_crossed_and_no_more(serve):
    routes = {"/": article("home", "/near-1", "/far-1", extra=BEES)}
    for name, length in (("near", 3), ("far", 4)):
        routes |= {f"/{name}-{n}": article((name, n), f"/{name}-{n + 1}") for n in range(1, 6)}
        routes[f"/{name}-{length + 1}"] = article(name, extra=BEES)
    crawled = run_crawl(serve(routes).url, topic="honey")
    assert "/near-4" in crawled.paths
    assert "/far-5" not in crawled.paths
    assert crawled.summary["skipped"] == {"off_topic": 1}


def test_a_host_with_only_poor_links_waits_its_turn(serve):
    dull = serve(village() | {"/": article("dull", *(f"/street-{x}" for x in "abcdef"))})
    site = serve(village() | {"/": article("home", dull.url, extra=link("/p0", "honey") + BEES)})
    crawled = run_crawl(site.url, topic="honey", scope_type="any")
    from_dull = [n for n, page in enumerate(crawled.pages) if "street" in page.url]
    assert len(from_dull) == 6
    assert min(from_dull) > crawled.paths.index("/p3")


def test_a_collection_keeps_its_topic(serve, tmp_path):
    site = serve(village())
    run_crawl(site.url, topic="honey", page_limit=3, collection=tmp_path)
    run_crawl(site.url, page_limit=6, collection=tmp_path)
    before = {record["url"]: record["relevance"] for record in exported(tmp_path)}
    assert sum(relevance > 0.2 for relevance in before.values()) >= 4
    list(recrawl(tmp_path, delay=0, workers=0))
    list(audit(tmp_path, collection=tmp_path, workers=0))
    assert {record["url"]: record["relevance"] for record in exported(tmp_path)} == before


@pytest.mark.parametrize(("topic", "cause"), [("the of", "no word"), ("bees.html", "no file")])
def test_a_useless_topic_is_refused(serve, topic, cause):
    site = serve(village())
    with pytest.raises(UsageError, match=cause):
        run_crawl(site.url, topic=topic)
    assert not site.requests


def test_the_time_limit_holds_for_an_example_that_never_answers(serve, clock):
    def stalls(request):
        clock.sleep(3600)
        return silence(request)

    example = serve({"/": stalls})
    with pytest.raises(UsageError):
        run_crawl(serve(village()).url, topic=example.url, time_limit="1h", retries=3, clock=clock)
    assert len(example.requests_for("/")) == 1
