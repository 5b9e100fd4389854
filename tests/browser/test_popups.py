"""Finding and closing pop-ups, and the other problems that only a browser shows."""

import pytest

from crawlsift.analysis.rendered import rendered_problems
from tests.support.browser import ARTICLE, Routes, render, reported
from tests.support.browser_libraries import (
    DEVELOPMENT,
    HELD_OUT,
    OFFER,
    PACKAGES,
    Packages,
    outcome,
    witnessed,
)
from tests.support.needs import require
from tests.support.server import PROSE, reply

FURNITURE = f"""
<div style="background: gold">Subscribe and get 10% off your first order of river maps
  <button aria-label="Close">×</button></div>
<header style="position: sticky; top: 0; background: white; height: 60px"><nav><a href="/a">Maps</a>
  <a href="/b">Newsletter</a> <a href="/c">Cookie policy</a> <button>Sign in</button></nav></header>
<section style="position: relative; height: 700px; background: teal">
  <div style="position: absolute; inset: 0; background: #0008"></div>
  <h1 style="position: absolute; top: 40%; left: 40%">Cookies: a recipe <button>Print</button></h1>
</section>{ARTICLE}
<div style="position: fixed; right: 0; top: 100px; width: 200px; height: 300px; background: white">
  <a href="/e">Account</a> <a href="/f">Orders</a> <a href="/g">Cookie settings</a>
  <button>Hide sidebar</button></div>
<aside style="position: fixed; left: 0; top: 100px; width: 200px; height: 600px; background: white">
  <button aria-label="Close sidebar">×</button>{'<p><a href="/d">A chapter</a></p>' * 15}</aside>
<div class="chat" style="position: fixed; right: 9px; bottom: 9px; width: 300px; height: 120px;
  background: white">Questions? Sign up to talk to us here. <button>Close</button></div>
<div class="modal" role="dialog" style="position: fixed; inset: 0; opacity: 0; pointer-events: none;
  background: #0008">{OFFER}<button>Close</button></div>
<div class="cookie-bar" style="position: fixed; top: 100%">We use cookies, as you have agreed.
  <button>Reject</button></div>
"""


def modal(content, attributes=""):
    return witnessed(
        f"""{ARTICLE}<dialog id="box" {attributes} oncancel="return false">{content}</dialog>
        <script>box.showModal(); watch(() => document.getElementById("box"));
        addEventListener("keydown", (event) => event.preventDefault())</script>"""
    )


def problems(rendering):
    found = rendered_problems(rendering, known=(), thresholds={}, captcha_logos=())
    return {problem.kind: problem.severity for problem in found}


@pytest.fixture
def packages():
    require(PACKAGES.is_dir(), "run: npm install --prefix tests/browser --no-package-lock")
    return Packages(PACKAGES)


# A banner that locks the page, and one in a shadow root. benchmarks.popups_closing has all.
@pytest.mark.parametrize(
    "name", ["vanilla-cookieconsent", "@porscheofficial/cookie-consent-banner"]
)
def test_the_popup_of_a_real_library_is_closed_without_agreeing(renderer, packages, name):
    library = next(library for library in DEVELOPMENT + HELD_OUT if library.name == name)
    rendering = render(renderer, library.page(), packages)
    assert outcome(rendering) == "closed"
    assert "popup" in problems(rendering)
    assert rendering.screenshot_before not in (None, rendering.screenshot)
    assert rendering.actions[-1].endswith("which went away")


def test_the_furniture_of_a_page_is_no_popup_and_is_not_clicked(renderer):
    rendering = render(renderer, witnessed(FURNITURE))
    assert (problems(rendering), rendering.actions) == ({}, ())
    assert reported(rendering, "clicked") is None


def test_a_notice_that_can_only_be_accepted_is_removed(renderer):
    notice = """<p style="height: 150px">We and our 800 partners use cookies to show adverts.</p>
      <button onclick="agree()">Accept and close</button>
      <button onclick="agree()">×</button>
      <style>body {overflow: hidden}</style>"""
    rendering = render(renderer, modal(notice))
    assert (outcome(rendering), reported(rendering, "clicked")) == ("closed", None)
    assert rendering.actions == ("removed the consent notice dialog#box, which went away",)
    assert not rendering.layout.screen.is_scroll_locked
    assert rendering.layout.screen.backdrop is None


