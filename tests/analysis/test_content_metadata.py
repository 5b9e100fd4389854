import json

import pytest

from crawlsift.analysis.content import Metadata, page_metadata
from crawlsift.analysis.document import parse_document


def metadata(html):
    return page_metadata(parse_document(html.encode(), charset="utf-8"), "https://a.test/x/y")


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_meta_tags():
    assert metadata(
        '<meta name="Author" content="By A. Miller"><link rel="canonical" href="../z">'
        '<meta property="article:published_time" content="2031-05-04T23:00:00-07:00">'
        '<meta name="description" content=" Mills\n &amp; weirs">'
    ) == Metadata("A. Miller", "2031-05-04", "https://a.test/z", "Mills & weirs")


def test_linked_data_with_references():
    story = {"headline": "x", "datePublished": "2031/5/4", "author": [{"@id": "#a"}, "B"]}
    found = metadata(linked({"@graph": [{"@id": "#a", "name": "A"}, story]}))
    assert (found.author, found.date) == ("A; B", "2031-05-04")


def test_a_date_may_be_spelled_out():
    assert metadata(linked({"datePublished": "May 4, 2031"})).date == "2031-05-04"


def test_microdata_and_time():
    found = metadata(
        '<time datetime="2040-01-01">today</time><h1>Mills</h1><time datetime="2031-05-04"></time>'
        '<p itemprop="author">Text: <b itemprop="name">A. O&apos;Miller</b>, our reporter</p>'
    )
    assert (found.author, found.date) == ("A. O'Miller", "2031-05-04")


@pytest.mark.parametrize(
    "html",
    [
        "<p>By A. Miller, 2031-05-04</p>",
        '<meta name="date" content="2031-02-30"><meta name="author" content="https://a.test/me">',
        '<link rel="canonical" href="javascript:a()">',
        '<aside><time datetime="2031-05-04">then</time></aside>',
        '<h1>Mills</h1><div id="comments"><b itemprop="author">Jo</b><time datetime="2031-05-04">',
        linked([7, None, {"author": [{"name": {}}, 3], "datePublished": [], "@type": {}}]),
        f'<script type="application/ld+json">{"[" * 100_000}</script>',
    ],
    ids=["prose", "impossible", "script", "teaser", "comment", "wrong types", "too deep"],
)
def test_nothing_is_guessed(html):
    assert metadata(html) == Metadata(None, None, None, None)
