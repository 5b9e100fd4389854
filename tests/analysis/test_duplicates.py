import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import Page
from crawlsift.analysis.duplicates import are_duplicates
from crawlsift.analysis.fingerprint import sketch
from tests.support.prose import prose

TEXT = "\n\n".join(prose(number) for number in range(8))


def page(text, title="Boots", url="http://a.test/"):
    return Page(id="", url=url, title=title, text=text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Generated 2024-05-01 12:00:01 in 35 ms", "Generated 2024-05-02 09:10:11 in 7 ms"),
        ("Last updated on 3 May 2024", "Last updated on 19 June 2025"),
        ("1,204 views", "1,205 views"),
        ("Views: 1041", "Views: 1042"),
        ("Fri Dec 25 20:27:28 2026", "Sat Dec 26 08:01:02 2026"),
        ("Token: a81f3c", "Token: 77b0e2"),
    ],
)
def test_incidental_differences(one, other):
    assert are_duplicates(page(f"{TEXT}\n{one}"), page(f"{TEXT}\n{other}"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Size: 42", "Size: 44"),
        ("Colour: red", "Colour: blue"),
        ("M", "XL"),
        ("C++", "C#"),
        ("Price: $10", "Price: €10"),
        ("Part 10023456A", "Part 10023457B"),
        ("Printed in 1923", "Printed in 1967"),
        (f"{prose('a')} It is safe.", f"{prose('a')} It is not safe."),
        ("Built in 1923, 140 sqm, 12 reviews", "Built in 1987, 95 sqm, 3 reviews"),
        ("Phone 0301234567", "Phone 0897654321"),
        ("Finish time 3:45:10", "Finish time 2:58:01"),
        ("The concert is on 3 May 2024", "The concert is on 4 May 2024"),
        (f"{prose('a')} It weighs 250 grams.", f"{prose('a')} It weighs 500 grams."),
        (prose("a", 8), prose("b", 8)),
        (f"{prose('a')} The appeal is allowed.", f"{prose('a')} The appeal is dismissed."),
        (f"{prose('a')} So says Ms Okafor.", f"{prose('a')} So says Ms Lindqvist."),
        ("Smith owes the rent to Jones.", "Jones owes the rent to Smith."),
        ("Winner\nLeeds\nLoser\nYork", "Winner\nYork\nLoser\nLeeds"),
    ],
)
@pytest.mark.parametrize("is_canonical", [False, True])
@pytest.mark.parametrize("url", ["http://a.test/2", "http://b.test/"])
@pytest.mark.parametrize("layout", ["{0}\n{1}", "{1}\n{0}", "{0}\n{1}\n{0}"])
def test_small_but_real_differences(one, other, is_canonical, url, layout):
    pages = page(layout.format(TEXT, one)), page(layout.format(TEXT, other), url=url)
    assert not are_duplicates(*pages, is_canonical=is_canonical)
    assert not are_duplicates(*reversed(pages), is_canonical=is_canonical)


@pytest.mark.parametrize(
    "line", ["The pass is good for {} visits.", "Notice served on {} May 2024"]
)
def test_what_looks_like_a_stamp_amid_the_text_is_content(line):
    assert not are_duplicates(*(page(f"{TEXT}\n{line.format(n)}\n{TEXT}") for n in (6, 12)))


def test_a_canonical_link_merges_no_gallery():
    assert not are_duplicates(page(TEXT), page(TEXT), is_canonical=True, pictures_differ=True)
    assert are_duplicates(page(TEXT), page(TEXT, url="http://a.test/print"), pictures_differ=True)


def test_an_added_sentence_makes_another_page_unless_that_is_a_view():
    longer = f"{TEXT}\nThe order was set aside on appeal."
    assert not are_duplicates(page(TEXT), page(longer, url="http://www.a.test/2"))
    assert are_duplicates(page(TEXT), page(longer), is_canonical=True)
    assert are_duplicates(page(TEXT), page(longer, url="http://a.test/?print=1"))


def test_another_host_may_add_a_line_at_the_edge_only():
    line = "You are reading a copy that is kept at another place."
    assert are_duplicates(page(TEXT), page(f"{line}\n{TEXT}", url="http://b.test/"))
    amid = TEXT.replace(prose(4), f"{line}\n{prose(4)}")
    assert not are_duplicates(page(TEXT), page(amid, url="http://b.test/"))


@pytest.mark.parametrize("original", ["Boots", "Boots - The Walker"])
@pytest.mark.parametrize("title", ["Boots | Daily Post", "Daily Post: Boots", "Boots (Daily Post)"])
def test_only_another_host_may_add_its_name_to_the_title(original, title):
    assert are_duplicates(page(TEXT, original), page(TEXT, title, "http://b.test/"))
    assert not are_duplicates(page(TEXT, original), page(TEXT, title))
    assert not are_duplicates(page(TEXT, "Hats - The Walker"), page(TEXT, title, "http://b.test/"))


def test_titles_must_agree_but_for_the_name_of_a_view():
    assert are_duplicates(page(TEXT), page(TEXT, "Boots (print version)"))
    assert not are_duplicates(page(TEXT), page(TEXT, "Boots, size 44"))


@given(st.integers())
def test_similar_texts_share_a_band_and_most_bits(seed):
    text = prose(seed, 60)
    one, other = sketch(text), sketch(f"{text} Printed today.")
    assert set(one.bands) & set(other.bands)
    assert ((one.simhash ^ other.simhash) & (2**64 - 1)).bit_count() < 12
    assert not set(one.bands) & set(sketch(prose((seed, "other"), 60)).bands)


@given(st.text())
def test_any_text_has_a_sketch_that_ignores_case_and_spacing(text):
    assert sketch(text.lower()) == sketch(f"\n {text.lower().replace(' ', '  ')}")
