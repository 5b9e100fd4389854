import html as escaping

import numpy as np
import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crawlsift.analysis.content.markdown import render_markdown
from crawlsift.analysis.document import parse_document


def markdown(html, base_url="https://a.test/docs/"):
    document = parse_document(html.encode(), charset="utf-8")
    return render_markdown(document, np.ones(len(document.blocks), dtype=bool), base_url)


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


HOSTILE = st.lists(
    st.sampled_from([*"\\`*_[]()<>!#-+=~|&;:. \na1", "<b>", "&lt;", "](x)", "1.", "```", "---"]),
    min_size=1,
    max_size=12,
).map(lambda parts: escaping.escape("".join(parts)).replace("\n", "<br>"))
PLACES = [
    "<p>{}<span>{}</span>",
    "<h2>{}{}</h2>",
    "<ul><li>{}<li>{}</ul>",
    "<p>{}<a href='/x'>{}</a>",
    "<p>{}<code>{}</code>",
    "<p><code>{}</code><a><code>{}</code></a>",
    "<table><tr><td>{}<td><code>{}</code></table>",
    "<blockquote>{}<pre>{}</pre></blockquote>",
]


@given(st.sampled_from(PLACES), HOSTILE, HOSTILE)
def test_the_text_of_a_page_stays_text(place, first, second):
    html = place.format(first, second)
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown(html))
    assert "".join(turbohtml.parse(rendered).text.split()) == "".join(
        turbohtml.parse(html).text.split()
    )
