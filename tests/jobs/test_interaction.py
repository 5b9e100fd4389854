"""What a page does in the browser beyond loading: cookies, routes, clicks and POSTs."""
# ruff: noqa: E501 - Markup reads best with an element to a line.

import json

import pytest

from crawlsift import audit
from tests.support.browser import javascript, require_browser
from tests.support.prose import article, prose
from tests.support.running import archived, exported, printed, run_crawl, run_recrawl
from tests.support.server import reply, text_file

GATE = '<title>Library</title>Welcome<script>document.cookie = "pass=1"; location.reload()</script>'
HELPERS = """<script>
    const text = (url, options) => fetch(url, options).then((answer) => answer.text());
    const show = async (box, url, options) => box.innerHTML = `<p>${await text(url, options)}</p>`;
</script>"""


@pytest.fixture(autouse=True)
def _browser():
    require_browser()


def app(markup, name="app"):
    return article(name, head=HELPERS, extra=markup)


def parts(request):
    return text_file(prose(request.target))


def render(site, **options):
    return run_crawl(site.url, browser="always", sitemaps=False, **options)


@pytest.mark.parametrize("mode", ["auto", "always"])
def test_a_page_behind_a_cookie_that_its_script_sets_is_the_one_archived(serve, tmp_path, mode):
    def gated(name, *links):
        return lambda r: (
            article(name, *links) if "pass=1" in r.headers.get("cookie", "") else reply(GATE)
        )

    site = serve({"/": gated("home", "/next"), "/next": gated("next")})
    run_crawl(site.url, browser=mode, collection=tmp_path)
    assert [
        prose((name, 0)) in r["text"]
        for name, r in zip(("home", "next"), exported(tmp_path), strict=True)
    ] == [True] * 2
    assert len(site.requests_for("/next")) == 1
    assert [page.ok for page in audit(tmp_path / "archive", workers=0)] == [True, True]


def test_a_page_that_always_reloads_is_still_read(serve):
    counter = iter(range(99))
    once = (
        "<script>if (!document.cookie) { document.cookie = 'seen=1'; location.reload() }</script>"
    )
    site = serve({"/": lambda _: article("home", extra=f"{once}<!-- {next(counter)} -->")})
    assert prose(("home", 0)) in render(site)["/"].text
    assert len(site.requests_for("/")) == 4


def test_data_is_asked_for_again_once_a_cookie_is_set_or_deleted(serve):
    script = """<script>(async () => { await text("/who");
        document.cookie = "a=1"; await text("/who");
        document.cookie = "a=; max-age=0"; await text("/then") })()</script>"""
    site = serve({"/": app(script), "/who": reply("?", Set_Cookie="own=1"), "/then": reply("?")})
    render(site)
    sent = [{*r.headers.get("cookie", "").split("; ")} for r in site.requests[-3:]]
    assert sent == [{""}, {"own=1", "a=1"}, {"own=1"}]


@pytest.mark.parametrize("mark", ["#/", "#!", "#!/"])
def test_routes_are_pages_of_their_own(serve, tmp_path, mark):
    shell = f"""<title>App</title>{HELPERS}<nav><a href="{mark}">Home</a> <a href="{mark}guide">Guide</a>
        <a href="{mark}item?id=7">Item</a> <a href="{mark}?id=box">Top</a> <a href="#box">Skip</a></nav>
        <main id="box"></main><script>show(box, "/part/" + location.hash.slice({len(mark)}))</script>"""
    site = serve({"/": reply(shell)}, default=parts)
    assert run_crawl(site.url).paths == ["/"]
    crawled = run_crawl(site.url, browser="auto", collection=tmp_path, probes=True, sitemaps=False)
    texts = {
        site.url + route: prose(f"/part/{route[len(mark) :]}")
        for route in ("", f"{mark}guide", f"{mark}item?id=7")
    }
    assert {record["url"]: record["text"] for record in exported(tmp_path)} == texts
    assert crawled.summary["seeds"][0]["outcome"] == "complete"
    assert {page.url: page.text for page in audit(tmp_path / "archive", workers=0)} == texts
    assert not any(
        "#" in r.get("WARC-Target-URI", "")
        for r in archived(tmp_path)
        if r["WARC-Type"] == "response"
    )
    assert not any(b"#" in request.raw for request in site.requests)
    assert printed("why", tmp_path, f"{site.url}{mark}guide", "--json")[0]["depth"] == 1
    seed = f"{site.url}{mark}hidden"
    assert run_crawl(seed, browser="always", depth=0).pages[0].text == prose("/part/hidden")


