import html as escaping

import numpy as np
import pytest
import turbohtml
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from crawlsift.analysis.content.markdown import render_markdown
from crawlsift.analysis.document import parse_document
from crawlsift.page import MarkdownStyle

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
WITH_MATHS = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(dollarmath_plugin)


def markdown(html, base_url="https://a.test/docs/", **style):
    document = parse_document(html.encode(), charset="utf-8")
    kept = np.ones(len(document.blocks), dtype=bool)
    return render_markdown(document, kept, base_url, style=MarkdownStyle(**style))


def rendered(html):
    return turbohtml.parse(WITH_MATHS.render(markdown(html)))


def cells(html):
    rows = rendered(html).select("tr")
    return [[" ".join(cell.text.split()) for cell in row.select(":scope > *")] for row in rows]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<h2>Mills<a href="#m">¶</a></h2><p>a<br>b', "## Mills\n\na  \nb"),
        ("<p>a <b>b </b><i>c</i> <code>d`_e</code>", "a **b** *c* `` d`_e ``"),
        (
            '<a href="x (1).html">the <b>x</b></a>',
            "[the **x**](https://a.test/docs/x%20%281%29.html)",
        ),
        ("<ol start=9><li>a<ul><li>b</ul><li><p>c<p>d</ol>", "9. a\n   - b\n10. c\n\n    d"),
        ("<blockquote><p>a<br>b</blockquote>", "> a  \n> b"),
        ('<pre><code class="language-c">if (a)\n  ```</code></pre>', "````c\nif (a)\n  ```\n````"),
        (
            "<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1|2<td><td>3<tr><td colspan=2>4</table>",
            "| a | b | c |\n| --- | --- | --- |\n| 1\\|2 |  | 3 |\n|  | 4 |  |",
        ),
        ("<table><tr><td>menu<td><h1>Title</h1>text</table>", "menu\n\n# Title\n\ntext"),
        ('<p>a<span style="display:none">spam</span> snake_case', "a snake_case"),
    ],
)
def test_structure_is_kept(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize("base_url", [None, "https://a.test/"])
@pytest.mark.parametrize("href", ["javascript:a()", " JAVA\nSCRIPT:a()", "data:text/html,a", ""])
def test_links_that_run_code_become_text(href, base_url):
    assert markdown(f'<a href="{href}">here</a>', base_url) == "here"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>Note:</b>this, <b>注意：</b>这", "**Note**:this, **注意**：这"),
        ("<b>a <i>b</i> <code>c</code></b> <kbd>d</kbd>", "**a** ***b*** **`c`** `d`"),
        ("<a href=x><code>a[0]:b</code></a>", "`a[0]:b`"),
        ("It costs $5, or $6.", r"It costs \$5, or \$6."),
        ("<ul><li>a</ul><ul><li>b</ul>", "- a\n\n* b"),
        ("<ul><li>a<ol start=3><li>b</ol></ul>", "- a\n\n  3. b"),
        ("<ul><li><h3>a</h3><p>b<li><h3>c</h3><p>d</ul>", "### a\n\nb\n\n### c\n\nd"),
        (
            "<dl><div><dt>a<dt>b<dd>c<dd><p>d<dl><dt>e<dd>f</dl></div><div><dt>g<dd>h</div></dl>",
            "- **a**\n- **b**\n\n  c\n\n  d\n\n  - **e**\n\n    f\n- **g**\n\n  h",
        ),
    ],
)
def test_marks_and_lists_are_read_as_they_are_meant(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "heading",
    [
        '<a href="#m">Mills</a>',
        'Mills<span><a href="#m">#</a></span>',
        '<span class=permalink><a href="#m">◆&nbsp;</a></span>Mills',
        '<a href="#m">§</a>Mills',
        'Mills <a href="#m" aria-hidden=true>link</a>',
        'Mills <a href="#m"><span class=sr-only>Permalink</span></a>',
        'Mills<a href="https://a.test/docs/#m"><img src=link.svg alt=""></a>',
    ],
)
def test_a_heading_has_no_anchor(heading):
    assert markdown(f"<h2 id=m>{heading}</h2>") == "## Mills"


