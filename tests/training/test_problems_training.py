"""The training code on made-up pages: this shows that it runs, not what it achieves."""

import pytest

from tests.support.archives import warc_record
from tests.support.server import html, page
from training.problems.webis import LayoutError, webis_pages

ERROR_PAGE = "<title>Page not found</title><h1>Page not found</h1>"


@pytest.fixture
def archive(tmp_path):
    """Sixty pages of thirty sites. Every third is an error, and every fourth loads a CAPTCHA."""
    rows, listing = ["Page ID,Error messages,CAPTCHAs,Pop-ups,Pornographic"], []
    for n in range(60):
        folder, url = tmp_path / f"pages/{n:06}", f"http://{'ab'[n % 2]}.site{n // 2}.com/"
        folder.mkdir(parents=True)
        (folder / "archiving.html").write_text(html() if n % 3 else ERROR_PAGE)
        loaded = [url] + ["http://c.test/captcha.png"] * (n % 4 == 0)
        (folder / "archive.warc").write_bytes(b"".join(warc_record(u, page()) for u in loaded))
        rows.append(f"{n},{'not' if n % 3 else 'very'},{'not' if n % 4 else 'a bit'},not,no")
        listing.append(f"{n // 2}\t{n:06}\t{url}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    (tmp_path / "sites-and-pages.txt").write_text("\n".join(listing))
    return tmp_path


@pytest.fixture
def run(archive, capsys):
    try:
        from training.problems.__main__ import main
    except (ImportError, OSError):
        pytest.skip("needs the training extra")

    def run(*arguments):
        main(["--webis", str(archive), "--annotations", str(archive / "labels.csv"), *arguments])
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_pages_come_with_labels_site_and_resources(archive):
    first, second, *others = webis_pages(archive, archive / "labels.csv", {})
    assert first.labels == {"error": "major", "captcha": "minor", "popup": "none", "adult": "none"}
    assert first.resources == ("http://a.site0.com/", "http://c.test/captcha.png")
    assert (first.group, second.group, len(others)) == ("site0.com", "site0.com", 58)


def test_columns_can_be_mapped(archive):
    (archive / "other.tsv").write_text("Fehler\tSeite\nabit\t000007\n")
    (sample,) = webis_pages(archive, archive / "other.tsv", {"id": "Seite", "error": "Fehler"})
    assert (sample.name, sample.labels) == ("000007", {"error": "minor"})


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("id,error\n1,maybe", {}, "'maybe' is none of"),
        ("id,error\n1,not", {"captcha": "Rätsel"}, "no column 'Rätsel'"),
        ("", {}, "names a kind"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(archive, table, columns, message):
    (archive / "labels.csv").write_text(table)
    with pytest.raises(LayoutError, match=message):
        list(webis_pages(archive, archive / "labels.csv", columns))


def test_each_feature_group_finds_only_what_it_can_see(run):
    lines = run()
    start = next(n for n, line in enumerate(lines) if line.startswith("captcha two classes"))
    captcha = {line.split(" P ")[0]: line for line in lines[start + 1 :]}
    assert "F1 1.000" in captcha["word counts"]
    assert "F1 1.000" not in captcha["title"]
    assert any(line.startswith("error major P 1.000 R 1.000") for line in lines)


def test_the_baselines_tree_can_be_printed(run):
    assert run("--tree", "captcha")[:2] == [
        "|--- word counts: captcha in the archive <= 0.50",
        "| |--- class: none",
    ]
