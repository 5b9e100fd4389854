"""The signals one by one, with the examples of their specifications."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import analyze
from crawlsift.analysis.opt_outs.pages import stated_in_pdf
from crawlsift.analysis.opt_outs.sites import SitePolicy, excerpt_of, excerpt_of_robots
from crawlsift.capture import Capture
from tests.support.server import html


def of_page(headers=(), **meta):
    head = "".join(f"<meta name={n.replace('_', '-')} content='{v}'>" for n, v in meta.items())
    return analyze(html(head=head), headers=headers)


def tdmrep(content):
    body = content if isinstance(content, bytes) else json.dumps(content).encode()
    url = "http://a.test/.well-known/tdmrep.json"
    return excerpt_of(Capture(record_id="", url=url, status=200, body=body))


def by_robots(text, path="/"):
    signals = SitePolicy(excerpt_of_robots(text.encode()), ()).opt_out((), f"http://a.test{path}")
    return " ".join(signal.removeprefix("robots.txt:") for signal in signals)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("X-Robots-Tag", "NoAI, noimageai", "noai noimageai"),
        ("X-Robots-Tag", "max-snippet: 20, noai", "noai"),
        ("X-Robots-Tag", "crawlsift: noai", "noai"),
        ("X-Robots-Tag", "CCBot: nofollow, noai", "noai"),
        ("X-Robots-Tag", "gptbot: none", "noindex:GPTBot"),
        ("X-Robots-Tag", "googlebot: noindex, noai", ""),
        ("X-Robots-Tag", "noindex, noarchive", ""),
        ("TDM-Reservation", "1", "tdm-reservation"),
        ("TDM-Reservation", "0", ""),
        ("TDM-Reservation", "10", ""),
        ("Content-Usage", "train-ai=n", "content-usage:train-ai"),
        ("Content-Usage", "train-ai=y, search=n", ""),
        ("Content-Usage", 'train-ai=n;why="a, ai-use=n"', "content-usage:train-ai"),
        ("Content-Usage", 'train-ai=n, train-ai, ai-use=n, ai-use="n"', ""),
        ("Content-Usage", "train-ai;allow=n, train-ai=y, x-train-ai=n", ""),
        ("Content-Signal", "search=yes,AI-Input = no", "content-signal:ai-input"),
    ],
)
def test_a_field_says_the_same_in_a_header_and_in_a_meta_element(name, value, expected):
    for place, page in {"header": of_page({name: value}), "meta": of_page(**{name: value})}.items():
        assert page.opt_out == (tuple(f"{place}:{each}" for each in expected.split()) or None)
        assert page.ok


def test_meta_elements_are_addressed_by_their_names():
    page = of_page(robots="index,noai", GPTBot="noindex", bingbot="noimageai", keywords="noimageai")
    assert (page.opt_out, page.noindex) == (("meta:noai", "meta:noindex:GPTBot"), False)


def test_a_pdf_reserves_in_its_metadata():
    assert stated_in_pdf(b"<tdm:reservation>1</tdm:reservation>") == ("meta:tdm-reservation",)


@pytest.mark.parametrize(
    ("in_file", "header", "meta", "places"),
    [
        (1, "", "", ["tdmrep.json"]),
        (1, "0", "", []),
        (1, "1", "0", []),
        (1, "0", "1", ["meta"]),
        (0, "1", "", ["header"]),
        (1, "nonsense", "", ["tdmrep.json"]),
        (1, "1", "1", ["meta", "header", "tdmrep.json"]),
    ],
)
def test_tdmrep_metadata_supersedes_the_header_and_that_the_file(in_file, header, meta, places):
    site = SitePolicy((), tdmrep([{"location": "/", "tdm-reservation": in_file}]))
    stated = of_page({"tdm-reservation": header}, tdm_reservation=meta)._stated
    assert site.opt_out(stated, "http://a.test/") == tuple(f"{p}:tdm-reservation" for p in places)


def test_the_first_matching_location_of_tdmrep_counts():
    locations = {
        "/free/": 0,
        "/free/longer": 1,
        "/*.pdf$": 1,
        "/café/": "1",
        "/a-%24": 1.0,
        "/x": 7,
    }
    rules = [{"location": path, "tdm-reservation": value} for path, value in locations.items()]
    site = SitePolicy((), tdmrep([None, {"location": 3}, *rules]))
    reserved = ["/b/c.pdf", "/caf%c3%a9/menu", "/a-$"]
    others = ["/free/longer", "/free/a.pdf", "/b/c.pdf?x", "/b/C.PDF", "/x", "/"]
    assert [p for p in reserved + others if site.opt_out((), f"http://a.test{p}")] == reserved


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_tdmrep_is_read_as_editors_save_it(codec):
    assert tdmrep('\r\n{"location": "/é", "tdm-reservation": 1}'.encode(codec)) == ("1 /é",)


def test_a_page_is_no_tdmrep_and_broken_json_is_not_known():
    assert tdmrep(html().encode()) == tdmrep({"error": "no such route"}) == ()
    assert tdmrep(b'[{"location": "/", "tdm-res') is tdmrep(b"[" * 100_000) is None
    assert tdmrep(b'// ours\n[{"location": "/", "tdm-reservation": 1}]') is None


DRAFT = """User-Agent: *
Allow: /
Content-Usage: train-ai=n
Content-Usage: /ai-ok/ train-ai=y

