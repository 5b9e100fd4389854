"""Training on made-up sites. benchmarks.corrections shows what it does on real ones."""

import hashlib
import json
import re

import pytest
from click.testing import CliRunner

from crawlsift import analyze, audit
from crawlsift.cli import main
from crawlsift.errors import UsageError
from crawlsift.features.train import preview
from crawlsift.features.train.run import train
from crawlsift.labels import BlockLabel, LabelFile, PageLabel
from crawlsift.page import Kind
from crawlsift.store.model_changes import read_changes
from tests.support.archives import warc_record
from tests.support.prose import prose
from tests.support.running import exported
from tests.support.server import reply

SITE = "http://river.test/"
GONE = "Ezt a lapot elvitte a folyó, kérjük, látogasson vissza máskor"


def page(body, title):
    return (
        f'<title>{title}</title><nav class="top"><a href="/">Home</a> <a href="/map">Map</a></nav>'
        f'<article class="story">{body}</article><footer class="end">River Society</footer>'
    )


def pitch(number):
    return prose(("pitch", number), 3)


def story(number):
    first, *others = (f"<p>{prose((number, part))}</p>" for part in range(4))
    body = f'{first}<p class="kq">{pitch(number)}</p>{"".join(others)}'
    return page(body, prose(number, 1))


def notice(number):
    return page(f"<p>{GONE}. {prose(number, 1)}</p>", f"Elvitte {number}")


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def pages(tmp_path):
    """Audit a site into ``tmp_path / "c"``, and return its pages by name."""
    bodies = {f"{make.__name__}{n}": make(n) for make in (story, notice) for n in range(8)}
    records = (warc_record(SITE + name, reply(body)) for name, body in bodies.items())
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    found = audit(tmp_path / "a.warc", collection=tmp_path / "c", workers=0)
    return {each.url.removeprefix(SITE): each for each in found}


@pytest.fixture
def collection(pages, tmp_path):
    return tmp_path / "c"


def label_pages(collection, pages, *kinds):
    for each in pages:
        LabelFile(collection).add([PageLabel(id=each.id, problems=frozenset(kinds))])


def label_pitches(collection, pages, numbers):
    for n in numbers:
        LabelFile(collection).add([BlockLabel(id=pages[f"story{n}"].id, text=pitch(n), kept=False)])


def test_corrections_mend_the_sites_other_pages_and_the_collection_uses_the_model(
    collection, pages
):
    assert (pages["notice7"].ok, pitch(7) in pages["story7"].text) == (True, True)
    label_pages(collection, [pages[f"notice{n}"] for n in range(4)], Kind.ERROR)
    label_pitches(collection, pages, range(4))
    summary = json.loads(invoke("train", collection, "--json").stdout)
    assert [(name, held["mended"]) for name, held in summary["held_out"].items()] == [
        ("error", 4),
        ("text", 4),
    ]

    assert invoke("audit", collection, "--workers=1").exit_code == 0
    lines = invoke("export", collection, "--all", "--markdown").stdout.splitlines()
    records = {record["url"].removeprefix(SITE): record for record in map(json.loads, lines)}
    assert all(record["ok"] == name.startswith("story") for name, record in records.items())
    assert records["story7"]["model"] == f"{pages['story7'].model}+{summary['model']}"
    assert pitch(7) not in records["story7"]["text"] + records["story7"]["markdown"]
    assert prose((7, 1)) in records["story7"]["text"]
    assert "like pages that a person corrected" in records["notice7"]["problems"][0]["evidence"][0]

    unamended = {
        each.url: each for each in audit(collection, collection=collection, model="shipped")
    }
    assert unamended[f"{SITE}notice7"].ok


def as_exported(collection):
    return {
        record["id"]: (
            sorted(p["kind"] for p in record["problems"] if p["severity"] == "major"),
            record["text"],
        )
        for record in exported(collection, "--all")
    }


