"""Verdicts on layouts, the words of buttons, renderings in archives, and the need for a browser."""

import json
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.analysis.document import parse_document
from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.rendered import needs_rendering, rendered_problems
from crawlsift.page import Kind, Problem, Severity
from crawlsift.rendering import Rendering
from crawlsift.rendering.controls import dismissing_controls
from crawlsift.rendering.layout import Box, Control, Layer, Layout, Screen
from crawlsift.rendering.popups import find_popups
from crawlsift.rendering.topics import PopupTopic
from crawlsift.warc.renderings import add_record, parse_rendering_uri, rendering_records
from tests.support.browser import ARTICLE, capture_of
from tests.support.server import PROSE, html

URL = "https://site.test/a?b=urn:view:c"
BANNER = Layer(
    selector="div#notice",
    position="fixed",
    box=Box(0, 0.9, 1, 1),
    text="We use cookies to count our visitors.",
    controls=(Control(label="OK"),),
)
READABLE = Layout(text_length=3000)


def judged(layout, known=(), thresholds=()):
    return rendered_problems(
        Rendering(layout=layout), known=known, thresholds=dict(thresholds), captcha_logos=()
    )


def test_a_banner_is_minor_until_it_dims_the_page():
    [minor] = judged(replace(READABLE, screen=Screen(layers=(BANNER,))))
    [major] = judged(replace(READABLE, screen=Screen(layers=(BANNER,), backdrop="div")))
    assert (minor.severity, major.severity) == ("minor", "major")
    assert major.evidence == (
        "consent notice div#notice: takes 10% of the screen, dims the page, floats above the page",
        'text: "We use cookies to count our visitors."',
    )


def test_a_dialog_that_stands_in_the_flow_of_the_page_is_no_popup():
    assert not find_popups(Screen(layers=(replace(dialog(PROSE).layer, position="static"),)))


def test_a_short_notice_in_chinese_is_a_banner():
    banner = replace(BANNER, text="我们使用Cookie改善您的浏览体验。 全部接受")
    assert find_popups(Screen(layers=(banner,)))


def test_a_box_that_fills_the_screen_and_holds_the_text_is_the_page():
    box = Layer(position="fixed", box=Box(0, 0, 1, 1), text_share=0.8, covers_content=True)
    menu = replace(box, text="Soup of the day 5", controls=(Control(label="Close"),))
    assert not find_popups(Screen(layers=(menu,)))
    assert find_popups(Screen(layers=(replace(menu, text_share=0.1),)))


@pytest.mark.parametrize(("field", "severity"), [("text", "major"), ("email", "minor")])
def test_a_captcha_on_a_short_page_bars_it_unless_it_guards_a_form(field, severity):
    [problem] = judged(Layout(text_length=80, captcha="div.widget", fields=(field,)))
    assert problem.severity == severity


def test_a_closed_popup_is_still_reported_unless_the_threshold_is_higher():
    layout = replace(READABLE, screen_before=Screen(layers=(BANNER,)))
    assert judged(layout)[0].evidence[-1] == "it was closed before the page was read"
    assert judged(layout, thresholds={Kind.POPUP: 0.95}) == ()


def test_the_screen_overrules_what_the_markup_only_suggested():
    shell = Problem(Kind.UNRENDERED, Severity.MAJOR, 0.7, ("an empty root",))
    widget = Problem(Kind.CAPTCHA, Severity.MINOR, 0.7, ("a CAPTCHA's script",))
    assert judged(READABLE, (shell, widget)) == ()
    [seen] = judged(replace(READABLE, captcha="div.widget"), (widget,))
    assert seen.evidence == ("a CAPTCHA's script", "a CAPTCHA is visible: div.widget")


@pytest.mark.parametrize(
    ("served", "dom", "blocked", "is_used"),
    [
        (ARTICLE, "<h2>Application error</h2>", 1, False),
        (ARTICLE, "<h2>Application error</h2>", 0, True),
        (ARTICLE, ARTICLE, 1, True),
        (f'<div id="root"></div><noscript>{ARTICLE}</noscript>', "<p>Tides</p>", 1, True),
    ],
    ids=["broken", "by its own fault", "whole", "shell"],
)
def test_a_rendering_is_set_aside_if_blocking_cost_it_its_text(served, dom, blocked, is_used):
    rendering = Rendering(dom=dom, layout=Layout(text_length=20, blocked=blocked))
    page = analyze_capture(replace(capture_of(served), rendering=rendering)).page
    assert page.rendered is is_used
    assert is_used or (page.ok and PROSE in page.text)
    assert any("blocked" in note for note in page.notes) is bool(blocked)