def test_a_heading_keeps_its_words_and_its_links_to_other_pages():
    assert markdown('<h2><a href="#n">#</a></h2>') == r"## \#"
    assert markdown('<h2>The <a href="l.html#l">link</a></h2>').endswith("/l.html#l)")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<div class=member-signature><span>static</span>&nbsp;<a href=s>int</a> f<wbr>(T[] a_)",
            "```\nstatic int f(T[] a_)\n```",
        ),
        (
            '<dl><dt class="sig sig-object"><b>open</b>(<em>*a</em>)<a href=#o>¶</a><dd>Opens.',
            "- `open(*a)`\n\n  Opens.",
        ),
        ('<h4 class="code-header">fn <a href="#f">f</a>&lt;T&gt;()</h4>', "#### `fn f<T>()`"),
        (
            "<div class=memproto><table><tr><td>void f<td>(<td>int&nbsp;<td><em>a</em>, <tr><td>"
            "<td>int<td>b<td>)<td><span class=l>inline</span><span class=l>static</span></table>",
            "```\nvoid f (int a, int b) inline static\n```",
        ),
        ("<div class=signature>Ann (of Leeds)</div>", "Ann (of Leeds)"),
    ],
)
def test_a_signature_is_code(html, expected):
    assert markdown(html) == expected


def boxes(row, cell, tag="div"):
    return "".join(
        f"<div {row}>" + "".join(f"<{tag} {cell}>{text}</{tag}>" for text in texts) + "</div>"
        for texts in ("ab", "cd", "ef")
    )


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td><p>a<td><div><p>b</div><tr><td>c<td><ul><li>d</ul><tr><td>e<td>f</table>",
        f"<div role=table><div role=rowgroup>{boxes('role=row', 'role=cell', 'span')}</div></div>",
        f"<div style='display: table'>{boxes('style=display:table-row', '')}</div>",
        f"<div class=divTable><div class=divTableBody>{boxes('class=divTableRow', '')}</div></div>",
        f"<div>{boxes('class=row', 'class=col-6')}</div>",
        "<div style='display:grid;grid-template-columns:repeat(2, 1fr)'>"
        + "".join(f"<div>{text}</div>" for text in "abcdef"),
    ],
)
def test_cells_keep_their_places_and_no_row_is_made_a_header(html):
    assert cells(html) == [["", ""], ["a", "b"], ["c", "d"], ["e", "f"]]


def test_the_headers_of_a_flat_grid_give_its_width():
    heads = "<div class=table-header>a</div><div class=table-header>b</div>"
    html = f"<div class=summary-table>{heads}<div>c</div><div><div>d</div></div></div>"
    assert cells(html) == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    "html",
    [
        "<div>" + "<div class=row><div><h3>a</h3></div><div>b</div></div>" * 3,
        "<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>",
        "<table><tr><td><img src=note.png><td><p>a<p>b</table>",
        f"<table><tr><td>a<td>b<tr><td>menu<td>{'<p>The river runs.' * 100}</table>",
    ],
)
def test_a_layout_is_no_table(html):
    assert not cells(html)


def test_paragraphs_and_a_list_stay_in_their_cell():
    html = "<table><caption>Hours</caption><tr><th>a<th>b<tr><td><p>c<p>d<td><ol><li>e<li>f</table>"
    assert markdown(html) == "Hours\n\n| a | b |\n| --- | --- |\n| c<br>d | 1. e<br>2. f |"


def test_a_listing_and_a_table_stay_in_their_cells():
    inner = "<table><tr><th>c<th>d<tr><td>e<td>f</table>"
    page = rendered(f"<table><tr><th>a<th>b<tr><td><pre>if x:\n\n  y</pre><td>{inner}</table>")
    assert page.select_one("tr + tr > td:first-child > pre").text == "if x:\n\n  y\n"
    assert [cell.text for cell in page.select("td + td table td")] == ["e", "f"]


