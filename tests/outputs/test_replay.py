"""Exported archives, as warcio, py-wacz and pywb see them."""

import gzip
import json
import re
import subprocess
import zipfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from warcio.archiveiterator import ArchiveIterator

from crawlsift import audit
from crawlsift.capture import Capture
from crawlsift.page import WarcLocation
from crawlsift.writers import cdxj
from tests.support.outputs import audited, captured
from tests.support.prose import article, prose
from tests.support.pywb import wayback
from tests.support.running import exported, invoke, unused_port
from tests.support.server import reply


def responses(path):
    with path.open("rb") as file:
        return [
            (record.rec_type, record.rec_headers["WARC-Target-URI"], record.content_stream().read())
            for record in ArchiveIterator(file)
        ][1:]


def test_a_warc_holds_the_kept_pages_and_what_they_need(crawl, tmp_path):
    invoke("export", crawl.collection, "-o", tmp_path / "a.warc.gz")
    found = responses(tmp_path / "a.warc.gz")
    assert sorted(url.removeprefix(crawl.origin) for _, url, _ in found) == [
        *("/", "/a", "/back.png", "/de", "/hidden", "/moved.png", "/new", "/old", "/paper.zip"),
        *("/same.png", "/style.css"),
    ]
    assert [(kind, body) for kind, _, body in found].count(("response", b"pixels")) == 2
    again = {page.id: page.text for page in audit(tmp_path / "a.warc.gz", workers=0)}
    assert {r["id"]: r["text"] for r in exported(crawl.collection)}.items() <= again.items()
    invoke("export", crawl.collection, "-o", tmp_path / "a.warc")
    packed = (tmp_path / "a.warc.gz").read_bytes()
    assert gzip.decompress(packed) == (tmp_path / "a.warc").read_bytes()


def test_a_304_is_exported_as_the_page_that_it_vouches_for(tmp_path):
    url = "http://a.test/"
    visits = [
        captured(url, "2020-01-01", article(1)),
        captured(url, "2021-01-01", reply(status=304)),
    ]
    invoke("export", audited(tmp_path, visits), "-o", tmp_path / "a.warc")
    [page] = audit(tmp_path / "a.warc", workers=0)
    assert (page.status, page.fetched_at.year, page.ok, page.notes) == (200, 2021, True, ())
    refused = invoke("export", tmp_path / "c", "-o", tmp_path / "old.warc.gz", status=2)
    assert "own files" in refused.stderr


def test_other_tools_archives_are_exported_whole(conformance, tmp_path):
    folders = [conformance / "warc" / name for name in ("pywb", "warcio", "py-wacz")]
    small = [path for folder in folders for path in folder.iterdir() if path.stat().st_size < 10**5]
    list(audit(small, collection=tmp_path / "c", workers=0))
    invoke("export", tmp_path / "c", "--all", "-o", tmp_path / "a.wacz")
    pages = audit(tmp_path / "a.wacz", workers=0)
    again = {(page.url, page.title) for page in pages if page.text}
    before = {(r["url"], r["title"]) for r in exported(tmp_path / "c", "--all") if r["text"]}
    assert (again, len(again) > 3, pages.summary["damage"]) == (before, True, [])


def test_py_wacz_validates_the_wacz(crawl, tmp_path, readers):
    invoke("export", crawl.collection, "-o", tmp_path / "a.wacz")
    command = [readers / "wacz", "validate", "-f", tmp_path / "a.wacz"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "WACZ is valid" in result.stdout) == (0, True), result
    with zipfile.ZipFile(tmp_path / "a.wacz") as wacz:
        _, *pages = map(json.loads, wacz.read("pages/pages.jsonl").splitlines())
        assert wacz.getinfo("archive/data.warc.gz").compress_type == zipfile.ZIP_STORED
    assert [page["url"] for page in pages] == [r["url"] for r in exported(crawl.collection)]


@contextmanager
def pywb(readers, folder):
    port = unused_port()

    def get(path):
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    with wayback(readers, folder, port):
        yield get


def test_pywb_replays_pages_with_their_styles(crawl, tmp_path, readers):
    for name in ("a.wacz", "a.cdxj"):
        invoke("export", crawl.collection, "-o", tmp_path / name)
    with zipfile.ZipFile(tmp_path / "a.wacz") as wacz:
        wacz.extractall(tmp_path)
    (tmp_path / "wacz.cdxj").write_bytes(
        gzip.decompress((tmp_path / "indexes/index.cdx.gz").read_bytes())
    )
    collections = {
        "wacz": {"index": "./wacz.cdxj", "archive_paths": "./archive/"},
        "cdxj": {"index": "./a.cdxj", "archive_paths": f"{crawl.collection}/archive/"},
    }
    (tmp_path / "config.yaml").write_text(json.dumps({"collections": collections}))
    with pywb(readers, tmp_path) as get:
        for name in collections:
            status, home = get(f"/{name}/2030mp_/{crawl.origin}/")
            assert (status, prose(("home", 0)) in home) == (200, True)
            style = re.search(rf'href="[^"]*?(/{name}/[^"]*style\.css)"', home)[1]
            assert "color: teal" in get(style)[1]
            for image in ("back.png", "same.png"):
                assert get(f"/{name}/2030im_/{crawl.origin}/{image}") == (200, "pixels")
            assert "Köln" in get(f"/{name}/2030id_/{crawl.origin}/de")[1]
            assert get(f"/{name}/2030mp_/{crawl.origin}/old")[0] == 301
            assert get(f"/{name}/2030mp_/{crawl.origin}/wall")[0] == 404


def test_keys_are_those_of_pywb(readers):
    hosts = ("a.test", "www2.a.test:443", "WWW.www.a.test.", "127.0.0.1:81", "[::1]:81")
    paths = ("/", "/A//b/", "/c%2Fd%20e%25f%2541%zz", "/%7Ea|%C3%A4%23%3F", "/a%2F..%2Fb%2F.")
    paths += (f"/(S({'a' * 24}))/a.aspx",)
    queries = ("", "?", "?b&a=&a-b=1&a", "?Z=%2b+&d%23=%3D%26a", f"?x=1&PHPSESSID={'0' * 32}")
    queries += ("?cfid=1&cftoken=2&y",)
    urls = [f"http://{host}{path}{query}" for host in hosts for path in paths for query in queries]
    script = """if True:
        import sys; from pywb.utils.canonicalize import canonicalize
        print(*map(canonicalize, sys.argv[1:]))"""
    keys = subprocess.check_output([readers / "python", "-c", script, *urls], text=True).split()
    assert list(map(cdxj.surt, urls)) == keys


def test_an_index_that_outgrows_memory_is_sorted_all_the_same(monkeypatch):
    monkeypatch.setattr(cdxj, "_LINES_IN_MEMORY", 7)
    with closing(cdxj.CdxjIndex()) as index:
        for number in range(50):
            capture = Capture(record_id="", url=f"http://a.test/{number * 37 % 50}")
            index.add(capture, WarcLocation("a.warc.gz", number, 1))
        lines = list(index.lines())
    assert (lines, len(lines)) == (sorted(lines), 50)
