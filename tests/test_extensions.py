"""The examples as they stand in examples/, and the readers that come with crawlsift."""

import json
import os
import socketserver
import subprocess
import sys
import threading
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from crawlsift import Problem, UsageError, analyze, audit, crawl
from examples.gopher import GopherFetcher, MenuReader
from examples.paywall import PaywallDetector
from tests.support.needs import require
from tests.support.prose import article, prose
from tests.support.running import archived, exported, run_command, run_crawl
from tests.support.server import PROSE, reply

EXAMPLES = Path(__file__).parent.parent / "examples"
NOT_FREE = '<script type="application/ld+json">{"isAccessibleForFree": false}</script>'
TEASER = f"<title>The river</title>{NOT_FREE}<article><p>{PROSE}</p></article>"


@pytest.fixture
def gopher():
    class Hole(socketserver.StreamRequestHandler):
        def handle(self):
            place = "\t".join(map(str, self.server.server_address))
            menu = f"iWelcome\t\t{place}\r\n0River\t/river\t{place}\r\n1Away\t/\taway.test\t70\r\n"
            self.wfile.write((PROSE if self.rfile.readline().strip() else menu).encode())

    with socketserver.TCPServer(("127.0.0.1", 0), Hole) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"gopher://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_another_scheme_is_crawled_archived_and_audited(gopher, tmp_path):
    extensions = [GopherFetcher(), MenuReader()]
    pages = crawl(gopher, extensions=extensions, scope_type="any", delay=0, collection=tmp_path)
    texts = {page.url: page.text for page in pages}
    assert texts == {f"{gopher}/": "Welcome\nRiver\nAway", f"{gopher}/0/river": PROSE}
    assert pages.summary["skipped"] == {"out_of_scope": 1}
    assert [record["WARC-Type"] for record in archived(tmp_path)[1:]] == ["resource"] * 2
    again = audit(tmp_path / "archive", extensions=extensions, workers=0)
    assert {page.url: page.text for page in again} == texts


def test_extensions_may_be_defined_in_the_script_that_uses_them(gopher):
    command = [sys.executable, EXAMPLES / "gopher.py", gopher]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines()[1] == f"{gopher}/0/river en {len(PROSE)}"


def test_a_fetcher_that_fails_costs_its_url():
    class Broken:
        schemes = ("broken",)

        def fetch(self, url, *, timeout, max_size):
            raise KeyError("oops")

    (page,) = crawl("broken://a.test/", extensions=[Broken()])
    assert (page.outcome, page.detail) == ("failed", "KeyError: 'oops'")


def test_a_detector_adds_a_kind():
    assert analyze(TEASER).ok
    page = analyze(TEASER, extensions=[PaywallDetector()])
    assert not page.ok
    assert [(p.kind, p.severity) for p in page.problems] == [("x_paywall", "major")]
    with pytest.raises(UsageError, match="x_"):
        Problem("toll", "major", 1, [])
    with pytest.raises(UsageError, match="no extension"):
        analyze(TEASER, extensions=[print])


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ("x_a", "must yield Problem"),
        (Problem("x_a", "major", 1, [b"bytes"]), "evidence must be str"),
        (Problem("x_a", "major", 7, []), "from 0 to 1"),
    ],
)
def test_a_detectors_slip_costs_one_page_and_is_named(serve, found, cause):
    class Careless:
        def detect(self, page, body):
            return [found] if page.title == "The river" else []

    site = serve({"/": article("home", "/a", "/b"), "/a": reply(TEASER), "/b": article("b")})
    crawled = run_crawl(site.url, extensions=Careless())
    assert [page.reason for page in crawled.pages] == [None, "analysis", None]
    assert "the detector Careless" in crawled["/a"].detail
    assert cause in analyze(TEASER, extensions=Careless()).detail


def test_an_extension_may_print_and_may_be_loaded_from_a_file(serve, tmp_path, monkeypatch):
    (tmp_path / "noisy.py").write_text(
        "import os\n"
        "class Noisy:\n"
        "    def detect(self, page, body):\n"
        "        os.write(1, b'hello')\n"
        "        return []\n"
    )
    spec = spec_from_file_location("noisy", tmp_path / "noisy.py")
    monkeypatch.setitem(sys.modules, "noisy", module := module_from_spec(spec))
    spec.loader.exec_module(module)
    site = serve({"/": article("home")})
    assert run_crawl(site.url, extensions=module.Noisy(), workers=1)["/"].ok
    monkeypatch.syspath_prepend(tmp_path)  # Now a worker can import it.
    assert run_crawl(site.url, extensions=module.Noisy(), workers=1)["/"].ok


