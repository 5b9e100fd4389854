"""Exports for corpus builders: zstd, shards, and several collections as one."""

import csv
import gzip
import json
import shutil
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from crawlsift.wire.compression import zstd
from tests.support.needs import require
from tests.support.outputs import audited, captured
from tests.support.prose import article
from tests.support.running import exported, invoke
from tests.support.server import html, reply


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    records = [captured(f"http://a.test/{n}", "2020-01-01", article(n)) for n in range(150)]
    return audited(tmp_path_factory.mktemp("many"), records)


def urls_in(path):
    if path.suffix == ".parquet":
        return pq.read_table(path)["url"].to_pylist()
    opener = {".gz": gzip.open, ".zst": zstd.open}.get(path.suffix, open)
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        records = csv.DictReader(file) if ".csv" in path.name else map(json.loads, file)
        return [record["url"] for record in records]


@pytest.mark.parametrize("flags", [[], ["--host", "none.test"]])
def test_the_zstd_command_reads_an_export_even_without_records(many, tmp_path, flags):
    require(shutil.which("zstd"), "zstd is not installed")
    invoke("export", many, "-o", tmp_path / "a.jsonl.zst", *flags)
    unpacked = subprocess.check_output(["zstd", "-dc", tmp_path / "a.jsonl.zst"])
    assert unpacked == invoke("export", many, *flags).stdout_bytes


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.zst", "csv.gz", "parquet"])
def test_shards_have_their_size_and_hold_each_record_once(many, tmp_path, ending):
    invoke("export", many, "-o", tmp_path / f"corpus.{ending}", "--shard-size", "12kB")
    shards = sorted((tmp_path / f"corpus.{ending}").iterdir())
    assert [each.name for each in shards[:2]] == [f"part-0000{n}.{ending}" for n in (0, 1)]
    assert [url for each in shards for url in urls_in(each)] == [r["url"] for r in exported(many)]
    if ending != "parquet":  # Its footer comes on top.
        assert all(10_800 <= each.stat().st_size <= 14_000 for each in shards[:-1])


def test_a_repeated_export_leaves_no_old_shard_and_spares_other_files(many, tmp_path):
    folder = tmp_path / "corpus"
    invoke("export", many, "-o", folder, "--shard-size", "10kB")
    invoke("export", many, "-o", folder, "--shard-size", "1GB", "--format", "csv")
    assert [path.name for path in tmp_path.rglob("*")] == ["corpus", "part-00000.csv"]
    (folder / "notes.txt").touch()
    refusal = invoke("export", many, "-o", folder, "--shard-size", "10kB", status=1)
    assert "holds notes.txt" in refusal.stderr
    assert len(list(folder.iterdir())) == 2


DYING_EXPORT = """
import itertools, os, sys
from crawlsift.cli import main
from crawlsift.page import Page

calls, to_dict = itertools.count(), Page.to_dict
def dying(page):
    if next(calls) == 100:
        os.kill(os.getpid(), int(sys.argv[1]))
    return to_dict(page)
Page.to_dict = dying
main(sys.argv[2:])
"""


