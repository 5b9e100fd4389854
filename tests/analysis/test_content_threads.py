"""Readers' comments, forums and embedded posts. The pages are made up."""

import pytest

from crawlsift.analysis.content import extract
from crawlsift.analysis.content.forums import is_discussion
from crawlsift.analysis.document import parse_document
from tests.analysis.test_content import MENU, PARAGRAPHS, article, extracted

REPLIES = [
    "My grandfather worked at the last of these mills, and he never spoke of any flood at all.",
    "Thanks!",
    "We walked there on Sunday. The path is muddy, so do take boots, and mind the old sluice.",
    "Is the footbridge open again, or does one still have to go round by the road at 10:30?",
]
SAID = "\n\n".join(REPLIES)
FORM = """<div id="respond"><h3>Leave a Reply</h3><form><p>Your address will not be published.</p>
    <p><label>Name</label><input></p></form></div>"""
ENTRIES = {
    "blog": """<li class="comment"><footer class="comment-meta"><b>Jo{n}</b> says:
        <div><time>May {n}, 2031</time></div></footer><div class="comment-content"><p>{text}</p>
        </div><div class="reply"><a href="#r">Reply</a></div></li>""",
    "no classes": "<li><p>{text}</p><p>Jo, {n}.05.2031 13:04</p></li>",
    "German": """<li><div class="kommentar-info"><div>Jo{n}</div><div>{n}.05.2031, 19.18 Uhr</div>
        </div><div class="kommentar-text">{text}</div></li>""",
}


def thread(entry):
    entries = "".join(entry.format(n=n, text=text) for n, text in enumerate(REPLIES, 1))
    return f'<div id="comments"><h2>4 comments</h2><ol>{entries}</ol><p>Be kind.</p>{FORM}</div>'


COMMENTS = thread(ENTRIES["blog"])


@pytest.mark.parametrize("entry", ENTRIES)
def test_comments_stand_apart_without_their_bylines_and_form(entry):
    extraction = extracted(article().replace("</article>", f"</article>{thread(ENTRIES[entry])}"))
    assert extraction.comments() == SAID
    assert extraction.text.endswith("\n\n".join(PARAGRAPHS))


def test_an_invitation_to_comment_is_no_comment():
    empty = f'<div id="comments"><h2>Comments</h2><p>We read each one before it shows.</p>{FORM}'
    assert extracted(article() + empty).comments() is None


@pytest.mark.parametrize(
    ("url", "head"),
    [
        ("https://forum.river.test/mills", ""),
        ("https://river.test/viewtopic.php?t=7", ""),
        ("https://river.test/t/mills/123", ""),
        (None, '<meta name="generator" content="Discourse 3.1">'),
        (None, '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'),
    ],
)
def test_in_a_forum_the_replies_are_the_text_whatever_their_class(url, head):
    opening = f'<h1>Mills?</h1><div class="post"><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p></div>'
    html = f"{head}<title>Mills?</title><nav><ul>{MENU}</ul></nav>{opening}{COMMENTS}"
    extraction = extract(parse_document(html.encode()), base_url=url)
    assert [text for text in (PARAGRAPHS[0], *REPLIES) if text not in extraction.text] == []
    assert extraction.comments() is None


@pytest.mark.parametrize(
    "url",
    [
        "https://www.weforum.org/stories/2031/mills",
        "https://river.test/2031/05/a-forum-on-mills",
        "https://river.test/topics/mills",
    ],
)
def test_a_word_in_the_address_makes_no_forum(url):
    assert not is_discussion(parse_document(article().encode()), url)


def test_a_post_stays_where_it_was_written_and_not_where_it_is_quoted():
    bodies = [*PARAGRAPHS[:3], f"<blockquote>{PARAGRAPHS[0]}</blockquote>{PARAGRAPHS[3]}"]
    html = "".join(f'<div class="post"><div class="content">{body}</div></div>' for body in bodies)
    extraction = extract(parse_document(html.encode()), base_url="https://forum.river.test/t/m/1")
    assert extraction.text == "\n\n".join(PARAGRAPHS)


TWEET = """<blockquote{}><p>It turns! <a href="https://t.co/a">pic.twitter.com/a</a></p>
    — The Mill (@mill) <a href="https://twitter.com/mill/status/1">May 1, 2031</a></blockquote>"""


@pytest.mark.parametrize("marked", [' class="twitter-tweet"', ""])
@pytest.mark.parametrize("place", ["<p>Volunteers", "</article>"])
def test_an_embedded_post_stays(marked, place):
    embed = f'<figure class="embed social"><div>{TWEET.format(marked)}</div></figure>'
    text = extracted(article().replace(place, embed + place)).text
    assert "It turns! pic.twitter.com/a\n\n— The Mill (@mill) May 1, 2031" in text


def test_a_side_bar_of_posts_and_a_post_without_words_go():
    picture = """<blockquote class="instagram-media"><div><a href="//i.test/p">View this post</a>
        </div><p><a href="//i.test/p">A post shared by The Mill</a></p></blockquote>"""
    aside = f'</article><aside class="sidebar">{TWEET.format("")}</aside>'
    text = extracted(
        article(f'<div class="embed">{picture}</div>').replace("</article>", aside)
    ).text
    assert text.endswith("\n\n".join(PARAGRAPHS))
