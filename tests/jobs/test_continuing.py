"""A crawl that is continued without retyping it, and what must outlast its end."""

import gzip
import json
import re
import threading
import time
import tomllib
from dataclasses import fields
from datetime import timedelta
from pathlib import Path

import pytest

import crawlsift
from crawlsift.fetch.cookies import cookies_set_by
from crawlsift.options.crawl_order import order_to_continue, order_with_seeds
from crawlsift.options.last_crawl import write_last_crawl
from crawlsift.wire.head import Headers
from tests.support.clock import FastForward
from tests.support.prose import article
from tests.support.running import archived, exported, invoke, run_crawl, run_recrawl, start_command
from tests.support.server import HANG_UP, reply, text_file

QUICK = ("--delay=0", "--workers=0", "--retries=0", "--no-probes")
CONTACT = "(+https://archive.test/bot)"


def shelf(pages=6):
    routes = {f"/{n}": article(n, f"/{n + 1}", f"/private/{n}") for n in range(1, pages)}
    return {"/": article("home", "/1"), **routes, f"/{pages}": article("last")}


def with_header(message, line):
    return message.replace(b"\r\n", f"\r\n{line}\r\n".encode(), 1)


def killed_at(site, target, *arguments):
    """Run the installed command, and kill it when it asks for a target."""
    answer, started = site.routes[target], threading.Event()

    def kill(_):
        started.wait()
        process.kill()
        return [HANG_UP]

    site.routes[target] = kill
    process = start_command(*arguments)
    started.set()
    process.communicate()
    assert process.returncode == -9
    site.routes[target] = answer


def test_after_a_kill_the_folder_alone_continues(serve, tmp_path):
    site = serve(shelf())
    site.routes["/1"] = with_header(site.routes["/1"], "Set-Cookie: visit=7; HttpOnly")
    flags = ("--exclude=/private/", "--user-agent-suffix", CONTACT, "--warc-prefix=CITY-2026")
    killed_at(site, "/3", "crawl", site.url, "-c", tmp_path, *QUICK, *flags)
    before = len(site.requests)
    result = invoke("crawl", "-c", tmp_path, "--json")
    assert (json.loads(result.stdout)["ok"], "Warning" in result.stderr) == (7, False)
    assert site.targets == ["/", "/1", "/2", "/3", "/3", "/4", "/5", "/6"]
    for request in site.requests[before:]:
        assert request.headers["user-agent"].endswith(CONTACT)
        assert request.headers["cookie"] == "visit=7"
    assert [file.name[:10] for file in (tmp_path / "archive").iterdir()] == ["CITY-2026-"] * 2
    assert archived(tmp_path)
    assert exported(tmp_path)[2]["referrer"] == f"{site.url}1"


def test_flags_that_are_given_win_and_are_kept_in_turn(serve, tmp_path):
    site = serve(shelf())
    invoke("crawl", site.url, "-c", tmp_path, *QUICK, "--exclude=/private/", "--depth=1")
    invoke("crawl", "-c", tmp_path, "--depth=3")
    invoke("crawl", "-c", tmp_path)
    assert site.targets == ["/", "/1", "/2", "/3"]
    pages = crawlsift.crawl(collection=tmp_path, depth=None)
    assert [page.depth for page in pages] == [4, 5, 6]