def test_an_error_explains_a_blank_screen():
    error = Problem(Kind.ERROR, Severity.MAJOR, 1.0, ("status 500",))
    assert judged(Layout(), (error,)) == (error,)


@pytest.mark.parametrize(
    "label",
    [
        *("Reject all", "I decline", "Continue without accepting", "Accept only necessary cookies"),
        *("Alle ablehnen", "Nur notwendige akzeptieren", "Continuer sans accepter", "Rechazar"),
        *("I do not agree", "Отклонить", "拒否する", "×", "Close", "No, thanks", "Maybe later"),
        *("Close this dialog", "Fenster schließen", "Liever niet"),
    ],
)
def test_refusing_and_closing_may_be_clicked(label):
    assert dismissing_controls([Control(label=label)])
    assert not dismissing_controls([Control(label=label, leaves_page=True)])


@pytest.mark.parametrize(
    "label",
    [
        *("Accept all", "OK", "Got it!", "Agree and close", "Close and accept", "Continue", "Yes"),
        *("Reject and subscribe", "Refuser et s'abonner", "Akzeptieren und schließen", "同意する"),
        *("Close my account", "Subscribe", "Allow", "Save and close", "Decline for 2 €", "No"),
        *("Accept all, not only necessary cookies", "Annehmen und schließen", "Prima, sluiten"),
        *("Alle zulassen & schließen", "Chiudi e continua", "Konto schließen", "Close, I'm in"),
    ],
)
def test_nothing_that_agrees_or_commits_is_clicked(label):
    assert not dismissing_controls([Control(label=label, names="close")])


def test_refusing_comes_first_and_a_cross_that_accepts_is_no_way_out():
    cross, reject = Control(label="×"), Control(label="Reject")
    disguised = [replace(cross, hint="Accept cookies"), replace(cross, names="accept-button")]
    assert dismissing_controls([*disguised, cross, reject]) == [reject, cross]


def dialog(text, *labels, **facts):
    controls = tuple(Control(label=label) for label in labels)
    layer = replace(BANNER, box=Box(0.3, 0.3, 0.7, 0.7), is_dialog=True, controls=controls, **facts)
    [popup] = find_popups(Screen(layers=(replace(layer, text=" ".join((text, *labels))),)))
    return popup


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Get our newsletter every week.", True),
        ("Sign in to see more.", True),
        ("Chiudendo questo banner acconsenti all’uso dei cookie.", False),
        ("Get our newsletter. By closing this you agree to our terms.", False),
        ("Með því að loka samþykkir þú vafrakökur.", False),
        ("Get our newsletter. " * 30, False),
    ],
)
def test_closing_is_safe_only_where_it_plainly_agrees_to_nothing(text, expected):
    assert dialog(text, "×").is_safe_to_close is expected


@pytest.mark.parametrize(
    ("popup", "topic", "is_wall"),
    [
        (dialog("This story is for subscribers only.", "Subscribe"), PopupTopic.WALL, True),
        (dialog("Abonnez-vous pour 1 € le premier mois."), PopupTopic.WALL, True),
        (dialog("Are you over 18?", "Yes", "No"), PopupTopic.AGE, True),
        (dialog("Bist du mindestens 18 Jahre alt?", "Ja"), PopupTopic.AGE, True),
        (dialog("You must be 21 or older. We use cookies.", "Enter"), PopupTopic.CONSENT, True),
        (
            dialog("Wir nutzen Cookies.", "Zustimmen", "Ablehnen und abonnieren"),
            PopupTopic.CONSENT,
            True,
        ),
        (dialog("We use cookies.", "Accept", "Reject", "Sign in"), PopupTopic.CONSENT, False),
        (dialog("Cookies let you log in, say our 18 partners.", "Save"), PopupTopic.CONSENT, False),
        (
            dialog("Our newsletter. A member? Sign in", fields=("email",)),
            PopupTopic.INVITATION,
            False,
        ),
        (dialog("Subscribe and get £10 off", fields=("email",)), PopupTopic.INVITATION, False),
        (dialog("Get our newsletter to keep reading", fields=("email",)), PopupTopic.WALL, True),
    ],
)
def test_what_asks_for_an_account_money_or_an_age_is_a_wall(popup, topic, is_wall):
    assert (popup.topic, popup.is_wall) == (topic, is_wall)


