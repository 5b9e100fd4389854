import csv
import gzip
import io
import json
import shutil
import subprocess
import sys
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlsift.writers.files import new_file, new_folder
from crawlsift.writers.folder import file_stem
from crawlsift.writers.spreadsheet import CsvWriter
from tests.support.outputs import audited, captured
from tests.support.prose import article, prose
from tests.support.running import exported, invoke, run_crawl
from tests.support.server import page, reply


def paths(records):
    return sorted("/" + record["url"].split("/", 3)[3] for record in records)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "name",
    ["a.jsonl", "a.jsonl.gz", "a.csv", "a.parquet", "a.warc", "a.warc.gz", "a.wacz", "a.cdxj"],
)
def test_the_same_input_gives_the_same_bytes(crawl, tmp_path, monkeypatch, name):
    invoke("export", crawl.collection, "-o", tmp_path / name)
    monkeypatch.setattr("time.time", lambda: 2e9)
    invoke("export", crawl.collection, "-o", tmp_path / f"other-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"other-{name}").read_bytes() != b""
    assert len(list(tmp_path.iterdir())) == 2


def test_pyarrow_reads_the_same_records_from_each_table(crawl, tmp_path):
    from pyarrow import csv as arrow_csv
    from pyarrow import json as arrow_json
    from pyarrow import parquet

    expected = exported(crawl.collection, "--all", "--markdown")
    for name in ("a.parquet", "a.jsonl.gz", "a.csv.gz"):
        invoke("export", crawl.collection, "--all", "--markdown", "-o", tmp_path / name)
    rows = parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert [r | {"fetched_at": f"{r['fetched_at']:%FT%TZ}"} for r in rows] == expected
    texts = [record["text"] for record in expected]
    assert arrow_json.read_json(tmp_path / "a.jsonl.gz")["text"].to_pylist() == texts
    multiline = arrow_csv.ParseOptions(newlines_in_values=True)
    sheet = arrow_csv.read_csv(tmp_path / "a.csv.gz", parse_options=multiline)
    assert sheet["text"].to_pylist() == [text or "" for text in texts]
    assert "'=1+1 <b>" in sheet["title"].to_pylist()


def test_parquet_without_its_extra_gives_the_install_line(crawl, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = invoke("export", crawl.collection, "-o", tmp_path / "a.parquet", status=1)
    assert 'pip install ".[parquet]"' in result.stderr
    assert not list(tmp_path.iterdir())


@settings(max_examples=80)
@given(st.text(" \t\r\n\0\ufeff=+-@,\"'a＝"))
def test_no_cell_is_a_formula_and_no_text_is_lost(text):
    file = io.BytesIO()
    CsvWriter(file, [text, "end"])
    [(cell, _)] = csv.reader(io.StringIO(file.getvalue().decode(), newline=""))
    assert not cell.lstrip(" \t\r\n\ufeff").startswith(tuple("=+-@＝"))
    assert cell.endswith(text.replace("\0", "\ufffd"))


def test_every_page_is_exported_or_rejected_with_a_reason(crawl, tmp_path):
    kept = exported(crawl.collection, "--lang", "EN-us", "--rejects", tmp_path / "out.csv")
    rejects = read_csv(tmp_path / "out.csv")
    assert paths(kept) == ["/", "/a", "/new"]
    assert {paths([reject])[0]: reject["rejected"] for reject in rejects} == {
        "/copy": "duplicate",
        "/de": "lang",
        "/hidden": "noindex",
        "/private": "robots",
        "/old": "redirect",
        "/lost": "redirect",
        "/gone": "error",
        "/wall": "captcha",
    }
    pages = [r["id"] for r in exported(crawl.collection, "--all") if r["role"] == "page"]
    assert sorted(record["id"] for record in kept + rejects) == sorted(pages)


def test_a_folder_has_a_file_for_each_page(crawl, tmp_path):
    invoke("export", crawl.collection, "-o", f"{tmp_path}/md/")
    invoke("export", crawl.collection, "-o", tmp_path / "txt", "--format", "text")
    texts = {record["url"]: record["text"] for record in exported(crawl.collection)}
    listed = list(map(json.loads, (tmp_path / "txt/index.jsonl").read_bytes().splitlines()))
    assert {
        e["url"]: (tmp_path / "txt" / e["file"]).read_text("utf-8")[:-1] for e in listed
    } == texts
    [german] = (tmp_path / "md").glob("*/de-*.md")
    assert german.read_text("utf-8").startswith(f'---\nurl: "{crawl.origin}/de"\ntitle: "Köln"\n')
    result = invoke("export", crawl.collection, "-o", tmp_path / "md", status=1)
    assert "name a new or empty folder" in result.stderr


@settings(max_examples=80)
@given(st.lists(st.sampled_from([*"/\\.:?\0 ä", "..", "%2e%2e", "%2f", "nul", "c:", "字" * 99])))
def test_no_url_names_a_file_outside_the_folder(pieces):
    path = PureWindowsPath(file_stem("http://" + "".join(pieces), "x"))
    assert path.anchor == ""
    assert not any(part.partition(".")[0] == "nul" for part in path.parts)
    assert all(part.strip(".") == part and len(part.encode()) < 100 for part in path.parts)
    assert not set(str(path)) & set(":?\0")


@pytest.mark.parametrize("opening", [new_file, new_folder])
def test_what_is_not_finished_leaves_nothing(tmp_path, opening):
    with pytest.raises(KeyboardInterrupt), opening(tmp_path / "out"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "a.xlsx"], ".xlsx names no format"),
        (["-o", "a.parquet.gz"], "cannot be gzipped"),
        (["--format", "text"], "name it with -o"),
        (["--since", "01/02/2026"], "may be 2026-01-02 or 2026-02-01"),
        (["--since", "2026", "--all"], "--since compares the kept pages"),
        (["--after", "2026-02", "--before", "2026-01"], "the later of the two"),
        (["--kind", "captcha"], "add --latest or --all"),
        (["--lang", "English"], "not a language code"),
        (["-o", "a.csv", "--rejects", "./a.csv"], "a file each"),
        (["--rejects", "a.warc"], "--rejects takes"),
        (["-o", "c/archive/a.warc.gz"], "the collection's own files"),
    ],
)
def test_bad_usage_writes_nothing(crawl, monkeypatch, flags, message):
    monkeypatch.chdir(crawl.collection.parent)
    assert message in invoke("export", "c", *flags, status=2).stderr
    assert [path.name for path in crawl.collection.parent.iterdir()] == ["c"]


