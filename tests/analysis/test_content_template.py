import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.analysis.template import learn_site_template, learn_template, strip_template
from tests.analysis.test_content import PARAGRAPHS, extracted, verdict

APPEAL = (
    "Our reporters have walked this valley for forty years, and know each of its weirs by name."
)


def texts(*layout):
    return ["\n\n".join(part.format(n=n) for part in layout) for n in range(6)]


def test_repeated_paragraphs_go_and_honest_headings_stay():
    own = "Mill {n}. " + PARAGRAPHS[0]
    site = texts("Name", "mill{n}", "Description", own, "About us", APPEAL, "Share this")
    template = learn_template(site)
    assert template == learn_template(reversed(site))
    assert strip_template(site[0], template) == texts("Name", "mill{n}", "Description", own)[0]


def test_a_short_line_that_tells_pages_apart_stays():
    facts = ("This cake contains nuts.", "This cake is free of nuts.")
    assert not learn_template(f"{n} {PARAGRAPHS[0]}\n\n{facts[n % 2]}" for n in range(10))


def test_a_shared_paragraph_stays_amid_the_text_under_its_own_heading():
    site = texts("Pill {n}", "{n} " + PARAGRAPHS[0], "Warnings {n}", APPEAL, "{n} " + PARAGRAPHS[1])
    assert strip_template(site[0], learn_template(site)) == site[0]


OWN, MORE = "{n} " + PARAGRAPHS[0], "{n} " + PARAGRAPHS[1]


@pytest.mark.parametrize(
    "layout",
    [
        (OWN, APPEAL, MORE),
        (OWN, "Errors", APPEAL, "Examples", MORE),
        ("Summary", OWN, "Price", "£{n}"),
        (OWN, "Before you take pill {n}, note:", APPEAL),
        (OWN, *PARAGRAPHS[1:], APPEAL),
    ],
    ids=["amid", "section", "headings", "announced", "most of the page"],
)
def test_what_is_no_furniture_stays_even_under_a_template_that_names_it(layout):
    site = texts(*layout)
    shared = set(site[0].split("\n\n")) & set(site[1].split("\n\n"))
    stored = frozenset().union(*(learn_template(texts(OWN + MORE, APPEAL, p)) for p in shared))
    assert len(stored) >= len(shared)
    assert strip_template(site[0], stored) == site[0]
    assert not learn_template(site)


@pytest.mark.parametrize(
    "layout", [(OWN, APPEAL), ("Mill {n}", APPEAL, OWN), (OWN, APPEAL, "Tags: mill{n}")]
)
def test_a_pitch_goes_from_the_head_or_foot(layout):
    site, own = texts(*layout), texts(*(part for part in layout if part != APPEAL))
    assert [strip_template(text, learn_template(site)) for text in site] == own


def test_a_foot_must_be_on_most_pages_of_a_site_or_of_a_section():
    def site(folder):
        with_it = {f"http://a.test/{folder}/{n}": f"{n} {OWN}\n\n{APPEAL}" for n in range(12)}
        return with_it | {f"http://a.test/shop/{n}": f"{n} {OWN}" for n in range(12, 30)}

    assert not learn_site_template(site("shop"))
    assert learn_site_template(site("blog"))


def test_the_usual_one_of_two_findings_stays():
    finding = "For all of the reasons that are given above, the panel has decided that it is {}."
    endings = [finding.format("allowed" if n < 2 else "dismissed") for n in range(10)]
    assert not learn_template(f"{n} {OWN}\n\n{ending}" for n, ending in enumerate(endings))


def test_copies_of_a_page_are_no_template():
    assert not learn_template(texts(*PARAGRAPHS))
    assert not learn_template(texts(*PARAGRAPHS, "Printed at 10:0{n}"))


def test_every_form_of_the_text_loses_the_template():
    template = learn_template(texts("{n} " + PARAGRAPHS[0], APPEAL))
    html = f"<article>{''.join(f'<p>{p}</p>' for p in (*PARAGRAPHS, APPEAL))}</article>"
    plain, stripped = extracted(html), extracted(html, template=template)
    assert stripped.text == strip_template(plain.text, template) != plain.text
    assert verdict(stripped, "reporters").reason == "site template"
    assert stripped.markdown() == plain.markdown().replace(f"\n\n{APPEAL}", "")


@given(st.lists(st.sampled_from([APPEAL, "", " ", "own"]), min_size=1).map("\n\n".join))
def test_a_text_is_never_emptied(text):
    template = learn_template(texts("{n} " + PARAGRAPHS[0], APPEAL))
    assert bool(strip_template(text, template).strip()) == bool(text.strip())


def test_templates_need_neither_numpy_nor_the_parser():
    code = "import sys, crawlsift.analysis.template; print({'numpy', 'turbohtml'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
