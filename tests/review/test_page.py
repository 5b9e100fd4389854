"""The review page in a real browser."""

import base64
from urllib.parse import urlsplit

from crawlsift.labels import read_labels
from tests.support.archives import warc_record
from tests.support.prose import article, prose
from tests.support.reviewing import EXTRA, MISSING, Audited, record
from tests.support.running import exported, invoke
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


def test_a_whole_review(tab, review, serve, tmp_path):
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
    tab.on("console", lambda message: "404" in message.text or errors.append(message.text))
    tab.goto(url)

    judge_by_keyboard(tab, audited)
    correct_the_text(tab, audited)
    look_at_hostile_and_adult_pages(tab)
    use_a_phone(tab, audited)

    assert {urlsplit(asked).netloc for asked in requests} == {urlsplit(url).netloc}
    assert (outside.requests, errors) == ([], [])


def judge_by_keyboard(tab, audited):
    tab.expect("#detail h2").to_have_text("Hours")
    tab.press_keys("y 4 Shift+P")
    tab.expect("#pages .junk").to_have_text(["Placeholder"] * 3)
    kinds = [
        [problem["kind"] for problem in r["problems"]] for r in exported(audited.path, "--all")
    ]
    assert kinds[:4] == [[], *[["placeholder"]] * 3]
    tab.press_keys("u")
    tab.expect("#pages .junk").to_have_text(["Error"] * 3)
    tab.press_keys("j o")
    tab.expect("#pages .badges").to_contain_text(["Error", "corrected", "Error"])
    assert [label.id for label in read_labels(audited.path)] == [audited.ids[0], audited.ids[2]]


def correct_the_text(tab, audited):
    tab.press_keys("2")
    tab.expect("#pages li").to_have_count(7)
    tab.press_keys("/")
    tab.keyboard.type("a.test/river\n")
    tab.expect("#pages li").to_have_count(1)
    tab.expect("#detail h2").to_have_text("The river")
    tab.press_keys("Enter j")
    tab.expect(".block:has-text('Printed in') .reason").to_contain_text("footer")
    tab.expect(".block:nth-child(2) .mark").to_be_focused()
    tab.press_keys("Space")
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

    tab.press_keys("Escape j")
    tab.expect("#detail h2").to_have_text("For adults")
    tab.click(".tabs [name=page]")
    tab.expect("iframe").to_have_css("filter", "blur(48px) grayscale(1)")
    tab.press_keys("v")
    tab.expect("#detail img").to_have_js_property("naturalWidth", 1)
    sensitive = tab.locator("#detail :is(h2, img, iframe, .text)")
    filters = "elements => elements.map(element => getComputedStyle(element).filter.slice(0, 4))"
    assert sensitive.evaluate_all(filters) == ["blur"] * 4
    tab.expect("#pages [aria-selected] strong").to_have_css("filter", "blur(7px)")
    tab.press_keys("s")
    tab.expect("#detail img").to_have_css("filter", "none")
    assert sensitive.evaluate_all(filters) == ["none"] * 4


def use_a_phone(tab, audited):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    tab.expect("body").to_have_css("background-color", "rgb(22, 24, 29)")
    tab.click("#pages li:has-text('gone/0')")
    tab.expect("#pages").to_be_hidden()
    tab.check(".group input")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    tab.click(".choices button:has-text('Login wall')")
    # The one that was marked as ok has left the group.
    tab.expect("#toast").to_have_text("2 pages marked as Login wall")
    assert audited.kept() == [0, 2, 4, 5, 6]


def walls(count):
    return [record(f"gone/{number}", MISSING) for number in range(count)]


def verdicts(audited):
    labels = {label.id: sorted(label.problems) for label in read_labels(audited.path)}
    return {audited.ids.index(name): kinds for name, kinds in labels.items()}


def test_no_verdict_goes_to_a_page_that_was_not_meant(tab, review, tmp_path):
    audited = Audited(tmp_path, *walls(4))
    tab.goto(f"{review(audited.path)}#view=all")
    tab.locator(".choices button:has-text('Error')").hover()
    tab.mouse.down()
    tab.mouse.up()
    tab.expect("#detail .url").to_have_text("http://a.test/gone/1")
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)

    tab.press_keys("Shift+P")
    tab.expect("#question").to_contain_text("already given another verdict to 1 of these pages")
    tab.press_keys("c Escape")
    tab.expect("#question").to_have_count(0)
    assert verdicts(audited) == {0: ["error"]}
    tab.press_keys("Shift+P")
    tab.click("#question button:text('Judge only the others')")
    tab.expect("#pages .junk").to_have_text(["Error", *["Placeholder"] * 3])
    tab.press_keys("Shift+E")
    tab.click("#question button:text('Overwrite')")
    tab.expect("#pages .junk").to_have_text(["Error"] * 4)


def test_all_results_are_judged_at_once_and_the_place_outlives_a_reload(tab, review, tmp_path):
    adult = record("gone/adult", article("adult", head=ADULT_RATING))
    audited = Audited(tmp_path, record("river", article("river")), *walls(130), adult)
    url = review(audited.path)
    tab.goto(f"{url}#view=all&q=gone")
    tab.expect("#detail .url").to_have_text("http://a.test/gone/0")
    tab.press_keys("* p")
    tab.expect("#question p").to_have_text("Mark all 131 results as Placeholder?")
    tab.press_keys("Enter")
    tab.expect("#toast").to_have_text("131 pages marked")
    expected = {number: ["placeholder"] for number in range(1, 131)}
    assert verdicts(audited) == expected | {131: ["adult", "placeholder"]}
    tab.press_keys("u")
    tab.expect("#toast").to_have_text("Undone, on 131 pages")
    assert verdicts(audited) == {}

    tab.set_viewport_size({"width": 360, "height": 700})
    tab.locator("#list-end").scroll_into_view_if_needed()
    tab.click("#pages li:has-text('gone/77')")
    tab.expect("#detail .url").to_have_text("http://a.test/gone/77")
    tab.click(".tabs [name=text]")
    tab.reload()
    tab.expect("#detail .url").to_have_text("http://a.test/gone/77")
    tab.expect("#detail .text").to_be_visible()


def test_counts_and_reasons_are_told_and_the_list_follows_a_run(tab, review, tmp_path):
    audited = Audited(
        tmp_path,
        record("short", reply("<title>Hours</title><p>We open at nine on weekdays.</p>")),
        record("shy", article("shy", head='<meta name="robots" content="noindex">')),
        *walls(2),
    )
    tab.goto(review(audited.path))
    tab.expect(".findings").to_contain_text("Its main text has only 28 characters.")
    tab.expect("#views [name=all] .count").to_have_text("4")
    tab.expect("option[value=error]").to_have_text("Error (0)")
    tab.press_keys("2 j")
    tab.expect("option[value=error]").to_have_text("Error (2)")
    tab.expect(".findings").to_contain_text("Not exportedThe page asks not to be indexed")
    tab.expect("#pages [aria-selected] .badges").to_contain_text("noindex")

    (tmp_path / "more.warc").write_bytes(record("late", article("late", title="Latecomer")))
    invoke("audit", tmp_path / "more.warc", "-c", audited.path, "--workers", "0")
    tab.expect("#pages li:last-child strong").to_have_text("Latecomer")
    tab.expect("#pages [aria-selected] .url").to_have_text("a.test/shy")