def check_forecast(collection, *flags):
    """Train or undo, audit, and hold what was announced against what has happened."""
    before = as_exported(collection)
    announced = json.loads(invoke("train", collection, "--json", *flags).stdout)["changes"]["pages"]
    assert "give it again" not in invoke("audit", collection, "--workers=0").stderr
    after = as_exported(collection)
    assert {page["id"] for page in announced} == {n for n in before if before[n] != after[n]}
    for page in announced:
        (old_kinds, old), (kinds, new) = before[page["id"]], after[page["id"]]
        assert (page["before"], page["after"]) == (old_kinds, kinds)
        assert all(block.rstrip("…") in new for block in page["added"])
        assert all(block.rstrip("…") in old for block in page["dropped"])
    return announced


def test_what_train_announces_happens_and_each_step_can_be_undone(collection, pages):
    label_pages(collection, [pages[f"notice{n}"] for n in range(4)], Kind.ERROR)
    shipped = as_exported(collection)
    trial = invoke("train", collection, "--dry-run").stdout
    assert "all 16 pages: 4 verdicts and 0 texts change" in trial
    assert f"{SITE}\n      4 pages from ok to error, as at {SITE}notice" in trial
    assert not (collection / "models").exists()
    assert len(check_forecast(collection)) == 4

    label_pitches(collection, pages, range(4))
    assert "4 blocks dropped from 4 texts" in invoke("train", collection, "--dry-run").stdout
    assert [len(page["dropped"]) for page in check_forecast(collection)] == [1] * 4
    assert check_forecast(collection) == []
    assert len(read_changes(collection).pages) == 4

    assert "dry run" in invoke("train", collection, "--undo", "--dry-run").stdout
    assert [len(page["added"]) for page in check_forecast(collection, "--undo")] == [1] * 4
    assert [page["after"] for page in check_forecast(collection, "--undo")] == [[]] * 4
    assert [kinds for kinds, _ in as_exported(collection).values()] == [
        k for k, _ in shipped.values()
    ]
    refused = invoke("train", collection, "--undo")
    assert (refused.exit_code, "none to undo" in refused.stderr) == (2, True)


def test_a_sample_is_announced_with_what_it_implies(collection, pages, monkeypatch):
    monkeypatch.setattr(preview, "SAMPLE", 10)
    label_pages(collection, [pages[f"notice{n}"] for n in range(4)], Kind.ERROR)
    text = invoke("train", collection, "--dry-run").stdout
    assert "a random sample of 10 of their 16 pages" in text
    low, high = map(int, re.search(r"among all, (\d+) to (\d+) verdicts", text).groups())
    assert low <= 4 <= high < 16
    assert "all 16 pages: 4 verdicts" in invoke("train", collection, "--all-pages").stdout
    # None in 100 is no proof of none in 500.
    assert preview.Stratum("", 500, 100, 0, []).among_all(0) == (0, 19)


def test_a_kept_block_stays_on_its_site_and_a_dropped_one_goes_for_all_of_that_make(tmp_path):
    def themed(n):
        return story(n).replace(
            "<nav", f'<div class="skip"><a href="#a">Skip links {n}</a></div><nav'
        )

    hosts = ("river.test", "lake.test", "pond.test")
    urls = {n: f"http://{hosts[n // 5]}/{n}" for n in range(15)}
    records = (warc_record(url, reply(themed(n))) for n, url in urls.items())
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    found = list(audit(tmp_path / "a.warc", collection=tmp_path, workers=0))
    keeps = [BlockLabel(id=found[n].id, text=f"Skip links {n}", kept=True) for n in range(3)]
    drops = [BlockLabel(id=found[n].id, text=pitch(n), kept=False) for n in range(5, 8)]
    for label in keeps + drops:
        LabelFile(tmp_path).add([label])
    changes = check_forecast(tmp_path)
    assert sorted(page["url"] for page in changes if page["added"]) == [urls[3], urls[4]]
    assert sum(page["site"] == "http://pond.test/" for page in changes if page["dropped"]) == 5


def test_a_model_of_an_earlier_release_keeps_its_name_and_can_be_gone_back_to(collection, pages):
    example = {"host": "river.test", "template": [], "wording": []}
    text = {"examples": [example], "weights": {"within:kq": -9.0}}
    content = json.dumps({"crawlsift_model": 1, "text": text, "verdicts": {}}).encode()
    (collection / "models").mkdir()
    (collection / "models/current.json").write_bytes(content)
    label_pages(collection, [pages[f"notice{n}"] for n in range(4)], Kind.ERROR)
    assert "Wrote" in invoke("train", collection).stdout
    invoke("train", collection, "--undo")
    judged = analyze(story(0), url=SITE, model=collection)
    assert judged.model.endswith(hashlib.blake2b(content, digest_size=4).hexdigest())
    assert pitch(0) not in judged.text


