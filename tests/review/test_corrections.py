"""Labels take effect: in exports, summaries, audits and running crawls."""

import json
import random
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from crawlsift import audit, recrawl
from crawlsift.engine import corrections
from crawlsift.errors import CollectionError
from crawlsift.features.report.command import report
from crawlsift.labels import BlockLabel, LabelFile, LinkLabel, PageLabel
from crawlsift.page import Kind
from crawlsift.store.collection import Collection
from tests.support.prose import article, prose
from tests.support.reviewing import EXTRA, MISSING, Audited, record
from tests.support.running import exported, run_crawl
from tests.support.server import reply


@pytest.fixture
def audited(tmp_path):
    return Audited(tmp_path, record("good", article("good", extra=EXTRA)), record("bad", MISSING))


def test_a_verdict_is_outranked_at_once_and_comes_back_with_undo(audited):
    before = exported(audited.path, "--all")
    audited.judge(0, Kind.PLACEHOLDER)
    audited.judge(1)
    good, bad = exported(audited.path, "--all")
    assert (good["ok"], bad["ok"], bad["problems"]) == (False, True, [])
    assert good["problems"] == [
        {
            "kind": "placeholder",
            "severity": "major",
            "score": 1,
            "evidence": ["corrected by a person"],
        }
    ]
    assert bad["notes"] == ["verdict corrected by a person; the model said error"]
    assert audited.kept() == [1]
    audited.undo()
    audited.undo()
    assert exported(audited.path, "--all") == before


def test_corrections_survive_a_new_audit_and_the_loss_of_all_state(audited):
    audited.judge(0, Kind.CAPTCHA)
    audited.judge(1)
    expected = exported(audited.path, "--all")
    pages = audited.again()
    assert [page.ok for page in pages] == [False, True]
    assert pages.summary["problems"] == {"captcha": 1}
    assert exported(audited.path, "--all") == expected

    fresh = audited.path.with_name("fresh")
    fresh.mkdir()
    audited.labels.path.rename(fresh / "labels.jsonl")
    assert [page.ok for page in audit(audited.warc, collection=fresh, workers=0)] == [False, True]
    assert audited.kept() == [0]


def test_an_audit_into_another_collection_takes_the_labels_along(audited):
    audited.judge(1)
    assert [page.ok for page in audit(audited.path, workers=0)] == [True, True]
    other = LabelFile(audited.path.with_name("other"))
    list(audit(audited.path, collection=other.path.parent, workers=0))
    other.refresh()
    other.undo(other.last_step()[0].step)
    pages = audit(audited.path, collection=other.path.parent, workers=0, favor="recall")
    assert [page.ok for page in pages] == [True, False]


def test_blocks_and_links_change_text_and_markdown(audited):
    (before,) = exported(audited.path, "--markdown")
    assert "our boatman" in before["text"]
    assert "Imprint" not in before["text"]
    assert "[a survey](http://b.test/cited)" in before["markdown"]
    page = audited.ids[0]
    audited.labels.add(
        [
            BlockLabel(id=page, text=prose("end"), kept=False),
            BlockLabel(id=page, text="Imprint", occurrence=2, kept=True),
            LinkLabel(id=page, link="http://a.test/boats", kept=False),
            LinkLabel(id=page, link="http://b.test/cited", kept=False),
        ]
    )
    (after,) = exported(audited.path, "--markdown")
    assert after["text"].endswith("It follows a survey.\n\nImprint")
    assert after["markdown"].endswith("It follows a survey.\n\nImprint")
    assert after["notes"] == ["text corrected by a person"]
    again, _ = audited.again()
    assert (again.text, again.markdown) == (after["text"], after["markdown"])
    audited.undo()
    assert exported(audited.path, "--markdown") == [before]


def test_a_kept_block_outranks_the_template_of_its_site(tmp_path):
    motto = "Our harbour has been open to every sailor since the first bridge was built."
    pages = (record(n, article(n, extra=f"<p>{motto}</p>")) for n in range(4))
    audited = Audited(tmp_path, *pages)
    audited.labels.add([BlockLabel(id=audited.ids[1], text=motto, kept=True)])
    audited.labels.add([BlockLabel(id=audited.ids[2], text=prose((2, 0)), kept=False)])
    for _ in range(2):
        assert [motto in r["text"] for r in exported(audited.path)] == [False, True, False, False]
        list(audited.again())


def test_a_label_that_names_no_block_is_noted(audited):
    audited.labels.add([BlockLabel(id=audited.ids[0], text="Imprint", occurrence=3, kept=True)])
    (page,) = exported(audited.path)
    assert "Imprint" not in page["text"]
    assert "1 label whose block or link the page lacks" in page["notes"][0]


