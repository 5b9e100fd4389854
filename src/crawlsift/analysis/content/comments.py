"""Readers' comments under an article. Long ones read as well as the article does."""

import numpy as np

from crawlsift.analysis.content.authorship import stated_body
from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.features import Column
from crawlsift.analysis.content.words import Place, bags_with, words_of
from crawlsift.analysis.document import Mask

_NAMES = Place.NAME.mark(
    words_of("comment coment koment kommentar opinia opinie pinglun yorum disqus talkback")
)
_SURELY_CONTENT = 1.0
_SHORTEST_ARTICLE = 150
_FEWEST_BLOCKS = 3


def comment_threads(page: Candidates) -> Mask:
    """A section is a thread if its class or id says so, and an article comes before it.

    That leaves "comments-open" on the article itself alone. In a forum, comments are the content.
    """
    features, outline = page.features, page.features.outline
    in_thread = np.zeros(len(features.size), dtype=np.bool_)
    if page.page_type == "forum":
        return in_thread
    bags = bags_with(_NAMES, features.words, features.bags)
    if not (sections := [bag - len(in_thread) for bag in bags if bag >= len(in_thread)]):
        return in_thread
    content = features.size * (1 - page.linked) * (page.log_odds > _SURELY_CONTENT)
    before = content.cumsum() - content
    if (body := stated_body(page)).any():
        before += _SHORTEST_ARTICLE * (body.cumsum() - body == body.sum())  # However short it is.
    for section in sections:
        start, stop = outline.start[section], outline.stop[section]
        is_last = not _is_followed_by_its_article(page, content, start, stop)
        if before[start] >= _SHORTEST_ARTICLE and stop - start >= _FEWEST_BLOCKS and is_last:
            in_thread[start:stop] = True
    return in_thread


def _is_followed_by_its_article(page: Candidates, content: Column, start: int, stop: int) -> bool:
    """Then it is a section about comments, as in a manual or a regulator's notice."""
    if not (start > 0 and stop < len(content) and content[start - 1] and content[stop]):
        return False
    before, after = page.document.elements.parent[page.document.blocks.container[[start - 1, stop]]]
    return bool(before == after)
