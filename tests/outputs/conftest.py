import os
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.needs import require
from tests.support.prose import article
from tests.support.running import run_crawl
from tests.support.server import Site, chunked, html, redirect, reply, text_file

CHALLENGE = "<title>Just a moment...</title><h1>Checking your browser before accessing</h1>"
GERMAN = "Der Fluss entspringt in den Hügeln über dem Dorf und braucht drei Tage bis zum Meer. "


class Crawl(NamedTuple):
    collection: object
    origin: str


@pytest.fixture
def readers():
    folder = os.environ.get("CRAWLSIFT_READERS")
    require(folder, "CRAWLSIFT_READERS does not name a folder with the commands of pywb and wacz")
    return Path(folder)


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """A site with one of everything."""
    links = ("/a", "/copy", "/de", "/old", "/gone", "/wall", "/hidden", "/private", "/paper.zip")
    styled = '<link rel="stylesheet" href="/style.css">'
    routes = {
        "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
        "/": article("home", *links, "http://elsewhere.test/", head=styled),
        "/a": article("a", "/gone", "/lost", title="=1+1 <b>", extra='<img src="/same.png">'),
        "/copy": article("a", "/gone", "/lost", title="=1+1 <b>", extra='<img src="/same.png">'),
        "/de": chunked(f'<html lang="de"><title>Köln</title><p>{GERMAN * 4}'.encode(), 100),
        "/old": redirect("/new", 301),
        "/lost": redirect("/gone"),
        "/new": article("new", extra='<img src="/moved.png"><iframe src="/hidden"></iframe>'),
        "/gone": reply(html(title="Not found"), 404),
        "/wall": reply(f'{CHALLENGE}<img src="/wall.png">', 403),
        "/hidden": article("hidden", head='<meta name="robots" content="noindex">'),
        "/style.css": reply("p { color: teal; background: url(back.png) }", 200, "text/css"),
        "/moved.png": redirect("/back.png"),
        "/back.png": reply(b"pixels", 200, "image/png"),
        "/same.png": reply(b"pixels", 200, "image/png"),
        "/wall.png": reply(b"bricks", 200, "image/png"),
        "/paper.zip": reply(b"PK", 200, "application/zip"),
    }
    collection = tmp_path_factory.mktemp("site") / "c"
    with Site(routes) as site:
        run_crawl(site.url, collection=collection, sitemaps=False, proxy="")
    return Crawl(collection, site.origin)
