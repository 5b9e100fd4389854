"""Keeping a collection fresh, against a site that changes."""

import base64
import hashlib
import json
from itertools import islice

import pytest

from crawlsift import CollectionError, UsageError, audit, recrawl
from tests.support.prose import article, prose
from tests.support.running import archived, exported, run_command, run_crawl, run_recrawl
from tests.support.server import redirect, reply, text_file

CAPTCHA = reply(
    "<title>Just a moment...</title><h1>Checking your browser</h1>"
    "<p>Please complete the security check to prove that you are not a robot.</p>"
    '<div class="g-recaptcha" data-sitekey="x"></div>'
)


class Paper:
    """Routes that can be edited. ``validator`` is how the server tells of changes."""

    def __init__(self, serve, folder, pages=6, validator="etag", **options):
        self.names = [f"/{number}" for number in range(pages)]
        self.answers = {name: article(name) for name in self.names} | {
            "/": article("home", *self.names)
        }
        self.validator, self.folder = validator, folder
        self.site = serve(default=self._answer)
        run_crawl(self.site.url, collection=folder, **options)

    def edit(self, name, version=1, **parts):
        self.answers[name] = article((name, version), **parts)

    def again(self, **options):
        self.site.requests.clear()
        again = run_recrawl(self.folder, **options)
        self.pages = {page.url.removeprefix(self.site.origin): page for page in again.pages}
        self.summary, self.notices = again.summary, again.notices
        findings = self.summary["recrawl"].items()
        return {name: n for name, n in findings if n and name not in ("freshness", "age_days")}

    def texts(self):
        return {r["url"].removeprefix(self.site.origin): r["text"] for r in exported(self.folder)}

    def _answer(self, request):
        answer = self.answers.get(request.target, reply("no", 404, "text/plain"))
        head, _, body = answer.partition(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200") or self.validator is None:
            return answer
        digest = base64.b64encode(hashlib.md5(body).digest()).decode()
        field, condition, value = {
            "etag": ("ETag", "if-none-match", f'"{digest}"'),
            "stuck": ("Last-Modified", "if-modified-since", "Mon, 01 Jan 2024 00:00:00 GMT"),
            "md5": ("Content-MD5", None, digest),
        }[self.validator]
        if request.headers.get(condition) == value:
            return b"HTTP/1.1 304 Not Modified\r\n\r\n"
        head += f"\r\n{field}: {value}\r\n\r\n".encode()
        return head if request.raw.startswith(b"HEAD") else head + body


def test_a_recrawl_tells_what_became_of_each_page(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=7)
    before = paper.texts()
    paper.answers["/0"] = article("edited", "/new")
    paper.answers |= {"/new": article("new"), "/2": CAPTCHA, "/3": reply(status=503)}
    paper.answers["/4"] = redirect("/5", 301)
    del paper.answers["/1"]
    assert paper.again() == {
        "unchanged": 3,
        "changed": 1,
        "new": 1,
        "gone": 1,
        "now_junk": 2,
        "moved": 1,
    }
    assert paper.summary["stopped_by"] is None
    assert (paper.pages["/6"].status, paper.pages["/6"].text) == (304, before["/6"])
    after = paper.texts()
    assert prose(("edited", 0)) in after["/0"]
    assert after.keys() == before.keys() - {"/1"} | {"/new"}
    assert (after["/2"], after["/3"]) == (before["/2"], before["/3"])

    paper.edit("/2")
    assert paper.again(only="captcha") == {"mended": 1}
    assert paper.site.targets == ["/2"]


@pytest.mark.parametrize("only", [None, "captcha"])
def test_what_was_redirected_to_a_wall_is_asked_for_again(serve, tmp_path, store, only):
    walled = {"/a": redirect("/on"), "/on": redirect("/wait"), "/wait": CAPTCHA}
    site = serve({"/": article("home", "/a", "/b"), "/b": redirect("/")} | walled)
    run_crawl(site.url, collection=tmp_path, store=store)
    site.routes["/a"] = article("a")
    site.requests.clear()
    list(pages := recrawl(tmp_path, only=only, delay=0, workers=0))
    assert {record["url"] for record in exported(tmp_path)} == {site.url, f"{site.url}a"}
    assert (pages.summary["recrawl"]["mended"], "/b" in site.targets) == (1, only is None)


def test_a_seed_that_was_redirected_to_a_wall_starts_over(serve, tmp_path):
    site = serve({"/": redirect("/on"), "/on": redirect("/wait"), "/wait": CAPTCHA})
    for _ in range(2):
        assert run_crawl(site.url, collection=tmp_path).summary["seeds"][0]["outcome"] == "blocked"
    site.routes |= {"/": article("home", "/a"), "/a": article("a")}
    assert run_crawl(site.url, collection=tmp_path).summary["seeds"][0]["outcome"] == "complete"
    assert site.targets == [*["/", "/on", "/wait"] * 2, "/", "/a"]


def test_a_login_also_opens_robots_txt_and_the_sitemap(serve, tmp_path, store):
    site = serve(default=reply(status=401))
    run_crawl(site.url, collection=tmp_path, store=store)
    site.routes = {
        "/": article("home", "/closed"),
        "/robots.txt": text_file("User-agent: *\nDisallow: /closed"),
        "/sitemap.xml": text_file(f"{site.url}orphan"),
    }
    crawled = run_crawl(site.url, collection=tmp_path, auth=f"{site.host}=ann:secret")
    assert (crawled["/closed"].reason, "/orphan" in site.targets) == ("robots", True)
    [notice] = run_crawl(site.url, collection=tmp_path).notices
    assert "an earlier run had a login" in notice.message


def test_a_recrawl_follows_a_seed_that_redirects_elsewhere_now(serve, tmp_path):
    site = serve({"/": redirect("/v1"), "/v1": article("one")})
    run_crawl(site.url, collection=tmp_path)
    site.routes = {"/": redirect("/v2"), "/v2": article("two")}
    list(recrawl(tmp_path, delay=0, workers=0))
    assert [record["url"] for record in exported(tmp_path)] == [f"{site.url}v2"]


def test_a_broken_asset_can_be_retried(serve, tmp_path):
    site = serve({"/": article("home", extra='<img src="/a.png">'), "/a.png": reply(status=500)})
    assert run_crawl(site.url, collection=tmp_path).summary["broken_files"] == 1
    site.routes["/a.png"] = reply(b"pixels", media_type="image/png")
    list(pages := recrawl(tmp_path, only="error", delay=0, workers=0))
    assert (pages.summary["broken_files"], pages.summary["assets"]) == (0, 1)


def test_flags_that_do_not_fit_the_earlier_pages_are_named(serve, tmp_path, caplog):
    paper = Paper(serve, tmp_path, pages=1, threshold="error=0.9")
    paper.again(threshold={"error": 0.9})
    assert paper.notices == []
    paper.again()
    list(audit(tmp_path, collection=tmp_path, workers=0))
    for told in (paper.notices[0].message, caplog.text):
        assert "--threshold was error=0.9 for earlier pages, and is none now" in told
    paper.again()  # By now all pages are judged alike.
    assert paper.notices == []
    [notice] = run_crawl(paper.site.url, collection=tmp_path, forms=True).notices
    assert "forms are submitted only from pages still to come" in notice.message


def test_not_modified_is_archived_as_a_revisit_that_an_audit_resolves(serve, tmp_path):
    paper = Paper(serve, tmp_path / "crawl", pages=2)
    first = paper.answers["/0"]
    for answer in (article("in between"), first, first):
        paper.answers["/0"] = answer
        paper.again()
    records = archived(tmp_path / "crawl")
    ids = {record["WARC-Record-ID"]: record for record in records}
    revisits = [r for r in records if r.get("WARC-Profile", "").endswith("server-not-modified")]
    assert len(revisits) >= 6
    assert all(ids[r["WARC-Refers-To"]]["WARC-Type"] == "response" for r in revisits)
    list(audit(tmp_path / "crawl" / "archive", collection=tmp_path / "audit", workers=0))
    assert exported(tmp_path / "audit") != []
    texts = [{r["url"]: r["text"] for r in exported(tmp_path / c)} for c in ("crawl", "audit")]
    assert texts[0] == texts[1]
    assert prose(("/0", 0)) in texts[0][f"{paper.site.url}0"]


def test_an_advert_is_no_change(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=2, validator=None)
    for day, ware in ((3, "boots"), (4, "hats")):
        advert = f'<div class="ad"><a href="http://shop.test/{ware}?aff=1">Buy {ware}!</a></div>'
        paper.answers["/0"] = article("/0", extra=advert)
        paper.answers["/1"] = article("/1", extra=f"<p>{prose(1)} It costs {day} pounds.</p>")
        found = paper.again()
    assert found == {"unchanged": 2, "changed": 1}


def test_a_checksum_is_asked_for_with_head(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=2, validator="md5")
    paper.edit("/1")
    assert paper.again(page_limit=3) == {"unchanged": 2, "changed": 1}
    methods = {t: [r.raw.split()[0] for r in paper.site.requests_for(t)] for t in ("/0", "/1")}
    assert methods == {"/0": [b"HEAD"], "/1": [b"HEAD", b"GET"]}
    texts = paper.texts()
    list(audit(tmp_path, collection=tmp_path, workers=0))
    assert paper.texts() == texts
    assert len(texts) == 3


def test_a_host_whose_validators_lie_is_fetched_in_full(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=8, validator="stuck")
    paper.answers["/"] = article("new home", *paper.names)
    for name in paper.names:
        paper.edit(name)
    assert paper.again() == {"unchanged": 9}
    assert paper.again() == {"changed": 9}
    assert "calls changed pages unchanged" in paper.notices[0].message
    paper.again()
    assert not any("if-modified-since" in request.headers for request in paper.site.requests)


def test_a_budget_goes_to_the_pages_that_change_and_none_starves(serve, tmp_path, clock):
    paper = Paper(serve, tmp_path, pages=11)
    visits = dict.fromkeys(paper.answers, 0)
    for day in range(1, 31):
        clock.sleep(86400)
        paper.edit("/3", day)
        assert sum(paper.again(page_limit=3, clock=clock).values()) == len(paper.site.targets) == 3
        for target in paper.site.targets:
            visits[target] += 1
    assert paper.summary["stopped_by"] == "page_limit"
    assert visits.pop("/3") > 1.5 * max(visits.values())
    assert min(visits.values()) >= 4
    assert 0.8 < paper.summary["recrawl"]["freshness"] < 1


def test_a_sitemap_that_announces_a_change_is_heeded(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=10)
    for year in (2020, 2021):
        entries = "".join(
            f"<url><loc>{paper.site.origin}{name}</loc>"
            f"<lastmod>{year if name == '/7' else 2020}-01-01</lastmod></url>"
            for name in paper.names
        )
        paper.answers["/sitemap.xml"] = reply(f"<urlset>{entries}</urlset>", media_type="text/xml")
        paper.again(page_limit=None if year == 2020 else 1)
    assert paper.site.targets == ["/7"]


def test_new_links_share_the_budget_and_an_unfinished_crawl_is_left_alone(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=20, page_limit=6)
    news = [f"/news-{letter}" for letter in "abcdefghij"]
    paper.answers |= {name: article(name) for name in news}
    paper.answers["/"] = article("home", *paper.names, *news)
    assert paper.again(page_limit=7) == {"unchanged": 6, "new": 1}
    assert paper.again(page_limit=6) == {"unchanged": 3, "new": 3}
    assert paper.again() == {"unchanged": 10, "new": 6}
    assert len(run_crawl(paper.site.url, collection=tmp_path).pages) == 15


def test_an_interrupted_recrawl_continues(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=20)
    pages = iter(recrawl(tmp_path, delay=0.01, workers=0))
    first = {page.url for page in islice(pages, 5)}
    pages.close()
    assert paper.again() == {"unchanged": 21}
    assert not first & {paper.site.origin + target for target in paper.site.targets}
    assert len(paper.again()) == 1
    assert len(paper.site.targets) == 21


def test_robots_is_read_anew(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=2)
    paper.answers["/robots.txt"] = text_file("User-agent: *\nDisallow: /1")
    assert paper.again() == {"unchanged": 2}
    assert "/1" not in paper.site.targets


def test_a_continuous_recrawl_keeps_its_rate(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=3)
    paper.site.requests.clear()
    flags = ("--continuous", "--rate", "3/s", "--page-limit", 15, "--delay", 0, "--json")
    result = run_command("recrawl", tmp_path, *flags)
    assert json.loads(result.stdout)["stopped_by"] == "page_limit"
    times = [r.received_at for r in paper.site.requests if r.target in paper.answers]
    assert len(times) == 15
    assert times[-1] - times[0] > 3  # Four seconds, less what the first request was late.
    assert set(paper.site.targets) == set(paper.answers)


def test_a_continuous_recrawl_does_not_forget_a_change_at_the_next_visit(serve, tmp_path):
    paper = Paper(serve, tmp_path, pages=1)
    paper.edit("/0")
    assert paper.again(continuous=True, rate="2/s", page_limit=4) == {"changed": 1, "unchanged": 3}


def test_misuse_is_named(tmp_path):
    with pytest.raises(CollectionError, match="not a collection"):
        recrawl(tmp_path)
    with pytest.raises(UsageError, match="go together"):
        recrawl(tmp_path, continuous=True)
    with pytest.raises(UsageError, match="not a rate"):
        recrawl(tmp_path, continuous=True, rate="5")
    with pytest.raises(UsageError, match=r"captcha.*timeout"):
        recrawl(tmp_path, only="capcha")


def test_a_limit_per_seed_counts_this_run(serve, tmp_path):
    assert Paper(serve, tmp_path).again(page_limit_per_seed=3) == {"unchanged": 3}
