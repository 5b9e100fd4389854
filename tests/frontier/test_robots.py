import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.frontier.robots import RobotsRules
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
