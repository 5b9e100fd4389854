import pytest

from crawlsift import analyze
from tests.support.server import PROSE

ARTICLE = f'<article><h1>The river</h1><p>{PROSE}</p><a href="/weir">The weir</a></article>'
PENDING = '<!--$?--><template id="B:0"></template><p>Loading...</p><!--/$-->'
STREAMS = {
    "React": (PENDING, f'<div hidden id="S:0">{ARTICLE}</div><script>$RC("B:0","S:0")</script>'),
    "React, in segments": (
        '<!--$?--><template id="xB:a"></template><!--$-->Wait<!--/$-->Loading...<!--/$-->',
        '<div hidden id="xS:a"><template id="xP:b"></template></div>'
        f'<div hidden id="xS:b">{ARTICLE}</div>',
    ),
    "React, without its templates": ("Loading...", f'<div hidden id="S:0">{ARTICLE}</div>'),
    "Solid": (
        '<template id="pl-0-1"></template>Loading...<!--pl-0-1-->',
        f'<template id="0-1">{ARTICLE}</template><script>$df("0-1")</script>',
    ),
    "Hono": (
        '<template id="H:0"></template><p>Loading...</p><!--/$-->',
        f'<template data-hono-target="H:0">{ARTICLE}</template>',
    ),
    "Preact": (
        "<!--preact-island:5-->Loading...<!--/preact-island:5-->",
        f'<div hidden><preact-island hidden data-target="5">{ARTICLE}</preact-island></div>',
    ),
}


def streamed(main, later):
    html = f"<title>The river</title><script src=/app.js></script><main>{main}</main>{later}"
    return analyze(html, url="http://a.test/")


@pytest.mark.parametrize("framework", STREAMS)
def test_a_streamed_page_is_read_as_if_it_had_come_in_order(framework):
    page = streamed(*STREAMS[framework])
    assert (page.ok, page.problems) == (True, ())
    assert (page.text, page.links) == (streamed(ARTICLE, "").text, ("http://a.test/weir",))


def test_what_follows_the_stand_in_stays():
    page = streamed(f"{PENDING}<p>Afterwards. {PROSE}</p>", STREAMS["React"][1])
    assert page.text.endswith(f"Afterwards. {PROSE}")


def test_a_part_that_never_came_leaves_a_shell():
    assert [problem.kind for problem in streamed(PENDING, "").problems] == ["unrendered"]


@pytest.mark.parametrize("count", [1, 2, 3000])
def test_parts_in_a_circle_or_a_long_chain_do_no_harm(count):
    part = '<div hidden id="S:{:x}"><div><template id="P:{:x}"></template></div></div>'
    parts = "".join(part.format(n, (n + 1) % count) for n in range(count))
    assert PROSE in streamed(ARTICLE, parts).text
