"""Links and pictures can be switched off wherever Markdown comes out."""

import json

import pytest

import crawlsift
from tests.analysis.test_content import article
from tests.support.running import exported, invoke, printed

LINK, PICTURE = "[the weir](https://river.test/weir)", "![Mill](https://river.test/mill.jpg)"
PAGE = article(
    '<p>Below the village, and above the last mill, lies <a href="https://river.test/weir">the weir'
    '</a>, which was built of oak.</p><img src="https://river.test/mill.jpg" alt="Mill">'
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "mills.html").write_text(PAGE, "utf-8")
    invoke("audit", folder / "mills.html", "-c", folder / "collection", "--workers", 0)
    return folder / "mills.html", folder / "collection"


@pytest.mark.parametrize("flags", [[], ["--no-links"], ["--no-pictures"]])
def test_each_flag_leaves_out_its_part(saved, flags, tmp_path):
    page, collection = saved
    [checked] = printed("check", page, "--json", "--markdown", *flags)
    markdown = checked["markdown"]
    assert "the weir" in markdown
    assert (LINK in markdown) == ("--no-links" not in flags)
    assert (PICTURE in markdown) == ("--no-pictures" not in flags)
    assert exported(collection, "--markdown", *flags)[0]["markdown"] == markdown
    assert printed("audit", page, "--workers", 0, "--markdown", *flags)[0]["markdown"] == markdown
    invoke("export", collection, "-o", tmp_path / "pages", "--format", "markdown", *flags)
    assert next(tmp_path.rglob("*.md")).read_text("utf-8").endswith(f"{markdown}\n")


def test_the_library_takes_them_too(saved, tmp_path):
    crawlsift.export(saved[1], tmp_path / "a.jsonl", markdown=True, no_links=True)
    [page] = crawlsift.export(saved[1])
    assert LINK in page.markdown
    written = json.loads((tmp_path / "a.jsonl").read_text("utf-8"))["markdown"]
    assert written == page.to_markdown(no_links=True) != page.markdown


def test_the_flags_are_refused_where_no_markdown_comes_out(saved):
    for command, target in (("check", saved[0]), ("audit", saved[0]), ("export", saved[1])):
        assert "add --markdown" in invoke(command, target, "--no-links", status=2).stderr


def test_a_saved_page_has_its_pictures_beside_it(tmp_path):
    (tmp_path / "a.html").write_text(article("<img src='a_files/b c.png'>"), "utf-8")
    [checked] = printed("check", tmp_path / "a.html", "--json", "--markdown")
    assert f"![]({(tmp_path / 'a_files/b c.png').as_uri()})" in checked["markdown"]