def test_every_option_comes_back_as_it_was_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("adult.txt").write_text("adult.test")
    Path("cookies.txt").write_text("a.test\tFALSE\t/\tFALSE\t0\tsession\tcookie-secret")
    given = {
        "collection": tmp_path / "c",
        "scope_type": "host",
        "include": iter(["é ü"]),
        "exclude": re.compile(r"\.PDF$|'\"", re.I),
        "depth": 0,
        "ascend": True,
        "no_assets": True,
        "sitemaps": False,
        "form_words": "a, b",
        "size_limit": "2GiB",
        "time_limit": timedelta(hours=1),
        "delay": "0,00001",
        "retries": 0,
        "warc_info": {"operator": ["Ann", "Bo=b"]},
        "threshold": {"captcha": 0.9},
        "fail_on": ["junk>0.5%", "bad_seeds>10"],
        "adult_domains": "adult.txt",
        "favor": "recall",
        "cookies": "cookies.txt",
        "model": "shipped",
        "close_popups": False,
        "browser": "auto",
        "ignore_robots": "*",
        "user_agent_suffix": CONTACT,
        "insecure": "[::1]:8443",
        "header": "*=From: ann@archive.test",
        "proxy": "",
        "workers": 0,
        "page_limit": 1000,
    }
    own = {"https://b.test/": {"depth": 2, "exclude": ["/x"], "assets": True}}
    first = order_with_seeds(given, ["a.test/ä", "b.test"], (), own)
    (tmp_path / "c").mkdir()
    write_last_crawl(tmp_path / "c", first.seeds, first.to_keep)
    monkeypatch.chdir(tmp_path / "c")
    second = order_to_continue({"collection": "."})
    assert second.seeds == first.seeds
    for name in {field.name for field in fields(first.options)} - {"collection", "model"}:
        assert getattr(second.options, name) == getattr(first.options, name), name
    Path("../cookies.txt").unlink()
    with pytest.raises(crawlsift.UsageError, match=r"cookies\.txt.*last-crawl\.toml"):
        order_to_continue({"collection": "."})


def test_no_secret_is_kept_and_a_run_without_them_says_so(serve, tmp_path):
    proxy = serve(default=with_header(article("home"), "Set-Cookie: session=renewed-secret"))
    secrets = ("--auth=a.test=ann:auth-secret", "--header=a.test=X-Key: header-secret")
    secrets += ("--proxy", proxy.url.replace("//", "//ann:proxy-secret@"))
    invoke("crawl", "http://a.test/", "-c", tmp_path, *QUICK, *secrets)
    kept = tomllib.loads((tmp_path / "last-crawl.toml").read_text())
    assert (kept["seeds"], kept["proxy"]) == (["http://a.test/"], proxy.url)
    assert [f for f in tmp_path.rglob("*") if f.is_file() and b"-secret" in f.read_bytes()] == []
    assert "an earlier run had a login" in invoke("crawl", "-c", tmp_path).stderr


def test_a_run_with_seeds_warns_of_what_it_drops(serve, tmp_path):
    site = serve(shelf(2))
    flags = ("--exclude=/private/", "--user-agent-suffix", CONTACT)
    for _ in range(2):
        assert "Warning" not in invoke("crawl", site.url, "-c", tmp_path, *QUICK, *flags).stderr
    warnings = invoke("crawl", site.url, "-c", tmp_path, *QUICK).stderr
    assert "lifts --exclude /private/" in warnings
    assert f"--user-agent-suffix was {CONTACT}" in warnings
    assert "/private/1" in site.targets


def test_an_empty_list_of_seeds_is_not_taken_for_a_wish_to_continue(serve, tmp_path):
    run_crawl(serve(shelf(2)).url, collection=tmp_path / "c")
    (tmp_path / "seeds.txt").write_text("\n")
    invoke("crawl", "-c", tmp_path / "c", "--seed-file", tmp_path / "seeds.txt", status=2)
    assert "no usable seed" in invoke("crawl", "-c", tmp_path / "typo", status=2).stderr
    with pytest.raises(crawlsift.UsageError, match="no usable seed"):
        crawlsift.crawl([], collection=tmp_path / "c")


def test_a_collection_without_the_file_continues_in_its_scope(serve, tmp_path):
    site = serve(shelf())
    run_crawl(site.url, collection=tmp_path, exclude="/private/", page_limit=2)
    (tmp_path / "last-crawl.toml").unlink()
    assert "name them" in invoke("crawl", "-c", tmp_path, "--depth=1", status=2).stderr
    assert "were not kept" in invoke("crawl", "-c", tmp_path, *QUICK[:3]).stderr
    assert site.targets == ["/", "/1", "/2", "/3", "/4", "/5", "/6"]