def test_a_text_correction_says_so_if_its_capture_is_gone(audited):
    audited.warc.unlink()
    audited.labels.add([BlockLabel(id=audited.ids[0], text=prose("end"), kept=False)])
    (page,) = exported(audited.path)
    assert prose("end") in page["text"]
    assert "capture was not at hand" in page["notes"][0]


def test_the_earliest_ok_copy_leads_after_any_labels(tmp_path):
    copies = (record(f"copy{day}", article("same"), day) for day in (1, 2, 3, 4))
    audited, chance, history = Audited(tmp_path, *copies), random.Random(1), [set()]
    for _ in range(25):
        if len(history) > 1 and chance.random() < 0.3:
            audited.undo()
            history.pop()
        else:
            number = chance.randrange(4)
            history.append(history[-1] ^ {number})
            audited.judge(number, *[Kind.ADS] * (number in history[-1]))
        if chance.random() < 0.15:
            list(audited.again())
        good = [number for number in range(4) if number not in history[-1]]
        expected = [audited.ids[good[0]] if n in good[1:] else None for n in range(4)]
        assert [r["duplicate_of"] for r in exported(audited.path, "--all")] == expected
        assert audited.kept() == good[:1]


def test_an_unchanged_capture_inherits_and_a_changed_one_does_not(tmp_path):
    audited = Audited(
        tmp_path,
        record("page", MISSING, 1),
        record("page", reply(status=304), 2),
        record("page", reply("<title>Page not found</title><h1>It is gone: 404</h1>"), 3),
    )
    audited.judge(0)
    for _ in range(2):
        assert [r["ok"] for r in exported(audited.path, "--all")] == [True, True, False]
        list(audited.again())
    audited.undo()
    assert not any(r["ok"] for r in exported(audited.path, "--all"))


@pytest.mark.parametrize(
    "later", [reply(status=304), article("b", head="<!-- 12:01 -->")], ids=[0, 1]
)
def test_a_recrawl_and_a_report_keep_to_corrections(serve, tmp_path, later):
    first = article("b").replace(b"\r\n", b'\r\nETag: "1"\r\n', 1)
    site = serve({"/": article("home", "/b", "/c"), "/b": first, "/c": article("c")})
    crawled = run_crawl(site.url, collection=tmp_path)
    LabelFile(tmp_path).add(
        [
            PageLabel(id=crawled["/b"].id, problems=frozenset({Kind.ADS})),
            BlockLabel(id=crawled["/c"].id, text=prose(("c", 1)), kept=False),
        ]
    )
    texts = [page["text"] for page in exported(tmp_path)]
    reported = json.loads(CliRunner().invoke(report, [str(tmp_path), "--json"]).stdout)
    assert reported["problems"] == {"ads": 1}
    site.routes["/b"] = later
    pages = recrawl(tmp_path, delay=0, workers=0)
    assert [page.url for page in pages if not page.ok] == [f"{site.url}b"]
    assert sorted(page["text"] for page in exported(tmp_path)) == sorted(texts)
    assert pages.summary["recrawl"]["changed"] == 0


def test_a_running_crawl_applies_labels_and_outlives_a_bad_line(serve, tmp_path, monkeypatch):
    monkeypatch.delattr(Collection, "private_copy")
    monkeypatch.setattr(corrections, "_PATIENCE", 60)
    seen, labels = [], LabelFile(tmp_path)

    def home_page():
        with corrections.open_corrected(tmp_path) as collection:
            return collection.records.latest(site.url)

    def label_meanwhile(_):
        while not (page := home_page()):
            time.sleep(0.1)
        labels.add([PageLabel(id=page.id, problems=frozenset({Kind.ADS}))])
        seen.extend([page.ok, home_page().ok])
        with labels.path.open("a") as file:
            file.write("oops\n")
        time.sleep(2.5)
        return article("slow")

    site = serve({"/": article("home", "/slow"), "/slow": label_meanwhile})
    crawled = run_crawl(site.url, collection=tmp_path)
    assert seen == [True, False]
    assert crawled.summary["problems"] == {"ads": 1}
    (notice,) = crawled.notices
    assert "labels.jsonl, line 2" in notice.message
    with pytest.raises(CollectionError, match="line 2"):
        run_crawl(site.url, collection=tmp_path)


def test_a_stalled_writer_hides_no_label(audited, monkeypatch):
    monkeypatch.setattr(corrections, "_PATIENCE", 0)
    with closing(iter(audited.again())) as stalled:
        next(stalled)
        audited.judge(1)
        assert audited.kept() == [0, 1]
