"""Walls that no word gives away, or that a cache hides from the canary."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from crawlsift import audit
from tests.support.prose import article, prose
from tests.support.running import exported, invoke, run_crawl, run_recrawl
from tests.support.server import redirect, reply, text_file

PATHS = [f"/story?id={number}" for number in range(30)]
BLAND = f"<title>Mill</title><p>{prose('bland')}</p>"
CHALLENGE = "<title>Just a moment...</title><h1>Verify you are human</h1><p>Complete the CAPTCHA."


def as_json(status=200, **fields):
    return reply(json.dumps(fields), status, "application/json")


WALLS = {
    "bland": lambda _: reply(BLAND),
    "picture": lambda _: reply(f'<img src="data:,{random.getrandbits(40)}">'),
    "echo and id": lambda r: reply(f"{BLAND}<p>{r.target} {random.getrandbits(64):016x}"),
    "json": lambda r: as_json(code=17, path=r.target, trace=f"{random.getrandbits(64):016x}"),
    "text": lambda _: text_file("E17"),
    "redirect": lambda r: redirect(f"/lobby?from={r.target}"),
}
WORDED_WALLS = {
    "captcha": lambda _: reply(CHALLENGE),
    "json 403": lambda _: as_json(403, code=17),
}


class Guarded:
    """A site whose wall goes up after some pages, and stays for some requests or until lifted."""

    def __init__(self, serve, wall, *, after=8, lasts=10_000, cache=False):
        self.wall, self.after, self.lasts, self.has_cache = wall, after, lasts, cache
        self.served = set()
        self.site = serve({"/robots.txt": reply(status=404)}, default=self, is_soft=True)
        self.url = self.site.url

    def __call__(self, request):
        path = request.target
        is_cached = self.has_cache and path in self.served
        if len(self.served) >= self.after and self.lasts > 0 and not is_cached:
            self.lasts -= 1
            return self.wall(request)
        if path != "/" and path not in PATHS:
            return reply("no such page", 404, "text/plain")
        self.served.add(path)
        return article(path, *PATHS)


def assert_whole(collection, url):
    texts = {record["url"]: record["text"] for record in exported(collection)}
    for path in ("/", *PATHS):
        assert prose((path, 0)) in texts.pop(url + path[1:])
    assert not texts


def command(url, collection, *flags):
    quick = ("--delay=0", "--workers=0", "--json")
    return json.loads(invoke("crawl", url, "-c", collection, *quick, *flags).stdout)


@pytest.mark.parametrize("cache", [False, True], ids=["", "cache"])
@pytest.mark.parametrize("wall", WALLS)
def test_a_silent_wall_rests_its_host_and_costs_no_page(serve, tmp_path, wall, cache):
    guarded = Guarded(serve, WALLS[wall], cache=cache)
    (seed,) = command(guarded.url, tmp_path)["seeds"]
    assert (seed["outcome"], seed["ok"], seed["queued"]) == ("blocked", 8, 23)
    passed = [r for r in exported(tmp_path, "--all") if r["ok"] and r["role"] in ("page", "file")]
    assert len(passed) == 8
    assert 10_000 - guarded.lasts <= 15

    guarded.lasts = 0
    assert command(guarded.url, tmp_path)["seeds"][0]["outcome"] == "complete"
    assert_whole(tmp_path, guarded.url)
    assert not any("lobby" in target for target in guarded.site.targets[-23:])


@pytest.mark.parametrize("wall", WORDED_WALLS)
def test_a_cached_good_page_does_not_hide_a_wall(serve, clock, tmp_path, wall):
    guarded = Guarded(serve, WORDED_WALLS[wall], cache=True)
    options = {"collection": tmp_path, "probes": True, "clock": clock}
    (seed,) = run_crawl(guarded.url, **options).summary["seeds"]
    assert (seed["outcome"], seed["queued"]) == ("blocked", 23)
    guarded.lasts = 0
    run_crawl(guarded.url, **options)
    assert_whole(tmp_path, guarded.url)


@pytest.mark.parametrize("workers", [0, 2])
def test_the_walled_urls_are_fetched_after_the_rest(serve, clock, tmp_path, workers):
    guarded = Guarded(serve, WALLS["json"], lasts=7)
    rules = text_file("User-agent: *\nCrawl-delay: 400")
    slow = serve(
        {"/robots.txt": rules}, default=lambda r: article(r.target, *"abcdefghijklmnopqrst")
    )
    options = {"collection": tmp_path, "clock": clock, "workers": workers, "no_sitemaps": True}
    first, _ = run_crawl(guarded.url, slow.url, **options).summary["seeds"]
    assert (first["outcome"], first["ok"]) == ("complete", 31)


@pytest.mark.parametrize(
    ("lasts", "cache"), [(3, False), (9, True)], ids=["at once", "unseen by the canary"]
)
def test_a_wall_that_has_lifted_costs_no_page(serve, tmp_path, lasts, cache):
    guarded = Guarded(serve, WALLS["bland"], lasts=lasts, cache=cache)
    assert command(guarded.url, tmp_path, "--no-probes")["seeds"][0]["outcome"] == "complete"
    assert_whole(tmp_path, guarded.url)


@pytest.mark.parametrize("lasts", [1, 10_000])
def test_the_next_run_knows_the_wall_at_first_sight(serve, tmp_path, lasts):
    guarded = Guarded(serve, WALLS["json"])
    command(guarded.url, tmp_path)
    guarded.lasts = lasts
    (seed,) = command(guarded.url, tmp_path)["seeds"]
    assert (seed["outcome"], seed["ok"]) == (("complete", 31) if lasts == 1 else ("blocked", 8))


def test_an_audit_of_the_archive_sees_the_wall_too(serve, tmp_path):
    command(Guarded(serve, WALLS["bland"]).url, tmp_path)
    assert sum(page.ok for page in audit(tmp_path / "archive", workers=0)) == 8


def test_a_recrawl_that_meets_a_silent_wall_keeps_the_good_texts(serve, tmp_path):
    guarded = Guarded(serve, WALLS["bland"], after=10_000)
    command(guarded.url, tmp_path)
    guarded.after = 0
    assert any("answers with walls" in notice.message for notice in run_recrawl(tmp_path).notices)
    assert_whole(tmp_path, guarded.url)


def test_the_targets_of_a_login_wall_are_not_fetched_once_it_has_lifted(serve, clock, tmp_path):
    def to_login(request):
        is_there = request.target.startswith("/login")
        return reply(CHALLENGE) if is_there else redirect(f"/login?next={request.target}")

    guarded = Guarded(serve, to_login)
    run_crawl(guarded.url, collection=tmp_path, clock=clock)
    guarded.lasts, asked = 0, len(guarded.site.targets)
    assert command(guarded.url, tmp_path)["seeds"][0]["outcome"] == "complete"
    assert set(guarded.site.targets[asked:]) == set(PATHS[7:])
    told = invoke("why", tmp_path, f"{guarded.url}login?next={PATHS[7]}").stdout
    assert "only a wall redirected to it" in told


@pytest.mark.parametrize("is_soft", [False, True], ids=["404", "fallback"])
@pytest.mark.parametrize("same", ["bland", "json", "redirect"])
def test_a_site_that_honestly_repeats_itself_loses_nothing(serve, clock, tmp_path, same, is_soft):
    twins = [f"/item/{number}" for number in range(100)]
    others = {path: article(path) for path in ("/a", "/b", "/c", "/d", "/last")}
    routes = {"/": article("home", *twins, *others), **others}
    answer = redirect("/a") if same == "redirect" else WALLS[same]
    site = serve(routes, default=answer, is_soft=is_soft)
    result = run_crawl(site.url, collection=tmp_path, probes=True, clock=clock)
    assert result.summary["seeds"][0]["outcome"] == "complete"
    assert set(site.targets) >= {*routes, *twins}
    assert len(site.requests) <= len(routes) + len(twins) + 16
    assert not any("in place of" in json.dumps(r["problems"]) for r in exported(tmp_path, "--all"))
    assert not any(notice.topic == "host" for notice in result.notices)


def test_a_page_that_comes_back_between_others_is_no_witness_against_itself(serve, tmp_path):
    copies = {f"/{name}": reply(BLAND) for name in ("a", "x", "y", "z")}
    files = {f"/{name}.txt": text_file(prose(name)) for name in "bcdef"}
    routes = dict(sorted((copies | files).items()))
    site = serve({"/": article("/", *routes), **routes})
    summary = command(site.url, tmp_path)
    assert (summary["stopped_by"], summary["seeds"][0]["outcome"]) == (None, "complete")


def test_one_page_under_many_urls_may_be_edited_meanwhile(serve, tmp_path):
    def edited(_):
        return reply(f"{BLAND}<p>{'Sold out.' if len(site.targets) > 4 else 'In stock.'}")

    site = serve({"/": article("home", *PATHS[:5])}, default=edited)
    command(site.url, tmp_path)
    assert all(r["ok"] for r in exported(tmp_path, "--all") if r["role"] == "page")


def test_a_rebuilt_site_is_not_taken_for_a_hidden_wall_for_ever(serve, clock, tmp_path):
    guarded = Guarded(serve, WORDED_WALLS["json 403"], after=25, cache=True)
    options = {"collection": tmp_path, "probes": True, "clock": clock}
    assert run_crawl(guarded.url, **options).summary["seeds"][0]["outcome"] == "blocked"
    with closing(sqlite3.connect(tmp_path / "state/collection.sqlite")) as database, database:
        then = "strftime('%Y-%m-%dT%H:%M:%SZ', record ->> 'fetched_at', '-2 days')"
        database.execute(f"UPDATE records SET record = json_set(record, '$.fetched_at', {then})")
    (seed,) = run_crawl(guarded.url, **options).summary["seeds"]
    assert (seed["outcome"], seed["queued"]) == ("partial", 0)
