"""Selectors and readers' comments, from the flag to the export. The pages are made up."""

import csv
import json

import pytest

import crawlsift
from crawlsift.labels import BlockLabel, LabelFile
from tests.analysis.test_content import PARAGRAPHS, article
from tests.analysis.test_content_threads import COMMENTS, SAID
from tests.support.archives import warc_record
from tests.support.running import exported, invoke, printed, run_crawl, run_recrawl
from tests.support.server import reply

NOTE = "<p class=note>The weir<sup class=ref><a href=/n>[1]</a></sup> is <b>closed</b> today.</p>"
HTML = article(NOTE).replace("</article>", f"</article>{COMMENTS}")
ANSWER = reply(HTML, Content_Type="text/html; charset=utf-8")


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "a.warc").write_bytes(warc_record("http://river.test/mills", ANSWER))
    return tmp_path / "a.warc"


@pytest.mark.parametrize(
    ("keep", "drop", "text"),
    [
        ("nav", (), "Home\nNews\nSport"),
        (".note", ".ref", "The weir is closed today."),
        ([".note b", "h1"], (), "The mills of the valley\n\nclosed"),
        (".note, .note b", "sup", "The weir is closed today."),
        ("html", "article, nav, #comments", "© The Valley Post. Privacy"),
    ],
)
def test_the_text_is_what_is_kept_less_what_is_dropped(keep, drop, text):
    page = crawlsift.analyze(HTML, keep_selector=keep, drop_selector=drop)
    assert (page.text, page.notes) == (text, ())


def test_dropping_leaves_the_rest_of_the_text_and_the_links():
    whole, page = crawlsift.analyze(HTML), crawlsift.analyze(HTML, drop_selector=["h1 + p", "nav"])
    assert page.text == whole.text.replace(f"{PARAGRAPHS[0]}\n\n", "")
    assert PARAGRAPHS[0] in whole.text
    assert page.links == whole.links
    assert PARAGRAPHS[0] not in page.markdown


def test_the_verdict_rests_on_the_whole_page():
    html = "<p><span>404: this page was not found.</span></p><p>Acme</p>"
    page = crawlsift.analyze(html, drop_selector="span")
    assert (page.text, page.ok) == ("Acme", False)


@pytest.mark.parametrize(
    ("selectors", "note"),
    [
        ({"keep_selector": ".x"}, "--keep-selector matches no text, so the model chose it: .x"),
        ({"drop_selector": ".x"}, "--drop-selector matches nothing: .x"),
    ],
)
def test_a_selector_without_a_match_leaves_the_choice_to_the_model(selectors, note):
    page = crawlsift.analyze(HTML, **selectors)
    assert (page.text, page.notes) == (crawlsift.analyze(HTML).text, (note,))


def test_a_page_that_loses_everything_says_why():
    page = crawlsift.analyze(HTML, drop_selector="body")
    assert (page.text, page.comments) == ("", None)
    assert page.notes == ("no main text: --drop-selector left none",)


def test_hidden_text_is_kept_only_if_nothing_else_matches():
    html = article("<div hidden id=more>Behind a click.</div>")
    assert "Behind" not in crawlsift.analyze(html, keep_selector="article").text
    assert crawlsift.analyze(html, keep_selector="#more").text == "Behind a click."


@pytest.mark.parametrize("selectors", [{"keep_selector": "p"}, {"drop_selector": "figure"}])
def test_selectors_choose_the_pictures_too(selectors):
    picture = '<img src="/{}.jpg" alt="A mill" width=600 height=400>'.format
    html = article(f"<figure>{picture('out')}</figure><p>{picture('in')}Here it stands.</p>")
    assert "out.jpg" in crawlsift.analyze(html).markdown
    markdown = crawlsift.analyze(html, **selectors).markdown
    assert ("in.jpg" in markdown, "out.jpg" in markdown) == (True, False)


def test_a_page_cannot_mark_itself():
    html = article().replace("<footer>", "<footer data-crawlsift-keep>")
    assert crawlsift.analyze(html, keep_selector="h1").text == "The mills of the valley"


@pytest.mark.parametrize("selector", ["p[", "", "//div", "p::before", "p\udcff"])
def test_a_bad_selector_is_a_usage_error(selector, archive):
    with pytest.raises(crawlsift.UsageError, match="--keep-selector: "):
        crawlsift.analyze(HTML, keep_selector=selector)
    assert (
        "--drop-selector" in invoke("check", archive, "--drop-selector", selector, status=2).output
    )


def test_check_gives_the_selectors_as_reasons(archive):
    flags = "--keep-selector", "article", "--drop-selector", ".note", "--blocks", "--json"
    (record,) = printed("check", archive, *flags)
    reasons = {block["text"][:8]: block["reason"] for block in record["blocks"]}
    assert reasons["The weir"] == "matches the drop selector"
    assert reasons["Home"] == "outside the keep selector"


def test_later_readings_use_the_selectors_that_the_text_was_made_with(archive, tmp_path):
    folder, config = tmp_path / "c", tmp_path / "job.toml"
    config.write_text('keep-selector = ["h1, .note"]\ndrop-selector = ".ref"\n')
    invoke("audit", archive, "-c", folder, "--workers=0", "--config", config)
    (record,) = exported(folder, "--markdown")
    assert record["text"] == "The mills of the valley\n\nThe weir is closed today."
    assert record["markdown"] == "# The mills of the valley\n\nThe weir is **closed** today."

    LabelFile(folder).add([BlockLabel(id=record["id"], text=PARAGRAPHS[3], kept=True)])
    assert exported(folder)[0]["text"] == f"{record['text']}\n\n{PARAGRAPHS[3]}"

    assert "--keep-selector was" in invoke("audit", folder, "-c", folder, "--workers=0").stderr
    assert PARAGRAPHS[0] in exported(folder, "--markdown")[0]["markdown"]


def test_an_unchanged_page_keeps_its_selectors_and_comments(serve, tmp_path):
    site = serve({"/": ANSWER})
    run_crawl(site.url, collection=tmp_path, keep_selector="h1", scope_type="page")
    run_recrawl(tmp_path, keep_selector="h1")
    (record,) = exported(tmp_path, "--markdown")
    assert (record["outcome"], record["markdown"]) == ("unchanged", "# The mills of the valley")
    assert record["comments"] == SAID


def test_comments_reach_every_format(archive, tmp_path):
    parquet, folder = pytest.importorskip("pyarrow.parquet"), tmp_path / "c"
    (page,) = crawlsift.audit(archive, collection=folder, workers=0)
    for name in ("a.csv", "a.parquet"):
        invoke("export", folder, "-o", tmp_path / name)
    invoke("export", folder, "--format=markdown", "-o", tmp_path / "md")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as sheet:
        records = [*csv.DictReader(sheet), *parquet.read_table(tmp_path / "a.parquet").to_pylist()]
    records += [*exported(folder), json.loads((tmp_path / "md/index.jsonl").read_bytes())]
    assert [page.comments, *(record["comments"] for record in records)] == [SAID] * 5
