"""What a page needs and its archive lacks, in crawls and in audits."""

import json
import shutil

import pytest

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.warc.digests import sha1_digest
from tests.support.archives import warc_record
from tests.support.browser import capture_of
from tests.support.prose import article
from tests.support.running import (
    archived_responses,
    exported,
    invoke,
    printed,
    run_crawl,
    run_recrawl,
)
from tests.support.server import HANG_UP, redirect, reply, text_file

PNG = reply(b"\x89PNG\r\n\x1a\n" + bytes(40), media_type="image/png")
SHEETS_BY_FOLDER = dict.fromkeys(("research", "presets", "blueprint", "shared"), "MAJOR")
SHEETS_BY_FOLDER |= dict.fromkeys(("site-search", "comments", "webfonts"), "MINOR")
SHEET = '<link rel="stylesheet" href="/a.css">'


def css(text="p { color: red }"):
    return reply(text, media_type="text/css")


def pictures(*names):
    return "".join(f'<img src="/{name}">' for name in names)


def lacks(record):
    return {each["url"].rpartition("/")[2]: each["reason"] for each in record["missing"]}


def severity(record):
    return next((p["severity"] for p in record["problems"] if p["kind"] == "incomplete"), None)


def audited(tmp_path, *files, folder="c"):
    paths = []
    for records in files:
        paths.append(tmp_path / f"{len([*tmp_path.glob('*.warc')])}.warc")
        paths[-1].write_bytes(b"".join(records))
    invoke("audit", *paths, "-c", tmp_path / folder, "--workers=0")
    return {record["url"]: record for record in exported(tmp_path / folder)}


@pytest.mark.parametrize(
    ("head", "body", "weights"),
    [
        (SHEET + '<link rel="stylesheet" media="print" href="/p.css">', "", {"a.css": "MAJOR"}),
        ("<style>@import '/b.css';</style>", "", {"b.css": "MAJOR"}),
        ('<link rel="stylesheet" href="/font-awesome.css">', "", {"font-awesome.css": "MINOR"}),
        ('<link rel="icon" href="/i.png"><script src="/app.js"></script>', "", {"app.js": "MINOR"}),
        ('<script src="https://www.googletagmanager.com/gtag/js"></script>', "", {}),
        (
            "",
            '<img src="/a.jpg"><aside><img src="/b.jpg"></aside>',
            {"a.jpg": "MAJOR", "b.jpg": "MINOR"},
        ),
        ("", '<img src="/count" width="1" height="1"><img src="/icons/rss.png">', {}),
        ("", '<div class="ad-slot"><img src="/offer.jpg"></div>', {}),
        ("", '<img src="/grey.gif" data-src="/real.jpg">', {"real.jpg": "MAJOR"}),
        ("", '<video><source src="/a.webm"><source src="/a.mp4"></video>', {"a.webm": "MAJOR"}),
        ("", '<iframe src="/player"></iframe>', {"player": "MAJOR"}),
        ("", '<img src="/a.jpg" width="16" height="9" srcset="/b.jpg 640w">', {"a.jpg": "MAJOR"}),
        ("", '<img src="/a.png" width="160" height="40">', {"a.png": "MINOR"}),
        ("", '<img src="/logos/a.svg">', {"a.svg": "MINOR"}),
        ("", '<img src="/byzantine-icon.jpg">', {"byzantine-icon.jpg": "MINOR"}),
        *(
            (f'<link rel="stylesheet" href="/{folder}/a.css">', "", {"a.css": weight})
            for folder, weight in SHEETS_BY_FOLDER.items()
        ),
        ("", '<img src="/logo.png" width="600" height="400">', {"logo.png": "MAJOR"}),
        (
            "".join(f'<link rel="stylesheet" href="/{name}">' for name in [*"abcde", "main.css"]),
            "",
            {**dict.fromkeys([*"abcd", "main.css"], "MAJOR"), "e": "MINOR"},
        ),
    ],
)
def test_what_a_visitor_would_notice(head, body, weights):
    capture = capture_of(article("a", head=head, extra=body))
    needs = analyze_capture(capture, AnalysisSettings(with_needs=True)).needs
    assert {need.urls[0].rpartition("/")[2]: need.weight.name for need in needs} == weights


def test_a_page_with_too_many_resources_says_so():
    capture = capture_of(article("a", extra=pictures(*(f"{n}.png" for n in range(2100)))))
    analysis = analyze_capture(capture, AnalysisSettings(with_needs=True))
    assert len(analysis.needs) == 2000
    assert analysis.page.notes == ("only 2,000 of its resources were looked for in the archive",)


