"""Manuals come out whole. docs/methods/main-text.md has the figures for many generators."""

import re
from dataclasses import replace

import numpy as np
import pytest

from crawlsift.analysis.content.candidates import read_candidates
from crawlsift.analysis.content.model import shipped_model
from crawlsift.analysis.content.reference import with_reference_recognised
from crawlsift.analysis.content.selection import rule_out, select_blocks
from crawlsift.analysis.document import parse_document
from tests.analysis.test_content import PARAGRAPHS, URL, article, extracted, verdict
from tests.support import manuals
from tests.support.needs import require

PROSE = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
MENU = "<div>" + "".join(f"<p><a href='{n}.html'>Menu {n}</a></p>" for n in range(9)) + "</div>"
PAGING = '<a accesskey="p" href="1.html">Prev</a> <a accesskey="N" href="3.html">Next</a>'


def candidates(html, page_type):
    page = read_candidates(parse_document(html.encode(), charset="utf-8"), URL, shipped_model())
    return replace(page, page_type=page_type)


def kept_beside_the_prose(html, page_type="documentation"):
    """As if the model were sure of the prose, and as sure that all else is noise."""
    page = candidates(html, page_type)
    texts = np.array(page.document.blocks.text)
    is_prose = np.isin(texts, PARAGRAPHS)
    page = replace(page, log_odds=np.where(is_prose, 6, -8).astype(np.float32))
    return texts[select_blocks(page, rule_out(page, None) == 0, None) & ~is_prose].tolist()


def test_the_section_with_the_prose_stays_whole_under_its_headline():
    members = "<div class=members><p><a href=a.html>open()</a></p><button>Copy</button></div>"
    html = f"{MENU}<div><h1>Class Weir</h1><p>Since 1.2</p></div><div>{PROSE}{members}</div>{MENU}"
    assert kept_beside_the_prose(html) == ["Class Weir", "Since 1.2", "open()"]
    assert kept_beside_the_prose(html, "article") == []


@pytest.mark.parametrize("tag", ["main", "div role=main"])
def test_the_main_part_stays_from_its_headline_on(tag):
    inside = f"<p>Home</p><h1>Weir</h1><div>{PROSE}</div><div class=more><p>impl Clone</p></div>"
    html = f"{MENU}<{tag}>{inside}<nav>Next page</nav></{tag.split()[0]}>{MENU}"
    assert kept_beside_the_prose(html) == ["Weir", "impl Clone"]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("../", "documentation"), ("/", "article"), ("https://river.test/", "article")],
)
def test_code_with_relative_links_is_a_reference(folder, expected):
    members = "".join(f"<p><a href='{folder}{n}.html'><code>f{n}</code></a></p>" for n in range(12))
    assert with_reference_recognised(candidates(PROSE + members, "article")).page_type == expected
    plain = re.sub("</?code>", "", members)
    assert with_reference_recognised(candidates(PROSE + plain, "article")).page_type == "article"


def test_a_paging_bar_goes_but_a_table_that_lays_out_the_page_stays():
    bar = f"<table><tr><th>Chapter 2. Mills and their weirs<td>{PAGING}</table>"
    assert verdict(extracted(article(bar)), "Chapter 2").reason == "navigation"
    page = f"<p>Docs</p><table><tr><td>{PAGING}<td><h1>Mills</h1><p>{PARAGRAPHS[0]}</table>"
    assert PARAGRAPHS[0] in extracted(page).text


@pytest.mark.parametrize("name", ["btree", "bki-example", "queries", "tutorial-sql"])
def test_a_banner_brings_no_navigation_into_a_short_page(name):
    require(manuals.are_installed(), manuals.HOW_TO_GET_THEM)
    html = (manuals.MANUALS[1] / f"{name}.html").read_text("utf-8")
    banner = "<p>This is the university's mirror, last synchronised on 3 May 2031.</p>"
    text = extracted(re.sub("(<body[^>]*>)", rf"\1{banner}", html)).text
    assert extracted(html).text in text
    assert "Prev" not in text


def test_both_columns_of_an_index_stay():
    require(manuals.are_installed(), manuals.HOW_TO_GET_THEM)
    text = extracted((manuals.MANUALS[0] / "genindex-B.html").read_text("utf-8")).text
    assert all(entry in text for entry in ("b16decode()", "bind (widgets)", "bz2"))
