"""A collection that has lost WARCs or its state says so, and the remedy that it names works."""

import json
import os
import shutil

import pytest

from tests.support.prose import article
from tests.support.running import archived, exported, invoke, run_crawl, run_recrawl

QUICK = ("--delay", 0, "--workers", 0)


@pytest.fixture
def site(serve):
    def tagged(name, *links):
        page = article(name, *links).replace(b"\r\n", b'\r\nETag: "1"\r\n', 1)
        not_modified = b"HTTP/1.1 304 Not Modified\r\n\r\n"
        return lambda request: not_modified if "if-none-match" in request.headers else page

    return serve({"/": tagged("home", "/a", "/b"), "/a": tagged("a"), "/b": article("b")})


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def cut_while_open(path):
    cut(path)
    path.rename(f"{path}.open")


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (os.remove, "is missing"),
        (lambda path: shutil.rmtree(path.parent), "is missing"),
        (cut, "is cut short"),
        (cut_while_open, "is cut short"),
    ],
)
def test_every_command_names_a_lost_warc(site, tmp_path, harm, words):
    assert run_crawl(site.url, collection=tmp_path).summary["damage"] == []
    [warc] = (tmp_path / "archive").iterdir()
    harm(warc)
    for result in (
        invoke("crawl", site.url, "-c", tmp_path, *QUICK, status=4),
        invoke("recrawl", tmp_path, *QUICK, status=4),
        invoke("audit", tmp_path, "--workers", 0, status=4),
        invoke("report", tmp_path),
        invoke("export", tmp_path),
    ):
        assert all(part in result.output for part in (warc.name, words, "restore the file"))
    assert warc.name in (tmp_path / "reports/report.html").read_text()


def test_a_restored_warc_ends_the_complaint(site, tmp_path):
    run_crawl(site.url, collection=tmp_path)
    (tmp_path / "archive").rename(tmp_path / "away")
    assert len(run_crawl(site.url, collection=tmp_path).summary["damage"]) == 1
    shutil.copytree(tmp_path / "away", tmp_path / "archive", dirs_exist_ok=True)
    assert run_crawl(site.url, collection=tmp_path).summary["damage"] == []


def test_no_capture_refers_to_a_payload_that_is_gone(site, tmp_path, store):
    run_crawl(site.url, collection=tmp_path, store=store)
    shutil.rmtree(tmp_path / "archive")
    site.requests.clear()
    summary = run_recrawl(tmp_path).summary
    assert (summary["recrawl"]["unchanged"], len(summary["damage"])) == (3, 1)
    assert sorted(site.targets) == ["/", "/a", "/b"]
    assert "revisit" not in {record["WARC-Type"] for record in archived(tmp_path)}
    invoke("export", tmp_path, "-o", tmp_path / "all.warc", status=0)


def test_the_warcs_of_other_machines_are_not_missed(site, tmp_path, shared_store):
    run_crawl(site.url, collection=tmp_path / "one", store=shared_store)
    assert run_recrawl(tmp_path / "other", store=shared_store).summary["damage"] == []


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.write_bytes(b"garbage " * 1000),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"x")),
        lambda path: path.write_bytes(b""),
        cut,
        os.remove,
    ],
    ids=["garbage", "overwritten", "empty", "cut", "deleted"],
)
def test_a_damaged_state_names_remedies_that_work(site, tmp_path, harm):
    folder = tmp_path / "crawl"
    crawl = ("crawl", site.url, "-c", folder, *QUICK, "--json")
    invoke(*crawl)
    before = exported(folder)
    harm(folder / "state/collection.sqlite")
    commands = [(name, folder) for name in ("export", "report", "recrawl", "mirrors")]
    # A crawl makes a database that is not there, and so is the remedy itself.
    for command in commands if harm is os.remove else [*commands, crawl, ("audit", folder)]:
        message = invoke(*command, status=1).output
        assert f"Move {folder / 'state'} away" in message
        assert f"crawlsift audit {folder / 'archive'} -c" in message

    site.requests.clear()
    invoke("audit", folder / "archive", "-c", tmp_path / "audit", "--workers", 0)
    (folder / "state").rename(tmp_path / "damaged")
    assert json.loads(invoke(*crawl).stdout)["seeds"][0]["outcome"] == "complete"
    assert not {"/", "/a", "/b"} & set(site.targets)
    for mended in (folder, tmp_path / "audit"):
        assert [record["text"] for record in exported(mended)] == [r["text"] for r in before]
