"""Formulas, indices and listings, in the plain text and in Markdown."""

import numpy as np
import pytest

from crawlsift.analysis.content.text import join_blocks
from crawlsift.analysis.document import parse_document
from tests.analysis.test_content import PARAGRAPHS, article, extracted, verdict
from tests.analysis.test_content_markdown import markdown

MATHJAX = "<script src=/mathjax/tex-chtml.js></script>"
SQUARE = "<msup><mi>c</mi><mn>2</mn></msup>"


def text(html):
    document = parse_document(html.encode(), charset="utf-8")
    return join_blocks(document, np.ones(len(document.blocks), dtype=bool))


@pytest.mark.parametrize(
    "formula",
    [
        f"<math>{SQUARE}</math>",
        f'<math alttext="c squared">{SQUARE}</math>',
        "<mml:math><mml:msup><mml:mi>c</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>",
        f"<span class=katex><span class=katex-mathml><math><semantics>{SQUARE}<annotation encoding="
        "application/x-tex>c^2</annotation></semantics></math></span><span>c2</span></span>",
        '<script type="math/tex">c^2</script>',
        f"<span class=MathJax_Preview>c2</span><span class=MathJax>c2<math>{SQUARE}</math></span>"
        '<script type="math/tex">c^2</script>',
        f"<mjx-container><svg/><mjx-assistive-mml><math>{SQUARE}</math></mjx-assistive-mml>"
        "</mjx-container>",
        "<span class=mwe-math-element><span class=mwe-math-mathml-inline style=display:none>"
        r'<math alttext="{\displaystyle c^2}"><mi>c</mi></math></span>'
        r'<img src=f.svg alt="{\displaystyle c^2}"></span>',
        '<img class=formulaInl src=f.png alt="$ c^2 $">',
        '<img src=f.png alt="c^2">',
    ],
)
def test_a_formula_is_its_tex_once(formula):
    assert text(f"<p>So {formula} holds.") == "So c^2 holds."
    assert markdown(f"<p>So {formula} holds.") == "So $c^2$ holds."


@pytest.mark.parametrize(
    "formula",
    [
        f"<math display=block>{SQUARE}</math>",
        '<script type="math/tex; mode=display">c^2 % the square\n</script>',
        '<div class=math><p><img src=f.png alt="c^2"></div>',
        r"\[c^2\]",
        "$$<br>c^2<br>$$",
    ],
)
def test_a_displayed_formula_stands_alone(formula):
    assert (
        markdown(f"<div>So{formula}holds.").replace(" % the square", "")
        == "So\n\n$$c^2$$\n\nholds."
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (rf"{MATHJAX}So \(a*b_1 &lt;c\).", "So $a*b_1 < c$."),
        (
            rf"{MATHJAX}\begin{{align}}a&amp;b\\c\end{{align}}",
            r"$$\begin{align}a&b\\c\end{align}$$",
        ),
        (rf"{MATHJAX}$$\text{{if $a$}}$$", r"$$\text{if \(a\)}$$"),
        (f"{MATHJAX}From $5 to $6, or $x$.", r"From \$5 to \$6, or $x$."),
        ("<script>MathJax={inlineMath:[['$','$']]}</script>$ab cd$", "$ab cd$"),
        (r"<span class=math>\(a\)</span>", "$a$"),
        (rf"{MATHJAX}<code>\(a\)</code>", r"`\(a\)`"),
        (r"Group with \(a\), and $x$.", r"Group with \\(a\\), and \$x\$."),
        (r'a <img src=p.png alt="C:\in\x.png">', r"a ![C:\\in\\x.png](https://a.test/docs/p.png)"),
    ],
)
def test_delimiters_make_a_formula_only_on_evidence(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        (
            "<mfrac><mi>a</mi><mi>b</mi></mfrac><mo>+</mo><msqrt><mi>x</mi></msqrt>",
            r"\frac{a}{b}+\sqrt{x}",
        ),
        ("<mroot><mi>π</mi><mn>3</mn></mroot><mi>α</mi><mi>r</mi>", r"\sqrt[3]{\pi}\alpha r"),
        ("<munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover>", r"\sum_i^{10}"),
        (f"<msup>{SQUARE}<mn>3</mn></msup>", "{c^2}^3"),
        ("<mi>sin</mi><mo>&af;</mo><mover><mi>x</mi><mo>^</mo></mover>", r"\sin\hat{x}"),
        (
            "<mi>ℝ</mi><mi mathvariant=bold>v</mi><mtext> 5% </mtext>",
            r"\mathbb{R}\mathbf{v}\text{ 5\% }",
        ),
        ("<mfenced open={ close=}><mi>a</mi><mi>b</mi></mfenced>", r"\{a,b\}"),
        (
            "<mo>[</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr>"
            "<mtr><mtd><mn>3</mn></mtd></mtr></mtable><mo>]</mo>",
            r"\left[\begin{matrix}1 & 2 \\ 3\end{matrix}\right]",
        ),
        ("<mfrac><mi>a</mi></mfrac><msub></msub>", r"\frac{a}{}"),
    ],
)
def test_mathml_becomes_tex(mathml, tex):
    assert markdown(f"<math>{mathml}</math>") == f"${tex}$"


