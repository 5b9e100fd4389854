"""Every URL that was seen can be explained, and the crawl log tells the same story."""

import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.discovery import OF_A_SEED, Hop
from crawlsift.features.why.explanation import Explainer
from crawlsift.store.collection import Collection
from tests.support.archives import warc_record
from tests.support.prose import article
from tests.support.running import exported, invoke, printed, run_crawl, run_recrawl, unused_port
from tests.support.server import redirect, reply, text_file

NOFOLLOW = '<meta name="robots" content="nofollow">'
LOG_LINE = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z [ \d-]{5} [ \d-]{10} \S+ (?:-|[LERPI]+) \S+ \S+ #\d{3}"
    r" (?:-|\d{17}\+\d+) (?:-|sha1:[A-Z2-7]{32}) \S+ \S+"
)


@pytest.fixture
def site(serve):
    site = serve(name="a.test")
    links = ("old", "print/a", "/shop", "secret", "quiet", "missing", "one")
    dead = f'<img src="http://a.test:{unused_port()}/dead.png">'
    site.routes = {
        "/robots.txt": text_file("User-agent: *\nDisallow: /docs/secr*"),
        "/sitemap.xml": text_file(f"{site.url}docs/listed"),
        "/docs/": article("home", *links, head='<link rel="stylesheet" href="/a.css">', extra=dead),
        "/a.css": reply("a { background: url(b.png) }", media_type="text/css"),
        "/b.png": reply(b"png", media_type="image/png"),
        "/docs/old": redirect("/docs/new"),
        "/docs/new": article("new", "two", "twin"),
        "/docs/one": article("one"),
        "/docs/twin": article("new", "two"),
        "/docs/two": article("two", "three"),
        "/docs/quiet": article("quiet", "unfollowed", head=NOFOLLOW),
        "/docs/listed": article("listed"),
    }
    return site


@pytest.fixture
def crawled(site, tmp_path, store):
    options = {"exclude": "/print/", "depth": 2, "probes": True}
    run_crawl(f"{site.url}docs/", collection=tmp_path / "c", store=store, **options)
    return tmp_path / "c"


def why(collection, url):
    return printed("why", collection, url, "--json")[0]


def test_each_fate_has_its_rule_and_its_chain(site, crawled):
    def told(path):
        answer = why(crawled, site.origin + path)
        assert answer["chain"][0] == {"url": f"{site.url}docs/", "hop": "seed"}
        assert answer["chain"][-1]["url"] == site.origin + path
        hops = "".join(step["hop"][0] for step in answer["chain"][1:])
        return answer["outcome"], answer["reason"], answer["rule"], hops, answer["depth"]

    assert told("/docs/") == ("content", None, None, "", 0)
    assert told("/docs/old") == ("redirect", None, None, "l", 1)
    assert told("/docs/new")[1:] == (None, None, "lr", 1)
    assert told("/docs/twin")[:2] == ("content", "duplicate")
    assert told("/docs/three")[:3] == ("skipped", "too_deep", "--depth 2")
    assert told("/docs/print/a") == ("skipped", "excluded", "--exclude /print/", "l", 1)
    assert told("/shop") == ("skipped", "out_of_scope", "--scope-type prefix", "l", 1)
    assert told("/docs/secret") == ("skipped", "robots", "Disallow: /docs/secr*", "l", 1)
    assert told("/docs/unfollowed") == ("skipped", "nofollow", None, "ll", 2)
    assert told("/docs/missing") == ("content", "error", None, "l", 1)
    assert told("/docs/listed") == ("content", None, None, "il", 1)
    assert told("/b.png") == ("content", None, None, "ee", 0)
    assert told("/robots.txt") == ("content", None, None, "p", 0)
    shown = invoke("why", crawled, f"{site.host}/docs/twin#top").stdout
    assert f"it has the text of {site.url}docs/new" in shown


@pytest.mark.parametrize("typo", ["http://{}/docs/listde", "https://www.{}/docs/Listed/"])
def test_an_unseen_url_gets_the_nearest_known_ones(site, crawled, typo):
    answer = why(crawled, typo.format(site.host))
    assert (answer["seen"], answer["nearest"][0]) == (False, f"{site.url}docs/listed")
    assert why(crawled, "http://elsewhere.example/docs/listed")["nearest"] == []
    assert "not seen" in invoke("why", crawled, typo.format(site.host)).stdout
    assert "is not a URL" in invoke("why", crawled, "listed", status=2).stderr


def test_records_keep_their_referrer_through_recrawls_and_audits(site, crawled, tmp_path):
    def ways(collection):
        records = (record for record in exported(collection, "--all") if record["status"])
        return {(record["url"], record["referrer"], record["depth"]) for record in records}

    first = ways(crawled)
    assert (f"{site.url}docs/new", f"{site.url}docs/old", 1) in first
    assert [url for url, referrer, depth in first if None in (referrer, depth)] == [
        f"{site.url}docs/"
    ]
    assert site.requests_for("/docs/new")[0].headers["referer"] == f"{site.url}docs/"
    invoke("audit", crawled / "archive", "-c", tmp_path / "audited", "--workers=0")
    assert ways(tmp_path / "audited") == first
    assert len(why(tmp_path / "audited", f"{site.url}docs/new")["chain"]) == 3
    run_recrawl(crawled)
    assert {way for way in ways(crawled) if "robots" not in way[0]} <= first