def test_a_cell_that_spans_both_ways_moves_no_other():
    html = "<table><tr><th>a<th>b<th>c<tr><td rowspan=2 colspan=2>d<td>e<tr><td>f</table>"
    assert cells(html)[2] == ["", "", "f"]


@pytest.mark.parametrize(
    ("icon", "word"),
    [
        ("<img src=y.png alt=Yes>", "Yes"),
        ("<img src=y.png alt='On request' width=16>", "On request"),
        ("<img src=/i/tick.png>", "✓"),
        ("<svg><title>Yes</title><path/></svg>", "Yes"),
        ("<span role=img aria-label=No></span>", "No"),
        ("<i class='fa fa-times'></i>", "✗"),
    ],
)
def test_an_icon_says_its_word_in_a_cell(icon, word):
    html = f"<table><tr><th>a<th>b<tr><td>c<td>{icon}</table>"
    assert markdown(html, no_pictures=True).endswith(f"| c | {word} |")
    assert word in markdown(html)


def test_links_can_be_left_out():
    assert markdown("<a href=x>a <b>b</b></a>c", no_links=True) == "a **b**c"


SIGNS = [
    *"\\`*_[]()<>!#-+=~|&;:.$ \naé1。",
    "<b>",
    "&lt;",
    "amp;",
    "](x)",
    "1.",
    "```",
    "---",
    ":-:",
]
HOSTILE = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=8).map("".join)
TEXT = HOSTILE.map(lambda text: escaping.escape(text).replace("\n", "<br>"))
INLINE = [
    "<b>{}</b>",
    "<i>{}</i>",
    "<s>{}</s>",
    "<code>{}</code>",
    "<a href=/x>{}</a>",
    "<u>{}</u>",
]
BLOCK = [
    *("<p>{}</p>", "<h2>{}</h2>", "<pre>{}</pre>", "<blockquote>{}</blockquote>"),
    *("<ul><li>{}</ul>", "<ol start=2><li>{0}</ol>", "<dl><dt>{0}<dd>{0}</dl>"),
    *("<div class=member-signature>{}</div>", "<table><tr><th>a<th>b<tr><td>{0}<td>c</table>"),
]


def wrapped(places, inner):
    parts = st.lists(inner, min_size=1, max_size=3).map("".join)
    return st.builds(str.format, st.sampled_from([*places, "{}"]), parts)


LINE = wrapped(["{}"], st.recursive(TEXT, lambda inner: wrapped(INLINE, inner), max_leaves=4))
PAGE = st.recursive(LINE, lambda inner: wrapped(BLOCK, inner), max_leaves=3)


@seed(0)
@settings(max_examples=200, deadline=None)
@given(PAGE)
def test_the_text_of_a_page_stays_text(html):
    written = markdown(html)
    for renderer in (GITHUB, WITH_MATHS):
        again = turbohtml.parse(renderer.render(written))
        assert "".join(again.text.split()) == "".join(turbohtml.parse(html).text.split())
        assert {link.attr("href") for link in again.select("a")} <= {"https://a.test/x"}


@seed(0)
@settings(max_examples=100, deadline=None)
@given(
    st.sampled_from(["<p>{}", "<h2>{}</h2>", "<table><tr><th>a<th>b<tr><td>{}<td>c</table>"]),
    st.lists(st.sampled_from([*SIGNS, "<script>", "[a](x)", "<x:y>"]), max_size=8).map("".join),
)
def test_a_formula_or_an_alt_text_breaks_out_of_nothing(place, hostile):
    hostile = escaping.escape(hostile)
    inside = (
        f'a <math>x{hostile}</math> <img src=p.png alt="A big dog {hostile}"> <code>&lt;q></code>'
    )
    written = markdown(place.format(inside))
    for renderer in (GITHUB, WITH_MATHS):
        again = turbohtml.parse(renderer.render(written))
        assert not again.select("a, b, q, script")
        assert (len(again.select("img")), again.select_one("code").text) == (1, "<q>")
    assert len(again.select(".math")) == 1
