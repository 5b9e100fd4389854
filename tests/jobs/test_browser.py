"""Rendering as part of a crawl, an audit and a check, with a real browser."""

import json
from itertools import pairwise

import pytest

from crawlsift import audit, export
from tests.support.archives import warc_record
from tests.support.browser import require_browser
from tests.support.running import archived, exported, run_command, run_crawl
from tests.support.server import PROSE, html, page, redirect, reply, text_file

SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
APP = """fetch("/old-api").then((answer) => answer.text()).then((text) => {
    root.innerHTML = `<article><h2>River</h2><p>${text}</p></article><a href="/made">more</a>`;
})"""
BANNER = """<div id="ask" role="dialog" style="position: fixed; inset: 0; background: #000a">
    <div style="margin: 30vh auto; width: 400px; padding: 2em; background: white">
    We use cookies to measure our audience. <button onclick="fetch('/accepted')">Accept all</button>
    <button onclick="ask.remove()">Reject all</button></div></div>"""


@pytest.fixture(autouse=True)
def _browser():
    require_browser()


def app_routes():
    return {
        "/app": reply(SHELL),
        "/app.js": reply(APP, media_type="text/javascript"),
        "/old-api": redirect("/api"),
        "/api": text_file(PROSE),
        "/made": page(title="Made"),
    }


def test_auto_renders_only_the_shell_and_follows_its_links(serve, tmp_path):
    site = serve({"/": page("/app", "/plain"), "/plain": page(title="Plain"), **app_routes()})
    result = run_crawl(site.url, collection=tmp_path, browser="auto")
    (stored,) = (page for page in export(tmp_path, latest=True) if page.rendered)
    assert "<h2>River</h2>" in result["/app"].html == stored.html
    assert {path: result[path].rendered for path in result.paths} == {
        "/": False,
        "/plain": False,
        "/app": True,
        "/made": False,
    }
    assert PROSE in result["/app"].text
    assert len(site.targets) == len(set(site.targets))

    stored = {record.get("WARC-Target-URI"): record for record in archived(tmp_path)}
    assert stored[f"urn:view:{site.url}app"]["payload"].startswith(b"\x89PNG")
    assert {f"{site.url}api", f"{site.url}old-api", f"urn:dom:{site.url}app"} <= stored.keys()
    audited = {found.url: (found.text, found.problems) for found in audit(tmp_path / "archive")}
    assert audited == {found.url: (found.text, found.problems) for found in result.pages}
    assert all(PROSE in record["markdown"] for record in exported(tmp_path, "--markdown"))


def test_the_browser_obeys_robots_politeness_exclusions_and_the_guard(serve):
    inner = serve(name="intranet.test")
    script = "".join(
        f'fetch("{url}");' for url in ("/secret", "/ads", "/hop", inner.url, "/1", "/2")
    )
    routes = {
        "/robots.txt": text_file("User-agent: *\nDisallow: /secret\nCrawl-delay: 0.3"),
        "/": page(body=f"<script>{script}</script>"),
        "/hop": redirect(inner.url),
    }
    site = serve(routes, name="a.test")
    assert run_crawl(site.url, browser="always", exclude="/ads", no_sitemaps=True)["/"].rendered
    assert (sorted(site.targets), inner.requests) == (["/", "/1", "/2", "/hop"], [])
    assert min(b.received_at - a.answered_at for a, b in pairwise(site.requests)) >= 0.3


def test_a_crawl_closes_popups_and_says_so(serve):
    site = serve({"/": page(body=BANNER)})
    closed = run_crawl(site.url, browser="always")["/"]
    assert any("Reject all" in action for action in closed.actions)
    assert "/accepted" not in site.targets
    left_open = run_crawl(site.url, browser="always", close_popups=False)["/"]
    assert (left_open.actions, left_open.ok) == ((), True)
    assert [(p.kind, p.severity) for p in left_open.problems] == [("popup", "major")]


def test_the_routes_of_an_app_whose_shell_answers_any_path_are_real(serve):
    shell = reply(f"{SHELL}<p>{PROSE}</p>")
    script = """root.innerHTML = `<h1>${location.pathname}</h1><a href="/team">Team</a>
        <p>${"Our millers grind rye and spelt on stones, as their parents did. ".repeat(9)}</p>`"""
    routes = {"/app.js": reply(script, media_type="text/javascript")}
    result = run_crawl(serve(routes, default=shell, is_soft=True).url, probes=True, browser="auto")
    assert (result["/team"].ok, result["/team"].rendered) == (True, True)


def test_a_script_that_sends_the_visitor_on_is_a_redirect(serve):
    site = serve({"/": reply('<script>location = "/MADE".toLowerCase()</script>'), **app_routes()})
    assert run_crawl(site.url, browser="always").paths == ["/made"]


def test_an_audit_renders_from_the_archive_alone(serve, tmp_path):
    live = serve()
    records = (warc_record(live.origin + path, block) for path, block in app_routes().items())
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    assert run_command("audit", "a.warc", "--browser", "-c", "c", cwd=tmp_path).returncode == 0
    assert live.requests == []
    for _ in range(2):
        app, _ = exported(tmp_path / "c")
        assert (app["rendered"], PROSE in app["text"]) == (True, True)
        assert run_command("audit", tmp_path / "c").returncode == 0


@pytest.mark.parametrize("name", ["page.html", "page.mhtml"])
def test_check_renders_a_file_without_any_network(serve, tmp_path, name):
    live = serve()
    saved = html(body=f'{BANNER}<img src="{live.url}a.png">')
    if name.endswith(".mhtml"):
        saved = (
            'MIME-Version: 1.0\nContent-Type: multipart/related; type="text/html"; boundary="B"\n\n'
            "--B\nContent-Type: text/html\nContent-Transfer-Encoding: binary\n"
            f"Content-Location: {live.url}\n\n{saved}\n--B--\n"
        ).replace("\n", "\r\n")
    (tmp_path / name).write_bytes(saved.encode())
    record = json.loads(run_command("check", "--browser", name, "--json", cwd=tmp_path).stdout)
    assert (record["rendered"], PROSE in record["text"]) == (True, True)
    assert [problem["kind"] for problem in record["problems"]] == ["popup"]
    assert live.requests == []


def test_a_page_that_arrives_as_the_time_runs_out_is_kept(serve, clock):
    def last_second(_):
        clock.sleep(3600)
        return page()

    site = serve({"/": last_second})
    assert run_crawl(site.url, browser="auto", time_limit="1h", clock=clock).paths == ["/"]