def test_the_crawl_log_has_a_line_for_each_url(site, crawled, tmp_path):
    run_recrawl(crawled)
    invoke("export", crawled, "-o", tmp_path / "crawl.log")
    lines = (tmp_path / "crawl.log").read_text("ascii").splitlines()
    assert [line for line in lines if not LOG_LINE.fullmatch(line)] == []
    rows = {line.split()[3].removeprefix(site.origin): line.split() for line in lines}
    assert len(rows) == len(lines) == len({record["url"] for record in exported(crawled, "--all")})
    assert rows["/b.png"][1:7] == [
        "200",
        "3",
        f"{site.url}b.png",
        "EE",
        f"{site.url}a.css",
        "image/png",
    ]
    assert (rows["/docs/"][4:6], rows["/docs/new"][4], rows["/robots.txt"][4][-1]) == (
        ["-", "-"],
        "LR",
        "P",
    )
    assert rows["/docs/new"][10:] == [f"{site.url}docs/", "duplicate:digest"]
    assert (rows["/docs/secret"][1], rows["/docs/missing"][11]) == ("-9998", "problem:error")
    assert [row[1] for url, row in rows.items() if "dead.png" in url] == ["-2"]


def test_queued_urls_and_exclusions_since_the_last_run(site, tmp_path):
    run_crawl(f"{site.url}docs/", collection=tmp_path, page_limit=1)
    assert why(tmp_path, f"{site.url}docs/one")["outcome"] == "queued"
    invoke("exclude", tmp_path, "/one$")
    assert why(tmp_path, f"{site.url}docs/one")["rule"] == "the standing exclusion /one$"


def test_an_unfollowed_link_is_fetched_once_that_is_allowed_and_not_before(serve, tmp_path):
    site = serve(default=article("any"))
    site.routes["/a/"] = article("home", "/a/quiet", "/a/later")
    site.routes["/a/quiet"] = article("quiet", "/b/both", "/b/quiet", head=NOFOLLOW)
    site.routes["/a/later"] = article("later", "/b/both")
    run_crawl(f"{site.url}a/", collection=tmp_path)
    assert run_crawl(f"{site.url}a/", collection=tmp_path, scope_type="host").paths == ["/b/both"]
    assert run_crawl(collection=tmp_path, ignore_robots=site.host).paths == ["/b/quiet"]


def test_other_tools_archives_tell_what_they_know(tmp_path):
    home, story, picture = (f"http://a.test/{path}" for path in ("", "a story", "p.png"))
    (tmp_path / "a.warc").write_bytes(
        warc_record(home, article("home"))
        + warc_record(home, b"seed:\r\n", "metadata")
        + warc_record(story, article("story"))
        + warc_record(story, f"via: {home}\r\nhopsFromSeed: L\r\n".encode(), "metadata")
        + warc_record(picture, f"GET / HTTP/1.1\r\nReferer: {home}\r\n\r\n".encode(), "request")
        + warc_record(picture, reply("png", media_type="image/png"))
    )
    invoke("audit", tmp_path / "a.warc", "-c", tmp_path / "c", "--workers=0")
    ways = [(record["referrer"], record["depth"]) for record in exported(tmp_path / "c", "--all")]
    assert ways == [(None, 0), (home, 1), (home, None)]
    assert [step["hop"] for step in why(tmp_path / "c", story)["chain"]] == ["seed", "link"]
    log = invoke("export", tmp_path / "c", "--format=crawl-log").stdout.splitlines()
    assert all(map(LOG_LINE.fullmatch, log))


def test_no_question_reads_a_whole_table(site, tmp_path):
    run_crawl(f"{site.url}docs/", collection=tmp_path)
    statements = []
    with Collection.open_to_read(tmp_path) as collection:
        collection.database.set_trace_callback(statements.append)
        for path in ("docs/twin", "docs/secret", "shop", "unseen"):
            Explainer(collection).explain(site.url + path)
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database:
        plans = [row[3] for s in statements for row in database.execute(f"EXPLAIN QUERY PLAN {s}")]
    assert {plan for plan in plans if plan.startswith("SCAN")} == {"SCAN seeds"}


@given(st.lists(st.sampled_from(Hop), max_size=130))
def test_a_long_hop_path_keeps_its_length_and_its_last_fifty_hops(hops):
    discovery = OF_A_SEED
    for hop in hops:
        discovery = discovery.then(hop, "http://a.test/")
    dropped, _, letters = discovery.hop_path.rpartition("+")
    assert (int(dropped or 0), letters) == (max(len(hops) - 50, 0), "".join(hops[-50:]))
