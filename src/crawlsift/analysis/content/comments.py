"""Readers' comments under an article. Long ones read as well as the article does."""

import numpy as np

from crawlsift.analysis.content.candidates import Candidates
from crawlsift.analysis.content.words import Place, words_of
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
    sections = features.bags[np.isin(features.words, _NAMES)] - len(in_thread)
    content = features.size * (1 - page.linked) * (page.log_odds > _SURELY_CONTENT)
    before = content.cumsum() - content
    for section in set(sections[sections >= 0].tolist()):
        start, stop = outline.start[section], outline.stop[section]
        if before[start] >= _SHORTEST_ARTICLE and stop - start >= _FEWEST_BLOCKS:
            in_thread[start:stop] = True
    return in_thread
