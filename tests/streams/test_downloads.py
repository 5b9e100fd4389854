"""Remote archives: broken transfers, continuing, reading again, and credentials."""

import base64
import gzip
import io
import json

import fsspec
import pytest

import crawlsift
from crawlsift.features.review.service import ReviewService
from crawlsift.streams.addresses import public_name, without_secrets
from tests.support.archives import warc_record
from tests.support.downloads import cutting_relay
from tests.support.needs import require
from tests.support.nginx import NGINX, free_port, running_nginx
from tests.support.prose import article
from tests.support.running import exported, invoke, unused_port


def streamed(*arguments, status=0):
    result = invoke("audit", *arguments, "--workers=0", "--json", status=status)
    result.urls = [json.loads(line)["url"] for line in result.stdout.splitlines()]
    result.summary = json.loads(next(x for x in result.stderr.splitlines() if x.startswith("{")))
    return result


def collected(source, folder, *flags, status=0):
    result = invoke("audit", source, "-c", folder, *flags, "--workers=0", "--json", status=status)
    return json.loads(result.stdout)


@pytest.fixture
def nginx(archive, tmp_path):
    require(NGINX, "nginx is not installed")
    (tmp_path / "a.warc.gz").write_bytes(archive.data)
    (tmp_path / "users").write_text("reader:{PLAIN}hunter2secret")
    port = free_port()
    servers = f"""server {{
        listen 127.0.0.1:{port}; root {tmp_path};
        location /no-ranges/ {{ alias {tmp_path}/; max_ranges 0; }}
        location /private/ {{
            alias {tmp_path}/; auth_basic private; auth_basic_user_file {tmp_path}/users;
        }}
        location /moved {{ return 302 /a.warc.gz; }}
    }}"""
    with running_nginx(servers, [("127.0.0.1", port)]):
        yield port


@pytest.mark.parametrize("path", ["a.warc.gz", "no-ranges/a.warc.gz"])
def test_a_broken_download_from_nginx_is_taken_up_again(nginx, archive, path):
    with cutting_relay(nginx, [2000, 3000]) as (port, requests):
        result = streamed(f"http://127.0.0.1:{port}/{path}")
    assert (result.urls, result.summary["damage"]) == (archive.urls, [])
    assert [b"Range: bytes=" in request for request in requests] == [False, True, True]


@pytest.mark.parametrize("folder", ["", "no-ranges/"])
def test_a_remote_wacz_is_checked_and_its_records_are_read_again(nginx, archive, tmp_path, folder):
    collected(f"http://127.0.0.1:{nginx}/moved", tmp_path / "first")
    invoke("export", tmp_path / "first", "-o", tmp_path / "a.wacz")
    summary = collected(f"http://127.0.0.1:{nginx}/{folder}a.wacz", tmp_path / "second")
    assert (summary["damage"], summary["signatures"][0]["status"]) == ([], "absent")
    records = exported(tmp_path / "second", "--markdown")
    assert [record["url"] for record in records if record["markdown"]] == archive.urls


def test_credentials_work_and_are_neither_stored_nor_shown(nginx, tmp_path, monkeypatch):
    place, folder = f"127.0.0.1:{nginx}/private/a.warc.gz", tmp_path / "c"
    monkeypatch.setenv("HOME", str(tmp_path))
    url = f"http://reader:hunter2secret@{place}?X-Amz-Signature=hunter2secret"
    said = invoke("audit", url, "-c", folder, "--workers=0").output
    said += streamed(url.replace("reader", "stranger"), status=1).output
    refusal = invoke("export", folder, "--markdown", status=4)
    assert f"http://{place} cannot be read again: the server answered 401" in refusal.stderr
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"hunter2" not in stored + (said + refusal.output).encode()
    assert base64.b64encode(b"reader:hunter2secret") not in stored
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login reader password hunter2secret\n")
    assert all(record["markdown"] for record in exported(folder, "--markdown"))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://token@a.test/a.warc?download=1", "https://a.test/a.warc?download=1"),
        ("https://me:p@ss@a.test:8/a@b.warc?token=x&sig=y", "https://a.test:8/a@b.warc"),
        ("simplecache::ftp://me:secret@a.test/a.warc", "simplecache::ftp://a.test/a.warc"),
        ("zip://a.warc::http://me:secret@a.test/a.zip", "zip://a.warc::http://a.test/a.zip"),
        ("abfs://container@account.test/a.warc", "abfs://container@account.test/a.warc"),
    ],
)
def test_a_name_is_a_url_without_its_secrets(url, name):
    assert public_name(url) == name == public_name(name)


def test_unknown_parameters_tell_files_apart_without_being_shown(server, tmp_path):
    names = {public_name(f"http://a.test/get?item={item}") for item in ("sesame1", "sesame2")}
    assert len(names) == 2
    assert "sesame" not in str(names)
    assert "s3same" not in without_secrets("530 s3same is wrong", "ftp://me:s3same@a.test/a")
    assert "s3/same" not in invoke("audit", "http://me:s3/same@a.test/a.warc", status=2).output
    collected(f"{server.url}?item=sesame", tmp_path)
    assert "may be secret" in invoke("export", tmp_path, "--markdown", status=4).stderr


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_download_that_stays_broken_fails_with_its_offset_and_is_continued(
    server, make_archive, tmp_path, has_ranges
):
    archive = make_archive("a.test", 20)
    server.files["/a.warc.gz"] = archive.data
    end = len(b"".join(archive.members[:16]))  # Between two records, where no reader would notice.
    server.has_ranges, server.cut = has_ranges, lambda _: end
    summary = collected(server.url, tmp_path, status=1)
    assert [(each["file"], each["offset"]) for each in summary["unfinished"]] == [(server.url, end)]
    assert (summary["damage"], 0 < summary["pages"] <= 16) == ([], True)
    server.cut = lambda _: None
    assert collected(server.url, tmp_path)["unfinished"] == []
    assert [record["url"] for record in exported(tmp_path, "--all")] == archive.urls


