"""Lists of archives."""

import gzip
import io
import json

import pytest

import crawlsift
from tests.support.running import exported, invoke, printed

CRAWL = "crawl-data/CC-MAIN-2026-04"
PATHS = [f"{CRAWL}/segments/1.{n}/warc/part-{n}.warc.gz" for n in range(6)]


@pytest.fixture
def parts(make_archive):
    return {path: make_archive(f"{n}.test", 2) for n, path in enumerate(PATHS)}


@pytest.fixture
def expected(parts):
    return [url for part in parts.values() for url in part.urls]


@pytest.fixture
def common_crawl(server, parts):
    server.files = {f"/{path}": part.data for path, part in parts.items()}
    server.files[f"/{CRAWL}/warc.paths.gz"] = gzip.compress("\n".join(PATHS).encode())
    server.url = f"{server.origin}/{CRAWL}/warc.paths.gz"
    return server


def urls_of(source):
    return [record["url"] for record in printed("audit", source, "--workers=0")]


def test_continuing_a_list_asks_only_for_what_is_not_finished(common_crawl, expected, tmp_path):
    command = ["audit", common_crawl.url, "-c", tmp_path, "--workers=0", "--json"]
    data = common_crawl.files.pop(f"/{PATHS[3]}")
    assert json.loads(invoke(*command, status=1).stdout)["pages"] == 10
    common_crawl.files[f"/{PATHS[3]}"] = data
    common_crawl.requests.clear()
    assert json.loads(invoke(*command).stdout)["pages"] == 12
    assert [path[1:] for _, path, _ in common_crawl.requests[1:]] == [PATHS[3]]
    assert sorted(r["url"] for r in exported(tmp_path, "--markdown") if r["markdown"]) == expected


@pytest.mark.parametrize("place", ["/lists/mine.txt", "/mine", f"/{CRAWL}/mine.txt"])
def test_paths_may_start_at_the_root_or_at_the_list(common_crawl, expected, place):
    lines = [path.removeprefix(f"{CRAWL}/") if CRAWL in place else path for path in PATHS]
    common_crawl.files[place] = "\n".join(lines).encode()
    assert urls_of(common_crawl.origin + place) == expected


def test_a_list_of_urls_may_come_through_a_pipe(common_crawl, expected):
    listing = "".join(f"{common_crawl.origin}/{path}\n" for path in PATHS * 2).encode()
    assert [page.url for page in crawlsift.audit(io.BytesIO(listing), workers=0)] == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("path\n# January\n\n" + text.replace("\n", " ,\n")).encode("utf-8-sig"),
        lambda text: "\r".join(f'"{line}"' for line in text.splitlines()).encode(),
    ],
)
def test_a_local_list_is_read_as_it_was_saved(parts, expected, tmp_path, save):
    for path, part in parts.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_bytes(part.data)
    (tmp_path / CRAWL / "warc.paths").write_bytes(save("\n".join(PATHS)))
    assert urls_of(tmp_path / CRAWL / "warc.paths") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n".join(PATHS).encode(), "are not here. If they lie on a server"),
        (gzip.compress("\n".join(PATHS).encode())[:-12], "is damaged"),
        (b"a.warc\nand the rest", "line 2: this is no archive's path"),
        (b"path,size\na.warc,12", "no other columns"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(tmp_path, content, message):
    (tmp_path / "list").write_bytes(content)
    assert message in invoke("audit", tmp_path / "list", status=2).stderr


def test_an_accent_may_be_spelt_either_way(archive, tmp_path):
    (tmp_path / "caf\u00e9.warc.gz").write_bytes(archive.data)
    (tmp_path / "list").write_text("cafe\u0301.warc.gz", "utf-8")
    assert urls_of(tmp_path / "list") == archive.urls


def test_a_remote_list_cannot_name_files_of_this_machine(server, archive, tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(archive.data)
    server.files["/uri"] = (tmp_path / "a.warc.gz").as_uri().encode()
    server.files["/path"] = bytes(tmp_path / "a.warc.gz")
    assert "another protocol" in invoke("audit", f"{server.origin}/uri", status=2).stderr
    assert "answered 404" in invoke("audit", f"{server.origin}/path", status=1).stderr


def test_a_server_that_is_down_is_not_asked_for_every_file(common_crawl, tmp_path):
    (tmp_path / "list").write_text("\n".join(f"{common_crawl.origin}/{path}" for path in PATHS))
    common_crawl.refusals = [503] * 100
    assert "the rest was not tried" in invoke("audit", tmp_path / "list", status=1).stderr
    assert len({path for _, path, _ in common_crawl.requests}) == 3
