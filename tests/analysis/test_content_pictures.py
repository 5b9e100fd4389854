"""The pictures of the main text, in Markdown."""

import re

import pytest

from crawlsift import analyze
from tests.analysis.test_content import PARAGRAPHS, article

URL = "https://river.test/news/mills"
WEIR = "![The weir](https://river.test/news/weir.jpg)"
STAND_IN = "data:image/gif;base64,R0lGOD"


def pictures(html):
    return re.findall(r"!\[.*?\]\(.*?\)", analyze(html, url=URL).markdown)


@pytest.mark.parametrize(
    "picture",
    [
        "<img src=weir.jpg alt='The weir'>",
        "<p><a href=large.jpg><img src=weir.jpg alt='The weir'></a></p>",
        "<figure><img src=weir.jpg alt='The weir'><figcaption>Photo: Ann</figcaption></figure>",
        f"<img src={STAND_IN} data-src=weir.jpg alt='The weir'>"
        "<noscript><img src=weir.jpg alt='The weir'></noscript>",
        "<img src=/blank.gif data-lazy-srcset='small.jpg 300w, weir.jpg 900w' alt='The weir'>",
        f"<picture><source srcset='weir.jpg 2x'><img src={STAND_IN} alt='The weir'></picture>",
        "<amp-img src=weir.jpg alt='The weir'></amp-img>",
    ],
)
def test_a_picture_stands_in_its_place_once(picture):
    page = analyze(article(picture), url=URL)
    assert pictures(article(picture)) == [WEIR]
    assert PARAGRAPHS[0] in page.markdown.partition(f"\n\n{WEIR}\n\n")[0]
    assert "weir.jpg" not in page.to_markdown(no_pictures=True)


@pytest.mark.parametrize(
    "picture",
    [
        "<img src=count.gif width=1 height=1>",
        "<img src='javascript:a()' alt=a>",
        "<img src=a.jpg style='display:none'>",
        "<div class=ad-slot><img src=a.jpg></div>",
        "<div><a href=https://shop.test/><img src=a.jpg alt=Buy></a></div>",
        "<aside><img src=a.jpg></aside>",
        "<div class=more><img src=a.jpg><a href=/b>Read also: Ten mills to see this year</a></div>",
    ],
)
def test_counters_adverts_and_teasers_leave_no_picture(picture):
    assert pictures(article(picture)) == []


def test_the_picture_under_the_headline_stays_and_those_of_the_frame_go():
    head = "<header><h1>Mills</h1><p>By Ann</p><img src=weir.jpg alt='The weir'></header>"
    body = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
    frame = "<div><img src=frame.jpg><ul>" + "<li><a href=/a>Home</a>" * 5 + "</ul></div>"
    assert pictures(f"{frame}<article>{head}<div>{body}</div></article>{frame}") == [WEIR]