def test_beside_a_consent_notice_no_other_popup_is_clicked_or_escaped(renderer):
    page = witnessed(
        f"""{ARTICLE}<dialog id="box">{OFFER}<button onclick="box.close()">Close</button></dialog>
        <div class="cookies" style="position: fixed; inset: auto 0 0; background: gold">
          <p>By clicking anywhere on this page you consent to cookies.</p></div>
        <script>box.show(); box.style.top = "40%"; onclick = onkeydown = agree;
        watch(() => document.getElementById("box"))</script>"""
    )
    assert outcome(render(renderer, page)) == "closed"


def test_a_button_in_another_sites_frame_is_clicked_and_cannot_lead_away(renderer):
    page = modal(
        """<iframe title="Consent" src="http://consent.test/" width="500" height="300"></iframe>
        <script>onmessage = ({data}) => { data ? agree() : box.close(); location = "/away" }
        </script>"""
    )
    buttons = """<button onclick="parent.postMessage(1, '*')">Alle akzeptieren</button>
      <button onclick="parent.postMessage(0, '*')">Alle ablehnen</button>"""
    network = Routes({"http://consent.test/": reply(buttons), "/away": reply("elsewhere")})
    rendering = render(renderer, page, network)
    assert outcome(rendering) == "closed"
    assert rendering.actions[0].startswith('clicked "Alle ablehnen"')
    assert "/away" not in network.targets


def test_a_popup_that_comes_with_scrolling_is_closed_too(renderer):
    page = witnessed(
        f"""<div style="height: 3000px">{ARTICLE}</div>
        <dialog id="box">{OFFER}<button onclick="box.close()">No, thanks</button></dialog><script>
        watch(() => box);
        addEventListener("scroll", () => box.showModal(), {{once: true}})</script>"""
    )
    assert outcome(render(renderer, page)) == "closed"


def test_a_wall_without_a_way_out_is_left_standing(renderer):
    rendering = render(
        renderer, modal('<p style="height: 150px">Sign in to keep reading this.</p>')
    )
    assert outcome(rendering) == "open"
    assert rendering.actions[-1] == "left the sign-in or payment prompt dialog#box open"


def test_a_real_captcha_is_never_touched(renderer, packages):
    page = modal(
        """<script type="module" src="/altcha/dist/main/altcha.min.js"></script>
        <p>Show that you are human.</p><altcha-widget challenge="/challenge"></altcha-widget>
        <button onclick="box.close()">Close</button>"""
    )
    rendering = render(renderer, page, packages)
    assert (outcome(rendering), reported(rendering, "clicked")) == ("open", None)
    assert problems(rendering)["captcha"] == "major"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<div id="app"></div>', {"unrendered": "major"}),
        ('<h1>Shop</h1><div class="spinner">Loading…</div>', {"unrendered": "major"}),
        (
            """<main><h1>Contact</h1><p>12 Mill Lane, Leeds. Open Monday to Friday, 9 to 5.
            Telephone 0113 496 0000.</p><div><div class="spinner">Loading…</div></div>
            <div>The map needs cookies from its maker. <button>Accept</button></div></main>""",
            {},
        ),
        (
            f'{ARTICLE}<div class="g-recaptcha" data-sitekey="k" style="height: 78px"></div>',
            {"captcha": "minor"},
        ),
        (f'{ARTICLE}<div class="g-recaptcha" data-sitekey="k" hidden></div>', {}),
        (
            f'<div class="ad-slot"><canvas width="1300" height="600"></canvas></div>{PROSE}',
            {"ads": "major"},
        ),
        (
            f'<div style="height: 200px; overflow: hidden">{ARTICLE * 2}</div>',
            {"truncated": "minor"},
        ),
    ],
    ids=["blank", "spinner", "map", "captcha in a form", "hidden captcha", "adverts", "cut off"],
)
def test_the_layout_shows_other_problems(renderer, page, expected):
    assert problems(render(renderer, page)) == expected
