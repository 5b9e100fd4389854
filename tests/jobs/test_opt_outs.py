"""Opt-outs from a site's answers to the summary and the export."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise, permutations

import pytest

from crawlsift import audit, export
from tests.support.archives import read_all, warc_record
from tests.support.prose import article, prose
from tests.support.running import (
    archived_responses,
    exported,
    invoke,
    printed,
    run_crawl,
    run_recrawl,
)
from tests.support.server import in_turn, redirect, reply, text_file

TDMREP = "/.well-known/tdmrep.json"
NO_AI = '<meta name="robots" content="noai">'
BAN = text_file("User-agent: GPTBot\nDisallow: /")
BANNED, RESERVED = "robots.txt:disallow:GPTBot", "tdmrep.json:tdm-reservation"
SIGNALS = {
    "/": [],
    "/meta": ["meta:noai"],
    "/notes.txt": ["header:tdm-reservation"],
    "/news/a": [RESERVED],
    "/blog/a": ["robots.txt:content-signal:ai-train", BANNED],
}


def reserving(location):
    rules = [{"location": location, "tdm-reservation": 1}]
    return reply(json.dumps(rules), media_type="application/json")


def signals(records):
    return {"/" + record["url"].split("/", 3)[3]: record["opt_out"] for record in records}


def counts(summary):
    return summary["opt_out"], summary["opt_out_unknown"]


@pytest.fixture
def site(serve):
    robots = "User-agent: *\nContent-Signal: /blog/ ai-train=no\nAllow: /\n"
    return serve(
        {
            "/robots.txt": text_file(f"{robots}User-agent: GPTBot\nDisallow: /blog/"),
            TDMREP: reserving("/news/"),
            "/": article("home", *SIGNALS, extra='<img src="/a.png"><img src="/b.png">'),
            "/meta": article("meta", head=NO_AI),
            "/notes.txt": reply(prose("notes", 9), media_type="text/plain", TDM_Reservation=1),
            "/news/a": article("news"),
            "/blog/a": article("blog"),
            "/a.png": reply(b"a", media_type="image/png", X_Robots_Tag="noimageai"),
            "/b.png": reply(b"b", media_type="image/png"),
        }
    )


def test_a_crawl_records_counts_and_drops_them(site, tmp_path, store):
    folder, rejects = tmp_path / "c", tmp_path / "rejects.jsonl"
    run_crawl(site.url, collection=folder, store=store, page_limit=1)
    assert [request.target for request in site.requests[:3]] == ["/robots.txt", TDMREP, "/"]
    rest = run_crawl(collection=folder, page_limit=5)
    assert len(site.requests_for(TDMREP)) == 1
    assert TDMREP in archived_responses(folder)
    assert {"/": []} | signals(page.to_dict() for page in rest.pages) == SIGNALS
    assert signals(exported(folder)) == SIGNALS
    assert counts(rest.summary) == counts(rest.summary["seeds"][0]) == (4, 0)
    assert rest.summary["opt_out_signals"]["robots.txt:disallow"] == 1
    assert "opt-out  4 of the ok pages" in invoke("report", folder).stdout
    assert "4 of 5 good pages object" in (folder / "reports/report.html").read_text("utf-8")
    assert signals(exported(folder, "--drop=opt-out", "--rejects", rejects)) == {"/": []}
    lines = list(map(json.loads, rejects.read_text().splitlines()))
    assert [line["rejected"] for line in lines if line["opt_out"]] == ["opt_out"] * 4


def test_an_archive_goes_without_the_files_that_object(site, tmp_path):
    run_crawl(site.url, collection=tmp_path / "c")
    warc, rejects = tmp_path / "out.warc", tmp_path / "rejects.jsonl"
    written = export(tmp_path / "c", warc, drop="opt-out", rejects=rejects)
    assert {capture.url for capture in read_all(warc.read_bytes())} == {
        site.url,
        f"{site.url}b.png",
    }
    assert written["rejected"] == {"opt_out": 5}
    assert signals(map(json.loads, rejects.read_text().splitlines()))["/a.png"] == [
        "header:noimageai"
    ]


def test_check_and_an_audit_say_what_the_crawl_said(site, tmp_path):
    assert signals(printed("check", *(site.origin + path for path in SIGNALS), "--json")) == SIGNALS
    assert f"opt-out: {RESERVED}" in invoke("check", f"{site.url}news/a").stdout
    run_crawl(site.url, collection=tmp_path)
    assert signals(page.to_dict() for page in audit(tmp_path / "archive", workers=0)) == SIGNALS


def test_records_of_format_1_are_read_in_their_archives(site, tmp_path):
    site.routes["/meta"] = in_turn(reply(f"{NO_AI}<p>{prose(1, 9)}", ETag="1"), reply(status=304))
    run_crawl(site.url, collection=tmp_path)
    run_recrawl(tmp_path)
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database, database:
        database.execute("UPDATE records SET record = json_remove(record, '$.stated')")
    assert signals(exported(tmp_path)) == SIGNALS
    assert counts(printed("report", tmp_path, "--json")[0]) == (4, 0)
    shutil.rmtree(tmp_path / "archive")
    assert signals(exported(tmp_path)) == dict.fromkeys(SIGNALS) | {"/blog/a": SIGNALS["/blog/a"]}


def test_a_site_may_change_its_mind_about_pages_that_are_not_visited(serve, tmp_path, store):
    site = serve({"/": article("home", "/a"), "/a": article("a")})
    run_crawl(site.url, collection=tmp_path, store=store)

    def recrawled(robots, tdmrep):
        site.routes |= {"/robots.txt": robots, TDMREP: tdmrep}
        since = datetime.now(UTC).isoformat()
        summary = run_recrawl(tmp_path, page_limit=1).summary
        assert signals(exported(tmp_path, "--before", since)).keys() == {"/", "/a"}
        changes = [r["change"] for r in exported(tmp_path, "--drop=opt-out", "--since", since)]
        return summary["opt_out"], signals(exported(tmp_path))["/a"], changes

    assert recrawled(BAN, reserving("/a")) == (2, [RESERVED, BANNED], ["removed"] * 2)
    assert recrawled(reply(status=403), reply(status=503)) == (2, [RESERVED, BANNED], [])
    assert recrawled(text_file(""), reply(status=404)) == (0, [], ["added"] * 2)


def test_a_304_adds_to_what_its_original_states(serve, tmp_path):
    first = reply(f"{NO_AI}<p>{prose(1, 9)}", ETag="1", TDM_Reservation=1)
    site = serve(
        {"/": in_turn(first, reply(status=304, TDM_Reservation=0, Content_Usage="ai-use=n"))}
    )
    run_crawl(site.url, collection=tmp_path)
    assert run_recrawl(tmp_path)["/"].opt_out == ("header:content-usage:ai-use", "meta:noai")


@pytest.mark.parametrize(
    ("routes", "options", "requests", "expected"),
    [
        ({}, {}, 1, ()),
        ({TDMREP: redirect("/")}, {}, 1, ()),
        (
            {TDMREP: redirect("/rights/tdm.json"), "/rights/tdm.json": reserving("/")},
            {},
            1,
            (RESERVED,),
        ),
        ({TDMREP: redirect(TDMREP)}, {}, 6, None),
        ({TDMREP: reply(status=503)}, {"retries": 3}, 2, None),
        ({TDMREP: in_turn(reply(status=503), reserving("/"))}, {"retries": 3}, 2, (RESERVED,)),
        ({"/robots.txt": text_file("User-agent: *\nDisallow: /.well-known/")}, {}, 0, None),
        ({}, {"exclude": "tdmrep"}, 0, None),
    ],
)
def test_asking_for_tdmrep_does_no_harm(serve, clock, routes, options, requests, expected):
    """The site answers every path, with a page that links on."""
    site = serve(routes, default=lambda request: article(request.target, "/next"), clock=clock)
    crawled = run_crawl(site.url, clock=clock, delay=2, page_limit=2, **options)
    assert [(page.ok, page.opt_out) for page in crawled.pages] == [(True, expected)] * 2
    assert (len(site.requests_for(TDMREP)), len(site.requests_for("/"))) == (requests, 1)
    assert (crawled.summary["pages"], crawled.summary["failed"]) == (2, {})
    times = [request.received_at for request in site.requests]
    assert all(later - earlier >= 2 for earlier, later in pairwise(times))


def test_a_host_of_assets_is_not_asked_but_one_that_tdmrep_is_sent_to_is(serve):
    other = serve({"/tdmrep.json": reserving("/")}, address="127.0.0.2")
    home = article("home", extra=f'<img src="{other.url}a.png">')
    site = serve({"/": home, TDMREP: redirect(f"{other.url}tdmrep.json")})
    assert counts(run_crawl(site.url, allow_private=True).summary) == (1, 0)
    assert sorted(other.targets) == ["/a.png", "/tdmrep.json"]
    assert not other.requests_for(TDMREP)


FILES = (
    [("http://a.test/", article("a"), 2020), ("http://b.test/", article("b"), 2020)],
    [
        ("http://a.test/robots.txt", redirect("http://cdn.test/robots.conf"), 2022),
        ("http://a.test/robots.txt", text_file(""), 2019),
        (f"http://a.test{TDMREP}", reserving("/"), 2020),
    ],
    [("http://cdn.test/robots.conf", BAN, 2022), ("http://b.test/robots.txt", text_file(""), 2020)],
)


@pytest.mark.parametrize("order", list(permutations(range(3)))[1::2])
def test_an_audit_does_not_depend_on_the_order_of_its_files(tmp_path, order):
    for number in order:
        records = (
            warc_record(u, r, date=f"{year}-01-01T00:00:00Z") for u, r, year in FILES[number]
        )
        (file := tmp_path / f"{number}.warc").write_bytes(b"".join(records))
        list(pages := audit(file, collection=tmp_path / "c", workers=0))
    assert counts(pages.summary) == (1, 1)
    assert [page.opt_out for page in export(tmp_path / "c")] == [(RESERVED, BANNED), None]
    assert next(export(tmp_path / "c", before="2021")).opt_out == (RESERVED,)
    assert (
        "1 record written with opt_out null"
        in invoke("export", tmp_path / "c", "--drop=opt-out").stderr
    )


def test_a_duplicate_stands_in_for_an_original_that_objects(tmp_path, store):
    records = [warc_record(f"http://{host}.test/robots.txt", BAN) for host in "ab"]
    for day, host in enumerate("abcd", 1):
        records.append(
            warc_record(f"http://{host}.test/", article(1), date=f"2020-01-0{day}T00:00:00Z")
        )
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    list(audit(tmp_path / "a.warc", collection=tmp_path / "c", store=store, workers=0))
    assert [page.url for page in export(tmp_path / "c")] == ["http://a.test/"]
    assert [page.url for page in export(tmp_path / "c", drop="opt-out")] == ["http://c.test/"]
    written = export(
        tmp_path / "c", tmp_path / "out.csv", drop="opt-out", rejects=tmp_path / "r.csv"
    )
    assert written["rejected"] == {"opt_out": 2, "duplicate": 1}
