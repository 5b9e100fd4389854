"""On pages that are made up. benchmarks/metadata.py measures on real ones."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crawlsift

TEXT = 3 * (
    "<p>The river rises in the hills above the village, and takes three days to reach the sea."
    " On the way it turns eleven mills, of which the oldest has stood for four hundred years.</p>"
)
MENU = '<nav><a href="/">Home</a> <a href="/news">News</a> <a href="/about">About Us</a></nav>'


def read(head="", *, top="", end="", url="https://valley.test/news/the-mills", lang="en"):
    return crawlsift.analyze(
        f'<html lang="{lang}"><head><meta charset="utf-8">{head}</head><body>{MENU}'
        f"<article><h1>The mills of the valley</h1>{top}{TEXT}</article>{end}</body></html>",
        url=url,
    )


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def script(source):
    return f'<script type="application/ld+json">{source}</script>'


def linked(data):
    return script(json.dumps(data))


def test_meta_tags():
    page = read(
        '<meta name="Author" content="By A. Miller"><link rel="canonical" href="../z">'
        '<meta property="article:published_time" content="2031-05-04T23:00:00-07:00">'
        '<meta name="description" content=" Mills\n &amp;amp; weirs">'
    )
    assert (page.author, page.date) == ("A. Miller", "2031-05-04")
    assert (page.canonical, page.description) == ("https://valley.test/z", "Mills & weirs")


@pytest.mark.parametrize(
    "value",
    [
        *("1565102400", "1565102400000", "1565102400.25", "/Date(1565102400000)/"),
        *("20190806", "201908061440", "20190806144000", "20190806T144000Z", "2019/8/6"),
        *("2019-08-06 14:40:00 UTC", "2019-08-06CEST14:40", "2019-08-0614:40:00", " 2019.08.06 "),
        *("Tue, 06 Aug 2019 14:40:00 +0000", "Tue Aug 06 14:40:00 UTC 2019", "06-AUG-2019"),
        *("Tue Aug  6 14:40:00 2019", "Tue, 06 Aug 19 14:40:00 GMT", "Tuesday, August 6th, 2019"),
        *("Aug. 6, 2019", "6th of August 2019", "08/06/2019", "06.08.2019", "2019 Aug 6"),
        *("<![CDATA[2019-08-06]]>", "2019&amp;#x2d;08&amp;#x2d;06", "6&nbsp;August&nbsp;2019"),
    ],
)
def test_a_stated_date_in_any_format(value):
    assert read(meta("article:published_time", value)).date == "2019-08-06"


@pytest.mark.parametrize(
    "value",
    ["0", "-1", "0001-01-01T00:00:00", "1970-01-01", "9999-12-31", "2031-02-30", "2019", "2019-08"],
)
def test_no_date_is_made_of_a_placeholder_or_a_part(value):
    assert read(meta("article:published_time", value)).date is None


@pytest.mark.parametrize(
    "name",
    [
        *("DC.date", "DC.Date.issued", "dcterms.issued", "dcterms.created", "pubdate"),
        *("citation_publication_date", "citation_date", "prism.publicationDate", "publish-date"),
    ],
)
def test_vocabularies_of_dates(name):
    head = meta("article:modified_time", "2022-01-09") + meta(name, "2019/08/06")
    assert read(head).date == "2019-08-06"


@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("en", "Published August 6, 2019 | Updated May 3, 2021"),
        ("en", "Updated May 3, 2021 | Published August 6, 2019"),
        ("en", "<span>6</span><span>Aug</span><span>2019</span>"),
        ("en-US", "08/06/2019"),
        ("en-GB", "06/08/2019"),
        ("de", "Dienstag, 6. August 2019, 14:40 Uhr"),
        ("de", "06.08.19"),
        ("fr", "Publié le 6 août 2019 à 14h40"),
        ("es", "6 de agosto de 2019"),
        ("ca", "6 d’agost de 2019"),
        ("pl", "6 sierpnia 2019 r."),
        ("fi", "6. elokuuta 2019"),
        ("hu", "2019. augusztus 6."),
        ("lt", "2019 m. rugpjūčio 6 d."),
        ("lv", "2019. gada 6. augusts"),
        ("tr", "6 Ağustos 2019 Salı"),
        ("ru", "6 августа 2019 г."),
        ("el", "6 Αυγούστου 2019"),
        ("he", "6 באוגוסט 2019"),
        ("ar", "٦ أغسطس ٢٠١٩"),
        ("hi", "6 अगस्त 2019"),
        ("th", "6 ส.ค. 2562"),
        ("vi", "ngày 6 tháng 8 năm 2019"),
        ("zh", "2019年08月06日 14:40"),
        ("ja", "２０１９年８月６日"),
        ("ko", "2019. 8. 6."),
    ],
)
def test_datelines(lang, line):
    assert read(top=f"<p>{line}</p>", lang=lang).date == "2019-08-06"


@pytest.mark.parametrize(("lang", "date"), [("hr", "2019-10-06"), ("pl", "2019-11-06")])
def test_the_language_tells_which_month_is_meant(lang, date):
    html = f'<html lang="{lang}">{meta("date", "6 listopada 2019")}'
    assert crawlsift.analyze(html).date == date


def test_a_time_in_utc_gives_way_to_the_day_that_readers_see():
    head = meta("article:published_time", "2019-08-07T02:10:00Z")
    assert read(head, top="<p>August 6, 2019, 10:10 pm</p>").date == "2019-08-06"
    assert read(head).date == "2019-08-07"


@pytest.mark.parametrize("path", ["2019/08/06/mills", "mills-2019-08-06.html", "2019/aug/06/mills"])
def test_a_date_in_the_url(path):
    assert read(url=f"https://valley.test/{path}").date == "2019-08-06"


STORY = '"@type": "NewsArticle", "datePublished": "2019-08-06", "author": {"name": "Ann O\'Miller"}'


@pytest.mark.parametrize(
    "source",
    [
        f"//<![CDATA[\n{{{STORY}}}\n//]]>",
        f"/*<![CDATA[*/ [{{{STORY}}}] /*]]>*/",
        f"<!-- {{{STORY}}} -->",
        f'{{"@type": "WebSite"}}, {{{STORY}}};',
        f'{{{STORY}, "url": "https://valley.test/", // its address\n}}',
        f"{{{STORY}}}".replace('"', "&quot;"),
        f"{{{STORY}}}".replace("'", "\\'"),
        f"{{{STORY}}}".replace("'", "&#039;"),
        f'{{"@type": "WebPage", "mainEntity": {{{STORY}}}}}',
        '{"@graph": [{"@id": "#a", "givenName": "Ann", "familyName": "O\'Miller"}, {"@type":'
        ' ["schema:Article"], "schema:author": {"@id": "#a"}, "datePublished": 1565102400}]}',
        '{"headline": "x", "author": [{"name": ["<b>Ann O\'Miller</b>"]}],'
        ' "datePublished": [{"@value": "2019-08-06"}]}',
    ],
)
def test_linked_data_as_templates_write_it(source):
    page = read(script(source))
    assert (page.author, page.date) == ("Ann O'Miller", "2019-08-06")


@pytest.mark.parametrize(
    "top",
    [
        '<p>Text: <span itemprop="author"><b itemprop="name">Ann Miller</b>, our reporter</span>'
        '<meta itemprop="datePublished" content="2019-08-06">',
        '<p><span property="dc:creator">Ann Miller</span>'
        ' <span property="dc:date" content="2019-08-06T10:00">Tuesday</span>',
        '<p><a class="author vcard">Ann Miller</a> <abbr class="published" title="2019-08-06">Tue',
        '<p><a rel="author" href="/a">Ann Miller</a> <time datetime="2019-08-06">yesterday</time>',
        "<p>By Ann Miller, Staff Writer | August 6, 2019",
        "<p>Posted on August 6, 2019 by Ann Miller in Mills",
        "<p>Von Ann Miller am 06.08.2019",
        "<p>Par Ann Miller, publié le 6 août 2019",
        "<p>6 August 2019 · Ann Miller",
        "<div>By</div><div>Ann Miller</div><div>6 August 2019</div><div>Photos by Bo Lens</div>",
    ],
)
def test_bylines(top):
    page = read(top=top)
    assert (page.author, page.date) == ("Ann Miller", "2019-08-06")


@pytest.mark.parametrize(
    "markup",
    [
        meta("citation_author", "Miller, Ann") + meta("citation_author", "van der Berg, Bo"),
        meta("DC.creator", "Miller, Ann; van der Berg, Bo"),
        meta("author", "Ann Miller and Bo van der Berg"),
        linked({"headline": "x", "author": [{"name": "Ann Miller, PhD"}, "Bo van der Berg"]}),
        '<p class="byline">By <a href="/a">Ann Miller</a> and <a href="/b">Bo van der Berg</a>',
    ],
)
def test_several_authors(markup):
    assert read(top=markup).author == "Ann Miller; Bo van der Berg"


@pytest.mark.parametrize(
    "name", ["Food and Drug Administration", "Martin King, Jr.", "Reuters", "李明"]
)
def test_a_declared_name_stays_whole(name):
    assert read(linked({"@type": "Article", "author": {"name": name}})).author == name


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"head": meta("author", "https://valley.test/me") + meta("article:author", "1234")},
        {"head": meta("author", "admin") + meta("dc.creator", "{{ post.author }}")},
        {
            "head": linked(
                [7, None, {"author": [{"name": {}}, 3], "datePublished": [], "@type": {}}]
            )
        },
        {"head": script('{"a":' * 20_000)},
        {"head": linked({"@type": "Review", "author": "Jo Reader", "datePublished": "2019-08-06"})},
        {"head": meta("article:expiration_time", "2031-05-04")},
        {"top": "<p>Version 1.2.10</p>"},
        {
            "top": "<p>By Ann Miller, 6 August 2019<h2>Weirs</h2><p>By Bo Berg, 2 August 2019",
            "url": "https://valley.test/en/",
        },
        {"top": "<pre>2019-08-06 14:40:00 INFO started</pre>"},
        {"end": "<div>Generated by Mill Doc</div>"},
        {"top": "<p>The mill burned down on 4 May 1931, and was rebuilt by John Wheeler.</p>"},
        {"top": "<figure><img src=a.jpg><figcaption>Photo by Bo Lens</figcaption></figure>"},
        {"end": '<aside><a href="/b">Weirs</a> <time datetime="2019-08-06">then</time></aside>'},
        {"end": '<div id="comments"><b class="author">Jo Reader</b><time datetime="2019-08-06">'},
        {"end": "<footer>Last updated on Aug 06, 2019. Created using Sphinx 5.3.0.</footer>"},
        {"end": "<footer>Generated on Tue Aug 6 2019 by Doxygen. Theme by Bo Lens</footer>"},
        {
            "head": linked({"@type": "WebPage", "datePublished": "2019-08-06"}),
            "url": "https://valley.test/",
        },
    ],
    ids=lambda parts: str(parts)[:60],
)
def test_a_page_without_author_and_date_gets_none(parts):
    page = read(**parts)
    assert (page.author, page.date) == (None, None)


@pytest.mark.parametrize(
    "html",
    [
        "<title>The mills of the valley | Valley News</title>",
        "<title>Valley News - The mills of the valley</title>"
        + meta("og:site_name", "Valley News"),
        "<title>Mills: all you need to know</title><h1>The mills of the valley</h1>",
        '<title>Valley News</title><h1>The mills of the valley<a href="#m">¶</a></h1>',
        '<h1>The mills of the valley<span><a href="#m">#</a></span></h1>',
        '<title>The mills of the valley</title><header><h1 class="logo"><a href="/">Valley News</a>'
        "</h1></header><h2>The mills of the valley</h2>",
    ],
)
def test_headline(html):
    assert crawlsift.analyze(html + TEXT).headline == "The mills of the valley"


@pytest.mark.parametrize(
    ("head", "name"),
    [
        (meta("og:site_name", "Valley News"), "Valley News"),
        (linked({"@type": "Article", "publisher": {"name": "Valley News"}}), "Valley News"),
        ("<title>The mills – Valley</title>", "Valley"),
        ("<title>The mills – a history</title>", None),
    ],
)
def test_site_name(head, name):
    assert read(head).site_name == name


BY = "https://creativecommons.org/licenses/by/4.0/"


@pytest.mark.parametrize(
    ("parts", "url"),
    [
        ({"head": '<link rel="license" href="/terms">'}, "https://valley.test/terms"),
        ({"head": linked({"@type": "Article", "license": {"@id": BY}})}, BY),
        ({"head": meta("DC.rights", f"Licensed under {BY}.")}, BY),
        ({"head": meta("DC.rights", "All rights reserved")}, None),
        ({"end": f'<footer><a rel="nofollow license" href="{BY}">CC BY</a></footer>'}, BY),
        ({"end": f'<footer><a href="{BY}"><img src="by.png"></a></footer>'}, BY),
        (
            {"top": f'<figure>Bo Lens, <a rel="license" href="{BY}">CC BY</a></figure>'},
            None,
        ),
        ({"end": f'<div id="credits"><a href="/web/20190806144000/{BY}">CC BY</a></div>'}, BY),
        ({"end": f'<p>Photo: Bo Lens, <a href="{BY}">CC BY</a>'}, None),
        ({"head": linked({"@type": "ImageObject", "license": BY})}, None),
        ({"head": '<link rel="license" href="javascript:a()">'}, None),
    ],
)
def test_only_the_pages_own_license(parts, url):
    assert read(**parts).license == url


def test_a_record_from_before_these_fields_reads_with_none():
    added = ("headline", "site_name", "license", "lang_score")
    record = read(meta("og:site_name", "Valley") + f'<link rel="license" href="{BY}">').to_dict()
    assert crawlsift.Page.from_dict(record).to_dict() == record
    assert all(record.pop(name) for name in added)
    assert not any(getattr(crawlsift.Page.from_dict(record), name) for name in added)


PIECES = st.sampled_from(
    [
        *("<h1>", "</h1>", "<h2>", "<p>", "<br>", "<b>", "<title>", "</title>", "<div hidden>"),
        *('<a rel="author license" href="', '<time datetime="', '<meta name="author" content="'),
        *('<meta name="date" content="', '">', "By ", "Ann ", "Miller", ", ", " | ", " and ", ":"),
        *("2019", "-08", "6 ", "May ", "²", "٦", ".", "/", "文", "—", "&#0;", "&shy;", "(", TEXT),
    ]
)


@given(st.lists(PIECES, max_size=25))
@settings(max_examples=100, derandomize=True, deadline=None)
def test_any_soup_gives_tidy_values_or_none(pieces):
    page = crawlsift.analyze("<html>" + "".join(pieces))
    for value in (page.headline, page.author, page.date, page.site_name):
        assert value is None or (value and value == " ".join(value.split()))
