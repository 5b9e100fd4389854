"""The archived page in its frame, and the contact sheets, in a real browser."""

import base64
import io
import re
import select
import socket
from urllib.parse import urlsplit

import pytest

from tests.review.conftest import reviewing
from tests.review.test_page import ADULT_RATING, PIXEL
from tests.review.test_server import Client
from tests.support.archives import warc_record
from tests.support.browser import require_browser
from tests.support.prose import article, prose
from tests.support.reviewing import MISSING, Audited, record
from tests.support.running import invoke
from tests.support.server import redirect, reply

PICTURE = reply(PIXEL, media_type="image/png")
EXPLICIT = "explicit-words"
RENDERED = f"<title>App</title><div id=root><p>{prose('app', 12)}</p></div>"
MHTML = f"""Content-Type: multipart/related; boundary=cut

--cut
Content-Type: text/html
Content-Location: http://saved.test/a/page

<link rel=stylesheet href=own.css><h1>Saved</h1><p>{prose("saved")}</p>
--cut
Content-Type: text/css
Content-Location: http://saved.test/a/own.css

h1 {{ color: rgb(7, 7, 7) }}
--cut--"""

WAYS_LEFT = """() => {
  const within = (root) => [...root.querySelectorAll("*")]
    .flatMap((element) => [element, ...(element.shadowRoot ? within(element.shadowRoot) : [])]);
  return within(document).flatMap((element) => [...element.attributes])
    .filter(({ name }) => name !== "title" && name !== "srcdoc")
    .map(({ value }) => value).filter((value) => /http:|api.status/.test(value));
}"""


def css(rules):
    return reply(rules, media_type="text/css")


def river(name):
    head = '<base href="/static/"><link rel=stylesheet href=site.css integrity=sha256-x>'
    extra = f"""<h1>River</h1><div id=banner style="height: 100vh"></div>
        <img id=moved src=old.png><img id=lazy src="data:," data-src=boat.png>
        <img id=sizes srcset="lost.png 2x, boat.png 1x" src=lost.png>
        <img id=lost src=gone.png width=400 height=300><img id=junk src=junk.png>
        <img id=loaded src=boat.png data-src=lost.png><img id=idle src="data:," data-src=gone.png>
        <img id=tracker src="http://www.google-analytics.com/collect">
        <iframe src=/inner></iframe><div style="height: 3000px"></div><p id=end>{name}</p>"""
    return article(("river", name), title=f"River {name}", head=head, extra=extra)


def ways_out(target):
    """Every way that markup has of reaching an address."""
    links = ("stylesheet", "prefetch", "preload", "preconnect", "dns-prefetch", "prerender", "icon")
    return f"""
        {"".join(f'<link rel={name} as=image href="{target}">' for name in links)}
        <meta http-equiv=refresh content="30;url={target}"><base href="{target}">
        <style>@import "{target}"; @font-face {{ font-family: f; src: url({target}) }}
          p {{ font-family: f; background: image-set("{target}" 1x) }}
          h1 {{ background: \\75rl({target}) }}</style>
        <script src="{target}"></script><script>fetch("{target}"); top.hit = 1</script>
        <script type=speculationrules>{{"prefetch": [{{"urls": ["{target}"]}}]}}</script>
        <img src="{target}" srcset="{target} 2x" onerror="top.hit = 1">
        <video src="{target}" poster="{target}" autoplay></video>
        <iframe src="{target}"></iframe><object data="{target}"></object><embed src="{target}">
        <iframe srcdoc="<link rel=preconnect href='{target}'><img src='{target}'>
          <meta http-equiv=refresh content='0;url={target}'>"></iframe>
        <iframe src="data:text/html,<link rel=preconnect href='{target}'>"></iframe>
        <div><template shadowrootmode=open><link rel=preconnect href="{target}"></template></div>
        <noscript><link rel=preconnect href="{target}"></noscript>
        <math><mtext><table><mglyph><style><link rel=preconnect href="{target}"></style>
        </table></mtext></math>
        <svg width=90 height=30><image href="{target}"/><use href="{target}#a"/>
          <a class=way><set attributeName=href to="{target}"/><rect width=90 height=30 /></a></svg>
        <p><a class=way href="{target}" ping="{target}">link</a>
        <a class=way href="{target}" target=_top>top</a>
        <a class=way href="{target}" target=_blank>new</a>
        <form action="{target}"><button class=way formaction="{target}">send</button></form>"""


def screenshot(url):
    from PIL import Image

    Image.new("RGB", (1366, 2000), "teal").save(picture := io.BytesIO(), "JPEG")
    return warc_record(f"urn:fullPage:{url}", picture.getvalue(), "resource")