User-Agent: ExampleBot
Content-Usage: train-ai=y"""
BANS = """User-agent: *
Disallow: /private/
User-agent: gptbot/1.2
User-agent: AI2Bot
User-agent: Googlebot
Disallow: /
User-agent: GPTBot
Allow: /press/"""


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        (DRAFT, "/test", "content-usage:train-ai"),
        (DRAFT, "/ai-ok/test", ""),
        (f"{DRAFT}\nUser-agent: crawlsift\nContent-Usage: train-ai=y", "/", ""),
        (f"{DRAFT}\nUser-agent: crawlsift\nDisallow: /a", "/", "content-usage:train-ai"),
        (
            "User-agent: *\nContent-Usage: ai-use=y\nContent-Usage: / ai-use=n",
            "/",
            "content-usage:ai-use",
        ),
        (
            "User-agent: *\ncontent-signal: search=yes,ai-train=no # why",
            "/",
            "content-signal:ai-train",
        ),
        ("Content-Signal: ai-train=no\nUser-agent: *\nAllow: /", "/", "content-signal:ai-train"),
        ("User-agent: *\nContent-Signal: /blog/ ai-train=no", "/shop/", ""),
        ("# Content-Signal: ai-train=no", "/", ""),
        ("User-agent: Bingbot\nContent-Signal: ai-train=no\nUser-agent: *\nAllow: /", "/", ""),
        ("User-agent: CCBot\nContent-Signal: ai-train=no", "/", "content-signal:ai-train"),
        (BANS, "/news", "disallow:AI2Bot disallow:GPTBot"),
        (BANS, "/press/a", "disallow:AI2Bot"),
        ("User-agent: *\nDisallow: /", "/", ""),
        ("User-agent: GPTBot\nDisallow:\nUser-agent: GPTBotany\nDisallow: /", "/", ""),
    ],
)
def test_robots_txt(text, path, expected):
    assert by_robots(text, path) == expected


def test_no_objection_takes_all_three_sources():
    url = "http://a.test/"
    assert SitePolicy((), ()).opt_out((), url) == ()
    assert SitePolicy((), None).opt_out(("header:tdm-unreserved",), url) == ()
    for robots, file, stated in ((None, (), ()), ((), None, ()), ((), (), None)):
        assert SitePolicy(robots, file).opt_out(stated, url) is None


PIECES = ["User-agent: *", "User-agent: GPTBot", "User-agent:", "Disallow: /a*$", "Allow: /é"]
PIECES += ["Content-Usage: /a tdm=n", "Content-Signal: ai-train=no", "Content-Usage:", "[", "\0"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12))
def test_an_excerpt_says_what_its_file_says(lines):
    excerpt = excerpt_of_robots("\n".join(lines).encode())
    assert excerpt_of_robots("\n".join(excerpt).encode()) == excerpt
    assert SitePolicy(excerpt, excerpt).opt_out((), "http://a.test/a") is not None
