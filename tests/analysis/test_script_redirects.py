import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift import analyze
from crawlsift.analysis.script_redirects.departures import departures
from tests.support.server import PROSE, html

URL, NEW = "http://a.test/old?q=1", "http://a.test/new"


def stub(script, body=""):
    return analyze(f"{body}<script>{script}</script>", url=URL)


@pytest.mark.parametrize("body", ["", "<title>Moved</title><p>Redirecting… <a href=/new>Go</a>"])
@pytest.mark.parametrize(
    "script",
    [
        'location="/new"',
        "window.location.href = 'new';",
        "<!--\ntop.location.replace('http:\\/\\/a.test\\x2fnew')\n//-->",
        "document.location.assign(`/new#top`)",
        "var to = '/ne'\nto += 'w'\nself.location = location.origin + to + location.hash",
        "window.onload = function () { location.href = '/new' }",
        "addEventListener('DOMContentLoaded', () => location.replace('/new'))",
        "$(document).ready(function () { location = '/new'; });",
        "setTimeout(function () { location = '/new' }, 3 * 1000)",
        "setTimeout(\"location.href='/new'\", 10)",
        "setTimeout(go, 500); function go()\n{ location = '/new' }",
        "function go(to) { location.replace(to) }\ngo('/new')",
        "(function () { try { location = '/new' } catch (e) {} })()",
        "// location = '/older'\nlocation = '/new' /* location = '/oldest' */",
        "if (location.replace) location.replace('/new'); else location.href = '/new'",
        "w.go = function (a, b) { a.x ? (b = a.y) : a.location.replace(b) }; w.go(window, '/new')\n"
        "if (slow) location = '/new'",
    ],
)
def test_a_page_that_only_redirects_is_a_redirect(script, body):
    page = stub(script, body)
    assert (page.outcome, page.location, page.problems) == ("redirect", NEW, ())


@pytest.mark.parametrize(
    ("markup", "location"),
    [
        ("<body onload=\"location='/new'\">", NEW),
        (
            '<body onload="document.forms[0].submit()"><form action=/new>'
            '<input type=hidden name=id value="a b"></form>',
            f"{NEW}?id=a+b",
        ),
        ("<title>301 Moved Permanently</title><p>It has moved <a href=/new>here</a>.", NEW),
        (
            "<script>location = 'https://b.test' + location.pathname + location.search</script>",
            "https://b.test/old?q=1",
        ),
    ],
)
def test_other_stubs(markup, location):
    assert analyze(markup, url=URL).location == location


@pytest.mark.parametrize(
    ("script", "body"),
    [
        ("if (isMobile) location = '/new'", html()),
        ("isOld && location.replace('/new')", "<div id=root></div><script src=/a.js></script>"),
        ("if (de) { location = '/de' } else { location = '/en' }", ""),
        ("function go() { location = '/new' }", ""),
        ("button.onclick = function () { location = '/new' }", "<button>Enter</button>"),
        ("addEventListener('click', () => { location = '/new' })", ""),
        ("function go() { if (ok) return; location = '/new' } go()", f"<p>{PROSE}"),
        ("var shop = {}; shop.location = '/new'", ""),
        ("location = '/new/' + token()", ""),
        ("location = '#/home'", "<div id=root></div>"),
        ("location = 'javascript:go()'", ""),
        ("document.cookie = 'a=' + solve(); location = '/new'", ""),
        ("document.forms[0].submit()", "<form method=post action=/new></form>"),
        ("setTimeout(() => location = '/new', 60000)", f"<p>{PROSE}"),
        ("location = '/new'", html(body=f"<p>{PROSE}</p>" * 4)),
    ],
)
def test_what_may_not_happen_or_is_not_written_out_is_no_redirect(script, body):
    assert stub(script, body).outcome == "content"


def test_the_ways_out_of_a_stub_are_its_links():
    page = stub("if (de) { location = '/de' } else { location = '/en' }")
    assert page.links == ("http://a.test/de", "http://a.test/en")


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("404 Not Found", "error"),
        ("This domain is for sale", "placeholder"),
        ("Checking your browser before you go on. Verify you are human", "captcha"),
    ],
)
def test_junk_remains_what_it_is(title, kind):
    page = stub("location = '/new'", f"<title>{title}</title><h1>{title}</h1>")
    assert (page.outcome, page.problems[0].kind) == ("content", kind)


def test_a_page_that_redirects_to_itself_says_so():
    page = stub("location = '/old?q=1'", "<p>One moment")
    assert not page.ok
    assert [p.evidence for p in page.problems] == [(f"it only redirects to itself: {URL}",)]


@pytest.mark.parametrize(
    "script",
    ["function f() { f(); f() } f()", "(" * 5000, "a = 'x';" + "a += a;" * 99, "if (a) " * 999],
)
def test_an_endless_script_is_given_up(script):
    assert stub(f"{script}; location = a").outcome == "content"


PIECES = "location = += 'a' \" ( ) { } [ ] ; , ? : && function f => if else setTimeout + / \\ 1 \n"


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=20).map(" ".join))
def test_any_script_can_be_read(script):
    assert "location" in script or not departures([script], {})