def test_the_script_of_a_shell_is_major():
    shell = capture_of('<title>App</title><div id="root"></div><script src="/app.js"></script>')
    (need,) = analyze_capture(shell, AnalysisSettings(with_needs=True)).needs
    assert (need.kind, need.weight.name) == ("script", "MAJOR")


def test_each_reason_and_a_recrawl_that_fetches_just_those(serve, tmp_path, store, clock):
    names = (
        "gone.jpg",
        "cut.jpg",
        "private/a.jpg",
        "closed.jpg",
        "soft.jpg",
        "moved.jpg",
        "mislabelled",
    )
    sizes = '<img src="/small.jpg" srcset="/large.jpg 2x">'
    site = serve(
        {
            "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
            "/": article("home", "/whole", head=SHEET, extra=pictures(*names) + sizes),
            "/whole": article("whole", extra=pictures("small.jpg")),
            "/a.css": css("@import 'deep.css'; p { background: url(paper.png) }"),
            "/cut.jpg": [PNG[:-10], HANG_UP],
            "/soft.jpg": article("not found"),
            "/moved.jpg": redirect("/target.jpg"),
            "/mislabelled": PNG.replace(b"image/png", b"text/html"),
            "/small.jpg": PNG,
        }
    )
    summary = run_crawl(
        site.url, collection=tmp_path, store=store, exclude="closed", clock=clock
    ).summary
    home, whole = exported(tmp_path)
    assert lacks(home) == {
        **dict.fromkeys(("gone.jpg", "moved.jpg", "deep.css", "paper.png"), "error"),
        "cut.jpg": "cut_off",
        "a.jpg": "robots",
        "closed.jpg": "excluded",
        "soft.jpg": "junk_page",
    }
    assert (home["ok"], severity(home), whole["missing"], whole["problems"]) == (
        True,
        "major",
        [],
        [],
    )
    assert (summary["ok"], summary["problems"]) == (2, {"incomplete": 1})
    assert "--only incomplete" in summary["seeds"][0]["next_step"]
    assert [record["url"] for record in exported(tmp_path, "--drop=incomplete")] == [whole["url"]]

    mended = ("/gone.jpg", "/cut.jpg", "/soft.jpg", "/target.jpg", "/paper.png")
    site.routes |= dict.fromkeys(mended, PNG) | {"/deep.css": css()}
    site.requests.clear()
    run_recrawl(tmp_path, only="incomplete", ignore_robots=site.host)
    assert sorted(site.targets) == sorted((*mended, "/deep.css", "/moved.jpg", "/private/a.jpg"))
    assert lacks(exported(tmp_path)[0]) == {"a.jpg": "error", "closed.jpg": "excluded"}


def test_the_verdict_clears_and_outlasts_revisits_and_corrections(serve, tmp_path):
    answer = article("home", head=SHEET).replace(b"\r\n", b'\r\nETag: "1"\r\n', 1)
    site = serve({"/": lambda r: reply(status=304) if "if-none-match" in r.headers else answer})
    run_crawl(site.url, collection=tmp_path)
    label = {"type": "page", "id": exported(tmp_path)[0]["id"], "problems": []}
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    assert run_recrawl(tmp_path).summary["problems"] == {"incomplete": 1}
    assert (exported(tmp_path)[0]["outcome"], severity(exported(tmp_path)[0])) == (
        "unchanged",
        "major",
    )
    site.routes["/a.css"] = css()
    assert run_recrawl(tmp_path, only="incomplete").summary["problems"] == {}
    assert [(r["missing"], r["problems"]) for r in exported(tmp_path, "--all") if r["text"]] == [
        ([], [])
    ] * 2


def test_a_crawl_without_assets_is_not_accused(serve, tmp_path):
    run_crawl(serve({"/": article("home", head=SHEET)}).url, collection=tmp_path, assets=False)
    for _ in range(2):
        assert [(record["missing"], record["problems"]) for record in exported(tmp_path)] == [
            (None, [])
        ]
        invoke("audit", tmp_path, "-c", tmp_path, "--workers=0")


