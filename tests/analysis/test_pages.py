"""The analysis through its public function. The pages are made up: they show that each rule
works, and docs/methods says how accurate the models are on real ones."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import Page, analyze
from crawlsift.analysis.directives import robots_directives
from crawlsift.analysis.document.styles import css_references
from crawlsift.analysis.links import LinkResolver
from crawlsift.urls import web_url
from tests.support.server import PROSE, html

URL = "http://a.test/forum/t/7/"


def test_an_ordinary_page():
    page = analyze(html("/next", "mailto:a@a.test", "/next#more", "#top"), url=URL, status=200)
    assert (page.ok, page.problems, page.title, page.lang) == (True, (), "The river", "en")
    assert (page.text, page.links) == (PROSE, ("http://a.test/next",))


def test_the_record_survives_json():
    page = analyze("<title>Not Found</title>", url=URL, status=404)
    assert Page.from_dict(json.loads(json.dumps(page.to_dict()))) == page


def test_navigation_and_footer_are_not_main_text():
    menu = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(12))
    page = analyze(
        f"<nav><ul>{menu}</ul></nav><main><p>{PROSE}</p><p>{PROSE[::-1]}</p></main>"
        "<footer>All rights reserved. <a href='/privacy'>Privacy</a></footer>"
    )
    assert page.text == f"{PROSE}\n\n{PROSE[::-1]}"


def test_a_relative_base_is_honoured():
    page = analyze('<base href="/forum/"><a href="x.php">x</a>', url=URL)
    assert page.links == ("http://a.test/forum/x.php",)


def test_without_a_url_relative_links_stay_relative():
    assert analyze(html("x.php", "HTTP://B.test")).links == ("x.php", "http://b.test/")


def test_a_query_is_sent_in_the_encoding_of_its_page():
    page = analyze('<meta charset="latin1"><a href="/ö?q=ö">x</a>'.encode("latin-1"), url=URL)
    assert page.links == ("http://a.test/%C3%B6?q=%F6",)


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        (b"\xef\xbb\xbf<title>K\xc3\xb6ln</title>", "cp1251"),
        (b'<meta charset="iso-8859-1"><title>K\xf6ln</title>', None),
        (b'<meta charset="utf-8"><title>K\xf6ln</title>', "latin1"),
        (b"<title>K\xc3\xb6ln</title>", None),
        ("<title>Köln</title>".encode("utf-16"), None),
        ('<meta charset="cp1251"><title>Köln</title>', "shift_jis"),
    ],
    ids=["mark over header", "meta over guess", "header over meta", "guess", "utf-16", "str"],
)
def test_encodings_rank_as_in_a_browser(body, charset):
    headers = {"Content-Type": f"text/html; charset={charset}"} if charset else {}
    assert analyze(body, headers=headers).title == "Köln"


def test_self_closed_xhtml_elements_do_not_swallow_the_page():
    xhtml = f'<html><head><script src="a.js"/></head><body><p>{PROSE}</p></body></html>'
    assert analyze(xhtml, headers={"content-type": "application/xhtml+xml"}).text == PROSE


def test_headers_as_scrapy_keeps_them():
    headers = {b"X-Robots-Tag": [b"otherbot: nofollow", b"noindex"], b"Content-Encoding": [b"gzip"]}
    page = analyze(html().encode(), headers=headers)
    assert (page.noindex, page.text, page.notes) == (True, PROSE, ())


def test_an_http_error_is_an_error_whatever_the_page_says():
    page = analyze(html(), status=503)
    assert (page.ok, page.problems[0].kind, page.problems[0].severity) == (False, "error", "major")
    assert page.problems[0].evidence == ("HTTP status 503 Service Unavailable",)


@pytest.mark.parametrize(
    ("title", "text", "kind"),
    [
        ("Page not found", "Sorry, the page you are looking for does not exist.", "error"),
        ("Seite nicht gefunden", "Die angeforderte Seite wurde leider nicht gefunden.", "error"),
        ("Just a moment...", "Verify you are human by completing the CAPTCHA below.", "captcha"),
    ],
)
def test_junk_with_status_200_is_caught_with_evidence_from_the_page(title, text, kind):
    page = analyze(f"<title>{title}</title><h1>{title}</h1><p>{text}</p>", status=200)
    (problem,) = page.problems
    assert (page.ok, problem.kind) == (False, kind)
    assert any(title in evidence or text in evidence for evidence in problem.evidence)


def test_an_empty_body_is_not_content():
    assert not analyze(b"", status=200).ok


@pytest.mark.parametrize(
    ("head", "location"),
    [
        ("<meta http-equiv=Refresh content=\"0;URL='/new'\">", "http://a.test/new"),
        ('<meta http-equiv="refresh" content="2, /new">', "http://a.test/new"),
        ('<meta http-equiv="refresh" content="600; url=/new">', None),
        ('<meta http-equiv="refresh" content="1">', None),
        ('<noscript><meta http-equiv="refresh" content="0; url=/no-script"></noscript>', None),
    ],
)
def test_only_a_prompt_refresh_to_elsewhere_is_a_redirect(head, location):
    page = analyze(html(head=head), url=URL)
    assert (page.outcome, page.location) == ("redirect" if location else "content", location)


@pytest.mark.parametrize(
    ("values", "noindex", "nofollow"),
    [
        (["NONE"], True, True),
        (["noindex", "nofollow"], True, True),
        (["max-image-preview:none, index"], False, False),
        (["unavailable_after: Sun, 06 Nov 2030 08:49:37 GMT, noindex"], True, False),
        (["googlebot: noindex, nofollow"], False, False),
        (["googlebot: noindex, crawlsift: nofollow"], False, True),
    ],
)
def test_robots_directives(values, noindex, nofollow):
    assert robots_directives(values) == (noindex, nofollow)


def test_css_references():
    css = """@import "a.css"; /* url(no.png) */ @namespace url(http://no.test/);
        p { content: "url(no.png)"; background: URL( b\\ c.png ), url('d(1).png') }
        i { background: image-set("e.png" 1x, "f.png" 2x) }"""
    assert css_references(css) == ["a.css", "b c.png", "d(1).png", "e.png", "f.png"]


@pytest.mark.parametrize(
    "html", ["<div>" * 10_000 + PROSE, f"<p>{PROSE}" * 20_000], ids=["nested", "siblings"]
)
def test_extreme_pages_keep_their_text(html):
    assert PROSE in analyze(html).text


@given(
    st.sampled_from([None, "https://a.test/b/c.html?d/e", "http://u:p@a.test:81", "file:///a/b"]),
    st.sampled_from(["", "/", "http://a.test", "https://xn--a.test/", "http://1.2.x/", "a"]),
    st.lists(st.sampled_from([*"/.?%:@&;-_~'aZ0 \\\n", "..", "%2e", "%2E", "//"]), max_size=6),
)
def test_links_that_need_no_parser_come_out_as_from_the_parser(base, start, rest):
    reference = start + "".join(rest)
    if reference.strip() and (expected := web_url(reference, base)):
        assert LinkResolver(base).resolve(reference) == expected
    elif base and base.startswith("http"):
        assert LinkResolver(base).resolve(reference) is None