def test_cookies_come_back_as_libcurl_had_them(serve, tmp_path, store):
    lines = [
        *("plain=1", "gone=1", "gone=; Max-Age=0", "old=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT"),
        *(
            "deep=1; Path=/2",
            "wide=1; Domain=.a.test",
            "foreign=1; Domain=b.test",
            "tld=1; Domain=test",
        ),
        *("later=1; expires=Fri, 31 Dec 2100 23:59:59 GMT", "secure=1; Secure", "plain=2"),
    ]
    site = serve(shelf(), name="www.a.test")
    site.routes["/"] = with_header(site.routes["/"], "\r\n".join(f"Set-Cookie: {x}" for x in lines))
    run_crawl(site.url, exclude="/private/")
    in_one_run = {r.target: {*r.headers.get("cookie", "").split("; ")} for r in site.requests}
    assert in_one_run["/2"] == {"plain=2", "deep=1", "wide=1", "later=1"}
    for limit in (1, 4):
        run_crawl(site.url, exclude="/private/", collection=tmp_path, store=store, page_limit=limit)
    for target in ("/1", "/2", "/3"):
        assert {*site.requests_for(target)[1].headers["cookie"].split("; ")} == in_one_run[target]
    before = len(site.requests)
    run_recrawl(tmp_path)
    assert "cookie" not in site.requests[before].headers


def test_a_cookie_cannot_bring_a_column_of_its_own():
    headers = Headers((("set-cookie", "a=1\tb"), ("set-cookie", "no value"), ("set-cookie", "c=3")))
    assert [cookie.name for cookie in cookies_set_by(headers, "http://a.test/", 0)] == ["c"]


@pytest.mark.parametrize("seconds", [9, 600])
def test_a_rest_outlasts_a_kill_right_after_it_was_asked_for(serve, tmp_path, seconds):
    """The other host's next request shows that the answer has been taken in."""
    refused = threading.Event()

    def refuse(_):
        yield reply("slow down", 429, Retry_After=seconds)
        refused.set()

    def after_the_refusal(_):
        refused.wait(60)
        time.sleep(0.1)
        return article("other", "/kill")

    clock = FastForward()
    busy = serve({"/": refuse}, clock=clock)
    other = serve({"/": after_the_refusal, "/kill": article("end")})
    killed_at(other, "/kill", "crawl", busy.url, other.url, "-c", tmp_path, *QUICK, "--retries=1")
    busy.routes["/"] = article("home")
    run_crawl(collection=tmp_path, clock=clock, retries=1)
    first, second = busy.requests_for("/")[:2]
    assert second.received_at - first.answered_at >= seconds


def test_an_institution_signs_its_archives_and_requests(serve, tmp_path):
    robots = text_file("User-agent: *\nDisallow: /\nCrawl-delay: 3600")
    nofollow = article("home", "/a", "/logout", head='<meta name="robots" content="nofollow">')
    site = serve({"/robots.txt": robots, "/": nofollow}, default=article("any"))
    invoke("crawl", site.url, "-c", tmp_path / "c", *QUICK)
    flags = (
        "--ignore-robots=*",
        "--user-agent-suffix",
        CONTACT,
        "--header=*=From: ann@archive.test",
    )
    flags += ("--warc-info=operator=Stadtarchiv Köln", "--warc-info", "isPartOf=Wahl 2026")
    invoke("crawl", "-c", tmp_path / "c", *flags)
    assert site.targets == ["/", "/a", "/logout"]
    assert site.requests[-1].headers["from"] == "ann@archive.test"
    records = archived(tmp_path / "c")
    info = [record["payload"].decode() for record in records if record["WARC-Type"] == "warcinfo"][
        -1
    ]
    said = ("robots: ignore", "operator: Stadtarchiv Köln", "http-header-from: ann@archive.test")
    assert all(f"{line}\r\n" in info for line in said)
    warc = b"".join(gzip.decompress(f.read_bytes()) for f in (tmp_path / "c/archive").iterdir())
    assert site.requests[-1].raw in warc
    invoke("export", tmp_path / "c", "-o", tmp_path / "out.warc")
    assert b"isPartOf: Wahl 2026\r\n" in (tmp_path / "out.warc").read_bytes()
