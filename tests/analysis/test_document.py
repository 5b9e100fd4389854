import base64
import json

import pytest
import turbohtml
from hypothesis import given, seed
from hypothesis import strategies as st

from crawlsift.analysis.document import detect_language, parse_document, tag_code
from tests.support import fuzzing


def blocks(html):
    return parse_document(html.encode()).blocks


@pytest.mark.parametrize(
    ("html", "texts"),
    [
        ("<div>a <b> b</b>c<p>d</p>e</div>", ["a bc", "d", "e"]),
        ("<p>a <br> b<br> <br>c", ["a\nb", "c"]),
        ("<p>a\n\t b&nbsp;&lt;&amp;lt;</p><p>&nbsp;</p>", ["a b <&lt;"]),
        ("<pre>\nif a:\n    <i>b</i>\n</pre>", ["if a:\n    b"]),
        (
            "<p>a<script>1<2</script><!-- <p> --><style>b>c{}</style><svg><text>x</text></svg>b",
            ["ab"],
        ),
        ('<p>a<span style="display: none">spam</span>b', ["ab"]),
        ("<p>漢<ruby>字<rt>じ</rt></ruby>", ["漢字"]),
        ('<p title="a>b" x<y>a\x01b<xmp><i></xmp>', ["a b", "<i>"]),
        ("<p>a&#13;b&gt;", ["a b>"]),
        ("", []),
    ],
)
def test_text_is_cut_and_spaced_as_a_browser_lays_it_out(html, texts):
    assert blocks(html).text == texts


def test_blocks_know_their_lengths_and_whether_they_are_hidden():
    found = blocks('<p>Köln <a href="x">am <b>Rhein</b></a></p><div hidden><p>later</p></div>')
    assert found.length.tolist() == [11, 5]
    assert found.link_length.tolist() == [7, 0]
    assert found.emphasis_length.tolist() == [5, 0]
    assert found.hidden.tolist() == [False, True]


def test_attributes_are_read_from_tags_and_not_from_text():
    html = b'<p data-class="no" aria-label="long"> class="no" <i class="a b" id="c class=">x'
    elements = parse_document(html).elements
    classes, labels = elements.attribute("class"), elements.attribute("aria-label")
    assert classes.values(classes.rows) == [b"a b"]
    assert elements.tag[classes.rows].tolist() == [tag_code("i")]
    assert labels.values(labels.rows) == [b"long"]


GERMAN = "Der Fluss entspringt in den Hügeln über dem Dorf und braucht drei Tage bis zum Meer. " * 3
TERMS = "\n".join(
    f"{word}_table(relation) constraint" for word in ("alter", "create", "analyse") * 9
)


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (GERMAN, None, "de"),
        (GERMAN, "en-US", "de"),
        ("Der Fluss", "en", "en"),
        ("川は村の上の丘に源を発し、三日かけて海に達する。", None, "ja"),
        (TERMS, "en", "en"),
        (f"{TERMS}\n{GERMAN}\n{TERMS}", None, "de"),
        ("Mto huu unaanzia kwenye vilima vilivyo juu ya kijiji na hufika baharini.", None, "sw"),
        ("Áin á upptök sín í hæðunum fyrir ofan þorpið og rennur þaðan til sjávar.", None, "is"),
        (
            "Ibaia herriaren gaineko mendietan sortzen da eta itsasoraino iristen da. " * 2,
            "en",
            "eu",
        ),
        (
            "Elva har sitt utspring i åsene over bygda, og bruker tre dager til havet. " * 2,
            "nb",
            "nb",
        ),
        (GERMAN, "gsw", "gsw"),
        (GERMAN, "und", "de"),
        ("12 + 7 = 19", None, None),
        ("", None, None),
    ],
)
def test_only_prose_tells_the_language(text, declared, language):
    code, score = detect_language(text, declared=declared)
    assert code == language
    assert score is None if language is None else 0.4 <= score <= 1


def test_a_language_that_is_only_declared_has_a_lower_score():
    assert detect_language("Menu", declared="de").score == 0.5
    assert detect_language(GERMAN, declared="de").score > 0.9


TAGS = "p div a b br td table li svg math link mi select img template xmp iframe bgsoundx a<b"
SOUP = st.lists(
    st.sampled_from([f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")])
    | st.sampled_from(
        ["w", " ", "<", ">", '"', "<!--", "-->", "<?x?>", '<i a="<>" "b>', "é", "&#13;"]
    ),
    max_size=40,
).map("".join)


@given(SOUP)
def test_the_table_is_a_tree_for_any_tag_soup(html):
    document = parse_document(html.encode())
    elements = document.elements
    assert elements.end[0] == len(elements)
    for row in range(1, len(elements)):
        parent = elements.parent[row]
        assert parent < row < elements.end[row] <= elements.end[parent]
        assert elements.depth[row] == elements.depth[parent] + 1
    assert all(document.blocks.text)


@given(SOUP.filter(lambda html: not any(t in html for t in ("svg", "template", "iframe"))))
def test_blocks_hold_all_the_text_that_the_parser_found(html):
    assert "".join("".join(blocks(html).text).split()) == "".join(
        turbohtml.parse(html).text.split()
    )


@seed(0)
@given(SOUP)
def test_the_scanner_agrees_with_the_tree(html):
    fuzzing.scanner(html.encode())


def test_all_encoding_cases(conformance):
    cases = list(map(json.loads, (conformance / "encoding/cases.jsonl").read_text().splitlines()))
    assert len(cases) == 82
    for case in cases:
        document = parse_document(base64.b64decode(case["html_b64"]))
        assert document.encoding.lower() == case["expected"].lower(), case["id"]