def test_an_installed_extension_serves_the_command(serve, tmp_path):
    (package := tmp_path / "paywall-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: paywall\nVersion: 1\n")
    entry = "[crawlsift.extensions]\npaywall = paywall:PaywallDetector\n"
    (package / "entry_points.txt").write_text(entry)
    paths = [str(tmp_path), str(EXAMPLES), os.environ.get("PYTHONPATH", "")]
    site = serve({"/": article("home", "/closed"), "/closed": reply(TEASER)})
    flags = ("-c", tmp_path / "c", "--delay", 0, "--fail-on", "x_paywall>0", "--json")
    result = run_command(
        "crawl", site.url, *flags, env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    )
    assert (result.returncode, json.loads(result.stdout)["problems"]) == (3, {"x_paywall": 1})
    assert [record["url"] for record in exported(tmp_path / "c")] == [site.url]


def pdf(text):
    lines = "".join(f"({sentence}.) Tj T* " for sentence in text.split(".") if sentence)
    stream = f"BT /F 8 Tf 10 TL 20 800 Td {lines}ET"
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
    return f"""%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R
/Resources << /Font << /F {font} >> >> >> endobj
4 0 obj << /Length {len(stream)} >> stream\n{stream}\nendstream endobj
5 0 obj << /Title (The report) >> endobj
trailer << /Root 1 0 R /Info 5 0 R >>"""


def test_a_saved_pdf_is_read_like_a_fetched_one(tmp_path):
    require(find_spec("pypdfium2"), "needs the pdf extra")
    (tmp_path / "report.pdf").write_text(pdf(PROSE))
    (page,) = audit(tmp_path / "report.pdf", workers=0)
    assert (page.media_type, page.text[:15]) == ("application/pdf", PROSE[:15])


def test_text_and_pdf_files_get_text_language_and_duplicates(serve, tmp_path):
    require(find_spec("pypdfium2"), "needs the pdf extra")
    report = prose("report", 20)
    files = {
        "/report.pdf": reply(pdf(report), media_type="application/pdf"),
        "/download": reply(pdf(report) + "\n", media_type="application/octet-stream"),
        "/notes.txt": reply("Die Mühle\r\nam Fluss".encode("cp1252"), media_type="text/plain"),
        "/torn.pdf": reply(pdf(report)[:60], media_type="application/pdf"),
        "/table.csv": reply("a,b", media_type="text/plain"),
    }
    site = serve(files | {"/": article("home", *files)})
    crawled = run_crawl(site.url, collection=tmp_path)
    read = crawled["/report.pdf"]
    assert (read.title, read.lang, read.text.split()) == ("The report", "en", report.split())
    assert crawled["/download"].duplicate_of == read.id
    assert crawled["/notes.txt"].markdown == "Die Mühle\nam Fluss"
    kept = exported(tmp_path, "--markdown")
    assert [record["markdown"] for record in kept[1:]] == [read.text, "Die Mühle\nam Fluss"]
    unread = {r["url"]: r["notes"] for r in exported(tmp_path, "--all") if r["role"] == "file"}
    assert unread[f"{site.url}table.csv"] == []
    assert unread[f"{site.url}torn.pdf"][0].startswith("not read: ")


def test_analyze_in_a_scrapy_spider(serve, tmp_path):
    require(find_spec("scrapy"), "needs Scrapy")
    missing = reply("<title>Page not found</title><h1>404: page not found</h1><a href=/x>x</a>")
    site = serve({"/": article("home", "/a", "/b"), "/a": article("a"), "/b": missing})
    spider = ["runspider", EXAMPLES / "scrapy_spider.py", "-a", f"start={site.url}"]
    settings = ["-s", "TELNETCONSOLE_ENABLED=0", "-o", "-:jsonlines"]
    command = [sys.executable, "-m", "scrapy", *spider, *settings]
    output = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    items = {item["url"]: item["text"] for item in map(json.loads, output.stdout.splitlines())}
    assert items.keys() == {site.url, f"{site.url}a"}
    assert prose(("a", 0)) in items[f"{site.url}a"]
    assert "/x" not in site.targets