@pytest.fixture(scope="module")
def outside():
    """It stands for the web. Even a connection without a request would wait here to be seen."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture(scope="module")
def audited(tmp_path_factory, outside):
    require_browser()
    web = f"http://127.0.0.1:{outside.getsockname()[1]}/"
    drawing = f"""<svg xmlns="http://www.w3.org/2000/svg"><foreignObject>
        <link xmlns="http://www.w3.org/1999/xhtml" rel="preconnect" href="{web}"/>
        </foreignObject></svg>"""
    frames = "<iframe src=/nested></iframe><iframe src=/drawing></iframe>"
    adult = article(
        "adult", title=EXPLICIT, head=ADULT_RATING, extra=f"<img src=//c.test/{EXPLICIT}>"
    )
    return Audited(
        tmp_path_factory.mktemp("archive"),
        record("", river("old")),
        record("static/site.css", css('@import "more.css"; h1 { color: rgb(1, 2, 3) }')),
        record("", river("new"), day=9),
        record("static/site.css", css('@import "more.css"; h1 { color: rgb(4, 5, 6) }'), day=9),
        record(
            "static/more.css",
            css("@font-face { font-family: f; src: url(f.woff2) } p { font-family: f }"),
        ),
        record("static/f.woff2", reply(b"wOF2\0\0\0", media_type="font/woff2")),
        record("static/old.png", redirect("/static/boat.png")),
        record("static/boat.png", PICTURE),
        record("static/gone.png", reply(status=404, media_type="image/png")),
        record("static/junk.png", article("junk")),
        record("app", reply("<title>App</title><div id=root></div><script src=app.js></script>")),
        warc_record("urn:dom:http://a.test/app", RENDERED.encode(), "resource"),
        record("inner", reply("<p>Within a frame</p>")),
        record(
            "hostile", article("hostile", extra=frames + ways_out(web) + ways_out("/api/status"))
        ),
        record(
            "nested", reply(ways_out(web), Link=f"<{web}>; rel=preconnect", Refresh=f"30;{web}")
        ),
        record("drawing", reply(drawing, media_type="image/svg+xml")),
        warc_record("http://saved.test/", reply(MHTML, media_type="multipart/related")),
        warc_record("http://shot.test/", article("shot")),
        screenshot("http://shot.test/"),
        warc_record(f"http://adult.test/{EXPLICIT}", adult),
        screenshot(f"http://adult.test/{EXPLICIT}"),
        warc_record(f"http://adult.test/{EXPLICIT}/2", MISSING.replace(b"Page", b"expl")),
        warc_record("http://adult.test/", article("gate", title=EXPLICIT)),
        warc_record("http://gone.test/", MISSING),
    )


@pytest.fixture(scope="module")
def url(audited):
    with reviewing(audited.path) as address:
        yield address


def frames_of(tab, count=1):
    tab.expect(".frame[data-loaded]").to_have_count(count)
    return [frame.content_frame for frame in tab.locator(".frame iframe").all()]


def test_a_page_shows_at_full_length_with_what_it_lacks_and_beside_another_capture(tab, url):
    answers = {}
    tab.on("response", lambda answer: answers.update({answer.url.split("/")[-2]: answer.status}))
    tab.goto(f"{url}#view=all&q=River")
    [old] = frames_of(tab)
    tab.expect(old.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    for name in ("moved", "lazy", "sizes", "loaded"):
        assert old.locator(f"#{name}").evaluate("img => img.naturalWidth") == 1
    tab.expect(old.frame_locator("iframe").locator("p")).to_have_text("Within a frame")
    marked = old.locator("[data-crawlsift-missing]").evaluate_all("all => all.map(e => e.id)")
    assert marked == ["lost", "junk", "idle"]
    tab.expect(old.locator("#lost")).to_have_css("outline-style", "dashed")
    tab.expect(".missing li").to_have_text(
        [
            "picturehttp://a.test/static/gone.pngerror",
            "picturehttp://a.test/static/junk.pngjunk page",
        ]
    )
    assert answers["font"] == 200
    assert old.locator("#end").evaluate("end => end.getBoundingClientRect().bottom < innerHeight")
    tab.expect(old.locator("#banner")).to_have_css("height", "768px")

    tab.select_option("[name=beside]", index=1)
    old, new = frames_of(tab, 2)
    tab.expect(old.locator("#end")).to_have_text("old")
    tab.expect(new.locator("#end")).to_have_text("new")
    tab.expect(new.locator("h1")).to_have_css("color", "rgb(4, 5, 6)")
    left, right = (frame.bounding_box() for frame in tab.locator(".frame").all())
    assert (left["y"], left["x"] + left["width"] < right["x"]) == (right["y"], True)

    tab.set_viewport_size({"width": 360, "height": 700})
    tab.click("#pages [aria-selected]")
    assert tab.evaluate("document.querySelector('#detail').scrollWidth") == 360


def test_a_rendered_page_shows_as_its_scripts_left_it_and_as_it_was_sent(tab, url):
    tab.goto(f"{url}#view=all&q=http://a.test/app")
    tab.select_option("[name=beside]", label="As sent, before its scripts ran")
    rendered, sent = frames_of(tab, 2)
    tab.expect(rendered.locator("#root")).to_have_text(prose("app", 12))
    tab.expect(sent.locator("#root")).to_be_empty()


def test_the_frame_reaches_neither_the_web_nor_the_review(tab, url, outside):
    answered = []
    tab.on("response", lambda answer: answered.append((answer.frame.parent_frame, answer.url)))
    tab.goto(f"{url}#view=all&q=hostile")
    [frame] = frames_of(tab)
    # A private window never connects ahead, so for that the frames themselves are searched.
    assert [value for child in tab.frames[1:] for value in child.evaluate(WAYS_LEFT)] == []
    for way in frame.locator(".way").all():
        way.click(force=True)
    assert frame.locator("body").evaluate("() => location.hash") == "#crawlsift-no-link"
    # Were the rewriting to miss an address, the policy would have to stop it.
    web, api = f"http://127.0.0.1:{outside.getsockname()[1]}/", url.replace("/?", "/api/status?")
    slip = """(body, address) => ["img", "link", "video"].forEach((tag) => {
        const element = Object.assign(document.createElement(tag), {rel: "stylesheet"});
        element.src = element.href = address;
        body.append(element);
    })"""
    for address in (web, api):
        frame.locator("body").evaluate(slip, address)
    tab.press_keys("?")
    tab.expect("#keys").to_be_visible()

    assert select.select([outside], [], [], 0.5)[0] == []
    from_frames = {urlsplit(asked).path.split("/")[1] for parent, asked in answered if parent}
    assert from_frames == {"replay"}
    assert (tab.evaluate("window.hit"), len(tab.context.pages)) == (None, 1)
    tab.expect(frame.locator("article")).to_contain_text(prose(("hostile", 0)))
    assert not any(url.partition("token=")[2] in child.url for child in tab.frames[1:])


def test_the_key_of_the_frames_opens_nothing_else(url, audited):
    client = Client(url)
    root = client.ask(f"pages/{audited.ids[0]}")["replay"]
    page = client.send(f"{root}{audited.ids[0]}", token="")
    assert page.headers["Content-Security-Policy"].startswith("sandbox allow-same-origin;")
    assert client.send("/api/status", token=root.split("/")[2]).status == 403
    assert client.send(f"/replay/guess/{audited.ids[0]}", token="").status == 403
    assert client.send(f"{root}../../api/status", token="").status in (400, 404)
    assert client.send(f"{root}{audited.ids[0]}/style/%ff", token="").status == 400
    assert root not in str(client.send("/static/app.js", token="").headers)


def test_the_contact_sheet_shows_each_site_and_leads_to_it(tab, url):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{url}#view=seeds")
    tab.expect(".tile").to_have_count(5)
    tab.expect(".tile:has-text('shot.test') img").to_have_js_property("naturalHeight", 315)
    saved = tab.frame_locator(".tile:has-text('saved.test') iframe")
    tab.expect(saved.locator("h1")).to_have_css("color", "rgb(7, 7, 7)")
    tab.expect(".tile:has-text('adult.test') :is(img, iframe)").to_have_count(0)
    assert EXPLICIT not in tab.inner_text("#sheet")
    assert tab.evaluate("document.querySelector('#sheet').scrollWidth") == 360

    tab.click(".tile:has-text('shot.test')")
    tab.click(".tabs [name=screenshot]")
    tab.expect("figure img").to_have_js_property("naturalHeight", 2000)
    tab.go_back()
    tab.expect(".tile:has-text('gone.test')").to_be_visible()


def test_the_report_has_a_contact_sheet_and_keeps_adult_pages_veiled(tab, audited):
    from PIL import Image

    invoke("report", audited.path)
    report = audited.path / "reports/report.html"
    source = report.read_text("utf-8")
    assert "expl" not in source
    [picture] = re.findall(r'src="data:image/\w+;base64,([^"]+)', source)
    assert Image.open(io.BytesIO(base64.b64decode(picture))).size == (224, 126)
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(report.as_uri())
    tab.expect(".tile").to_have_count(5)
    tab.expect(".tile:has-text('adult.test') .sketch").to_have_text("Adult page")
    tab.expect(".tile:has-text('gone.test') .sketch").to_contain_text("Page not found")
    tab.expect(".tile img").to_have_js_property("naturalWidth", 224)
    tab.expect("a[href*='adult.test']").to_have_count(0)
    assert tab.locator("a[href='http://gone.test/']").count() > 0
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
