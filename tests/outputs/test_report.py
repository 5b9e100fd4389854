import base64
import csv
import io
import json
import re
import shlex
import shutil
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest

from crawlsift import audit, recrawl
from crawlsift import crawl as crawl_site
from crawlsift.cli import main
from crawlsift.features.report.advice import Adviser
from crawlsift.page import Kind
from tests.support.archives import warc_record
from tests.support.needs import require
from tests.support.outputs import audited, captured
from tests.support.prose import article
from tests.support.running import exported, invoke, run_crawl, unused_port
from tests.support.server import reply

GONE = reply("<title>Not found</title>", 404)


def parked(host):
    offer = "This domain is for sale. Buy this domain today, or make an offer."
    return reply(f"<title>{host} is for sale</title><h1>{host}</h1><p>{offer}</p>")


def report_on(collection):
    return json.loads(invoke("report", collection, "--json").stdout)


def sheet(collection, name):
    with (collection / "reports" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_funnel_names_the_fate_of_every_url(crawl):
    funnel = report_on(crawl.collection)["funnel"]
    assert funnel == {
        "seen": 19,  # 17 routes, less one that only junk names, two not fetched, and tdmrep.json.
        "not_fetched": {"out_of_scope": 1, "robots": 1},
        "failed": {},
        "not_a_page": {"asset": 3, "redirect": 3, "file": 1, "robots_txt": 2},
        "junk": {"error": 1, "captcha": 1},
        "set_aside": {"duplicate": 1, "noindex": 1},
        "kept": len(exported(crawl.collection)),
    }


def test_broken_links_name_every_page_that_holds_them(crawl, tmp_path):
    list(audit(crawl.collection / "archive", collection=tmp_path, workers=0))
    expected = {("/gone", page, "HTTP 404") for page in ("/", "/a", "/copy")}
    expected |= {("/lost", page, "HTTP 404 after a redirect") for page in ("/a", "/copy")}
    # The archive holds /copy as a revisit, which has no links of its own to read.
    in_audit = {link for link in expected if link[1] != "/copy"}
    for collection, links in ((crawl.collection, expected), (tmp_path, in_audit)):
        rows = sheet(collection, "broken-links.csv")
        found = [tuple(cell.removeprefix(crawl.origin) for cell in row.values()) for row in rows]
        assert sorted((url, page, cause) for url, cause, page in found) == sorted(links)
    assert f"/gone (HTTP 404), on {crawl.origin}/ and 1 more" in invoke("report", tmp_path).stdout


def test_seeds_come_worst_first_with_the_step_that_mends_them(serve, tmp_path):
    shell = reply('<title>App</title><div id="root"></div><script src="/app.js"></script>')
    good = serve({"/": article("good")})
    shells = serve({"/": article("shells", "/1", "/2", "/3")}, default=shell)
    dead, folder = f"http://127.0.0.1:{unused_port()}/", tmp_path / "my night"
    run_crawl(good.url, shells.url, dead, collection=folder, assets=False, sitemaps=False)
    rows = sheet(folder, "seeds.csv")
    assert [(row["seed"], row["outcome"], row["ok"], row["pages"]) for row in rows] == [
        (dead, "unreachable", "0", "0"),
        (shells.url, "complete", "1", "4"),
        (good.url, "complete", "1", "1"),
    ]
    assert rows[1]["next_step"].endswith(f"recrawl '{folder}' --only unrendered --browser always")
    list(audit(folder, collection=folder, workers=0))
    assert [row["outcome"] for row in sheet(folder, "seeds.csv")][:1] == ["unreachable"]


def test_the_library_writes_a_report_only_into_a_collection(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = serve({"/": article("home")})
    list(crawl_site(site.url, delay=0, workers=0))
    assert not list(tmp_path.iterdir())
    list(crawl_site(site.url, delay=0, workers=0, collection="c"))
    assert "No junk in 1 page" in (tmp_path / "c/reports/report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    records = []
    for year in range(2015, 2021):
        for host, last_good_year in (("a.test", 2017), ("b.test", 2019), ("fine.test", 2020)):
            block = article((host, year)) if year <= last_good_year else parked(host)
            records.append(captured(f"http://{host}/", f"{year}-03-01", block))
    records += [captured(f"http://fine.test/typo{n}", "2021-01-01", GONE) for n in range(6)]
    for host in ("one.test", "two.test"):
        records += [captured(f"http://{host}/{n}", "2016-01-01", article(n)) for n in range(12)]
    return audited(tmp_path_factory.mktemp("years"), [*records, records[0][:-30]])


def test_an_audit_tells_when_a_site_went_bad(years):
    report = report_on(years)
    assert [
        (t["site"], t["last_good"][:4], t["first_bad"], t["kind"]) for t in report["went_bad"]
    ] == [
        ("http://a.test/", "2017", "2018-03-01T12:00:00Z", "placeholder"),
        ("http://b.test/", "2019", "2020-03-01T12:00:00Z", "placeholder"),
    ]
    columns = report["timeline"]
    assert sum(c["ok"] + sum(c["junk"].values()) for c in columns) == report["pages"]
    assert [c["start"][:7] for c in columns if c["junk"]] == [
        "2018-01",
        "2019-01",
        "2020-01",
        "2021-01",
    ]


@pytest.mark.parametrize(("verdicts", "turns"), [("+" * 12 + "-" * 5, 1), ("+-+" * 4 + "-" * 5, 0)])
def test_within_one_crawl_only_an_unlikely_run_of_junk_is_a_downturn(tmp_path, verdicts, turns):
    blocks = (article(n) if sign == "+" else reply("Busy", 503) for n, sign in enumerate(verdicts))
    records = [
        warc_record(f"http://a.test/{n}", block, date=f"2020-01-01T12:{n:02}:00Z")
        for n, block in enumerate(blocks)
    ]
    assert len(report_on(audited(tmp_path, records))["went_bad"]) == turns


def test_an_audit_lists_lookalikes_mirrors_and_damage(years):
    report = report_on(years)
    groups = [(group["kind"], group["pages"], group["sites"]) for group in report["lookalikes"]]
    assert groups == [("error", 6, 1), ("placeholder", 4, 2)]
    assert [sorted(m["sites"]) for m in report["mirrors"]] == [
        ["http://one.test/", "http://two.test/"]
    ]
    [damage] = sheet(years, "damage.csv")
    assert f"offset {damage['offset']}" in (years / "reports/report.html").read_text("utf-8")
    assert report["funnel"]["seen"] == len({record["url"] for record in exported(years, "--all")})


def test_a_report_that_cannot_be_written_says_so(years, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot write" in invoke("report", years, "-o", tmp_path / "file", status=1).stderr


def test_the_page_shows_hostile_text_as_text_and_fits_a_phone(tmp_path):
    require(find_spec("playwright") and shutil.which("chromium"), "no browser extra or Chromium")
    from PIL import Image
    from playwright.sync_api import sync_playwright

    title = "&lt;img src=x onerror=alert(1)&gt;&lt;/h3&gt; not found " + "w" * 5000
    Image.new("RGB", (1366, 768), "teal").save(picture := io.BytesIO(), "PNG")
    url = "http://a.test/'onclick='" + "x" * 300
    records = [
        captured("http://a.test/", "2020-01-01", article("home", url)),
        captured(url, "2020-02-01", reply(f"<title>{title}</title>", 404)),
        captured(f"urn:view:{url}", "2020-02-01", picture.getvalue(), kind="resource"),
    ]
    file = audited(tmp_path, records) / "reports/report.html"
    [thumbnail] = re.findall(r'src="data:image/jpeg;base64,([^"]+)', file.read_text("utf-8"))
    assert Image.open(io.BytesIO(base64.b64decode(thumbnail))).width == 480
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, events = browser.new_page(viewport={"width": 360, "height": 700}), []
        tab.on("console", lambda message: events.append(message.text))
        tab.on("request", lambda request: events.append(request.url))
        tab.goto(file.as_uri())
        assert events == [file.as_uri()]
        assert tab.inner_text("h3").startswith("<img src=x onerror=alert(1)></h3> not found")
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [480]
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
        light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
        tab.emulate_media(color_scheme="dark")
        assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.parametrize("can_recrawl", [True, False])
def test_every_advised_command_exists_with_its_flags(can_recrawl):
    adviser = Adviser(Path("my night"), can_recrawl=can_recrawl)
    steps = [*map(adviser.on_kind, [*Kind, "x_paywall"]), adviser.on_failures()]
    commands = [shlex.split(step.command) for step in steps if step and step.command]
    for _, name, *arguments in commands:
        main.commands[name].make_context(name, arguments)
    assert len(commands) >= len(Kind)


def test_after_a_recrawl(serve, tmp_path, store):
    same = reply(article("same").partition(b"\r\n\r\n")[2], ETag='"1"')
    routes = {
        "/": article("home", "/same", "/edited", "/gone", "/blocked"),
        "/same": lambda request: reply(status=304) if "if-none-match" in request.headers else same,
        **{name: article(name) for name in ("/edited", "/gone", "/blocked")},
    }
    site, folder = serve(routes), tmp_path / "c"
    run_crawl(site.url, collection=folder, store=store)
    assert report_on(folder)["outlook"] is None
    since = datetime.now(UTC).isoformat()
    site.routes |= {"/edited": article("news", "/new"), "/new": article("new"), "/gone": GONE}
    site.routes["/blocked"] = reply("<title>Access denied</title>", 403)
    list(recrawl(folder, delay=0, workers=0, retries=0))
    assert "The recrawl found" in (folder / "reports/report.html").read_text("utf-8")
    report = report_on(folder)
    assert 0 < report["outlook"]["freshness"] <= 1
    assert (report["funnel"]["kept"], report["funnel"]["junk"]) == (5, {"error": 1})
    changes = {r["url"][len(site.url) :]: r["change"] for r in exported(folder, "--since", since)}
    assert changes == {"edited": "changed", "new": "added", "gone": "removed"}
    invoke("export", folder, "-o", tmp_path / "a.warc.gz", "--rejects", tmp_path / "out.csv")
    replayed = {page.url: page.text for page in audit(tmp_path / "a.warc.gz", workers=0)}
    assert replayed == {record["url"]: record["text"] for record in exported(folder)}