def test_a_broken_download_writes_no_file_and_raises_in_the_library(server, tmp_path):
    server.cut = lambda _: 3000
    (tmp_path / "a.jsonl").write_text("old")
    result = streamed(server.url, "-o", tmp_path / "a.jsonl", status=1)
    assert "offset 3000" in result.stderr
    assert "was not written" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(crawlsift.CrawlsiftError, match="offset 3000"):
        list(crawlsift.audit(server.url, workers=0))


def test_busy_servers_many_breaks_and_missing_lengths_cost_no_page(server, archive):
    server.refusals, server.cut = [503, 429], lambda start: start + 900
    assert streamed(server.url).urls == archive.urls
    server.has_lengths = server.has_ranges = False
    cuts = iter([len(b"".join(archive.members[:7]))])
    server.cut = lambda _: next(cuts, None)
    assert streamed(server.url).urls == archive.urls


@pytest.mark.parametrize("has_etags", [True, False])
def test_two_versions_of_a_file_are_never_joined(server, archive, has_etags):
    old = server.files["/a.warc"] = b"".join(archive.records)

    def cut(start):
        server.files["/a.warc"] = old.replace(b"The", b"One")
        return None if start else 5000

    server.has_etags, server.cut = has_etags, cut
    result = streamed(f"{server.origin}/a.warc", status=1)
    assert "has changed" in result.summary["unfinished"][0]["message"]
    assert result.summary["damage"] == []


def test_a_file_that_is_cut_on_its_server_is_damaged(server, archive):
    server.files["/a.warc.gz"] = archive.data[:-50]
    summary = streamed(server.url, status=4).summary
    assert (len(summary["damage"]), summary["unfinished"]) == (1, [])


def test_a_missing_file_fails_the_audit_but_not_the_other_sources(server, archive):
    dead = f"http://127.0.0.1:{unused_port()}/b.warc"
    result = streamed(f"{server.origin}/none.warc.gz", dead, server.url, status=1)
    assert result.urls == archive.urls
    assert "answered 404" in result.summary["unfinished"][0]["message"]
    assert (server.gets("/none.warc.gz"), result.summary["unfinished"][1]["file"]) == ([0], dead)


def test_a_finished_file_is_read_again_only_if_it_has_changed(
    server, make_archive, tmp_path, store
):
    for _ in range(2):
        assert collected(server.url, tmp_path, *["--store", store] * bool(store))["pages"] == 12
    assert server.gets("/a.warc.gz") == [0]
    server.files["/a.warc.gz"] = make_archive("b.test", 2).data
    assert collected(server.url, tmp_path)["pages"] == 14
    assert collected(tmp_path, tmp_path)["pages"] == 14
    assert server.gets("/a.warc.gz") == [0, 0, 0]


def test_later_readers_share_one_download_or_say_why_they_have_none(server, archive, tmp_path):
    collected(server.url, tmp_path / "c")
    invoke("export", tmp_path / "c", "-o", tmp_path / "out.warc")
    assert (tmp_path / "out.warc").read_bytes().endswith(b"".join(archive.records))
    assert server.gets("/a.warc.gz") == [0, 0]
    assert server.url in invoke("export", tmp_path / "c", "--format=cdxj").stdout
    review, record_id = ReviewService(tmp_path / "c"), exported(tmp_path / "c")[0]["id"]
    assert review.detail(record_id)["blocks"]
    server.requests.clear()
    server.refusals = [503] * 100
    assert "answered 503" in invoke("export", tmp_path / "c", "--markdown", status=4).stderr
    assert len(server.requests) == 3
    assert "answered 503" in review.detail(record_id)["why_gone"]


def test_segments_are_joined_across_downloads_and_within_a_pipe(server):
    block, url = article("long"), "http://a.test/long"
    rest = {"WARC_Segment_Origin_ID": "<urn:x:1>", "WARC_Segment_Total_Length": len(block)}
    parts = {
        "/1.warc": warc_record(url, block[:300], WARC_Segment_Number=1, WARC_Record_ID="<urn:x:1>"),
        "/2.warc": warc_record(url, block[300:], "continuation", WARC_Segment_Number=2, **rest),
    }
    server.files |= parts
    for sources in ([server.origin + path for path in parts], io.BytesIO(b"".join(parts.values()))):
        pages = crawlsift.audit(sources, workers=0)
        assert ([page.ok for page in pages], pages.summary["damage"]) == ([True], [])


def test_fsspec_reads_archives_and_their_lists(archive, tmp_path):
    folder = f"memory://{tmp_path.name}/crawl"
    memory = fsspec.filesystem("memory")
    memory.pipe(f"{folder}/a.warc.gz", archive.data)
    memory.pipe(f"{folder}/warc.paths.gz", gzip.compress(b"crawl/a.warc.gz\n"))
    collected(f"{folder}/warc.paths.gz", tmp_path)
    assert [r["url"] for r in exported(tmp_path, "--markdown") if r["markdown"]] == archive.urls
    for url, cause in ((f"{folder}/b.warc", "no such file"), ("nope://a/b.warc", "not known")):
        assert cause in streamed(url, status=1).stderr