def test_an_archive_that_has_moved_is_told(crawl, tmp_path):
    shutil.copytree(crawl.collection / "state", tmp_path / "c/state")
    for name in ("a.warc.gz", "a.md"):
        result = invoke("export", tmp_path / "c", "-o", tmp_path / name, status=4)
        assert "4 captures not read" in result.stderr
    assert b"warcinfo" in gzip.decompress((tmp_path / "a.warc.gz").read_bytes())


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    def stamped(time):
        return article("clock", extra=f"<p>{prose('end')} Generated {time} UTC.</p>")

    wall = reply("<title>Access denied</title><h1>Access denied</h1>", 403)
    gone = reply("<title>Not found</title>", 404)
    versions = {
        "a.test/same": (article("same"), reply(status=304), article("same")),
        "a.test/clock": (stamped("2020-06-01 12:00:00"), stamped("2021-06-01 12:00:00")),
        "a.test/edited": (article("edited"), article("edited", extra=f"<p>{prose('news')}</p>")),
        "a.test/undone": (article("undone"), article("other"), article("undone")),
        "a.test/blocked": (article("blocked"), wall),
        "a.test/gone": (article("gone"), gone),
        "a.test/twin": (article("gone"),),
        "a.test/brief": (None, article("brief"), gone),
        "www.b.test/back": (article("back"), gone, article("back")),
        "www.b.test/new": (None, None, article("new")),
    }
    records = [
        captured(f"http://{name}", f"{2020 + number}-06-01", block)
        for name, blocks in versions.items()
        for number, block in enumerate(blocks)
        if block
    ]
    return audited(tmp_path_factory.mktemp("history"), records)


