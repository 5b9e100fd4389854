from crawlsift import Page, Problem, analyze
from crawlsift.cli.warnings import Warnings

CHALLENGE = "<title>Just a moment...</title><h1>Checking your browser before accessing</h1>"


def warned_of(page):
    lines = []
    Warnings(lines.append).consider(page)
    return lines


def test_a_challenge_with_an_error_status_is_announced_as_a_challenge():
    page = analyze(CHALLENGE, url="http://a.test/", status=403)
    assert warned_of(page)[0].startswith("Warning: captcha: http://a.test/")


def test_a_problem_needs_no_evidence():
    page = Page(id="1", url="http://a.test/", problems=(Problem("x_stale", "major", 1, ()),))
    assert warned_of(page) == ["Warning: x_stale: http://a.test/  "]