def test_a_model_works_anywhere_and_leaves_other_sites_alone(collection, pages, tmp_path):
    label_pages(collection, [pages[f"notice{n}"] for n in range(4)], Kind.ERROR)
    label_pitches(collection, pages, range(4))
    file = train(collection).file
    for model in (file, collection, collection / "models"):
        assert not analyze(notice(20), model=model).ok
    mended = analyze(story(20), model=file)
    assert (mended.ok, pitch(20) in mended.text + mended.markdown) == (True, False)
    stranger = f'<title>Tea</title><main><p>{"Tea is picked by hand. " * 9}<p class="kq">{pitch(1)}'
    assert analyze(stranger, url="http://tea.test/", model=file).text == analyze(stranger).text

    elsewhere = list(audit(tmp_path / "a.warc", collection=tmp_path / "d", model=file, workers=0))
    assert sum(each.ok for each in elsewhere) == 8
    file.unlink()
    lines = invoke("export", tmp_path / "d", "--markdown").stdout.splitlines()
    assert [pitch(7) in json.loads(line)["markdown"] for line in lines] == [False] * 8


def test_a_false_alarm_is_unlearnt_but_a_real_error_stays(tmp_path):
    def entry(n):
        return page(f"<h1>Access denied</h1><p>{prose(n, 1)}</p>", "Access denied")

    missing = page("<h1>Page not found</h1><p>Sorry, it does not exist.</p>", "404 Not Found")
    records = [warc_record(f"{SITE}{n}", reply(entry(n))) for n in range(6)]
    (tmp_path / "a.warc").write_bytes(b"".join([*records, warc_record(SITE + "x", reply(missing))]))
    *entries, error = audit(tmp_path / "a.warc", collection=tmp_path, workers=0)
    assert not any(each.ok for each in entries)
    label_pages(tmp_path, entries[:4])
    label_pages(tmp_path, [error], Kind.ERROR)
    file = train(tmp_path).file
    assert [analyze(html, model=file).ok for html in (entry(20), missing)] == [True, False]


def test_what_does_not_help_on_held_out_labels_is_adopted_only_by_force(collection, pages):
    label_pitches(collection, pages, [0])
    refused = invoke("train", collection)
    assert (refused.exit_code, (collection / "models").exists()) == (0, False)
    assert "Not adopted for text: one corrected page" in refused.stdout
    assert "Wrote" in invoke("train", collection, "--force").stdout
    assert pitch(0) not in analyze(story(0), model=collection).text


def test_labels_that_contradict_each_other_leave_the_model_in_force(collection, pages):
    label_pitches(collection, pages, range(4))
    in_force = train(collection).model.name
    (collection / "labels.jsonl").unlink()
    label_pages(collection, [pages["story0"], pages["notice0"]], Kind.ADULT)
    label_pages(collection, [each for name, each in pages.items() if name[-1] != "0"])
    assert train(collection).adopted == []
    assert analyze(story(9), model=collection).model.endswith(in_force)


def test_without_labels_or_their_archives_the_error_says_so(collection, pages, tmp_path):
    assert "holds no corrections" in invoke("train", collection).stderr
    label_pitches(collection, pages, range(2))
    (tmp_path / "a.warc").unlink()
    result = invoke("train", collection)
    assert (result.exit_code, "archives still in their place" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "there is no model"),
        (b"\x80PK", "is damaged"),
        (b"[]", "is damaged"),
        (b'{"crawlsift_model": 1, "verdicts": {"error": {"weights": {"a": NaN}}}}', "is damaged"),
        (b'{"crawlsift_model": 2}', "later release"),
    ],
)
def test_a_file_that_is_no_model_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(UsageError, match=f"--model: .*{message}"):
        analyze("<p>Text", model=tmp_path / "m.json")
