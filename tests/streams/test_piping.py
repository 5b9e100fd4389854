"""An audit without a collection: from pipes and open files, to standard output or a file."""

import io
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import urllib.request

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import crawlsift
from crawlsift.cli import main
from crawlsift.cli.warnings import Warnings
from crawlsift.engine import archive_source
from crawlsift.engine import audit as audit_engine
from crawlsift.streams import pipes, spool
from crawlsift.warc.sources import SourceError
from tests.support.archives import gzipped, warc_record
from tests.support.needs import require
from tests.support.prose import article, prose
from tests.support.running import exported, invoke, printed
from tests.support.server import html, reply, text_file

AUDIT = [sys.executable, "-m", "crawlsift", "audit", "--workers=0"]
PITCH = "<p>Subscribe to our letter, and get the best stories of the valley every week.</p>"


def piped(data, *flags, status=0):
    result = CliRunner().invoke(main, ["audit", "-", "--workers=0", *map(str, flags)], input=data)
    assert result.exit_code == status, result.output
    result.records = list(map(json.loads, result.stdout.splitlines()))
    return result


def urls(records):
    return [record["url"] for record in records]


@pytest.fixture
def mixed(tmp_path):
    pages = {f"{n}": article(n, extra=PITCH) for n in range(8)} | {
        "copy": article(0, extra=PITCH),
        "gone": reply(html(title="Not found"), 404),
        "hidden": article("hidden", extra=PITCH, head='<meta name="robots" content="noindex">'),
    }
    pages["robots.txt"] = text_file("User-agent: GPTBot\nDisallow: /")
    path = tmp_path / "mixed.warc.gz"
    records = [warc_record(f"http://a.test/{name}", block) for name, block in pages.items()]
    path.write_bytes(b"".join(gzipped(records)))
    return path


def test_a_stream_has_the_records_of_the_export_but_for_what_they_lack(mixed, tmp_path):
    invoke("audit", mixed, "-c", tmp_path / "c", "--workers=0")
    expected = [record | {"missing": None} for record in exported(tmp_path / "c", "--markdown")]
    assert printed("audit", mixed, "--workers=0", "--markdown") == expected
    assert [bool(record["opt_out"]) for record in expected] == [True] * 8
    assert "Subscribe" not in expected[0]["text"]
    result = piped(mixed.read_bytes(), "--markdown", "--json")
    assert [r | {"warc": None} for r in result.records] == [r | {"warc": None} for r in expected]
    summary = json.loads(result.stderr.splitlines()[-1])
    assert [summary[key] for key in ("pages", "written", "duplicates", "noindex")] == [11, 8, 1, 1]


def test_what_is_written_stands_for_later_copies_and_no_text_is_lost(monkeypatch):
    monkeypatch.setattr(audit_engine, "_LOOKAHEAD", 2)
    captures = [
        ("a", "2020", article("first")),
        ("b", "2020", article("other")),
        ("older-copy", "2019", article("first")),
        ("a", "2021", article("first")),
        ("b", "2021", article("edited")),
    ]
    data = b"".join(warc_record(f"http://a.test/{n}", b, date=f"{y}-01-01") for n, y, b in captures)
    result = piped(data)
    assert [url[14:] for url in urls(result.records)] == ["a", "b", "b"]
    assert "later records showed 1 written page to be junk or out of date" in result.stderr


def test_each_batch_is_reviewed_while_the_next_is_being_analysed(make_archive, monkeypatch):
    monkeypatch.setattr(archive_source, "_MOST_HELD_BYTES", 7000)
    archive = make_archive("a.test", 60)
    judged = []
    monkeypatch.setattr(Warnings, "consider", lambda _, event: judged.append(event.url))
    assert urls(piped(archive.data, "--workers=1").records) == judged == archive.urls


def test_curl_and_jq_work_at_either_end(server, archive):
    require(shutil.which("jq") and shutil.which("curl"), "jq or curl is not installed")
    line = f"curl -fsS {server.url} | {shlex.join(AUDIT[:-1])} - | jq -r .url"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, archive.urls)
    assert "12 of 12 ok" in done.stderr


@pytest.mark.parametrize(("end", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("reader", 0)])
def test_pages_come_while_the_pipe_is_open_and_nothing_stays(make_archive, tmp_path, end, status):
    members = make_archive("a.test", 30).members
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*AUDIT, "-"], **streams, bufsize=0, env=env, cwd=tmp_path) as process:
        process.stdin.write(b"".join(members[:10]))
        assert json.loads(process.stdout.readline())["url"] == "http://a.test/0"
        if end == "reader":
            process.stdout.close()
            process.stdin.write(b"".join(members[10:]))
        else:
            process.send_signal(getattr(signal, end))
        assert process.wait(100) == status
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


def test_the_output_may_be_a_file_or_shards(mixed, tmp_path):
    result = invoke("audit", mixed, "--workers=0", "-o", tmp_path / "a.parquet", "--shard-size=4kB")
    assert (result.stdout, pq.read_table(tmp_path / "a.parquet").num_rows) == ("", 8)
    assert f"Wrote 8 pages to {tmp_path / 'a.parquet'}" in result.stderr


