"""Pages that a server sends for any unknown path, told by what it sent."""

import gzip
import json
import random
import re
import shutil
import sqlite3
from contextlib import closing
from itertools import count, cycle
from urllib.parse import unquote

import pytest

from crawlsift import audit
from tests.support.prose import article, prose
from tests.support.running import exported, invoke, run_crawl
from tests.support.server import redirect, reply

MENU = "<nav><ul>{}</ul></nav>".format(
    "".join(f'<li><a href="/">{prose(("menu", n), 1)}</a>' for n in range(20))
)
FOOTER = f"<footer><p>{prose('footer', 3)}</p></footer>"
STORY = "".join(f"<p>{prose(('story', n))}</p>" for n in range(3))
LINKS = '<p>See our <a href="products/">products</a></p><p><a href="offers/">Our offers</a></p>'
DEAD = ("/old/", "/2009/fair", "/caf%C3%A9_au_lait?x=1")


def framed(content, title="Mill & Weir", head="", after=""):
    return f"<title>{title}</title>{head}{MENU}<main>{content}</main>{after}{FOOTER}"


def fallback(extra="", **parts):
    return framed(STORY + LINKS + extra, **parts)


def crawl(url, collection, *flags):
    quick = ("--delay=0", "--workers=0", "--no-assets", "--json")
    return json.loads(invoke("crawl", url, "-c", collection, *quick, *flags).stdout)


def verdicts(collection, site):
    """By path, the kinds that make a page junk."""
    pages = (r for r in exported(collection, "--latest") if r["role"] == "page")
    return {
        r["url"].removeprefix(site.origin): [p["kind"] for p in r["problems"] if not r["ok"]]
        for r in pages
    }


def junk(collection, site):
    return {path for path, kinds in verdicts(collection, site).items() if kinds}


def teaser(n):
    return prose(("teaser", n), 1 + n % 2)


def three_links(n):
    items = (f'<li><a href="/">{teaser(m % 7)}</a>' for m in range(n, n + 3))
    return f"<ul>{''.join(items)}</ul>"


