import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from crawlsift.analysis.template import learn_template, strip_template
from tests.analysis.test_content import PARAGRAPHS, article, extracted, verdict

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


def test_copies_of_a_page_are_no_template():
    assert not learn_template(texts(*PARAGRAPHS))
    assert not learn_template(texts(*PARAGRAPHS, "Printed at 10:0{n}"))


def test_every_form_of_the_text_loses_the_template():
    template = learn_template(texts("{n} " + PARAGRAPHS[0], APPEAL))
    html = article(f"<p>{APPEAL}</p>")
    plain, stripped = extracted(html), extracted(html, template=template)
    assert stripped.text == strip_template(plain.text, template) != plain.text
    assert verdict(stripped, "reporters").reason == "site template"
    assert stripped.markdown() == plain.markdown().replace(f"{APPEAL}\n\n", "")


@given(st.lists(st.sampled_from([APPEAL, "", " ", "own"]), min_size=1).map("\n\n".join))
def test_a_text_is_never_emptied(text):
    template = learn_template(texts("{n} " + PARAGRAPHS[0], APPEAL))
    assert bool(strip_template(text, template).strip()) == bool(text.strip())


def test_templates_need_neither_numpy_nor_the_parser():
    code = "import sys, crawlsift.analysis.template; print({'numpy', 'turbohtml'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
