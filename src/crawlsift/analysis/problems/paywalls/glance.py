"""Whether a page could be a teaser at all. This is all that most pages cost.

To search a whole page would take as long as several detectors do. But a wall stands either at the
end of the page's longest text, or soon after the headline.
"""

import numpy as np

from crawlsift.analysis.document import Document, tag_code
from crawlsift.analysis.problems.paywalls import wording
from crawlsift.analysis.problems.skim import Skim

HEADLINE = tag_code("h1")

_SHORTEST_ARTICLE, _LONGEST_TEASER = 1200, 4000
_BLOCKS_AFTER_HEADLINE, _BLOCKS_AROUND_END = 30, 6
_MOST_MARKUP = 20_000


def may_be_teaser(document: Document, skim: Skim, *, is_declared: bool) -> bool:
    """A long text is taken for cut only if its markup says so."""
    blocks, elements = document.blocks, document.elements
    if not len(blocks):
        return False
    holders = elements.parent[blocks.container]
    lengths = np.bincount(holders, skim.length * skim.is_prose)
    body = lengths.argmax() if skim.prose_length else 0
    length = lengths.item(body)
    if is_declared and length <= _LONGEST_TEASER:
        return True
    inside = ((blocks.element >= body) & (blocks.element < elements.end[body])).nonzero()[0]
    first, end = inside.item(0), inside.item(-1)
    around_end = max(end - _BLOCKS_AROUND_END, first), end + _BLOCKS_AROUND_END
    if length > _LONGEST_TEASER:
        return wording.MARKS_OF_A_CUT.occur_in(_markup(document, *around_end))
    if _shows_wall(document, *around_end):
        return True
    headline = int((elements.tag[blocks.container] == HEADLINE).argmax())
    opening = headline, headline + _BLOCKS_AFTER_HEADLINE
    is_article = length >= _SHORTEST_ARTICLE and first <= opening[1]
    return not is_article and _shows_wall(document, *opening)


def _shows_wall(document: Document, first: int, last: int) -> bool:
    texts = [t for t in document.blocks.text[first : last + 1] if len(t) <= wording.LONGEST_CLAIM]
    markup = _markup(document, first, last)
    if wording.MARKS.occur_in(markup) or any(wording.sayings(texts)):
        return True
    is_open = any(text.endswith(wording.ELLIPSES) for text in document.blocks.text[first:last])
    return is_open and wording.WAY_IN.search(markup) is not None


def _markup(document: Document, first: int, last: int) -> bytes:
    blocks, markup = document.blocks, document.elements.markup
    start = markup.tag_last.item(blocks.last_tag.item(first))
    stop = start + _MOST_MARKUP
    if last < len(blocks):
        stop = min(stop, markup.tag_last.item(blocks.last_tag.item(last)))
    return markup.data[start:stop]
