"""Posts of social networks that an author has embedded. The text around them refers to them.

Each network hands out a ``<blockquote>`` with the post's words, which its script later replaces.
The model has learnt from gold texts that mostly leave these out.
"""

import re

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.document import Mask, tag_code, tag_set

_QUOTATION = tag_code("blockquote")
_IS_MARGIN = tag_set("aside nav footer")
_HOLDS_WORDS = tag_set("p blockquote section")
_CLASS = re.compile(
    rb"twitter-|tweet|instagram-media|tiktok-embed|bluesky-embed|mastodon-embed|text-post-media"
    rb"|reddit-(?:card|embed)|fb-xfbml"
)
# Editors strip the class, and leave the link to the post.
_PERMALINK = re.compile(rb"(?:twitter|/x)\.com/\w+/status|bsky\.app/profile/[^/]+/post/")
_LONGEST_LEAD_IN = 2


def embedded_posts(page: Candidates, kept: Mask) -> Mask:
    """Return the blocks of those that stand amid the kept text, or right beside it."""
    elements, blocks = page.document.elements, page.document.blocks
    found = np.zeros_like(kept)
    posts = [row for row in (elements.tag == _QUOTATION).nonzero()[0] if _is_post(page, row)]
    if not posts:
        return found
    first, last = kept.nonzero()[0][[0, -1]]
    margin = elements.nearest(_IS_MARGIN[elements.tag])
    for post in posts:
        rows = ((post <= blocks.container) & (blocks.container < elements.end[post])).nonzero()[0]
        if not len(rows) or rows[-1] + 1 < first or rows[0] - 1 > last + _LONGEST_LEAD_IN:
            continue
        if rows[0] > last and margin[post] != margin[blocks.container[last]]:
            continue
        words = rows[_HOLDS_WORDS[page.tag[rows]]]
        # Without a caption, only "View this post" and "A post shared by" stand in for a picture.
        if len(words) > 1 or (page.linked[words] < 0.5).any():
            found[words] = True
        last = max(last, rows[-1])
    return found


def _is_post(page: Candidates, quotation: int) -> bool:
    elements = page.document.elements
    classes, href = elements.attribute("class"), elements.attribute("href")
    if _CLASS.search(classes.markup, classes.start[quotation], classes.stop[quotation]):
        return True
    last = elements.end[quotation] - 1
    return bool(_PERMALINK.search(href.markup, href.start[last], href.stop[last]))
