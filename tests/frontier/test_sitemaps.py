import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.frontier.sitemaps import parse_sitemap_date, read_sitemap, unpack_sitemap
from crawlsift.request import SitemapHints
from crawlsift.wire.codings import Content


def entries_of(data):
    return read_sitemap(unpack_sitemap(Content(data)).data, "http://a.test/sitemap.xml")


def urls(data):
    return [entry.url for entry in entries_of(data)]


def test_hints_are_kept_and_extensions_are_not_mistaken_for_pages():
    (entry,) = read_sitemap(
        b"""<urlset><url><image:image><image:loc>http://a.test/a.png</image:loc></image:image>
        <loc> http://a.test/a </loc><lastmod>2020-05-01</lastmod>
        <changefreq>Weekly</changefreq><priority>0.8</priority></url></urlset>""",
        "http://a.test/",
    )
    assert entry.url == "http://a.test/a"
    assert entry.hints == SitemapHints(datetime(2020, 5, 1, tzinfo=UTC), "weekly", 0.8)


@pytest.mark.parametrize(
    "data",
    [
        b"\n\n<?xml version='1.0'?><urlset><url><loc>http://a.test/?a&copy=1</loc></url>",
        b"<s:urlset><s:url><s:loc><![CDATA[http://a.test/?a&copy=1]]></s:loc></s:url></s:urlset>",
        "<urlset><url><loc>/?a&#38;copy=1</loc></url></urlset>".encode("utf-16"),
        b"<rss><item><link>http://a.test/?a&amp;copy=1</link></item></rss>",
        b"<feed><entry><link rel='edit' href='/x'/><link href='/?a&amp;copy=1'/></entry></feed>",
        b"\xef\xbb\xbfhttp://a.test/?a&copy=1\r\n\r\nnot a URL\r\n",
    ],
)
def test_every_form_gives_the_same_url(data):
    assert urls(data) == ["http://a.test/?a&copy=1"]


def test_entities_of_a_doctype_are_not_expanded():
    data = b'<!DOCTYPE u [<!ENTITY e "boom">]><urlset><url><loc>http://a.test/&e;</loc></url>'
    assert urls(data) == ["http://a.test/&e;"]


def test_an_html_page_in_a_sitemaps_place_lists_nothing():
    assert urls(b"<!DOCTYPE html><html><item><link>http://a.test/</link></item>") == []


PIECES = [b"<url>", b"</url>", b"<loc>", b"</loc>", b"<a/>", b"<![CDATA[", b"]]>", b"&#xd800;"]


@given(st.lists(st.sampled_from([*PIECES, b"http://a.test/", b"<lastmod>", b"\xff", b"<", b"9"])))
def test_what_follows_an_entry_cannot_spoil_it(pieces):
    first = b"<urlset><url><loc>http://a.test/first</loc></url>"
    assert urls(first + b"".join(pieces))[0] == "http://a.test/first"


def rows_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_the_counts_of_real_sitemaps(conformance):
    stated = [r for r in rows_of(conformance / "sitemaps/expected.jsonl") if r["expected_urls"]]
    assert len(stated) == 16
    for row in stated:
        entries = list(entries_of((conformance / "sitemaps" / row["file"]).read_bytes()))
        assert sum(entry.url is not None for entry in entries) == row["expected_urls"], row
        assert {entry.is_sitemap for entry in entries} == {row.get("is_index", False)}
        assert [entry.url for entry in entries] == row.get("urls") or "urls" not in row


def test_all_date_forms(conformance):
    for row in rows_of(conformance / "sitemaps/dates.jsonl"):
        assert parse_sitemap_date(row["input"]) == (
            row["utc"] and datetime.fromisoformat(row["utc"])
        )