def test_load_more_tabs_and_accordions_are_opened_and_all_their_text_is_kept(serve):
    markup = f"""<div id="list"></div><script>let n = 0</script>
        <a href="/page/2" class="js-load_more" onclick="event.preventDefault();
            show(list.appendChild(document.createElement('div')), '/more/' + ++n); n > 2 && this.remove()">→</a>
        <div role="tablist"><button role="tab" aria-selected="true" aria-controls="panel">One</button>
            <button role="tab" aria-controls="panel" onmousedown="show(panel, '/tab/2')">Two</button>
            <button role="tab" aria-controls="panel"
                onclick="text('/tab/3').then((t) => panel.firstChild.firstChild.data = t)">Three</button></div>
        <div id="panel" role="tabpanel"><p>{prose("/tab/1")}</p></div>
        <ul class="tabs"><li><a href="#b" onclick="a.hidden = true; show(b, '/plain')">Plain</a></li></ul>
        <div id="a"><p>{prose("/first")}</p></div><div id="b"></div>
        <details ontoggle="show(this.lastChild, '/details')"><summary>Details</summary><div></div></details>
        <button aria-expanded="false" onclick="show(faq, '/faq')">How do I cancel my visit?</button><div id="faq"></div>"""
    site = serve({"/": app(markup)}, default=parts)
    page = render(site, depth=0)["/"]
    for part in (
        "more/1",
        "more/2",
        "more/3",
        "tab/1",
        "tab/2",
        "tab/3",
        "first",
        "plain",
        "details",
        "faq",
    ):
        assert page.text.count(prose(f"/{part}")) == 1, part
    assert (page.notes, "/page/2" in site.targets) == ((), False)


def test_nothing_that_acts_is_touched(serve):
    markup = """<form action="/form"><button>Load more</button></form><iframe name="sink"></iframe>
        <form id="f" action="/scripted" target="sink"><button type="button" onclick="f.submit()">Show more</button></form>
        <button role="tab" onclick="text('/act/1')">Log out</button>
        <button aria-expanded="false" onclick="text('/act/2')">Delete account?</button>
        <button onclick="text('/act/3')">Buy more</button>
        <button class="js-delete" role="tab" onclick="text('/act/4')">X</button>
        <a href="/story" onclick="text('/act/5')">Read more</a>
        <button role="tab" onclick="text('/logout'); text('/harmless')">Account</button>"""
    site = serve({"/": app(markup)}, default=parts)
    render(site, depth=0, browser_post=True)
    assert site.targets == ["/", "/harmless"]


def test_a_page_that_clicks_on_for_ever_costs_only_itself(serve):
    endless = """<div id="list"></div><script>let n = 0</script><button
        onclick="list.append(Object.assign(document.createElement('p'), {textContent: `Entry ${++n}.`}))">Load more</button>"""
    frozen = '<button onclick="for (;;);">Load more</button>'
    site = serve({"/": app(endless + '<a href="/frozen">x</a>'), "/frozen": app(frozen, "frozen")})
    endless_page = render(site, depth=0)["/"]
    assert any('stopped clicking "Load more"' in note for note in endless_page.notes)
    frozen_page = run_crawl(f"{site.url}frozen", browser="always", timeout=20).pages[0]
    assert (endless_page.ok, frozen_page.ok) == (True, True)
    assert prose(("frozen", 0)) in frozen_page.text