VARIANTS = {
    "the same bytes": lambda path, n: reply(fallback()),
    "compression": lambda path, n: reply(
        gzip.compress(fallback().encode(), 1 + n % 9, mtime=n), Content_Encoding="gzip"
    ),
    "echoed path": lambda path, n: reply(fallback(f"<p>You asked for {path}</p>", title=path)),
    "breadcrumbs": lambda path, n: reply(
        fallback("<ol>" + "".join(f"<li>{part.title()}" for part in unquote(path).split("/")))
    ),
    "nonce": lambda path, n: reply(
        fallback(
            f"<p>Ref. {''.join(random.Random(n).choices('abcdefghXYZ', k=9))}</p>",
            head=f'<script nonce="{n}x"></script><meta name="csrf" content="{n}">',
        )
    ),
    "time": lambda path, n: reply(fallback(f"<p>Mon, {n + 1} Jun 2026 10:00:{n:02} GMT</p>")),
    "teaser": lambda path, n: reply(fallback(after=f"<div><p>{teaser(n)}</p></div>")),
    "teaser with picture": lambda path, n: reply(fallback(f'<img src="/{n}.jpg"><h3>{teaser(n)}')),
    "teasers that overlap": lambda path, n: reply(fallback(three_links(n))),
    "teaser that is slow to turn": lambda path, n: reply(fallback(f"<h3>{teaser(n // 3)}</h3>")),
    "sidebar that turns after the probes": lambda path, n: reply(
        fallback(after=f"<aside>{teaser(0 if 'crawlsift' in path else n + 1)}</aside>")
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_fallback_is_flagged_at_little_cost(serve, tmp_path, variant):
    numbers = count()
    routes = {"/": article("home", "/a", *DEAD), "/a": article("a")}
    answer = VARIANTS[variant]
    site = serve(routes, default=lambda r: answer(r.target, next(numbers)), is_soft=True)
    summary = crawl(site.url, tmp_path)
    assert (summary["ok"], summary["seeds"][0]["outcome"]) == (2, "complete")
    assert junk(tmp_path, site) >= set(DEAD)
    # Until a probe has seen the teaser turn, the fallback's links are followed.
    assert len(site.requests) - len(routes) <= (25 if "slow" in variant else 15)

    invoke("audit", tmp_path / "archive", "-c", tmp_path / "audit", "--workers=0")
    assert verdicts(tmp_path / "audit", site) == verdicts(tmp_path, site)


def test_the_main_text_plays_no_part(serve, tmp_path):
    """The model keeps another part of one body at another URL, as the change here has it."""
    routes = {"/": article("home", "/a", "/old/"), "/a": article("a")}
    site = serve(routes, default=reply(fallback()), is_soft=True)
    crawl(site.url, tmp_path, "--page-limit=2")
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database, database:
        other_text = "SELECT text_id FROM records WHERE key LIKE '%/a'"
        database.execute(f"UPDATE records SET text_id = ({other_text}) WHERE role = 'probe'")
    crawl(site.url, tmp_path, "--page-limit=50")
    assert junk(tmp_path, site) == set(site.targets) - set(routes) >= {"/old/"}
    assert len(site.requests) - len(routes) <= 15


def test_without_the_archive_the_records_must_do(serve, tmp_path):
    routes = {"/": article("home", "/a", "/old"), "/a": article("a")}
    site = serve(routes, default=article("nothing"), is_soft=True)
    crawl(site.url, tmp_path, "--page-limit=2")
    shutil.rmtree(tmp_path / "archive")
    run_crawl(site.url, collection=tmp_path, page_limit=50, probes=True)
    assert junk(tmp_path, site) == {"/old"}


@pytest.mark.parametrize("seed", range(3))
def test_an_audit_takes_pages_and_probes_in_any_order(serve, tmp_path, seed):
    numbers = count()
    routes = {"/": article("home", "/real", *DEAD), "/real": reply(framed(prose("real")))}
    site = serve(routes, default=lambda _: VARIANTS["teaser"]("", next(numbers)), is_soft=True)
    crawl(site.url, tmp_path / "crawl")
    (archive,) = (tmp_path / "crawl/archive").iterdir()
    records = re.split(rb"(?<=\r\n\r\n)(?=WARC/1\.\d\r\n)", gzip.decompress(archive.read_bytes()))
    responses = [record for record in records if b"WARC-Type: response" in record]
    random.Random(seed).shuffle(responses)
    for number, record in enumerate(responses):
        (file := tmp_path / f"{number}.warc").write_bytes(record)
        list(audit(file, collection=tmp_path / "c", workers=0))
    assert {record["url"] for record in exported(tmp_path / "c")} == {site.url, f"{site.url}real"}


NOTICE = "<h1>Mill & Weir</h1><p>Have a look around, and write to us for a catalogue.</p>"
SHORT_PAGES = {
    "/hours": NOTICE.replace("Have a look around", "We open at nine"),
    "/closed": NOTICE.replace("Have a look", "Have no look"),
    "/yoyo": NOTICE + "<h2>Yoyo</h2>",
    "/price": NOTICE + "<p>12 €</p>",
    "/scan": NOTICE + '<img src="/scan.jpg">',
    "/film": NOTICE + '<iframe src="/"></iframe>',
    "/minutes": NOTICE + '<p><a href="/minutes.pdf">PDF</a></p>',
    "/list": NOTICE + '<ul><li><a href="/hours">Hours</a></ul>',
    "/contact": NOTICE + "<aside>Mill Lane 4, Weirton</aside>",
    "/heading": "<h1>Mill & Weir</h1>",
}


@pytest.mark.parametrize("varies_by", ["", "{path}", "{teaser}"])
def test_short_pages_that_share_nearly_all_with_the_fallback_are_real(serve, tmp_path, varies_by):
    teasers = cycle(["A boat for the bath", "Tops that hum", "Skittles in six colours"])

    def with_content(content):
        def answer(request):
            line = varies_by.format(path=request.target, teaser=next(teasers))
            return reply(framed(content, after=f"<div>{line}</div>"))

        return answer

    routes = {path: with_content(content) for path, content in SHORT_PAGES.items()}
    home = {"/": article("home", *routes, "/gone"), "/minutes.pdf": reply(status=404)}
    site = serve(home | routes, default=with_content(NOTICE), is_soft=True)
    crawl(site.url, tmp_path)
    records = exported(tmp_path, "--latest")
    accused = [r["url"] for r in records if "made-up" in json.dumps(r["problems"])]
    assert accused == [f"{site.url}gone"]
    assert set(site.targets) >= set(routes)


@pytest.mark.parametrize("home", ["/", "/en/", "/welcome"])
def test_a_home_page_that_is_the_fallback_is_kept_with_all_behind_it(serve, tmp_path, home):
    start = reply(fallback('<a href="/a">A</a> <a href="/gone">B</a>'))
    routes = {"/": redirect(home), home: start, "/a": article("a")}
    site = serve(routes, default=start, is_soft=True)
    crawl(site.url, tmp_path)
    assert {record["url"] for record in exported(tmp_path)} == {site.origin + home, f"{site.url}a"}


def test_an_article_that_is_the_fallback_is_kept_at_the_url_that_it_names(serve, tmp_path):
    story = reply(fallback(head='<link rel="canonical" href="/news/story">'))
    site = serve({"/": article("home", "/gone", "/news/story")}, default=story, is_soft=True)
    crawl(site.url, tmp_path)
    assert {record["url"] for record in exported(tmp_path)} == {site.url, f"{site.url}news/story"}


def test_the_routes_of_a_script_shell_are_not_called_missing(serve, tmp_path):
    app = '<div id="root"></div><script src="/app.js"></script><a href="/shop">Shop</a>'
    site = serve(default=reply(framed(app + f"<p>{prose('cookies')}</p>")), is_soft=True)
    (seed,) = crawl(f"{site.url}team", tmp_path, "--scope-type=host")["seeds"]
    found = verdicts(tmp_path, site)
    assert found["/team"] == found["/shop"] == ["unrendered"]
    assert "--browser" in seed["next_step"]