def test_a_collection_alone_is_scored_again_and_with_an_output_it_is_only_read(mixed, tmp_path):
    invoke("audit", mixed, "-c", tmp_path / "c", "--workers=0")
    assert "10 of 11 ok" in invoke("audit", tmp_path / "c", "--workers=0").stdout
    assert len(printed("audit", tmp_path / "c", "-o", "-", "--workers=0")) == 8


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-o", "a.wacz"], "needs a collection"),
        (["-o", "a.jsonl", "-c", "c"], "`crawlsift export` writes"),
        (["-"], "only once"),
        (["--browser"], "save standard input first"),
    ],
)
def test_what_a_stream_cannot_do_is_refused(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in piped(b"", *flags, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_cut_pipe_or_an_error_page_is_no_success(archive):
    result = piped(archive.data[:-100], status=4)
    assert urls(result.records) == archive.urls[:-1]
    assert f"standard input, offset {len(archive.data) - len(archive.members[-1])}" in result.stderr
    assert "a web page, not an archive" in piped(html("Not found").encode(), status=1).stderr
    assert "the file is empty" in piped(b"", status=1).stderr


def test_two_pipes_fill_one_collection_which_says_why_it_has_no_markdown(make_archive, tmp_path):
    for host in ("a.test", "b.test"):
        CliRunner().invoke(
            main, ["audit", "-", "-c", tmp_path, "--workers=0"], input=make_archive(host, 3).data
        )
    files = [record["warc"]["file"] for record in exported(tmp_path)]
    assert files == ["standard input"] * 3 + ["standard input (2)"] * 3
    assert "came through a pipe" in invoke("export", tmp_path, "--markdown", status=4).stderr
    assert "since it was a pipe" in invoke("audit", tmp_path, status=1).stderr


class Trickle:
    """Has nothing but ``read``, which gives a few bytes."""

    def __init__(self, data, seed=0):
        self._data, self._chance = io.BytesIO(data), random.Random(seed)

    def read(self, size):
        return self._data.read(min(size, self._chance.randint(1, 700)))


def test_the_library_reads_open_files_and_leaves_them_open(archive, tmp_path):
    (tmp_path / "a.bin").write_bytes(archive.data)
    invoke("audit", tmp_path / "a.bin", "-c", tmp_path / "c", "--workers=0")
    invoke("export", tmp_path / "c", "-o", tmp_path / "a.wacz")
    packings = (archive.data, b"".join(archive.records), (tmp_path / "a.wacz").read_bytes())
    with (tmp_path / "a.bin").open("rb") as file:
        for source in (file, [io.BytesIO(archive.data)], *map(Trickle, packings)):
            pages = crawlsift.audit(source, workers=0)
            assert [page.url for page in pages if page.markdown] == archive.urls
            assert pages.summary["damage"] == []
        assert not file.closed
    with pytest.raises(crawlsift.UsageError, match="rb"):
        crawlsift.audit(io.StringIO("WARC/1.0"))


def test_a_response_that_breaks_off_between_records_is_an_error(server, archive):
    server.cut = lambda _: len(b"".join(archive.members[:5]))
    with (
        urllib.request.urlopen(server.url) as response,
        pytest.raises(crawlsift.CrawlsiftError, match=f"offset {server.cut(0)}: reading failed"),
    ):
        list(crawlsift.audit(response, workers=0))


@pytest.mark.parametrize("seed", range(4))
def test_a_pipe_finds_the_pages_and_the_damage_that_a_file_does(archive, tmp_path, seed):
    chance = random.Random(seed)
    data = bytearray(archive.data if seed % 2 else b"".join(archive.records))
    for _ in range(3):
        place = chance.randrange(100, len(data))
        del data[place : place + chance.randint(1, 400)]
    (tmp_path / "a.bin").write_bytes(data)
    findings = []
    for source in (tmp_path / "a.bin", Trickle(data, seed)):
        pages = crawlsift.audit(source, workers=0)
        read = [(page.url, page.text) for page in pages]
        findings.append((read, [damage["offset"] for damage in pages.summary["damage"]]))
    assert findings[0] == findings[1]
    assert findings[0][1]


def test_a_spool_keeps_its_start_and_the_latest_and_never_gives_wrong_bytes(monkeypatch):
    monkeypatch.setattr(spool, "_BLOCK_SIZE", 100)
    monkeypatch.setattr(spool, "CAPACITY", 1000)
    monkeypatch.setattr(pipes, "_PIECE_SIZE", 150)
    data, chance = prose(0, 400).encode(), random.Random(0)
    with pipes.Pipe("a", Trickle(data)).open() as buffered:
        file = buffered.raw
        for front in range(0, len(data), 200):
            for offset in (front, 0, max(front - chance.randrange(300), 0)):
                file.seek(offset)
                assert data.startswith(piece := file.read(50), offset)
                assert piece
        file.seek(5000)
        with pytest.raises(SourceError, match="has gone by"):
            file.read(1)
