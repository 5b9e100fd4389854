"""What a page looks like after its scripts have run, and how its requests are answered."""

import gzip
import io
import pickle
import threading
from concurrent.futures import Future

import pytest

from crawlsift import analyze
from crawlsift.analysis.document import parse_document
from tests.support.browser import (
    ORIGIN,
    Routes,
    capture_of,
    javascript,
    no_network,
    render,
    reported,
)
from tests.support.server import PROSE, redirect, reply, text_file


def visible_text(rendering):
    blocks = parse_document(rendering.dom.encode(), charset="utf-8").blocks
    return [text for text, hidden in zip(blocks.text, blocks.hidden, strict=True) if not hidden]


def test_text_and_links_that_scripts_make_are_in_the_dom(renderer):
    source = """fetch("/text").then((r) => r.text()).then((text) => {
      app.innerHTML = `<p>${text}</p><a href="/next">Next</a>` })"""
    packed = javascript(gzip.compress(source.encode()), Content_Encoding="gzip")
    network = Routes({"/app.js": packed, "/text": text_file(PROSE)})
    rendering = render(renderer, '<div id="app"></div><script src="/app.js"></script>', network)
    page = analyze(rendering.dom, url=rendering.final_url)
    assert PROSE in page.text
    assert page.links == (f"{ORIGIN}/next",)
    assert rendering.resources == (f"{ORIGIN}/app.js", f"{ORIGIN}/text")
    assert rendering.screenshot.startswith(b"\x89PNG")
    assert pickle.loads(pickle.dumps(rendering)) == rendering


@pytest.mark.parametrize(("height", "pictured"), [(3000, 3000), (40_000, 16_128)])
def test_a_long_page_is_pictured_whole_and_its_first_screen_apart(renderer, height, pictured):
    from PIL import Image

    page = f"""<body style="margin: 0"><div style="height: 100vh; background: red"></div>
      <div style="height: {height - 768}px; background: blue"></div>"""
    rendering = render(renderer, page)
    first, whole = map(
        Image.open, map(io.BytesIO, (rendering.screenshot, rendering.screenshot_whole))
    )
    assert (first.size, whole.size) == ((1366, 768), (1366, pictured))
    assert [whole.getpixel((9, y))[2] > 200 for y in (700, 800, pictured - 1)] == [
        False,
        True,
        True,
    ]


def test_the_dom_holds_what_a_visitor_sees_whatever_the_page_redefines(renderer):
    page = """<meta charset="windows-1252">
      <style>.off {display: none} .ghost {visibility: hidden} .on {display: block}</style>
      <p>caf\xe9</p><p class="off">styled away</p><p class="ghost">invisible</p>
      <div class="ghost"><p style="visibility: visible">shines through</p></div>
      <p hidden class="on">shown after all</p><noscript><p>Enable scripts</p></noscript>
      <form><input name="childNodes"><input name="matches"><p>in a form</p></form>
      <div id="host"><p>slotted</p></div>
      <script>
        host.attachShadow({mode: "open"}).innerHTML = "<p>shadow</p><slot></slot>";
        JSON.stringify = Array.from = getComputedStyle = null;
      </script>"""
    rendering = render(renderer, reply(page.encode("cp1252"), media_type="text/html"))
    shown = ["café", "shines through", "shown after all", "in a form", "shadow", "slotted"]
    assert visible_text(rendering) == shown
    assert '<meta charset="utf-8">' in rendering.dom


def test_what_tabs_and_accordions_fold_away_is_kept_but_not_menus_and_dialogs(renderer):
    page = """<style>.off {display: none}</style>
      <div role="tabpanel" hidden><p>tab</p><p class="off">styled away</p></div>
      <div role="tabpanel" style="visibility: hidden"><p>slide</p></div>
      <div class="accordion-item"><div style="display: none">answer</div></div>
      <input type="button" aria-controls="more list"><div id="more" class="off">more</div>
      <div id="list" class="off" style="position: absolute">drop-down</div>
      <nav><div class="collapse off">menu</div></nav>
      <div style="visibility: hidden"><div role="tabpanel" hidden>in a closed dialog</div></div>"""
    assert visible_text(render(renderer, page)) == ["tab", "slide", "answer", "more"]