@pytest.mark.parametrize("order", [1, -1])
def test_resources_are_found_in_any_file_through_redirects_and_revisits(tmp_path, order):
    page = article("a", head=SHEET, extra=pictures("old.png", "again.png", "never.png"))
    refers = {
        "WARC_Refers_To_Target_URI": "http://a.test/new.png",
        "WARC_Payload_Digest": sha1_digest(PNG.partition(b"\r\n\r\n")[2]),
    }
    files = [
        [warc_record("http://a.test/", page)],
        [
            warc_record(
                "http://a.test/again.png",
                PNG.partition(b"\x89")[0],
                "revisit",
                "2021-01-01",
                **refers,
            )
        ],
        [
            warc_record("http://a.test/old.png", redirect("/new.png")),
            warc_record("http://a.test/a.css", css()),
        ],
        [warc_record("http://a.test/new.png", PNG)],
    ]
    record = audited(tmp_path, *files[::order])["http://a.test/"]
    assert (lacks(record), severity(record)) == ({"never.png": "never_requested"}, "major")
    assert (
        audited(tmp_path, [warc_record("http://a.test/never.png", PNG)])["http://a.test/"][
            "problems"
        ]
        == []
    )


def test_an_archive_without_assets_gets_one_sentence(tmp_path):
    bare = [warc_record(f"http://a.test/{n}", article(n, head=SHEET * (n > 0))) for n in range(3)]
    records = audited(tmp_path, bare)
    assert [severity(record) for record in records.values()] == [None, "minor", "minor"]
    assert lacks(records["http://a.test/1"]) == {"a.css": "never_requested"}
    report = invoke("report", tmp_path / "c").stdout
    assert (report.count("no assets for 2 pages"), "a.css" in report) == (1, False)

    rich = [
        warc_record("http://b.test/", article("b", head=SHEET)),
        warc_record("http://b.test/x.png", PNG),
    ]
    assert [severity(r) for r in audited(tmp_path, rich).values()] == [
        None,
        "minor",
        "minor",
        "major",
    ]
    assert (
        severity(audited(tmp_path, [warc_record("http://a.test/a.css", css())])["http://a.test/1"])
        is None
    )


def test_the_report_ranks_by_pages_and_by_host(serve, tmp_path):
    routes = {
        f"/{n}": article(n, f"/{n + 1}", head=SHEET, extra=pictures(f"{n}.png")) for n in range(3)
    }
    site = serve(routes)
    run_crawl(f"{site.url}0", collection=tmp_path)
    missing = printed("report", tmp_path, "--json")[0]["missing"]
    assert [(each["url"][len(site.url) :], each["pages"]) for each in missing["resources"]][:2] == [
        ("a.css", 3),
        ("0.png", 1),
    ]
    assert [(each["host"], each["pages"]) for each in missing["hosts"]] == [(site.host, 3)]
    assert "Missing resources" in (tmp_path / "reports/report.html").read_text()
    assert len((tmp_path / "reports/missing.csv").read_text().splitlines()) == 7


def test_an_audited_archive_gets_a_patch(serve, tmp_path):
    site = serve({"/a.css": css("@import 'deep.css';"), "/deep.css": css(), "/a.png": PNG})
    audited(
        tmp_path,
        [warc_record(site.url, article("a", "/other", head=SHEET, extra=pictures("a.png")))],
    )
    flags = ("--only=incomplete", "--delay=0", "--workers=0")
    assert "--allow-private" in invoke("recrawl", tmp_path / "c", *flags).stderr
    assert site.requests == []
    result = invoke("recrawl", tmp_path / "c", *flags, "--allow-private")
    (patch,) = (tmp_path / "c/archive").iterdir()
    assert (patch.name[:6], patch.name in result.stderr) == ("patch-", True)
    assert sorted(site.targets) == ["/a.css", "/a.png", "/deep.css"]
    assert site.requests_for("/a.png")[0].headers["referer"] == site.url
    assert archived_responses(tmp_path / "c").keys() >= {*site.targets}
    shutil.copy(patch, tmp_path)
    invoke(
        "audit", tmp_path / "0.warc", tmp_path / patch.name, "-c", tmp_path / "anew", "--workers=0"
    )
    for folder in ("c", "anew"):
        assert [(r["missing"], r["problems"]) for r in exported(tmp_path / folder)] == [([], [])]


def test_a_page_whose_revisit_failed_still_lacks_what_it_lacked(serve, tmp_path):
    site = serve({"/": article("home", head=SHEET)})
    run_crawl(site.url, collection=tmp_path)
    site.routes["/"] = reply("Service unavailable", 503)
    run_recrawl(tmp_path)
    missing = printed("report", tmp_path, "--json")[0]["missing"]
    assert [each["url"] for each in missing["resources"]] == [f"{site.url}a.css"]
    site.routes["/a.css"] = css()
    run_recrawl(tmp_path, only=["incomplete"])
    assert [record["missing"] for record in exported(tmp_path)] == [[]]
