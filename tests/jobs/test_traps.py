"""Each trap sits beside forty real pages, and no pattern is given."""

import random
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.prose import article, prose
from tests.support.running import run_crawl
from tests.support.server import page, reply

REAL = [f"/guide/{word}" for word in (f"{a}{b}" for a in "abcdefgh" for b in "vwxyz")]
FACETS = {"colour": "red blue green", "size": "small large", "sort": "up down", "view": "grid list"}
FACETS |= {"brand": "acme bolt cora", "cloth": "wool silk flax"}


def plain(title, text, links):
    anchors = "".join(f'<a href="{link}">go</a> ' for link in links)
    return reply(f"<title>{title}</title><main><h1>{title}</h1>{text}</main><nav>{anchors}</nav>")


def calendar(request):
    day = date.fromisoformat(request.target.rpartition("=")[2])
    near = (day + timedelta(days) for days in (-1, 1, -7, 7, 31))
    links = [f"/events/{view}?date={other}" for other in near for view in ("day", "week")]
    text = f"<p>There are no events on {day:%A, %d %B %Y}. Please choose another date.</p>"
    return plain(f"Events for {day:%B %Y}", text, links)


def repeating_path(request):
    return article("loop", "docs/", "more/", extra=f"<p>You are at {request.target}</p>")


def endless_list(request):
    number = int(request.target.rpartition("/")[2])
    return plain(
        f"Archive, page {number}",
        "<p>Browse what we wrote in earlier years.</p>",
        [f"/archive/{number + 1}"],
    )


def endless_counter(request):
    number = int(request.target.rpartition("/")[2])
    return plain(f"Room {number}", f"<p>This is room {number}.</p>", [f"/rooms/{number + 1}"])


def endless_pager(request):
    number = int(request.target.rpartition("=")[2])
    advert = f'<img src="http://adverts.test/{random.getrandbits(32)}.jpg">'
    links = [f"/news?page={other}" for other in (1, number + 1, number + 2)]
    return plain(f"News, page {number}", f"<p>{prose('news')}</p>{advert}", links)


def yearbook(request):
    year = int(request.target.rpartition("/")[2])
    return plain(f"The year {year}", f"<p>{prose('year')}</p>", [f"/years/{year + 1}"])


def compact_calendar(request):
    day = date.fromisoformat(request.target.rpartition("/")[2])
    links = [f"/agenda/{day + timedelta(days):%Y%m%d}" for days in (-1, 1)]
    return plain(f"Agenda {day:%d.%m.%Y}", f"<p>{prose('agenda')}</p>", links)


def facets(request):
    chosen = dict(parse_qsl(urlsplit(request.target).query))
    chance = random.Random(request.target)
    items = "".join(f"<p>{prose(n, 2)}</p>" for n in chance.sample(range(12), 6))
    options = ({name: value} for name, values in FACETS.items() for value in values.split())
    links = [f"/shop?{urlencode(chosen | option)}" for option in options]
    return plain(f"Shop {' '.join(chosen.values())}", items, links)


def path_facets(request):
    chosen = request.target.split("/")[2:-1]
    values = " ".join(FACETS.values()).split()
    links = [f"{request.target}{value}/" for value in values if value not in chosen]
    return plain(
        "Shop", f"<p>{prose('shop')}</p><p>Showing {' and '.join(chosen)} things.</p>", links
    )


def subdomains(request):
    host = request.headers["host"]
    links = [f"http://{random.getrandbits(40):x}.a.test:{host.split(':')[1]}/" for _ in range(10)]
    return plain(f"Welcome to {host}", f"<p>{prose('wildcard')}</p>", links)


def trapped_site(serve, entrance, trap):
    def answer(request):
        if request.headers["host"] != site.host:
            return trap(request) if request.target == "/" else reply(status=404)
        if request.target == "/":
            return article("home", entrance.format(port=site.port), REAL[0])
        if request.target in REAL:  # A chain, so that most real pages turn up late.
            return article(request.target, *REAL[REAL.index(request.target) + 1 :][:1])
        return trap(request) if request.target.startswith(entrance[:5]) else reply(status=404)

    site = serve(name="a.test", default=answer)
    return site