def test_since_gives_what_was_added_changed_and_removed(history):
    changes = {paths([record])[0]: record for record in exported(history, "--since", "2021")}
    assert {path: record["change"] for path, record in changes.items()} == {
        "/edited": "changed",
        "/gone": "removed",
        "/twin": "added",
        "/new": "added",
    }
    assert (changes["/gone"]["status"], changes["/gone"]["text"]) == (404, None)
    assert exported(history, "--since", "2022-06-01T13:00:01+01:00") == []


@pytest.mark.parametrize("years", [(2019, 2021), (2021, 2022), (2022, 2023), (2021, 2023)])
@pytest.mark.parametrize("flags", [(), ("--host", "b.test")])
def test_the_changes_turn_one_export_into_the_next(history, years, flags):
    def texts(year):
        records = exported(history, "--before", year, *flags)
        return {r["url"]: r["text"].partition(" Generated")[0] for r in records}

    corpus = texts(years[0])
    for record in exported(history, "--since", years[0], "--before", years[1], *flags):
        assert (record["url"] in corpus) == (record["change"] != "added")
        corpus[record["url"]] = record["text"] and record["text"].partition(" Generated")[0]
    assert {url: text for url, text in corpus.items() if text} == texts(years[1])
    assert corpus


def test_filters(history):
    assert paths(exported(history, "--host", "https://B.test/")) == ["/back", "/new"]
    assert exported(history, "--host", "ww.b.test") == []
    assert paths(exported(history, "--host", "b.test", "--exclude", "/b[a-z]{1,3}$")) == ["/new"]
    assert paths(exported(history, "--latest", "--kind", "error")) == [
        "/blocked",
        "/brief",
        "/gone",
    ]
    assert paths(exported(history, "--after", "2022")) == ["/back", "/new", "/same", "/undone"]
    assert not [r for r in exported(history, "--all", "--drop", "error") if not r["ok"]]


@pytest.mark.parametrize("flag", ["-o", "--rejects"])
@pytest.mark.parametrize(
    "name",
    [
        "c/labels.jsonl",
        "c/exclusions.json",
        "c/models/current.json",
        "other/labels.jsonl",
        "link.jsonl",
    ],
)
def test_no_collections_own_file_is_overwritten(serve, tmp_path, flag, name):
    for folder in ("c", "other"):
        run_crawl(serve({"/": page()}).url, collection=tmp_path / folder)
    (tmp_path / "link.jsonl").symlink_to(tmp_path / "c/labels.jsonl")
    assert "own files" in invoke("export", tmp_path / "c", flag, tmp_path / name, status=2).stderr
    assert not (tmp_path / name).exists()


def test_the_draft_of_a_killed_export_goes_with_the_next_and_a_live_one_stays(serve, tmp_path):
    run_crawl(serve({"/": page()}).url, collection=tmp_path / "c")
    (out := tmp_path / "out").mkdir()
    killed = """if True:
        import os, pathlib, sys
        from crawlsift.writers.files import new_file
        with new_file(pathlib.Path(sys.argv[1])):
            os.kill(os.getpid(), 9)"""
    subprocess.run([sys.executable, "-c", killed, out / "monday.jsonl"], check=False)
    (out / ".tuesday.jsonl.123.partial").touch()
    (out / "mine.partial").mkdir()
    assert len(list(out.iterdir())) == 3
    with new_file(out / "live.jsonl"):
        invoke("export", tmp_path / "c", "-o", out / "tuesday.jsonl")
    assert sorted(file.name for file in out.iterdir()) == [
        "live.jsonl",
        "mine.partial",
        "tuesday.jsonl",
    ]


def test_a_writer_that_has_yet_to_take_its_lock_is_left_alone(tmp_path):
    (lock := tmp_path / "a.csv.1.partial/crawlsift.lock").parent.mkdir()
    lock.touch()
    with new_file(tmp_path / "b.csv") as file:
        file.write(b"b")
    assert lock.exists()
