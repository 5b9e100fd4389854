import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.robots import RobotsRules
from crawlsift.urls import web_url


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        (b"User-agent: *\nDisallow: /a", False),
        (b"User-agent: *\rDisallow: /a", False),
        (b"User-agent: *\nDisallow: /\nAllow: /a", True),
        (b"User-agent: *\nDisallow: /*.html$", False),
        (b"User-agent: *\nDisallow:", True),
        (b"Disallow: /", True),
        (b"User-agent: *\nDisallow: /\nUser-agent: CrawlSift/1.0\nDisallow: /b", True),
        (b"User-agent: crawl\nDisallow: /", True),
        (b"User-agent: crawlsift\nCrawl-delay: 1\nUser-agent: other\nDisallow: /", False),
        ("User-agent: *\nDisallow: /".encode("utf-16"), False),
    ],
)
def test_which_rules_apply(robots, allowed):
    assert RobotsRules(robots).allows("http://a.test/a.html") is allowed


def test_delay_and_sitemaps():
    rules = RobotsRules(b"Sitemap: /map.xml\nUser-agent: *\nCrawl-delay: 2.5 # seconds\n")
    assert rules.crawl_delay == 2.5
    assert rules.sitemaps("http://a.test") == ["http://a.test/map.xml"]


@given(st.binary(), st.text("/*$%a?é[\\", max_size=12))
def test_any_file_is_read_and_never_forbids_itself(junk, rule):
    rules = RobotsRules(b"User-agent: *\nDisallow: /\nAllow: " + rule.encode() + b"\n" + junk)
    assert rules.allows("http://a.test/robots.txt")
    assert rules.allows("http://a.test/b") in (True, False)


def cases_of(path):
    for case in map(json.loads, path.read_text("utf-8").splitlines()):
        yield case, base64.b64decode(case["robots_b64"])


def test_all_standard_cases_as_the_rfc_decides_them(conformance):
    cases = cases_of(conformance / "robots/google-spec.jsonl")
    standard = [(case, robots) for case, robots in cases if case["kind"] == "standard"]
    assert len(standard) == 378
    for case, robots in standard:
        expected = (case["expected"] == "allow") != bool(case["rfc_conflict"])
        assert RobotsRules(robots, case["agent"]).allows(web_url(case["url"])) is expected, case


def test_a_byte_order_mark_changes_no_answer_of_a_real_file(conformance):
    for _, robots in cases_of(conformance / "robots/real-world.jsonl"):
        if robots.isascii():
            plain, marked = RobotsRules(robots), RobotsRules(b"\xef\xbb\xbf" + robots)
            for url in ("http://a.test/", "http://a.test/search?q=1", "http://a.test/wp-admin/"):
                assert plain.allows(url) == marked.allows(url)


@pytest.mark.parametrize(
    ("robots", "delay"),
    [
        ("User-agent: SlowBot\nCrawl-delay: 3600\n\nUser-agent: *\nDisallow: /x", 0),
        ("User-agent: *\nCrawl-delay: 2\nUser-agent: SlowBot\nCrawl-delay: 3600", 2),
        ("User-agent: *\nSitemap: /map.xml\nUser-agent: SlowBot\nCrawl-delay: 3600", 0),
        ("User-agent: *\nRequest-rate: 1/5\nUser-agent: SlowBot\nCrawl-delay: 3600", 0),
        ("User-agent: SlowBot\nUser-agent: *\nDisallow: /x\nCrawl-delay: 7", 7),
        ("User-agent: *\nCrawl-delay: 60\nUser-agent: crawlsift\nCrawl-delay: 1", 1),
        ("Crawl-delay: 60\nUser-agent: *\nDisallow: /x", 0),
    ],
)
def test_a_crawl_delay_is_for_the_agents_right_above_it(robots, delay):
    assert RobotsRules(robots.encode()).crawl_delay == delay


@pytest.mark.parametrize(
    ("rule", "forbidden", "allowed"),
    [
        (b"/*?", "/wiki/Who?", "/wiki/Who%3F"),
        (b"/*%3f", "/wiki/Who%3F", "/wiki/Who?"),
        (b"/*&", "/find?a&b", "/wiki/AT%26T"),
        (b"/*=", "/find?a=b", "/wiki/E%3Dmc2"),
        (b"/%E0%E4%EC", "/%e0%e4%ec/", "/%ED%EE%E2"),
        (b"/\xe0\xe4\xec", "/%E0%E4%EC", "/%ED%EE%E2"),
        ("/bücher".encode(), "/b%C3%BCcher", "/b%FCcher"),
        (b"/~ann", "/%7Eann", "/%257Eann"),
        (b"/a%2Ab", "/a*b", "/axb"),
        (b"/a$b", "/a$b", "/a"),
        (b"/*.php$", "/a.php/b.php", "/a.php$"),
    ],
)
def test_an_escape_is_not_the_delimiter_that_it_spells(rule, forbidden, allowed):
    rules = RobotsRules(b"User-agent: *\nDisallow: " + rule)
    assert not rules.allows(f"http://a.test{forbidden}")
    assert rules.allows(f"http://a.test{allowed}")


def test_a_rule_is_as_long_as_it_is_written():
    rules = RobotsRules(b"User-agent: *\nDisallow: /*?\nAllow: /abc")
    assert rules.allows("http://a.test/abc?page=2")
    assert rules.rule_against("http://a.test/ab?page=2") == "Disallow: /*?"


@given(st.text("ab*", max_size=6), st.booleans(), st.text("ab", max_size=8))
def test_a_rule_matches_as_its_regular_expression_does(pattern, is_anchored, path):
    rules = RobotsRules(f"User-agent: *\nDisallow: /{pattern}{'$' * is_anchored}".encode())
    matches = re.match(pattern.replace("*", ".*") + "$" * is_anchored, path)
    assert rules.allows(f"http://a.test/{path}") == (matches is None)
