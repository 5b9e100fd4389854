"""A recrawl asks again for what its pages load."""

import gzip
from datetime import UTC, datetime

from tests.support.prose import article
from tests.support.running import exported, invoke, run_crawl, run_recrawl
from tests.support.server import redirect, reply


def tagged(message):
    etag = f'"{hash(message)}"'
    answer = message.replace(b"\r\n", f"\r\nETag: {etag}\r\n".encode(), 1)
    return lambda r: reply(status=304) if r.headers.get("if-none-match") == etag else answer


def png(content):
    return tagged(reply(content, media_type="image/png"))


def css(content):
    return tagged(reply(content, media_type="text/css"))


def assets(found):
    return {name[7:]: count for name, count in found.items() if name.startswith("assets_")}


def gallery(serve):
    head = '<link rel="stylesheet" href="/a.css">'
    return serve(
        {
            "/": tagged(
                article("home", "/two", "/map.zip", head=head, extra='<img src="/one.png">')
            ),
            "/two": tagged(
                article("two", head=head, extra='<img src="/old.png"><img src="/c.js">')
            ),
            "/a.css": css("@import 'b.css';"),
            "/b.css": css("p { background: url(deep.png) }"),
            "/deep.png": png("deep"),
            "/one.png": png("one"),
            "/old.png": redirect("/two.png"),
            "/two.png": png("two"),
            "/c.js": reply(
                gzip.compress(b"1", mtime=1), media_type="text/javascript", Content_Encoding="gzip"
            ),
            "/map.zip": reply("first", media_type="application/zip"),
        }
    )


def test_assets_are_checked_once_and_their_changes_exported(serve, tmp_path, store):
    site = gallery(serve)
    run_crawl(site.url, collection=tmp_path, store=store)
    first, since = sorted(site.targets), datetime.now(UTC).isoformat()
    site.requests.clear()
    site.routes |= {
        "/deep.png": png("deeper"),
        "/map.zip": reply("next", media_type="application/zip"),
    }
    site.routes["/c.js"] = reply(
        gzip.compress(b"1", mtime=2), media_type="text/javascript", Content_Encoding="gzip"
    )
    del site.routes["/two.png"]

    found = run_recrawl(tmp_path).summary["recrawl"]
    assert sorted(site.targets) == first
    assert (found["unchanged"], found["changed"]) == (2, 1)
    assert assets(found) == {"unchanged": 4, "changed": 1, "gone": 1, "failed": 0}
    changes = {
        r["url"].removeprefix(site.origin): r["change"]
        for r in exported(tmp_path, "--since", since)
    }
    assert changes == {"/deep.png": "changed", "/map.zip": "changed", "/two.png": "removed"}

    assert assets(run_recrawl(tmp_path).summary["recrawl"]) == {
        "unchanged": 5,
        "changed": 0,
        "gone": 0,
        "failed": 0,
    }
    assert all("if-none-match" in request.headers for request in site.requests_for("/b.css"))
    assert len(site.requests_for("/deep.png")) == 2


def test_only_the_assets_of_visited_pages_and_none_that_is_excluded(serve, tmp_path):
    site = gallery(serve)
    run_crawl(site.url, collection=tmp_path)
    invoke("exclude", tmp_path, "b.css")
    site.requests.clear()
    assert run_recrawl(tmp_path, page_limit=1, policy="uniform").summary["queued"] == 0
    assert sorted(site.targets) == ["/", "/a.css", "/one.png"]