def test_every_hop_of_every_frame_and_worker_is_routed_and_only_get(renderer):
    allowed = {"Access_Control_Allow_Origin": ORIGIN}
    network = Routes(
        {
            "/old.js": redirect("/older.js"),
            "/older.js": redirect("http://other.test/new.js", 301),
            "http://other.test/new.js": javascript("new Worker('/worker.js')"),
            "/worker.js": javascript("fetch('/from-worker')"),
            "http://other.test/frame": reply('<img src="/in-frame.png">'),
            "http://other.test/api": reply("shared", **allowed),
        },
        awaited=["/from-worker"],
    )
    page = """<script src="/old.js"></script><iframe src="http://other.test/frame"></iframe>
      <script>
        fetch("/order", {method: "POST"}); navigator.sendBeacon("/beacon"); fetch("/hold");
        fetch("http://other.test/api", {headers: {"X-Key": "7"}}).then((r) => r.text())
          .then((text) => { document.documentElement.dataset.api = text });
      </script>"""
    rendering = render(renderer, page, network)
    inner = ["/from-worker", "http://other.test/in-frame.png"]
    assert sorted(network.targets) == sorted([*network.routes, *inner])
    assert reported(rendering, "api") == "shared"
    assert rendering.layout.blocked >= 1  # The POST.
    call = network.requests[network.targets.index("http://other.test/api")]
    assert (dict(call.headers), call.referrer) == ({"origin": ORIGIN, "x-key": "7"}, f"{ORIGIN}/")


def test_a_slow_answer_and_a_late_timer_are_waited_for(renderer):
    slow = Future()
    script = javascript("setTimeout(() => document.body.append('at last'), 1500)")

    def network(_):
        threading.Timer(2, slow.set_result, [capture_of(script)]).start()
        return slow

    rendering = render(renderer, '<body><script async src="/slow.js"></script>', network)
    assert visible_text(rendering) == ["at last"]


@pytest.mark.parametrize("box", ["", '<div style="position: fixed; inset: 0; overflow: auto">'])
def test_lazy_content_is_scrolled_in_but_not_without_end(renderer, box):
    page = """<div style="height: 2000px"></div><p id="end">end</p><script>
      let parts = 0;
      new IntersectionObserver(([entry]) => {
        if (!entry.isIntersecting) return;
        end.insertAdjacentHTML("beforebegin", `<p style="height: 4000px">part ${++parts}</p>`);
      }).observe(end)</script>"""
    parts = visible_text(render(renderer, box + page))[:-1]
    assert parts[:2] == ["part 1", "part 2"]
    assert len(parts) < 10


def test_a_page_is_not_at_rest_while_its_next_frame_is_late(renderer):
    """A view transition holds frames back, as a loaded machine does."""
    page = """<p>first</p><script>document.startViewTransition(() => {
      requestAnimationFrame(() => document.body.append("drawn"));
      return new Promise((resume) => setInterval(resume, 2000));
    })</script>"""
    assert visible_text(render(renderer, page)) == ["first", "drawn"]


def test_a_script_may_lead_elsewhere_unless_that_is_blocked(renderer):
    page = "<p>old</p><script>location = '/new'</script>"
    moved = render(renderer, page, Routes({"/new": reply("<p>new</p>")}))
    assert (moved.final_url, visible_text(moved)) == (f"{ORIGIN}/new", ["new"])
    stayed = render(renderer, page)
    assert (stayed.final_url, visible_text(stayed)) == (f"{ORIGIN}/", ["old"])


def test_pages_share_no_cookies_or_storage(renderer):
    page = """<script>
      document.documentElement.dataset.found = document.cookie + localStorage.length;
      document.cookie = localStorage.seen = "seen=1"</script>"""
    assert [reported(render(renderer, page), "found") for _ in range(2)] == ["0", "0"]


def test_saved_files_are_rendered_under_their_own_url(renderer):
    mhtml = (
        'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="B"\n\n'
        "--B\nContent-Type: text/html\nContent-Location: http://site.test/\n\n"
        '<link rel="stylesheet" href="a.css"><p>kept</p><p class="off">gone</p>\n'
        "--B\nContent-Type: text/css\nContent-Location: http://site.test/a.css\n\n"
        ".off {display: none}\n--B--\n"
    )
    for message in (reply(mhtml, media_type="multipart/related"), reply("<p>kept", 404, None)):
        rendering = renderer.submit(capture_of(message, "file:///saved"), no_network).result()
        assert (rendering.final_url, visible_text(rendering)) == ("file:///saved", ["kept"])
