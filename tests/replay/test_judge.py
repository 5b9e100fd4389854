"""What a visitor saw comes back in ReplayWeb.page and pywb, and the judge notices if not."""

import os
import zipfile
from importlib.util import find_spec

import pytest

from crawlsift.writers import wacz
from tests.replay.hosting import PACKAGES, hosted
from tests.support.browser import require_browser
from tests.support.needs import require
from tests.support.running import invoke

if find_spec("playwright"):
    from tests.replay import judge
    from tests.replay.applications import applications
    from tests.replay.pages import own_pages
    from tests.replay.visitor import chromium

READERS = ("ReplayWeb.page", "pywb")


@pytest.fixture
def browser():
    require_browser()
    require(PACKAGES.exists(), "run `npm run --prefix tests/replay setup`")
    require(os.environ.get("CRAWLSIFT_READERS"), "CRAWLSIFT_READERS does not name pywb's folder")
    with chromium() as started:
        yield started


@pytest.mark.parametrize("group", ["own pages", "applications"])
def test_all_that_a_visitor_saw_comes_back(browser, tmp_path, group):
    with hosted(own_pages() if group == "own pages" else applications()) as site:
        originals = judge.visit_live(browser, site)
        rendered = judge.archive(site, tmp_path / "rendered.wacz", *judge.WITH_BROWSER)
        plain = judge.archive(site, tmp_path / "plain.wacz")
    assert all(len(original.sight.resources) > 1 for original in originals)
    faults = [
        (reader, fault)
        for reader in READERS
        for verdict in judge.visit_replay(browser, reader, rendered, site, originals)
        for fault in verdict.faults
    ]
    # A plain crawl answers for what markup, style sheets and static imports name.
    named = [each for each in originals if each.has_named_resources]
    for verdict in judge.visit_replay(browser, READERS[0], plain, site, named, only_named=True):
        is_scripted = verdict.original.exhibit.scripted
        found = verdict.missing_though_named if is_scripted else verdict.faults
        faults += [("plain", fault) for fault in found]
    assert faults == []


def test_the_judge_notices_what_is_wrong(browser, tmp_path, monkeypatch):
    with hosted([each for each in own_pages() if each.name == "modules"]) as site:
        originals = judge.visit_live(browser, site)
        bare = judge.archive(site, tmp_path / "bare.wacz", "--no-assets")
    for reader in READERS:
        [verdict] = judge.visit_replay(browser, reader, bare, site, originals, patience=1)
        lacking = {resource.url.rpartition("/")[2] for resource in verdict.missing}
        assert lacking == {"main.js", "words.js", "effect.js", "deep.js"}
        assert "Modules" in verdict.replay.text
        assert (verdict.has_same_text, verdict.looks_the_same) == (False, False)

    # A sound ZIP file, which py-wacz validates, and ReplayWeb.page misreads.
    monkeypatch.setattr(wacz, "_EXTENDED_TIMESTAMP", b"")
    invoke("export", tmp_path / "bare", "-o", misread := tmp_path / "misread.wacz")
    with zipfile.ZipFile(misread) as package:
        assert package.testzip() is None
    [verdict] = judge.visit_replay(browser, READERS[0], misread, site, originals, patience=1)
    assert (verdict.replay.resources, verdict.replay.text) == ({}, "")


def test_replay_web_page_finds_its_way_in_an_index_of_many_blocks(browser, tmp_path, monkeypatch):
    """Its keys keep a final slash and escapes, so they sort elsewhere than those of pywb."""
    [exhibit] = [each for each in own_pages() if each.name == "markup"]
    neighbours = [f"markup-{number}.png" for number in range(3)]
    exhibit.files[""] += "".join(f'<img hidden src="/{name}">' for name in neighbours)
    with hosted([exhibit]) as site:
        originals = judge.visit_live(browser, site)
        judge.archive(site, tmp_path / "c.wacz")
    monkeypatch.setattr(wacz, "_LINES_IN_A_BLOCK", 1)
    invoke("export", tmp_path / "c", "-o", blocks := tmp_path / "blocks.wacz")
    [verdict] = judge.visit_replay(browser, READERS[0], blocks, site, originals)
    assert verdict.faults == []