@pytest.mark.parametrize(
    ("entrance", "trap"),
    [
        ("/events/day?date=2026-01-01", calendar),
        ("/loop/", repeating_path),
        ("/archive/1", endless_list),
        ("/rooms/1", endless_counter),
        ("/news?page=1", endless_pager),
        ("/years/2026", yearbook),
        ("/agenda/20260101", compact_calendar),
        ("/shop", facets),
        ("/shop/", path_facets),
        ("http://first.a.test:{port}/", subdomains),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_trap_costs_at_most_100_requests_and_no_real_page(serve, entrance, trap):
    site = trapped_site(serve, entrance, trap)
    options = {"scope_type": "domain", "allow_private": True, "probes": True, "page_limit": 600}
    summary = run_crawl(site.url, **options).summary
    assert set(REAL) <= set(site.targets)
    assert len(site.requests) - len(REAL) <= 100
    assert summary["stopped_by"] is None
    assert summary["traps"]
    assert all(found["examples"] for found in summary["traps"])


@pytest.mark.parametrize("spelling", ["{path}?visit={token}", "/s/{token}{path}"])
def test_unknown_session_ids(serve, spelling):
    def answer(request):
        path = next((path for path in REAL if path in request.target), REAL[0])
        token, at = f"{random.getrandbits(64):016x}", REAL.index(path)
        linked = [*REAL[:3], *REAL[at + 1 : at + 3]]
        return article(path, *(spelling.format(path=other, token=token) for other in linked))

    site = serve(default=answer)
    summary = run_crawl(site.url, no_sitemaps=True, page_limit=600).summary
    assert summary["ok"] - summary["duplicates"] == len(REAL)
    assert len(site.requests) - len(REAL) <= 100
    assert summary["skipped"]["url_rule"] == summary["url_rules"][0]["skipped"] > 0


def test_a_real_page_inside_a_closed_trap_is_fetched_and_include_reopens_it(serve, tmp_path):
    site = trapped_site(serve, "/archive/1", endless_list)
    site.routes[REAL[-1]] = article("last", "/archive/5000")
    site.routes["/archive/5000"] = article("far out")
    first = run_crawl(site.url, collection=tmp_path, probes=True)
    assert first["/archive/5000"].ok
    assert "/archive/<n>" in first.notices[0].message
    assert len(run_crawl(site.url, collection=tmp_path, probes=True).pages) == 0
    reopened = run_crawl(site.url, collection=tmp_path, probes=True, include=r"/archive/1?\d\d$")
    assert reopened["/archive/199"].ok


@pytest.mark.parametrize(
    "make_page",
    [
        lambda n, links: article(n, *links),
        lambda n, links: page(*links, title=f"Photograph {n}", body=f"<p>{prose('shared')}</p>"),
        lambda n, links: page(*links, body=f'<img src="/photos/{n}.jpg">'),
        lambda n, links: plain(f"View {n}", "", links),
    ],
    ids=["own text", "only numbered", "only a picture", "next to nothing"],
)
def test_a_long_chain_of_real_pages_is_crawled_whole(serve, make_page):
    def view(number):
        return make_page(number, [f"/view?id={number + 1}"] if number < 120 else [])

    summary = crawl_views(serve, view)
    assert (summary["ok"], summary["duplicates"], summary["traps"]) == (120, 0, [])


def test_an_endless_chain_is_left_only_where_its_pictures_end(serve):
    def view(number):
        picture = f'<img src="/photos/{number}.jpg">' if number <= 120 else ""
        return plain(f"Photograph {number}", picture, [f"/view?id={number + 1}"])

    summary = crawl_views(serve, view)
    assert 120 <= summary["ok"] < 200
    assert summary["traps"]


def test_without_probes_nothing_far_ahead_is_asked_for(serve):
    site = serve({"/robots.txt": reply(status=404)}, default=endless_counter)
    run_crawl(f"{site.url}rooms/1", no_sitemaps=True, page_limit=60)
    assert site.targets == [f"/rooms/{number}" for number in range(1, 61)]


def crawl_views(serve, view):
    def answer(request):
        _, is_view, number = request.target.partition("/view?id=")
        return view(int(number)) if is_view else reply(status=404)

    url = f"{serve(default=answer).url}view?id=1"
    return run_crawl(url, no_sitemaps=True, probes=True, page_limit=300).summary
