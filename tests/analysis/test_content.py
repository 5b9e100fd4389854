"""Main text. The pages are made up: they show that each rule works, and docs/methods says how
accurate extraction is on real ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.analysis.content import extract
from crawlsift.analysis.content.cues import Cue, opening_cue
from crawlsift.analysis.document import detect_language, parse_document
from crawlsift.urls import duplicate_key
from tests.analysis.test_document import SOUP
from tests.support import manuals
from tests.support.needs import require

URL = "https://river.test/2031/05/the-mills-of-the-valley"
PARAGRAPHS = [
    "The river rises in the hills above the village and takes three days to reach the sea. Mills"
    " once stood along its whole length, and their weirs still shape the stream.",
    "Most of them ground corn, but a few sawed timber or beat cloth. The last one closed after the"
    " great flood, when its owner found that the wheel was not worth mending.",
    "Volunteers have now cleared the old race, and hope to see the wheel turn again next spring."
    " They say that the hardest part was finding oak of the right size.",
    "The council has promised to repair the footbridge, so that visitors can walk from the station"
    " to the mill without crossing the main road at the bend.",
]
JAPANESE = [
    "川は村の上の丘に源を発し、三日かけて海に達する。かつては流域全体に水車小屋が立ち並んでいた。",
    "その多くは粉をひいていたが、木材を切るものもあった。最後の一軒は大洪水の後に閉じられた。",
]
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "News", "Sport"))


def article(insert="", paragraphs=PARAGRAPHS):
    body = [f"<p>{text}</p>" for text in paragraphs]
    body.insert(len(body) // 2, insert)
    return (
        '<title>The mills of the valley</title><meta property="og:type" content="article">'
        f"<nav><ul>{MENU}</ul></nav><article><h1>The mills of the valley</h1>{''.join(body)}"
        "</article><footer>© The Valley Post. <a href='/privacy'>Privacy</a></footer>"
    )


def extracted(html, **options):
    return extract(parse_document(html.encode(), charset="utf-8"), base_url=URL, **options)


def verdict(extraction, words):
    return next(block for block in extraction.blocks() if words in block.text)


@pytest.mark.parametrize("paragraphs", [PARAGRAPHS, JAPANESE], ids=["English", "Japanese"])
def test_an_article_loses_its_surroundings(paragraphs):
    extraction = extracted(article(paragraphs=paragraphs))
    assert extraction.text.endswith("\n\n".join(paragraphs))
    assert verdict(extraction, "Sport").reason == "navigation"
    assert verdict(extraction, "Valley Post").reason == "footer"


@pytest.mark.parametrize(
    ("insert", "reason"),
    [
        ('<p><a rel="sponsored" href="//shop.test/">Fine boots</a> for all</p>', "sponsored link"),
        ('<p><a href="//shop.test/?x=1&aff_id=7">Fine boots for all</a></p>', "affiliate link"),
        (
            '<p><a href="//c.test/r?u=https%3A%2F%2Fs.test">Fine boots</a></p>',
            "click counting link",
        ),
        ('<p><a href="/r?u=https://s.test/">Fine boots for all</a></p>', "click counting link"),
        ('<p><a href="//s.test"><img width=728 height=90></a> Fine boots</p>', "advert banner"),
        (
            '<div><p>Anzeige</p><p>Fine boots</p><a href="//s.test">Buy</a></div>',
            "marked as advert",
        ),
        ('<p>【PR】Fine boots <a href="//shop.test/">今すぐ</a></p>', "marked as advert"),
        ('<p>Читайте также: <a href="/a">Fine boots and where to find them</a></p>', "teaser"),
        ('<h3>Related</h3><ul><li><a href="/a">Fine boots and their makers</a></ul>', "teaser"),
        (f"<p hidden>Fine boots. {PARAGRAPHS[0]}</p>", "hidden"),
        ('<p style="position: absolute; left: -9999px">Fine boots are sold here.</p>', "hidden"),
        ("<p>We use cookies to sell Fine boots. By reading on you agree.</p>", "cookie notice"),
    ],
)
def test_noise_between_paragraphs_goes_with_its_reason(insert, reason):
    extraction = extracted(article(insert))
    assert extraction.text.endswith("\n\n".join(PARAGRAPHS))
    assert verdict(extraction, "Fine boots").reason == reason


@pytest.mark.parametrize(
    "insert",
    [
        '<p>The weirs were counted in <a href="https://j.test/a?id=7">a survey</a> last year.</p>',
        f'<p>{PARAGRAPHS[1][::-1]} They wore <a href="//s.test/?aff=1">boots</a> for a survey.</p>',
        "<p>Advertising paid for a survey of the weirs, which took the whole summer.</p>",
        "<p>We baked cookies for those who helped with a survey of the weirs.</p>",
        "<h2>Notes from a survey</h2>",
        "<pre>count = a survey(weirs)</pre>",
        "<table><tr><th>Year<th>Source<tr><td>1820<td>a survey<tr><td>1911<td>map</table>",
        '<p>Source: <a href="https://j.test/1">Miller 2019, a survey of the weirs</a></p>',
        "<blockquote>It was wet.</blockquote><ol><li>One<li>Two</ol>",
        "<ul><li>a map<li>a survey<li>two letters</ul>",
    ],
)
def test_content_between_paragraphs_stays(insert):
    assert all(block.kept for block in extracted(article(insert)).blocks()[4:-1])


def test_a_repeated_paragraph_stays_once():
    extraction = extracted(article(f"<p>{PARAGRAPHS[0]}</p>"))
    assert extraction.text.endswith("\n\n".join(PARAGRAPHS))
    assert "repeated on the page" in {block.reason for block in extraction.blocks()}


def test_a_link_that_turns_out_to_leave_the_site_costs_its_block():
    html = article('<p>The volunteers all wear <a href="/boots">these fine leather boots</a>.</p>')
    (link,) = extracted(html).kept_links
    assert link == "https://river.test/boots"
    knowing = extracted(html, redirects=frozenset({duplicate_key(link)}))
    assert verdict(knowing, "boots").reason == "link redirects off site"
    assert knowing.text.endswith("\n\n".join(PARAGRAPHS))


def test_favor_orders_how_much_is_kept():
    doubtful = "".join(
        f'<div class="{name}"><p>{name}: {text[::-1][:length]}</p></div>'
        for name in ("note", "author", "caption", "info", "meta", "box")
        for text, length in zip(PARAGRAPHS, (15, 40, 80, 160), strict=True)
    )
    precise, plain, full = (
        {block.text for block in extracted(article(doubtful), favor=favor).blocks() if block.kept}
        for favor in ("precision", None, "recall")
    )
    assert precise <= plain <= full
    assert precise < full


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Back soon.", "Back soon."),
        ("<h1>Hello</h1>", "Hello"),
        ("<h1>Hello</h1><p>Back soon.</p>", "Hello\n\nBack soon."),
        (f"<ul>{MENU}</ul>", "Home\nNews\nSport"),
        (f"<nav><ul>{MENU}</ul></nav>", "Home\nNews\nSport"),
        (f"<nav><ul>{MENU}</ul></nav><p>Back soon.", "Back soon."),
        (f"<h1>Index</h1><ul>{MENU * 9}</ul>", "Index\n" + "\nHome\nNews\nSport" * 9),
        ("<p>We use cookies. Please accept them.", "We use cookies. Please accept them."),
        ("<body style='display:none'><p>Shown by a script.", "Shown by a script."),
    ],
)
def test_tiny_pages_keep_their_text(html, text):
    assert extracted(html).text == text


def test_a_page_comes_out_empty_only_with_a_reason():
    assert (extracted("<img src=a.png>").empty_reason, extracted("").blocks()) == (None, [])
    hidden = extracted("<p hidden>Cheap pills</p>")
    assert (hidden.text, hidden.empty_reason) == ("", "all of its text is hidden")


@given(SOUP, st.sampled_from([None, "precision", "recall"]))
def test_any_tag_soup_keeps_some_text_and_explains_the_rest(html, favor):
    extraction = extracted(html.replace("<a>", "<a href='/x?aff=1'>"), favor=favor)
    blocks = extraction.blocks()
    assert bool(extraction.text) == bool(blocks) == bool(extraction.markdown())
    assert all(block.kept == (block.reason is None) and 0 <= block.score <= 1 for block in blocks)
    assert extraction.text.split() == " ".join(b.text for b in blocks if b.kept).split()


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("ADVERTISEMENT", (Cue.ADVERT, True)),
        ("Ad-hoc networks", (Cue.ADVERT, False)),
        ("Address", (Cue.NONE, False)),
        ("» Lesen Sie auch: Mühlen", (Cue.TEASER, True)),
        ("相关新闻", (Cue.TEASER, False)),
        ("12 comments", (Cue.COMMENTS, True)),
    ],
)
def test_cues(opening, expected):
    assert opening_cue(opening) == expected


@pytest.mark.parametrize(
    ("manual", "name", "wanted", "unwanted"),
    [
        (0, "library/fnmatch.html", ("Unix filename", "*\tmatches everything"), "Report a Bug"),
        (0, "tutorial/classes.html", ("9. Classes", "Except for one thing."), "Report a Bug"),
        (0, "genindex-Z.html", ("Index – Z", "zipfile"), "Copyright"),
        (1, "datatype-boolean.html", ("8.6. Boolean", "boolean\t1 byte", "CREATE TABLE"), "Prev"),
        (1, "sql-commands.html", ("ABORT", "VALUES"), "Home"),
    ],
)
def test_real_manuals_come_out_whole_and_in_english(manual, name, wanted, unwanted):
    require(manuals.are_installed(), manuals.HOW_TO_GET_THEM)
    document = parse_document((manuals.MANUALS[manual] / name).read_bytes())
    text = extract(document, base_url=None).text
    assert [part for part in (*wanted, unwanted) if part in text] == list(wanted)
    assert detect_language(text, declared=document.declared_language).code == "en"


THREAD = "".join(
    f"<div><b>Reader {n}</b><p>{p} I agree.</p></div>" for n, p in enumerate(PARAGRAPHS)
)


@pytest.mark.parametrize("name", ['id="comments"', 'class="lista-komentarzy"'])
def test_a_thread_of_comments_goes_unless_recall_is_favoured(name):
    html = article().replace("</article>", f"<div {name}>{THREAD}</div></article>")
    assert verdict(extracted(html), "I agree").reason == "comments"
    assert verdict(extracted(html, favor="recall"), "I agree").reason != "comments"


def test_an_article_that_is_open_to_comments_stays():
    html = article().replace("<article>", '<article class="post comments-open">')
    assert extracted(html).text.endswith("\n\n".join(PARAGRAPHS))


def test_a_wiki_heading_loses_its_edit_link():
    link = '<span class="mw-editsection">[<a href="/edit">bearbeiten</a>]</span>'
    html = '<meta name="generator" content="MediaWiki 1.39">' + article(f"<h2>Weirs{link}</h2>")
    assert "\n\nWeirs\n\n" in extracted(html).text


@pytest.mark.parametrize(
    "insert",
    [
        '<blockquote class="wp-block-quote"><p>Stay away.</p></blockquote>',
        '<div class="alert alert-warning">Stay away.</div>',
        "<details><summary>May I swim?</summary><p>Stay away.</p></details>",
        '<div class="tabs-container"><div role="tabpanel" hidden><p>Stay away.</p></div></div>',
        '<p>You will need these forms:</p><ul><li><a href="/a.pdf">Stay away.</a></li></ul>',
        '<table><tr><th>Mill<th>Advice<tr><td><a href="/a">A</a><td><a href="/b">Stay away.</a>'
        "</table>",
    ],
)
def test_what_an_author_inserts_stays(insert):
    assert "Stay away." in extracted(article(insert)).text


def test_a_post_of_one_line_beats_its_side_bar_and_its_comments():
    comments = "".join(f"<p>Jo says:</p><p>{text}</p>" for text in PARAGRAPHS[1:])
    html = (
        f'<nav><ul>{MENU * 4}</ul></nav><div class="entry-content"><p>We have moved.</p></div>'
        f'<div id="comments">{comments}</div><aside><p>{PARAGRAPHS[0]}</p></aside>'
    )
    assert extracted(html).text == "We have moved."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>It holds 10<sup>4</sup> m<sup>3</sup>.</p>", "It holds 10⁴ m³."),
        ('<p>So <math alttext="r^2"><mi>r</mi><mn>2</mn></math> holds.</p>', "So r^2 holds."),
        ('<pre><span class="ln">1</span>a\n<span class="ln">2</span>  b</pre>', "a\n  b"),
        ("<pre><div>a</div><div></div><div>  b</div></pre>", "a\n\n  b"),
        ("<pre><div><i>1</i><div>a</div></div><div><i>2</i><div>b</div></div></pre>", "a\nb"),
        ('<h2>C#<a href="#c">#</a></h2><p>It is a language.</p>', "C#\n\nIt is a language."),
        ("<table><tr><td>a<td>b<td>c<tr><td>d<td><td>f</table>", "a\tb\tc\nd\t\tf"),
    ],
)
def test_the_text_reads_as_the_page_looks(markup, text):
    assert extracted(markup).text == text