@pytest.mark.parametrize(("grid", "row"), [("role=table", "role=row"), ("class=grid", "class=row")])
def test_a_grid_stays_in_an_article(grid, row):
    rows = "".join(f"<div {row}><div>Mill {n}</div><div>{n} kg</div></div>" for n in range(2))
    assert "| Mill 1 | 1 kg |" in extracted(article(f"<div {grid}>{rows}</div>")).markdown()


def test_a_formula_on_its_own_line_stays_in_an_article():
    html = article("<div class=eq><math display=block><mi>x</mi></math></div>")
    assert "\n\n$$x$$\n\n" in extracted(html).markdown()


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("1011<sub>2</sub>, 2<sup>n+1</sup>, 10<sup>0.5</sup>", "1011₂, 2^(n+1), 10^0.5"),
        ("<i>x</i><sub><i>i</i></sub> e<sup>-x<sup>2</sup></sup>", "x_i e^(-x²)"),
        ("1<sup>st</sup> XIX<sup>e</sup> M<sup>me</sup> Acme<sup>®</sup>", "1st XIXe Mme Acme®"),
        ("In 2019<sup><a href=#n>1</a></sup>, so<sup><a href=#n>[2]</a></sup>", "In 2019¹, so[2]"),
        ("<sup>Syntax</sup> and <sub>small print</sub>", "Syntax and small print"),
    ],
)
def test_an_index_does_not_run_into_its_base(html, expected):
    assert text(html) == expected


def lines(line):
    code = ("if (a) {", "", "&nbsp; b();", "}")
    return "\n".join(line.format(text or "&nbsp;", n) for n, text in enumerate(code, start=1))


@pytest.mark.parametrize(
    "listing",
    [
        "<div class=fragment>"
        + lines("<div class=line><span class=lineno> {1}</span>{0}</div>")
        + "<div class=ttc><div>A tooltip</div></div></div>",
        f"<div class=cm-content>{lines('<div class=cm-line>{0}</div>')}</div>",
        f"<pre><ol>{lines('<li>{0}</li>')}</ol></pre>",
        f"<pre><code>{lines('<div>{0}</div>')}</code><button>Copy</button></pre>",
        f"<pre>{lines('<span class=line>{0}</span>').replace(chr(10), '')}</pre>",
        f"<table>{lines('<tr><td class=blob-num><td class=blob-code>{0}')}</table>",
        f"<div class=CodeMirror-code>{lines('<div><pre class=CodeMirror-line>{0}</pre></div>')}",
        f"<table>{lines('<tr><td class=line-number>{1}<td class=line-code><pre>{0}</pre>')}",
        f"<table class=RktBlk>{lines('<tr><td>{0}')}",
        f"<div style=font-family:monospace>{lines('{0}<br>')}",
        f"<p><code>{lines('{0}<br>')}</code></p>",
        f"<div class=code>{lines('{0}<br>')}</div>",
        f"<div style='font-family:Menlo;white-space:pre'>{lines('<div>{0}</div>')}</div>",
        f"<table><tr><td class=linenos><pre>1\n2\n3\n4</pre><td><pre>{lines('{0}')}</pre></table>",
    ],
)
def test_a_listing_keeps_its_lines_however_it_is_marked_up(listing):
    code = ["if (a) {", "", "  b();", "}"]
    assert [line.rstrip() for line in text(listing).splitlines()] == code
    assert [line.rstrip() for line in markdown(listing).splitlines()] == ["```", *code, "```"]


@pytest.mark.parametrize(
    "html",
    [
        "<div class=stanza><div class=line>The river</div><div class=line>runs</div></div>",
        "<div class='code-block code-block-3'>Advertisement<br>Buy now</div>",
        "<p style='white-space: pre-wrap'>The river\n runs</p>",
        "<p>Call <code>a<br>b</code> now.",
    ],
)
def test_lines_alone_make_no_listing(html):
    assert "```" not in markdown(html)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<ul><li><p>9:00-17:00</p></li></ul>", "9:00-17:00"),
        ("<ul><li>9-12<li>13-17</ul>", "9-12; 13-17"),
        ("<p>Shut.<p>Call<br>us.", "Shut. Call us."),
        ("<img src=y.png alt=Yes>", "Yes"),
    ],
)
def test_a_row_takes_one_line_of_text(cell, expected):
    html = f"<table><tr><th><p>Mon</p></th><td>{cell}</td></tr><tr><th>Tue<td>9</table>"
    assert text(html) == f"Mon\t{expected}\nTue\t9"


def test_a_cell_that_lays_out_a_page_keeps_its_paragraphs():
    html = "<table><tr><td>Menu<td>" + "".join(f"<p>{each}" for each in PARAGRAPHS)
    assert text(html) == "\n\n".join(["Menu", *PARAGRAPHS])


@pytest.mark.parametrize(("page", "is_kept"), [("", False), ("other.html", True)])
def test_a_table_of_contents_goes_and_a_list_of_other_pages_stays(page, is_kept):
    names = ("Mills", "Weirs", "Locks")
    entries = "".join(f"<li><a href='{page}#{n}'>{n}. {name}</a>" for n, name in enumerate(names))
    sections = "".join(f"<h2>{name}</h2><p>{p}" for name, p in zip(names, PARAGRAPHS, strict=False))
    intro = f"<p>{PARAGRAPHS[-1]}<p>These are the works that stand along it:</p>"
    found = verdict(extracted(f"<h1>River</h1>{intro}<ul>{entries}</ul>{sections}"), "1. Weirs")
    assert (found.kept, found.reason) == (is_kept, None if is_kept else "table of contents")