def test_a_rendering_comes_back_from_its_records_in_any_order():
    rendering = Rendering(
        dom="<p>Grüße",
        final_url=URL,
        layout=replace(READABLE, screen_before=Screen(layers=(BANNER,), backdrop="div")),
        screenshot=b"after",
        screenshot_before=b"before",
        actions=("clicked",),
        resources=(URL,),
    )
    for original in (rendering, Rendering(failure="crashed")):
        for records in permutations(rendering_records(URL, original)):
            read = None
            for uri, _, block in records:
                assert parse_rendering_uri(uri) == URL
                read = add_record(read, uri, block)
            assert read == original


def test_of_browsertrix_screenshots_the_view_is_best_and_the_thumbnail_last():
    images = {"view": b"\x89PNG view", "fullPage": b"\x89PNG full", "thumbnail": b"\xff\xd8"}
    for kinds in (*permutations(images), *permutations(["fullPage", "thumbnail"])):
        read = None
        for kind in kinds:
            read = add_record(read, f"urn:{kind}:{URL}", images[kind])
        best = images[min(kinds, key=list(images).index)]
        assert read == Rendering(screenshot=best, screenshot_whole=images["fullPage"])
    assert parse_rendering_uri(f"urn:pageinfo:{URL}") is parse_rendering_uri(URL) is None


NAMES = [
    "layout",
    "screen",
    "layers",
    "box",
    "left",
    "text_length",
    "clipped_length",
    "actions",
    "controls",
    "label",
]
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=8,
)


@given(ANY_JSON)
def test_a_damaged_layout_record_is_read_or_passed_over(value):
    read = add_record(Rendering(dom="kept"), f"urn:layout:{URL}", json.dumps(value).encode())
    assert read.dom == "kept"
    judged(read.layout)


SCRIPT = '<script src="/app.js"></script>'
MENU = "".join(f'<a href="/{number}">Section {number}</a>' for number in range(5))


def templated(content):
    footer = f'<div id="footer">{"Registered in England and Wales. " * 20}</div>'
    return f"<div>{MENU * 3}</div><h1>Jobs</h1>{content}{footer}{SCRIPT}"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            f'<div id="root"></div><noscript>{"Please enable scripts. " * 20}</noscript>{SCRIPT}',
            True,
        ),
        (f"<nav>{MENU}</nav><main></main><footer>All rights reserved</footer>{SCRIPT}", True),
        (f"<nav>{MENU}</nav><h1>Shop</h1><p>Loading…</p>{SCRIPT}", True),
        (f"<nav>{MENU}</nav><h1>{{{{ title }}}}</h1><p>{{{{ item.text }}}}</p>{SCRIPT}", True),
        (f'<nav id="menu"></nav>{ARTICLE}{SCRIPT}', True),
        (f"""{ARTICLE}<script>document.write('<a href="/next">Next</a>')</script>""", True),
        (f'{MENU}<h1>Tides</h1><p id="t"></p><script>t.textContent = tides()</script>', True),
        ('<p>One moment</p><script>location.replace("/new")</script>', True),
        ("""<body onload="document.body.innerHTML = 'Tides'"></body>""", True),
        (templated('<div class="job-board"></div>'), True),
        (templated(f'<p>{PROSE}</p><div id="app">{"<div></div>" * 6}</div>'), True),
        (templated(f"<p>{PROSE}</p><table><tbody></tbody></table>"), True),
        (templated(f"<p>{PROSE}</p><p>Trwa ładowanie…</p>"), True),
        (templated(f"<p>{PROSE}</p><p>{{{{ item.description }}}}</p>"), True),
        (templated(f'<p>{PROSE}</p><div class="clearfix"></div>'), False),
        (templated(MENU * 3), False),
        ("<main></main>", False),
        (html("/a", head="<script>dataLayer = []</script>"), False),
        (html("/a", "/b", head=SCRIPT), False),
        (f'<nav>{MENU}</nav>{ARTICLE * 2}<div id="root"></div><div id="ad"></div>{SCRIPT}', False),
        (html("/a", body=f"<pre>{'{{ name }} ' * 9}</pre>", head=SCRIPT), False),
    ],
)
def test_only_pages_that_scripts_complete_need_a_browser(markup, expected):
    assert needs_rendering(parse_document(markup.encode()), ()) is expected