@pytest.mark.parametrize("death", [signal.SIGTERM, signal.SIGKILL])
def test_an_export_that_dies_leaves_the_old_shards_and_no_new_one(many, tmp_path, death):
    command = ["export", many, "-o", tmp_path / "corpus.jsonl", "--shard-size"]
    invoke(*command, "1GB")
    died = subprocess.run([sys.executable, "-c", DYING_EXPORT, str(death.value), *command, "10kB"])
    assert died.returncode in (128 + death, -death)
    assert [len(urls_in(path)) for path in tmp_path.rglob("part-*.jsonl")] == [150]
    invoke(*command, "10kB")
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.jsonl"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shard-size", "1MB"], "name it with -o"),
        (["-o", "a.jsonl", "--shard-size", "500"], "counts bytes"),
        (["-o", "a.jsonl", "--shard-size", "big"], "--shard-size: 'big' is not a size"),
        (["-o", "a.wacz", "--shard-size", "1MB"], "not for wacz"),
        (["-o", "a", "--shard-size", "1MB", "--rejects", "a/b.jsonl"], "pass for a shard"),
        (["-o", "a.warc.zst"], "leave out .zst"),
    ],
)
def test_what_cannot_be_written_is_refused(many, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in invoke("export", many, *flags, status=2).stderr
    assert not list(tmp_path.iterdir())


def story(name, last_line):
    return article(name, title=name, extra=f"<p>{last_line}</p>")


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    first = {
        "a.test/own": article("own"),
        "a.test/exact": article("exact"),
        "a.test/near": story("near", "Last updated 2020-01-01 10:15"),
        "a.test/ruling": story("ruling", "The court finds that the appeal is granted in full."),
        "a.test/edited": article("old text"),
        "a.test/old-text-too": article("old text"),
        "a.test/deleted": article("deleted"),
        "a.test/down": article("down"),
        "a.test/own-copy": article("own"),
    }
    second = {
        "b.test/exact": article("exact"),
        "b.test/near": story("near", "Last updated 2021-03-04 18:40"),
        "b.test/ruling": story("ruling", "The court finds that the appeal is denied in full."),
        "a.test/edited": article("new text"),
        "a.test/deleted": reply(html(title="Not found"), 404),
        "a.test/down": reply(html(title="Service unavailable"), 503),
    }
    return [
        audited(folder / date, [captured(f"http://{url}", date, pages[url]) for url in pages])
        for date, pages in (("2020-01-01", first), ("2021-01-01", second))
    ]


def places(records):
    return {record["url"].removeprefix("http://"): record for record in records}


def test_several_collections_give_each_text_once_with_reasons_for_the_rest(two, tmp_path):
    kept = exported(*two, "--rejects", tmp_path / "rejects.jsonl")
    assert [(r["url"][7:], two.index(type(tmp_path)(r["collection"]))) for r in kept] == [
        *((f"a.test/{name}", 0) for name in ("own", "exact", "near", "ruling", "down")),
        ("b.test/ruling", 1),
        ("a.test/edited", 1),
        ("a.test/old-text-too", 0),  # Its own collection had it as a duplicate of /edited.
    ]
    rejects = list(map(json.loads, (tmp_path / "rejects.jsonl").read_text().splitlines()))
    assert sorted((r["url"][7:], r["rejected"]) for r in rejects if r["ok"]) == [
        ("a.test/deleted", "gone"),
        ("a.test/edited", "superseded"),
        ("a.test/own-copy", "duplicate"),
        ("b.test/exact", "duplicate"),
        ("b.test/near", "duplicate"),
    ]
    assert places(rejects)["b.test/near"]["duplicate_of"] == places(kept)["a.test/near"]["id"]
    assert len(kept) + len(rejects) == 15


def test_the_first_collection_wins_and_a_filter_costs_no_text(two):
    assert "a.test/exact" not in places(exported(*reversed(two)))
    assert {"b.test/exact", "b.test/near"} < set(places(exported(*two, "--host", "b.test")))
    assert "a.test/deleted" in places(exported(*two, "--before", "2020-06"))


def test_a_copy_of_a_collection_adds_nothing(two, tmp_path):
    copy = shutil.copytree(two[0], tmp_path / "copy")
    assert [r["id"] for r in exported(two[0], copy)] == [r["id"] for r in exported(two[0])]
    assert exported(two[0], two[0]) == exported(two[0])


def test_other_selections_and_formats_of_several_collections(two, tmp_path):
    assert len(exported(*two, "--all")) == 15
    assert places(latest := exported(*two, "--latest"))["a.test/down"]["status"] == 503
    assert len(latest) == 12
    assert all(record["markdown"] for record in exported(*two, "--markdown"))
    for flags in (["-o", tmp_path / "a.wacz"], ["--since", "2020"]):
        assert "one collection at a time" in invoke("export", *two, *flags, status=2).stderr