def test_a_tab_that_is_another_page_does_not_lend_its_text(serve):
    markup = """<button role="tab" onclick="history.pushState(0, '', '/other');
        show(document.querySelector('article'), '/other')">Other</button>"""
    page = render(serve({"/": app(markup)}, default=parts))["/"]
    assert (prose(("app", 0)) in page.text, prose("/other") in page.text) == (True, False)


def test_a_page_that_another_loads_stays_in_the_export(serve, tmp_path):
    site = serve({"/": article("home", "/loader"), "/loader": app("<script>text('/')</script>")})
    assert render(site, collection=tmp_path).summary["ok"] == len(exported(tmp_path)) == 2


POSTING = """<div id="one"></div><div id="two"></div><script>
    show(one, "/api", {method: "POST", headers: {"content-type": "application/json"}, body: '{"n": 1}'});
    const xhr = new XMLHttpRequest();
    xhr.open("POST", "/api");
    xhr.onload = () => two.innerHTML = `<p>${xhr.responseText}</p>`;
    xhr.send(new Uint8Array([0, 255]));
    navigator.sendBeacon("/beacon", "1");
    for (const how of [{keepalive: true}, {mode: "no-cors"}]) fetch("/beacon", {method: "POST", ...how});
    for (const url of ["/private", "/logout"]) fetch(url, {method: "POST"});
    fetch("/api", {method: "DELETE"});
</script>"""


def test_posts_go_out_only_on_request_and_are_archived(serve, tmp_path):
    robots = text_file("User-agent: *\nDisallow: /private")
    site = serve(
        {"/": app(POSTING), "/robots.txt": robots, "/api": lambda r: text_file(prose(r.body))}
    )
    assert "--browser-post" in render(site, collection=tmp_path).summary["seeds"][0]["next_step"]
    assert site.targets == ["/"]

    again = run_recrawl(tmp_path, browser="always", browser_post=True)
    bodies = {b'{"n": 1}', b"\0\xff"}
    assert site.targets == ["/", "/", "/api", "/api"]
    sent = {
        request.body: request.headers.get("content-type") for request in site.requests_for("/api")
    }
    assert sent == {b'{"n": 1}': "application/json", b"\0\xff": None}
    assert all(prose(body) in again["/"].text for body in bodies)
    assert again.summary["seeds"][0]["next_step"] is None
    assert (again.summary["assets"], again.summary["skipped"]) == (2, {"robots": 1})
    assert {r["payload"] for r in archived(tmp_path) if r["WARC-Type"] == "request"} == {
        b"",
        *bodies,
    }
    assert printed("why", tmp_path, f"{site.url}api", "--json")[0]["referrer"] == site.url


def test_one_site_cannot_post_to_another_with_the_users_login(serve):
    club = serve(name="club.test", default=parts)
    script = f"<script>fetch('{club.url}api', {json.dumps({'method': 'POST'})})</script>"
    site = serve({"/": app(script)}, name="a.test")
    render(site, browser_post=True, allow_private=True, auth="http://club.test=ann:secret")
    assert club.targets == []
    render(site, browser_post=True, allow_private=True)
    assert club.targets == ["/api"]


def test_what_the_browser_does_not_get_has_a_record_and_a_recording_is_archived(serve, tmp_path):
    script = javascript("fetch('/private/data'); new Audio('/tune.ogg').load()")
    routes = {
        "/robots.txt": text_file("User-agent: *\nDisallow: /private"),
        "/": app(
            '<script src="/a.js"></script><img src="/private/a.png"><link rel="stylesheet" href="/a.css">'
        ),
        "/a.js": script,
        "/a.css": reply(
            "p { background: url(used.png) } q { background: url(unused.png) }",
            media_type="text/css",
        ),
    }
    site = serve(routes, default=reply("bytes", media_type="application/octet-stream"))
    summary = render(site, collection=tmp_path).summary
    assert (summary["skipped"], summary["queued"]) == ({"robots": 2}, 0)
    assert sorted(site.targets) == ["/", "/a.css", "/a.js", "/tune.ogg", "/unused.png", "/used.png"]
