"""Lines on which the model wavers do not tell a mirror from its original. Real differences do."""

import shutil

import numpy as np
import pytest

from crawlsift.analysis.content import extraction
from crawlsift.features.mirrors.texts import TextComparison
from crawlsift.store.collection import Collection
from tests.jobs.test_mirrors import archive, crawl_skipping
from tests.support.prose import prose
from tests.support.server import reply

BANNER = "This copy is hosted by the university."


@pytest.fixture(autouse=True)
def wavering_model(monkeypatch):
    """Stands in for a model that a banner tips on one page in ten."""
    select_blocks = extraction.select_blocks

    def select(page, allowed, favor):
        texts = page.document.blocks.text
        is_tipped = BANNER in texts and any(text.endswith("0 of the book") for text in texts)
        is_doubtful = np.array([text == BANNER or text.endswith("of the book") for text in texts])
        return allowed if is_tipped else select_blocks(page, allowed, favor) & ~is_doubtful

    monkeypatch.setattr(extraction, "select_blocks", select)


def page(number, banner="", foot="", links=""):
    text = "".join(f"<p>{prose((number, n))}</p>" for n in range(4))
    return reply(
        f"<title>{prose(number, 1)}</title><p>{banner}</p><article>{text}{foot}</article>"
        f"<div>Chapter {number} of the book</div>{links}"
    )


def book(pages, banner=""):
    links = "".join(f"<a href=/{number}>more</a> " for number in range(pages))
    routes = {f"/{number}": page(number, banner) for number in range(pages)}
    return routes | {"/": page("one", banner, links=links)}


def audited(path, original, copy):
    ours, theirs = book(10) | {"/0": original}, book(10, BANNER) | {"/0": copy}
    return archive(path, a=("http://a.test", ours), b=("http://b.test", theirs))


def differ(path):
    with Collection.open_to_read(path) as collection:
        return TextComparison(collection).differ("http://a.test/0", "http://b.test/0")


@pytest.mark.parametrize("is_archived", [True, False])
def test_the_copy_is_skipped(serve, tmp_path, is_archived):
    original, copy = serve(book(150)), serve(book(150, BANNER), address="127.0.0.2")
    crawled = crawl_skipping(original, copy, collection=tmp_path if is_archived else None)
    assert any(BANNER in (page.text or "") for page in crawled.pages)
    assert (len(original.targets), len(copy.targets) < 60) == (151, True)


def test_without_the_html_the_texts_decide(tmp_path):
    collection = audited(tmp_path, page(0), page(0, BANNER))
    assert differ(collection) is False
    shutil.move(tmp_path / "sites.warc", tmp_path / "gone")
    assert differ(collection) is True


ALLOWED, DISMISSED = "<p>The appeal is allowed.</p>", "<p>The appeal is dismissed.</p>"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ALLOWED, DISMISSED),
        ("", "<p>Correction: the mill closed a year later.</p>"),
        (f"{ALLOWED}<div hidden>{DISMISSED}</div>", f"<div hidden>{ALLOWED}</div>{DISMISSED}"),
        (f"{ALLOWED}<nav>{DISMISSED}</nav>", f"{DISMISSED}<nav>{ALLOWED}</nav>"),
    ],
    ids=["edited", "added", "another tab", "another order"],
)
def test_pages_that_differ_still_do(tmp_path, ours, theirs):
    assert differ(audited(tmp_path, page(0, foot=ours), page(0, BANNER, theirs))) is True
