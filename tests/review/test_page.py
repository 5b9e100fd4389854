"""The review page in a real browser."""

import base64
import shutil
from urllib.parse import urlsplit

import pytest

from crawlsift.labels import read_labels
from tests.support.archives import warc_record
from tests.support.browser import require_browser
from tests.support.prose import article, prose
from tests.support.reviewing import EXTRA, MISSING, Audited, record
from tests.support.running import exported
from tests.support.server import reply

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ADULT_RATING = '<meta name="rating" content="RTA-5042-1996-1400-1577-RTA">'


def hostile(origin):
    markup = f'<img src="{origin}/i" onerror="document.title=1"><script src="{origin}/s"></script>'
    quoted = markup.replace("<", "&lt;")
    extra = f'{markup}<p>{quoted} <a href="javascript:document.title=1">{quoted} (.*[</a></p>'
    return article("hostile", title=quoted, extra=extra)


@pytest.fixture
def tab():
    require_browser()
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = browser.new_page(viewport={"width": 1200, "height": 700})
        tab.expect = lambda selector: expect(tab.locator(selector))
        yield tab
        browser.close()


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def test_a_whole_review(tab, review, serve, tmp_path):
    """One test, because a browser takes seconds to start."""
    outside = serve()
    audited = Audited(
        tmp_path,
        record("short", reply("<title>Hours</title><p>We open at nine on weekdays.</p>")),
        *(record(f"gone/{n}", MISSING) for n in range(3)),
        record("river", article("river", title="The river", extra=EXTRA)),
        record("hostile", hostile(outside.origin)),
        record("adult", article("adult", title="For adults", head=ADULT_RATING)),
        warc_record("urn:view:http://a.test/adult", PIXEL, "resource", Content_Type="image/png"),
    )
    url, requests, errors = review(audited.path), [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: errors.append(message.text))
    tab.goto(url)

    judge_by_keyboard(tab, audited)
    correct_the_text(tab, audited)
    look_at_hostile_and_adult_pages(tab)
    use_a_phone(tab, audited)

    assert {urlsplit(asked).netloc for asked in requests} == {urlsplit(url).netloc}
    assert (outside.requests, errors) == ([], [])


def judge_by_keyboard(tab, audited):
    tab.expect("#detail h2").to_have_text("Hours")
    press(tab, "y 4 Shift+P")
    tab.expect("#pages .junk").to_have_text(["Placeholder"] * 3)
    kinds = [
        [problem["kind"] for problem in r["problems"]] for r in exported(audited.path, "--all")
    ]
    assert kinds[:4] == [[], *[["placeholder"]] * 3]
    press(tab, "u")
    tab.expect("#pages .junk").to_have_text(["Error"] * 3)
    press(tab, "j o")
    tab.expect("#pages .badges").to_contain_text(["Error", "corrected", "Error"])
    assert [label.id for label in read_labels(audited.path)] == [audited.ids[0], audited.ids[2]]


def correct_the_text(tab, audited):
    press(tab, "2")
    tab.expect("#pages li").to_have_count(7)
    press(tab, "/")
    tab.keyboard.type("a.test/river\n")
    tab.expect("#pages li").to_have_count(1)
    tab.expect("#detail h2").to_have_text("The river")
    tab.expect(".block:has-text('Printed in') .reason").to_contain_text("footer")
    press(tab, "Enter j")
    tab.expect(".block:nth-child(2) .mark").to_be_focused()
    press(tab, "Space")
    tab.expect(".block.by-person.dropped").to_contain_text(prose(("river", 1)))
    tab.click(".link:text('our boatman')")
    tab.expect(".block.dropped:has-text('boatman')").to_be_visible()
    tab.click(".block:has-text('Printed in')")
    tab.expect(".block.by-person.kept").to_contain_text("Printed in")
    text = exported(audited.path, "--all")[4]["text"]
    assert text == "\n\n".join(tab.locator(".block.kept p").all_text_contents())
    assert text.endswith("Printed in the village")


def look_at_hostile_and_adult_pages(tab):
    tab.fill("[name=q]", "")
    tab.click("#pages li:has-text('a.test/hostile')")
    tab.expect("#detail h2").to_contain_text("<img src=")
    tab.click(".link:has-text('onerror')")
    tab.expect(".link.by-person").to_be_visible()
    tab.expect("main :is(script, img, a)").to_have_count(0)
    assert tab.title() == "collection · crawlsift review"

    press(tab, "Escape j")
    tab.expect("#detail img").to_have_js_property("naturalWidth", 1)
    sensitive = tab.locator("#detail :is(h2, img, .text)")
    filters = "elements => elements.map(element => getComputedStyle(element).filter.slice(0, 4))"
    assert sensitive.evaluate_all(filters) == ["blur"] * 3
    tab.expect("#pages [aria-selected] strong").to_have_css("filter", "blur(7px)")
    press(tab, "s")
    tab.expect("#detail img").to_have_css("filter", "none")
    assert sensitive.evaluate_all(filters) == ["none"] * 3


def use_a_phone(tab, audited):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    tab.expect("body").to_have_css("background-color", "rgb(22, 24, 29)")
    tab.click("#pages li:has-text('gone/0')")
    tab.expect("#pages").to_be_hidden()
    tab.check(".group input")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.click(".choices button:has-text('Login wall')")
    tab.expect("#toast").to_have_text("3 pages marked as Login wall")
    assert audited.kept() == [0, 4, 5, 6]
